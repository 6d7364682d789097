"""How reports show themselves: as a table, in text or in a notebook."""

from abc import ABC, abstractmethod

from wordvec.base.display import Cells, html_table, text_table
from wordvec.evaluate.intervals import Interval


class Report(ABC):
    @abstractmethod
    def _table(self) -> tuple[str, Cells]:
        """A caption, and rows of which the first is the head."""

    def __repr__(self) -> str:
        caption, rows = self._table()
        return f"{caption}\n{text_table(rows)}"

    def _repr_html_(self) -> str:
        return html_table(*self._table())


def figure(score: float | None, form: str) -> str:
    return "n/a" if score is None else format(score, form)


def bounds(interval: Interval | None, form: str) -> str:
    return "" if interval is None else f"[{interval[0]:{form}}, {interval[1]:{form}}]"


def scope(words: int, case_insensitive: bool) -> str:
    return f"among {words:,} words; letter case {'ignored' if case_insensitive else 'must match'}"
