"""Making a classifier small: keeping its weightiest rows, and quantising them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from wordvec.base.cosine import row_norms
from wordvec.base.keys import pack
from wordvec.base.rows import Rows
from wordvec.errors import BadValue
from wordvec.models.classifier.model import Classifier
from wordvec.vectors.subwords.embeddings import Embeddings, floats_of
from wordvec.vectors.subwords.hashing import END_WORD
from wordvec.vectors.subwords.quantized import CENTROIDS, quantize

OUTPUT_PART_SIZE = 2


def _by_weight(model: Classifier) -> NDArray[np.intp]:
    """The rows, numbered as in a file: the end word's, then by descending norm."""
    inputs = model.inputs
    norms = np.concatenate([row_norms(inputs.word_rows), row_norms(inputs.bucket_rows)])
    if (end := model.words.find(*pack([END_WORD]))[0]) >= 0:
        norms[end] = np.inf
    return np.argsort(-norms, kind="stable")


def _pruned(model: Classifier, cutoff: int) -> Classifier:
    """A model with only `cutoff` input rows, which can be trained apart from this one."""
    file, inputs = model.file(), model.inputs
    rows = _by_weight(model)[:cutoff]
    words, buckets = np.sort(rows[rows < inputs.words]), rows[rows >= inputs.words] - inputs.words
    kept = np.column_stack([buckets, np.arange(len(buckets))]).astype(np.int32)
    matrix = Rows(np.concatenate([inputs.bucket_rows[buckets], inputs.word_rows[words]]))
    smaller = replace(
        file,
        words=file.words.take(words),
        word_counts=file.word_counts[words],
        inputs=Embeddings(replace(inputs.hashing, kept=kept), matrix, buckets_first=True),
        outputs=Rows(np.array(floats_of(file.outputs))),
    )
    return Classifier(smaller, model.prefix)


def quantized(
    model: Classifier,
    cutoff: int,
    retrain: Callable[[Classifier], None] | None,
    part_size: int,
    *,
    code_norms: bool,
    outputs: bool,
    seed: int,
    workers: int,
) -> Classifier:
    """A copy with quantised inputs and, if asked, `outputs`.

    A `cutoff` above 0 first leaves only so many input rows, which `retrain` may then train.
    """
    if model.is_quantized:
        raise BadValue("the model is already quantised", "start from the model as it was trained")
    if 0 < cutoff < len(model.inputs.matrix):
        model = _pruned(model, cutoff)
        if retrain:
            retrain(model)
    file, inputs = model.file(), model.inputs
    coded = partial(quantize, code_norms=code_norms, seed=seed, workers=workers)
    codes, labels = coded(floats_of(inputs.matrix), part_size), np.array(floats_of(file.outputs))
    codes = codes.rolled(inputs.words) if inputs.buckets_first else codes
    own = coded(labels, OUTPUT_PART_SIZE) if outputs else Rows(labels)
    file = replace(file, inputs=Embeddings(inputs.hashing, codes), outputs=own)
    return Classifier(file, model.prefix)


def cutoff_for(model: Classifier, file_bytes: int, part_size: int, *, outputs: bool) -> int:
    """The most rows with which an .ftz file, with coded norms, takes at most `file_bytes`."""
    size, labels, words = model.inputs.size, len(model.labels), model.inputs.words
    codebooks = 22 + 2 * 16 + 4 * CENTROIDS * (size + 1)  # with the matrix's own header
    fixed = 92 + sum(map(len, model.labels)) + 10 * labels + codebooks
    if outputs:
        fixed += codebooks + labels * (-(-size // OUTPUT_PART_SIZE) + 1)
    else:
        fixed += 17 + 4 * labels * size
    entries = np.full(len(model.inputs.matrix), 8)  # a bucket's pair, or a word's entry
    entries[:words] = np.diff(model.file().words[1]) + 10
    sizes = fixed + np.cumsum(entries[_by_weight(model)] + -(-size // part_size) + 1)
    return int(np.searchsorted(sizes, file_bytes, "right"))
