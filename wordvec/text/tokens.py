"""The `tokens=` option: how text becomes words."""

import re
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from wordvec._native import text as native
from wordvec.base import checks, extras
from wordvec.errors import BadType

Tokens = str | Callable[[str], Iterable[Any]]
Splitter = Callable[[str], list[Any]]

CHINESE = ("chinese", "ascii-chinese")  # the latter cuts Latin words at their accented letters
NAMES = ("whitespace", "words", "spaced-words", *CHINESE, "sklearn")
COMPOSING = ("words", "spaced-words", *CHINESE)  # these give words in Unicode's NFC
LOWERING = (*COMPOSING, "sklearn")
MAX_WORD_BYTES = 1000
# A stored "words" was written before that rule made pairs, so the present one has another name.
# So it is with "chinese", from before that kept accented words whole.
_STORED_NAMES = {"words": "paired-words", "chinese": "latin-chinese"}
_RESTORED_NAMES = {"words": "spaced-words", "chinese": "ascii-chinese"}
_RESTORED_NAMES |= {stored: name for name, stored in _STORED_NAMES.items()}
_ACCENTED = "\u00c0-\u024f\u0300-\u036f\u1e00-\u1eff"
_ACCENTED_WORD = re.compile(f"(?<![0-9A-Za-z])([0-9A-Za-z]*+[{_ACCENTED}][0-9A-Za-z{_ACCENTED}]*)")

# The scripts that put no spaces between words, as first and last code points, less their digits.
HAN = ((0x3005, 0x3007), (0x3400, 0x9FFF), (0xF900, 0xFAFF), (0x20000, 0x3FFFF))
UNSPACED = (
    *HAN,
    (0x3021, 0x3029), (0x3031, 0x3035), (0x3038, 0x303C),  # their numerals and repetition marks
    (0x3040, 0x30FF), (0x31F0, 0x31FF), (0xFF66, 0xFF9F), (0x1AFF0, 0x1B16F),  # kana
    (0x3100, 0x312F), (0x31A0, 0x31BF), (0xA000, 0xA48F),  # Bopomofo, Yi
    (0x0E00, 0x0E4F), (0x0E80, 0x0ECF), (0x0EDC, 0x0EFF), (0x1780, 0x17DF),  # Thai, Lao, Khmer
    (0x1000, 0x103F), (0x1050, 0x108F), (0xAA60, 0xAA7F),  # Myanmar
    (0xA9E0, 0xA9EF), (0xA9FA, 0xA9FE),  # Shan and Tai Laing, in that script
    (0x1950, 0x19CF), (0x1A20, 0x1A7F), (0xAA80, 0xAADF),  # the Tai scripts
    (0x1B00, 0x1B4F), (0xA980, 0xA9CF),  # Balinese, Javanese
)  # fmt: skip
# Full-width ASCII and half-width kana. "words" reads them as the usual forms, as Lucene does.
_WIDTHS = np.arange(0xFF01, 0xFFA0)
_NARROW_KANA = re.compile(rb"(?:\xef\xbd[\xa6-\xbf]|\xef\xbe[\x80-\x9f])+")
_CONTINUES_WORD, _UNSPACED = np.uint32(1 << 31), np.uint32(1 << 30)  # as in csrc/text/fold.h
_TAIL = 64  # bytes
WHITESPACE = tuple(bytes([byte]) for byte in b" \n\t\r\v\f")
_PUNCTUATION = tuple(mark.encode() for mark in "，。、,;")
# Sigma and the dotted I: the only letters whose lower case is not one fixed character.
_IRREGULAR_CAPITALS = ("Σ".encode(), "İ".encode())


@dataclass(frozen=True)
class Rules:
    """wv_rules in csrc/text/scan.h, and what Python does before C sees the text."""

    split: str = "whitespace"
    fold: NDArray[np.uint32] | None = None
    strict: bool = False
    skip_letters: bool = False
    sentence_marks: bool = False
    max_bytes: int = MAX_WORD_BYTES
    cut: bool = False
    cut_whole: bool = False
    prepare: Callable[[bytes], bytes] = bytes
    breaks: tuple[bytes, ...] = WHITESPACE  # where text may be cut without changing its words

    def breakable(self, block: bytes) -> bytes:
        """The same words, with a space near the end of a block that ends in a run of pairs.

        "abc" becomes "ab bc", so that a run of any length can be read a block at a time.
        """
        if self.fold is None or block[-_TAIL:].isascii():
            return block
        tail = block[-_TAIL:].decode("utf-8", "surrogateescape")
        bits = self.fold[list(map(ord, tail))] // _UNSPACED  # 1 for a letter and 2 for a mark
        if not (found := re.search("12*(12*)1", "".join(map(str, bits)))):
            return block
        tail = f"{tail[: found.end(1)]} {tail[found.start(1) :]}"
        return block[:-_TAIL] + tail.encode("utf-8", "surrogateescape")


