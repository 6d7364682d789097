"""An event log as sessions: each user's items in the order of time."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import NDArray

from wordvec.base.keys import Key
from wordvec.errors import BadValue
from wordvec.text.events.times import Times, duration, moment, read_times
from wordvec.text.reading import one_column
from wordvec.text.tables import cells
from wordvec.text.tables.reading import open_table
from wordvec.text.tables.table import Column, Columns, Table, columns_in, folded, listed

_USUAL_NAMES = {
    "user": r"(user|session|customer|visitor|client|member|account|reviewer)(id|name)?|uid",
    "item": r"(item|product|movie|article|track|song|video|book)(id)?|sku|asin|stockcode",
    "time": r"(event|unix|order|invoice)?(time|date|datetime|timestamp)(utc|ms)?|ts|createdat",
}


class Events(NamedTuple):
    """A log's columns, in the order of its sessions and then of time."""

    users: NDArray[Any]
    items: NDArray[Any]
    sessions: NDArray[np.intp]  # ascending numbers
    times: Times


class Sessions(Sequence[list[Key]]):
    """Lists of items, oldest first, to train on or to recommend for. `read_sessions` makes them.

    Parameters
    ----------
    events : Events
        The log, as `read_sessions` arranges it.

    Attributes
    ----------
    users : list of keys
        The user of each session.
    """

    __module__ = "wordvec"

    def __init__(self, events: Events) -> None:
        self._events, firsts = events, np.flatnonzero(np.diff(events.sessions, prepend=-1))
        self._starts = np.append(firsts, len(events.items))
        self.users: list[Key] = events.users[firsts].tolist()

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, index: Any) -> Any:
        if isinstance(at := range(len(self))[index], range):
            return [self[one] for one in at]
        return self._events.items[self._starts[at] : self._starts[at + 1]].tolist()

    def __repr__(self) -> str:
        return f"Sessions<{len(self):,} sessions, {len(self._events.items):,} events>"

    def split(self, time: str | datetime | float) -> tuple["Sessions", "Sessions"]:
        """(train, test): the events before a time, and the sessions that end at it or later.

        A test session keeps its earlier events, as the history from which to predict its last.

        Parameters
        ----------
        time : str, datetime or number
            A time, such as "2024-06-30 18:00", or the share of events before it, such as "90%".
            If the log is in UTC, as Unix times are, so is a time without a zone.
        """
        numbers, times = self._events.sessions, self._events.times
        if isinstance(time, str) and re.fullmatch(r"\d\d?(\.\d+)? ?%", time):
            cut = float(np.quantile(times.values, float(time[:-1]) / 100, method="higher"))
        else:
            cut = moment(time, times)
        before = times.values < cut
        if before.all() or not before.any():
            raise BadValue(
                f"{'every' if before.any() else 'no'} event is before the split at {time}",
                "give a time within the log, or a share such as '90%'",
            )
        return self._only(before), self._only(np.isin(numbers, numbers[~before]))

    def _only(self, kept: NDArray[np.bool_]) -> "Sessions":
        users, items, numbers, times = self._events
        times = times._replace(values=times.values[kept])
        return Sessions(Events(users[kept], items[kept], numbers[kept], times))


