"""gensim's scoring functions. Given as `scoring`, each stands for the formula built in."""

import inspect
import math

from wordvec.base import checks
from wordvec.base.docstrings import parameters_from
from wordvec.errors import BadValue
from wordvec.text.phrases.pairs import Scorer

SCORINGS = ("default", "npmi", "word2phrase")


def original_scorer(
    worda_count: float,
    wordb_count: float,
    bigram_count: float,
    len_vocab: float,
    min_count: float,
    corpus_word_count: float,
) -> float:
    """The "default" score of a pair of words, after Mikolov et al. (2013).

    Parameters
    ----------
    worda_count, wordb_count, bigram_count : int
        The counts of the two words, and of the pair.
    len_vocab : int
        The number of distinct words and pairs.
    min_count : int
        Taken off the pair's count.
    corpus_word_count : int
        Not used.
    """
    product = worda_count * wordb_count
    return (bigram_count - min_count) / product * len_vocab if product else -math.inf


@parameters_from(original_scorer)
def npmi_scorer(
    worda_count: float,
    wordb_count: float,
    bigram_count: float,
    len_vocab: float,
    min_count: float,
    corpus_word_count: float,
) -> float:
    """The "npmi" score: normalised pointwise mutual information, from -1 to 1.

    Parameters
    ----------
    len_vocab : int
        Not used.
    min_count : int
        A rarer pair scores minus infinity.
    corpus_word_count : int
        The number of words in the text.
    """
    if bigram_count < min_count or not worda_count * wordb_count * bigram_count:
        return -math.inf
    a, b, both = (count / corpus_word_count for count in (worda_count, wordb_count, bigram_count))
    return math.log(both / (a * b)) / -math.log(both)


FUNCTIONS: dict[str, Scorer] = {"default": original_scorer, "npmi": npmi_scorer}


def check_scoring(scoring: str | Scorer) -> str | Scorer:
    if not callable(scoring):
        return checks.choice("scoring", scoring, SCORINGS)
    keywords = inspect.signature(original_scorer).parameters
    try:
        inspect.signature(scoring).bind(**dict.fromkeys(keywords))
    except TypeError as error:
        raise BadValue(
            f"the scoring function must take the keywords {', '.join(keywords)}"
        ) from error
    return next((name for name, known in FUNCTIONS.items() if known is scoring), scoring)
