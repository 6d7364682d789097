"""Scores on analogy questions, word pairs that people rated, held-out sessions and graphs."""

from wordvec.evaluate.analogies import AnalogyReport, AnalogyScore, evaluate_analogies
from wordvec.evaluate.graphs import (
    LinkReport,
    NodeReport,
    evaluate_link_prediction,
    evaluate_node_classification,
)
from wordvec.evaluate.measures.association import WeatReport, weat
from wordvec.evaluate.measures.axes import AxisReport, semantic_axis
from wordvec.evaluate.measures.change import ChangeReport, semantic_change
from wordvec.evaluate.measures.resampling import BootstrapReport, Estimate, bootstrap
from wordvec.evaluate.measures.usage import ALaCarte, UsageReport, a_la_carte
from wordvec.evaluate.pairs import PairReport, evaluate_pairs
from wordvec.evaluate.search import SearchReport, SearchScore, evaluate_search
from wordvec.evaluate.sessions import NextItemReport, NextItemScore, evaluate_next_item

__all__ = [
    "ALaCarte",
    "AnalogyReport",
    "AnalogyScore",
    "AxisReport",
    "BootstrapReport",
    "ChangeReport",
    "Estimate",
    "LinkReport",
    "NextItemReport",
    "NextItemScore",
    "NodeReport",
    "PairReport",
    "SearchReport",
    "SearchScore",
    "UsageReport",
    "WeatReport",
    "a_la_carte",
    "bootstrap",
    "evaluate_analogies",
    "evaluate_link_prediction",
    "evaluate_next_item",
    "evaluate_node_classification",
    "evaluate_pairs",
    "evaluate_search",
    "semantic_axis",
    "semantic_change",
    "weat",
]
