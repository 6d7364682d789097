"""Vocabulary files: a key and its count on each line."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wordvec.base.keys import Key
from wordvec.errors import BadValue, warn
from wordvec.formats.reading import read_vectors
from wordvec.io.paths import StrPath


def read_counts(
    path: StrPath, keys: Sequence[Key], encoding: str, errors: str
) -> NDArray[np.int64]:
    """The count of each of `keys`. Such a file is GloVe text with one number a row."""
    table = read_vectors(
        path, words=keys, encoding=encoding, errors=errors, dtype=np.float64, no_header=True
    )
    values = table.vectors
    if table.rows is None or values.shape[1] != 1 or not ((values >= 0) & (values < 2**63)).all():
        raise BadValue(f"{path} is not a vocabulary; fvocab needs a key and a count on each line")
    if missing := len(keys) - len(values):
        warn(f"{path} lacks {missing:,} of the {len(keys):,} keys; their counts are 0")
    counts = np.append(values, 0).astype(np.int64)
    return counts[[table.rows.get(key, -1) for key in keys]]
