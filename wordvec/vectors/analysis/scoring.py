"""gensim's two evaluation methods, as thin layers over `wordvec.evaluate`."""

from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np

from wordvec.base import checks
from wordvec.base.docstrings import parameters_from
from wordvec.errors import BadValue
from wordvec.io.paths import StrPath

if TYPE_CHECKING:
    from wordvec.evaluate.lexicon import Vectors

_METHODS = {"most_similar": "3cosadd", "most_similar_cosmul": "3cosmul"}


def evaluate_word_analogies(
    wv: "Vectors",
    /,
    analogies: StrPath,
    restrict_vocab: int | None = 300_000,
    case_insensitive: bool = True,
    dummy4unknown: bool = False,
    similarity_function: str = "most_similar",
) -> tuple[float, list[dict[str, Any]]]:
    """The accuracy, and each section's correct and incorrect questions; the last holds all.

    Parameters
    ----------
    analogies : str or Path
        A file of questions, or a public set's name.
    restrict_vocab : int or None, default 300000
        Only so many of the first words count as known.
    case_insensitive : bool, default True
        Whether words match in any letter case.
    dummy4unknown : bool, default False
        Count a question with an unknown word as wrong.
    similarity_function : str, default "most_similar"
        Or "most_similar_cosmul", for 3CosMul.
    """
    from wordvec.evaluate.analogies import marked  # slow to import, and rarely needed
    from wordvec.evaluate.lexicon import Lexicon

    method = _METHODS[checks.choice("similarity_function", similarity_function, _METHODS)]
    lexicon = Lexicon(wv, restrict_vocab, case_insensitive)
    total: dict[str, Any] = {"section": "Total accuracy", "correct": [], "incorrect": []}
    results = []
    for section, covered, correct in zip(
        *marked(lexicon, analogies, method, skip=True), strict=True
    ):
        result: dict[str, Any] = {"section": section.name}
        wrong = ~correct if dummy4unknown else covered & ~correct
        for outcome, chosen in (("correct", correct), ("incorrect", wrong)):
            questions = compress(section.questions, chosen)
            result[outcome] = [tuple(map(lexicon.fold, question)) for question in questions]
            total[outcome] += result[outcome]
        results.append(result)
    counted = len(total["correct"]) + len(total["incorrect"])
    return len(total["correct"]) / max(counted, 1), [*results, total]


@parameters_from(evaluate_word_analogies)
def evaluate_word_pairs(
    wv: "Vectors",
    /,
    pairs: StrPath,
    delimiter: str | None = None,
    encoding: str = "utf8",
    restrict_vocab: int | None = 300_000,
    case_insensitive: bool = True,
    dummy4unknown: bool = False,
) -> tuple[Any, Any, float]:
    """Pearson's and Spearman's results, and the percentage of pairs with an unknown word.

    Parameters
    ----------
    pairs : str or Path
        A file of rated pairs, or a public set's name.
    delimiter : str, optional
        What stands between the columns. Detected by default.
    encoding : str, default "utf8"
        The file's encoding.
    dummy4unknown : bool, default False
        Give a pair with an unknown word the cosine 0.
    """
    from scipy import stats

    from wordvec.evaluate import grids
    from wordvec.evaluate.lexicon import Lexicon
    from wordvec.evaluate.pairs import measured

    lexicon, name = Lexicon(wv, restrict_vocab, case_insensitive), grids.name_of(pairs)
    words, ratings, cosines, covered = measured(
        lexicon, pairs, encoding=encoding, delimiter=delimiter, skip=True
    )
    if not dummy4unknown:
        ratings, cosines = ratings[covered], cosines[covered]
    if len(ratings) < 2:
        raise BadValue(
            f"the vectors cover {covered.sum()} of the {len(covered):,} pairs in {name}, "
            "and a correlation needs 2; check the language, restrict_vocab and case_insensitive"
        )
    lexicon.warn_if_few(words, name)
    unknown = float(np.mean(~covered) * 100)
    return stats.pearsonr(ratings, cosines), stats.spearmanr(ratings, cosines), unknown
