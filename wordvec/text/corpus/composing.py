"""One spelling for each word, found among the distinct words rather than in the text."""

from collections.abc import Callable, Iterator
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from wordvec._native import text as native
from wordvec.base.keys import Key, pack_keys, unpack_keys
from wordvec.io.paths import StrPath
from wordvec.text.corpus.encoded import EncodedText
from wordvec.text.corpus.idfile import Ids, steps

_FIRST_COMBINING_BYTE = 0xCC  # of U+0300; text below that is in NFC as it stands


def composed(encoded: EncodedText, folder: StrPath | None, workers: int) -> EncodedText:
    """The corpus with every word in Unicode's NFC. Spellings that become equal are merged."""
    words = encoded.words
    highest = np.maximum.reduceat(words.data, words.offsets[:-1])
    suspects = np.flatnonzero(highest >= _FIRST_COMBINING_BYTE)
    return respelt(encoded, _each(lambda word: normalize("NFC", word)), workers, folder, suspects)


def lower_case(word: str) -> str:
    """A word that was read with `keep_case`, as it would have been read without."""
    return normalize("NFC", word.lower())


def lowered(encoded: EncodedText, workers: int) -> EncodedText:
    """The corpus with every word in `lower_case`."""
    return respelt(encoded, _each(lower_case), workers)


def _each(respell: Callable[[str], str]) -> Callable[[list[Key]], list[Key]]:
    return lambda keys: [respell(key) if isinstance(key, str) else key for key in keys]


def respelt(
    encoded: EncodedText,
    respell: Callable[[list[Key]], list[Key]],
    workers: int,
    folder: StrPath | None = None,
    suspects: NDArray[np.intp] | None = None,
) -> EncodedText:
    """The corpus with other spellings of its words, or only of the ids `suspects`."""
    words = encoded.words
    suspects = np.arange(words.total) if suspects is None else suspects
    written = unpack_keys(*words.take(suspects))
    if (normal := respell(written)) == written:
        return encoded
    table = native.Encoder(False)
    mapping = table.intern(*words)
    mapping[suspects] = table.intern(*pack_keys(normal))

    def pieces() -> Iterator[Ids]:
        for ids in map(np.copy, steps(encoded.ids)):
            native.renumber(ids, mapping)
            yield ids

    return encoded.reencoded(pieces(), table.words, folder, workers)


def without_words(encoded: EncodedText, is_dropped: NDArray[np.bool_], workers: int) -> EncodedText:
    """The corpus without the words whose ids are marked."""
    if not is_dropped.any():
        return encoded
    is_kept = np.append(~is_dropped, True)  # the last is for line ends
    pieces = (ids[is_kept.take(ids, mode="clip")] for ids in steps(encoded.ids))
    return encoded.reencoded(pieces, lambda: encoded.words, None, workers)
