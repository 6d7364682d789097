"""A matrix for a neural network's embedding layer."""

from collections.abc import Iterable, Mapping
from itertools import compress, count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordvec.base import checks, machine
from wordvec.base.cosine import row_blocks
from wordvec.base.keys import Key, key_list, plain_key
from wordvec.errors import BadValue
from wordvec.vectors.lookup import Keyed, vectors_of

FILLS = ("mean", "zeros", "random")


class EmbeddingMatrix(NamedTuple):
    """`vectors` for an embedding layer, their `key_to_index`, and the words that were `missing`."""

    vectors: NDArray[np.float32]
    key_to_index: dict[Any, int]
    missing: list[Any]


def _numbered(
    words: Iterable[Key] | Mapping[Key, int], special: list[Key]
) -> list[tuple[Key, int]]:
    """Each word's row. Special keys that are not among the words take the lowest free rows."""
    if isinstance(words, Mapping):
        rows = [(plain_key(w), checks.integer(f"the id of {w!r}", words[w], 0)) for w in words]
        taken = {row for _, row in rows}
        if len(taken) < len(rows):
            raise BadValue("two of the words have the same id; give each its own")
        free = (row for row in count() if row not in taken)
        return [(key, next(free)) for key in special if key not in words] + rows
    listed = list(map(plain_key, key_list("words", words)))
    return list(zip([key for key in special if key not in listed] + listed, count()))


def embedding_matrix(
    wv: Keyed,
    /,
    words: Iterable[Key] | Mapping[Key, int] | None = None,
    *,
    padding: Key | None = "<pad>",
    unknown: Key | None = "<unk>",
    fill: str = "mean",
    seed: int = 1,
) -> EmbeddingMatrix:
    """(vectors, key_to_index, missing): float32 rows for a list of words, or {word: row}.

    `padding` (zeros) and `unknown` take the first free rows, unless they are None or among
    the words. A word without a vector gets the "mean" of the others, "zeros", or "random"
    numbers with their mean and spread.

    Parameters
    ----------
    words : list of keys or dict, optional
        A tokenizer's {word: id} keeps its ids. By default, every key.
    padding : key or None, default "<pad>"
        The key of a row of zeros.
    unknown : key or None, default "<unk>"
        The key of the row for all other words: its own vector if it has one, or else filled.
    fill : {"mean", "zeros", "random"}, default "mean"
        For words without a vector.

    Examples
    --------
    >>> from wordvec import KeyedVectors
    >>> wv = KeyedVectors.from_arrays(["cat", "dog", "car"], [[1, 0], [1, 0.1], [0, 1]])
    >>> wv.embedding_matrix(["dog", "yak"]).key_to_index
    {'<pad>': 0, '<unk>': 1, 'dog': 2, 'yak': 3}
    """
    checks.choice("fill", fill, FILLS)
    random = np.random.default_rng(checks.integer("seed", seed, 0))
    special = [plain_key(key) for key in dict.fromkeys([padding, unknown]) if key is not None]
    numbered = _numbered(wv.vocabulary.keys if words is None else words, special)
    shape = max((row + 1 for _, row in numbered), default=0), wv.storage.size
    machine.check_memory(4 * shape[0] * shape[1], "the matrix", "number the words from 0")
    matrix = np.zeros(shape, np.float32)

    # Padding stays zero, and no vector is composed for the name of the unknown word.
    absent = {row: key for key, row in numbered if key != padding}
    skipped = unknown if wv.vocabulary.row(unknown) is None else None
    wanted = [row for row, key in absent.items() if key != skipped]
    moments, known = np.zeros((2, shape[1])), 0
    for block in row_blocks(len(wanted), shape[1]):
        found, vectors = vectors_of(wv, [absent[row] for row in wanted[block]])
        filled = list(compress(wanted[block], found))
        matrix[filled] = rows = vectors.astype(np.float64)
        moments += np.array([rows.sum(axis=0), (rows * rows).sum(axis=0)])
        known += len(filled)
        for row in filled:
            del absent[row]
    moments /= max(known, 1)
    mean, spread = moments[0], np.sqrt(np.maximum(moments[1] - moments[0] ** 2, 0))
    if fill == "mean":
        matrix[list(absent)] = mean
    elif fill == "random":
        matrix[list(absent)] = random.normal(mean, spread, (len(absent), wv.storage.size))

    key_to_index: dict[Any, int] = {}
    for key, row in numbered:
        key_to_index.setdefault(key, row)
    missing = [key for key in dict.fromkeys(absent.values()) if key != unknown]
    return EmbeddingMatrix(matrix, key_to_index, missing)
