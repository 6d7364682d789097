"""Vectors that are composed of a word's own row and its n-grams' rows, when they are asked for."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from wordvec.base import cosine
from wordvec.base.arrays import Arrays, Indices
from wordvec.base.cosine import Floats
from wordvec.base.keys import Key, PackedStrings, pack
from wordvec.base.locks import Lock
from wordvec.base.rows import Rows
from wordvec.errors import BadValue
from wordvec.io.text import check_encoding
from wordvec.vectors.locking import EditLock
from wordvec.vectors.storage.base import Storage, with_room
from wordvec.vectors.storage.dense import DenseStorage
from wordvec.vectors.storage.watched import watched
from wordvec.vectors.subwords.embeddings import Embeddings
from wordvec.vectors.subwords.hashing import MAX_ROWS, spell

_FEW_ROWS = 1024  # that are composed rather than sought among those composed before


class SubwordStorage(Storage):
    """Holds each word's bytes, so that a word keeps its vector whatever becomes of its key.

    A search composes the rows that it covers, and they are kept until the embeddings change.
    """

    def __init__(
        self, embeddings: Embeddings, words: PackedStrings, encoding: str = "utf-8"
    ) -> None:
        """`words` may be fewer than the embeddings have, as after `limit=`."""
        self.embeddings, self.encoding, self.size = embeddings, encoding, embeddings.size
        self._words = *words, len(words[1]) - 1  # the arrays may have room to spare
        self._composed: tuple[int, DenseStorage] | None = None  # the first rows, and their version
        self._lock = Lock()

    def arrays(self) -> Arrays:
        encoding = np.frombuffer(self.encoding.encode(), np.uint8)
        return self.embeddings.arrays() | self.words.arrays("word") | {"encoding": encoding}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Self:
        """Wrap a native file's arrays. Call it under `container.damage_errors`."""
        words = PackedStrings.from_arrays(arrays, "word")
        encoding = check_encoding(arrays["encoding"].tobytes().decode())
        self = cls(Embeddings.from_arrays(arrays), words, encoding)
        if len(self) > self.embeddings.words:
            raise ValueError("its words and vectors disagree")
        return self

    def __len__(self) -> int:
        return self._words[2]

    @property
    def words(self) -> PackedStrings:
        data, offsets, length = self._words
        return PackedStrings(data[: offsets[length]], offsets[: length + 1])

    @property
    def version(self) -> int:
        matrix = self.embeddings.matrix
        return matrix.current_version() if isinstance(matrix, Rows) else 0

    def spelled(self, keys: Iterable[Key]) -> PackedStrings:
        return pack(spell(key, self.encoding) for key in keys)

    @property
    def can_compose(self) -> bool:
        return self.embeddings.hashing.has_ngrams

    def compose(self, key: Key) -> Floats | None:
        if not isinstance(key, str) or not self.can_compose:
            return None
        return self.embeddings.compose(self.spelled([key]), [-1])[0]

    def take(self, rows: Any) -> Floats:
        if isinstance(rows, Integral):
            row = range(len(self))[int(rows)]
            return self.embeddings.compose(self.words.span(row, row + 1), [row])[0]
        if isinstance(rows, slice):
            rows = np.arange(*rows.indices(len(self)))
        rows = np.asarray(rows, np.intp)
        if len(rows) > _FEW_ROWS:
            with self._lock:
                if (known := self._known()) and rows.max() < len(known):
                    return known.take(rows)
        return self.embeddings.compose(self.words.take(rows), rows)

    def _known(self) -> DenseStorage | None:
        composed = self._composed
        return composed[1] if composed and composed[0] == self.version else None

    def _first(self, count: int) -> DenseStorage:
        """At least the first `count` vectors."""
        with self._lock:
            version, known = self.version, self._known()
            if known is not None and len(known) >= count:
                return known
            done = len(known or ())
            rows = np.arange(done, count)
            vectors = self.embeddings.compose(self.words.span(done, count), rows)
            self._composed = None  # while it grows, for Ctrl-C and a fork
            if known:
                known.write(rows.tolist(), vectors)
            composed = known or DenseStorage.of(vectors)
            self._composed = version, composed
            return composed

    @property
    def view(self) -> Floats:
        """Read-only, since an edit would not reach the rows that it is composed of."""
        vectors = self._first(len(self)).view
        vectors.setflags(write=False)
        return vectors

    def norms(self) -> Floats:
        return self._first(len(self)).norms()

    def cosines(self, query: Floats, among: slice | Indices) -> Floats:
        if isinstance(among, slice):
            among = slice(*among.indices(len(self)))
            return self._first(among.stop).cosines(query, among)
        scores = np.empty(len(among), np.float32)
        for block in cosine.row_blocks(len(among), self.size):
            scores[block] = cosine.cosines(self.take(among[block]), query)
        return scores

    def nearest(self, queries: Floats, count: int, among: Indices) -> tuple[Indices, Floats]:
        return self._first(int(among[-1]) + 1 if len(among) else 0).nearest(queries, count, among)

    def changed(self) -> None:
        self._composed = None
        if isinstance(self.embeddings.matrix, Rows):
            self.embeddings.matrix.changed()

    def exposed(self, part: Floats, lock: EditLock) -> Floats:
        """The words' or the buckets' rows as users get them: watched, or else read-only."""
        if isinstance(matrix := self.embeddings.matrix, Rows):
            return watched(part, matrix, lock)
        part.setflags(write=False)
        return part

    def trainable(self) -> Rows:
        """The one matrix, to share with a model: bucket b is row b, and the words follow.

        That of a file is copied first.
        """
        with self._lock:
            embeddings = self.embeddings.growable()
            rows = embeddings.matrix
            assert isinstance(rows, Rows)
            if embeddings is not self.embeddings:
                rows.version = self.version
            rows.truncate(embeddings.hashing.rows + len(self))
            self.embeddings = embeddings
            return rows

    def add_words(self, keys: Sequence[Key]) -> None:
        """Append words whose own rows are zeros, at a cost by their number.

        Fill those rows, and then extend the vocabulary.
        """
        with self._lock:
            rows, (data, offsets, length) = self.trainable(), self._words
            if len(rows) + len(keys) > MAX_ROWS:
                raise BadValue(f"words and buckets exceed {MAX_ROWS:,}", "use fewer buckets")
            new_data, new_offsets = self.spelled(keys)
            end, total = offsets[length], length + len(keys)
            data, offsets = with_room(data, end + len(new_data)), with_room(offsets, total + 1)
            data[end : end + len(new_data)] = new_data
            offsets[length : total + 1] = end + new_offsets
            rows.resize(len(rows) + len(keys))
            self._words = data, offsets, total

    def respell(self, keys: Sequence[Key]) -> None:
        """Give each word its key's n-grams, and keep its vector.

        They differ only after keys were renamed, or added with ready vectors.
        """
        with self._lock:
            spelled = self.spelled(keys)
            if np.array_equal(spelled[0], self.words[0]) and (spelled[1] == self.words[1]).all():
                return
            pairs = zip(spelled.unpack(), self.words.unpack(), strict=True)
            rows = [row for row, (new, old) in enumerate(pairs) if new != old]
            vectors = self.take(rows)
            self.trainable()
            self._words = *spelled, len(self)
            self.write(rows, vectors)

    def write(self, rows: list[int], values: Floats) -> None:
        """Only the words' own rows change. An added word has no n-grams."""
        with self._lock:
            known, edited = self._known(), [row for row in rows if row < len(self)]
            self.add_words([""] * (max(rows, default=0) + 1 - len(self)) if rows else [])
            words, embeddings = self.words.take(np.array(rows, np.intp)), self.embeddings
            absent = np.full(len(rows), -1)
            ngrams = np.diff(embeddings.rows_of(words, absent)[0])[:, None]
            own = (ngrams + 1) * values - ngrams * embeddings.compose(words, absent)
            embeddings.word_rows[rows] = own
            if edited:
                self.changed()
            if known and edited:
                edited = [row for row in edited if row < len(known)]
                known.write(edited, self.take(edited))
                self._composed = self.version, known

    def gathered(self, rows: Indices) -> DenseStorage:
        return DenseStorage.of(self.take(rows))

    def reordered(self, order: Indices) -> "SubwordStorage":
        old = self.embeddings
        rows = Rows(np.concatenate([old.bucket_rows, old.word_rows[order]]))
        embeddings = Embeddings(old.hashing, rows, buckets_first=True)
        return SubwordStorage(embeddings, self.words.take(order), self.encoding)

    def truncate(self, length: int) -> None:
        with self._lock:
            data, offsets, _ = self._words
            self._words, self._composed = (data, offsets, min(length, len(self))), None

    def normalize(self) -> None:
        self.write(list(range(len(self))), cosine.unit(self.view))
