"""A corpus of which each rank holds a share, under the vocabulary of the whole."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordvec._native import text as native
from wordvec.base.keys import PackedStrings
from wordvec.io.paths import StrPath
from wordvec.io.streams import head_of
from wordvec.text.corpus.corpus import Corpus, as_corpus, is_ready_made
from wordvec.text.corpus.encoded import EncodedText
from wordvec.text.corpus.idfile import IdFile, Ids, by_descending_count, ranks_of, steps
from wordvec.text.corpus.shares import check_shareable
from wordvec.text.files import TextFile
from wordvec.text.reading import Source
from wordvec.text.sources.items import files_named
from wordvec.training.cluster.ranks import Cluster

_SAME_TEXT = "give every rank the whole text, of which each reads its own share"


class Shard(Corpus):
    """The words, counts and totals are the whole text's. The ids and digest are this share's."""


def read_shard(
    cluster: Cluster, source: Source, join: Callable[[Corpus], Corpus] | None = None, **options: Any
) -> Shard:
    """`join` joins the phrases of this rank's share. `options` are those of `as_corpus`."""
    if is_ready_made(source):
        has_parts = False
    elif (files := files_named(source)) is not None:
        for file in files:
            check_shareable(file.name)
        source, has_parts = files, bool(files) and all(file.path for file in files)
    else:
        has_parts = isinstance(source, Sequence) and len(source) > 0
    if not has_parts or options.get("column") is not None:
        source = as_corpus(source, **options)  # mapped, or read whole
    cluster.check_same({"their text": _fingerprint(source)}, _SAME_TEXT)
    share = as_corpus(source, share=(cluster.rank, cluster.ranks), **options)
    return _renumbered(cluster, join(share) if join else share, options.get("folder"))


def _fingerprint(source: Any) -> object:
    """Cheap, and enough to notice ranks that were each given a text of their own."""
    if isinstance(source, Corpus):
        return source.encoded.digest()
    if isinstance(source[0], TextFile):
        paths = [file.path for file in source]
        return len(paths), sum(path.stat().st_size for path in paths), head_of(paths[0])
    ends = source[0], source[-1]
    return len(source), [line[:100] for line in ends if isinstance(line, str | list | tuple)]


class WordCounts:
    """Adds up shares' counts, which come in the order of the text."""

    def __init__(self) -> None:
        self._table = native.Encoder(False)
        self._counts = np.zeros(0, np.int64)

    def add(self, words: PackedStrings, counts: NDArray[np.int64]) -> Ids:
        """Take words in order of first appearance; return their places in the whole's order."""
        places = self._table.intern(*words)
        self._counts = np.pad(self._counts, (0, len(self._table) - len(self._counts)))
        self._counts[places] += counts
        return places

    def ranked(self) -> tuple[PackedStrings, NDArray[np.int64], NDArray[np.intp]]:
        """The words by descending count, their counts, and their places."""
        order = by_descending_count(self._counts)
        return PackedStrings(*self._table.words()).take(order), self._counts[order], order


def _renumbered(cluster: Cluster, share: Corpus, folder: StrPath | None) -> Shard:
    arrival = np.argsort(share.encoded.first)
    own: list[NDArray[Any]] = [*share.encoded.words.take(arrival), share.encoded.counts[arrival]]
    shapes = cluster.gather([len(array) for array in own])
    totals, places = WordCounts(), np.empty(0, np.uint32)
    for rank, lengths in enumerate(shapes):
        theirs = [np.empty(n, array.dtype) for n, array in zip(lengths, own, strict=True)]
        data, offsets, counts = arrays = own if rank == cluster.rank else theirs
        for array in arrays:
            cluster.broadcast(array, rank)
        added = totals.add(PackedStrings(data, offsets), counts)
        if rank == cluster.rank:
            places = added[share.encoded.first]
    words, counts, order = totals.ranked()
    mapping = ranks_of(order, len(order))[places]
    with IdFile(folder) as file:
        for ids in steps(share.encoded.ids):
            native.renumber(renumbered := ids.copy(), mapping)
            file.append(renumbered)
        encoded = EncodedText(
            file.mapped(), counts, words, order.astype(np.uint32), share.encoded.raw
        )
    encoded.total_lines = sum(cluster.gather(share.total_lines))
    return Shard.of(encoded)
