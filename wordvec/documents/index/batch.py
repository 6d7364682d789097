"""Documents on their way into an index, split once for all the representations that split alike."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from wordvec.base.arrays import Array
from wordvec.documents.index import passages
from wordvec.documents.index.representation import Documents, Representation
from wordvec.documents.index.texts import Document
from wordvec.text.corpus.corpus import Corpus
from wordvec.text.reading import ReadOptions
from wordvec.text.terms import in_lower_case
from wordvec.text.tokens import CHINESE, LOWERING


class Represented(NamedTuple):
    """Each has an entry for each representation."""

    fitted: tuple[Representation[Any], ...]
    versions: tuple[Hashable, ...]  # from before the blocks were made
    blocks: tuple[Any, ...]
    firsts: tuple[Array | None, ...]


def represented(
    documents: list[Document],
    representations: Sequence[Representation[Any]],
    ready: Mapping[int, Any],
) -> Represented:
    """`ready` has the blocks that need not be made, by their representations' places."""
    made = {
        at: (representations[at], representations[at].version(), ready[at], None) for at in ready
    }
    others = {at: one for at, one in enumerate(representations) if at not in ready}
    for size in dict.fromkeys(one.passage_words for one in others.values()):
        rows, firsts = documents, None
        if size:
            parts = [passages.split(document, size) for document in documents]
            rows, firsts = [row for own in parts for row in own], firsts_of([*map(len, parts)])
        alike = {at: one for at, one in others.items() if one.passage_words == size}
        for at, split in zip(alike, split_once(rows, [*alike.values()]), strict=True):
            fitted = alike[at].fitted(split)
            made[at] = fitted, fitted.version(), fitted.encode(split), firsts  # type: ignore[assignment]
    return Represented(*zip(*(made[at] for at in sorted(made)), strict=True))


def firsts_of(counts: Array | list[int]) -> Array | None:
    """Where each document's rows start, and the last one's end; None if each has one row."""
    firsts = np.append(0, np.cumsum(counts, dtype=np.int64))
    return None if firsts[-1] == len(counts) else firsts


def split_once(
    documents: list[Document], representations: Sequence[Representation[Any]]
) -> list[Documents]:
    """For each representation the documents as a Corpus, or as they are if it takes whole texts."""
    corpora: dict[tuple[Hashable, bool], Corpus] = {}

    def split_for(one: Representation[Any]) -> Documents:
        if one.tokens is None:
            return documents
        rule = id(one.tokens) if callable(one.tokens) else one.tokens
        key = rule, one.keeps_case and rule in LOWERING
        if key in corpora:
            return corpora[key]
        cased = corpora.get((rule, True))
        # jieba's cuts depend on case, and tokens that were given keep theirs.
        if cased is not None and cased.from_text and rule not in CHINESE:
            corpora[key] = in_lower_case(cased, one.workers)
        else:
            corpora[key] = ReadOptions(one.tokens).lines(
                documents, workers=one.workers, empty_lines=True, documents=True, keep_case=key[1]
            )
        return corpora[key]

    for one in representations:
        if one.keeps_case:
            split_for(one)
    return list(map(split_for, representations))
