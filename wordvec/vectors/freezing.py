"""The rows that training must not change, as gensim's `lockf` arrays name them."""

import numpy as np
from numpy.typing import NDArray

from wordvec.errors import BadValue

LOCKS = ("vectors_lockf", "vectors_vocab_lockf", "vectors_ngrams_lockf")


def locked(wv: object, name: str, rows: int) -> NDArray[np.bool_]:
    """Which of so many rows the `lockf` array of this name freezes."""
    locks = np.ravel(vars(wv).get(name, 1))
    if len(locks) > max(rows, 1):
        raise BadValue(f"{name} has {len(locks):,} numbers for {rows:,} rows", "give one for each")
    if not np.isin(locks, (0, 1)).all():
        raise BadValue(
            f"{name} may hold only 0, which freezes a row, and 1, which lets it learn",
            "to slow learning down, lower alpha",
        )
    if len(locks) == 1:
        return np.full(rows, not locks[0])
    return np.pad(locks == 0, (0, rows - len(locks)))


def has_locks(wv: object, *names: str) -> bool:
    return any(np.any(np.not_equal(vars(wv).get(name, 1), 1)) for name in names)
