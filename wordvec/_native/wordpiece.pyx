import numpy as np

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcpy


cdef extern from "wordpiece/means.h" nogil:
    enum:
        WV_WORD_PADDING
        WV_PIECE_CHARACTERS
        WV_PIECE_ALONE
    ctypedef struct wv_words:
        uint32_t size
    ctypedef struct wv_pieces:
        wv_words tokens
        size_t longest, size
        uint8_t ascii[128]
        uint32_t unknown
        bint skip_unknown
        const float *vectors
    int wv_words_init(wv_words *)
    void wv_words_free(wv_words *)
    int wv_words_add(wv_words *, const uint8_t *word, size_t length, uint32_t *id)
    void wv_piece_means(const wv_pieces *, const uint8_t *texts, size_t count, float *means)

CHARACTERS, ALONE = WV_PIECE_CHARACTERS, WV_PIECE_ALONE


cdef class Pieces:
    cdef wv_pieces model
    cdef const float[:, ::1] vectors

    def __cinit__(self, list tokens, bytes ascii, vectors, uint32_t unknown, bint skip_unknown):
        cdef uint32_t index = 0
        cdef bytes token, padding = bytes(<int>WV_WORD_PADDING)
        self.vectors = vectors
        assert unknown < len(tokens) <= len(vectors) and vectors.size and len(ascii) == 128
        if wv_words_init(&self.model.tokens):
            raise MemoryError
        for text in tokens:
            token = text.encode() + padding
            length = len(token) - len(padding)
            if wv_words_add(&self.model.tokens, token, length, &index):
                raise MemoryError
            self.model.longest = max(self.model.longest, length)
        memcpy(self.model.ascii, <const char *>ascii, 128)
        self.model.unknown, self.model.skip_unknown = unknown, skip_unknown
        self.model.vectors, self.model.size = &self.vectors[0, 0], self.vectors.shape[1]

    def __dealloc__(self):
        wv_words_free(&self.model.tokens)

    def means(self, list texts):
        cdef bytes joined = b"\xff".join([*map(str.encode, texts), b""])
        cdef const uint8_t *start = joined
        cdef float[:, ::1] means = np.empty((len(texts), self.model.size), np.float32)
        assert len(texts)
        with nogil:
            wv_piece_means(&self.model, start, means.shape[0], &means[0, 0])
        return means.base
