"""Optional dependencies."""

from importlib import import_module
from types import ModuleType

from wordvec.errors import MissingExtra


def require(module: str, extra: str) -> ModuleType:
    """Import `module`, or say which extra installs it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise MissingExtra(
            f"cannot import {module} ({error}); install the {extra!r} extra: "
            f"pip install 'wordvec[{extra}]', or pip install '.[{extra}]' in a checkout"
        ) from error
