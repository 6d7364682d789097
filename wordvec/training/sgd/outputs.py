"""What a model's output weights predict. SgdModel offers the first two functions as methods."""

from collections.abc import Iterable
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from wordvec.base import checks
from wordvec.base.arrays import Indices
from wordvec.base.cosine import Floats
from wordvec.base.keys import Key, is_key
from wordvec.base.rows import Matrix
from wordvec.errors import UnknownKey
from wordvec.text.corpus.encoded import EncodedText
from wordvec.text.corpus.idfile import STEP
from wordvec.text.options import TextOptions
from wordvec.text.reading import Source
from wordvec.training.sgd.huffman import Tree
from wordvec.training.sgd.settings import SgdSettings
from wordvec.training.sgd.tables import KernelSettings
from wordvec.training.sgd.weights import SgdWeights
from wordvec.training.vocabulary import Lookup, NotReady, rows_in
from wordvec.vectors.keyed import KeyedVectors
from wordvec.vectors.search import neighbours

_BLOCK_CELLS = 1 << 21  # of the contexts, paths and scores of the words that are scored at once


class Predictor(Protocol):
    @property
    def wv(self) -> KeyedVectors: ...
    @property
    def weights(self) -> SgdWeights: ...
    @property
    def settings(self) -> SgdSettings: ...
    @property
    def text_options(self) -> TextOptions: ...
    def _align(self) -> None: ...


def predict_output_word(
    model: Predictor, /, context_words_list: Iterable[Key] | Key, topn: int = 10
) -> list[tuple[Any, float]]:
    """The likeliest centre words for a context (CBOW), or contexts for a word (skip-gram).

    Parameters
    ----------
    context_words_list : list of words, or a word
        The context. Unknown words are passed over; it is a KeyError if all are unknown.
    topn : int, default 10
        How many words to return.

    Returns
    -------
    list of (word, probability)
        Under negative sampling, the probabilities are a softmax of the scores, as in gensim.
    """
    topn = checks.integer("topn", topn, 0)
    context: Any = context_words_list
    words = [context] if is_key(context) else list(context)
    with model.wv.vocabulary.lock:
        known = [word for word in words if model.wv.vocabulary.row(word) is not None]
        if not known:
            raise UnknownKey(f"none of {words[:10]!r} is in the vocabulary; give a known word")
        settings = model.settings.checked()
        settings.check_words_predict()
        model._align()  # noqa: SLF001
        hidden = model.wv[known].sum(axis=0, dtype=np.float32)
        if settings.for_kernel(1).sg or settings.cbow_mean:
            hidden /= len(known)
        scores = logits(hidden, model.weights, settings).astype(np.float64)
    chances = np.exp(scores - scores.max())
    chances /= chances.sum()
    rows = neighbours.best(chances, topn)
    return [(model.wv.index_to_key[row], float(chances[row])) for row in rows]


def score(
    model: Predictor,
    /,
    sentences: Source,
    total_sentences: int | None = None,
    chunksize: int = 100,
    queue_factor: int = 2,
    report_delay: float = 1,
) -> NDArray[np.float32]:
    """The log-likelihood of each sentence. The model must have ``hs=1``.

    It is the sum, over the known words, of the log-probability of each given its context.
    Models that were trained on different classes of text can so classify a sentence.

    Parameters
    ----------
    sentences : text
        Any source that the constructor takes. An empty sentence scores 0.
    total_sentences : int, optional
        Return only the first so many scores. By default, all.
    chunksize, queue_factor, report_delay
        Ignored; for gensim.

    Examples
    --------
    >>> from wordvec import Word2Vec
    >>> text = ["the cat purrs", "a dog barks"] * 300
    >>> model = Word2Vec(text, vector_size=8, hs=1, negative=0, sample=0, workers=1)
    >>> usual, odd = model.score(["the cat purrs", "the dog purrs"])
    >>> bool(usual > odd)
    True
    """
    if total_sentences is not None:
        checks.integer("total_sentences", total_sentences, 0)
    settings = model.settings.checked()
    settings.check_words_predict()
    if not (settings.hs and len(model.wv)):
        cure = "train a Word2Vec with hs=1; for other objectives, held_out= gives a text's loss"
        raise NotReady("score needs a vocabulary and hierarchical softmax", cure)
    text = model.text_options.documents(sentences, workers=settings.workers).encoded
    with model.wv.vocabulary.lock:
        model._align()  # noqa: SLF001
        scores = line_scores(text, rows_in(model.wv, text), settings.for_kernel(1), model.weights)
    return scores[:total_sentences]


