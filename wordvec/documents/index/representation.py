"""What an index asks of a way to represent documents."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, Self, TypeVar

from wordvec.base.arrays import Array, Mask
from wordvec.base.keys import Key
from wordvec.documents.index.texts import Document
from wordvec.io.container import Info
from wordvec.io.storable import Entries, State
from wordvec.text.corpus.corpus import Corpus
from wordvec.text.tokens import Tokens

Block = TypeVar("Block")  # some documents, as one representation holds them. Only its caches change
Documents = list[Document] | Corpus  # as they were given, or split already
Arrays = Mapping[str, Array]
ScoredRows = tuple[Array, Array]  # rows of a block and their scores, in any order
Pairs = tuple[Array, Array, Array]  # rows, later rows, scores

ROUNDING = 1e-6  # by which a score may miss a threshold, so that copies reach a threshold of 1


@dataclass(frozen=True)
class Blocks(Generic[Block]):
    """All of an index's documents at one moment."""

    blocks: Sequence[Block]
    alive: Sequence[Mask]  # by block: the rows that were not removed
    cache: dict[str, Any] = field(default_factory=dict)  # of what depends on all of them
    allowed: Sequence[Mask] | None = None  # by block: those alive that a filter keeps
    filter_cache: dict[str, Any] = field(default_factory=dict, init=False)  # of what it decides

    @property
    def searched(self) -> Sequence[Mask]:
        """The rows that a search may give. Weights still come from all that are alive."""
        return self.allowed or self.alive

    def __iter__(self) -> Iterator[tuple[Block, Mask]]:
        return zip(self.blocks, self.alive, strict=True)


class Representation(ABC, Generic[Block]):
    """Turns documents into blocks, and scores those against queries. A higher score is nearer."""

    KIND: ClassVar[str]  # its name in a file
    # In a sum of scaled scores, beside the keywords' 1. From about 0.6 on, documents on the same
    # topic outrank the one that has the very words.
    WEIGHT: ClassVar[float] = 0.4
    reads_text = True
    passage_words: int | None = None  # if set, a block's rows are passages of at most so many
    tokens: Tokens | None = None  # how it splits text; None if it takes whole texts
    keeps_case = False  # whether it looks words up as they were written
    workers: int | None = None

    def __str__(self) -> str:
        return self.KIND

    def fitted(self, documents: Documents) -> Self:
        """This representation, or a copy that has learnt what it must from the first documents."""
        return self

    def version(self) -> Hashable:
        """A value that changes when the user trains or edits vectors that the blocks came from."""
        return None

    def has_token(self, held: Blocks[Block], token: Key) -> bool:
        """Whether the token would count for something in a query."""
        return False

    @abstractmethod
    def encode(self, documents: Documents) -> Block: ...

    @abstractmethod
    def merge(self, parts: Blocks[Block]) -> Block:
        """One block of the rows that are alive, in their order."""

    def prepare(self, block: Block) -> None:
        """Do now what the first search of a new block would otherwise wait for."""

    @abstractmethod
    def queries(self, documents: list[Document]) -> Any:
        """The documents, as `search` takes them."""

    def query_of(self, block: Block, rows: slice, document: Document) -> Any:
        """The same for one document of the index, which has these rows."""
        return self.queries([document])

    @abstractmethod
    def search(self, held: Blocks[Block], queries: Any, count: int) -> list[Sequence[ScoredRows]]:
        """For each query and block, the best `count` of the rows to be searched."""

    def whole(self, block: Block, firsts: Array, documents: Callable[[], Documents]) -> Block:
        """A block with a row for each document, from one with a row for each passage."""
        return self.encode(documents())

    @abstractmethod
    def pairs(self, block: Block, threshold: float) -> Iterator[Pairs]:
        """The pairs of rows that score `threshold` or more, some at a time."""

    @abstractmethod
    def state(self) -> State:
        """What a file or a pickle holds of the representation itself."""

    @classmethod
    @abstractmethod
    def restore(cls, info: Info, arrays: Entries, workers: int | None) -> Self: ...

    @abstractmethod
    def block_arrays(self, block: Block) -> Arrays: ...

    @abstractmethod
    def block_from(self, arrays: Arrays, documents: int) -> Block:
        """The inverse of `block_arrays`. Raises ValueError for arrays that disagree."""
