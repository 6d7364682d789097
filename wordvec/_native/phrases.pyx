"""Bindings of csrc/phrases."""

from cpython.mem cimport PyMem_Calloc, PyMem_Free
from libc.math cimport NAN, isnan
from libc.stdint cimport UINT32_MAX, int64_t, uint8_t, uint32_t, uint64_t

from wordvec._native.status cimport WV_OK, wv_status

import numpy as np

from wordvec.errors import BadType, TooLarge


cdef extern from "phrases/learn.h" nogil:
    enum:
        WV_SHARDS
        WV_IS_WORD
        WV_ONCE
    ctypedef struct wv_entry:
        pass
    ctypedef struct wv_shard:
        uint8_t *examples
        size_t example_bytes
    ctypedef struct wv_counts:
        wv_shard *shards
        const wv_counts *base
    ctypedef struct wv_term:
        uint64_t hash, tail_hash
        bint connector
    ctypedef struct wv_text:
        const uint32_t *ids
        size_t length
        const uint8_t *bytes
        const int64_t *offsets
        const wv_term *terms
        const uint8_t *delimiter
        size_t delimiter_length
        bint classic
    wv_counts *wv_counts_new(size_t)
    void wv_counts_free(wv_counts *)
    size_t wv_counts_size(const wv_counts *)
    wv_entry *wv_counts_add(wv_counts *, uint64_t, uint64_t)
    int64_t wv_counts_get(const wv_counts *, uint64_t)
    wv_status wv_counts_merge(wv_counts *, const wv_counts *)
    wv_status wv_counts_prune(wv_counts *, uint64_t)
    size_t wv_counts_list(const wv_counts *, uint64_t, bint, wv_entry *)
    void wv_describe(const wv_text *, size_t, wv_term *)
    size_t wv_candidate(const wv_text *, size_t, bint, uint64_t *)
    wv_status wv_count_candidates(wv_counts *, const wv_text *, size_t, size_t, uint64_t, int)

cdef extern from "phrases/join.h" nogil:
    ctypedef enum wv_formula:
        WV_SCORE_DEFAULT
        WV_SCORE_NPMI
        WV_SCORE_WORD2PHRASE
        WV_SCORE_CUSTOM
    ctypedef struct wv_scoring:
        wv_formula formula
        double threshold, min_count, entries, words
        double (*custom)(void *, int64_t, int64_t, int64_t) noexcept
        void *context
    ctypedef struct wv_joined:
        size_t position, ids, phrases, bytes
    void wv_score_candidates(
        const wv_counts *, const wv_text *, const int64_t *, const wv_scoring *,
        size_t, size_t, int, double *
    )
    wv_joined wv_join(const wv_text *, size_t, size_t, double *, uint32_t *, uint8_t *, int64_t *)

FORMULAS = {"default": WV_SCORE_DEFAULT, "npmi": WV_SCORE_NPMI, "word2phrase": WV_SCORE_WORD2PHRASE}


cdef int need(bint allocated) except -1:
    if not allocated:
        raise TooLarge("out of memory while counting pairs of words; lower max_vocab_size")
    return 0


cdef class Text:
    """An encoded corpus, with what finding its candidates takes."""

    cdef wv_text view
    cdef wv_term *terms
    cdef size_t words
    cdef object held

    def __dealloc__(self):
        PyMem_Free(self.terms)

    def __init__(
        self,
        const uint32_t[::1] ids,
        bytes data,
        const int64_t[::1] offsets,
        connectors,
        bytes delimiter,
        bint classic,
    ):
        self.held = (ids, data, offsets, delimiter)
        self.view.ids = NULL
        if ids.shape[0]:
            self.view.ids = &ids[0]
        self.view.length = ids.shape[0]
        self.view.bytes = data
        self.view.offsets = &offsets[0]
        self.view.delimiter = delimiter
        self.view.delimiter_length = len(delimiter)
        self.view.classic = classic
        self.words = offsets.shape[0] - 1
        self.view.terms = self.terms = <wv_term *>PyMem_Calloc(self.words, sizeof(wv_term))
        need(self.terms != NULL)
        for index in connectors:
            self.terms[<size_t>index].connector = True
        with nogil:
            wv_describe(&self.view, self.words, self.terms)


