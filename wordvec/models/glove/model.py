"""GloVe: vectors whose dot products fit the logarithms of co-occurrence counts."""

from collections.abc import Callable, Container, Iterable
from dataclasses import astuple, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordvec.base import interrupts
from wordvec.base.docstrings import parameters_from
from wordvec.base.keys import Key
from wordvec.base.rows import Rows
from wordvec.errors import BadValue
from wordvec.io.container import Info
from wordvec.io.paths import StrPath
from wordvec.io.storable import Entries, State
from wordvec.models.glove.cluster import GloveClusterJob
from wordvec.models.glove.cooccurrences import Cooccurrences
from wordvec.models.glove.cuda import placed
from wordvec.models.glove.device import GloveDevice, GloveJob
from wordvec.models.glove.pairs import Data, MatrixReader, Pairs
from wordvec.models.glove.records import make_records
from wordvec.models.glove.scratch import DEFAULT_MEMORY, Budget
from wordvec.models.glove.settings import GloveSettings
from wordvec.models.glove.weights import COMBINATIONS, GloveWeights, Parameters, check_memory
from wordvec.models.word2vec.model import Word2Vec
from wordvec.text.options import GivenPhrases
from wordvec.text.reading import Source
from wordvec.text.tables.table import Columns
from wordvec.text.tokens import Tokens
from wordvec.training.callbacks import CallbackAny2Vec
from wordvec.training.cluster.ranks import Communicator
from wordvec.training.model import EmbeddingModel
from wordvec.training.parameters import Call
from wordvec.training.pretrained import open_pretrained
from wordvec.training.sgd_model import SgdModel
from wordvec.training.vocabulary import add_to, addition_to, dense_rows, vectors_like
from wordvec.vectors.keyed import KeyedVectors

_WINDOW_SETTINGS = ("window", "symmetric", "distance_weighting")  # the fields of a Window


class Default(int):
    """A default of the constructor, which gives way to what a matrix brings."""


