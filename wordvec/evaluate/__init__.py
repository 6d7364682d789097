"""Scores on analogy questions and on word pairs that people rated."""

from typing import Any, Protocol

from numpy.typing import NDArray

from wordvec.errors import BadType
from wordvec.evaluate.analogies import AnalogyReport, AnalogyScore, score_analogies
from wordvec.evaluate.analogies import gensim_analogies as gensim_analogies
from wordvec.evaluate.datasets import locate
from wordvec.evaluate.lexicon import RESTRICT_VOCAB
from wordvec.evaluate.pairs import PairReport, score_pairs
from wordvec.evaluate.pairs import gensim_pairs as gensim_pairs
from wordvec.evaluate.testsets import read_pairs, read_questions
from wordvec.io.paths import StrPath

__all__ = ["AnalogyReport", "AnalogyScore", "PairReport", "evaluate_analogies", "evaluate_pairs"]


class _Vectors(Protocol):
    @property
    def index_to_key(self) -> Any: ...
    @property
    def vectors(self) -> NDArray[Any]: ...


def _arrays(wv: _Vectors) -> tuple[Any, NDArray[Any]]:
    if not (hasattr(wv, "index_to_key") and hasattr(wv, "vectors")):
        raise BadType(
            f"expected word vectors, not {type(wv).__name__}; "
            "give model.wv or KeyedVectors.load(path)"
        )
    return wv.index_to_key, wv.vectors


def evaluate_analogies(
    wv: _Vectors,
    analogies: StrPath = "questions-words",
    *,
    method: str = "3cosadd",
    restrict_vocab: int | None = RESTRICT_VOCAB,
    case_insensitive: bool = True,
    encoding: str = "utf-8",
    progress: bool = False,
) -> AnalogyReport:
    """Answer the questions of a file or a public set, by "3cosadd" or "3cosmul".

    `wv` is anything with `index_to_key` and `vectors`. Only its first `restrict_vocab` words
    (None: all) count as known, and only they can be answers.
    """
    return score_analogies(
        *_arrays(wv),
        read_questions(locate(analogies, "analogies", "analogies=", progress=progress), encoding),
        method=method,
        restrict_vocab=restrict_vocab,
        case_insensitive=case_insensitive,
        progress=progress,
    )


def evaluate_pairs(
    wv: _Vectors,
    pairs: StrPath = "wordsim353",
    *,
    delimiter: str | None = None,
    restrict_vocab: int | None = RESTRICT_VOCAB,
    case_insensitive: bool = True,
    encoding: str = "utf-8",
    progress: bool = False,
) -> PairReport:
    """Correlate cosines with the ratings of a file or a public set.

    `wv` is anything with `index_to_key` and `vectors`. Only its first `restrict_vocab` words
    (None: all) count as known.
    """
    return score_pairs(
        *_arrays(wv),
        read_pairs(locate(pairs, "pairs", "pairs=", progress=progress), encoding, delimiter),
        restrict_vocab=restrict_vocab,
        case_insensitive=case_insensitive,
    )