PACKED = Rules(split="packed", max_bytes=sys.maxsize)


@cache
def rules_named(name: str, keep_case: bool = False) -> Rules:
    if name == "whitespace":
        return Rules()
    table, prepare = native.fold_table(name != "sklearn"), _lower_irregular
    if keep_case:
        kept = np.arange(len(table), dtype=np.uint32) | table & _CONTINUES_WORD
        table, prepare = kept * (table > 0), _unchanged
    if name == "words":
        table[_WIDTHS] = table[[ord(normalize("NFKC", chr(code))) for code in _WIDTHS]]
        prepare = partial(_widen_kana, prepare)
        for first, last in UNSPACED:
            script = table[first : last + 1]
            script[(script > 0) & (script < _CONTINUES_WORD)] |= _UNSPACED
    prose = Rules(fold=table, prepare=prepare, breaks=WHITESPACE + _PUNCTUATION)
    if name == "sklearn":
        return replace(prose, skip_letters=True, max_bytes=sys.maxsize)
    if name in CHINESE:
        cut = extras.require("rjieba", "chinese").cut
        cut = partial(_cut_around_accented, cut) if name == "chinese" else cut
        return replace(prose, fold=None, prepare=partial(_segment, cut, table, prepare))
    return prose


def rules_for(tokens: Tokens, keep_case: bool = False) -> Rules | None:
    """Check a `tokens=` argument. A function has no rules."""
    if callable(tokens):
        return None
    name = checks.choice("tokens", tokens, NAMES)
    return rules_named(name, True) if keep_case else rules_named(name)


def stored_name(tokens: Tokens | None) -> Tokens | None:
    """What a file or a pickle calls the rule."""
    return _STORED_NAMES.get(tokens, tokens) if isinstance(tokens, str) else tokens


def restored_name(stored: Any) -> Any:
    """The rule that a file or a pickle means by this name."""
    return _RESTORED_NAMES.get(stored, stored) if isinstance(stored, str) else stored


def tokenizer(tokens: Tokens) -> Splitter:
    """The words that a Corpus would find in one string."""
    if callable(tokens):
        return partial(_call, tokens)
    return partial(_split, rules_named(checks.choice("tokens", tokens, NAMES)), tokens in COMPOSING)


def _call(function: Callable[[str], Iterable[Any]], text: str) -> list[Any]:
    words: object = function(text)
    if isinstance(words, str | bytes | Mapping) or not isinstance(words, Iterable):
        raise BadType(
            f"the tokens= function returned {type(words).__name__}; make it return a list of words"
        )
    return list(words)


def _split(rules: Rules, compose: bool, text: str) -> list[str]:
    data = rules.prepare(text.encode("utf-8", "surrogatepass"))
    if rules.fold is not None:
        data = native.fold(rules.fold, data)
    kept = (word for word in data.split() if len(word) <= rules.max_bytes)
    words = [word.decode("utf-8", "surrogatepass") for word in kept]
    if compose:
        return [normalize("NFC", word) for word in words]
    return [word for word in words if len(word) > 1] if rules.skip_letters else words


def _unchanged(data: bytes) -> bytes:
    return data


def _widen_kana(prepare: Callable[[bytes], bytes], data: bytes) -> bytes:
    """Pairs are copied as they are written, whatever the table maps their letters to."""
    if b"\xef" in data and (b"\xef\xbd" in data or b"\xef\xbe" in data):
        data = _NARROW_KANA.sub(lambda run: normalize("NFKC", run[0].decode()).encode(), data)
    return prepare(data)


def _lower_irregular(data: bytes) -> bytes:
    if data.isascii() or not any(capital in data for capital in _IRREGULAR_CAPITALS):
        return data
    lines = data.split(b"\n")
    for index, line in enumerate(lines):
        if any(capital in line for capital in _IRREGULAR_CAPITALS):
            text = line.decode("utf-8", "surrogateescape").lower()
            lines[index] = text.encode("utf-8", "surrogateescape")
    return b"\n".join(lines)


def _cut_around_accented(cut: Callable[[str], list[str]], line: str) -> list[str]:
    """jieba keeps only ASCII letters together."""
    parts = enumerate(_ACCENTED_WORD.split(line))
    return [word for place, part in parts for word in ([part] if place % 2 else cut(part))]


def _segment(
    cut: Callable[[str], list[str]],
    table: NDArray[np.uint32],
    prepare: Callable[[bytes], bytes],
    data: bytes,
) -> bytes:
    lines = native.fold(table, prepare(data)).decode().split("\n")
    return "\n".join(" ".join(cut(line)) for line in lines).encode()
