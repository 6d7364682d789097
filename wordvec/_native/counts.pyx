"""Bindings of csrc/counts."""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t

from wordvec._native.status cimport WV_BAD_INPUT, WV_NO_MEMORY, WV_OK, wv_status

import numpy as np

from wordvec.errors import BadValue


cdef extern from "counts/alphabet.h" nogil:
    wv_status wv_sort_words(const uint8_t *, const int64_t *, int64_t, int64_t *)


cdef extern from "counts/bags.h" nogil:
    enum: WV_MAX_NGRAM

    ctypedef struct wv_documents:
        const uint32_t *ids
        int64_t size
        const int32_t *lookup
        int64_t lookup_size
        int shortest, longest

    ctypedef struct wv_term_index:
        uint64_t *slots
        uint64_t mask
        const int32_t *terms
        int64_t stride
        int longest
        int32_t *singles
        int64_t words

    ctypedef struct wv_bags:
        int64_t rows, capacity
        int64_t *offsets
        int64_t *lengths
        int32_t *columns
        int64_t *counts

    void wv_index_terms(wv_term_index *, int64_t)
    void wv_find_ngrams(const wv_term_index *, const int32_t *, int64_t, int, int32_t *)
    wv_status wv_count_bags(const wv_documents *, const wv_term_index *, wv_bags *)


cdef extern from "counts/postings.h" nogil:
    ctypedef struct wv_postings:
        const int32_t *rows
        const float *counts
        const double *sizes
        const uint8_t *alive
        int64_t documents

    ctypedef struct wv_query:
        int64_t terms
        int64_t *starts
        const int64_t *stops
        const double *factors
        const double *reach
        bint saturates
        double base, slope

    int64_t wv_best_documents(const wv_postings *, const wv_query *, int64_t, int64_t *, double *)


cdef extern from "counts/survey.h" nogil:
    ctypedef struct wv_survey

    wv_survey *wv_survey_new(int, int)
    void wv_survey_free(wv_survey *)
    wv_status wv_survey_add(wv_survey *, const wv_documents *, int64_t)
    int64_t wv_survey_size(const wv_survey *)
    void wv_survey_take(wv_survey *, int32_t *, int64_t *, int64_t *)


MAX_NGRAM = WV_MAX_NGRAM


cdef wv_documents documents(
    const uint32_t[::1] ids, const int32_t[::1] lookup, int shortest, int longest
) except *:
    if not 1 <= shortest <= longest <= WV_MAX_NGRAM:
        raise ValueError("impossible n-gram lengths")
    cdef wv_documents text = wv_documents(NULL, len(ids), NULL, len(lookup), shortest, longest)
    if len(ids):
        text.ids = &ids[0]
    if len(lookup):
        text.lookup = &lookup[0]
    return text


cdef int check(wv_status status) except -1 nogil:
    if status == WV_NO_MEMORY:
        raise MemoryError("out of memory while counting terms; lower ngram_range")
    if status == WV_BAD_INPUT:
        raise BadValue("the encoded corpus is damaged; build it again from the text")
    if status != WV_OK:
        raise OverflowError("more terms than there is room for")
    return 0


def sort_words(const uint8_t[::1] data, const int64_t[::1] offsets):
    cdef int64_t count = len(offsets) - 1
    cdef int64_t[::1] order = np.arange(count, dtype=np.int64)
    if count > 0 and len(data):
        check(wv_sort_words(&data[0], &offsets[0], count, &order[0]))
    return order.base


cdef class Survey:
    """Collects the distinct terms of documents."""

    cdef wv_survey *survey
    cdef int shortest, longest

    def __cinit__(self, int shortest, int longest, int threads):
        self.shortest, self.longest = shortest, longest
        self.survey = wv_survey_new(longest, max(1, threads))
        if not self.survey:
            check(WV_NO_MEMORY)

    def __dealloc__(self):
        wv_survey_free(self.survey)

    def add(self, const uint32_t[::1] ids, const int32_t[::1] lookup, int64_t most_terms):
        cdef wv_documents text = documents(ids, lookup, self.shortest, self.longest)
        with nogil:
            check(wv_survey_add(self.survey, &text, most_terms))

    def take(self):
        size = wv_survey_size(self.survey)
        arrays = np.empty((size, self.longest), np.int32), *np.empty((2, size), np.int64)
        cdef int32_t[:, ::1] terms = arrays[0]
        cdef int64_t[::1] occurrences = arrays[1], frequencies = arrays[2]
        if size:
            wv_survey_take(self.survey, &terms[0, 0], &occurrences[0], &frequencies[0])
        return arrays


