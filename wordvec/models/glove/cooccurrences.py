"""Cooccurrences: how often each word stands near each other."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from wordvec.base.arrays import Arrays
from wordvec.base.docstrings import parameters_from
from wordvec.base.keys import Key, PackedStrings, decode_key, encode_key, pack_keys, unpack_keys
from wordvec.base.locks import cached_property
from wordvec.errors import BadType, BadValue, UnknownKey
from wordvec.io import container
from wordvec.io.container import Info
from wordvec.io.paths import StrPath
from wordvec.io.storable import Entries, State, Storable
from wordvec.models.glove.counting import Window, count_matrix
from wordvec.models.glove.matrix import Matrix
from wordvec.models.glove.scratch import DEFAULT_MEMORY, Budget
from wordvec.models.glove.settings import GloveSettings
from wordvec.text.corpus.corpus import Corpus
from wordvec.text.options import GivenPhrases, TextOptions
from wordvec.text.sources import Source
from wordvec.text.tables.table import Columns
from wordvec.text.tokens import Tokens
from wordvec.training.checkpoint import digest
from wordvec.training.settings import values_for

KIND = "cooccurrences"


@dataclass(frozen=True)
class CountedPairs:
    """What a Cooccurrences holds: its words, as a model reads those of a text, and its matrix."""

    index_to_key: list[Key]
    counts: NDArray[np.int64]
    matrix: Matrix
    window: Window | None

    def keys(self, n: int | None = None) -> list[Key]:
        return self.index_to_key[:n]

    def lookup(self, keys: Iterable[Key]) -> NDArray[np.int32]:
        rows = {key: row for row, key in enumerate(keys)}
        return np.array([rows.get(key, -1) for key in self.index_to_key], np.int32)

    def arrays(self) -> Arrays:
        keys = pack_keys(self.index_to_key).arrays("key")
        return {**keys, "counts": self.counts, **vars(self.matrix)}

    def digest(self) -> str:
        return digest(self.arrays().values())


@parameters_from(Corpus)
class Cooccurrences(Storable):
    """The matrix X, where X[i, j] counts word j in the windows around word i.

    Count it once, and give it to `GloVe` in place of the text as often as you like.

    Parameters
    ----------
    source : source
        Any text that `Corpus` takes.
    window : int, default 15
        Words of context on each side. Windows stop at line ends, and words outside the vocabulary
        take no place in them.
    min_count : int, default 5
        Rarer words are left out.
    symmetric : bool, default True
        With False, X[i, j] counts only word i before word j.
    distance_weighting : bool, default True
        A pair at distance d counts 1/d; with False, 1.
    max_final_vocab : int, optional
        Keep only this many of the commonest words.
    max_vocab_size : int, optional
        Bound the words held in memory while counting, by forgetting rare ones with a warning.
    phrases : Phrases or path, optional
        Join these phrases in all text that is read, a Corpus too.
    memory : int or str, default "2GB"
        Memory for co-occurrences, in bytes or with a unit. Past it the work moves to temporary
        files, with the same result.
    workers : int, optional
        Threads; by default all usable cores.
    folder : path, optional
        Where temporary files go; by default the system's folder for them.
    progress : bool, default False
        Show bars on standard error.

    Attributes
    ----------
    index_to_key : list
        The words, in the order of the rows and of the columns.

    Examples
    --------
    >>> from wordvec import Cooccurrences
    >>> matrix = Cooccurrences(["ice is cold", "steam is hot"], window=2, min_count=1)
    >>> matrix["ice", "is"], matrix["ice", "cold"]
    (1.0, 0.5)
    """

    __module__ = "wordvec"
    _KIND, _STORED = KIND, ("index_to_key", "_counts", "_matrix", "_window")
    _OTHER_FORMATS = "call scipy.sparse.save_npz on to_sparse()"

    def __init__(
        self,
        source: Source,
        *,
        window: int = 15,
        min_count: int = 5,
        symmetric: bool = True,
        distance_weighting: bool = True,
        max_final_vocab: int | None = None,
        max_vocab_size: int | None = None,
        tokens: Tokens = "whitespace",
        encoding: str = "utf-8",
        errors: str = "strict",
        column: Columns | None = None,
        phrases: GivenPhrases = None,
        memory: int | str = DEFAULT_MEMORY,
        workers: int | None = None,
        folder: StrPath | None = None,
        progress: bool = False,
    ) -> None:
        if isinstance(source, Cooccurrences) or hasattr(source, "tocsr"):
            raise BadType("this is a matrix, not text; give it to GloVe, or to from_sparse")
        settings = GloveSettings(**values_for(GloveSettings, locals())).checked()
        shape = settings.context_window
        budget = Budget(settings.memory, settings.workers, folder, progress)
        corpus = TextOptions(tokens, encoding, errors, column, phrases, folder).corpus(
            source, workers=budget.workers, max_vocab_size=max_vocab_size, progress=progress
        )
        text, least = corpus.encoded, max(settings.min_count, 1)
        keys, counts, lookup = text.vocabulary(least, settings.max_final_vocab)
        self._set(keys, counts, count_matrix(text.ids, lookup, len(keys), shape, budget), shape)

    def _set(
        self, keys: list[Key], counts: NDArray[np.int64], matrix: Matrix, window: Window | None
    ) -> None:
        self.index_to_key, self._counts, self._matrix, self._window = keys, counts, matrix, window

    @classmethod
    def from_sparse(cls, matrix: Any, keys: Iterable[Key] | None = None) -> Self:
        """Copy a square SciPy matrix of your own counts.

        Parameters
        ----------
        matrix : SciPy sparse matrix
            The counts.
        keys : iterable or dict, optional
            The keys in the order of the rows, or a dict from key to row. By default 0, 1, 2...
        """
        rows = Matrix.from_sparse(matrix)
        if isinstance(keys, set | frozenset):
            raise BadType("a set of keys has no order; give a list, in the order of the rows")
        if isinstance(keys, Mapping):
            if set(keys.values()) != set(range(len(keys))):
                raise BadValue(
                    "a dict of keys must give each its own row, counted from 0; "
                    "or give a list, in the order of the rows"
                )
            keys = sorted(keys, key=keys.__getitem__)
        names = [
            decode_key(encode_key(key)) for key in (range(rows.size) if keys is None else keys)
        ]
        if not len(names) == len(set(names)) == rows.size:
            raise BadValue(
                f"the matrix has {rows.size:,} rows and there are {len(names):,} keys, "
                f"{len(set(names)):,} of them distinct; give each row a key of its own"
            )
        made = object.__new__(cls)
        cls._set(made, names, np.ones(rows.size, np.int64), rows, None)
        return made

    def to_sparse(self) -> Any:
        """A copy of the matrix, as SciPy's `csr_matrix` of float64."""
        from scipy import sparse

        rows = self._matrix
        parts = rows.values, rows.columns, rows.offsets
        matrix = sparse.csr_matrix(parts, shape=(rows.size, rows.size), copy=True)
        with container.damage_errors("the matrix"):
            matrix.check_format()
        return matrix

    @cached_property
    def key_to_index(self) -> dict[Key, int]:
        """Each word's row, which is also its column."""
        return {key: row for row, key in enumerate(self.index_to_key)}

    @property
    def nnz(self) -> int:
        """How many cells are not zero: the records that GloVe trains in an epoch."""
        return len(self._matrix)

    def __len__(self) -> int:
        return len(self.index_to_key)

    def __contains__(self, key: object) -> bool:
        return key in self.key_to_index

    def __getitem__(self, pair: tuple[Key, Key]) -> float:
        """X[word, context]."""
        if not (isinstance(pair, tuple) and len(pair) == 2):
            raise BadType(
                f"a cell is named by two words, as in matrix['ice', 'solid']; not {pair!r}"
            )
        columns, values = self._matrix.row(self._index(pair[0]))
        return float(values[columns == self._index(pair[1])].sum())

    def probability(self, word: Key, *, given: Key) -> float:
        """P(word | given): the share of `given`'s row that is `word`. NaN if that row is empty.

        Parameters
        ----------
        word : str or int
            The context.
        given : str or int
            The word whose row is read.
        """
        total = float(self._matrix.row(self._index(given))[1].sum())
        count = self[given, word]
        return count / total if total else math.nan

    def ratio(self, word: Key, *, given: tuple[Key, Key]) -> float:
        """P(word | first) / P(word | second): above 1 where `word` goes more with the first.

        Infinite if it never stands near the second, and NaN if near neither.

        Parameters
        ----------
        word : str or int
            The context.
        given : pair of keys
            The two words to compare, such as ("ice", "steam").
        """
        if isinstance(given, str) or not isinstance(given, Sequence) or len(given) != 2:
            raise BadType(f"given must be two words, such as ('ice', 'steam'), not {given!r}")
        first, second = (np.float64(self.probability(word, given=key)) for key in given)
        with np.errstate(divide="ignore", invalid="ignore"):
            return float(first / second)

    def _index(self, key: Key) -> int:
        if key not in self:
            raise UnknownKey(f"{key!r} is not in the vocabulary; check its case, and min_count")
        return self.key_to_index[key]

    def _store(self) -> State:
        return {"window": self._window and asdict(self._window)}, self.encoded.arrays()

    def _restore(self, info: Info, arrays: Entries) -> None:
        keys, window = unpack_keys(*PackedStrings.from_arrays(arrays, "key")), info["window"]
        matrix = Matrix(arrays["offsets"], arrays["columns"], arrays["values"])
        if not (
            len(keys) == len(arrays["counts"]) == matrix.size
            and matrix.offsets[0] == 0
            and matrix.offsets[-1] == len(matrix.values) == len(matrix)
            and (np.diff(matrix.offsets) >= 0).all()
        ):
            raise ValueError("its arrays disagree")
        self._set(keys, arrays["counts"], matrix, window and Window(**window))

    @property
    def encoded(self) -> CountedPairs:
        return CountedPairs(self.index_to_key, self._counts, self._matrix, self._window)

    def __repr__(self) -> str:
        return f"Cooccurrences<vocab={len(self)}, nnz={self.nnz}>"
