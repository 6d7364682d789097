# cython: boundscheck=False
"""Callers give offsets and starts that ascend within their arrays, and ids that have words.

Bounds are never checked, since the address of an empty buffer's first item is taken.
"""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t

from wordvec._native.embeddings cimport address, hashing_of, inputs_of, wv_hashing, wv_inputs
from wordvec._native.sgd cimport run_plan, wv_sgd_work
from wordvec._native.status cimport WV_OK, wv_status


cdef extern from "text/words.h" nogil:
    enum:
        WV_WORD_PADDING
    ctypedef struct wv_slot:
        uint32_t tail, id
    ctypedef struct wv_words:
        uint32_t size
        int64_t *counts
        int64_t *offsets
        uint8_t *bytes
    wv_status wv_words_init(wv_words *)
    void wv_words_free(wv_words *)
    wv_status wv_words_add(wv_words *, const uint8_t *word, size_t length, uint32_t *id)
    wv_slot wv_word_key(const uint8_t *word, size_t length)
    wv_slot *wv_words_home(const wv_words *, wv_slot key)
    wv_slot *wv_words_probe(const wv_words *, wv_slot *, wv_slot key, const uint8_t *, size_t)

cdef extern from "classify/predict.h" nogil:
    ctypedef enum wv_family:
        pass
    ctypedef enum wv_output_kind:
        WV_SOFTMAX
        WV_SIGMOIDS
        WV_TREE
    ctypedef struct wv_classifier:
        const wv_words *words
        const wv_words *labels
        const uint8_t *prefix
        size_t prefix_length
        wv_hashing hashing
        wv_inputs inputs
        int32_t word_count, word_ngrams, stride
        wv_output_kind kind
        const float *outputs
        const int32_t *children
    ctypedef struct wv_texts:
        const uint8_t *bytes
        size_t size
        const int64_t *starts
        int64_t count
        const uint32_t *ids
        const int64_t *offsets
    ctypedef struct wv_answers:
        int32_t k
        float threshold
        bint like_fasttext
        int32_t *labels
        float *probabilities
        float *vectors
        uint8_t *has_features
    wv_status wv_predict(wv_classifier *, wv_texts *, wv_answers *, int threads, wv_family)

cdef extern from "classify/examples.h":
    ctypedef struct wv_labelled:
        const uint32_t *ids
        const int64_t *line_starts
        const int64_t *label_starts
        const int32_t *labels
        uint32_t end_id
        const int64_t *row_starts
        const int32_t *rows
        const uint32_t *hashes
        const uint8_t *is_label
        wv_hashing hashing
        int32_t word_ngrams
        bint one_vs_all, clips
        const float *weights
    wv_sgd_work *wv_classify_work[]


cdef const uint8_t[::1] padded(data):
    return np.concatenate([data, np.zeros(WV_WORD_PADDING, np.uint8)])


cdef class WordTable:
    """Predictions read it without the GIL, so nothing may be added while one runs."""

    cdef wv_words table

    def __cinit__(self):
        if wv_words_init(&self.table) != WV_OK:
            raise MemoryError

    def __dealloc__(self):
        wv_words_free(&self.table)

    def __len__(self):
        return self.table.size

    def add(self, data, const int64_t[::1] offsets, const int64_t[::1] counts):
        assert offsets.shape[0] == counts.shape[0] + 1
        cdef const uint8_t[::1] words = padded(data)
        cdef int32_t[::1] indices = np.empty(counts.shape[0], np.int32)
        cdef uint32_t index = 0
        cdef Py_ssize_t i, length
        for i in range(counts.shape[0]):
            length = offsets[i + 1] - offsets[i]
            if wv_words_add(&self.table, &words[offsets[i]], length, &index):
                raise MemoryError
            self.table.counts[index] += counts[i]
            indices[i] = index
        return indices.base

    def find(self, data, const int64_t[::1] offsets):
        cdef const uint8_t[::1] words = padded(data)
        cdef int32_t[::1] indices = np.empty(offsets.shape[0] - 1, np.int32)
        cdef wv_slot key
        cdef wv_slot *slot
        cdef Py_ssize_t i, length
        for i in range(indices.shape[0]):
            length = offsets[i + 1] - offsets[i]
            key = wv_word_key(&words[offsets[i]], length)
            slot = wv_words_home(&self.table, key)
            slot = wv_words_probe(&self.table, slot, key, &words[offsets[i]], length)
            indices[i] = <int32_t>slot.id if slot.tail else -1
        return indices.base

    def contents(self):
        cdef Py_ssize_t size = self.table.size
        data = self.table.bytes[:self.table.offsets[size]]
        offsets = (<char *>self.table.offsets)[:8 * (size + 1)]
        counts = (<char *>self.table.counts)[:8 * size]
        words = np.frombuffer(data, np.uint8), np.frombuffer(offsets, np.int64)
        return words, np.frombuffer(counts, np.int64)


