"""Word2Vec: skip-gram and CBOW, under gensim's names."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from wordvec.base import checks
from wordvec.base.keys import Key, is_key
from wordvec.corpus import Corpus
from wordvec.corpus.tables import Columns
from wordvec.errors import BadValue, UnknownKey
from wordvec.io import container
from wordvec.io.paths import StrPath
from wordvec.models.word2vec import gensim_names, limits, predict
from wordvec.models.word2vec.cluster import SgdClusterJob
from wordvec.models.word2vec.job import MatchedText, SgdJob
from wordvec.models.word2vec.settings import Word2VecSettings
from wordvec.models.word2vec.weights import Word2VecWeights, halve_untrained, random_rows
from wordvec.search import neighbours
from wordvec.sgd.kernel import Kernel
from wordvec.sgd.tables import Tables
from wordvec.text import TextOptions
from wordvec.training.callbacks import CallbackAny2Vec
from wordvec.training.checkpoint import origin_of
from wordvec.training.cluster import together
from wordvec.training.model import Model
from wordvec.training.options import RunOptions
from wordvec.training.pretrained import Mask, copy_pretrained
from wordvec.training.reading import one_source
from wordvec.training.vocabulary import (
    Addition,
    add_to,
    addition_to,
    counts_of,
    dense_rows,
    rows_in,
    vectors_like,
)
from wordvec.training.weights import Arrays, Role
from wordvec.vectors import KeyedVectors


class Word2Vec(Model[Word2VecSettings, Word2VecWeights]):
    """Word vectors learnt by predicting words from their neighbours.

    Given text (a path, paths, a Corpus, or any iterable of token lists or lines), the constructor
    trains on it. Without, it waits for `build_vocab` and `train`, which then take its
    `pretrained`, `freeze`, `callbacks` and the like as their defaults. The keywords and their
    defaults are gensim's; docs/training.md describes them all.

    Attributes:
        wv: the word vectors.
        comm: the mpi4py communicator whose ranks train together (docs/clusters.md), or None.
        history: one record an epoch, with its `loss`.
    """

    _KIND, _SETTINGS = "word2vec", Word2VecSettings

    corpus_count = corpus_total_words = 0
    _loss_offset = 0.0

    def __init__(
        self,
        sentences: Any = None,
        corpus_file: StrPath | None = None,
        vector_size: int = 100,
        *,
        alpha: float = 0.025,
        window: int | None = 5,
        min_count: int = 5,
        max_vocab_size: int | None = None,
        sample: float = 1e-3,
        seed: int = 1,
        workers: int | None = None,
        min_alpha: float = 0.0001,
        sg: int = 0,
        hs: int = 0,
        negative: int = 5,
        ns_exponent: float = 0.75,
        cbow_mean: int = 1,
        epochs: int = 5,
        max_final_vocab: int | None = None,
        shrink_windows: bool = True,
        shared_negatives: bool = False,
        batched: bool = False,
        softmax: bool = False,
        tokens: Any = "whitespace",
        encoding: str = "utf-8",
        errors: str = "strict",
        column: Columns | None = None,
        phrases: Any = None,
        folder: StrPath | None = None,
        pretrained: KeyedVectors | StrPath | None = None,
        freeze: Iterable[Key] | None = None,
        held_out: Any = None,
        callbacks: Iterable[CallbackAny2Vec] = (),
        progress: bool = False,
        checkpoint: StrPath | None = None,
        checkpoint_seconds: float = 600.0,
        n_iter_no_change: int | None = None,
        tol: float = 1e-4,
        comm: Any = None,
        **gensim_keywords: Any,
    ) -> None:
        settings = self._SETTINGS(
            vector_size=vector_size,
            alpha=alpha,
            window=window,
            min_count=min_count,
            max_vocab_size=max_vocab_size,
            sample=sample,
            seed=seed,
            workers=workers,
            min_alpha=min_alpha,
            sg=sg,
            hs=hs,
            negative=negative,
            ns_exponent=ns_exponent,
            cbow_mean=cbow_mean,
            epochs=epochs,
            max_final_vocab=max_final_vocab,
            shrink_windows=shrink_windows,
            shared_negatives=shared_negatives,
            batched=batched,
            softmax=softmax,
            # A subclass's own settings.
            **{n: gensim_keywords.pop(n) for n in self._SETTINGS.rules() if n in gensim_keywords},
        )
        options = RunOptions(
            pretrained=pretrained,
            freeze=freeze,
            held_out=held_out,
            callbacks=callbacks,
            progress=progress,
            checkpoint=checkpoint,
            checkpoint_seconds=checkpoint_seconds,
            n_iter_no_change=n_iter_no_change,
            tol=tol,
        )
        with together(comm) as cluster:
            gensim_names.check_keywords(Word2Vec.__init__, gensim_keywords)
            source = one_source(sentences, corpus_file, optional=True)
            text_options = TextOptions(tokens, encoding, errors, column, phrases, folder)
            self._construct(settings, text_options, options, cluster, source, comm)

    def build_vocab(
        self,
        corpus_iterable: Any = None,
        corpus_file: StrPath | None = None,
        update: bool = False,
        *,
        pretrained: KeyedVectors | StrPath | None = None,
        progress: bool | None = None,
        **gensim_keywords: Any,
    ) -> None:
        """Give the text's words their starting vectors: random ones, or those of `pretrained`.

        With `update=True`, known words keep their rows and vectors, and add to their counts.
        """
        options = self._options.changed(pretrained=pretrained, progress=progress)
        with together(self.comm) as cluster:
            min_count = gensim_keywords.pop("min_count", None)
            gensim_names.check_keywords(Word2Vec.build_vocab, gensim_keywords)
            source = one_source(corpus_iterable, corpus_file)
            self._build_vocab(cluster, source, update, options, min_count=min_count)

    def train(
        self,
        corpus_iterable: Any = None,
        corpus_file: StrPath | None = None,
        *,
        epochs: int | None = None,
        start_alpha: float | None = None,
        end_alpha: float | None = None,
        freeze: Iterable[Key] | None = None,
        held_out: Any = None,
        callbacks: Iterable[CallbackAny2Vec] | None = None,
        progress: bool | None = None,
        checkpoint: StrPath | None = None,
        checkpoint_seconds: float | None = None,
        n_iter_no_change: int | None = None,
        tol: float | None = None,
        **gensim_keywords: Any,
    ) -> tuple[int, int]:
        """Train on the text's known words. The learning rate decays from `alpha` to `min_alpha`.

        `epochs`, `start_alpha` and `end_alpha` become the model's settings. Returns how many
        known words, and how many words in all, were read over the epochs.
        """
        options = self._options.changed(
            freeze=freeze,
            held_out=held_out,
            callbacks=callbacks,
            progress=progress,
            checkpoint=checkpoint,
            checkpoint_seconds=checkpoint_seconds,
            n_iter_no_change=n_iter_no_change,
            tol=tol,
        )
        with together(self.comm) as cluster:
            gensim_names.check_keywords(Word2Vec.train, gensim_keywords)
            source = one_source(corpus_iterable, corpus_file)
            finished, corpus = self._train(
                cluster, source, options, epochs=epochs, alpha=start_alpha, min_alpha=end_alpha
            )
        return sum(epoch.words for epoch in finished), corpus.total_words * len(finished)

    def _new_weights(self) -> Word2VecWeights:
        return Word2VecWeights()

    def _add_words(
        self, data: Corpus, settings: Word2VecSettings, pretrained: Any, update: bool
    ) -> list[Key]:
        added = addition_to(self.wv if update else None, data.encoded, settings)
        limits.check_memory(settings, (len(self.wv) if update else 0) + len(added.keys))
        copied = self._add_inputs(added, settings, pretrained, update)
        if update:
            self.weights.rebuild_tree(counts_of(self.wv))
        else:
            self.weights = self._new_weights()
        self._match_weights(settings)
        self.corpus_count, self.corpus_total_words = data.total_lines, data.total_words
        return [added.keys[row] for row in copied]

    def _add_inputs(
        self, added: Addition, settings: Word2VecSettings, pretrained: Any, update: bool
    ) -> list[int]:
        """Give `wv` the new words. Return which of them start from pretrained vectors."""
        known = len(self.wv) if update else 0
        rows = random_rows(len(added.keys), settings.vector_size, settings.seed, known)
        copied = copy_pretrained(pretrained, added.keys, rows.view, optional=update)
        add_to(self.wv, added, rows, update)
        return copied

    def _match_weights(self, settings: Word2VecSettings) -> None:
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
        weights.fit(counts_of(self.wv), settings, settings.target_size)

    def _hold_inputs(self, settings: Word2VecSettings) -> None:
        self.weights.hold("vectors", Role.INPUT, dense_rows(self.wv))

    def _kernel_maker(self, tables: Tables, frozen: Mask | None) -> Callable[..., Kernel]:
        """What makes the kernel from the padded matrices and a seed."""
        return partial(Kernel, tables, frozen=frozen)

    def _job(
        self,
        data: Corpus,
        settings: Word2VecSettings,
        options: RunOptions,
        frozen: Mask | None,
        cluster: Any,
    ) -> SgdJob:
        if hasattr(self.wv, "vectors_lockf"):
            raise BadValue("gensim's wv.vectors_lockf has no effect; delete it and pass freeze=")
        limits.check_memory(settings, len(self.wv))
        text = self._matched(data, "the corpus", "call build_vocab(update=True) first")
        held_out = None
        if options.held_out is not None:
            held_out = self._matched(options.held_out, "held_out", "give other text")
        vocabulary = self.wv.vocabulary
        tables = self.weights.tables(counts_of(self.wv), (vocabulary, vocabulary.version), settings)
        if settings.softmax:
            limits.warn_of_slow_softmax(settings, tables, text)
        make_job = partial(SgdClusterJob, cluster, tables.words) if cluster else SgdJob
        return make_job(self.weights, settings, self._kernel_maker(tables, frozen), text, held_out)

    def _matched(self, corpus: Corpus, name: str, cure: str) -> MatchedText:
        lookup = rows_in(self.wv, corpus.encoded)
        if not (lookup >= 0).any():
            raise BadValue(f"no word of {name} is in the model's vocabulary", cure)
        return MatchedText(corpus.encoded, lookup)

    def _other_origins(self) -> Iterator[str | None]:
        yield from super()._other_origins()
        if "vectors" in (arrays := self._arrays()):
            yield origin_of(arrays | {"vectors": halve_untrained(arrays["vectors"], self.seed)})

    def _run_begins(self, first_epoch: int) -> None:
        self._run_start, self._loss_offset = first_epoch, 0.0

    @property
    def output_vectors(self) -> KeyedVectors:
        """Output embeddings (gensim's `syn1neg`). `wv` has the input embeddings."""
        self._align()
        if not self.settings.has_outputs:
            raise BadValue(
                "hierarchical softmax has weights for tree nodes, not for words; "
                "train with negative=5 or softmax=True to get output vectors"
            )
        outputs = self.weights.matrices.get("outputs")
        return vectors_like(self.wv, self.wv.vectors if outputs is None else outputs.plain())

    def predict_output_word(
        self, context_words_list: Iterable[Key] | Key, topn: int = 10
    ) -> list[tuple[Any, float]]:
        """The likeliest centre words for a context (CBOW), or contexts for a word (skip-gram).

        Each comes with its probability. Unknown words in the context are passed over.
        """
        topn = checks.integer("topn", topn, 0)
        context: Any = context_words_list
        words = [context] if is_key(context) else list(context)
        known = [word for word in words if self.wv.vocabulary.row(word) is not None]
        if not known:
            raise UnknownKey(f"none of {words[:10]!r} is in the vocabulary; give a known word")
        self._align()
        hidden, matrices = self.wv[known].sum(axis=0, dtype=np.float32), self.weights.matrices
        if self.settings.sg or self.settings.cbow_mean:
            hidden /= len(known)
        if self.settings.has_outputs or self.weights.tree is None:
            chances = predict.softmax_probabilities(hidden, matrices["outputs"].view)
        else:
            chances = predict.tree_probabilities(hidden, matrices["nodes"].view, self.weights.tree)
        rows = neighbours.best(chances, topn)
        return [(self.wv.index_to_key[row], float(chances[row])) for row in rows]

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

    def _info(self) -> dict[str, Any]:
        return super()._info() | {
            "corpus_count": self.corpus_count,
            "corpus_total_words": self.corpus_total_words,
            "run_start": self._run_start,
        }

    def _arrays(self) -> Arrays:
        return super()._arrays() | self.weights.tree_arrays(counts_of(self.wv))

    def _version(self) -> int:
        return max(super()._version(), 2 if self.weights.tree_arrays(counts_of(self.wv)) else 1)

    def _restore(self, stored: container.Stored) -> None:
        super()._restore(stored)
        self.corpus_count = stored.info["corpus_count"]
        self.corpus_total_words = stored.info["corpus_total_words"]
        self._run_start = int(stored.info["run_start"])
        self.weights.restore(stored.arrays, counts_of(self.wv), self.settings.target_size)

    def _migrate(self, state: dict[str, Any]) -> None:
        super()._migrate(state)
        for name in ("outputs", "nodes"):  # either may lack words that were added to wv
            if (matrix := state.pop(f"_{name}")) is not None:
                counts = counts_of(self.wv)[: len(matrix) + (name == "nodes")]
                self.weights.restore({name: matrix}, counts, matrix.shape[1])

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            raise gensim_names.missing_attribute(type(self).__name__, name)
