"""A Griffe extension, so that the reference shows what `help` shows and the source does not."""

import inspect

import griffe


class RuntimeDocstrings(griffe.Extension):
    def on_function(self, *, func: griffe.Function, **_: object) -> None:
        if _borrows(func):
            _refresh(func)

    def on_class(self, *, cls: griffe.Class, loader: griffe.GriffeLoader, **_: object) -> None:
        if "__module__" in cls.members or cls.name == "SgdModel":  # public, or their base
            self._show_assigned(cls, loader)
        if _borrows(cls):
            methods = (one for one in cls.members.values() if one.is_function)
            for one in (cls, *methods):
                _refresh(one)

    def _show_assigned(self, cls: griffe.Class, loader: griffe.GriffeLoader) -> None:
        for name in [*cls.attributes]:
            found = inspect.getattr_static(griffe.dynamic_import(cls.path), name, None)
            function = getattr(found, "fget", getattr(found, "__func__", found))
            if name in cls.members and inspect.isfunction(function):
                path = f"{function.__module__}.{function.__qualname__}"
                if cls[name].docstring is None and "<locals>" not in path:
                    _show(cls, name, loader.modules_collection[path], isinstance(found, property))


def _borrows(thing: griffe.Class | griffe.Function) -> bool:
    return any("parameters_from" in str(one.value) for one in thing.decorators)


def _refresh(thing: griffe.Object) -> None:
    if thing.docstring:
        thing.docstring.value = inspect.cleandoc(griffe.dynamic_import(thing.path).__doc__)


def _show(cls: griffe.Class, name: str, function: griffe.Function, is_property: bool) -> None:
    """Describe an attribute by the function that was assigned to it."""
    if is_property or not function.is_function:
        cls[name].docstring = function.docstring
        return
    receiver = griffe.ParameterKind.positional_only
    parameters = griffe.Parameters(*(one for one in function.parameters if one.kind != receiver))
    method = griffe.Function(
        name,
        parameters=parameters,
        returns=function.returns,
        docstring=function.docstring,
        lineno=cls[name].lineno,
    )
    cls.set_member(name, method)