def read_sessions(
    events: Any,
    user: Column | None = None,
    item: Column | None = None,
    time: Columns | None = None,
    *,
    gap: str | timedelta | float | None = None,
    time_format: str | None = None,
    encoding: str = "utf-8",
    errors: str = "strict",
) -> Sessions:
    """Read an event log as each user's items in the order of time. It is held in memory.

    Events at the same time keep the order of their rows, reversed if the log runs backwards.

    Parameters
    ----------
    events : path, data frame, dict of columns, or records
        A table with a row for each event: CSV, TSV, JSON, Parquet or a spreadsheet.
    user, item, time : str or int, optional
        The columns, by name or position from 0. By default, the only one with a usual name, such
        as user_id, product or timestamp. `time` may be two: the date's and the clock's.
    gap : str, timedelta or number, optional
        A longer pause ends a session: "30min", "12h", "7d", or a number if the times are mere
        numbers. By default each user has one session.
    time_format : str, optional
        For times that could be read in two ways: a pattern of `strptime`, or the unit of numbers:
        "s", "ms", "us" or "ns" since 1970, or "excel".
    encoding, errors : str, default "utf-8" and "strict"
        The encoding of a file, and what to do with bytes that do not fit it, as in `open`.

    Examples
    --------
    >>> times = ["2024-05-01 09:10", "2024-05-01 09:00", "2024-05-02 18:00"]
    >>> log = {"user": [7, 7, 7], "item": ["cup", "tea", "nail"], "time": times}
    >>> list(read_sessions(log, gap="30min"))
    [['tea', 'cup'], ['nail']]
    """
    given = {
        "user": [] if user is None else [one_column(user)],
        "item": [] if item is None else [one_column(item)],
        "time": [] if time is None else columns_in(time, "time"),
    }
    wanted = [column for columns in given.values() for column in columns]
    with open_table(events, encoding, errors, wanted=wanted) as table:
        if not table.names:
            raise BadValue(f"{table.name} is empty", "give a table with a row for each event")
        places = [at for role in given for at in table.places(given[role]) or _usual(table, role)]
        if len(set(places)) < len(places):
            raise BadValue("user, item and time must be different columns")
        columns: list[list[Any]] = [[] for _ in places]
        lines = []
        for line, row in enumerate(table.read(places), table.first_row):
            stripped = [cell.strip() if type(cell) is str else cell for cell in row]
            if any(map(cells.as_text, stripped)):
                lines.append(line)
                for column, cell in zip(columns, stripped, strict=True):
                    column.append(cell)
    if not lines:
        raise BadValue(f"{table.name} has no events")

    def refuse_row(at: int, problem: str, cure: str) -> NoReturn:
        raise BadValue(f"row {lines[at]:,} of {table.name}: {problem}", cure)

    def ids(role: str, at: int) -> NDArray[Any]:
        keys = cells.typed(columns[at], is_untyped=places[at] in table.untyped, are_keys=True)
        for row, key in enumerate(keys):
            if key is None:
                refuse_row(row, f"the {role} is missing", "fill it in, or drop such rows")
            if type(key) not in (str, int):
                problem = f"the {role} {key!r:.60} is neither a string nor a whole number"
                refuse_row(row, problem, f"name the column of ids with {role}= (--{role})")
        return np.array(keys, object)

    users, items = ids("user", 0), ids("item", 1)
    parts = [list(map(cells.as_text, column)) for column in columns[2:]]
    for part in parts:
        if "" in part:
            refuse_row(part.index(""), "the time is missing", "fill it in, or drop such rows")
    texts = list(map(" ".join, zip(*parts, strict=True)))

    def refuse_time(text: str, problem: str, cure: str) -> NoReturn:
        refuse_row(texts.index(text), f"the time {text!r:.60} {problem}", cure)

    return _sessions(users, items, read_times(texts, time_format, refuse_time), gap)


def _usual(table: Table, role: str) -> list[int]:
    """The only column with a usual name for this role, or else those of a date and a clock."""
    names = [re.sub(r":.*|\(.*|[\W_]", "", folded(name)) for name in table.names]
    found = [at for at, name in enumerate(names) if re.fullmatch(_USUAL_NAMES[role], name)]
    found.sort(key=names.__getitem__)
    if table.has_header and (len(found) == 1 or [names[at] for at in found] == ["date", "time"]):
        return found
    raise BadValue(
        f"cannot tell which column of {table.name} holds the {role}",
        f"give {role}= (--{role}): a position from 0, or one of {listed(table.names)}",
    )


def _sessions(users: NDArray[Any], items: NDArray[Any], times: Times, gap: object) -> Sessions:
    """In the order of the users' first rows."""
    seen: dict[Key, int] = {}
    owners = np.array([seen.setdefault(user, len(seen)) for user in users])
    steps, rows = np.diff(times.values), np.arange(len(users))
    runs_backwards = (steps <= 0).all() and steps.any()
    order = np.lexsort([-rows if runs_backwards else rows, times.values, owners])
    values, is_first = times.values[order], np.diff(owners[order], prepend=-1) != 0
    if gap is not None:
        is_first[1:] |= np.diff(values).round(6) > duration(gap, times)
    ordered = times._replace(values=values)
    return Sessions(Events(users[order], items[order], np.cumsum(is_first), ordered))
