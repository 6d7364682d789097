"""The table of keys and their labels that `wordvec explore` colours by."""

from unicodedata import normalize

from wordvec.errors import BadValue
from wordvec.text.tables.cells import as_text
from wordvec.text.tables.header import find_header
from wordvec.text.tables.reading import open_table
from wordvec.text.tables.table import AS_LINES, HEAD_ROWS, Column, Table, folded, listed
from wordvec.vectors.vocabulary import Vocabulary

_KEY_NAMES = {"key", "word", "token", "term", "item", "node", "id", "name"}
_LABEL_NAMES = {"label", "category", "class", "group", "cluster", "community", "topic", "type"}
_FEWEST_IN_LIST = 5  # different keys, to tell a second list from labels that happen to be keys


def read_labels(
    vocabulary: Vocabulary, path: str, encoding: str, key: Column | None, label: Column | None
) -> dict[str, list[str]]:
    """Each label's keys. Cells stay text, so that the keys 007 and null are found."""
    names = [column for column in (key, label) if isinstance(column, str)]
    try:
        with open_table(path, encoding, wanted=names) as table:
            table = table if len(table.names) > 1 else _split_at_spaces(table, names)
            return _groups(vocabulary, table, key, label)
    except BadValue as error:  # its cure names the options of other inputs
        cure = error.cure.replace(f"; or, {AS_LINES}", "").replace(f" or, {AS_LINES}", "")
        cure = cure.replace("--encoding", "--label-encoding").replace("column=", "--label-column")
        raise BadValue(error.cause, cure) from error


def _split_at_spaces(table: Table, names: list[str]) -> Table:
    lines = [*table.names[: table.has_header], *(row[0] for row in table.rows())]
    rows = [row for line in lines if (row := as_text(line).split(None, 1))]
    if not rows or any(len(row) < 2 for row in rows):
        raise BadValue(f"{table.name} has no two columns", "give a key and a label on each line")
    header = find_header(rows[:HEAD_ROWS], names)
    return header.table(table.name, iter(rows[header.rows :]), names)


def _groups(
    vocabulary: Vocabulary, table: Table, key: Column | None, label: Column | None
) -> dict[str, list[str]]:
    rows = [list(map(as_text, row)) for row in table.rows()]
    places = [at for at, name in enumerate(table.names) if name != "" or not table.has_header]
    if label is not None:
        (label_at,) = table.places([label])
        places = [at for at in places if at != label_at]

    def known(at: int) -> int:
        return len({vocabulary.match(row[at]) for row in rows} - {None})

    key_at = max(places, key=known, default=0) if key is None else table.places([key])[0]
    if rows and not known(key_at):
        cause = f"{table.name} has none of the vectors' keys, but {rows[0][key_at]!r:.60}"
        raise BadValue(cause, "check their spelling and case, or give --key-column")
    if label is None:
        others = [at for at in places if at != key_at and any(row[at] for row in rows)]
        others = [at for at in others if folded(table.names[at]) in _LABEL_NAMES] or others
        if len(others) != 1:
            cause = f"cannot tell which column of {table.name} has the labels"
            raise BadValue(cause, f"give --label-column: a position, or {listed(table.names)}")
        (label_at,) = others
        filled = sum(bool(row[label_at]) for row in rows)
        if key is None and known(label_at) >= max(_FEWEST_IN_LIST, 0.8 * filled):
            cause = f"{table.name} seems to have a list of keys in each column"
            raise BadValue(cause, "give a key and its label on each row, or give --label-column")

    # The first row was judged by its looks. Any word can be a key, so look again.
    first = list(map(as_text, table.names))
    if table.untyped and not isinstance(key, str) and not isinstance(label, str):
        rows = rows if table.has_header else rows[1:]
        is_name = folded(first[label_at]) in _LABEL_NAMES or folded(first[key_at]) in _KEY_NAMES
        if any(row[label_at] == first[label_at] for row in rows):
            rows.insert(0, first)
        elif not is_name and (not table.has_header or vocabulary.match(first[key_at]) is not None):
            if table.has_header and label is None:
                raise BadValue(
                    f"the first row of {table.name}, {first!r:.80}, may be a header or data",
                    f"give --label-column by its name if it is a header, and {label_at} if not",
                )
            rows.insert(0, first)
    groups: dict[str, list[str]] = {}
    for row in rows:
        if row[key_at] and row[label_at].strip():
            cell = row[key_at]
            cell = normalize("NFC", cell.strip()) if vocabulary.match(cell) is None else cell
            groups.setdefault(normalize("NFC", row[label_at].strip()), []).append(cell)
    return groups
