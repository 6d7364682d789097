"""GloVe: vectors whose dot products fit the logarithms of co-occurrence counts."""

import sys
from collections.abc import Iterable
from dataclasses import fields
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from wordvec.base.keys import Key
from wordvec.corpus import Corpus
from wordvec.corpus.corpus import native_path
from wordvec.errors import BadValue
from wordvec.io import container
from wordvec.io.paths import StrPath
from wordvec.models import training
from wordvec.models.base import Model
from wordvec.models.callbacks import CallbackAny2Vec
from wordvec.models.glove.cluster import GloveClusterJob
from wordvec.models.glove.cooccurrences import KIND as MATRIX_KIND
from wordvec.models.glove.cooccurrences import Cooccurrences
from wordvec.models.glove.job import Data, GloveJob
from wordvec.models.glove.options import Options
from wordvec.models.glove.scratch import DEFAULT_MEMORY, Budget
from wordvec.models.glove.weights import Weights, check_memory
from wordvec.models.pretrained import copy_pretrained, open_pretrained
from wordvec.models.stepwise import StepwiseModel, collective, one_source
from wordvec.models.vocabulary import counts_of, merged_vocabulary
from wordvec.vectors import KeyedVectors
from wordvec.vectors.files import from_arrays, to_arrays
from wordvec.vectors.vocabulary import Vocabulary