cdef class Counts:
    """Any number of threads may read it while none counts."""

    cdef wv_counts *table
    cdef Counts base

    def __cinit__(self, const uint64_t[:, ::1] entries=None):
        cdef Py_ssize_t i, size = 0 if entries is None else entries.shape[0]
        if size and entries.shape[1] != 2:
            raise ValueError("an entry is a hash and a value")
        self.table = wv_counts_new(size)
        need(self.table != NULL)
        for i in range(size):
            need(wv_counts_add(self.table, entries[i, 0], entries[i, 1]) != NULL)

    def __dealloc__(self):
        wv_counts_free(self.table)

    def __reduce__(self):
        return Counts, (self.entries(1),)

    def __len__(self):
        return wv_counts_size(self.table)

    def draft(self):
        """A table that counts on from this one, which stays as it is until `commit`."""
        cdef Counts draft = Counts()
        if len(self):
            draft.base, draft.table.base = self, self.table
        return draft

    def commit(self):
        """Merge the smaller of a draft and its base into the larger, and return that."""
        if self.base is None or len(self) > 2 * len(self.base):
            self.detach()
            return self
        need(wv_counts_merge(self.base.table, self.table) == WV_OK)
        return self.base

    cdef detach(self):
        if self.base is not None:
            need(wv_counts_merge(self.table, self.base.table) == WV_OK)
            self.base, self.table.base = None, NULL

    def count_of(self, Text word):
        return wv_counts_get(self.table, word.terms[0].hash)

    def count_words(self, Text text, const int64_t[::1] counts):
        cdef size_t i
        if <size_t>counts.shape[0] != text.words:
            raise ValueError("one count for each word is needed")
        for i in range(text.words):
            if not text.terms[i].connector:
                self.add(text.terms[i].hash, counts[i] * WV_ONCE + WV_IS_WORD)
        if text.view.classic:  # word2phrase pairs the first word with an empty one
            for i in range(text.view.length):
                if text.view.ids[i] != UINT32_MAX:
                    self.add(text.terms[text.view.ids[i]].tail_hash, WV_ONCE)
                    break

    cdef int add(self, uint64_t hash, uint64_t value) except -1:
        return need(wv_counts_add(self.table, hash, value) != NULL)

    def count_candidates(
        self, Text text, size_t start, size_t stop, uint64_t frequent, int threads
    ):
        cdef wv_status status
        stop = min(stop, text.view.length)
        with nogil:
            status = wv_count_candidates(self.table, &text.view, start, stop, frequent, threads)
        need(status == WV_OK)

    def prune(self, uint64_t least):
        self.detach()
        need(wv_counts_prune(self.table, least) == WV_OK)

    def frequent(self, uint64_t least):
        return wv_counts_list(self.table, least, False, NULL)

    def entries(self, uint64_t least):
        """Every word, and the pairs of at least that count, as rows for a new Counts."""
        rows = np.empty((wv_counts_list(self.table, least, True, NULL), 2), np.uint64)
        cdef uint64_t[:, ::1] out = rows
        if out.shape[0]:
            wv_counts_list(self.table, least, True, <wv_entry *>&out[0, 0])
        return rows

    def take_examples(self):
        """The examples kept since the last call, as packed lines."""
        cdef wv_shard *shard
        pieces = []
        for index in range(WV_SHARDS):
            shard = &self.table.shards[index]
            if shard.example_bytes:
                pieces.append((<char *>shard.examples)[:shard.example_bytes])
            shard.example_bytes = 0
        return b"".join(pieces)


cdef double call_scorer(void *context, int64_t a, int64_t b, int64_t both) noexcept with gil:
    cdef Joiner joiner = <Joiner>context
    if joiner.error is None:
        try:
            return joiner.function(a, b, both)
        except BaseException as error:
            joiner.error = error
    return NAN


