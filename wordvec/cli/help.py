"""Help in sections, each of which lists commands or options of one purpose, and shows them used."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import click

Names = TypeVar("Names", bound=Collection[str])


@dataclass(frozen=True)
class Section(Generic[Names]):
    title: str
    names: Names  # of commands, or of options as the command's function takes them
    example: str
    note: str = ""

    def write(self, formatter: click.HelpFormatter, rows: Sequence[tuple[str, str]]) -> None:
        with formatter.section(self.title):
            if self.note:
                formatter.write_text(self.note)
                formatter.write_paragraph()
            formatter.write_dl(rows)
            if self.example:
                formatter.write(f"\n  $ {self.example}\n")  # unwrapped, so that it can be pasted


class SectionedCommand(click.Command):
    """A command that lists its options by section."""

    def __init__(self, *args: Any, sections: Sequence[Section[list[str]]], **more: Any) -> None:
        super().__init__(*args, **more)
        self.sections = sections

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = [p for p in self.get_params(ctx) if isinstance(p, click.Option)]
        rows = {p.name: row for p in options if (row := p.get_help_record(ctx))}
        for section in self.sections:
            section.write(formatter, [rows.pop(name) for name in section.names])
        with formatter.section("Other options"):
            formatter.write_dl(list(rows.values()))
