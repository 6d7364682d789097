"""Word2Vec: skip-gram and CBOW, under gensim's names."""

from collections.abc import Iterable, Mapping
from typing import Any

from wordvec.base import checks, interrupts
from wordvec.base.docstrings import parameters_from
from wordvec.base.histories import DECAY
from wordvec.base.keys import Key
from wordvec.io.paths import StrPath
from wordvec.models.word2vec import new_items
from wordvec.models.word2vec.recommending import NextItems
from wordvec.models.word2vec.settings import Word2VecSettings
from wordvec.text.corpus.corpus import Corpus
from wordvec.text.options import GivenPhrases
from wordvec.text.reading import Source
from wordvec.text.tables.table import Columns
from wordvec.text.tokens import Tokens
from wordvec.training.callbacks import CallbackAny2Vec
from wordvec.training.cluster.ranks import Communicator
from wordvec.training.cpu.device import SgdDevice
from wordvec.training.sgd.settings import TrimRule
from wordvec.training.sgd.task import SgdTask
from wordvec.training.sgd.weights import SgdWeights
from wordvec.training.sgd_model import SgdModel
from wordvec.training.vocabulary import NotReady
from wordvec.vectors.keyed import KeyedVectors
from wordvec.vectors.queries.recommending import Request


@parameters_from(Corpus)
class Word2Vec(SgdModel[Word2VecSettings, SgdWeights]):
    """Word vectors learnt by predicting words from their neighbours: skip-gram and CBOW.

    Given text, the constructor trains on it. Without, it waits for `build_vocab` and `train`,
    which then take its `pretrained`, `freeze`, `callbacks` and the like as their defaults. The
    arguments up to `shrink_windows` are gensim's, in its order. The settings are attributes of the
    model, and all but `vector_size` may be changed between runs.

    Parameters
    ----------
    sentences : text, optional
        A path, a list of Paths, a folder, a Corpus, or any iterable of token lists or lines.
    corpus_file : str or Path, optional
        The text as a file, instead of `sentences`.
    vector_size : int, default 100
        Numbers in a vector, at most 65,536.
    alpha, min_alpha : float, default 0.025 and 0.0001
        The learning rate decays linearly from `alpha` to `min_alpha`.
    window : int or None, default 5
        Words of context on each side, within a line. None is the whole line.
    min_count : int, default 5
        Leave out words that occur less often.
    max_vocab_size : int, optional
        Bound the words held in memory while counting. It warns if counts are lost.
    sample : float, default 0.001
        Subsample words above about this share of the text; 0 keeps all. From 1 up it is a count.
    seed : int or None, default 1
        With ``workers=1`` or `deterministic`, the same seed gives the same bytes on the same kind
        of CPU. None draws one, which the model keeps.
    workers : int, optional
        Threads; by default all usable cores.
    sg : {0, 1}, default 0
        1 for skip-gram, 0 for CBOW.
    hs : {0, 1}, default 0
        Hierarchical softmax. With `negative` above 0, both objectives are trained.
    negative : int, default 5
        Negative samples for each prediction, at most 1,000.
    ns_exponent : float, default 0.75
        Negatives are drawn in proportion to count ** ns_exponent.
    cbow_mean : {0, 1}, default 1
        CBOW takes the mean of the context; 0 for its sum.
    epochs : int, default 5
        Passes over the text.
    trim_rule : callable, optional
        ``trim_rule(word, count, min_count)`` returns RULE_KEEP, RULE_DISCARD or RULE_DEFAULT, of
        `wordvec.utils`. It serves for one vocabulary, and is not kept.
    sorted_vocab : {0, 1}, default 1
        Rows are in order of frequency; with 0, of first appearance.
    callbacks : list of CallbackAny2Vec, default ()
        Called before and after the run, and each epoch.
    max_final_vocab : int, optional
        Keep exactly this many of the commonest words.
    shrink_windows : bool, default True
        Draw each word's window from 1 to `window`, so that near words count for more.
    hashfxn, null_word, batch_words, compute_loss, comment
        Ignored, for gensim, except that `null_word` must be 0. The loss is always computed.
    shared_negatives : bool, default False
        Skip-gram draws its negatives once a window.
    batched : bool, default False
        The fastest skip-gram: several words at once, as a matrix product.
    softmax : bool, default False
        The full softmax, for a few thousand words at most. `negative` is then not used.
    deterministic : bool, default False
        The same vectors for a seed on any number of `workers`, of which it uses at most 16.
        It takes longer.
    device : {"cpu", "cuda", "cuda:N"}, default "cpu"
        Train on the CPU, or on an NVIDIA GPU, which needs the "cuda" extra. No file keeps it.
    phrases : Phrases or path, optional
        Phrases to join in all text that the model reads. They are saved with it.
    folder : str or Path, optional
        Where temporary files go; by default the system's folder for them.
    pretrained : KeyedVectors or path, optional
        The text's words start from these vectors, where they have one.
    freeze : list of words or "pretrained", optional
        Words whose vectors do not change.
    held_out : text, optional
        Text whose loss is measured after each epoch.
    progress : bool, default False
        Show a bar, with the loss, on stderr.
    checkpoint : str or Path, optional
        Save the run here after each epoch and on Ctrl-C. The same call resumes it.
    checkpoint_seconds : float, default 600
        Time between checkpoints within an epoch.
    n_iter_no_change : int, optional
        Stop after so many epochs in a row that did not beat the best loss, held out if possible.
        With `held_out`, the model ends on the weights of its best epoch.
    tol : float, default 0.0001
        The least fall in loss that counts.
    comm : mpi4py communicator, optional
        Its ranks train one model together.
    **gensim_keywords
        Those that tune gensim's queues and logging are ignored. Any other raises a TypeError.

    Attributes
    ----------
    wv : KeyedVectors
        The word vectors.
    history : list
        One record an epoch, with its `loss`, `held_out_loss`, `alpha` and `seconds`.
    runs : list
        One record for each call that trained it: `version`, `seed`, `settings`, and the corpus's
        `words`, `lines` and `digest`.
    corpus_count, corpus_total_words : int
        The lines and words of the text that `build_vocab` last read.

    Examples
    --------
    >>> text = ["tea fills a cup", "coffee fills a cup", "hammers hit the nail"] * 300
    >>> model = Word2Vec(text, vector_size=16, sample=0, workers=1)
    >>> model.wv.most_similar("tea", topn=1)[0][0]
    'coffee'
    """

    __module__ = "wordvec"
    _KIND, _SETTINGS = "word2vec", Word2VecSettings

    def __init__(
        self,
        sentences: Source = None,
        corpus_file: StrPath | None = None,
        vector_size: int = 100,
        alpha: float = 0.025,
        window: int | None = 5,
        min_count: int = 5,
        max_vocab_size: int | None = None,
        sample: float = 1e-3,
        seed: int | None = 1,
        workers: int | None = None,
        min_alpha: float = 0.0001,
        sg: int = 0,
        hs: int = 0,
        negative: int = 5,
        ns_exponent: float = 0.75,
        cbow_mean: int = 1,
        hashfxn: object = hash,
        epochs: int = 5,
        null_word: int = 0,
        trim_rule: TrimRule | None = None,
        sorted_vocab: int = 1,
        batch_words: int = 10_000,
        compute_loss: bool = False,
        callbacks: Iterable[CallbackAny2Vec] = (),
        comment: object = None,
        max_final_vocab: int | None = None,
        shrink_windows: bool = True,
        *,
        shared_negatives: bool = False,
        batched: bool = False,
        softmax: bool = False,
        deterministic: bool = False,
        device: str = "cpu",
        tokens: Tokens = "whitespace",
        encoding: str = "utf-8",
        errors: str = "strict",
        column: Columns | None = None,
        phrases: GivenPhrases = None,
        folder: StrPath | None = None,
        pretrained: KeyedVectors | StrPath | None = None,
        freeze: Iterable[Key] | None = None,
        held_out: Source = None,
        progress: bool = False,
        checkpoint: StrPath | None = None,
        checkpoint_seconds: float = 600.0,
        n_iter_no_change: int | None = None,
        tol: float = 1e-4,
        comm: Communicator = None,
        **gensim_keywords: Any,
    ) -> None:
        self._construct(sentences, locals(), gensim_keywords | {"null_word": null_word})

    def recommend(
        self,
        histories: Iterable[Any],
        topn: int = 10,
        *,
        candidates: Iterable[Key] | None = None,
        exclude: Iterable[Any] | None = None,
        weights: Iterable[Any] | None = None,
        decay: float = DECAY,
        as_arrays: bool = False,
        progress: bool = False,
    ) -> Any:
        """The items likeliest to come after a history, but for those in it.

        The model predicts from the weighted mean of the history's input vectors. Unknown items are
        skipped; 7 and "7" are the same item, unless the model has both. For items that are merely
        similar, call `wv.recommend`.

        Parameters
        ----------
        histories : list of keys, or list of such lists
            One history or many, oldest item first, as lists, arrays or a pandas column.
        topn : int, default 10
            How many items to give for each.
        candidates : iterable of keys, optional
            Give only these items. See `wv.prepare_candidates`.
        exclude : list of keys, or list of such lists, optional
            Further items to leave out: of all the answers, or of each history's.
        weights : list of float, or list of such lists, optional
            A further factor for each item of `histories`. A negative one steers away.
        decay : float, default 0.7
            An item's weight is multiplied by this for each step back. 1 suits a basket, which has
            no order, and 0 uses the latest item alone.
        as_arrays : bool, default False
            Give (rows, scores): two arrays of `topn` columns, or as many as there are items. Where
            answers run out, the row is -1 and the score NaN.
        progress : bool, default False
            Show a progress bar.

        Returns
        -------
        list of (key, probability), or a list of those
            Best first. The probabilities are among all items, whichever are left out. A history
            without a known item gives an empty list.

        Examples
        --------
        >>> from wordvec import Word2Vec
        >>> sessions = [["tea", "cup"], ["coffee", "cup"], ["nail", "hammer"]] * 300
        >>> model = Word2Vec(sessions, vector_size=16, sg=1, sample=0, workers=1)
        >>> model.recommend(["tea"], topn=1)[0][0]
        'cup'
        """
        request, decay = Request(histories, weights, exclude), checks.number("decay", decay, 0, 1)
        with self.wv.vocabulary.lock:
            if not len(self.wv):
                raise NotReady("the model has no items yet", "train it on sessions first")
            count = min(checks.integer("topn", topn, 0), len(self.wv))
            self._align()
            predictor = NextItems(self.wv, self.weights, self.settings.checked(), decay)
            found = predictor.best(request, count, candidates, progress)
            return request.answer(self.wv, found, count, as_arrays)

    def add_items(
        self,
        descriptions: Mapping[Key, str | Iterable[Key]],
        *,
        tokens: Tokens = "words",
    ) -> list[Key]:
        """Give items that the model never saw vectors from their tags or text, and return them.

        A ridge regression learns, on the known items, to predict their input and output embeddings
        from TF-IDF of their descriptions. New items have a count of 0. Known ones do not change.

        Parameters
        ----------
        descriptions : dict or pandas.Series
            For known and new items alike, a text or a list of tags.
        tokens : {"words", "whitespace", "chinese", "sklearn"} or callable, default "words"
            How a text is split. Tags are taken as they are.

        Examples
        --------
        >>> from wordvec import Word2Vec
        >>> sessions = [["tea", "cup"], ["nail", "hammer"]] * 300
        >>> model = Word2Vec(sessions, vector_size=16, sg=1, sample=0, workers=1)
        >>> model.add_items({"tea": "A hot drink", "nail": "Steel", "cocoa": "A sweet drink"})
        ['cocoa']
        >>> model.recommend(["cocoa"], topn=1)[0][0]
        'cup'
        """
        described = new_items.terms_of(descriptions, tokens)
        with self.wv.vocabulary.lock:
            self._align(self._checked_settings())
            held = self.weights.matrices
            known = [held[name].view for name in ("vectors", "outputs") if name in held]
            items, vectors = new_items.predicted(described, self.wv.vocabulary, known)
            if items:
                with interrupts.held():
                    self.wv.add_vectors(items, vectors[0])
                    if vectors[1:]:
                        self.syn1neg[-len(items) :] = vectors[1]
        return items

    def _device(self, task: SgdTask, corpus: Corpus) -> SgdDevice:
        return SgdDevice(task)
