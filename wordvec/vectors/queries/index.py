"""An approximate index over a set of vectors."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wordvec.base import checks, cosine, machine
from wordvec.base.arrays import Indices
from wordvec.base.cosine import Floats
from wordvec.base.docstrings import parameters_from
from wordvec.base.parallel import in_order
from wordvec.base.progress import progress_bar
from wordvec.errors import BadType, BadValue
from wordvec.io import container
from wordvec.io.container import Info
from wordvec.io.extensions import PICKLE_EXTENSIONS
from wordvec.io.paths import StrPath
from wordvec.io.storable import Entries, State, Storable, restored
from wordvec.io.streams import extension_of
from wordvec.vectors.formats.codes import MAX_SIZE
from wordvec.vectors.lookup import Keyed, checked_vectors
from wordvec.vectors.search import neighbours
from wordvec.vectors.search.cells import PASSES, Cells, Subset
from wordvec.vectors.storage import Storage

CONNECTIVITY, EXPANSION_ADD, EXPANSION_SEARCH = 16, 96, 256

_RECALL, _TRIED_KEYS, _TRIED_TOPN = 0.97, 400, 10  # what a build tunes the search to, and on what
_LEAST_ROWS_A_CELL = 32
_ROWS_AN_EXPANSION, _ROWS_AN_ANSWER = 16, 8  # the least that a query scans
_SPARE = 30  # further rows to score, as the cells rank by rounded vectors
_DIRECTIONS = 2
_TOLERANCE = 5e-4  # of a cosine with a direction: above what another CPU, or float16, changes
_ROUNDING = 1e-6
_SUSPECT_ERROR = 0.15  # of an estimated cosine: more than its codes explain


@dataclass(frozen=True, eq=False)
class _Build:
    """What an update replaces, in one step."""

    cells: Cells
    width: int  # the cells that a query scans at the default expansion_search
    fitted_rows: int  # how many there were when the cells were placed
    marks: Floats  # each indexed row's cosines with the fixed directions
    checked: WeakKeyDictionary[Storage, int] = field(default_factory=WeakKeyDictionary, init=False)


class VectorIndex(Storable):
    """An approximate index of neighbours: an inverted file. Pass it to a query as `indexer`.

    `KeyedVectors.build_index` makes one, and takes the same parameters. The rows are grouped into
    cells by k-means. The cells nearest to a query propose rows and the vectors score them, so a
    neighbour may be missed but a score is never approximate. A search for a row always finds it.

    An index knows its vectors by each row's cosines with two fixed directions. It refuses any
    others, and its own once a row has changed, until `update` is called.

    Parameters
    ----------
    wv : KeyedVectors
        The vectors to index.
    connectivity : int, default 16
        There are connectivity / 4 * sqrt(rows) cells. With more, a query scans fewer rows for the
        same recall, and the build takes longer.
    expansion_add : int, default 96
        How many rows are drawn for each cell, to place the cells.
    expansion_search : int, default 256
        How widely a query searches. At 256 it scans as many cells as the build found to hold 97%
        of a key's ten nearest. This attribute may be changed at any time.
    workers : int, optional
        Threads, beside those of NumPy's matrix products; by default, all usable cores. Any number
        gives the same index.
    progress : bool, default False
        Show a progress bar.

    Examples
    --------
    >>> from wordvec import KeyedVectors
    >>> wv = KeyedVectors.from_arrays(["cat", "dog", "car"], [[1, 0], [1, 0.1], [0, 1]])
    >>> wv.build_index().save("pets.index")
    >>> index = VectorIndex.load("pets.index", wv)
    >>> wv.most_similar("cat", topn=1, indexer=index)[0][0]
    'dog'
    >>> index.recall()
    1.0
    """

    __module__ = "wordvec"
    _KIND = "vector-index"
    _STORED = ("_settings", "_expansion_search", "_directions", "_build")

    def __init__(
        self,
        wv: Keyed,
        *,
        connectivity: int = CONNECTIVITY,
        expansion_add: int = EXPANSION_ADD,
        expansion_search: int = EXPANSION_SEARCH,
        workers: int | None = None,
        progress: bool = False,
    ) -> None:
        size = checks.integer("vector_size", _storage_of(wv).size, 1, MAX_SIZE)
        self._wv, self._settings = wv, _checked_settings(connectivity, expansion_add)
        self.expansion_search = expansion_search
        random = np.random.default_rng(1)
        self._directions = cosine.unit(random.normal(size=(_DIRECTIONS, size)).astype("f4"))
        with wv.vocabulary.lock:
            self._build = self._built(len(wv.vocabulary), machine.worker_count(workers), progress)

    @property
    def expansion_search(self) -> int:
        """How widely a query searches. Raise it for recall, and lower it for speed."""
        return self._expansion_search

    @expansion_search.setter
    def expansion_search(self, value: int) -> None:
        self._expansion_search = checks.integer("expansion_search", value, 1, 2**20)

    def __len__(self) -> int:
        return len(self._build.marks)

    def __repr__(self) -> str:
        settings = {**self._settings, "expansion_search": self.expansion_search}
        return (
            f"VectorIndex<{len(self)} keys, {', '.join(f'{k}={v}' for k, v in settings.items())}>"
        )

    def update(self, *, workers: int | None = None, progress: bool = False) -> None:
        """Take in the keys that were added to the vectors, and the vectors that were replaced.

        Until then, each query searches the added keys exactly. A mapped index is copied into
        memory. An interrupt leaves the index as it was.

        Parameters
        ----------
        workers : int, optional
            Threads; by default, all usable cores.
        progress : bool, default False
            Show a progress bar.
        """
        workers = machine.worker_count(workers)
        with self._wv.vocabulary.lock:
            build, storage, length = self._build, self._wv.storage, len(self._wv.vocabulary)
            old, changed = len(build.marks), self._changed_rows(build, storage)
            if len(changed) * 4 > old or length > 2 * build.fitted_rows:  # the cells no longer fit
                self._build = self._built(length, workers, progress)
            elif len(rows := np.concatenate([changed, np.arange(old, length)])):
                marks = np.pad(build.marks, ((0, length - old), (0, 0)))
                marks[rows] = self._marks_of(storage, rows)
                with progress_bar(progress, "Indexing", len(rows), "rows") as bar:
                    cells = build.cells.with_rows(storage.take, rows, workers, bar.update)
                self._build = replace(build, cells=cells, marks=marks)

    def _built(self, length: int, workers: int, progress: bool) -> _Build:
        """An index of the first `length` rows."""
        storage, random = self._wv.storage, np.random.default_rng(1)
        machine.check_memory(2 * length * (storage.size + 64), "the index", "index fewer rows")
        marks, rows = self._marks_of(storage, slice(length)), np.arange(length)
        count = self._settings["connectivity"] * math.isqrt(length) // 4
        count = max(1, min(count, length // _LEAST_ROWS_A_CELL))
        drawn = random.permutation(rows[marks.any(axis=1)])
        sample = drawn[: count * self._settings["expansion_add"]]
        with progress_bar(progress, "Indexing", PASSES * len(sample) + length, "rows") as bar:
            cells = Cells.around(storage.take, sample, count, bar.update)
            cells = cells.with_rows(storage.take, rows, workers, bar.update)
        tried = cosine.unit(
            storage.take(drawn[-_TRIED_KEYS:])
        )  # not the first, which began as centres
        nearest, _ = storage.nearest(tried, _TRIED_TOPN + 1, rows)
        return _Build(cells, cells.scan_for(tried, nearest[:, 1:], _RECALL), length, marks)

    def _marks_of(self, storage: Storage, rows: slice | Indices) -> Floats:
        return np.stack([storage.cosines(each, rows) for each in self._directions], axis=1)

    def _changed_rows(self, build: _Build, storage: Storage) -> Indices:
        _check_shape(storage, len(build.marks), self._directions.shape[1])
        same = np.abs(self._marks_of(storage, slice(len(build.marks))) - build.marks) <= _TOLERANCE
        return np.flatnonzero(~same.all(axis=1))

    def check(self, wv: Keyed) -> None:
        """Raise unless the index belongs to these vectors. They are read once for each change.

        Parameters
        ----------
        wv : KeyedVectors
            The vectors that were indexed or a copy of them, perhaps with more keys.
        """
        self._check(self._build, wv)

    def _check(self, build: _Build, wv: Keyed) -> None:
        storage = _storage_of(wv)
        version = storage.version
        if build.checked.get(storage) == version and len(storage) >= len(build.marks):
            return
        if len(changed := self._changed_rows(build, storage)):
            raise BadValue(
                f"the index does not belong to these vectors: {len(changed):,} of its "
                f"{len(build.marks):,} rows differ, such as that of {wv.vocabulary[changed[0]]!r}",
                "make one with build_index() or, after editing its vectors, call update()",
            )
        build.checked[storage] = version

    def nearest(
        self, queries: Floats, count: int, wv: Keyed | None = None
    ) -> tuple[Indices, Floats]:
        """The best rows for many vectors at once, as arrays.

        Parameters
        ----------
        queries : array of shape (queries, vector_size)
            Vectors of length 1.
        count : int
            How many rows to give for each.
        wv : KeyedVectors, optional
            A copy of the indexed vectors, to score with in their place.

        Returns
        -------
        rows, cosines : arrays of shape (queries, min(count, len(wv)))
            Best first.
        """
        wv = self._wv if wv is None else wv
        queries = checked_vectors(queries, _storage_of(wv).size, 2)
        return wv.vocabulary.lock.read(
            self._nearest, wv, queries, checks.integer("count", count, 0)
        )

    def _nearest_among(self, queries: Floats, count: int, subset: Subset) -> tuple[Indices, Floats]:
        """As `nearest`, for vectors that are all indexed and never change. No row of zeros may be
        in the subset."""
        return self._nearest(self._wv, queries, count, None if subset.is_all else subset)

    def _nearest(
        self, wv: Keyed, queries: Floats, count: int, subset: Subset | None = None
    ) -> tuple[Indices, Floats]:
        build, storage, length = self._build, wv.storage, len(wv.vocabulary)
        self._check(build, wv)
        count = min(count, subset.count if subset else length)
        indexed, expansion = len(build.marks), self.expansion_search
        least = max(_ROWS_AN_EXPANSION * expansion, _ROWS_AN_ANSWER * count)
        width = math.ceil(build.width * expansion / EXPANSION_SEARCH)
        members = subset.count if subset else len(build.cells.members)
        is_narrower = count and least < members and indexed <= length
        if not is_narrower and len(queries) != 1:
            return storage.nearest(queries, count, subset.rows if subset else np.arange(length))

        def best_of(query: Floats, among: Indices | slice) -> tuple[Indices, Floats]:
            cosines = storage.cosines(query, among)
            best = neighbours.best(cosines, count)
            return best if isinstance(among, slice) else among[best], cosines[best]

        def search(query: Floats) -> tuple[Indices, Floats]:
            if is_narrower:
                places, estimates = build.cells.scan(query, width, least, subset)
                likely = self._likely(build, wv, query, count, places, estimates)
                found = best_of(query, np.concatenate([likely, np.arange(indexed, length)]))
                if found[1][-1] > 0:  # or else a row of zeros, which no cell holds, may be nearer
                    return found
            return best_of(query, subset.rows if subset else slice(length))

        rows = np.empty((len(queries), count), np.intp)
        scores = np.empty(rows.shape, np.promote_types(storage.dtype, np.float32))
        workers = machine.threads_for(len(queries) // 4)
        for at, found in enumerate(in_order(search, queries, workers)):
            rows[at], scores[at] = found
        return rows, scores

    def _likely(
        self,
        build: _Build,
        wv: Keyed,
        query: Floats,
        count: int,
        places: Indices,
        estimates: Floats,
    ) -> Indices:
        """The rows that may be among the best `count`, given how far off the best estimates are."""
        tried = neighbours.best(estimates, count + _SPARE)
        cosines = wv.storage.cosines(query, build.cells.members[places[tried]])
        error = np.abs(cosines - estimates[tried]).max()
        if error > _SUSPECT_ERROR:  # as after an edit that did not go through wv.vectors
            build.checked.pop(wv.storage, None)
            self._check(build, wv)
        floor = np.sort(cosines)[-count] - error - _ROUNDING
        return np.sort(build.cells.members[places[estimates >= floor]])

    def most_similar(self, vector: ArrayLike, num_neighbors: int) -> list[tuple[Any, float]]:
        """The keys nearest to a vector, with their cosines. gensim calls this on an `indexer`.

        Parameters
        ----------
        vector : array of shape (vector_size,)
            The query.
        num_neighbors : int
            How many keys to give.
        """
        query = cosine.unit(checked_vectors(vector, self._wv.storage.size, 1))

        def named() -> list[tuple[Any, float]]:
            (rows,), (scores,) = self.nearest(query[None], num_neighbors)
            return [(self._wv.vocabulary[r], float(s)) for r, s in zip(rows, scores, strict=True)]

        return self._wv.vocabulary.lock.read(named)

    def recall(self, topn: int = 10, *, queries: int = 200, seed: int = 1) -> float:
        """Measure the share of the exact neighbours that the index finds, from 0 to 1.

        Parameters
        ----------
        topn : int, default 10
            Neighbours of each key, itself aside. One that ties with the last counts as found.
        queries : int, default 200
            How many keys to try, drawn at random.
        seed : int, default 1
            Seeds the draw.
        """
        storage, length = self._wv.storage, len(self._wv.vocabulary)
        count, queries = checks.integer("topn", topn), checks.integer("queries", queries)
        if length < 2:
            raise BadValue("recall needs at least 2 vectors", "add some with add_vectors()")
        random, count = (
            np.random.default_rng(checks.integer("seed", seed, 0)),
            min(count, length - 1),
        )
        asked = random.choice(length, min(queries, length), replace=False)

        def others(own: Indices, rows: Indices, scores: Floats) -> Floats:
            return np.sort(np.where(rows == own[:, None], -np.inf, scores))[:, 1:]

        found = 0
        for block in cosine.row_blocks(len(asked), 8 * max(count, 1024)):
            units = cosine.unit(storage.take(own := asked[block]))
            exact = others(own, *storage.nearest(units, count + 1, np.arange(length)))
            found += int(
                (others(own, *self.nearest(units, count + 1)) >= exact[:, :1] - _ROUNDING).sum()
            )
        return found / (len(asked) * count)

    def save(self, path: StrPath) -> None:
        """Write the index, atomically. The vectors are not in it: save them too.

        Parameters
        ----------
        path : str or Path
            The file, by custom with the extension .index. A further .gz, .bz2, .xz, .zst or .zip
            compresses it.
        """
        if extension_of(path) in PICKLE_EXTENSIONS:
            raise BadValue(
                f"the extension of {path} promises a pickle, which would need the vectors",
                "name it .index, or call pickle.dump, which keeps both",
            )
        super().save(path)

    @classmethod
    def load(cls, path: StrPath, wv: Keyed, *, verify: bool = True) -> Self:  # type: ignore[override]
        """Map a saved index. The vectors are read through, to check that they are its own.

        Parameters
        ----------
        path : str or Path
            What `save` wrote.
        wv : KeyedVectors
            The vectors that were indexed. They may have gained keys since.
        verify : bool, default True
            Check the checksums of the mapped arrays too.
        """
        stored = container.load(path, cls._KIND, verify=verify)
        self = cls.restore(wv, stored.info, stored.arrays, str(path))
        self.check(wv)
        return self

    def stored(self, kept: NDArray[np.bool_] | None = None) -> State:
        """The facts and arrays that a native file holds, for `restore`.

        Parameters
        ----------
        kept : array of bool, optional
            Give the index of these rows alone, as if the others had never been among the vectors.
        """
        build = self._build
        if kept is not None and not kept.all():
            marks = build.marks[kept[: len(build.marks)]]
            build = replace(build, cells=build.cells.only(kept), marks=marks)
        info = {"width": build.width, "fitted_rows": build.fitted_rows}
        arrays = {"probes": self._directions, "marks": build.marks, **build.cells.arrays()}
        return {**self._settings, "expansion_search": self.expansion_search, **info}, arrays

    _store = stored

    def _restore(self, info: Info, arrays: Entries) -> None:
        self._settings = _checked_settings(info["connectivity"], info["expansion_add"])
        self.expansion_search = info["expansion_search"]
        self._directions, marks = arrays["probes"], arrays["marks"]
        if self._directions.ndim != 2 or marks.shape != (len(marks), len(self._directions)):
            raise ValueError("its arrays disagree")
        if "graph" not in arrays:
            width, fitted = checks.integer("width", info["width"]), int(info["fitted_rows"])
            self._build = _Build(Cells.from_arrays(arrays, len(marks)), width, fitted, marks)

    @classmethod
    def restore(
        cls,
        wv: Keyed,
        info: Mapping[str, Any],
        arrays: Mapping[str, NDArray[Any]],
        source: str = "the file",
    ) -> Self:
        """Wrap what `stored` gave, without a copy. Version 1, which held a graph, is built anew.

        Parameters
        ----------
        wv : KeyedVectors
            The vectors that were indexed. The first query checks them.
        info, arrays : dict
            What `stored` gave.
        source : str, default "the file"
            What an error calls them.
        """
        self = restored(cls, dict(info), arrays, source)
        self._wv = wv
        if "graph" in arrays:
            marks, storage = arrays["marks"], _storage_of(wv)
            _check_shape(storage, len(marks), self._directions.shape[1])
            self._build = replace(
                self._built(len(marks), machine.usable_cores(), False), marks=marks
            )
        return self


def _checked_settings(connectivity: int, expansion_add: int) -> dict[str, int]:
    return {
        "connectivity": checks.integer("connectivity", connectivity, 2, 1024),
        "expansion_add": checks.integer("expansion_add", expansion_add, 1, 2**20),
    }


def _check_shape(storage: Storage, rows: int, size: int) -> None:
    if len(storage) < rows or storage.size != size:
        raise BadValue(
            f"the index does not belong to these vectors: it has {rows:,} rows of size {size}, "
            f"and they have {len(storage):,} of size {storage.size}",
            "make one for them with build_index()",
        )


def _storage_of(wv: Keyed) -> Storage:
    if not hasattr(wv, "storage"):
        raise BadType(
            f"an index needs KeyedVectors, not {type(wv).__name__}",
            "give model.wv, or KeyedVectors.from_gensim(vectors)",
        )
    return wv.storage


@parameters_from(VectorIndex)
def build_index(
    wv: Keyed,
    /,
    *,
    connectivity: int = CONNECTIVITY,
    expansion_add: int = EXPANSION_ADD,
    expansion_search: int = EXPANSION_SEARCH,
    workers: int | None = None,
    progress: bool = False,
) -> VectorIndex:
    """Build an approximate index, to give to queries as `indexer`."""
    return VectorIndex(
        wv, connectivity=connectivity, expansion_add=expansion_add,
        expansion_search=expansion_search, workers=workers, progress=progress,
    )  # fmt: skip
