"""The `stemmer=` option: Snowball's stemmers, which make "runs" and "running" one word."""

import re
from collections.abc import Iterable
from functools import partial
from typing import Any

from wordvec.base import checks, extras
from wordvec.base.keys import Key
from wordvec.text.corpus.composing import respelt
from wordvec.text.corpus.encoded import EncodedText

_SURROGATE = re.compile(r"[\ud800-\udfff]")


def checked_stemmer(stemmer: Any) -> str | None:
    if stemmer is None:
        return None
    return str(checks.choice("stemmer", stemmer, extras.require("Stemmer", "stem").algorithms()))


def stems(stemmer: str, words: Iterable[Key]) -> list[Key]:
    """Each word's stem. An integer stays as it is, and so does a word with undecoded bytes."""
    # A Stemmer has state, so threads cannot share one.
    stem = extras.require("Stemmer", "stem").Stemmer(stemmer, 0).stemWord
    return [(stem(w) or w) if isinstance(w, str) and not _SURROGATE.search(w) else w for w in words]


def stemmed(text: EncodedText, stemmer: str, workers: int) -> EncodedText:
    """The text with stems for its words. Each distinct word is stemmed once."""
    return respelt(text, partial(stems, stemmer), workers)
