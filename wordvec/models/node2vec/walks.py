"""A graph's random walks, as the corpus that a model trains on."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from wordvec._native import walks as native
from wordvec.base.keys import pack_keys
from wordvec.base.parallel import in_order
from wordvec.base.progress import progress_bar
from wordvec.errors import BadValue, warn
from wordvec.io.paths import StrPath
from wordvec.models.node2vec.settings import Node2VecSettings
from wordvec.text.corpus.corpus import Corpus, is_ready_made
from wordvec.text.corpus.encoded import EncodedText
from wordvec.text.corpus.idfile import STEP, Ids
from wordvec.text.graphs.graph import Graph
from wordvec.text.graphs.reading import GraphSource, read_graph
from wordvec.text.options import TextOptions
from wordvec.text.tables.table import listed
from wordvec.training.cluster.ranks import Cluster
from wordvec.training.reading import CorpusReader


class GraphReader(CorpusReader):
    """Reads a graph as its walks. A Corpus is taken to be walks already."""

    def read(
        self,
        source: GraphSource,
        text: TextOptions,
        settings: Any,
        cluster: Cluster | None = None,
        *,
        progress: bool = False,
        is_held_out: bool = False,
    ) -> Any:
        if text.tokens != "whitespace" or text.phrases is not None:
            raise BadValue("tokens and phrases are for text, not for a graph", "leave them out")
        if self._ready_made(source) is None and not is_ready_made(source):
            read = partial(_graph_of, source, text, settings.directed, is_held_out)
            graph = self._once(source, is_held_out, read)
            source = walk(graph, settings, text.folder, progress)
        return super().read(source, TextOptions(folder=text.folder), settings, cluster)


def _graph_of(source: GraphSource, text: TextOptions, directed: bool, is_held_out: bool) -> Graph:
    graph = read_graph(source, directed, text.column, text.encoding, text.errors)
    is_linked = np.diff(graph.edges.indptr) > 0
    is_linked[graph.edges.indices] = True
    if not is_held_out and (alone := [graph.nodes[at] for at in np.flatnonzero(~is_linked)]):
        warn(
            f"{len(alone):,} of {len(graph.nodes):,} nodes have no edge to learn from, and so "
            f"keep their starting vectors: {listed(alone[:5])}"
        )
    return graph


def walk(
    graph: Graph, settings: Node2VecSettings, folder: StrPath | None, progress: bool = False
) -> Corpus:
    """In each round, a walk from every node, in a random order."""
    size, length, totals = len(graph.nodes), settings.walk_length, None
    offsets = graph.edges.indptr.astype(np.int64)
    neighbours = graph.edges.indices.astype(np.int32, copy=False).view(np.uint32)
    if graph.edges.dtype != bool:
        native.total_weights(offsets, graph.edges.data, totals := np.empty(len(neighbours)))
    plan = {"p": settings.p, "q": settings.q, "length": length, "seed": settings.seed}

    def batches() -> Iterator[tuple[int, Ids]]:
        shuffler = np.random.RandomState(np.random.PCG64(settings.seed))  # which never changes
        step = max(STEP // length, 1)
        for number in range(settings.num_walks):
            starts = shuffler.permutation(size).astype(np.uint32)
            yield from ((number, starts[at : at + step]) for at in range(0, size, step))

    def walked(batch: tuple[int, Ids]) -> tuple[int, Ids]:
        number, starts = batch
        ids, own = np.empty(len(starts) * (length + 1), np.uint32), plan | {"round": number}
        written = native.walk(offsets, neighbours, totals, graph.directed, own, starts, ids)
        return len(starts), ids[:written]

    def pieces() -> Iterator[Ids]:
        with progress_bar(progress, "walking", size * settings.num_walks, "walks") as bar:
            for walks, ids in in_order(walked, batches(), settings.workers):
                bar.update(walks)
                yield ids

    no_ids, words = np.empty(0, np.uint32), pack_keys(graph.nodes)
    blank = EncodedText(no_ids, np.zeros(size, np.int64), words, no_ids)
    return Corpus.of(blank.reencoded(pieces(), lambda: words, folder, settings.workers))