@parameters_from(Cooccurrences, Word2Vec)
class GloVe(EmbeddingModel[GloveSettings, GloveWeights]):
    """Word vectors learnt from how often words occur together.

    Given text (anything that `Corpus` reads), a `Cooccurrences`, the path of a saved one or a
    square SciPy matrix, the constructor trains on it. Without, it waits for `build_vocab` and
    `train`, which then take its `pretrained`, `freeze`, `callbacks` and the like as their defaults.
    One seed gives the same vectors at any `workers` and `memory`.

    Parameters
    ----------
    sentences : source, optional
        The text or the matrix to train on.
    corpus_file : path, optional
        The same as a path, under gensim's name. Give at most one of the two.
    vector_size : int, default 100
        The length of a word vector, and of a context vector.
    window : int, default 15
        Words of context on each side. Windows stop at line ends, and words outside the vocabulary
        take no place in them. A matrix brings its own window; giving another is an error.
    min_count : int, default 5
        Rarer words are left out. By default, a matrix keeps all its words.
    epochs : int, default 15
        Passes over the non-zero cells of the matrix X.
    x_max : float, default 10
        The count at which a pair has full weight. For billions of words, use 100.
    power : float, default 0.75
        A cell's weight is min(1, (x / x_max) ** power). The original calls it `-alpha`.
    alpha : float, default 0.05
        AdaGrad's learning rate. The original calls it `-eta`.
    grad_clip : float, default 100
        The largest component of a gradient.
    combine : {"sum", "word", "context", "concatenate"}, default "sum"
        What `wv` holds of each word's two vectors. "concatenate" doubles their size.
    seed : int or None, default 1
        The random seed. None draws one, which the model keeps.
    device : {"cpu", "cuda", "cuda:N"}, default "cpu"
        Train on the CPU, or on an NVIDIA GPU, which needs the "cuda" extra. No file keeps it.
    phrases : Phrases or path, optional
        Join these phrases in all text that is read, a Corpus too. They are saved with the model.

    Attributes
    ----------
    wv : KeyedVectors
        The word vectors, made of each word's two as `combine` says. Edits reach the next run.
    history : list
        One record an epoch, whose `loss` is the mean cost of a pair.
    runs : list
        What trained it, as in `Word2Vec`.

    Examples
    --------
    >>> from wordvec import GloVe
    >>> model = GloVe(["ice is cold", "steam is hot"] * 10, vector_size=8, epochs=2)
    >>> model.wv["ice"].shape
    (8,)
    """

    __module__ = "wordvec"
    _STORED = ("_combine",)
    _KIND, _SETTINGS, _READER = "glove", GloveSettings, MatrixReader

    _given: Container[str] = ()  # of the settings with a Default, those that the user gave
    _combine = "sum"  # how `wv` was made of the weights

    def __init__(
        self,
        sentences: Source = None,
        corpus_file: StrPath | None = None,
        vector_size: int = 100,
        *,
        window: int = Default(15),
        min_count: int = Default(5),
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
        seed: int | None = 1,
        workers: int | None = None,
        device: str = "cpu",
        memory: int | str = DEFAULT_MEMORY,
        tokens: Tokens = "whitespace",
        encoding: str = "utf-8",
        errors: str = "strict",
        column: Columns | None = None,
        phrases: GivenPhrases = None,
        folder: StrPath | None = None,
        pretrained: KeyedVectors | StrPath | None = None,
        freeze: Iterable[Key] | None = None,
        held_out: Source = None,
        callbacks: Iterable[CallbackAny2Vec] = (),
        progress: bool = False,
        checkpoint: StrPath | None = None,
        checkpoint_seconds: float = 600.0,
        n_iter_no_change: int | None = None,
        tol: float = 1e-4,
        comm: Communicator = None,
    ) -> None:
        given = {"window": window, "min_count": min_count}
        self._given = {name for name, value in given.items() if not isinstance(value, Default)}
        self._construct(sentences, locals(), {})

    def build_vocab(
        self,
        corpus_iterable: Source = None,
        corpus_file: StrPath | None = None,
        update: bool = False,
        *,
        pretrained: KeyedVectors | StrPath | None = None,
        progress: bool | None = None,
    ) -> None:
        """Give the words their starting vectors: random ones, or those of `pretrained`.

        Parameters
        ----------
        corpus_iterable : source, optional
            Text or a matrix, as the constructor's `sentences`.
        corpus_file : path, optional
            The same as a path. Give one of the two.
        update : bool, default False
            Add new words. Known words keep their rows and weights, and add to their counts.
        pretrained : KeyedVectors or path, optional
            Vectors to start from; by default the constructor's.
        progress : bool, optional
            Show bars; by default as the constructor was told.
        """
        with self._calling("build_vocab", locals(), {}) as call:
            self._build_vocab(call, update)

    @parameters_from(SgdModel.train)
    def train(
        self,
        corpus_iterable: Source = None,
        corpus_file: StrPath | None = None,
        *,
        epochs: int | None = None,
        freeze: Iterable[Key] | None = None,
        held_out: Source = None,
        callbacks: Iterable[CallbackAny2Vec] | None = None,
        progress: bool | None = None,
        checkpoint: StrPath | None = None,
        checkpoint_seconds: float | None = None,
        n_iter_no_change: int | None = None,
        tol: float | None = None,
    ) -> None:
        """Train on the pairs of known words in some text or a matrix.

        AdaGrad goes on where it stopped: 10 epochs and then 5 give the vectors of 15.

        Parameters
        ----------
        corpus_iterable, corpus_file : source, optional
            Text or a matrix, as the constructor takes it. Give one of them.
        epochs : int, optional
            Passes over the pairs; by default the model's. It becomes the model's setting.
        """
        with self._calling("train", locals(), {}, epochs=epochs) as call:
            self._train(call)

    def combined_vectors(self, combine: str) -> KeyedVectors:
        """A copy of the vectors, made of each word's two in any way, as training left them.

        Parameters
        ----------
        combine : {"sum", "word", "context", "concatenate"}
            As in the constructor.
        """
        self._align()
        combine = GloveSettings.check("combine", combine)
        with self.wv.vocabulary.lock:
            return vectors_like(self.wv, self.weights.parameters.combined(combine))

    @property
    def output_vectors(self) -> KeyedVectors:
        """The context vectors, under the name that `Word2Vec` has for its output embeddings."""
        return self.combined_vectors("context")

    def _new_weights(self) -> GloveWeights:
        return GloveWeights(Parameters.start(0, self.settings.vector_size, self.settings.seed))

    def _new_vectors(self) -> KeyedVectors:
        return KeyedVectors(self.settings.combined_size)

    def _open_pretrained(
        self, source: KeyedVectors | StrPath | None, settings: GloveSettings
    ) -> KeyedVectors | None:
        is_joined = settings.combine == "concatenate"
        return open_pretrained(source, settings.vector_size, concatenated=is_joined)

    def _add_words(
        self, data: Data, settings: GloveSettings, pretrained: KeyedVectors | None, update: bool
    ) -> list[Key]:
        chosen, combine = settings, settings.combine
        if isinstance(data, Cooccurrences):  # whose words have been chosen already
            self._settings_for(data, settings)  # may raise
            if not self._is_given("min_count", settings):
                chosen = replace(settings, min_count=0)
        added = addition_to(self.wv if update else None, data.encoded, chosen, pretrained)
        known = added.first_row
        check_memory(known + len(added.keys), settings.vector_size)
        start = Parameters.start(len(added.keys), settings.vector_size, settings.seed, known)
        vectors = start.combined(combine)
        copied = added.copy_pretrained(vectors)
        start.set_combined(combine, copied, vectors[copied])
        if update:
            dense_rows(self.wv).padded()  # first, so that their spare rows outlast the next run
            self.weights.append(start)
        else:
            self.weights = GloveWeights(start)
        add_to(self.wv, added, Rows(vectors))
        self._combine = combine
        self.weights.follow(self.wv.vocabulary)
        return [added.keys[row] for row in copied]

    def _match_weights(self, settings: GloveSettings) -> None:
        parameters = self.weights.parameters
        if len(self.wv) != parameters.words:
            raise BadValue(
                "words were added to model.wv or taken from it",
                "add them with build_vocab(update=True), or pass it as pretrained= to a new GloVe",
            )
        if len(self.wv) and parameters.size != settings.vector_size:
            raise BadValue(
                f"vector_size is {settings.vector_size} and the vectors have size "
                f"{parameters.size}",
                "make a new GloVe to change it",
            )
        self.weights.follow(self.wv.vocabulary)
        is_idle = len(self.wv) and not self.weights.training.locked()
        if is_idle and settings.combine != self._combine:
            combine = GloveSettings.check("combine", settings.combine)
            self._adopt_edits(np.arange(len(self.wv)))
            with interrupts.held():
                self.wv.vectors, self._combine = self.weights.parameters.combined(combine), combine

    def _is_given(self, name: str, settings: GloveSettings) -> bool:
        return name in self._given or getattr(settings, name) != getattr(GloveSettings, name)

    def _parameter(self, name: str) -> Any:
        """A clone is given no more than this model was."""
        default = self._defaults()[name]
        is_default = isinstance(default, Default) and not self._is_given(name, self.settings)
        return default if is_default else super()._parameter(name)

    def _settings_for(self, data: Data, settings: GloveSettings) -> GloveSettings:
        """A matrix brings the window that it was counted with. A new model must not ask another."""
        if not isinstance(data, Cooccurrences):
            return settings
        window = data.encoded.window
        shape = dict(zip(_WINDOW_SETTINGS, astuple(window), strict=True)) if window else {}
        # A SciPy matrix has no counts of words either. min_count=1 asks for none.
        others = [] if window else ["max_final_vocab", *["min_count"] * (settings.min_count > 1)]
        for name in () if self.history else (*_WINDOW_SETTINGS, *others):
            if self._is_given(name, settings) and getattr(settings, name) != shape.get(name):
                counted = (
                    f"was counted with {name}={shape[name]}" if shape else "is no count of text"
                )
                raise BadValue(
                    f"{name}={getattr(settings, name)} cannot apply, as the matrix {counted}",
                    f"leave out {name}, or train on the text",
                )
        return settings.changed(**shape)

    def _job(self, call: Call[GloveSettings]) -> GloveJob:
        settings, options, frozen, cluster = call.settings, call.options, call.frozen, call.cluster
        check_memory(len(self.wv), settings.vector_size)
        budget = Budget(settings.memory, settings.workers, self.folder, bool(options.progress))
        pairs = Pairs(call.data, self.wv, settings)
        held_out = None
        if options.held_out is not None:
            held_out = Pairs(options.held_out, self.wv, settings).held_out_cells(budget)
        weights = self.weights
        job: GloveJob
        if cluster:
            watched = options.watches_epochs()
            job = GloveClusterJob(cluster, weights, settings, pairs, held_out, budget, watched)
        else:
            records = make_records(
                pairs.cells(budget), pairs.words, budget,
                x_max=settings.x_max, power=settings.power, seed=settings.seed,
            )  # fmt: skip
            device = placed(GloveDevice(weights, settings, records, held_out))
            job = GloveJob(device, len(records), settings)
        if not job.length:
            raise BadValue(
                "no two words of the vocabulary occur together, so there is nothing to learn; "
                "give longer lines, lower min_count, or call build_vocab(update=True) on new text"
            )
        self._adopt_edits(pairs.rows)
        weights.touched = rows = pairs.rows
        for side in (0, 1):
            is_shown = side in COMBINATIONS[settings.combine]
            weights.table.freeze(side, rows, frozen is not None and is_shown and frozen[rows])
        return job

    def _edit_adopter(self) -> Callable[[], None]:
        keys, is_shared = self.wv.index_to_key, self.comm is not None and self.comm.size > 1

        def adopt() -> None:
            if self.wv.index_to_key != keys:
                raise BadValue(
                    "a callback gave model.wv other keys",
                    "during a run, only edit or assign model.wv.vectors",
                )
            if self._adopt_edits(self.weights.touched) and is_shared:
                raise BadValue(
                    "a callback cannot edit model.wv on a cluster", "edit it between runs"
                )

        return adopt

    def _adopt_edits(self, rows: NDArray[np.integer]) -> bool:
        """Give the weights what was done to these rows of `wv`. Return whether there was any."""
        shown, size = dense_rows(self.wv), self.weights.parameters.size
        if shown.size != size * (2 if self._combine == "concatenate" else 1):
            raise BadValue("model.wv has changed size", "pass it as pretrained= to a new GloVe")
        return self.weights.adopt(self._combine, shown.view, rows)

    def _publish(self) -> None:
        """Combine the rows that the run touches. Others may hold edits, which stay."""
        parameters, touched = self.weights.parameters, self.weights.touched
        with np.errstate(all="ignore"):  # divergence is reported by the driver
            if len(touched) == len(self.wv):
                self.wv.vectors = parameters.combined(self._combine)
                return
            rows = dense_rows(self.wv)
            rows.training = self.weights.training  # or a reader could move them meanwhile
            rows.padded()[touched, : rows.size] = parameters.combined(self._combine, touched)
            rows.changed()

    def _store(self) -> State:
        """The result depends on neither threads nor memory, so equal runs save equal bytes."""
        info, arrays = super()._store()
        return info | {"options": self.settings.checked().shaping()}, arrays

    def _restore_weights(self, info: Info, arrays: Entries) -> None:
        parameters = Parameters(*(arrays[name] for name in Parameters._fields))
        shape = 2, len(self.wv), self.settings.vector_size
        if [array.shape for array in parameters] != [shape, shape, shape[:2], shape[:2]]:
            raise ValueError("its matrices disagree")
        self.weights, self._combine = GloveWeights(parameters), self.settings.combine
