"""Node classification and link prediction, by the protocols of Grover and Leskovec (2016)."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordvec.base import checks, extras
from wordvec.base.display import Cells
from wordvec.base.keys import Key
from wordvec.errors import BadType, BadValue
from wordvec.evaluate.reports import Report
from wordvec.text.tables.cells import plain
from wordvec.text.tables.table import Columns, listed

Pairs = NDArray[np.int64]  # each is source * nodes + target

MOST_PAIRS = 100_000  # of each kind, in link prediction


@dataclass(frozen=True, kw_only=True, repr=False)
class NodeReport(Report):
    """How well vectors predict the labels of nodes.

    Attributes
    ----------
    macro_f1, micro_f1 : float
        The mean of the labels' F1, and the F1 of all predictions; each a mean over the splits.
    deviation : float
        The standard deviation of macro-F1 between the splits.
    nodes, labels, splits : int
        How many there were of each.
    """

    macro_f1: float
    micro_f1: float
    deviation: float
    nodes: int
    labels: int
    splits: int

    def _table(self) -> tuple[str, Cells]:
        caption = f"{self.nodes:,} nodes, {self.labels:,} labels; mean of {self.splits} splits"
        scores = [f"{score:.3f}" for score in (self.macro_f1, self.deviation, self.micro_f1)]
        return caption, [["macro-F1", "deviation", "micro-F1"], scores]


@dataclass(frozen=True, kw_only=True, repr=False)
class LinkReport(Report):
    """How well vectors tell hidden edges from pairs of nodes that have none.

    Attributes
    ----------
    auc : float
        The area under the ROC curve: 0.5 is chance, and 1 is perfect.
    common_neighbours : float
        The same for a baseline, which counts the neighbours that two nodes share.
    hidden, edges : int
        How many edges were hidden, and of how many.
    """

    auc: float
    common_neighbours: float
    hidden: int
    edges: int

    def _table(self) -> tuple[str, Cells]:
        scores = {"vectors": self.auc, "common neighbours": self.common_neighbours}
        rows = [[name, f"{auc:.3f}"] for name, auc in scores.items()]
        return f"{self.hidden:,} of {self.edges:,} edges hidden", [["", "AUC"], *rows]


def evaluate_node_classification(
    vectors: Any,
    labels: Mapping[Any, Any],
    *,
    train_share: float = 0.5,
    splits: int = 10,
    seed: int = 0,
) -> NodeReport:
    """Score node vectors by predicting labels. It needs scikit-learn.

    One-against-all logistic regression learns from some nodes, and predicts for each other node
    as many labels as it has.

    Parameters
    ----------
    vectors : KeyedVectors or Node2Vec
        It must have every labelled node.
    labels : dict or pandas Series
        Each node's label, or list of labels. Nodes with none are left out.
    train_share : float, default 0.5
        The share of the nodes to learn from.
    splits : int, default 10
        How many random splits to average.
    seed : int, default 0
        Of the splits.
    """
    if not hasattr(labels, "items"):
        raise BadType(f"labels must map nodes to labels, not be {labels!r:.60}", "give a dict")
    splits, random = checks.integer("splits", splits), _generator(seed)
    numbers: dict[Any, int] = {}
    owned: dict[Key, list[int]] = {}
    for node, given in labels.items():
        for label in cell if isinstance(cell := plain(given), list) else [cell]:
            if label is not None:
                owned.setdefault(node, []).append(numbers.setdefault(label, len(numbers)))
    cut = round(checks.number("train_share", train_share, 0, 1) * len(owned))
    if len(numbers) < 2 or not 0 < cut < len(owned):
        raise BadValue(
            f"{len(owned):,} nodes with {len(numbers):,} labels cannot be split by "
            f"train_share={train_share}",
            "give two labels or more, and nodes both to learn from and to test",
        )
    features, truth = _features(vectors, list(owned)), np.zeros((len(owned), len(numbers)), bool)
    for row, own in zip(truth, owned.values(), strict=True):
        row[own] = True
    macro, micro = [], []
    for _ in range(splits):
        train, test = np.split(random.permutation(len(owned)), [cut])
        known, unknown, wanted = features[train], features[test], truth[test]
        scores = np.column_stack([_regressed(known, y, unknown) for y in truth[train].T])
        predicted = (-scores).argsort(1).argsort(1) < wanted.sum(1, keepdims=True)
        right, named = 2 * (predicted & wanted).sum(0), predicted.sum(0) + wanted.sum(0)
        macro.append(np.mean(right[named > 0] / named[named > 0]))
        micro.append(right.sum() / named.sum())
    return NodeReport(
        macro_f1=float(np.mean(macro)), micro_f1=float(np.mean(micro)),
        deviation=float(np.std(macro)), nodes=len(owned), labels=len(numbers), splits=splits,
    )  # fmt: skip


def evaluate_link_prediction(
    train: Callable[[Any], Any],
    graph: Any,
    *,
    hidden_share: float = 0.5,
    directed: bool = False,
    column: Columns | None = None,
    encoding: str = "utf-8",
    seed: int = 0,
) -> LinkReport:
    """Hide some edges, train on the rest, and score the hidden ones. It needs scikit-learn.

    What was connected stays so. Logistic regression on the element-wise product of two nodes'
    vectors learns from the remaining edges and as many non-edges. It is scored on the hidden edges
    against as many other non-edges. Each of these four sets is cut to 100,000 pairs, at random.

    Parameters
    ----------
    train : callable
        Makes a model or vectors from a graph: `Node2Vec`, or ``lambda g: Node2Vec(g, q=2)``.
    graph : path, table, iterable of edges, NetworkX graph or SciPy sparse matrix
        The whole graph, as `Node2Vec` takes it.
    hidden_share : float, default 0.5
        The share of the edges to hide, as far as the graph stays connected.
    directed, column, encoding : optional
        How to read the graph, as in `Node2Vec`.
    seed : int, default 0
        Of the hidden edges and the non-edges.
    """
    from scipy import sparse
    from scipy.sparse.csgraph import minimum_spanning_tree

    from wordvec.text.graphs.graph import graph_of
    from wordvec.text.graphs.reading import read_graph

    if not callable(train):
        raise BadType(
            "trained vectors have seen the edges that are to be hidden",
            "give Node2Vec itself, or a function such as lambda graph: Node2Vec(graph, q=2)",
        )
    area = extras.require("sklearn.metrics", "sklearn").roc_auc_score
    share, random = checks.number("hidden_share", hidden_share, 0, 1), _generator(seed)
    whole = read_graph(graph, directed, column, encoding)
    size, edges = len(whole.nodes), (whole.edges if whole.directed else sparse.triu(whole.edges))
    edges = edges.tocoo()
    pairs, is_link = edges.row.astype(np.int64) * size + edges.col, edges.row != edges.col
    order = random.permutation(edges.nnz)
    forest = minimum_spanning_tree(
        sparse.csr_matrix((order + 1.0, (edges.row, edges.col)), edges.shape)
    )
    spare = np.flatnonzero(is_link & ~np.isin(order + 1.0, forest.data))
    hidden = random.permutation(spare)[: round(share * is_link.sum())]
    if not len(hidden):
        raise BadValue(
            "no edge can be hidden", "give a graph that has cycles, and a higher hidden_share"
        )
    kept = np.setdiff1d(np.arange(edges.nnz), hidden)
    rest = sparse.csr_array((edges.data[kept], (edges.row[kept], edges.col[kept])), edges.shape)
    remaining = graph_of(whole.nodes, rest, whole.directed)
    shown = pairs[random.permutation(kept[is_link[kept]])[:MOST_PAIRS]]
    sought = pairs[hidden[:MOST_PAIRS]]
    absent = _non_edges(pairs[is_link], size, len(shown) + len(sought), whole.directed, random)
    cut = min(max(len(absent) * len(shown) // (len(shown) + len(sought)), 1), len(absent) - 1)
    known = np.divmod(np.concatenate([shown, absent[:cut]]), size)
    unknown = np.divmod(np.concatenate([sought, absent[cut:]]), size)
    features = _features(train(remaining), whole.nodes)
    scores = _regressed(
        features[known[0]] * features[known[1]],
        np.arange(len(known[0])) < len(shown),
        features[unknown[0]] * features[unknown[1]],
    )
    near = (remaining.edges + remaining.edges.T).astype(bool)
    shared = [
        near[unknown[0][at : at + 1000]].multiply(near[unknown[1][at : at + 1000]]).sum(axis=1)
        for at in range(0, len(scores), 1000)
    ]
    truth = np.arange(len(scores)) < len(sought)
    return LinkReport(
        auc=float(area(truth, scores)),
        common_neighbours=float(area(truth, np.concatenate(shared))),
        hidden=len(hidden),
        edges=edges.nnz,
    )


def _generator(seed: int) -> np.random.Generator:
    return np.random.default_rng(checks.integer("seed", seed, 0))


def _features(vectors: Any, nodes: Sequence[Key]) -> NDArray[np.float64]:
    vectors = getattr(vectors, "wv", vectors)
    if keys := getattr(vectors, "vocabulary", None):  # a text file of vectors has "7" for 7
        nodes = [node if (row := keys.match(node)) is None else keys[row] for node in nodes]
    if missing := [node for node in nodes if node not in vectors]:
        raise BadValue(
            f"{len(missing):,} of {len(nodes):,} nodes have no vector: {listed(missing[:5])}",
            "leave them out, or spell them as the vectors do",
        )
    return np.array([vectors[node] for node in nodes], float)


def _regressed(known: NDArray[Any], truth: NDArray[np.bool_], unknown: NDArray[Any]) -> Any:
    """The log-odds that logistic regression gives the unknown rows."""
    if truth.all() or not truth.any():
        return np.full(len(unknown), np.inf if truth[0] else -np.inf)
    regression = extras.require("sklearn.linear_model", "sklearn").LogisticRegression
    return regression(solver="liblinear").fit(known, truth).decision_function(unknown)


def _non_edges(
    links: Pairs, size: int, wanted: int, directed: bool, random: np.random.Generator
) -> Pairs:
    """Distinct random pairs of two nodes without an edge: as many as are wanted, or all."""
    possible = size * (size - 1) // (1 if directed else 2)
    if (absent := possible - len(links)) < 2:
        raise BadValue("nearly every pair of nodes has an edge", "give a sparser graph")
    wanted, found = min(wanted, absent), np.empty(0, np.int64)
    while len(found) < wanted:
        ends = random.integers(size, size=(2, 2 * wanted * possible // absent + 100))
        sources, targets = ends if directed else np.sort(ends, axis=0)
        found = np.union1d(
            found, np.setdiff1d((sources * size + targets)[sources != targets], links)
        )
    return random.permutation(found)[:wanted]
