"""What Word2Vec, FastText and Doc2Vec share."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from wordvec.base import interrupts
from wordvec.base.keys import Key
from wordvec.base.rows import Matrix, Rows
from wordvec.errors import BadType, BadValue, MissingAttribute, warn
from wordvec.io.container import Info
from wordvec.io.gensim.saved import is_pickle, opened
from wordvec.io.paths import StrPath
from wordvec.io.storable import Entries, State, restored
from wordvec.text.corpus.corpus import Corpus
from wordvec.text.reading import Source
from wordvec.training import gensim_files, gensim_names
from wordvec.training.callbacks import CallbackAny2Vec, assignment_adopter
from wordvec.training.checkpoint import origin_of
from wordvec.training.cluster.sgd_job import SgdClusterJob, for_rank
from wordvec.training.cpu import limits
from wordvec.training.cpu.device import SgdDevice
from wordvec.training.cuda.card import card_for
from wordvec.training.cuda.sgd import SgdCudaDevice
from wordvec.training.history import Epoch
from wordvec.training.job import Job
from wordvec.training.model import EmbeddingModel
from wordvec.training.parameters import Call
from wordvec.training.sgd import outputs
from wordvec.training.sgd.settings import SgdSettings, TrimRule
from wordvec.training.sgd.tables import Tables
from wordvec.training.sgd.task import MatchedText, SgdTask
from wordvec.training.sgd.weights import SgdWeights, halve_untrained, random_rows
from wordvec.training.vocabulary import (
    Addition,
    Frequencies,
    NotReady,
    VocabularySource,
    add_to,
    addition_to,
    counts_of,
    dense_rows,
    rows_in,
    vectors_like,
)
from wordvec.training.weights import Role
from wordvec.vectors.keyed import KeyedVectors
from wordvec.vectors.lookup import checked_vectors

S = TypeVar("S", bound=SgdSettings)
W = TypeVar("W", bound=SgdWeights)


class SgdModel(EmbeddingModel[S, W]):
    """Base class of the models that learn by predicting words, with gensim's methods.

    A subclass has the constructor, and supplies its examples (`_device`). If its inputs are more
    than one row a word, it also overrides `_add_inputs` and `_hold_inputs`.
    """

    _SETTINGS: ClassVar[type[SgdSettings]]
    _WEIGHTS: ClassVar[Any] = SgdWeights
    _CUDA: ClassVar[type[SgdCudaDevice]] = SgdCudaDevice  # does `_device`'s work on a GPU

    _STORED: ClassVar[tuple[str, ...]] = ("corpus_count", "corpus_total_words")
    corpus_count = corpus_total_words = 0
    _loss_offset = 0.0

    def _new_weights(self) -> W:
        return self._WEIGHTS()

    @abstractmethod
    def _device(self, task: SgdTask, corpus: Corpus) -> SgdDevice:
        """The kernel that makes this model's examples from the task's text, which is `corpus`."""

    def _add_inputs(self, data: VocabularySource, added: Addition, settings: S) -> list[int]:
        """Give `wv` the new words. Return which of them start from pretrained vectors."""
        size, seed = settings.vector_size, settings.seed
        rows = random_rows(len(added.keys), size, seed, added.first_row, settings.workers)
        copied = added.copy_pretrained(rows.view)
        add_to(self.wv, added, rows)
        return copied

    def _hold_inputs(self, settings: S) -> None:
        """Give the weights the input rows that the model shows now, or raise if they do not fit."""
        self.weights.hold("vectors", Role.INPUT, dense_rows(self.wv))

    def _add_words(
        self, data: VocabularySource, settings: S, pretrained: KeyedVectors | None, update: bool
    ) -> list[Key]:
        added = addition_to(self.wv if update else None, data.encoded, settings, pretrained)
        limits.check_memory(settings, added.first_row + len(added.keys))
        copied = self._add_inputs(data, added, settings)
        if update:
            self.weights.rebuild_tree(counts_of(self.wv))
        else:
            self.weights = self._new_weights()
        self._match_weights(settings)
        self.corpus_count, self.corpus_total_words = data.total_lines, data.total_words
        return [added.keys[row] for row in copied]

    def _match_weights(self, settings: S) -> None:
        if not len(self.wv):
            return
        size, weights = self.wv.vector_size, self.weights
        if size != settings.vector_size:
            raise BadValue(
                f"vector_size is {settings.vector_size} and the vectors have size {size}",
                f"make a new {type(self).__name__} to change it",
            )
        sizes = {Role.TARGET: settings.target_size}
        if any(r.size != sizes.get(weights.roles[n], size) for n, r in weights.matrices.items()):
            raise BadValue("model.wv has changed size")
        weights.follow(self.wv.vocabulary)
        self._hold_inputs(settings)
        weights.fit(counts_of(self.wv), settings)

    def _tables(self, settings: S) -> Tables:
        vocabulary = self.wv.vocabulary
        return self.weights.tables(counts_of(self.wv), (vocabulary, vocabulary.version), settings)

    def _matched(self, corpus: Corpus) -> MatchedText | None:
        """None if the corpus has none of the model's words."""
        lookup = rows_in(self.wv, corpus.encoded)
        return MatchedText(corpus.encoded, lookup) if (lookup >= 0).any() else None

    def _job(self, call: Call[S]) -> Job | None:
        data, settings, options, cluster = call.data, call.settings, call.options, call.cluster
        limits.check_memory(settings, len(self.wv))
        if (text := self._matched(data)) is None:
            return None
        held_out = None
        if options.held_out is not None and not (held_out := self._matched(options.held_out)):
            raise BadValue("no word of held_out is in the model's vocabulary", "give other text")
        task = SgdTask(self.weights, settings, self._tables(settings), text, held_out, call.frozen)
        if settings.softmax:
            limits.warn_of_slow_softmax(task)
        host = self._device(for_rank(task, cluster) if cluster else task, data)
        device = self._CUDA(card, host) if (card := card_for(settings, cluster)) else host
        return SgdClusterJob(cluster, task, device) if cluster else task.job(device)

    def _edit_adopter(self) -> Callable[[], None]:
        return assignment_adopter(self._trained_vectors, self._align)

    def _check_outcome(self, finished: list[Epoch], data: Corpus) -> None:
        super()._check_outcome(finished, data)
        if not any(epoch.predictions for epoch in finished):
            is_thinned = finished[0].words > data.total_lines  # so some line has two known words
            cure = "set sample=0" if is_thinned else "give longer sentences, or lower min_count"
            warn(
                "nothing was learnt, for lack of training pairs: after min_count and subsampling, "
                f"no sentence has two words left; {cure}"
            )

    def build_vocab(
        self,
        corpus_iterable: Source = None,
        corpus_file: StrPath | None = None,
        update: bool = False,
        progress_per: int = 10_000,
        keep_raw_vocab: bool = False,
        trim_rule: TrimRule | None = None,
        *,
        pretrained: KeyedVectors | StrPath | None = None,
        progress: bool | None = None,
        **gensim_keywords: Any,
    ) -> None:
        """Give the text's words their starting vectors: random ones, or those of `pretrained`.

        An update rebuilds the Huffman tree of ``hs=1``. If that changes, its nodes stand for other
        words, so their weights restart from zero. A key that you add to `wv` yourself is attached
        to the tree as it is, and if you reorder `wv`, each word keeps its output embedding.

        Apart from the tree, an update and its `train` take time by the size of their text, not of
        the model. Reading `wv.vectors` between calls copies the matrix; `wv[word]` and queries do
        not.

        Parameters
        ----------
        corpus_iterable, corpus_file : text, optional
            The text, as the constructor takes it. Give one of them.
        update : bool, default False
            Add to the vocabulary. Known words keep their rows and vectors, and add to their counts.
        progress_per, keep_raw_vocab
            Ignored; for gensim.
        trim_rule, pretrained, progress : optional
            As in the constructor, whose values are the defaults. They apply to the new words.
        **gensim_keywords
            `min_count` and `sample` become the model's settings.
        """
        changes = {name: gensim_keywords.pop(name, None) for name in ("min_count", "sample")}
        changes["trim_rule"] = trim_rule
        with self._calling("build_vocab", locals(), gensim_keywords, **changes) as call:
            self._build_vocab(call, update)

    def train(
        self,
        corpus_iterable: Source = None,
        corpus_file: StrPath | None = None,
        total_examples: int | None = None,
        total_words: int | None = None,
        epochs: int | None = None,
        start_alpha: float | None = None,
        end_alpha: float | None = None,
        word_count: int = 0,
        queue_factor: int = 2,
        report_delay: float = 1.0,
        compute_loss: bool = False,
        callbacks: Iterable[CallbackAny2Vec] | None = None,
        *,
        freeze: Iterable[Key] | None = None,
        held_out: Source = None,
        progress: bool | None = None,
        checkpoint: StrPath | None = None,
        checkpoint_seconds: float | None = None,
        n_iter_no_change: int | None = None,
        tol: float | None = None,
        **gensim_keywords: Any,
    ) -> tuple[int, int]:
        """Train on the text's known words. The learning rate decays from `alpha` to `min_alpha`.

        Each call runs it from start to end, so call it once, not in a loop. On text with no known
        word it warns, and changes nothing.

        Parameters
        ----------
        corpus_iterable, corpus_file : text, optional
            The text, as the constructor takes it. Give one of them.
        epochs, start_alpha, end_alpha : optional
            They become the model's `epochs`, `alpha` and `min_alpha`, which are the defaults.
        total_examples, total_words, word_count, queue_factor, report_delay, compute_loss
            Ignored, for gensim, except that `word_count` must be 0. The text is always counted.
        callbacks, freeze, held_out, progress : optional
            As in the constructor. If that was given no text, its values are the defaults.
        checkpoint, checkpoint_seconds, n_iter_no_change, tol : optional
            Likewise.
        **gensim_keywords
            As in the constructor.

        Returns
        -------
        tuple of int
            How many known words, and how many words in all, were read over the epochs.
        """
        unknown = gensim_keywords | {"word_count": word_count}
        changes = {"epochs": epochs, "alpha": start_alpha, "min_alpha": end_alpha}
        with self._calling("train", locals(), unknown, **changes) as call:
            finished, corpus = self._train(call)
        passes = len(finished) or call.settings.epochs
        return sum(epoch.words for epoch in finished), corpus.total_words * passes

    @property
    def output_vectors(self) -> KeyedVectors:
        """Output embeddings (gensim's `syn1neg`). `wv` has the input embeddings.

        They may share the model's rows, so copy them before you change them or train further.
        """
        self._align()
        if not self.settings.has_outputs:
            raise BadValue(
                "hierarchical softmax has weights for tree nodes, not for words; "
                "train with negative=5 or softmax=True to get output vectors"
            )
        with self.wv.vocabulary.lock:
            rows = self.weights.matrices.get("outputs")
            return vectors_like(self.wv, self.wv.vectors if rows is None else rows.plain())

    predict_output_word = outputs.predict_output_word
    score = outputs.score

    @property
    def layer1_size(self) -> int:
        """The width of the output weights."""
        return self.settings.target_size

    @property
    def syn1neg(self) -> Matrix:
        """The output embeddings, one row a word. Edits and assignments reach the next run."""
        return self._targets("syn1neg", "outputs").plain()

    @syn1neg.setter
    def syn1neg(self, values: ArrayLike) -> None:
        self._assign("syn1neg", "outputs", values)

    @property
    def syn1(self) -> Matrix:
        """The weights of the tree's nodes, root first. As in gensim, the last row is unused."""
        rows = self._targets("syn1", "nodes")
        return rows.plain(spare=len(self.wv) - len(rows))

    @syn1.setter
    def syn1(self, values: ArrayLike) -> None:
        self._assign("syn1", "nodes", values)

    def _targets(self, label: str, name: str) -> Rows:
        self._align()
        if name not in self.weights.matrices:
            needs = "hs=1" if name == "nodes" else "negative above 0"
            raise MissingAttribute(f"this model has no {label}", f"it needs {needs}, and words")
        return self.weights.matrices[name]

    def _assign(self, label: str, name: str, values: ArrayLike) -> None:
        self._checked_settings()  # raises during training
        old = self._targets(label, name)
        matrix = checked_vectors(values, old.size, 2).astype(np.float32)
        if len(matrix) not in (len(old), len(self.wv)):
            raise BadValue(
                f"{label} must have {len(self.wv):,} rows, one for each word, not {len(matrix):,}",
                "add any new words to model.wv first",
            )
        self.weights.hold(name, Role.TARGET, Rows(matrix[: len(old)]))

    @property
    def total_train_time(self) -> float:
        """The seconds of all epochs since the model was made or loaded."""
        return sum(epoch.seconds or 0.0 for epoch in self.history)

    @property
    def min_alpha_yet_reached(self) -> float:
        """The learning rate at the end of the latest epoch; before the first, `alpha`."""
        return self.history[-1].alpha if self.history else self.settings.alpha

    @min_alpha_yet_reached.setter
    def min_alpha_yet_reached(self, _: float) -> None:
        """Scripts set it to silence a warning that only gensim gives."""

    def _run_begins(self, first_epoch: int) -> None:
        self._run_start, self._loss_offset = first_epoch, 0.0

    def get_latest_training_loss(self) -> float:
        """The loss summed over the latest run's finished epochs. `history` has each one's mean."""
        epochs = self.history[self._run_start :]
        return sum(e.loss * e.predictions for e in epochs if e.predictions) + self._loss_offset

    @property
    def running_training_loss(self) -> float:
        """The same sum. Callbacks written for gensim set it to 0 after each epoch."""
        return self.get_latest_training_loss()

    @running_training_loss.setter
    def running_training_loss(self, loss: float) -> None:
        self._loss_offset += loss - self.get_latest_training_loss()

    def init_sims(self, replace: bool = False) -> None:
        """Measure the word vectors now, rather than at the first query.

        Parameters
        ----------
        replace : bool, default False
            Scale them to length 1, which spoils them for further training.
        """
        self.wv.init_sims(replace)

    def build_vocab_from_freq(
        self,
        word_freq: Mapping[Any, int],
        keep_raw_vocab: bool = False,
        corpus_count: int | None = None,
        trim_rule: TrimRule | None = None,
        update: bool = False,
    ) -> None:
        """`build_vocab` from the words' counts instead of a text.

        Parameters
        ----------
        word_freq : dict
            The count of each word.
        keep_raw_vocab : bool, default False
            Ignored; for gensim.
        corpus_count : int, optional
            The number of sentences, which becomes the model's `corpus_count`.
        trim_rule : callable, optional
            As in the constructor.
        update : bool, default False
            Add to the vocabulary, and to the counts of its words.

        Examples
        --------
        >>> from wordvec import Word2Vec
        >>> model = Word2Vec(min_count=2)
        >>> model.build_vocab_from_freq({"rare": 1, "cat": 3, "the": 9})
        >>> model.wv.index_to_key
        ['the', 'cat']
        """
        words = Frequencies(word_freq, corpus_count)
        settings = self._checked_settings(trim_rule=trim_rule)
        self._build_vocab(Call(words, settings, self._options), update)

    def reset_from(self, other_model: Any) -> None:
        """Start afresh, untrained, with a copy of another model's vocabulary.

        Parameters
        ----------
        other_model : Word2Vec
            Its words keep their order and counts. This model keeps its settings.
        """
        theirs = getattr(other_model, "wv", None)
        if not isinstance(theirs, KeyedVectors) or not len(theirs):
            raise NotReady("reset_from needs a model with a vocabulary", "call its build_vocab")
        counts = dict(zip(theirs.index_to_key, counts_of(theirs).tolist(), strict=True))
        words = Frequencies(counts, getattr(other_model, "corpus_count", 0))
        words.total_words = getattr(other_model, "corpus_total_words", words.total_words)
        settings = self._checked_settings(min_count=0, sorted_vocab=0)
        settings = replace(settings, max_final_vocab=None, trim_rule=None)
        with interrupts.held():
            self._add_words(words, settings, None, False)
            self.history, self.runs, self._pretrained_keys, self._origin = [], [], [], None
            self._run_begins(0)

    def save(
        self,
        path: StrPath,
        separately: object = None,
        sep_limit: int | None = None,
        ignore: object = None,
        pickle_protocol: int | None = None,
    ) -> None:
        """Write the whole model, atomically, so that it can be loaded and trained further.

        Parameters
        ----------
        path : str or Path
            The native file to write, by custom with the extension .wordvec. For the vectors
            alone, in any format, call `model.wv.save`.
        separately, sep_limit, ignore, pickle_protocol
            Ignored; for gensim. There is always one file.
        """
        super().save(path)

    @classmethod
    def _load_other(cls, path: StrPath, mmap: str | None) -> Self | None:
        if not is_pickle(path):
            return None
        with opened(path, cls._KIND, read_only=mmap == "r") as saved:
            return restored(cls, *gensim_files.state_of(saved, cls._KIND, cls._SETTINGS), path)

    def _other_origins(self) -> Iterator[str | None]:
        yield from super()._other_origins()
        if "vectors" in (arrays := self._numbers()):
            yield origin_of(arrays | {"vectors": halve_untrained(arrays["vectors"], self.seed)})

    def _entries(self) -> Entries:
        return super()._entries() | self.weights.tree_arrays(counts_of(self.wv))

    def _store(self) -> State:
        info, arrays = super()._store()
        totals = {"corpus_count": self.corpus_count, "corpus_total_words": self.corpus_total_words}
        return info | totals | {"run_start": self._run_start}, arrays

    def _restore_weights(self, info: Info, arrays: Entries) -> None:
        self.corpus_count = info["corpus_count"]
        self.corpus_total_words = info["corpus_total_words"]
        self._run_start = int(info["run_start"])
        self.weights.restore(arrays, counts_of(self.wv), self.settings.target_size)

    def __getitem__(self, key: Any) -> Any:
        raise BadType("a model cannot be indexed, since gensim 4", "use model.wv[word]")

    def __contains__(self, key: Any) -> bool:
        raise BadType("a model does not hold words, since gensim 4", "use `word in model.wv`")

    __iter__ = None  # or else __getitem__ would make it look iterable

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            if isinstance(found := getattr(type(self), name, None), property):
                return found.fget(self)  # it raised an AttributeError, which says why
            raise gensim_names.missing_attribute(type(self).__name__, name)
