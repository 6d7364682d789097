"""Lists of words and of pairs, as they are typed, or saved from an editor or a spreadsheet."""

import re
from collections.abc import Sequence
from pathlib import Path

from wordvec.errors import BadValue
from wordvec.evaluate.grids import Row, read_grid
from wordvec.io.paths import given_path
from wordvec.text.tables.table import folded

_HEADING = re.compile(r"(?i)(word|term|token|pole|opposite|antonym)s?[ _]?[0-9ab]?")
_OPPOSITES = ({"positive", "negative"}, {"left", "right"}, {"first", "second"})
_TABLES = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".parquet")
_FILES = (".txt", ".json", *_TABLES)
_QUOTED = re.compile("[\"'\u201c\u2018](.*)[\"'\u201d\u2019]")
_REMARK = re.compile(r"#(\s|$)|sep=|```")
_MARKS = re.compile(r"[,;|\t\n]")


def short_names(paths: Sequence[str]) -> list[str]:
    """What to call files in a table or a legend: their bare names, unless two would be the same."""
    if len(set(paths)) < len(paths):
        raise BadValue("a file is given twice", "give each once")
    names = [Path(path).stem for path in paths]
    return names if all(names) and len(set(names)) == len(names) else list(paths)


def file_and_columns(given: str) -> tuple[str | None, list[str]]:
    """The file and columns that FILE or FILE:COLUMN,... names; or None, if words were typed."""
    name, _, columns = given.rpartition(":")
    for path, wanted in ((given, []), (name, columns.split(","))):
        is_named_so = Path(path).suffix.lower() in _FILES  # missing, it is still a file
        if path and (is_named_so or (len(path) < 256 and Path(given_path(path)).is_file())):
            return given_path(path), wanted
    return None, []


def words_in(given: str, encoding: str) -> list[str]:
    """Words with commas between them, or a file's: on lines of their own, in a row or a column."""
    path, columns = file_and_columns(given)
    if path is None:
        return [word for part in given.split(",") if (word := part.strip())]
    rows = _rows(path, columns, 1, encoding)
    filled = [[cell for cell in row if cell] for row in rows]
    parts = [[part for cell in row for part in _MARKS.split(cell)] for row in filled]
    if not columns and len(rows) > 1 and _has_columns(path, filled, parts):
        raise BadValue(
            f"{path} has several columns, starting {parts[0]!r:.80}",
            f"keep one word to a line, or name their column, as in {path}:{parts[0][-1]:.40}",
        )
    bare = (part.strip(" []") for row in parts for part in row)
    words = [found[1] if (found := _QUOTED.fullmatch(word)) else word for word in bare if word]
    return words[0].split() if len(words) == 1 else words


def _has_columns(path: str, cells: list[Row], parts: list[Row]) -> bool:
    """In plain text, a list may run over lines. Only rows of one length are taken for a table."""
    if Path(path).suffix.lower() in _TABLES:
        return any(len(row) > 1 for row in cells)
    return len(lengths := {len(list(filter(None, row))) for row in parts}) == 1 and lengths != {1}


def pairs_in(given: str, encoding: str) -> list[tuple[str, str]]:
    """A file's pairs, one to a row."""
    path, columns = file_and_columns(given)
    rows = [[cell for cell in row if cell] for row in _rows(path or given, columns, 2, encoding)]
    if odd := [row for row in rows if len(row) != 2]:
        raise BadValue(
            f"a row of {path} is {odd[0]!r:.80}, and not two words",
            f"correct it, or name two columns, as in {path}:first,second",
        )
    return [(first, second) for first, second in rows]


def _check_not_heading(path: str, rows: list[Row], width: int, is_table: bool) -> None:
    """A heading such as "Pleasant" has a vector too, and would pass for one of the words."""
    first, others = [cell for cell in rows[0] if cell], "".join(map("".join, rows[1:]))
    is_set_off = others.islower() and all(cell[0].isupper() for cell in first)
    is_usual = set(map(folded, first)) in _OPPOSITES or all(map(_HEADING.fullmatch, first))
    is_own_name = is_table and {folded(Path(path).stem)} == set(map(folded, first))
    if others and (is_set_off or is_usual or is_own_name):
        raise BadValue(
            f"the first row of {path}, {first!r:.80}, may be a header or words",
            f"if it is a header, give {path}:{','.join(first[:width]):.80}; if not, move it down",
        )


def _rows(path: str, columns: list[str], width: int, encoding: str) -> list[Row]:
    """The rows below any header, in the columns that are named or that have a usual heading."""
    is_table = Path(path).suffix.lower() in _TABLES
    grid = read_grid(path, 2 if is_table or columns else width, encoding, "strict")
    rows = [[cell.strip(",;|") for cell in row] for row in grid.rows]
    if grid.delimiter == " " and width == 1:  # a column of phrases, or one under a title
        rows = [[" ".join(row).strip()] for row in rows]
    rows = [row for row in rows if any(row) and not _REMARK.match(row[0])]
    for row in (below := iter(rows)):
        names = list(map(folded, row))
        if columns and set(map(folded, columns)) <= set(names):
            places = [names.index(folded(column)) for column in columns]
            break
        places = [place for place, cell in enumerate(row) if _HEADING.fullmatch(cell)]
        if not columns and len(places) == width and (is_table or width == 2):
            break
        if not columns and not any(" " in cell for cell in row):  # so it is no title either
            if not grid.is_named:
                _check_not_heading(path, rows, width, is_table)
            return rows[grid.is_named :]
    else:
        if columns:
            raise BadValue(f"{path} has no column {','.join(columns)!r}", "check its heading")
        return rows
    chosen = ([row[p] if p < len(row) else "" for p in places] for row in below)
    return list(filter(any, chosen))
