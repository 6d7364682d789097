"""Making a classifier, and giving it the words and labels of new examples."""

from collections.abc import Iterable
from contextlib import ExitStack

import numpy as np
from numpy.typing import NDArray

from wordvec._native.classify import WordTable
from wordvec.base import interrupts, machine, mapped
from wordvec.base.keys import PackedStrings, pack, pack_keys
from wordvec.base.rows import Rows, row_stride
from wordvec.errors import BadValue
from wordvec.models.classifier.examples import Examples, are_labels, places_in
from wordvec.models.classifier.model import Classifier
from wordvec.models.classifier.settings import IN_HEADER, ClassifierSettings
from wordvec.text.corpus.idfile import by_descending_count
from wordvec.training.sgd.sampling import randomize
from wordvec.vectors.keyed import KeyedVectors
from wordvec.vectors.subwords.binary import Header, ModelFile
from wordvec.vectors.subwords.embeddings import Embeddings
from wordvec.vectors.subwords.hashing import END_WORD, Hashing, spell


def _counted_words(examples: Examples, prefix: bytes, labels: Iterable[bytes] = ()) -> WordTable:
    text, table = examples.text, WordTable()
    ids = np.flatnonzero(~are_labels(text.words, prefix, labels))
    table.add(*pack([END_WORD]), np.array([text.total_lines]))
    table.add(*text.words.take(ids), text.counts[ids])
    return table


def _spelled(pretrained: KeyedVectors, raw: bool) -> PackedStrings:
    keys = pretrained.index_to_key
    return pack(spell(str(key)) for key in keys) if raw else pack_keys(keys)


def new_classifier(
    examples: Examples,
    settings: ClassifierSettings,
    prefix: bytes,
    pretrained: KeyedVectors | None = None,
) -> Classifier:
    """An untrained model. Each word of `pretrained` gains a count, is kept, and gets its vector."""
    counts = examples.counts()
    labels = by_descending_count(counts)[: np.count_nonzero(counts >= settings.min_label_count)]
    if not len(labels):
        raise BadValue(f"no label occurs {settings.min_label_count:,} times", "ask for fewer")
    table, given = _counted_words(examples, prefix), np.empty(0, np.int32)
    if pretrained is not None:
        given = table.add(*_spelled(pretrained, examples.text.raw), np.ones(len(pretrained), "i8"))
    words, word_counts = table.contents()
    is_kept = word_counts >= settings.min_count
    is_kept[given] = True
    order = by_descending_count(word_counts)
    order = order[is_kept[order]]
    if not len(order):
        raise BadValue(f"no word occurs min_count={settings.min_count:,} times", "lower it")

    size, bucket = settings.vector_size, settings.bucket if settings.has_ngrams else 0
    rows = bucket + len(order)
    machine.check_memory(
        4 * rows * row_stride(size), "the model", "lower bucket or the vector size"
    )
    matrix = Rows.zeros(rows, size)
    randomize(matrix.padded(), size, settings.seed, 0, settings.workers)
    inputs = Embeddings(Hashing(settings.min_n, settings.max_n, bucket), matrix, buckets_first=True)
    if pretrained is not None:
        if not np.isfinite(pretrained.norms).all():
            raise BadValue("the pretrained vectors hold NaN or infinity", "remove those")
        ranks = np.empty(len(word_counts), np.intp)
        ranks[order] = np.arange(len(order))
        inputs.word_rows[ranks[given]] = pretrained.storage.view

    shape = {own: getattr(settings, name) for name, own in IN_HEADER.items()}
    shape["bucket"] = bucket
    epoch, count = settings.epochs_for(len(examples.labelled_lines())), settings.min_count
    header = Header(
        **shape, ws=5, epoch=epoch, minCount=count, neg=settings.negative, model="supervised"
    )
    file = ModelFile(
        header,
        PackedStrings(*words).take(order),
        word_counts[order],
        [examples.names[label] for label in labels],
        np.maximum(counts[labels], 1),
        len(examples.text.ids),
        inputs,
        Rows.zeros(len(labels), size),
    )
    return Classifier(file, prefix)


def extend(
    model: Classifier, examples: Examples, settings: ClassifierSettings, undo: ExitStack
) -> None:
    """Count the examples' words and labels, and add rows for new ones, at a cost by their size.

    Closing `undo` takes all that back.
    """
    if not isinstance(model.outputs, Rows) or model.is_quantized:
        raise BadValue("a quantised model cannot be trained further", "train before quantising")
    counts, places = examples.counts(), places_in(pack(examples.names), pack(model.labels))
    fresh = np.flatnonzero((places < 0) & (counts >= settings.min_label_count))
    if len(fresh) and model.tree is not None:
        label = examples.names[fresh[0]].removeprefix(model.prefix).decode(errors="replace")
        raise BadValue(
            f"the label {label!r} is new, and the tree of the loss 'hs' cannot grow",
            "give all labels as classes= in the first call",
        )
    words, word_counts = _counted_words(examples, model.prefix, model.labels).contents()
    is_new = model.words.find(*words) < 0
    kept = np.flatnonzero(~is_new | (word_counts >= settings.min_count))
    known = (places >= 0) | np.isin(np.arange(len(places)), fresh)
    if not counts[known].any():
        raise BadValue(f"no label occurs {settings.min_label_count:,} times", "ask for fewer")
    mapped.verify(model.outputs.view)
    inputs = model.inputs.growable()
    matrix = inputs.matrix
    assert isinstance(matrix, Rows)
    with interrupts.held():
        first, length = len(matrix), len(model.words)
        undo.callback(model.changed)
        for name in ("inputs", "tokens", "labels", "label_counts"):
            undo.callback(setattr, model, name, getattr(model, name))
        undo.callback(matrix.truncate, first)
        undo.callback(model.outputs.truncate, len(model.outputs))
        matrix.resize(first + int(is_new[kept].sum()))
        randomize(matrix.padded()[first:], matrix.size, settings.seed, first, settings.workers)
        model.inputs = inputs
        counted = model.words.add(*PackedStrings(*words).take(kept), word_counts[kept])
        undo.callback(_forget, model, length, counted, word_counts[kept])
        model.tokens += len(examples.text.ids)
        if model.tree is None:
            model.label_counts = np.concatenate([model.label_counts, np.maximum(counts[fresh], 1)])
            model.label_counts[places[places >= 0]] += counts[places >= 0]
            model.labels = model.labels + [examples.names[label] for label in fresh]
            model.outputs.resize(len(model.labels))
        model.changed()


def _forget(
    model: Classifier, length: int, counted: NDArray[np.int32], added: NDArray[np.int64]
) -> None:
    """Keep the first `length` words, without the counts that were added to those `counted`."""
    words, counts = model.words.contents()
    counts, table = counts.copy(), WordTable()
    counts[counted] -= added
    table.add(*PackedStrings(*words).take(np.arange(length)), counts[:length])
    model.words = table
