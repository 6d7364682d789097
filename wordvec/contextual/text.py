"""Users' text, checked and turned into batches of token ids."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from wordvec.base import machine
from wordvec.base.arrays import Array
from wordvec.base.extras import require
from wordvec.base.locks import cached_property
from wordvec.contextual import folder
from wordvec.contextual.graph import Ids, first_line
from wordvec.errors import BadType, BadValue

Sentence = str | Sequence[str]
Framed = tuple[list[int], list[int]]  # token ids, the special ones included, and their types


def checked(name: str, text: object) -> str:
    if not isinstance(text, str):
        raise BadType(f"{name} must be a string, not {text!r:.60}; convert it or leave it out")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise BadValue(
            f"{name} holds an undecoded byte at character {error.start:,}; "
            "read it with its right encoding"
        ) from error
    return str(text)  # not NumPy's kind


def listed(name: str, items: object) -> list[Any]:
    """A lone string is a list of one."""
    if isinstance(items, str):
        return [items]
    if hasattr(items, "columns"):  # iterating would give their names
        raise BadType(f"{name} is a whole table; give the column that holds the text")
    if isinstance(items, bytes) or not isinstance(items, Iterable):
        raise BadType(f"{name} must be a string or a list, not {items!r:.60}")
    return list(items)


def words_of(name: str, sentence: Sentence) -> list[str]:
    """A string is split at whitespace; a list is taken as it is."""
    if isinstance(sentence, str):
        return checked(name, sentence).split()
    return [checked(f"a word of {name}", word) for word in listed(name, sentence)]


def split_sentences(sentences: str | Iterable[Sentence], floats_a_word: int) -> list[list[str]]:
    """Each sentence's words. Raises if their vectors would not fit in memory."""
    numbered = enumerate(listed("sentences", sentences))
    split = [words_of(f"sentence {index:,}", sentence) for index, sentence in numbered]
    total = sum(map(len, split))
    what = f"holding the vectors of {total:,} words"
    machine.check_memory(4 * total * floats_a_word, what, "give fewer sentences at a time")
    return split


def sorted_batches(lengths: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Indices in batches of like length, longest first, each of at most `budget` padded tokens."""
    order = sorted(range(len(lengths)), key=lambda index: -lengths[index])
    start = 0
    while start < len(order):
        rows = max(1, budget // max(1, lengths[order[start]]))
        yield order[start : start + rows]
        start += rows


def bags(rows: Sequence[Sequence[int]], id_count: int, skipped: int | None) -> Any:
    """A sparse matrix whose product with the tokens' vectors is each row's mean, or else zeros."""
    from scipy.sparse import csr_array

    starts = np.fromiter(accumulate(map(len, rows), initial=0), np.int64, len(rows) + 1)
    ids = np.fromiter(chain.from_iterable(rows), np.int64, starts[-1])
    if len(places := np.flatnonzero(ids == skipped)):
        ids, starts = np.delete(ids, places), starts - np.searchsorted(places, starts)
    counts = np.diff(starts)
    shares = np.repeat(1 / np.maximum(counts, 1, dtype=np.float32), counts)
    return csr_array((shares, ids, starts), (len(rows), id_count))


def windows(length: int, size: int) -> Iterator[tuple[int, int, int]]:
    """Cover `length` tokens with windows that overlap by half.

    Yields (start, first, stop): the window at `start` is the one in which the tokens
    first..stop-1 lie nearest the middle.
    """
    last = max(0, length - size)
    starts = [*range(0, last, max(1, size // 2)), last]
    borders = [(one + following + size) // 2 for one, following in pairwise(starts)]
    return zip(starts, [0, *borders], [*borders, length], strict=True)


@dataclass(frozen=True)
class Frame:
    """The special tokens around one text, such as [CLS] and [SEP], and the token types."""

    before: list[int]
    after: list[int]
    types_before: list[int]
    type_within: int
    types_after: list[int]

    def __len__(self) -> int:
        return len(self.before) + len(self.after)

    def around(self, row: Sequence[int]) -> Framed:
        types = [*self.types_before, *[self.type_within] * len(row), *self.types_after]
        return [*self.before, *row, *self.after], types

    def batch(self, rows: Sequence[Sequence[int]], pad: int) -> dict[str, Array]:
        return padded(list(map(self.around, rows)), pad)


def padded(rows: Sequence[Framed], pad: int) -> dict[str, Array]:
    """An encoder's inputs. Padding is on the right; XLNet, being relative, does not mind."""
    ids = np.full((len(rows), max(len(tokens) for tokens, _ in rows)), pad, np.int64)
    mask, types = np.zeros_like(ids), np.zeros_like(ids)
    for index, (tokens, kinds) in enumerate(rows):
        end = len(tokens)
        ids[index, :end], mask[index, :end], types[index, :end] = tokens, 1, kinds
    return {"input_ids": ids, "attention_mask": mask, "token_type_ids": types}


def in_any_order(feed: dict[str, Array]) -> dict[str, Array]:
    """Add XLNet's inputs for plain encoding: every token sees all, and none is predicted."""
    rows, length = feed["input_ids"].shape
    return {
        "perm_mask": np.zeros((rows, length, length), np.float32),
        "target_mapping": np.zeros((rows, 1, length), np.float32),
        **feed,
    }


class Tokenizer:
    """A model's tokenizer, which here never pads and never cuts."""

    def __init__(self, source: Path | str) -> None:
        """From a model's folder, or from the text of its tokenizer.json."""
        library = require("tokenizers", "onnx")
        try:
            if isinstance(source, Path):
                source = (source / folder.TOKENIZER).read_text(encoding="utf-8")
            self.inner = library.Tokenizer.from_str(source)
        except Exception as error:  # the library raises no narrower kind
            raise BadValue(
                f"cannot read the model's {folder.TOKENIZER} ({first_line(error)}); "
                "upgrade tokenizers, or download the model again"
            ) from error
        self.inner.no_padding()
        self.inner.no_truncation()

    @cached_property
    def frame(self) -> Frame:
        sample = self.inner.encode("a")
        within = [place for place, part in enumerate(sample.sequence_ids) if part is not None]
        start, stop = within[0], within[-1] + 1
        ids, types = sample.ids, sample.type_ids
        return Frame(ids[:start], ids[stop:], types[:start], types[start], types[stop:])

    @property
    def id_count(self) -> int:
        """One more than the highest id."""
        return max(self.inner.get_vocab().values(), default=-1) + 1

    @property
    def unknown(self) -> int | None:
        """The id of what the tokenizer cannot spell, if it has one."""
        if not hasattr(self.inner.model, "unk_token"):  # a unigram model, which has it by number
            return json.loads(self.inner.to_str())["model"].get("unk_id")
        return self.inner.token_to_id(self.inner.model.unk_token or "")

    def ids(self, texts: list[str]) -> list[list[int]]:
        """Without the frame."""
        return [each.ids for each in self.inner.encode_batch_fast(texts, add_special_tokens=False)]

    def subwords(self, words: list[str]) -> tuple[list[int], Ids]:
        """The ids of the words as running text, and for each id the index of its word."""
        encoding = self.inner.encode(" ".join(words), add_special_tokens=False)
        ends = np.cumsum([len(word) + 1 for word in words]) - 1
        # A token that starts on the space between two words belongs to the second.
        owners = np.searchsorted(ends, [start for start, _ in encoding.offsets], side="right")
        return encoding.ids, np.minimum(owners, len(words) - 1)
