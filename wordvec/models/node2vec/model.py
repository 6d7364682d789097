"""Node2Vec: skip-gram over random walks."""

import inspect
from dataclasses import fields
from typing import Any

from wordvec.base.keys import Key
from wordvec.errors import BadType, warn
from wordvec.models.node2vec.settings import Node2VecSettings
from wordvec.models.node2vec.walks import GraphReader
from wordvec.models.word2vec.model import Word2Vec
from wordvec.text.corpus.corpus import Corpus
from wordvec.text.graphs.reading import GraphSource
from wordvec.text.options import TextOptions
from wordvec.training.options import RunOptions
from wordvec.training.parameters import Call
from wordvec.vectors.keyed import KeyedVectors

_RECORDS = (Node2VecSettings, TextOptions, RunOptions)
_RENAMED = {"dimensions": "vector_size", "sentences": "graph", "corpus_file": "graph"}


class Node2Vec(Word2Vec):
    """Vectors for the nodes of a graph, learnt by skip-gram from random walks (node2vec).

    It is a Word2Vec that takes a graph wherever that takes text: in the constructor, `build_vocab`,
    `train` and `held_out`. A Corpus is taken to be walks already.

    Parameters
    ----------
    graph : path, table, iterable of edges, NetworkX graph or SciPy sparse matrix, optional
        An edge is a source, a target and perhaps a weight. Nodes are strings or integers.
    vector_size : int, default 128
        Numbers in a vector.
    walk_length : int, default 80
        Nodes in a walk. One without outgoing edges ends it early.
    num_walks : int, default 10
        Walks from each node.
    p : float, default 1
        The return parameter: a step back to the previous node is weighted by 1 / p.
    q : float, default 1
        The in-out parameter: a step to a node that the previous one has no edge to is weighted by
        1 / q. With p = q = 1 the walks are DeepWalk's.
    window : int or None, default 10
        Nodes of context on each side. None is the whole walk.
    directed : bool, default False
        Follow edges only from source to target. A NetworkX graph's own type decides this.
    **keywords
        Those of `Word2Vec`, but by default with ``sg=1``, ``epochs=3`` and ``min_count=1``.
        `column` is ``[source, target]`` or ``[source, target, weight]``, by name or position.

    Examples
    --------
    >>> edges = [("ann", "bob"), ("bob", "cy"), ("cy", "ann"), ("di", "ed"), ("ed", "flo")]
    >>> model = Node2Vec(edges, vector_size=8, sample=0, workers=1)
    >>> bool(model.wv.similarity("ann", "bob") > model.wv.similarity("ann", "ed"))
    True
    """

    __module__ = "wordvec"
    _KIND, _SETTINGS, _READER = "node2vec", Node2VecSettings, GraphReader

    def __init__(
        self,
        graph: GraphSource = None,
        vector_size: int = 128,
        walk_length: int = 80,
        num_walks: int = 10,
        p: float = 1.0,
        q: float = 1.0,
        window: int | None = 10,
        directed: bool = False,
        **keywords: Any,
    ) -> None:
        arguments = self._defaults() | locals()
        for name in keywords.keys() & _RENAMED.keys():
            raise BadType(f"Node2Vec takes no {name}=", f"use {_RENAMED[name]}")
        for name in (keywords.keys() - {"null_word"}) & inspect.signature(
            Word2Vec
        ).parameters.keys():
            arguments[name] = keywords.pop(name)
        self._construct(graph, arguments, keywords)

    @classmethod
    def _defaults(cls) -> dict[str, Any]:
        return {one.name: one.default for record in _RECORDS for one in fields(record)}

    def _add_words(
        self, data: Any, settings: Any, pretrained: KeyedVectors | None, update: bool
    ) -> list[Key]:
        copied = super()._add_words(data, settings, pretrained, update)
        if not update and (lost := len(data.encoded.counts) - len(self.wv)) > 0:
            warn(f"min_count, max_final_vocab or trim_rule left {lost:,} nodes without a vector")
        return copied

    def walks(self, graph: GraphSource) -> Corpus:
        """The walks that this model takes on a graph. A seed gives the same on any threads.

        Parameters
        ----------
        graph : path, table, iterable of edges, NetworkX graph or SciPy sparse matrix
            As in the constructor.

        Returns
        -------
        Corpus
            A line for each walk. Any model can train on it.
        """
        return self._read(Call(graph, self.settings.checked(), self._options)).data