def logits(hidden: Matrix, weights: SgdWeights, settings: SgdSettings) -> Floats:
    """Every word's score, for one hidden vector or for each of several."""
    if settings.has_outputs or weights.tree is None:
        weights.check_trained("outputs")
        return hidden @ weights.matrices["outputs"].view.T
    weights.check_trained("nodes")
    nodes, tree = weights.matrices["nodes"].view, weights.tree
    return np.apply_along_axis(tree_log_probabilities, -1, hidden, nodes, tree)


def tree_log_probabilities(hidden: Matrix, nodes: Matrix, tree: Tree) -> NDArray[np.float64]:
    """The sum, along each word's path, of log sigmoid(score) at bit 0, and of -score's at 1."""
    if not len(tree.nodes):
        return np.zeros(1)
    scores = (nodes @ hidden).astype(np.float64)
    costs = np.logaddexp(0, [-scores, scores])  # -log P, by bit and node
    starts = tree.offsets[:-1].astype(np.intp)
    return -np.add.reduceat(costs[tree.bits, tree.nodes], starts)


def line_scores(
    text: EncodedText, lookup: Lookup, settings: KernelSettings, weights: SgdWeights
) -> NDArray[np.float32]:
    """For each line, the sum of log P(word | context) with full windows (Taddy, 2015)."""
    weights.check_trained("nodes")
    starts, nodes, tree = text.line_starts(), weights.matrices["nodes"].view, weights.tree
    assert tree is not None
    totals, first = np.zeros(len(starts) - 1), 0
    depth, size = int(np.diff(tree.offsets).max()), nodes.shape[1]
    while first < len(totals) and depth:  # whole lines, of about STEP words in all
        stop = max(int(np.searchsorted(starts, starts[first] + STEP, "right")) - 1, first + 1)
        ids = text.ids[starts[first] : starts[stop]]
        rows = np.append(lookup, -1)[np.minimum(ids, len(lookup))]  # a line's end is unknown too
        lines = np.repeat(np.arange(first, stop), np.diff(starts[first : stop + 1]))[rows >= 0]
        rows = rows[rows >= 0]
        longest = int(np.bincount(lines - first).max(initial=1))
        reach = min(settings.window or longest, longest)
        shifts = np.delete(np.arange(-reach, reach + 1), reach)
        block = max(_BLOCK_CELLS // ((2 * reach + depth) * (size + depth)), 1)
        for start in range(0, len(rows), block):
            centres = np.arange(start, min(start + block, len(rows)))
            places = centres[:, None] + shifts
            inside = places.clip(0, len(rows) - 1)
            used = (places == inside) & (lines[inside] == lines[centres, None])
            words, which = np.unique(rows[inside], return_inverse=True)
            hidden = weights.vectors_of("vectors", words)[which.reshape(inside.shape)]
            if not settings.sg:
                hidden = used[:, None].astype(np.float32) @ hidden
                if settings.cbow_mean:
                    hidden /= np.maximum(used.sum(axis=1), 1)[:, None, None]
                used = np.ones((len(centres), 1), bool)
            logs = _log_probabilities(hidden, rows[centres], nodes, tree)
            np.add.at(totals, lines[centres], (logs * used).sum(axis=1))
        first = stop
    return totals.astype(np.float32)


def _log_probabilities(hidden: Matrix, words: Indices, nodes: Matrix, tree: Tree) -> Matrix:
    """[word, context]: log P(word | each of its hidden vectors)."""
    starts, stops = tree.offsets[words, None], tree.offsets[words + 1, None]
    steps = starts + np.arange((stops - starts).max())
    on_path, steps = steps < stops, np.minimum(steps, stops - 1)
    scores = nodes[tree.nodes[steps]] @ hidden.transpose(0, 2, 1)
    costs = np.logaddexp(0, np.where(tree.bits[steps, None], scores, -scores))
    return -(costs * on_path[:, :, None]).sum(axis=1)
