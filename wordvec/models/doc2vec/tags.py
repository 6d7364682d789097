"""The tags of a text's documents, and their rows in a model."""

import math
from array import array
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from wordvec.base import machine
from wordvec.base.keys import Key, is_key, plain_key
from wordvec.base.rows import row_stride
from wordvec.errors import BadType, BadValue
from wordvec.text.corpus.corpus import Corpus
from wordvec.training.cpu.limits import KEY_BYTES
from wordvec.training.sgd.weights import SgdWeights
from wordvec.training.vocabulary import VocabularySource

TAGS = "dv."  # before the names of the tags' arrays in a file


@dataclass(frozen=True)
class Tags:
    """Document i has the tags keys[n], for each n in numbers[offsets[i] : offsets[i + 1]].

    With `integers_first`, integers from 0 up get the first rows, in order. So the tags 0 to n - 1
    are their own rows, as in gensim.
    """

    keys: Sequence[Key]  # distinct, in order of first appearance
    numbers: NDArray[np.int32]
    offsets: NDArray[np.int64]
    integers_first: bool = False

    @classmethod
    def of(cls, documents: Iterable[Any], integers_first: bool) -> Self:
        """From each document's tag, list of tags, or None."""
        known: dict[Key, int] = {}
        numbers, offsets = array("i"), array("q", [0])
        for given in documents:
            for tag in _listed(given):
                key = tag if type(tag) in (str, int) else plain_key(tag)
                numbers.append(known.setdefault(key, len(known)))
            offsets.append(len(numbers))
        return cls(
            list(known), np.array(numbers, np.int32), np.array(offsets, np.int64), integers_first
        )

    @classmethod
    def numbered(cls, first: int, documents: int) -> Self:
        offsets = np.arange(documents + 1)
        return cls(range(first, first + documents), offsets[:-1].astype(np.int32), offsets)

    def first_number(self) -> int | None:
        """The first tag, if the documents are just numbered on from it."""
        first, length = next(iter(self.keys), None), len(self.offsets) - 1
        if not isinstance(first, int) or (np.diff(self.offsets) != 1).any():
            return None
        return first if list(self.keys) == list(range(first, first + length)) else None

    def rows_in(self, index: Mapping[Key, int]) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        """The rows of the documents' tags, and each document's offset among them."""
        if unknown := [key for key in self.keys if key not in index]:
            raise BadValue(
                f"the model has no vector for {len(unknown):,} of the tags, such as {unknown[0]!r}",
                "add them with build_vocab(documents, update=True) first",
            )
        return np.array([index[key] for key in self.keys], np.int32)[self.numbers], self.offsets


class TaggedCorpus(Corpus):
    """One line for each document. `tags` is None if the source had none."""

    tags: Tags | None


def _listed(tags: Any) -> Iterable[Any]:
    """A string is one tag, not one for each of its letters."""
    if type(tags) is list:
        return tags
    if tags is None or is_key(tags):
        return () if tags is None else (tags,)
    if isinstance(tags, bytes) or not isinstance(tags, Iterable):
        raise BadType(
            f"a tag must be a string or an integer, not {tags!r}", "convert it with str()"
        )
    return tags


@dataclass(frozen=True)
class Numbering:
    """The numbers that a model has given to documents without tags, or that they came with.

    `firsts` has the number of each such text's first document, by the text's digest. So `train`
    finds the rows that `build_vocab` added for it.
    """

    firsts: dict[str, int] = field(default_factory=dict)

    def for_vocabulary(self, text: VocabularySource, known: Mapping[Key, int]) -> tuple[Tags, Self]:
        """The text's tags. A new text's numbers start at the next row, if they can."""
        if not isinstance(text, TaggedCorpus):  # words with their counts, and no documents
            return Tags.numbered(0, 0), self
        if text.tags is not None and text.tags.first_number() is None:
            return text.tags, self
        digest, length = text.encoded.digest(), len(text)
        first = text.tags.first_number() if text.tags else self.firsts.get(digest)
        if first is None:
            starts = count(len(known), length)
            first = next(n for n in starts if known.keys().isdisjoint(range(n, n + length)))
        return Tags.numbered(first, length), type(self)(self.firsts | {digest: first})

    def for_training(self, text: TaggedCorpus, known: Mapping[Key, int]) -> Tags:
        """The text's own tags, or the numbers that `for_vocabulary` gave its documents."""
        if text.tags is not None:
            return text.tags
        if not self.firsts and len(text) == len(known):  # gensim's files, for one, note no text
            return Tags.numbered(0, len(text))
        if (first := self.firsts.get(text.encoded.digest())) is None:
            raise BadValue(
                "these documents have no tags, and build_vocab has not seen them in this order",
                "give them vectors of their own with build_vocab(documents, update=True), or name "
                "those that they should train with TaggedDocument",
            )
        return Tags.numbered(first, len(text))


def new_keys(tags: Tags, known: Mapping[Key, int], size: int) -> list[Key]:
    """The keys that a model lacks, in the order of their rows."""
    new = [key for key in tags.keys if key not in known]
    rows = len(known) + len(new)
    machine.check_memory(
        rows * (4 * (row_stride(size) + size) + KEY_BYTES),
        f"a model of {rows:,} tags at vector_size={size:,}",
        "lower vector_size",
    )
    if tags.integers_first:
        new.sort(key=lambda key: key if isinstance(key, int) and key >= 0 else math.inf)
    return new


class Doc2VecWeights(SgdWeights):
    """The tags' rows are the matrix "extra", which the model's `dv` shares."""

    _FILE_NAMES: ClassVar = {"extra": TAGS + "vectors"}
