"""KeyedVectors: a vocabulary and a storage, behind gensim's methods.

The class holds the two and looks keys up. Editing, querying and analysing are functions of any
`lookup.Keyed`, in modules of their own, which the class offers as methods.
"""

import copy
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from wordvec.base import checks, cosine
from wordvec.base.cosine import Floats
from wordvec.base.docstrings import method_parameters_from
from wordvec.base.keys import Key, is_key, key_list, plain_key
from wordvec.base.locks import cached_property
from wordvec.io.paths import StrPath
from wordvec.io.storable import Entries, Info, State, Storable
from wordvec.text.tables.table import Frame
from wordvec.vectors import editing, files, lookup, stored
from wordvec.vectors.analysis import alignment, embedding, exploring, scoring
from wordvec.vectors.explorer import page
from wordvec.vectors.formats.counts import counts_of
from wordvec.vectors.formats.precision import float_type
from wordvec.vectors.locking import EditLock, holding, reading, writing
from wordvec.vectors.queries import candidates, comparing, index, nearest, recommending
from wordvec.vectors.storage import DenseStorage, Storage
from wordvec.vectors.storage.quantized import QuantizedStorage, quantize
from wordvec.vectors.unknown import UnknownWord, missing_attribute
from wordvec.vectors.vocabulary import Counts, Vocabulary

_CLASSES: dict[type[Storage], Any] = {}  # the subclass for each storage that has its own

# What several of the methods take, unless one describes it in its own way.
_PARAMETERS = """
key : str or int
    The key.
w1, w2 : str or int
    The two keys.
key1, key2 : str or int
    The two keys.
words : list of keys, optional
    By default, every key.
topn : int or None, default 10
    How many to give. None gives an array with the score of every searched row.
restrict_vocab : int, optional
    Search only so many of the first rows.
candidates : iterable of keys, optional
    Search only the known ones of these keys. See `prepare_candidates`.
indexer : VectorIndex, optional
    Search approximately; see `build_index`. A search of only some rows stays exact.
encoding : str, default "utf8"
    The encoding of the keys.
unicode_errors : str, optional
    What to do with keys that do not decode, as in `open`.
seed : int, default 1
    Seeds the random choices.
progress : bool, default False
    Show a progress bar.
"""


