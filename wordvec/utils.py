"""The functions of `gensim.utils` that scripts use to prepare text. They give gensim's results."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from wordvec.base.docstrings import parameters_from
from wordvec.errors import BadType
from wordvec.io.paths import StrPath, given_path
from wordvec.io.streams import open_output
from wordvec.training.sgd.settings import RULE_DEFAULT, RULE_DISCARD, RULE_KEEP

__all__ = [
    "RULE_DEFAULT",
    "RULE_DISCARD",
    "RULE_KEEP",
    "deaccent",
    "save_as_line_sentence",
    "simple_preprocess",
    "to_unicode",
    "tokenize",
]

_LETTERS = re.compile(r"[^\W\d]+")


def to_unicode(text: str | bytes, encoding: str = "utf8", errors: str = "strict") -> str:
    """Decode bytes, and leave a string as it is.

    Parameters
    ----------
    text : str or bytes
        The text.
    encoding : str, default "utf8"
        The encoding of bytes.
    errors : str, default "strict"
        What to do with bytes that do not decode, as in `open`.
    """
    if not isinstance(text, str | bytes | bytearray | memoryview):
        raise BadType(
            f"expected a string, not {text!r:.40}",
            "give one text at a time, and replace missing ones by ''",
        )
    return text if isinstance(text, str) else str(text, encoding, errors)


def deaccent(text: str | bytes) -> str:
    """Remove accents, and all other non-spacing marks.

    Parameters
    ----------
    text : str or bytes
        Bytes are UTF-8.

    Examples
    --------
    >>> deaccent("Šéf café")
    'Sef cafe'
    """
    letters = unicodedata.normalize("NFD", to_unicode(text))
    kept = [letter for letter in letters if unicodedata.category(letter) != "Mn"]
    return unicodedata.normalize("NFC", "".join(kept))


@parameters_from(to_unicode)
def tokenize(
    text: str | bytes,
    lowercase: bool = False,
    deacc: bool = False,
    encoding: str = "utf8",
    errors: str = "strict",
    to_lower: bool = False,
    lower: bool = False,
) -> Iterator[str]:
    """Yield each run of letters and underscores.

    As in gensim, a combining mark ends a word, which breaks up Hindi or Thai. The
    ``tokens="words"`` option of the models keeps such words whole.

    Parameters
    ----------
    lowercase, to_lower, lower : bool, default False
        Any of them lowers the text.
    deacc : bool, default False
        Remove accents.
    """
    decoded = to_unicode(text, encoding, errors)
    decoded = decoded.lower() if lowercase or to_lower or lower else decoded
    return iter(_LETTERS.findall(deaccent(decoded) if deacc else decoded))


def simple_preprocess(
    doc: str | bytes, deacc: bool = False, min_len: int = 2, max_len: int = 15
) -> list[str]:
    """Split a text into lower-case words, leaving out those that start with an underscore.

    Parameters
    ----------
    doc : str or bytes
        Bytes are UTF-8, and those that do not decode are dropped.
    deacc : bool, default False
        Remove accents.
    min_len, max_len : int, default 2 and 15
        Shorter and longer words are left out.

    Examples
    --------
    >>> simple_preprocess("A naïve cat's 9 lives", deacc=True)
    ['naive', 'cat', 'lives']
    """
    words = tokenize(doc, lowercase=True, deacc=deacc, errors="ignore")
    return [word for word in words if min_len <= len(word) <= max_len and word[0] != "_"]


def save_as_line_sentence(corpus: Iterable[Iterable[str]], filename: StrPath) -> None:
    """Write one sentence a line, in UTF-8, atomically.

    Parameters
    ----------
    corpus : iterable of lists of str
        The sentences. A string is a line of text, not a list of letters.
    filename : str or Path
        An extension such as .gz compresses the file.
    """
    with open_output(given_path(filename)) as file:
        for sentence in corpus:
            words = sentence.split() if isinstance(sentence, str) else sentence
            file.write(f"{' '.join(words)}\n".encode())
