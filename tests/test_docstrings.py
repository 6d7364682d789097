"""Every public name is in the reference, with a docstring that describes each parameter."""

import doctest
import inspect
import re
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name

import pytest

from tests.test_surface import ALIASES, INTERNAL, MODULES, RESULTS, is_receiver
from wordvec.base.docstrings import method_parameters_from, parameters_from

ROOT = Path(__file__).parent.parent
WITH_EXAMPLES = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted((ROOT / "wordvec").rglob("*.py"))
    if ">>> " in path.read_text("utf-8")
]


def public_names():
    for name in [*MODULES, "wordvec.models", *(f"wordvec.models.{alias}" for alias in ALIASES)]:
        module = import_module(name)
        yield from ((name, each, getattr(module, each)) for each in module.__all__)
    yield from ((result.__module__, result.__name__, result) for result in RESULTS)


def public_objects():
    for *_, value in public_names():
        if inspect.isfunction(value) or inspect.isclass(value):
            yield value
        for base in value.__mro__ if inspect.isclass(value) else ():
            for name in vars(base).keys() - INTERNAL:
                member = inspect.getattr_static(value, name)
                member = getattr(member, "fget", getattr(member, "__func__", member))
                if name[0] != "_" and inspect.isfunction(member):
                    yield member


def unexplained(value):
    if not (text := inspect.getdoc(value)):
        return ["everything"]
    called = value.__init__ if inspect.isclass(value) else value
    found = inspect.signature(called).parameters.values() if inspect.isfunction(called) else ()
    names = [p.name for p in found if not is_receiver(p)]
    # It heads an entry of a section, or is quoted in the prose: the bare word may be chance.
    entries = re.findall(r"(?m)^([\w, *]+?)(?: :.*)?$", text.partition("\n---")[2])
    described = re.findall(r"\w+", " ".join(entries + re.findall(r"`([^`]*)`", text)))
    return [name for name in names if name not in ("cls", *described)]


def test_every_public_parameter_is_explained():
    own = [value for value in public_objects() if value.__module__.startswith("wordvec")]
    missing = {f"{v.__module__}.{v.__qualname__}": unexplained(v) for v in own}
    assert {name: names for name, names in missing.items() if names and "<" not in name} == {}


def test_every_public_name_is_in_the_reference():
    pages = "".join(page.read_text("utf-8") for page in (ROOT / "docs" / "reference").iterdir())
    listed = re.findall(r"(?m)^::: (\S+)", pages)
    shown = {id(resolve_name(name)) for name in listed}
    missing = [
        f"{module}.{name}"
        for module, name, value in public_names()
        if not (module in listed or inspect.ismodule(value))
        and id(getattr(value, "__self__", value)) not in shown  # a class shows its methods
    ]
    assert missing == []


def test_shared_parameters_are_described_in_the_order_of_the_signature():
    class Source:
        """Parameters
        ----------
        a, b : int
            Theirs.
        c : int
            Replaced.
        unused : int
        """

    @parameters_from(Source)
    class Borrower:
        """Does a thing.

        Parameters
        ----------
        c : str
            Its own.

        Examples
        --------
        """

        def __init__(self, a, b, c): ...

    entries = "a, b : int\n    Theirs.\nc : str\n    Its own."
    assert Borrower.__doc__ == (
        f"Does a thing.\n\nParameters\n----------\n{entries}\n\nExamples\n--------"
    )


def test_functions_and_methods_gain_a_section_only_if_they_take_what_is_described():
    @method_parameters_from("\nkey : str\n    The key.\ntopn : int\n    How many.\n")
    class Table:
        @classmethod
        def find(cls, topn, key):
            """Finds.

            Returns
            -------
            list
            """

        def clear(self):
            """Clears."""

    @parameters_from(Table.find)
    def first(key):
        """Finds one."""

    entries = "topn : int\n    How many.\nkey : str\n    The key."
    assert Table.find.__doc__ == (
        f"Finds.\n\nParameters\n----------\n{entries}\n\nReturns\n-------\nlist"
    )
    assert Table.clear.__doc__ == "Clears."
    assert first.__doc__ == "Finds one.\n\nParameters\n----------\nkey : str\n    The key."


@pytest.mark.slow
@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    module = import_module(name)
    with monkeypatch.context() as patch:  # doctest passes over a class that names another module
        for own in re.findall(r"(?m)^class (\w+)", inspect.getsource(module)):
            patch.setattr(getattr(module, own), "__module__", name)
        examples = doctest.DocTestFinder().find(module)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
    assert not sum(runner.run(example).failed for example in examples)
