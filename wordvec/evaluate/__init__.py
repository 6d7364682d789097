"""Scores on analogy questions, on word pairs that people rated, and on held-out sessions."""

from wordvec.evaluate.analogies import AnalogyReport, AnalogyScore, evaluate_analogies
from wordvec.evaluate.analogies import gensim_analogies as gensim_analogies
from wordvec.evaluate.pairs import PairReport, evaluate_pairs
from wordvec.evaluate.pairs import gensim_pairs as gensim_pairs
from wordvec.evaluate.sessions import NextItemReport, NextItemScore, evaluate_next_item

__all__ = [
    "AnalogyReport",
    "AnalogyScore",
    "NextItemReport",
    "NextItemScore",
    "PairReport",
    "evaluate_analogies",
    "evaluate_next_item",
    "evaluate_pairs",
]
