"""The keys' counts, and what else a user notes of each key, by gensim's names."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

from numpy.typing import NDArray

from wordvec.base import checks
from wordvec.base.keys import Key
from wordvec.errors import UnknownKey
from wordvec.vectors.lookup import Keyed, row_of


def get_vecattr(wv: Keyed, /, key: Key, attr: str) -> Any:
    """A key's "count", or an attribute that `set_vecattr` gave it.

    Where no counts were stored, a key's count is its rank from the end, as in gensim.

    Parameters
    ----------
    key : str or int
        The key.
    attr : str
        The attribute's name. It is 0 for a key that was not given it, if another key was.
    """
    row, vocabulary = row_of(wv, key), wv.vocabulary
    if attr == "count":
        return (
            len(wv.vocabulary) - row if vocabulary.counts is None else int(vocabulary.counts[row])
        )
    if attr not in vocabulary.attributes:
        raise UnknownKey(f"no key has the attribute {attr!r}", "set it with set_vecattr")
    return vocabulary.attributes[attr].get(vocabulary[row], 0)


def set_vecattr(wv: Keyed, /, key: Key, attr: str, val: Any) -> None:
    """Set a key's "count", or any other attribute.

    Parameters
    ----------
    key : str or int
        The key.
    attr : str
        The attribute's name.
    val : object
        Its value. A count is a whole number.
    """
    row = row_of(wv, key)
    if attr == "count":
        wv.vocabulary.set_counts(row, checks.integer("a count", val, 0, 2**63 - 1))
    else:
        wv.vocabulary.attributes.setdefault(attr, {})[wv.vocabulary[row]] = val


def expandos(wv: Keyed, /) -> Mapping[str, NDArray[Any]]:
    """Each attribute as an array by row. They are read-only; change them by `set_vecattr`."""
    columns = wv.vocabulary.columns()
    for column in columns.values():
        column.setflags(write=False)
    return MappingProxyType(columns)
