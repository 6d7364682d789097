"""Bindings of csrc/text."""

from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport int64_t, uint8_t, uint32_t

from wordvec._native.status cimport WV_BAD_INPUT, WV_NO_MEMORY, WV_OK, WV_TOO_LARGE, wv_status

import unicodedata

import numpy as np

from wordvec.errors import BadValue, TooLarge


cdef extern from "Python.h":
    bint Py_UNICODE_ISALNUM(Py_UCS4 code)
    bint Py_UNICODE_ISPRINTABLE(Py_UCS4 code)
    Py_UCS4 Py_UNICODE_TOLOWER(Py_UCS4 code)

cdef extern from "text/utf8.h":
    enum: WV_CODE_POINTS

cdef extern from "text/fold.h":
    enum: WV_FOLD_GROWTH
    const uint32_t WV_CONTINUES_WORD
    Py_ssize_t wv_fold(const uint32_t *, bint, const uint8_t *, size_t, uint8_t *)

cdef extern from "text/encoder.h" nogil:
    enum: WV_WORD_PADDING
    ctypedef enum wv_split:
        WV_SPLIT_WHITESPACE
        WV_SPLIT_CLASSIC
        WV_SPLIT_PACKED
    ctypedef struct wv_rules:
        wv_split split
        const uint32_t *fold
        bint strict, skip_letters, sentence_marks, cut, cut_whole
        size_t max_bytes
    ctypedef struct wv_words:
        uint32_t size
        int64_t *counts
        int64_t *offsets
        uint8_t *bytes
    ctypedef struct wv_encoder:
        wv_words words
        int64_t line_ends, overlong
    wv_status wv_encoder_init(wv_encoder *, bint)
    void wv_encoder_free(wv_encoder *)
    void wv_gather_counts(wv_encoder *)
    wv_status wv_encode(
        wv_encoder *, const wv_rules *, const uint8_t *, size_t, int, uint32_t *, size_t *
    )
    wv_status wv_words_add(wv_words *, const uint8_t *, size_t, uint32_t *)
    void wv_words_retain(wv_words *, const uint8_t *)

cdef extern from "text/renumber.h" nogil:
    void wv_renumber(uint32_t *, size_t, const uint32_t *, size_t)
    size_t wv_tally(const uint32_t *, size_t, int64_t *, size_t, uint32_t *, size_t)
    void wv_gather_words(const uint8_t *, const int64_t *, const uint32_t *, size_t, uint8_t *)

cdef extern from "text/render.h" nogil:
    size_t wv_render(
        const uint32_t *, size_t, const uint8_t *, const int64_t *, bint, bint, uint8_t *
    )

cdef extern from "text/pages.h":
    void wv_release_heap()

SPLITS = {"whitespace": WV_SPLIT_WHITESPACE, "classic": WV_SPLIT_CLASSIC, "packed": WV_SPLIT_PACKED}


cdef check(wv_status status):
    if status == WV_NO_MEMORY:
        raise TooLarge("out of memory while counting words; set max_vocab_size")
    if status == WV_TOO_LARGE:
        raise BadValue(
            "the corpus has over 2^31 distinct words, or 1 GB without a space; "
            "check that it is text, or set max_vocab_size"
        )