@method_parameters_from(_PARAMETERS)
class KeyedVectors(Storable):
    """Vectors by key, with gensim's methods. A key is a string or an integer.

    Parameters
    ----------
    vector_size : int
        Size of the vectors. There are no keys until some are added.
    count : int, default 0
        Reserve room for so many keys.
    dtype : data type, default numpy.float32
        float16, float32 or float64.

    Examples
    --------
    >>> wv = KeyedVectors(2)
    >>> wv.add_vectors(["cat", "dog", "car"], [[1, 0], [1, 0.1], [0, 1]])
    >>> wv.doesnt_match(["cat", "dog", "car"])
    'car'
    """

    __module__ = "wordvec"
    _KIND, _STORED = "vectors", ("vocabulary", "storage")

    def __init__(self, vector_size: int, count: int = 0, dtype: DTypeLike = np.float32) -> None:
        shape = checks.integer("count", count, 0), checks.integer("vector_size", vector_size, 0)
        self.vocabulary = Vocabulary()
        self.storage: Storage = DenseStorage.of(np.zeros(shape, float_type(dtype)))
        self.storage.truncate(0)

    def __init_subclass__(cls, storage: type[Storage] | None = None, **more: Any) -> None:
        super().__init_subclass__(**more)
        if storage:
            _CLASSES[storage] = cls

    @classmethod
    def from_parts(cls, vocabulary: Vocabulary, storage: Storage) -> Self:
        """Join a vocabulary and its storage, without a copy."""
        if cls is KeyedVectors and type(storage) in _CLASSES:
            return _CLASSES[type(storage)].from_parts(vocabulary, storage)
        self = cls(0)
        self.vocabulary, self.storage = vocabulary, storage
        return self

    @classmethod
    def from_arrays(
        cls, keys: Iterable[Key], vectors: ArrayLike, counts: Counts | None = None
    ) -> Self:
        """Join distinct keys and their rows. The rows are not copied.

        Parameters
        ----------
        keys : iterable of str or int
            One for each row.
        vectors : array of shape (keys, vector_size)
            Copied only if it is not of floats.
        counts : array of int, optional
            How often each key occurred.
        """
        return cls.from_parts(Vocabulary(list(keys), copy.copy(counts)), DenseStorage.of(vectors))

    def _lock_for_storing(self) -> EditLock:
        return self.vocabulary.lock

    def _store(self) -> State:
        return {}, stored.entries_of(self)

    def _restore(self, info: Info, arrays: Entries) -> None:
        self.vocabulary, self.storage, locks = stored.parts_from(arrays)
        vars(self).update(locks)
        if type(self) is KeyedVectors:
            self.__class__ = _CLASSES.get(type(self.storage), KeyedVectors)

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            raise missing_attribute(name)

    def __repr__(self) -> str:
        bits = f", {self.storage.bits} bits" if isinstance(self.storage, QuantizedStorage) else ""
        return f"{type(self).__name__}<vector_size={self.vector_size}, {len(self)} keys{bits}>"

    @property
    def vectors(self) -> Floats:
        """The matrix, one row a key. It may be edited in place, or replaced."""
        return self.storage.plain(self.vocabulary.lock)

    @vectors.setter
    @writing
    def vectors(self, vectors: ArrayLike) -> None:
        storage, given = self.storage, np.asarray(vectors)
        own = storage.view.__array_interface__ if isinstance(storage, DenseStorage) else None
        if given.__array_interface__ != own:  # as it is after `wv.vectors *= 2`
            self.storage = DenseStorage.of(given)

    @property
    def vector_size(self) -> int:
        """How many numbers a vector has."""
        return self.storage.size

    @property
    def index_to_key(self) -> list[Any]:
        """The keys, in the order of their rows."""
        return self.vocabulary.keys

    @index_to_key.setter
    @writing
    def index_to_key(self, keys: Iterable[Key]) -> None:
        self.vocabulary.keys = list(keys)

    @property
    def key_to_index(self) -> dict[Any, int]:
        """The row of each key."""
        return self.vocabulary.index

    @key_to_index.setter
    def key_to_index(self, rows: dict[Any, int]) -> None:
        self.vocabulary.index = rows

    @property
    def norms(self) -> Floats:
        """The length of each vector. Setting it to None has them measured afresh."""
        return self.storage.norms()

    @norms.setter
    def norms(self, _: Any) -> None:
        self.storage.changed()

    def fill_norms(self, force: bool = False) -> None:
        """Fill `norms`. No query needs it, as each measures the vectors that it scores.

        Parameters
        ----------
        force : bool, default False
            Also tell `norms` and any index of an edit that did not go through `vectors`.
        """
        if force:
            self.storage.changed()
        self.storage.norms()

    def init_sims(self, replace: bool = False) -> None:
        """`fill_norms`, by its older name.

        Parameters
        ----------
        replace : bool, default False
            Also scale the vectors to length 1, as `unit_normalize_all` does.
        """
        if replace:
            self.unit_normalize_all()
        self.fill_norms()

    @cached_property
    def vectors_lockf(self) -> NDArray[np.float32]:
        """0 for each word that training must not change, and 1 for the others.

        It starts as one number, which stands for all words. Words past its end learn.
        """
        return np.ones(1, np.float32)

    def __len__(self) -> int:
        return len(self.vocabulary)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.index_to_key)

    def __contains__(self, key: Any) -> bool:
        return self.has_index_for(key) or (is_key(key) and self.storage.compose(key) is not None)

    def has_index_for(self, key: Key) -> bool:
        """Whether the key has a row."""
        return self.vocabulary.find(key) is not None

    def get_index(self, key: Key, default: int | None = None) -> int:
        """The row of a key. An unknown one gives `default` or, without that, a KeyError.

        Parameters
        ----------
        default : int, optional
            What to give for an unknown key.
        """
        if default is None:
            return lookup.row_of(self, key)
        return default if (row := self.vocabulary.find(key)) is None else row

    @reading
    def get_vector(self, key: Key, norm: bool = False) -> Floats:
        """A key's vector, read-only; with `norm`, at length 1. Every query gets its own here.

        Parameters
        ----------
        key : str or int
            Among words, an integer is a row number; where keys are ids, it never is.
        norm : bool, default False
            Scale it to length 1.
        """
        row = self.vocabulary.find(key)
        vector = self.storage.compose(plain_key(key)) if row is None else self.storage.take(row)
        if vector is None:
            raise UnknownWord(plain_key(key), self.vocabulary)
        if norm:
            vector = cosine.unit(vector)
        vector.setflags(write=False)
        return vector

    def word_vec(self, key: Key, norm: bool = False, use_norm: bool = False) -> Floats:
        """`get_vector`, by its older name.

        Parameters
        ----------
        norm, use_norm : bool, default False
            Either scales the vector to length 1.
        """
        return self.get_vector(key, norm or use_norm)

    def __getitem__(self, keys: Any) -> Floats:
        """The vector of one key, or a matrix for several."""
        if isinstance(keys, str | bytes) or not isinstance(keys, Iterable):
            return self.get_vector(keys)  # type: ignore[arg-type]
        return self.vocabulary.lock.read(lookup.matrix_of, self, list(keys))

    @reading
    def get_normed_vectors(self) -> Floats:
        """A copy of the matrix with each row at length 1. A zero vector stays zero."""
        return cosine.unit(self.storage.view)

    def __setitem__(self, keys: Any, weights: ArrayLike) -> None:
        self.add_vectors(keys, weights, replace=True)

    @writing
    def unit_normalize_all(self) -> None:
        """Scale every vector to length 1, in place."""
        self.storage.normalize()

    @reading
    def vectors_for_all(
        self, keys: Iterable[Key], allow_inference: bool = True, copy_vecattrs: bool = False
    ) -> Self:
        """A copy with only those of `keys` that are known, in their order, and their counts.

        Parameters
        ----------
        keys : iterable of keys
            What to keep.
        allow_inference : bool, default True
            Compose the vectors of unknown words, where there are subwords, or else leave them out.
        copy_vecattrs : bool, default False
            Also copy what `set_vecattr` has set. Counts are always copied.
        """
        vocabulary, storage = lookup.subset(self, key_list("keys", keys), allow_inference)
        if copy_vecattrs:
            vocabulary.copy_attributes(self.vocabulary)
        return self.from_parts(vocabulary, storage)

    @classmethod
    def load(
        cls,
        path: StrPath | Frame,
        mmap: str | None = None,
        *,
        limit: int | None = None,
        words: Iterable[Key] | None = None,
        member: str | None = None,
        encoding: str = "utf-8",
        errors: str | None = None,
        dtype: DTypeLike | None = None,
        separator: str | None = None,
        header: int | None = None,
        columns: int | str | Sequence[int | str] | None = None,
        progress: bool = False,
        verify: bool = False,
    ) -> Self:
        """Open a vector file, whose format and compression are detected from its content.

        Loading holds only one copy of the matrix in memory.

        Parameters
        ----------
        path : str, Path, data frame or dict
            A native, word2vec, GloVe, .vec, .npz or projector file; or a table, such as CSV, JSON,
            Parquet or a spreadsheet.
        mmap : {None, "r", "c"}, default None
            A native file is always mapped, and never changed. "r" makes the matrix read-only.
        limit : int, optional
            Read only the file's first `limit` rows.
        words : collection of keys, optional
            Keep only these keys, in the file's order. 7 also finds the key "7".
        member : str, optional
            The file to read in a zip of several.
        encoding : str, default "utf-8"
            The encoding of the keys.
        errors : str, optional
            What to do with keys that do not decode, as in `open`. By default they are an error,
            but one that word2vec cut inside its last character keeps its bytes.
        dtype : {"float16", "float32", "float64"}, optional
            By default float32, or what a native file holds.
        separator : str, optional
            The character that follows each key. Detected by default.
        header : int or bool, optional
            How many lines stand above the rows. Detected by default.
        columns : int or list, optional
            The count of numbers in a vector; or the names or positions of a table's columns,
            the key's first and then, unless they are all that follow it, the vector's.
        verify : bool, default False
            Check the checksum of a native file's mapped matrix too, which reads all of it.

        Examples
        --------
        >>> from pathlib import Path
        >>> _ = Path("pets.csv").write_text("word,x,y\\ncat,0.5,1.5\\ndog,1.0,2.5\\n")
        >>> KeyedVectors.load("pets.csv")["dog"].tolist()
        [1.0, 2.5]
        """
        checks.choice("mmap", mmap, (None, "r", "c"))
        vocabulary, storage, locks = files.load(
            path, limit=limit, words=words, member=member, encoding=encoding, errors=errors,
            dtype=dtype, separator=separator, header=header, columns=columns,
            writable=mmap != "r", progress=progress, verify=verify,
        )  # fmt: skip
        vars(self := cls.from_parts(vocabulary, storage)).update(locks)
        return self

    @classmethod
    def load_word2vec_format(
        cls,
        fname: StrPath,
        fvocab: StrPath | None = None,
        binary: bool = False,
        encoding: str = "utf8",
        unicode_errors: str | None = None,
        limit: int | None = None,
        datatype: DTypeLike = np.float32,
        no_header: bool = False,
    ) -> Self:
        """load(), by gensim's name. `fvocab` is a file of counts. `binary` is never needed.

        Parameters
        ----------
        fname : str or Path
            Any vector file.
        fvocab : str or Path, optional
            Lines of a word and its count.
        binary : bool, default False
            Ignored: the content tells.
        limit : int, optional
            Read only so many rows.
        datatype : data type, default numpy.float32
            The type of the numbers.
        no_header : bool, default False
            The first line is a row. This is usually detected.
        """
        text: dict[str, Any] = {"encoding": encoding, "errors": unicode_errors}
        text["header"] = 0 if no_header else None
        vocabulary, storage, _ = files.load(fname, **text, limit=limit or None, dtype=datatype)
        if fvocab is not None:
            vocabulary.counts = counts_of(vocabulary.keys, fvocab, encoding, unicode_errors)
        return cls.from_parts(vocabulary, storage)

    @classmethod
    def from_gensim(cls, vectors: Any) -> Self:
        """A copy of gensim's KeyedVectors, or of a gensim model's `wv`.

        Parameters
        ----------
        vectors : gensim's KeyedVectors, or a model
            What to copy, with its counts and the keys' attributes.
        """
        return cls.from_parts(*files.from_gensim(vectors))

    @holding
    def quantized(self, bits: int = 8, *, progress: bool = False) -> "KeyedVectors":
        """A copy in a quarter or an eighth of the memory, which answers every query, and faster.

        It is made a block at a time, saves to a native file and maps from it. `vectors` decodes the
        whole matrix and keeps it, so avoid that on a large set. Subwords are not kept.

        Parameters
        ----------
        bits : {8, 4}, default 8
            For each number. The rounding changes a few of a key's neighbours; more at 4 bits.

        Examples
        --------
        >>> wv = KeyedVectors.from_arrays(["cat", "dog", "car"], [[1, 0], [1, 0.1], [0, 1]])
        >>> small = wv.quantized(bits=4)
        >>> small.most_similar("cat")[0][0]
        'dog'
        """
        vocabulary = copy.copy(self.vocabulary)
        storage = quantize(self.storage, vocabulary.__getitem__, len(vocabulary), bits, progress)
        return KeyedVectors.from_parts(vocabulary, storage)

    save = holding(files.save)
    save_word2vec_format = holding(files.save_word2vec_format)
    to_gensim = files.to_gensim

    add_vectors = writing(editing.add_vectors)
    add_vector = writing(editing.add_vector)
    sort_by_descending_frequency = writing(editing.sort_by_descending_frequency)
    intersect_word2vec_format = holding(editing.intersect_word2vec_format)
    get_vecattr = reading(editing.get_vecattr)
    set_vecattr = writing(editing.set_vecattr)
    expandos = property(reading(editing.expandos))

    get_mean_vector = reading(comparing.get_mean_vector)
    similarity = reading(comparing.similarity)
    distance = reading(comparing.distance)
    n_similarity = reading(comparing.n_similarity)
    wmdistance = reading(comparing.wmdistance)
    distances = reading(comparing.distances)
    most_similar_to_given = reading(comparing.most_similar_to_given)
    closer_than = reading(comparing.closer_than)
    words_closer_than = reading(comparing.words_closer_than)
    rank = reading(comparing.rank)
    rank_by_centrality = reading(comparing.rank_by_centrality)
    doesnt_match = reading(comparing.doesnt_match)
    cosine_similarities = staticmethod(comparing.cosine_similarities)

    most_similar = reading(nearest.most_similar)
    most_similar_cosmul = reading(nearest.most_similar_cosmul)
    most_similar_batch = reading(nearest.most_similar_batch)
    similar_by_key = reading(nearest.similar_by_key)
    similar_by_word = reading(nearest.similar_by_word)
    similar_by_vector = reading(nearest.similar_by_vector)
    relative_cosine_similarity = reading(nearest.relative_cosine_similarity)
    recommend = recommending.recommend
    prepare_candidates = reading(candidates.prepare_candidates)
    build_index = holding(index.build_index)

    cluster = holding(exploring.cluster)
    to_frame = holding(exploring.to_frame)
    plot = holding(exploring.plot)
    explore = holding(page.explore)
    plot_similarity = holding(exploring.plot_similarity)
    embedding_matrix = reading(embedding.embedding_matrix)
    align_to = holding(alignment.align_to)
    evaluate_word_analogies = holding(scoring.evaluate_word_analogies)
    evaluate_word_pairs = holding(scoring.evaluate_word_pairs)