cdef class Joiner:
    """Finds the phrases of one text. `formula` is a name, or a function of three counts."""

    cdef Counts counts
    cdef Text text
    cdef wv_scoring scoring
    cdef int64_t *word_counts
    cdef object function, error

    def __dealloc__(self):
        PyMem_Free(self.word_counts)

    def __init__(self, Counts counts, Text text, formula, threshold, min_count, entries, words):
        cdef size_t i
        self.counts, self.text, self.function = counts, text, formula
        self.scoring.formula = WV_SCORE_CUSTOM if callable(formula) else FORMULAS[formula]
        self.scoring.threshold, self.scoring.min_count = threshold, min_count
        self.scoring.entries, self.scoring.words = entries, words
        self.scoring.custom, self.scoring.context = call_scorer, <void *>self
        self.word_counts = <int64_t *>PyMem_Calloc(text.words, sizeof(int64_t))
        need(self.word_counts != NULL)
        for i in range(text.words):
            self.word_counts[i] = wv_counts_get(counts.table, text.terms[i].hash)

    cdef object score(self, size_t start, size_t stop, int threads):
        scores = np.empty(stop - start)
        cdef double[::1] out = scores
        with nogil:
            wv_score_candidates(
                self.counts.table, &self.text.view, self.word_counts, &self.scoring,
                start, stop, threads, &out[0],
            )
        if self.error is not None:
            raise self.error
        return scores

    def join(self, size_t start, size_t stop, int threads):
        """Return the next start, the ids, and the phrases' bytes, offsets and scores."""
        stop = min(stop, self.text.view.length)
        if start >= stop:
            raise ValueError("the range is empty")
        all_scores = self.score(start, stop, threads)
        cdef double[::1] scores = all_scores
        cdef wv_text *text = &self.text.view
        cdef wv_joined size = wv_join(text, start, stop, &scores[0], NULL, NULL, NULL)
        arrays = (
            np.empty(size.ids, np.uint32),
            np.empty(size.bytes + 1, np.uint8),
            np.zeros(size.phrases + 1, np.int64),
        )
        cdef uint32_t[::1] ids = arrays[0]
        cdef uint8_t[::1] data = arrays[1]
        cdef int64_t[::1] offsets = arrays[2]
        with nogil:
            wv_join(text, start, stop, &scores[0], &ids[0], &data[0], &offsets[0])
        kept_scores = all_scores[:size.phrases]
        return size.position, arrays[0], arrays[1][:size.bytes], arrays[2], kept_scores

    def spans(self):
        """(start, stop, score) of each phrase of a short text."""
        cdef double[::1] scores = self.score(0, self.text.view.length, 1)
        cdef size_t at = 0, last
        cdef uint64_t hash
        found = []
        while at < self.text.view.length:
            if not isnan(scores[at]):
                last = wv_candidate(&self.text.view, at, False, &hash)
                found.append((at, last + 1, scores[at]))
                at = last
            at += 1
        return found


def sentence_text(list words, connectors, bytes delimiter):
    """A Text in which each word of one sentence has an id of its own."""
    cdef Py_ssize_t i, size = len(words)
    cdef uint32_t[::1] ids = np.empty(size + 1, np.uint32)
    cdef int64_t[::1] offsets = np.empty(size + 1, np.int64)
    cdef bytes encoded
    pieces, marked = [], []
    offsets[0], ids[size] = 0, UINT32_MAX
    for i in range(size):
        word = words[i]
        if not isinstance(word, str):
            raise BadType(f"phrases are made of strings, not {word!r}; convert it with str()")
        encoded = str.encode(word, "utf-8", "surrogatepass")
        pieces.append(encoded)
        ids[i], offsets[i + 1] = i, offsets[i] + len(encoded)
        if word in connectors:
            marked.append(i)
    return Text(ids, b"".join(pieces), offsets, marked, delimiter, False)