cdef class Encoder:
    """Not for two threads at once."""

    cdef wv_encoder state

    def __cinit__(self, bint keep_empty_lines):
        if wv_encoder_init(&self.state, keep_empty_lines) != WV_OK:
            raise MemoryError

    def __dealloc__(self):
        wv_encoder_free(&self.state)

    def __len__(self):
        return self.state.words.size

    @property
    def line_ends(self):
        return self.state.line_ends

    @property
    def overlong(self):
        return self.state.overlong

    def encode(self, const uint8_t[::1] text, rules, int threads, uint32_t[::1] ids):
        """Return how many ids were written, or -1 if the text broke a strict rule."""
        cdef wv_rules c_rules
        cdef const uint32_t[::1] table = rules.fold
        cdef size_t count
        cdef wv_status status
        if ids.shape[0] < text.shape[0] or (table is not None and len(table) != WV_CODE_POINTS):
            raise ValueError("a buffer is too short")
        if text.shape[0] == 0:
            return 0
        c_rules.split = SPLITS[rules.split]
        c_rules.fold = NULL
        if table is not None:
            c_rules.fold = &table[0]
        c_rules.strict = rules.strict
        c_rules.skip_letters = rules.skip_letters
        c_rules.sentence_marks = rules.sentence_marks
        c_rules.max_bytes = rules.max_bytes
        c_rules.cut = rules.cut
        c_rules.cut_whole = rules.cut_whole
        with nogil:
            status = wv_encode(
                &self.state, &c_rules, &text[0], text.shape[0], threads, &ids[0], &count
            )
        check(status)
        return -1 if status == WV_BAD_INPUT else count

    def intern(self, data, const int64_t[::1] offsets):
        """The id of each of these packed words. Those that are new get the next ids."""
        cdef const uint8_t[::1] padded = np.pad(data, (0, WV_WORD_PADDING))
        found = np.empty(offsets.shape[0] - 1, np.uint32)
        cdef uint32_t[::1] ids = found
        cdef wv_status status = WV_OK
        cdef Py_ssize_t i
        with nogil:
            for i in range(ids.shape[0]):
                status = wv_words_add(
                    &self.state.words, &padded[offsets[i]], offsets[i + 1] - offsets[i], &ids[i]
                )
                if status != WV_OK:
                    break
        check(status)
        return found

    def counts(self):
        wv_gather_counts(&self.state)
        cdef wv_words *words = &self.state.words
        return np.frombuffer((<char *>words.counts)[:8 * <size_t>words.size], np.int64)

    def words(self):
        """The words' bytes and offsets, in order of first appearance."""
        cdef wv_words *words = &self.state.words
        return (
            np.frombuffer((<char *>words.bytes)[:words.offsets[words.size]], np.uint8),
            np.frombuffer((<char *>words.offsets)[:8 * (<size_t>words.size + 1)], np.int64),
        )

    def retain(self, const uint8_t[::1] keep):
        if keep.shape[0] != self.state.words.size or keep.shape[0] == 0:
            raise ValueError("one flag for each word is needed")
        with nogil:
            wv_gather_counts(&self.state)
            wv_words_retain(&self.state.words, &keep[0])


def fold_table(bint marks):
    """Python's own idea of \\w and of lower case; with `marks`, those continue a word too."""
    table = np.zeros(WV_CODE_POINTS, np.uint32)
    cdef uint32_t[::1] entries = table
    cdef uint32_t code
    for code in range(<uint32_t>WV_CODE_POINTS):
        if not Py_UNICODE_ISPRINTABLE(code):
            continue
        if Py_UNICODE_ISALNUM(code) or code == ord("_"):
            entries[code] = <uint32_t>Py_UNICODE_TOLOWER(code)
        elif marks and unicodedata.category(chr(code)).startswith("M"):
            entries[code] = code | WV_CONTINUES_WORD
    if marks:
        for code in (0x200C, 0x200D):  # the joiners, which Persian and Indic words hold
            entries[code] = code | WV_CONTINUES_WORD
    return table


def fold(const uint32_t[::1] table, bytes text):
    if table.shape[0] != WV_CODE_POINTS:
        raise ValueError("not a fold table")
    cdef bytes out = PyBytes_FromStringAndSize(NULL, WV_FOLD_GROWTH * len(text))
    return out[:wv_fold(&table[0], False, text, len(text), <uint8_t *><char *>out)]


def renumber(uint32_t[::1] ids, const uint32_t[::1] mapping):
    if ids.shape[0] and mapping.shape[0]:
        with nogil:
            wv_renumber(&ids[0], ids.shape[0], &mapping[0], mapping.shape[0])


def tally(const uint32_t[::1] ids, int64_t[::1] counts, uint32_t[::1] arrivals, size_t seen):
    if arrivals.shape[0] != counts.shape[0]:
        raise ValueError("one arrival for each count is needed")
    if ids.shape[0] and counts.shape[0]:
        with nogil:
            seen = wv_tally(&ids[0], ids.shape[0], &counts[0], counts.shape[0], &arrivals[0], seen)
    return seen


def gather_words(const uint8_t[::1] data, const int64_t[::1] offsets, const uint32_t[::1] order):
    """The packed words that `order` names, packed again."""
    gathered_offsets = np.zeros(order.shape[0] + 1, np.int64)
    np.cumsum(np.diff(offsets).take(order), out=gathered_offsets[1:])
    gathered = np.empty(gathered_offsets[order.shape[0]], np.uint8)
    cdef uint8_t[::1] out = gathered
    if out.shape[0]:
        with nogil:
            wv_gather_words(&data[0], &offsets[0], &order[0], order.shape[0], &out[0])
    return gathered, gathered_offsets


def render(
    const uint32_t[::1] ids, bytes data, const int64_t[::1] offsets, bint line_open, bint indent
):
    if ids.shape[0] == 0:
        return b""
    cdef size_t size = wv_render(&ids[0], ids.shape[0], data, &offsets[0], line_open, indent, NULL)
    cdef bytes out = PyBytes_FromStringAndSize(NULL, size)
    wv_render(&ids[0], ids.shape[0], data, &offsets[0], line_open, indent, <uint8_t *><char *>out)
    return out


def release_heap():
    wv_release_heap()