cdef class TermIndex:
    """Finds terms by their words. Several threads may use it at once."""

    cdef wv_term_index index
    cdef const int32_t[:, ::1] terms
    cdef uint64_t[::1] slots
    cdef int32_t[::1] singles

    def __cinit__(self, const int32_t[:, ::1] terms):
        cdef int64_t count = terms.shape[0]
        self.terms = terms
        hashed = terms.shape[0] if terms.shape[1] > 1 else 0
        self.slots = np.zeros(1 << (2 * int(hashed)).bit_length(), np.uint64)
        self.singles = np.empty(int(np.max(terms[:, 0], initial=0)) + 1, np.int32)
        self.index = wv_term_index(
            &self.slots[0], len(self.slots) - 1, NULL, terms.shape[1], terms.shape[1],
            &self.singles[0], len(self.singles),
        )
        if count:
            self.index.terms = &terms[0, 0]
        with nogil:
            wv_index_terms(&self.index, count)

    def find(self, const int32_t[::1] words, int n):
        if not 1 <= n <= self.index.longest:
            raise ValueError("impossible n-gram length")
        cdef int64_t count = max(0, words.shape[0] - n + 1)
        found = np.empty(count, np.int32)
        cdef int32_t[::1] numbers = found
        if count:
            with nogil:
                wv_find_ngrams(&self.index, &words[0], count, n, &numbers[0])
        return found

    def count(self, const uint32_t[::1] ids, const int32_t[::1] lookup, int shortest, rows):
        cdef wv_documents text = documents(ids, lookup, shortest, self.index.longest)
        capacity = 1 + min(len(ids) * (text.longest - shortest + 1), rows * len(self.terms))
        cdef int64_t[::1] offsets = np.empty(rows + 1, np.int64)
        cdef int64_t[::1] lengths = np.empty(rows + 1, np.int64)
        cdef int32_t[::1] columns = np.empty(capacity, np.int32)
        cdef int64_t[::1] counts = np.empty(capacity, np.int64)
        cdef wv_bags bags = wv_bags(
            rows, capacity, &offsets[0], &lengths[0], &columns[0], &counts[0]
        )
        with nogil:
            check(wv_count_bags(&text, &self.index, &bags))
        size = offsets[bags.rows]
        return offsets.base, columns.base[:size], counts.base[:size], lengths.base[:rows]


def best_documents(
    const int32_t[::1] rows, const float[::1] counts, const double[::1] sizes,
    const uint8_t[::1] alive, int64_t[::1] starts, const int64_t[::1] stops,
    const double[::1] factors, const double[::1] reach, saturation, int64_t most,
):
    cdef int64_t term, found = 0, terms = len(starts)
    if not len(rows) == len(counts) or not len(sizes) == len(alive):
        raise ValueError("its postings disagree")
    if not terms == len(stops) == len(factors) == len(reach):
        raise ValueError("the query's terms disagree")
    for term in range(terms):
        if not 0 <= starts[term] <= stops[term] <= len(rows):
            raise ValueError("a term's postings lie outside the file")
    most = min(most, len(sizes))
    cdef int64_t[::1] best = np.empty(most, np.int64)
    cdef double[::1] scores = np.empty(most, np.float64)
    cdef wv_postings postings
    cdef wv_query query
    if terms and most and len(rows):
        postings = wv_postings(&rows[0], &counts[0], &sizes[0], &alive[0], len(sizes))
        query = wv_query(
            terms, &starts[0], &stops[0], &factors[0], &reach[0], saturation is not None, 0, 0
        )
        query.base, query.slope = saturation or (0, 0)
        with nogil:
            found = wv_best_documents(&postings, &query, most, &best[0], &scores[0])
    if found < 0:
        raise ValueError("a term's postings are out of order")
    return best.base[:found], scores.base[:found]
