"""The one way from any form of a graph to a Graph."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any, TypeAlias

import numpy as np

from wordvec.base.keys import is_key
from wordvec.errors import BadType, BadValue
from wordvec.io import signatures
from wordvec.text import files
from wordvec.text.files import TextFile
from wordvec.text.graphs.graph import Graph, GraphBuilder, graph_of
from wordvec.text.tables import delimited
from wordvec.text.tables.cells import Cell, number
from wordvec.text.tables.frames import is_frame
from wordvec.text.tables.reading import file_table, open_table, sheet_rows
from wordvec.text.tables.table import (
    HEAD_ROWS,
    Column,
    Columns,
    Rows,
    Table,
    columns_in,
    folded,
    listed,
    projection,
)

GraphSource: TypeAlias = Any  # an edge list's path, a table, edges, a NetworkX graph or a matrix

_BATCH = 512  # rows; so few are freed before the garbage collector looks at them
_OTHER_FORMAT = re.compile(r"(?i)\s*(%%MatrixMarket|<\?xml|<graphml|\*vertices|graph\s*\[)")
_COMMENT = re.compile(r"\s*\"?[#%]")
_COMMENT_AMONG_HASHTAGS = re.compile(r"\s*(%|#(?!\w))")
_HASHTAGS = re.compile(r"[^\s,;|]+[\s,;|]+#\w")
_SPACED = re.compile(r'\s*[^\s,;|"]+\s+[^\s,;|"]+(\s+[-+\d.,eE]+)*(\s+\{.*\})?\s*')
_ATTRIBUTES = re.compile(r"\s\{(?:.*'weight': (?:np\.\w+\()?([^,})]*))?.*\}\s*$")  # NetworkX's
_NODE = r"[ _.]?(node|vertex)?[ _.]?(id|name)?"
_SOURCE = re.compile(rf"(source|src|from|start|origin){_NODE}|(node|vertex|id)[ _.]?[1a]")
_TARGET = re.compile(rf"(target|tgt|dst|dest|destination|to|end){_NODE}|(node|vertex|id)[ _.]?[2b]")
_WEIGHT = re.compile(r"(edge[ _.]?)?weights?|w")
_INDEX = ("", "unnamed: 0")  # the column that pandas writes first
_TITLE_ROWS = 30
_LEAST_TIMESTAMP = 5e8  # seconds since 1970


def read_graph(
    source: GraphSource,
    directed: bool = False,
    column: Columns | None = None,
    encoding: str = "utf-8",
    errors: str = "strict",
) -> Graph:
    """`column` is the sources', the targets' and, if they are to count, the weights'."""
    from scipy import sparse

    if isinstance(source, Graph):
        return source
    is_networkx = hasattr(type(source), "is_multigraph")
    if not (is_networkx or sparse.issparse(source)):
        return _EdgeReader(column, encoding, errors).read(source, directed)
    if column is not None:
        raise BadValue("column= is for tables, and this graph is none", "leave it out")
    if is_networkx:
        return _from_networkx(source)
    if source.shape != (source.shape[0],) * 2 or source.dtype.kind == "c":
        raise BadValue(
            f"an adjacency matrix is square and real, not {source.shape} of {source.dtype}",
            "for two kinds of node, give scipy.sparse.bmat([[None, m], [m.T, None]])",
        )
    edges = sparse.csr_array(source, dtype=bool if source.dtype == bool else float, copy=True)
    return graph_of(list(range(source.shape[0])), edges, directed)


def _from_networkx(graph: Any) -> Graph:
    builder = GraphBuilder()
    builder.add_nodes(graph)
    edges = iter(graph.edges(data="weight", default=1))  # as NetworkX's own algorithms do
    while batch := list(islice(edges, _BATCH)):
        builder.add_edges(*zip(*batch, strict=True))
    return builder.finish(graph.is_directed(), are_strings=False)


