"""Command-line options made from the models' settings records."""

from collections.abc import Callable, Container, Mapping
from typing import Any

import click

from wordvec.training.settings import Record, Rule


def setting_options(
    records: Mapping[str, type[Record]], skip: Container[str] = ()
) -> Callable[[Any], Any]:
    """An option for each setting of any of these records, which are keyed by their methods' names.

    None has a default of its own, so that a model is passed only what was typed.
    """
    names = dict.fromkeys(name for record in records.values() for name in record.rules())

    def decorate(command: Any) -> Any:
        for name in reversed([name for name in names if name not in skip]):
            command = _option(name, records)(command)
        return command

    return decorate


def _option(name: str, records: Mapping[str, type[Record]]) -> Callable[[Any], Any]:
    owners = {method: record for method, record in records.items() if name in record.rules()}
    first = next(iter(owners.values()))
    rule, default, flag = first.rules()[name], getattr(first, name), name.replace("_", "-")
    text = rule.help
    if default is not None:
        defaults = {method: getattr(record, name) for method, record in owners.items()}
        others = [f"; {who}: {_shown(own)}" for who, own in defaults.items() if own != default]
        text += f"  [default: {_shown(default)}{''.join(others)}]"
    if isinstance(default, bool):
        return click.option(f"--{flag}/--no-{flag}", help=text)
    return click.option(f"--{flag}", help=text, **_parsing(rule, default))


def _parsing(rule: Rule, default: Any) -> dict[str, Any]:
    if rule.kind == (0, 1):  # the bare flag turns on what is off
        bare = {} if default else {"is_flag": False, "flag_value": 1}
        return {"type": int, "metavar": "0|1", **bare}
    if isinstance(rule.kind, tuple):
        return {"type": click.Choice(rule.kind)}
    if rule.optional and default is not None:
        return {"type": _integer_or_none, "metavar": "INTEGER|none"}
    return {"type": rule.kind}


def _integer_or_none(text: str) -> int | None:
    return None if text.lower() == "none" else click.INT(text)


def _shown(value: Any) -> str:
    return ("off", "on")[value] if isinstance(value, bool) else str(value)