class GloVe(StepwiseModel, Options):
    """Word vectors learnt from how often words occur together.

    Given text (anything that `Corpus` reads), a `Cooccurrences`, the path of a saved one or a
    square SciPy matrix, the constructor trains on it. Without, it waits for `build_vocab` and
    `train`, which then take its `pretrained`, `freeze`, `callbacks` and the like as their defaults.
    One seed gives the same vectors at any `workers` and `memory`. docs/glove.md has the keywords.

    Attributes:
        wv: the word vectors, made of each word's two as `combine` says.
        comm: the mpi4py communicator whose ranks train together (docs/clusters.md), or None.
        history: one record an epoch, whose `loss` is the mean cost of a pair.
    """

    _KIND = "glove"

    @collective
    def __init__(
        self,
        sentences: Any = None,
        corpus_file: StrPath | None = None,
        vector_size: int = 100,
        *,
        window: int = 15,
        min_count: int = 5,
        epochs: int = 15,
        x_max: float = 10,
        power: float = 0.75,
        alpha: float = 0.05,
        grad_clip: float = 100,
        symmetric: bool = True,
        distance_weighting: bool = True,
        combine: str = "sum",
        max_final_vocab: int | None = None,
        max_vocab_size: int | None = None,
        seed: int = 1,
        workers: int | None = None,
        memory: int | str = DEFAULT_MEMORY,
        tokens: Any = "whitespace",
        encoding: str = "utf-8",
        folder: StrPath | None = None,
        pretrained: KeyedVectors | StrPath | None = None,
        freeze: Iterable[Key] | None = None,
        held_out: Any = None,
        callbacks: Iterable[CallbackAny2Vec] = (),
        progress: bool = False,
        checkpoint: StrPath | None = None,
        checkpoint_seconds: float = training.CHECKPOINT_SECONDS,
        n_iter_no_change: int | None = None,
        tol: float = training.TOL,
        comm: Any = None,
    ) -> None:
        given = locals()
        Model.__init__(self)
        Options.__init__(self, **{field.name: given[field.name] for field in fields(Options)})
        self._check()
        self._weights = Weights.start(0, self.vector_size, self.seed)
        self.wv = KeyedVectors(self._combined_size())
        self._set_up(given, self.vector_size, concatenated=self.combine == "concatenate")
        self._train_at_once(given)

    @collective
    def build_vocab(
        self,
        corpus_iterable: Any = None,
        corpus_file: StrPath | None = None,
        update: bool = False,
        *,
        pretrained: KeyedVectors | StrPath | None = None,
        progress: bool | None = None,
    ) -> None:
        """Give the words their starting vectors: random ones, or those of `pretrained`.

        With `update=True`, known words keep their rows and weights, and add to their counts.
        """
        self._check_ready()
        known = self._known_words(update)
        start = open_pretrained(
            self._or_default("pretrained", pretrained),
            self.vector_size,
            concatenated=self.combine == "concatenate",
        )
        source = one_source(corpus_iterable, corpus_file)
        data = self._read(source, self._or_default("progress", progress))
        keys, counts = self._vocabulary(data, update=known > 0)
        check_memory(len(keys), self.vector_size)
        weights = Weights.start(
            len(keys), self.vector_size, self.seed, self._weights if known else None
        )
        copied = None
        if start is not None and len(keys) > known:
            vectors = np.zeros((len(keys) - known, start.vector_size), np.float32)
            copied = copy_pretrained(start, keys[known:], vectors, optional=known > 0)
            weights.set_combined(self.combine, known + np.flatnonzero(copied), vectors[copied])
        self.wv.vectors = weights.combined(self.combine)
        self.wv.vocabulary = Vocabulary(keys, counts)
        self._weights = weights
        self._vocabulary_built(known, copied)

    def _vocabulary(self, data: Data, *, update: bool) -> tuple[list[Key], NDArray[np.int64]]:
        """A matrix's words have been chosen already."""
        if isinstance(data, Cooccurrences):
            if update:
                return merged_vocabulary(self.wv, cast(Corpus, data), 0, None)
            return data.encoded.keys(), data.encoded.counts.copy()
        least = max(self.min_count, 1)
        if update:
            return merged_vocabulary(self.wv, data, least, self.max_final_vocab)
        return data.encoded.vocabulary(least, self.max_final_vocab)[:2]

    @collective
    def train(
        self,
        corpus_iterable: Any = None,
        corpus_file: StrPath | None = None,
        *,
        epochs: int | None = None,
        freeze: Iterable[Key] | None = None,
        held_out: Any = None,
        callbacks: Iterable[CallbackAny2Vec] | None = None,
        progress: bool | None = None,
        checkpoint: StrPath | None = None,
        checkpoint_seconds: float | None = None,
        n_iter_no_change: int | None = None,
        tol: float | None = None,
    ) -> None:
        """Train on the pairs of known words in some text or a matrix.

        AdaGrad goes on where it stopped: 10 epochs and then 5 give the vectors of 15.
        """
        given = locals()
        self._check_ready(epochs=epochs)
        if not len(self.wv):
            raise BadValue("the model has no vocabulary yet; call build_vocab first")
        check_memory(len(self.wv), self.vector_size)
        supervision, frozen = self._supervision(given), self._frozen(given)
        held_out = self._held_out(given)
        data = self._read(one_source(corpus_iterable, corpus_file), supervision.progress)
        if isinstance(data, Cooccurrences) and (window := data._window):
            self.window, self.symmetric = window.size, window.symmetric
            self.distance_weighting = window.distance_weighting
        budget = Budget(self.memory, self.workers, self.folder, supervision.progress)
        with self._training():
            work = self, data, held_out, frozen, budget
            if self._cluster:
                watched = held_out is not None or supervision.watches_epochs()
                self._run(GloveClusterJob(self._cluster, watched, *work), supervision)
            else:
                self._run(GloveJob(*work), supervision)

    def combined_vectors(self, combine: str) -> KeyedVectors:
        """A copy of the "word" or "context" vectors, or of their "sum" or "concatenate"."""
        self._check_rows()
        vectors = self._weights.combined(self._checked("combine", combine))
        keys, counts = list(self.wv.index_to_key), counts_of(self.wv).copy()
        return KeyedVectors.from_arrays(keys, vectors, counts)

    @property
    def output_vectors(self) -> KeyedVectors:
        """The context vectors, under the name that `Word2Vec` has for its own."""
        return self.combined_vectors("context")

    def _combined_size(self) -> int:
        return self.vector_size * (2 if self.combine == "concatenate" else 1)

    def _read(self, source: Any, progress: bool | None, whole: bool = False) -> Data:
        if isinstance(source, Cooccurrences):
            return source
        if "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(source):
            return Cooccurrences.from_sparse(source)
        if (path := native_path(source)) and container.load(path).kind == MATRIX_KIND:
            return Cooccurrences.load(path)
        is_numeric = isinstance(source, np.ndarray) and source.dtype.kind in "biuf"
        if is_numeric and source.shape == source.shape[:1] * 2 and source.size:
            raise BadValue(
                "a square array of numbers could be co-occurrence counts or lines of word ids; "
                "give Cooccurrences.from_sparse(array) for counts, or array.tolist() for lines"
            )
        return super()._read(source, progress, whole)

    def _check_ready(self, **changes: Any) -> None:
        self._check_idle()
        self._check(**changes)
        self._check_rows()
        if len(self.wv):
            self._check_size()

    def _check_size(self) -> None:
        if self._weights.size != self.vector_size:
            raise BadValue(
                f"vector_size is {self.vector_size} and the vectors have size "
                f"{self._weights.size}; make a new GloVe to change it"
            )

    def _check_rows(self) -> None:
        if len(self.wv) != self._weights.words:
            raise BadValue(
                "words were added to model.wv or taken from it; add them with "
                "build_vocab(update=True), or pass it as pretrained= to a new GloVe"
            )

    def _contents(self) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        self._check_rows()
        self._check_size()
        info = {"options": self._result_options(), **self._text_info()}
        return info, to_arrays(self.wv) | self._weights._asdict()

    def _restore(self, stored: container.Stored) -> None:
        info = stored.info
        Options.__init__(self, **info["options"] | {"workers": None, "memory": DEFAULT_MEMORY})
        self._check()
        self._restore_text_info(stored)
        self.wv = KeyedVectors.from_parts(*from_arrays(stored.arrays))
        self._weights = Weights(*(stored.arrays[name] for name in Weights._fields))
        shape = 2, len(self.wv), self.vector_size
        if [array.shape for array in self._weights] != [shape, shape, shape[:2], shape[:2]]:
            raise ValueError("its matrices disagree")