class _EdgeReader:
    """Reads edges from the rows of files, tables and lists."""

    def __init__(self, column: Columns | None, encoding: str, errors: str) -> None:
        self.wanted = [] if column is None else columns_in(column)
        if column is not None and len(self.wanted) not in (2, 3):
            raise BadValue(
                f"column={column!r} does not name an edge's columns",
                "give column=[source, target] or column=[source, target, weight]",
            )
        self.encoding, self.errors = encoding, errors
        self.builder, self.are_strings = GraphBuilder(), False
        self.doubtful: list[tuple[str, Sequence[Cell]]] = []  # first rows that may be headers

    def read(self, source: GraphSource, directed: bool) -> Graph:
        are_paths = (
            isinstance(source, list | tuple) and source and isinstance(source[0], os.PathLike)
        )
        if are_paths or files.is_file(source):
            for path in source if are_paths else [source]:
                for file in files.files_of(path):
                    self._add_file(file)
        else:
            self._add_object(source)
        for name, row in self.doubtful:
            if self.builder.degree(row[0]) == self.builder.degree(row[1]) == 1:
                raise BadValue(
                    f"the first row of {name}, {row!r:.80}, may be a header or an edge",
                    f"give column={row[:2]!r:.80} if it is a header, and column=[0, 1] if not "
                    "(--column, for each), with any weights' column third",
                )
        return self.builder.finish(directed, self.are_strings)

    def _add_object(self, source: GraphSource) -> None:
        if not isinstance(source, Iterable) and not is_frame(source):
            raise BadType(f"{source!r:.60} is not a graph", "give an edge list, or its path")
        is_numbers = isinstance(source, np.ndarray) and source.dtype.kind in "biuf"
        if is_numbers and source.shape == (len(source),) * 2 and not self.wanted:
            raise BadValue(
                f"an array of shape {source.shape} may be an adjacency matrix or a list of edges",
                "give scipy.sparse.csr_array(array) for a matrix, and array.tolist() for edges",
            )
        if isinstance(source, dict) and not self.wanted and _lists_neighbours(source):
            raise BadValue(
                "the dict may give each node's neighbours, or the columns of an edge list",
                "give networkx.Graph(the_dict) for neighbours, and column=[source, target] for "
                "columns",
            )
        if not (is_frame(source) or isinstance(source, dict)):
            rows = iter(source)
            head = list(islice(rows, 1))
            source = chain(head, rows)
            if head and isinstance(head[0], str):
                return self._add_grid("the edge list", _cells(source, "the edge list"))
            is_row = not head or isinstance(head[0], list | tuple | np.ndarray)
            if is_row and not any(isinstance(column, str) for column in self.wanted):
                return self._add_grid("the edge list", map(_listed, source), is_text=False)
        with open_table(source, wanted=self.wanted) as table:
            return self._add_table(table, table.rows())

    def _add_file(self, file: TextFile) -> None:
        file = files.peeked(replace(file, errors=file.errors or self.errors))
        kind, opening = signatures.kind_of(file.head), files.opening(file, self.encoding)
        if _OTHER_FORMAT.match(opening):
            raise BadValue(
                f"{file.name} is not an edge list, but in another format for graphs",
                "open it with NetworkX or scipy.io.mmread, and give the result",
            )
        if kind == "parquet" or file.extension in (".json", ".jsonl", ".ndjson"):
            with file_table(file, self.wanted, self.encoding) as table:
                self._add_table(table, table.rows())
        elif kind in ("office", "zip"):
            self._add_grid(file.name, filter(any, sheet_rows(file)))
        else:
            self._add_grid(file.name, _cells(files.decoded_lines(file, self.encoding), file.name))

    def _add_grid(self, name: str, rows: Rows, is_text: bool = True) -> None:
        """Rows of which the first may be a header."""
        head = list(islice(rows, HEAD_ROWS))
        at = header_row(head, self.wanted) if is_text else None
        if not (data := head[0 if at is None else at + 1 :]):
            return
        usual = Counter(map(len, data)).most_common(1)[0][0]
        names = next(row for row in data if len(row) == usual) if at is None else head[at]
        if is_text and at is None:
            while names[2:] and not any(any(row[len(names) - 1 :]) for row in data):
                names = names[:-1]  # after a separator that ends each line
            first = data[0]
            if first[1:] and data[1:] and not self.wanted and number(first[0]) is None:
                self.doubtful.append((name, first))
        self.are_strings |= is_text
        table = Table(name, list(names), projection(rows), has_header=at is not None)
        self._add_table(table, chain(data, rows))

    def _add_table(self, table: Table, rows: Rows) -> None:
        if not (head := list(islice(rows, HEAD_ROWS))):
            return
        places, width = edge_columns(table, head, self.wanted), len(table.names)
        rows = chain(head, rows)
        while batch := list(islice(rows, _BATCH)):
            if set(map(len, batch)) != {width}:
                batch = [_of_width(row, width, table.name) for row in batch]
            columns = list(zip(*batch, strict=True))
            self.builder.add_edges(*(columns[at] for at in places))


def _lists_neighbours(source: dict[Any, Any]) -> bool:
    """Whether some key stands among the values too, as a node does and a column's name does not."""
    cells = (islice(one, HEAD_ROWS) for one in source.values() if isinstance(one, Iterable))
    return any(is_key(cell) and cell in source for cell in chain.from_iterable(cells))


def _listed(row: object) -> Sequence[Cell]:
    if not isinstance(row, list | tuple | np.ndarray):
        raise BadType(f"an edge is a pair of nodes, not {row!r:.60}", "give (source, target)")
    cells = row.tolist() if isinstance(row, np.ndarray) else list(row)
    if cells and isinstance(cells[-1], dict):  # as NetworkX lists them
        cells[-1] = cells[-1].get("weight", 1)
    return cells


