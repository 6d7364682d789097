"""Optional dependencies."""

import re
from importlib import import_module
from types import ModuleType

from wordvec.base.system import quoted
from wordvec.errors import MissingExtra


def require(module: str, extra: str) -> ModuleType:
    """Import `module`, or say how to install the extra that has it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise MissingExtra(f"cannot import {module} ({error}); {install_hint(extra)}") from error


def install_hint(extra: str) -> str:
    """It names the packages themselves, so it works however wordvec was installed."""
    return f"install the {extra!r} extra: pip install {quoted(_packages(extra))}"


def _packages(extra: str) -> list[str]:
    from importlib.metadata import distributions  # slow to import

    found: list[str] = []
    for installed in distributions(name="wordvec"):
        for requirement in installed.requires or ():
            package, _, marker = requirement.partition(";")
            if marker.strip() == f'extra == "{extra}"':
                included = re.fullmatch(r"wordvec\[(.*)\]", package.strip())
                names = included[1].split(",") if included else ()
                found += [one for name in names for one in _packages(name)] or [package.strip()]
    return list(dict.fromkeys(found)) or [f".[{extra}]"]  # a checkout that was never installed
