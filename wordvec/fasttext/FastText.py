"""The functions of fastText's Python module, at the path where it defines them."""

from typing import Any

from wordvec.fasttext import autotune, reading
from wordvec.fasttext.args import (
    SUPERVISED,
    Args,
    bind,
    default_threads,
    in_fasttext_terms,
    names_up_to,
)
from wordvec.fasttext.binding import loss_name, model_name
from wordvec.fasttext.model import Model
from wordvec.io.paths import StrPath
from wordvec.vectors.subwords.hashing import spell

__all__ = [
    "BOW", "EOS", "EOW", "load_model", "loss_name", "model_name", "tokenize", "train_supervised",
    "train_unsupervised",
]  # fmt: skip

EOS = "</s>"  # the end of a line
BOW = "<"  # before a word, in its n-grams
EOW = ">"  # after it
_FastText = Model  # the original's name


def tokenize(text: str) -> list[str]:
    """Split `text` at ASCII white space and NUL, with </s> for each line end.

    Examples
    --------
    >>> tokenize("the cat\\nsat")
    ['the', 'cat', '</s>', 'sat']
    """
    tokens = reading.split(spell(text.replace("\n", f" {EOS} ")))
    return [token.decode("utf-8", "surrogateescape") for token in tokens]


@in_fasttext_terms()
def train_supervised(*values: Any, **keywords: Any) -> Model:
    """Train a classifier on a file with a text on each line, and its labels among its words.

    Give the parameters as `keywords`, or as `values` in this order.

    Parameters
    ----------
    input : str or Path
        The file, which may be compressed.
    lr : float, default 0.1
        Learning rate at the start.
    dim : int, default 100
        Size of the vectors.
    ws : int, default 5
        Only stored.
    epoch : int, default 5
        Passes over the text.
    minCount, minCountLabel : int, default 1 and 0
        Leave out words, and labels, that occur less often.
    minn, maxn : int, default 0
        Shortest and longest character n-gram.
    neg : int, default 5
        Negatives for each example, with the loss "ns".
    wordNgrams : int, default 1
        Longest word n-gram.
    loss : {"softmax", "hs", "ova", "ns"}, default "softmax"
        The objective.
    bucket : int, default 2,000,000
        Rows that the n-grams are hashed into.
    thread : int, default the usable cores less one
        Threads.
    lrUpdateRate, t : default 100 and 1e-4
        Only stored.
    label : str, default "__label__"
        What labels start with.
    verbose : int, default 2
        0 is silent, 1 sums up on stderr, 2 shows progress.
    pretrainedVectors : str or Path, optional
        A vector file of any format to start from.
    seed : int, default 0
        Random seed.
    autotuneValidationFile : str or Path, optional
        Search the settings that were not given for those that do best on this file.
    autotuneMetric : str, default "f1"
        Or "precisionAtRecall:PERCENT" or "recallAtPrecision:PERCENT"; each may end in ":LABEL".
        Or "macroF1", the mean of the labels' F1.
    autotunePredictions : int, default 1
        Labels to predict for each line.
    autotuneDuration : float, default 300
        Seconds to search.
    autotuneModelSize : str or int, optional
        Quantise to at most this size, such as "2M".

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("train.txt").write_text("__label__yes good\\n__label__no bad\\n" * 100)
    >>> train_supervised("train.txt", verbose=0).predict("good")[0]
    ('__label__yes',)
    """
    given = bind(names_up_to("autotuneModelSize"), values, keywords)
    if isinstance(size := given.get("autotuneModelSize"), int):
        given["autotuneModelSize"] = str(size)
    args = Args(**SUPERVISED | default_threads() | given).checked()
    classifier, best = autotune.train(args, given)
    return Model(classifier.file(), best)


@in_fasttext_terms()
def train_unsupervised(*values: Any, **keywords: Any) -> Model:
    """Train subword vectors on a text file.

    Give the parameters as `keywords`, or as `values` in this order.

    Parameters
    ----------
    input : str or Path
        The file, which may be compressed.
    model : {"skipgram", "cbow"}, default "skipgram"
        How words predict their neighbours.
    lr : float, default 0.05
        Learning rate at the start.
    dim : int, default 100
        Size of the vectors.
    ws : int, default 5
        Words of context on each side.
    epoch : int, default 5
        Passes over the text.
    minCount, minCountLabel : int, default 5 and 0
        Leave out words, and labels, that occur less often.
    minn, maxn : int, default 3 and 6
        Shortest and longest character n-gram.
    neg : int, default 5
        Negatives for each prediction, with the loss "ns".
    wordNgrams, lrUpdateRate : int, default 1 and 100
        Only stored.
    loss : {"ns", "hs", "softmax"}, default "ns"
        The objective.
    bucket : int, default 2,000,000
        Rows that the n-grams are hashed into.
    thread : int, default the usable cores less one
        Threads.
    t : float, default 1e-4
        Threshold of subsampling.
    label : str, default "__label__"
        What labels start with. They are listed, but not trained.
    verbose : int, default 2
        0 is silent, 1 sums up on stderr, 2 shows progress.
    pretrainedVectors : str or Path, optional
        A vector file of any format to start from.
    seed : int, default 0
        Random seed.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("text.txt").write_text("the cat sat\\n" * 100)
    >>> train_unsupervised("text.txt", dim=8, bucket=1000, verbose=0)["cats"].shape
    (8,)
    """
    from wordvec.fasttext import unsupervised  # imports every model, which predicting does not need

    first, *others = names_up_to("seed")
    given = bind([first, "model", *others], values, keywords)
    method = given.pop("model", "skipgram")
    args = Args(**default_threads() | given).checked()
    return Model(unsupervised.train(args, method), args)


def load_model(path: StrPath) -> Model:
    """Open a fastText model. The file is mapped rather than read.

    Parameters
    ----------
    path : str or Path
        A .bin or .ftz file, which may be compressed.
    """
    return Model(path)
