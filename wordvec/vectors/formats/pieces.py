"""The rows of a file or a table, a piece at a time, so that memory stays small."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from wordvec._native.formats import parse_rows
from wordvec.base.arrays import Array
from wordvec.errors import BadValue
from wordvec.text.tables.cells import Cell
from wordvec.vectors.formats.layout import LEAST_LINES, MAX_ROWS, QUOTED, RowFormat
from wordvec.vectors.formats.styles import NUMBER, Style

PIECE_BYTES = 1 << 19
MAX_ROW_BYTES = 1 << 25
BLOCK_CELLS = 1 << 16  # of the rows that Python has split, parsed at once

# A binary key that was ended too early leaves the last bytes of its vector in the next key.
_REST_OF_KEY = re.compile(rb"[!-~\x80-\xf4]{1,100} ")
_TOP_OF_FLOAT = re.compile(rb"[\0:-I\xba-\xc9]")  # the last byte of 0, or of 0.0005 to 2^21
_CONTROL = re.compile(rb"[\0-\x09\x0b-\x1f\x7f]")
_FEW_NUMBERS = 16  # more than these show by themselves where they start
_DIGITS = re.compile(rb"[-+]?\d+(?:\.(\d*(?:[eE][-+]?\d*)?))?")
_ENDING_BYTES = 4096  # from which a file's way of writing numbers is told
_CUT = "is cut short (if it is whole, end its line)"
_SURPLUS = "has more than {:,} numbers (if its key ends in one, give columns={})"

Read = Callable[[int], bytes]
Piece = tuple[bytes | list[Any], Array]  # keys, in a list or each followed by LF; vectors
Row = tuple[Any, Sequence[Cell]]  # a key, or None to number the row; the cells of its vector


def whole_lines(head: bytes, read: Read) -> tuple[bytes, Read, bool]:
    """Extend `head` to several lines. Return it, the reader of the rest, and whether the lines
    end at CR: they do only where there is no LF, as elsewhere a CR may be in a key or a float."""
    while head.count(b"\n") <= LEAST_LINES and len(head) < MAX_ROW_BYTES:
        if not (more := read(len(head) + 1)):
            break
        head += more
    if b"\r" not in head or b"\n" in head.strip():
        return head, read, False
    return head.replace(b"\r", b"\n"), lambda size: read(size).replace(b"\r", b"\n"), True


def pieces(
    head: bytes, read: Read, form: RowFormat, name: str, limit: int | None, spaces: bool
) -> Iterator[Piece]:
    """Yield keys with their vectors. `spaces` says that the keys of a binary file may hold some."""
    data, line = head[form.start :], head.count(b"\n", 0, form.start) + 1
    wanted = MAX_ROWS if limit is None else min(limit, MAX_ROWS)
    if form.binary:
        return _binary_pieces(data, read, form.size, name, wanted, spaces)
    if form.style is None:
        return _text_pieces(data, read, form, name, wanted, line)
    lines = lines_of(data, read, name, form.promised or 0)
    return parsed(_split(lines, form, form.style, name), form.style, form.size, name)


def _binary_pieces(
    data: bytes, read: Read, size: int, name: str, wanted: int, spaces: bool
) -> Iterator[Piece]:
    rows, ended, spaced, doubted = 0, False, False, False
    while True:
        keys, values, used, _, good, doubtful = parse_rows(
            data, size, True, wanted - rows, not ended
        )
        spaced, doubted = spaced or b" " in keys, doubted or doubtful
        if spaced and doubted:
            raise BadValue(
                f"{name} is binary and has keys with spaces, so it is not certain where each key "
                "ends; save it again as text, or with underscores in its keys"
            )
        unbroken = used == len(keys) + values.nbytes  # no line ends between rows
        suspect = doubtful or (size < _FEW_NUMBERS and _CONTROL.search(keys))
        if spaces and unbroken and suspect and (key := _key_ended_early(data, keys, size)):
            raise BadValue(
                f"{name} is binary, and its key {shown(key)} may go on after a space",
                "if no key has a space, give separator=' ' (--separator); if one has, save the "
                "file again as text",
            )
        data, rows = data[used:], rows + len(values)
        if not good:
            raise BadValue(
                f"row {rows + 1:,} of {name} does not start with a key: the file is damaged, or "
                f"its vectors are not the {size:,} float32 numbers that its header says; "
                "download it again"
            )
        yield keys, values
        if ended:
            break
        more = _more(data, read, name, f"row {rows + 1:,}")
        data, ended = data + more, not more
    if data.strip(b"\r\n"):  # the file's length must come out exactly
        raise bad_row(name, rows + 1, shown(data.strip().partition(b" ")[0]), "is cut short")


def _key_ended_early(data: bytes, keys: bytes, size: int) -> bytes | None:
    """A key whose vector would be as plausible if it started after a further word."""
    at = 0
    for key in keys.split(b"\n")[:-1]:
        start = at + len(key) + 1
        at = start + 4 * size
        while word := _REST_OF_KEY.match(data, start):
            start = word.end()
            if len(_TOP_OF_FLOAT.findall(data[start + 3 : start + 4 * size : 4])) == size:
                return key
    return None


def _text_pieces(
    data: bytes, read: Read, form: RowFormat, name: str, wanted: int, line: int
) -> Iterator[Piece]:
    rows, ended, before, size = 0, False, b"", form.size
    while True:
        keys, values, used, lines, good, _ = parse_rows(data, size, False, wanted - rows, not ended)
        if form.surplus and (found := form.surplus.search(keys)):
            rows += keys.count(b"\n", 0, found.start())
            key = keys[: found.start()].rpartition(b"\n")[2]
            raise bad_row(name, rows + 1, shown(key), _SURPLUS.format(size, size))
        rows, line = rows + len(values), line + lines
        if not good:
            text = data[used:].partition(b"\n")[0].decode("utf-8", "replace")
            word, *cells = text.split() or [text]
            place = f"{shown(word)}, line {line:,}"
            raise bad_row(name, rows + 1, place, problem(cells, Style(), size))
        before = (before + data[max(used - _ENDING_BYTES, 0) : used])[-_ENDING_BYTES:]
        if ended and len(values) and (rows < (form.promised or 0) or _lacks_digits(before[:-1])):
            raise bad_row(name, rows, shown(keys[:-1]), _CUT)
        yield keys, values
        if ended:
            return
        more = _more(data := data[used:], read, name, f"row {rows + 1:,}")
        data, ended = data + (more or b"\n"), not more


def _lacks_digits(ending: bytes) -> bool:
    """Whether the number that ends a file has clearly fewer decimals than those before it."""
    rows = [re.split(rb"[\s,;|]+", line.strip())[1:] for line in ending.split(b"\n")]
    fields = [field for row in rows if len(row) == len(rows[-1]) for field in row]
    found = [_DIGITS.fullmatch(field) for field in fields]
    if len(found) < 4 or not found[-1] or ending[-1:].isspace():
        return False
    *others, last = [number[1] or b"" for number in found if number]
    lengths = set(map(len, others))
    is_fixed = len(lengths) == 1 and any(other.endswith(b"0") for other in others)  # as by "%f"
    return min(lengths, default=0) >= max(4, len(last) + (1 if is_fixed else 3))


def _more(rest: bytes, read: Read, name: str, row: str) -> bytes:
    if len(rest) > MAX_ROW_BYTES:
        raise BadValue(
            f"{row} of {name} is longer than {MAX_ROW_BYTES >> 20} MB",
            "check that this is a vector file, with one kind of line end",
        )
    return read(max(PIECE_BYTES, len(rest)))


def lines_of(data: bytes, read: Read, name: str, promised: int = 0) -> Iterator[str]:
    """Each line with its end, and with any bytes that are not UTF-8 escaped."""
    before = b""
    while True:
        whole, end, data = data.rpartition(b"\n")
        if end:
            lines = whole.decode("utf-8", "surrogateescape").split("\n")
            before, promised = whole[-_ENDING_BYTES:] + end, promised - len(lines)
            yield from (line.removesuffix("\r") + "\n" for line in lines)
        if not (more := _more(data, read, name, "a line")):
            break
        data += more
    if data.strip() and (promised > 1 or _lacks_digits(before + data)):
        raise BadValue(f"{name} ({shown(re.split(rb'[ ,;|]', data)[0])}) {_CUT}")
    yield data.decode("utf-8", "surrogateescape")


def _split(lines: Iterator[str], form: RowFormat, style: Style, name: str) -> Iterator[Row]:
    for line in lines:
        if not line.strip(" \t\r\n" + style.between):
            continue
        key, cells = style.split(line, form.size)
        key = key.strip(" ") if form.padded else key
        if form.quoted and (inside := QUOTED.fullmatch(key)):
            key = inside[1].replace('""', '"')
        elif form.surplus and form.surplus.search(key.encode("utf-8", "surrogateescape")):
            raise BadValue(f"{name} ({shown(key)}) {_SURPLUS.format(form.size, form.size)}")
        yield key.encode("utf-8", "surrogateescape") if style.after else None, cells


def parsed(
    rows: Iterable[Row], style: Style, size: int, name: str, done: int = 0
) -> Iterator[Piece]:
    """Yield the rows in blocks; `done` came before them. A fault is raised only once all rows
    above it have been taken, so that a limit can stop short of it."""
    rows, step = iter(rows), max(1, BLOCK_CELLS // size)
    while True:
        block: list[Row] = []
        fault = None
        try:
            block.extend(islice(rows, step))
        except BadValue as error:
            whole = done + len(block)
            fault = BadValue(f"row {whole + 1:,} of {error.cause}", cure(whole))
        values = _numbers([cells for _, cells in block], style, size)
        keys = [done + n if key is None else key for n, (key, _) in enumerate(block)]
        done += len(values)
        yield keys[: len(values)], values
        if len(values) < len(block):
            key, cells = keys[len(values)], block[len(values)][1]
            raise bad_row(name, done + 1, shown(key), problem(cells, style, size))
        if fault:
            raise fault
        if len(block) < step:
            return


def _numbers(vectors: list[Sequence[Cell]], style: Style, size: int) -> Array:
    """The vectors before the first that is not `size` numbers."""
    lines = []
    for cells in vectors:
        try:
            joined = "\t".join(cells)
        except TypeError:
            joined = "\t".join(map(str, cells))
        # An empty cell and one of two numbers would make up for each other.
        is_odd = " " in joined and any(len(str(cell).split()) != 1 for cell in cells)
        if len(cells) != size or is_odd or "\n" in joined:
            break
        lines.append(f"k {style.spelled(joined)}\n")
    text = "".join(lines).encode("utf-8", "replace")
    marks, values, *_ = parse_rows(text, size, False, len(lines), False)
    return values[: next(n for n, mark in enumerate(marks.split(b"\n")) if mark != b"k")]


def problem(cells: Sequence[Cell], style: Style, size: int) -> str:
    """Why these cells are not a vector."""
    others = [c for c in cells[-size:] if not NUMBER.fullmatch(style.spelled(str(c)))]
    if others:
        return f"has {shown(others[-1])} where a number should be"
    if len(cells) < size:
        return f"is cut short: it has {len(cells):,} of {size:,} numbers"
    if len(cells) > size:
        return f"has more than {size:,} numbers"
    return "has a number in brackets, or of over 400 digits"


def shown(field: object) -> str:
    return f"{field.decode('utf-8', 'replace') if isinstance(field, bytes) else field!r:.40}"


def cure(whole_rows: int) -> str:
    """What to do about a fault that follows so many whole rows."""
    rest = f"take the rows before it with limit={whole_rows} (--limit)"
    layout = "say how it is laid out with separator=, header= or columns="
    return f"correct the file or download it again, or {rest if whole_rows else layout}"


def bad_row(name: str, row: int, place: str, what: str) -> BadValue:
    return BadValue(f"row {row:,} of {name} ({place}) {what}", cure(row - 1))
