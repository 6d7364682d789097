"""Scores on analogy questions and on word pairs that people rated."""

from wordvec.evaluate.analogies import AnalogyReport, AnalogyScore, evaluate_analogies
from wordvec.evaluate.analogies import gensim_analogies as gensim_analogies
from wordvec.evaluate.pairs import PairReport, evaluate_pairs
from wordvec.evaluate.pairs import gensim_pairs as gensim_pairs

__all__ = ["AnalogyReport", "AnalogyScore", "PairReport", "evaluate_analogies", "evaluate_pairs"]
