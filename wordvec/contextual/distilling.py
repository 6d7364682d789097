"""A static model's vectors from a transformer: model2vec's recipe, and training on sentences."""

import re
from typing import Any

import numpy as np

from wordvec.base import checks, cosine, machine
from wordvec.base.arrays import Array
from wordvec.base.progress import progress_bar
from wordvec.contextual.encoder import Encoder
from wordvec.contextual.graph import Floats
from wordvec.contextual.sentences import BLOCK_TEXTS, in_blocks
from wordvec.contextual.text import Tokenizer, bags
from wordvec.errors import BadValue

SIZE = 256
EPOCHS = 3
BATCH = 256
RATE = 0.25
# A few texts say little, so the vocabulary alone has a say too: as so many tokens in the
# frequencies, as so many texts in the principal components, and as the regression's ridge.
PRIOR_TOKENS = 100_000
PRIOR_TEXTS = 300
RIDGE = 50
_UNUSED = re.compile(r"\[unused\d+\]")


def distill(
    teacher: Encoder, texts: list[str] | None, size: int | None, epochs: int
) -> tuple[Floats, str]:
    """One vector for each id, and the text of the tokenizer that gives those ids."""
    pooling = "mean" if texts is None else None  # training needs the space of its sentences
    most = teacher.sentences.size(pooling)
    size = checks.integer("vector_size", min(SIZE, most) if size is None else size, 1, most)
    tokenizer = Tokenizer(teacher.sentences.tokenizer_json())
    vocabulary = tokenizer.inner.get_vocab()
    ids = sorted(number for token, number in vocabulary.items() if not _UNUSED.fullmatch(token))
    table = np.zeros((tokenizer.id_count, size), np.float32)
    if texts is None:
        table[ids] = from_tokens(token_vectors(teacher, ids, pooling), size)
    else:
        texts, counts = _usable(texts, tokenizer, most)
        tokens = token_vectors(teacher, ids, pooling)
        table[ids] = from_sentences(tokens, counts[:, ids], teacher.encode(texts), size, epochs)
    if (unknown := tokenizer.unknown) is not None:
        table[unknown] = 0  # so that a library that does not skip it gives the same direction
    return table, tokenizer.inner.to_str()


def _usable(texts: list[str], tokenizer: Tokenizer, size: int) -> tuple[list[str], Any]:
    """The distinct texts that have a known token, and each token's share of each."""
    from scipy.sparse import vstack

    texts, shape = list(dict.fromkeys(texts)), (tokenizer.id_count, tokenizer.unknown)
    machine.check_memory(12 * size * len(texts), f"training on {len(texts):,} texts", "give fewer")
    shares = vstack([bags(tokenizer.ids(block), *shape) for block in in_blocks([*texts, ""])])
    if not len(kept := np.flatnonzero(np.diff(shares.indptr))):
        raise BadValue("the texts hold no words to train on", "give some sentences, or none")
    return [texts[number] for number in kept], shares[kept]


def token_vectors(teacher: Encoder, ids: list[int], pooling: str | None) -> Floats:
    """The teacher's vector for each token, alone between its start and end tokens."""
    blocks = []
    with progress_bar(teacher.get_params()["progress"], "distilling", len(ids), "tokens") as bar:
        for start in range(0, len(ids), BLOCK_TEXTS):
            rows = [[number] for number in ids[start : start + BLOCK_TEXTS]]
            blocks.append(teacher.sentences.vectors(rows, pooling, False, bar.update))
    return np.nan_to_num(np.concatenate(blocks), copy=False, posinf=0, neginf=0)


def from_tokens(tokens: Floats, size: int) -> Floats:
    """model2vec's recipe: principal components, weighted by the frequency that a rank implies."""
    centred = tokens - tokens.mean(axis=0)
    return centred @ _components(centred.T @ centred, size) * _weights(_zipf(len(tokens)), 1e-4)


def from_sentences(tokens: Floats, shares: Any, targets: Floats, size: int, epochs: int) -> Floats:
    """`shares` has each token's share of each sentence, and `targets` the teacher's vectors."""
    counts = np.bincount(shares.indices, minlength=len(tokens)) + PRIOR_TOKENS * _zipf(len(tokens))
    weights = _weights(counts / counts.sum(), 3e-4)
    shares.data *= weights[shares.indices, 0]
    centred = _scaled(tokens - np.average(tokens, 0, counts * weights[:, 0]).astype(np.float32))
    targets = cosine.unit(targets)
    targets -= targets.mean(axis=0)
    axes = _components(
        targets.T @ targets + centred.T @ centred * (PRIOR_TEXTS / len(tokens)), size
    )
    targets = cosine.unit(targets @ axes)
    # One linear map from the tokens' means to the targets moves the tokens that no text has too.
    means, ridge = cosine.unit(shares @ centred), RIDGE * np.eye(len(axes), dtype=np.float32)
    mapping = np.linalg.solve(means.T @ means + ridge, means.T @ targets + RIDGE * axes)
    _train(rows := _scaled(centred @ mapping), shares, targets, epochs)
    return rows * weights


def _scaled(rows: Floats) -> Floats:
    """With a mean square length of 1, so that one learning rate suits every teacher."""
    return rows * (len(rows) ** 0.5 / float(np.linalg.norm(rows)))


def _train(rows: Floats, shares: Any, targets: Floats, epochs: int) -> None:
    """Raise the cosine between each sentence's sum of rows and its target, by AdaGrad on rows.

    For a sum s of direction u, the gradient of that cosine is (target - u (u . target)) / |s|.
    """
    squares, random = np.full((len(rows), 1), 1e-9, np.float32), np.random.default_rng(0)
    for _ in range(epochs):
        order = random.permutation(len(targets))
        for batch in np.split(order, range(BATCH, len(order), BATCH)):
            used = np.unique((chosen := shares[batch]).indices)
            chosen, wanted = chosen[:, used], targets[batch]
            sums = chosen @ rows[used]
            lengths = np.linalg.norm(sums, axis=1, keepdims=True) + 1e-9
            sums /= lengths
            gradient = chosen.T @ ((wanted - sums * (sums * wanted).sum(1)[:, None]) / lengths)
            squares[used] += np.square(gradient).sum(axis=1, keepdims=True)
            rows[used] += RATE * gradient / np.sqrt(squares[used])


def _components(scatter: Array, size: int) -> Floats:
    return np.linalg.eigh(scatter.astype(np.float64))[1][:, ::-1][:, :size].astype(np.float32)


def _zipf(count: int) -> Array:
    return (shares := 1 / np.arange(2, count + 2)) / shares.sum()


def _weights(frequencies: Array, smoothing: float) -> Floats:
    """Smooth inverse frequency (Arora, Liang and Ma 2017), as a column."""
    return (smoothing / (smoothing + frequencies)).astype(np.float32)[:, None]
