"""DocumentIndex: documents with ids, and the ways to search them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from wordvec.base import checks
from wordvec.base.keys import Key, is_key, key_list
from wordvec.base.locks import Lock
from wordvec.contextual import Encoder
from wordvec.documents.index import choices, searching, state, texts
from wordvec.documents.index.embeddings import unit_rows
from wordvec.documents.index.encoder import EncoderVectors
from wordvec.documents.index.filters import Where
from wordvec.documents.index.fusion import METHODS, Fusion
from wordvec.documents.index.searching import Hit
from wordvec.documents.index.segments import Snapshot
from wordvec.errors import BadValue
from wordvec.io import container
from wordvec.io.container import Info
from wordvec.io.paths import StrPath
from wordvec.io.storable import PICKLED, Entries, State, Storable, restored
from wordvec.text.options import GivenPhrases
from wordvec.text.reading import ReadOptions, Source
from wordvec.text.tables.frames import is_matrix
from wordvec.text.tables.table import Column, Columns
from wordvec.text.tokens import Tokens
from wordvec.vectors.keyed import KeyedVectors

MAX_PAIRS = 10_000_000


class DocumentIndex(Storable):
    """Search documents by keywords, by meaning, or by both.

    `len(index)` counts the documents, `index[id]` gives one's text, `id in index` tests for one,
    and iterating gives the ids. Any number of threads may search while others add and remove.

    A file or a pickle holds the ids, texts, metadata and settings, and any phrases, word vectors
    and `StaticEncoder`. Of an `Encoder` it holds only the model's name or folder.

    Parameters
    ----------
    documents : source, default ()
        A file with a document on each line, a folder with one in each file, a table (see
        `column`), an iterable of strings or of token lists, or a dict of ids to either.
    representation : str, object or list of them, default "bm25"
        How documents are compared. The rankings of several are joined, by `fusion`.

        - "bm25", "tfidf", or a `Tfidf` for its parameters: by shared terms. The score is BM25's
          sum, or the cosine. The weights follow every addition and removal.
        - "mean", "sif", a `KeyedVectors` or a `DocumentVectors`: by the cosine between means of
          word vectors. One that needs a fit and has none is fitted on the first documents.
        - "wmd": by word mover's distance d, as 1 / (1 + d). Needs the `wmd` extra.
        - A `Doc2Vec`: by the cosine between inferred vectors. An untrained one is trained on the
          first documents.
        - An `Encoder` or a `StaticEncoder`: by the cosine between its sentence vectors.
        - "embeddings": by the cosine between your own vectors, for documents and for queries.
    ids : iterable of str or int, default None
        One for each document. By default a folder's files have their names, and other documents
        are numbered from 0.
    metadata : list of dict, table, list of str or True, default None
        Fields to filter by, which hits have too: a dict for each document, a dict of those by id,
        or a table with a row for each. Where the documents are a table, the names of its columns
        to keep, or True for all the others. Values are those of JSON; a date becomes a string.
    embeddings : array of shape (documents, size), default None
        Your own vector for each document. They add the representation "embeddings", unless the
        index has an encoder, whose work they then save. The documents may be left out.
    vectors : KeyedVectors, default None
        The word vectors for "mean", "sif" and "wmd". They are not copied, nor is a `Doc2Vec`: after
        they are trained or edited, the next call embeds every document again.
    fusion : {"sum", "rrf"}, default "sum"
        "sum" scales each ranking's scores from 0 for its last candidate to 1 for its first, and
        takes their weighted mean. "rrf" adds up weight / (60 + rank).
    weights : list of float, default None
        One for each representation. In a "sum", keywords weigh 1 by default and the rest 0.4.
    passages : bool or int, default None
        Search a long document by passages of at most so many words, or 150 for True, and score it
        by its best. By default an encoder without a `max_length` does so, and nothing else.
    query_prefix, document_prefix : str, default None
        What an encoder reads before each query and each passage. By default the model's own:
        its prompts of those names or, for e5, "query: " and "passage: ".
    tokens : str or callable, default None
        How text is split, as in `Corpus`. None means the representation's own, or "words".
        Among documents that are lists of tokens, a query finds the tokens that it spells.
    stop_words : list of str or "english", default None
        Words to ignore. None means the representation's own, if it has any. A `Doc2Vec` keeps them.
    stemmer : str, default None
        A language, such as "english", whose stems "bm25" and "tfidf" match in place of words.
    phrases : Phrases or FrozenPhrases, default None
        Joins words in documents and queries. None means the representation's own, if it has any.
        An encoder takes whole texts, whatever `tokens`, `stop_words` and `phrases` are.
    column : str, int or list of them, default None
        The column that holds the text, where the source is a table.
    id_column : str or int, default None
        The column that holds the ids, unless `ids` are given.
    encoding : str, default "utf-8"
        The encoding of files.
    errors : str, default "strict"
        What to do with bytes that are not in that encoding, as in Python's `open`.
    indexer : bool or dict, default None
        True searches document vectors approximately, through `KeyedVectors.build_index`: much
        faster among very many, but a neighbour may be missed. A dict gives its `connectivity`,
        `expansion_add` or `expansion_search`. It follows changes, and is saved with the rest.
    workers : int, default None
        The number of threads. None means every usable core.

    Examples
    --------
    >>> index = DocumentIndex({"a": "Open the file.", "b": "Sort a list.", "c": "Close a file."})
    >>> [hit.id for hit in index.search("open a file", topn=2)]
    ['a', 'c']
    >>> index.add(["Reverse the list."])
    [0]
    >>> index.search("reverse")[0].text
    'Reverse the list.'
    >>> index.save("notes.wordvec")
    >>> len(DocumentIndex.load("notes.wordvec"))
    4
    """

    __module__ = "wordvec"
    _KIND = "document-index"
    _STORED = ("_reading", "_fusion", "_workers", "_snapshot", "_changing")

    def __init__(
        self,
        documents: Source = (),
        representation: Any = "bm25",
        *,
        ids: Iterable[Key] | None = None,
        metadata: Any = None,
        embeddings: ArrayLike | None = None,
        vectors: KeyedVectors | None = None,
        fusion: str | None = None,
        weights: Sequence[float] | None = None,
        passages: bool | int | None = None,
        query_prefix: str | None = None,
        document_prefix: str | None = None,
        tokens: Tokens | None = None,
        stop_words: Any = None,
        stemmer: str | None = None,
        phrases: GivenPhrases = None,
        column: Columns | None = None,
        id_column: Column | None = None,
        encoding: str = "utf-8",
        errors: str = "strict",
        indexer: bool | Mapping[str, int] | None = None,
        workers: int | None = None,
    ) -> None:
        text = {"tokens": tokens, "stop_words": stop_words, "stemmer": stemmer, "phrases": phrases}
        given = {name: value for name, value in text.items() if value is not None}
        options = ReadOptions("words", encoding, errors, column)
        self._reading = texts.Reading(options, id_column, texts.columns_named(metadata))
        self._workers = workers
        listed = [*representation] if isinstance(representation, list | tuple) else [representation]
        if embeddings is not None:
            is_bare = _is_left_out(documents) and representation == "bm25"
            listed = choices.with_embeddings([] if is_bare else listed)
        chosen = choices.representations(listed, vectors, given, workers)
        self._fusion = Fusion().but(fusion, weights, len(chosen))
        choices.set_passages(chosen, passages)
        prefixes = {"query_prefix": query_prefix, "document_prefix": document_prefix}
        choices.set_prefixes(chosen, prefixes)
        choices.set_indexer(chosen, indexer, workers)
        if indexer not in (None, False):  # a bad value shows before any work
            KeyedVectors(1).build_index(
                **dict[str, Any](indexer if isinstance(indexer, Mapping) else {})
            )
        self._snapshot = Snapshot(chosen)
        self._changing = Lock()
        self.add(documents, ids, metadata=metadata, embeddings=embeddings)

    def __repr__(self) -> str:
        kinds = " and ".join(map(str, self._snapshot.representations))
        return f"<DocumentIndex of {len(self):,} documents, by {kinds}>"

    def __len__(self) -> int:
        return len(self._snapshot)

    def __iter__(self) -> Iterator[Key]:
        return self._snapshot.ids()

    def __contains__(self, id: object) -> bool:
        return self._snapshot.find(id) is not None

    def __getitem__(self, id: Key) -> texts.Document:
        snapshot = self._snapshot
        number, row = snapshot.require(id)
        return snapshot.segments[number].text(row)

    def metadata(self, id: Key) -> dict[str, Any]:
        """A copy of one document's metadata.

        Parameters
        ----------
        id : str or int
            The document.
        """
        snapshot = self._snapshot
        number, row = snapshot.require(id)
        return snapshot.segments[number].record(row)

    def add(
        self,
        documents: Source = (),
        ids: Iterable[Key] | None = None,
        *,
        metadata: Any = None,
        embeddings: ArrayLike | None = None,
    ) -> list[Key]:
        """Add documents. If any is refused, none is added.

        Parameters
        ----------
        documents : source
            As in the constructor, and read with its `column`, `id_column`, `encoding` and `errors`.
            A lone string is a path: give one document as ``[text]``.
        ids : iterable of str or int, default None
            One for each, and none that the index has. By default numbers go on from the highest.
        metadata : list of dict, table, list of str or True, default None
            As in the constructor. By default a table's columns that were named there.
        embeddings : array of shape (documents, size), default None
            As in the constructor.

        Returns
        -------
        list
            The documents' ids.
        """
        batch = self._read(documents, ids, metadata, embeddings)
        with self._changing:
            first = self._snapshot.next_id
            keys = [
                *(range(first, first + len(batch.documents)) if batch.ids is None else batch.ids)
            ]
            self._snapshot = self._snapshot.refreshed().plus(batch._replace(ids=keys[:]))
        return keys

    def upsert(
        self,
        documents: Source = (),
        ids: Iterable[Key] | None = None,
        *,
        metadata: Any = None,
        embeddings: ArrayLike | None = None,
    ) -> list[Key]:
        """Add documents, each in place of any that has its id. A search sees all of it or none.

        Parameters
        ----------
        documents, ids, metadata, embeddings
            As in `add`, but the documents must have ids. Nothing of a replaced one is kept.

        Returns
        -------
        list
            The documents' ids.
        """
        batch = self._read(documents, ids, metadata, embeddings)
        if batch.ids is None:
            raise BadValue(
                "upsert needs the documents' ids", "give ids=, or a dict of ids to texts"
            )
        keys = batch.ids[:]
        with self._changing:
            snapshot = self._snapshot.refreshed()
            self._snapshot = snapshot.plus(batch, replacing=True)
        return keys

    def _read(self, documents: Source, ids: Any, metadata: Any, embeddings: Any) -> texts.Batch:
        if embeddings is None:
            return self._reading.read(documents, ids, metadata, self)
        rows = unit_rows("embeddings", embeddings)
        is_bare = _is_left_out(documents) and rows.ndim == 2
        batch = self._reading.read([""] * len(rows) if is_bare else documents, ids, metadata, self)
        if len(rows) != len(batch.documents) or (len(rows) and rows.ndim == 1):
            raise BadValue(
                f"embeddings has the shape {rows.shape}, for {len(batch.documents):,} documents",
                "give a matrix with a row for each",
            )
        return batch._replace(embeddings=rows)

    def remove(self, ids: Key | Iterable[Key]) -> None:
        """Remove documents. If any id is unknown, none is removed.

        Parameters
        ----------
        ids : str, int or iterable of them
            The documents' ids. A file that is saved afterwards does not hold their texts.
        """
        listed = [ids] if is_key(ids) else key_list("ids", ids)  # type: ignore[arg-type]
        with self._changing:
            self._snapshot = self._snapshot.minus(listed)

    def search(
        self,
        query: Any = None,
        topn: int = 10,
        *,
        where: Where | None = None,
        embedding: ArrayLike | None = None,
        fusion: str | None = None,
        weights: Sequence[float] | None = None,
        rerank: Any = None,
        candidates: int | None = None,
    ) -> Any:
        """Find the documents nearest to a query, or to each of several.

        Parameters
        ----------
        query : str or iterable
            One text, or several queries, each a text or a list of tokens. So one list of tokens is
            given as ``[tokens]``. Several are faster than one at a time.
        topn : int, default 10
            The most documents to give for a query.
        where : dict, default None
            Search only the documents whose metadata meets a condition on each of these fields: a
            value, a set or list of values, a `range`, or a dict such as ``{">=": 1.5, "<": 3}``,
            which also takes ">", "<=", "=" and "!=". A list matches if one of its items does, and
            None matches a missing value.
        embedding : array, default None
            The query's vector, or a row for each query, beside its text or in place of it. Only
            the representations that can take what is given are searched.
        fusion, weights : default None
            In place of the index's own.
        rerank : CrossEncoder, str or callable, default None
            Scores the candidates anew: a cross-encoder or its name, or ``rerank(query, texts)``,
            which returns a score for each text. An index by passages gives it those that matched.
        candidates : int, default 100
            How many documents of each ranking are fused, and how many are reranked; at least
            `topn`.

        Returns
        -------
        list of Hit, or for several queries a list of such lists
            Each unpacks as (id, score, text), and has the `metadata` and the `passage` that
            matched. Best first; ties go to the document that was added first. By
            keywords, only documents that share a term with the query are found. By word vectors,
            a query or a document with no known word matches nothing.
        """
        topn, snapshot = checks.integer("topn", topn), self._current()
        joining = self._fusion.but(fusion, weights, len(snapshot.representations))
        score = None if rerank is None else searching.reranker(rerank, self._workers)
        depth = searching.CANDIDATES
        if candidates is not None:
            depth = checks.integer("candidates", candidates)
            if not score and len(snapshot.representations) == 1:
                raise BadValue("candidates would not be used without rerank", "give topn")
        queries, vectors, is_one = _queries(query, embedding)
        if score and queries is None:
            raise BadValue("rerank needs the query's text", "give it beside the embedding")
        found: list[list[Hit]] = [[] for _ in (vectors if queries is None else queries)]
        if found and snapshot.segments:
            asked, most = searching.asked_by(snapshot, queries, vectors, joining), max(topn, depth)
            found = searching.hits(snapshot, asked, most if score else topn, where, joining, depth)
        if score:
            by_passages = any(one.passage_words for one in snapshot.representations)
            pairs = zip(found, queries or (), strict=True)
            found = [searching.reranked(*pair, score, by_passages)[:topn] for pair in pairs]
        return found[0] if is_one else found

    def similar(self, id: Key, topn: int = 10, *, where: Where | None = None) -> list[Hit]:
        """Find the documents nearest to one of the index's own.

        Parameters
        ----------
        id : str or int
            The document, which is left out of the result.
        topn : int, default 10
            The most documents to give.
        where : dict, default None
            As in `search`.

        Returns
        -------
        list of Hit
            As `search` gives them.
        """
        topn, snapshot = checks.integer("topn", topn), self._current()
        number, row = snapshot.require(id)
        segment, position = snapshot.segments[number], snapshot.starts[number] + row
        asked = [
            one.query_of(segment.blocks[place], segment.rows(place, row), segment.text(row))
            for place, one in enumerate(snapshot.representations)
        ]
        return searching.hits(snapshot, asked, topn, where, self._fusion, left_out=position)[0]

    def duplicates(self, threshold: float = 0.9) -> list[tuple[Key, Key, float]]:
        """Find every pair of documents that are nearly the same.

        Whole documents are scored, by the first representation. BM25's scores have no fixed
        scale, so TF-IDF's cosine stands in for them. Over 10 million pairs are refused.

        Parameters
        ----------
        threshold : float, default 0.9
            The least score, above 0 and at most 1.

        Returns
        -------
        list of (id, id, score)
            Best first. The first of a pair is the document that was added first.
        """
        threshold = checks.number("threshold", checks.positive("threshold", threshold), 0, 1)
        snapshot = self._current().compacted()
        if not snapshot.segments:
            return []
        [segment], found, count = snapshot.segments, [(np.empty(0, int),) * 3], 0
        one, block = snapshot.representations[0], segment.blocks[0]
        if segment.firsts[0] is not None:
            block = one.whole(block, segment.firsts[0], segment.documents)
        for pairs in one.pairs(block, threshold):
            found.append(pairs)
            if (count := count + len(pairs[0])) > MAX_PAIRS:
                raise BadValue(
                    f"over {MAX_PAIRS:,} pairs of documents score {threshold:g} or more",
                    "raise the threshold, or leave out documents that are exact copies",
                )
        first, second, scores = map(np.concatenate, zip(*found, strict=True))
        order, ids = np.lexsort([second, first, -np.minimum(scores, 1, out=scores)]), segment.ids
        best = zip(*(column[order].tolist() for column in (first, second, scores)), strict=True)
        return [(ids[early], ids[late], score) for early, late, score in best]

    def _current(self) -> Snapshot:
        """The snapshot, with the documents represented by the word vectors as those are now."""
        if (snapshot := self._snapshot).is_stale:
            with self._changing:
                self._snapshot = snapshot = self._snapshot.refreshed()
        return snapshot

    def _store(self) -> State:
        with self._changing:  # the compacted one is kept, so that the next save is quick
            self._snapshot = snapshot = self._snapshot.refreshed().compacted()
        info, arrays = state.stored(snapshot)
        columns = {"id_column": self._reading.id_column, "fields": self._reading.fields}
        info |= {"reading": self._reading.options.info() | columns, "fusion": [*self._fusion]}
        return info | {PICKLED: {"workers": self._workers}}, arrays

    def _restore(self, info: Info, arrays: Entries) -> None:
        reading, self._workers = info["reading"], info.get(PICKLED, {}).get("workers")
        options = ReadOptions.from_info(reading, tokens="words")
        self._reading = texts.Reading(options, reading["id_column"], reading.get("fields", False))
        self._snapshot, self._changing = state.restored(info, arrays, self._workers), Lock()
        method, weights = info.get("fusion", ("rrf", None))  # which was once the only one
        self._fusion = Fusion(checks.choice("fusion", method, METHODS), weights and tuple(weights))

    @classmethod
    def load(
        cls,
        path: StrPath,
        *,
        encoder: Encoder | None = None,
        workers: int | None = None,
        verify: bool = False,
    ) -> Self:
        """Open a saved index. The file is mapped rather than read, and only `save` changes it.

        Parameters
        ----------
        path : str or Path
            A file from `save` or from ``wordvec index``.
        encoder : Encoder, default None
            The index's model, if it is no longer where it was. One that gives other vectors is
            refused. By default the model that the file names is opened for the first query.
        workers : int, default None
            The number of threads. None means every usable core.
        verify : bool, default False
            Check the checksums of the mapped arrays too, which reads the whole file.

        Returns
        -------
        DocumentIndex
        """
        stored = container.load(path, cls._KIND, verify=verify)
        self = restored(cls, stored.info | {PICKLED: {"workers": workers}}, stored.arrays, path)
        if encoder is not None:
            using = [r for r in self._snapshot.representations if isinstance(r, EncoderVectors)]
            if not using:
                raise BadValue(f"{path} needs no encoder", "give none")
            using[0].use(encoder)
        return self


def _is_left_out(documents: Source) -> bool:
    return documents is None or (isinstance(documents, tuple) and not documents)


def _queries(query: Any, embedding: Any) -> tuple[list[texts.Document] | None, Any, bool]:
    """The texts, the vectors, and whether a single query was given."""
    first = query
    while isinstance(first, list | tuple) and first:
        first = first[0]
    if embedding is None and (isinstance(first, float | np.floating) or is_matrix(first)):
        query, embedding = None, query
    queries, is_one = None, isinstance(query, str)
    if query is not None or embedding is None:
        queries = texts.queries([query] if is_one else query)
    if embedding is None:
        return queries, None, is_one
    vectors = unit_rows("the query", embedding)
    rows = np.atleast_2d(vectors)
    if queries is not None and len(rows) != len(queries):
        raise BadValue(
            f"embedding has {len(rows):,} vectors for {len(queries):,} queries", "give one for each"
        )
    return queries, rows, vectors.ndim == 1 if queries is None else is_one
