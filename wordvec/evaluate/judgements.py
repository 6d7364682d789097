"""Queries and relevance judgements, as TREC, BEIR and MS MARCO publish them. Ids become strings."""

import html
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from wordvec.errors import BadValue
from wordvec.text import files
from wordvec.text.files import TextFile
from wordvec.text.tables import cells
from wordvec.text.tables.frames import is_frame
from wordvec.text.tables.reading import file_table, open_table
from wordvec.text.tables.table import Table, listed

Judgements = dict[str, dict[str, int]]  # query -> document -> grade

# The columns' usual names, in lower case and without their punctuation. The first found is taken.
_QUERY_ID = "queryid", "qid", "topicid", "id", "num", "number", "topic", "query"
_DOCUMENT_ID = "corpusid", "docid", "documentid", "docno", "pid", "did", "document", "doc"
_GRADE = "score", "relevance", "rel", "grade", "label", "rating", "judgement", "judgment"
_QUERY = "text", "query", "querytext", "question", "title"

_TREC_LINE = re.compile(r"\s*\S+([ \t]+[^\s,;|]+){1,2}[ \t]+[-+]?\d+(\.0*)?[ \t]*$", re.MULTILINE)
_TOPIC = re.compile(
    r'(?:<num>\s*(?:Number:)?\s*|<topic\s+number=")([^\s<"]+)'
    r".*?<(?:title|query)>\s*(?:Topic:)?([^<]*)",
    re.DOTALL | re.IGNORECASE,
)


def read_judgements(source: Any, encoding: str) -> Judgements:
    """From a file, a data frame, a dict of dicts, or (query, document, grade) tuples."""
    rows: Iterable[Sequence[Any]]
    if files.is_file(source):
        rows = chain.from_iterable(_judged_in(file, encoding) for file in _files(source))
    elif isinstance(source, Mapping) and all(isinstance(one, Mapping) for one in source.values()):
        rows = ((query, *judged) for query, own in source.items() for judged in own.items())
    elif is_frame(source) or isinstance(source, Mapping):
        with open_table(source) as table:
            rows = list(_judged_rows(table))
    else:
        rows = (row[:3] if hasattr(row, "relevance") else row for row in source)  # ir-measures'
    judgements: Judgements = {}
    for row in rows:
        grade = cells.number(row[2]) if isinstance(row, Sequence) and len(row) == 3 else None
        if grade is None or not grade.is_integer() or not all(map(_id, row[:2])):
            raise BadValue(
                f"the judgement {row!r:.100} is not a query's id, a document's id and a grade",
                "give each of the three, and the grade as a whole number",
            )
        judgements.setdefault(_id(row[0]), {})[_id(row[1])] = int(grade)
    if not judgements:
        raise BadValue("there are no judgements", "give TREC's qrels or BEIR's TSV")
    return judgements


def read_queries(source: Any, encoding: str) -> dict[str, Any]:
    """From a file, a data frame, a dict, or (id, text) tuples."""
    rows: Iterable[Sequence[Any]]
    if files.is_file(source):
        rows = chain.from_iterable(_queries_in(file, encoding) for file in _files(source))
    elif is_frame(source):
        with open_table(source) as table:
            rows = list(_query_rows(table))
    else:
        rows = source.items() if isinstance(source, Mapping) else source
    queries: dict[str, Any] = {}
    for row in rows:
        if isinstance(row, str) or len(row) != 2 or not _id(row[0]):
            problem = f"the query {row!r:.100} is not an id and a text"
            raise BadValue(problem, "give each query the id that its judgements have")
        if queries.setdefault(_id(row[0]), row[1]) is not row[1] and queries[_id(row[0])] != row[1]:
            raise BadValue(f"two queries have the id {_id(row[0])!r:.60}", "give each its own")
    return queries


def _id(cell: Any) -> str:
    return cells.as_text(cell).strip()


def _files(source: Any) -> Iterator[TextFile]:
    return map(files.peeked, files.files_of(source))


def _judged_in(file: TextFile, encoding: str) -> Iterator[Sequence[Any]]:
    """TREC's lines have no header, and any white space between their fields."""
    if not (first := _TREC_LINE.match(files.opening(file, encoding).replace("\r", "\n"))):
        with file_table(file, (), encoding) as table:
            yield from _judged_rows(table)
        return
    for number, line in enumerate(files.lines_of(file, encoding), 1):
        if len(fields := line.split()) == len(first[0].split()):
            yield fields[0], *fields[-2:]
        elif fields:
            raise BadValue(
                f"{file.name}, line {number:,}: {line!r:.80} has other fields than the first line",
                "write each as QUERY 0 DOCUMENT GRADE, or as a table with a header",
            )


def _judged_rows(table: Table) -> Iterator[Sequence[Any]]:
    return _rows(table, [_QUERY_ID, _DOCUMENT_ID, _GRADE], {3: [0, 1, 2], 4: [0, 2, 3]})


def _queries_in(file: TextFile, encoding: str) -> Iterator[Sequence[Any]]:
    if re.search(r"(?i)<top>|<topic\s", files.opening(file, encoding)):
        for number, title in _TOPIC.findall(" ".join(files.lines_of(file, encoding))):
            yield number.lstrip("0") or "0", html.unescape(title).strip()  # judgements have no 051
    else:
        with file_table(file, ["text"], encoding) as table:
            yield from _query_rows(table)


def _query_rows(table: Table) -> Iterator[Sequence[Any]]:
    """A row without a text is left out, so that its judgements are warned of."""
    for id, text in _rows(table, [_QUERY_ID, _QUERY], {2: [0, 1]}):
        if _id(text):
            yield id, text if isinstance(text, list) else cells.as_text(text)


def _rows(
    table: Table, wanted: list[tuple[str, ...]], by_width: dict[int, list[int]]
) -> Iterator[Sequence[Any]]:
    """The filled rows of the columns with such names or else at such places. Ids come first."""
    names = [re.sub(r"[\W_]", "", str(name).lower()) for name in table.names]
    if not any(names) and len(names) < 2:
        raise BadValue(f"{table.name} is empty", "check the path")
    places = [next((names.index(one) for one in usual if one in names), -1) for usual in wanted]
    rows: list[Sequence[Any]] = []
    if -1 in places or len(set(places)) < len(places):
        is_named = max(places) >= 0 or names[:2] == ["0", "1"]
        if not (places := by_width.get(len(names) - (len(names) > 2 and not names[-1]), [])):
            raise BadValue(
                f"cannot tell the columns of {table.name}, {listed(table.names)}",
                f"give them the header {', '.join(usual[0] for usual in wanted)}",
            )
        if table.has_header and not is_named and len(places) == 2:  # a short query looks like one
            rows.append(table.names[:2])
    rows += (list(row) for row in table.read(places) if any(map(_id, row)))
    ids = [
        cells.typed((row[n] for row in rows), is_untyped=at in table.untyped, are_keys=True)
        for n, at in enumerate(places[:-1])
    ]
    return zip(*ids, (row[-1] for row in rows), strict=True)
