"""Word2Vec: skip-gram and CBOW, under gensim's names."""

from collections.abc import Iterable
from dataclasses import fields
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from wordvec.base import checks, machine
from wordvec.base.keys import Key, is_key
from wordvec.base.rows import Matrix
from wordvec.errors import BadValue, UnknownKey, warn
from wordvec.io import container
from wordvec.io.paths import StrPath
from wordvec.models import training
from wordvec.models.callbacks import CallbackAny2Vec
from wordvec.models.pretrained import copy_pretrained, open_pretrained
from wordvec.models.stepwise import StepwiseModel, collective, one_source
from wordvec.models.vocabulary import Counts, counts_of, merged_vocabulary
from wordvec.models.word2vec import gensim_names, limits, predict
from wordvec.models.word2vec.cluster import Word2VecClusterJob
from wordvec.models.word2vec.job import Word2VecJob
from wordvec.models.word2vec.layout import closed_up, padded
from wordvec.models.word2vec.options import Options
from wordvec.search import neighbours
from wordvec.sgd.huffman import huffman_tree
from wordvec.sgd.kernel import randomize
from wordvec.vectors import KeyedVectors
from wordvec.vectors.files import from_arrays, to_arrays
from wordvec.vectors.vocabulary import Vocabulary


class Word2Vec(StepwiseModel, Options):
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

    _KIND = "word2vec"

    @collective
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
        softmax: bool = False,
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
        **gensim_keywords: Any,
    ) -> None:
        given = locals()
        gensim_names.check_keywords(Word2Vec.__init__, gensim_keywords)
        StepwiseModel.__init__(self)
        Options.__init__(self, **{field.name: given[field.name] for field in fields(Options)})
        self._check()
        self.wv = KeyedVectors(self.vector_size)
        self.corpus_count = self.corpus_total_words = 0
        self._outputs: Matrix | None = None
        self._nodes: Matrix | None = None
        self._run_start = 0  # where the latest run begins in the history
        self._loss_offset = 0.0
        self._set_up(given, self.vector_size)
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
        **gensim_keywords: Any,
    ) -> None:
        """Give the text's words their starting vectors: random ones, or those of `pretrained`.

        With `update=True`, known words keep their rows and vectors, and add to their counts.
        """
        self._check_idle()
        self._check(min_count=gensim_keywords.pop("min_count", None))
        gensim_names.check_keywords(Word2Vec.build_vocab, gensim_keywords)
        known = self._known_words(update)
        if known:
            self._check_vectors()
        size, least = self.vector_size, max(self.min_count, 1)
        start = open_pretrained(self._or_default("pretrained", pretrained), size)
        source = one_source(corpus_iterable, corpus_file)
        corpus = self._read(source, self._or_default("progress", progress))
        if known:
            keys, counts = merged_vocabulary(self.wv, corpus, least, self.max_final_vocab)
        else:
            keys, counts, _ = corpus.encoded.vocabulary(least, self.max_final_vocab)
        limits.check_memory(self, len(keys))

        inputs = padded(self.wv.vectors if known else None, len(keys), size)
        randomize(inputs[known:], size, self.seed, known)
        copied = None
        if start is not None:
            copied = copy_pretrained(start, keys[known:], inputs[known:], optional=known > 0)

        if not known:
            self._outputs = self._nodes = None
        elif self._nodes is not None and not _same_tree(counts_of(self.wv), counts):
            self._nodes = None  # a node's weights mean nothing once other words lie under it
        self.wv.vectors = closed_up(inputs, size)
        self.wv.vocabulary = Vocabulary(keys, counts)
        self.corpus_count, self.corpus_total_words = corpus.total_lines, corpus.total_words
        self._vocabulary_built(known, copied)

    @collective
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
        """Train on the text's known words, with a rate that falls from `alpha` to `min_alpha`.

        `epochs`, `start_alpha` and `end_alpha` become the model's settings. Returns how many
        known words, and how many words in all, were read over the epochs.
        """
        given = locals()
        gensim_names.check_keywords(Word2Vec.train, gensim_keywords)
        self._check_idle()
        self._check()
        options = self._checked_options(epochs=epochs, alpha=start_alpha, min_alpha=end_alpha)
        self._check_vectors()
        supervision, frozen = self._supervision(given), self._frozen(given)
        limits.check_memory(self, len(self.wv))
        held_out = self._held_out(given)
        corpus = self._read(one_source(corpus_iterable, corpus_file), supervision.progress)

        with self._training():
            work = self, options, corpus, held_out, frozen
            job = Word2VecClusterJob(self._cluster, *work) if self._cluster else Word2VecJob(*work)
            self._check(**options)
            self._run_start, self._loss_offset = len(self.history), 0.0
            try:
                finished = self._run(job, supervision)
            finally:
                # A callback may have kept views of rows.
                job.close(in_place=not supervision.callbacks)
        if finished and not any(epoch.predictions for epoch in finished):
            warn(
                "nothing was learnt, as no line kept two known words; "
                "give longer lines or more text, or set sample=0 and a lower min_count"
            )
        return sum(epoch.words for epoch in finished), corpus.total_words * len(finished)

    def _check_vectors(self) -> None:
        """`wv` is the user's to edit, so see that it still fits the rest of the model."""
        if not len(self.wv):
            raise BadValue("the model has no vocabulary yet; call build_vocab first")
        if hasattr(self.wv, "vectors_lockf"):
            raise BadValue("gensim's wv.vectors_lockf has no effect; delete it and pass freeze=")
        self._check_shapes()

    def _check_shapes(self) -> None:
        if len(self.wv) and self.wv.vector_size != self.vector_size:
            raise BadValue(
                f"vector_size is {self.vector_size} and the vectors have size "
                f"{self.wv.vector_size}; make a new Word2Vec to change it"
            )
        trained = [matrix for matrix in (self._outputs, self._nodes) if matrix is not None]
        if any(matrix.shape[1] != self.vector_size for matrix in trained):
            raise BadValue("model.wv has changed size; pass it as pretrained= to a new Word2Vec")
        if self._outputs is not None and len(self._outputs) > len(self.wv):
            raise BadValue("model.wv has lost words; pass it as pretrained= to a new Word2Vec")

    def _output_rows(self) -> Matrix:
        """A word that has not been trained yet has a row of zeros."""
        if self._outputs is None or len(self._outputs) < len(self.wv):
            size = self.vector_size
            self._outputs = closed_up(padded(self._outputs, len(self.wv), size), size)
        return self._outputs

    def _tree_nodes(self) -> Matrix:
        shape = max(len(self.wv) - 1, 1), self.vector_size
        if self._nodes is None or self._nodes.shape != shape:
            self._nodes = np.zeros(shape, np.float32)
        return self._nodes

    @property
    def output_vectors(self) -> KeyedVectors:
        """The vectors by which words are predicted; `wv` holds those by which they predict."""
        if not self._has_outputs():
            raise BadValue(
                "hierarchical softmax has weights for tree nodes, not for words; "
                "train with negative=5 or softmax=True to get output vectors"
            )
        keys = list(self.wv.index_to_key)
        return KeyedVectors.from_arrays(keys, self._output_rows(), counts_of(self.wv).copy())

    def predict_output_word(
        self, context_words_list: Iterable[Key] | Key, topn: int = 10
    ) -> list[tuple[Any, float]]:
        """The likeliest centre words for a context (CBOW), or contexts for a word (skip-gram).

        Each comes with its probability. Unknown words in the context are passed over.
        """
        topn = checks.integer("topn", topn, 0)
        context: Any = context_words_list
        words = [context] if is_key(context) else list(context)
        known = [row for row in map(self.wv.vocabulary.row, words) if row is not None]
        if not known:
            raise UnknownKey(f"none of {words[:10]!r} is in the vocabulary; give a known word")
        hidden = self.wv.vectors[known].sum(axis=0, dtype=np.float32)
        if self.sg or self.cbow_mean:
            hidden /= len(known)
        if self._has_outputs():
            chances = predict.softmax_probabilities(hidden, self._output_rows())
        else:
            chances = predict.tree_probabilities(hidden, self._tree_nodes(), counts_of(self.wv))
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

    def _contents(self) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        self._check_shapes()
        info = {
            "options": self._checked_options(),
            **self._text_info(),
            "corpus_count": self.corpus_count,
            "corpus_total_words": self.corpus_total_words,
            "run_start": self._run_start,
        }
        arrays = to_arrays(self.wv)
        if self._outputs is not None:
            arrays["outputs"] = self._output_rows()
        if self._nodes is not None:
            arrays["nodes"] = self._tree_nodes()
        return info, arrays

    def _restore(self, stored: container.Stored) -> None:
        info = stored.info
        Options.__init__(self, **info["options"])
        self._check(workers=min(self.workers, machine.usable_cores()))
        self._restore_text_info(stored)
        self.corpus_count, self.corpus_total_words = (
            info["corpus_count"],
            info["corpus_total_words"],
        )
        self._run_start, self._loss_offset = int(info["run_start"]), 0.0
        self.wv = KeyedVectors.from_parts(*from_arrays(stored.arrays))
        self._outputs, self._nodes = stored.arrays.get("outputs"), stored.arrays.get("nodes")
        for matrix, rows in [
            (self._outputs, len(self.wv)),
            (self._nodes, max(len(self.wv) - 1, 1)),
        ]:
            if matrix is not None and matrix.shape != (rows, self.wv.vector_size):
                raise ValueError("its matrices disagree")

    if not TYPE_CHECKING:  # or a type checker would accept any attribute

        def __getattr__(self, name: str) -> Any:
            raise gensim_names.missing_attribute(name)


def _same_tree(before: Counts, after: Counts) -> bool:
    if len(before) != len(after):
        return False
    parts: Iterable[Any] = zip(huffman_tree(before), huffman_tree(after), strict=True)
    return all(np.array_equal(old, new) for old, new in parts)