def _of_width(row: Sequence[Cell], width: int, name: str) -> Sequence[Cell]:
    """A short row is padded, so that the error says what its edge lacks."""
    if any(cell != "" for cell in row[width:]):
        raise BadValue(
            f"the row {row!r:.80} of {name} has more than {width} cells",
            "give one edge a row, with the same columns in each, and quote names with spaces",
        )
    return [*row, *[None] * width][:width]


def _cells(lines: Iterator[str], name: str) -> Rows:
    """The cells of each line that is neither blank nor a comment."""
    head = list(islice(lines, HEAD_ROWS))
    comment = _COMMENT_AMONG_HASHTAGS if any(map(_HASHTAGS.match, head)) else _COMMENT
    sample = [line for line in head if line.strip() and not comment.match(line)]
    lines = (line for line in chain(head, lines) if not comment.match(line))
    separator = delimited.ONE_COLUMN
    if not all(map(_SPACED.fullmatch, sample)):
        separator = delimited.dialect_of(sample[:100]).separator
    try:
        if separator == delimited.ONE_COLUMN:
            yield from filter(None, map(_words, lines))
        else:
            rows = delimited.csv.reader(
                lines, delimiter=separator, skipinitialspace=True, strict=True
            )
            yield from filter(any, (list(map(str.strip, row)) for row in rows))
    except delimited.csv.Error as error:
        raise BadValue(
            f"{name} has a quote that is out of place or never closed ({error})",
            "put such a name in quotes, and double the quotes inside it",
        ) from None


def _words(line: str) -> list[str]:
    if "{" in line and (found := _ATTRIBUTES.search(line)):
        return [*_words(line[: found.start()]), found[1] or "1"]
    if '"' in line:
        return next(delimited.csv.reader([" ".join(line.split())], delimiter=" ", strict=True))
    return line.split()


def _named(pattern: re.Pattern[str], names: Sequence[Cell]) -> list[int]:
    return [at for at, name in enumerate(names) if pattern.fullmatch(folded(name))]


def header_row(head: Sequence[Sequence[Cell]], wanted: Sequence[Column]) -> int | None:
    """Where the header surely is. Any rows above it are titles, which have another width."""
    names = {folded(column) for column in wanted if isinstance(column, str)}
    widths: set[int] = set()
    for at, row in enumerate(head[:_TITLE_ROWS]):
        if (width := sum(cell != "" for cell in row)) in widths:
            continue
        widths.add(width)
        below = [other for other in head[at + 1 :] if len(other) == len(row)]
        recurs = [any(cell in other[:2] for other in below) for cell in row[:2]]
        if names:
            is_header = names <= set(map(folded, row))
        elif _named(_SOURCE, row) and _named(_TARGET, row):
            is_header = not all(recurs)
        elif width < 2 or any(recurs):
            is_header = width > 1 and list(row) == ["", *map(str, range(width))]  # pandas'
        else:
            columns = (cells for name, *cells in zip(row, *below, strict=True) if name and cells)
            names_numbers = any(None not in map(number, cells) for cells in columns)
            is_header = names_numbers and all(number(cell) is None for cell in row)
        if is_header:
            return at
    return None


def edge_columns(
    table: Table, head: Sequence[Sequence[Cell]], wanted: Sequence[Column]
) -> list[int]:
    """The positions of the sources, the targets and any weights. `head` is the first rows."""
    if wanted:
        return table.places(wanted)
    names = table.names
    places = [
        at for at, name in enumerate(names) if not table.has_header or folded(name) not in _INDEX
    ]
    if not table.has_header or all(str(names[at]).isdecimal() for at in places):
        thirds = [number(row[-1]) or 0 for row in head if len(row) > 2]
        if len(places) == 2 or (len(places) == 3 and min(thirds, default=0) < _LEAST_TIMESTAMP):
            return places
    else:
        weights, ends = _named(_WEIGHT, names), _named(_SOURCE, names) + _named(_TARGET, names)
        if len(ends) != 2 or not _named(_SOURCE, names) or not _named(_TARGET, names):
            ends = [at for at in places if at not in weights]
        others = [at for at in places if at not in ends and folded(names[at]) != "id"]
        may_weigh = any(
            number(row[at]) is not None for row in head for at in others if at < len(row)
        )
        if len(ends) == 2 and (len(weights) == 1 or not may_weigh):
            return ends + weights[:1]
    if len(places) < 2:
        raise BadValue(f"{table.name} has one column, and so no edges", "give two nodes a row")
    raise BadValue(
        f"it is not clear which columns of {table.name} hold the edges: {listed(names)}",
        "give column=[source, target] or column=[source, target, weight] (--column, for each), as "
        "names or as positions from 0",
    )