cdef class Predictor:
    cdef wv_classifier model
    cdef wv_family family
    cdef object owners  # of the memory that `model` points to

    def __init__(
        self, WordTable words not None, WordTable labels not None, bytes prefix not None, layout,
        int word_count, int word_ngrams, loss, const float[:, ::1] outputs, children, int family,
    ):
        self.family = <wv_family>family
        self.owners = words, labels, prefix, layout, outputs, children
        self.model.words, self.model.labels = &words.table, &labels.table
        self.model.prefix, self.model.prefix_length = prefix, len(prefix)
        self.model.hashing, self.model.inputs = hashing_of(layout), inputs_of(layout)
        self.model.word_count, self.model.word_ngrams = word_count, word_ngrams
        self.model.kind = {"softmax": WV_SOFTMAX, "hs": WV_TREE}.get(loss, WV_SIGMOIDS)
        self.model.outputs, self.model.stride = &outputs[0, 0], outputs.shape[1]
        self.model.children = <int32_t *>address(children)
        assert outputs.shape[0] == len(labels) > 0 and (children is not None or loss != "hs")
        assert outputs.shape[1] % 16 == 0 and outputs.shape[1] >= self.model.inputs.size

    def run(self, given, int k, float threshold, bint like_fasttext, bint vectors, int threads):
        cdef const uint8_t[::1] data = given.data
        cdef const int64_t[::1] starts = given.starts
        cdef wv_texts texts = wv_texts(
            &data[0], data.shape[0], &starts[0], starts.shape[0] - 1,
            <uint32_t *>address(given.ids), <int64_t *>address(given.offsets),
        )
        assert 0 <= k <= <int>self.model.labels.size and texts.count >= 0 and threads > 0
        cdef int32_t[:, ::1] labels = np.empty((texts.count, k), np.int32)
        cdef float[:, ::1] probabilities = np.empty((texts.count, k), np.float32)
        cdef uint8_t[::1] has_features = np.empty(texts.count, bool)
        matrix = np.empty((texts.count, self.model.inputs.size), np.float32) if vectors else None
        cdef wv_answers answers = wv_answers(
            k, threshold, like_fasttext, &labels[0, 0], &probabilities[0, 0],
            <float *>address(matrix), &has_features[0],
        )
        cdef wv_status status
        with nogil:
            status = wv_predict(&self.model, &texts, &answers, threads, self.family)
        if status != WV_OK:
            raise MemoryError
        return labels.base, probabilities.base, has_features.base, matrix


def train(plan, text):
    cdef wv_labelled own = wv_labelled(
        <uint32_t *>address(text.ids), <int64_t *>address(text.line_starts),
        <int64_t *>address(text.label_starts), <int32_t *>address(text.labels),
        len(text.hashes) - 1, <int64_t *>address(text.row_starts), <int32_t *>address(text.rows),
        <uint32_t *>address(text.hashes), <uint8_t *>address(text.is_label),
        hashing_of(text.layout), text.word_ngrams, text.one_vs_all, text.clips,
        <float *>address(text.weights),
    )
    return run_plan(plan, wv_classify_work[<int>plan.family], &own)
