from wordvec._native.status cimport WV_OK, wv_status

import numpy as np


cdef extern from "formats/rows.h" nogil:
    ctypedef struct wv_piece:
        const char *data
        size_t length, size, max_rows
        bint more, doubtful
        void *values
        char *keys
        size_t used, rows, lines, key_bytes
    ctypedef enum wv_row_style:
        WV_ROW_BINARY, WV_ROW_SHORT, WV_ROW_FIXED, WV_ROW_TABS
    wv_status wv_parse_text_rows(wv_piece *piece)
    wv_status wv_parse_binary_rows(wv_piece *piece)
    size_t wv_printed_bytes(wv_row_style style, size_t key_bytes, size_t rows, size_t size)
    size_t wv_print_rows(wv_row_style style, const char *keys, size_t key_bytes,
                         const float *values, size_t rows, size_t size, char *text)

_STYLES = {
    "binary": WV_ROW_BINARY, "short": WV_ROW_SHORT, "fixed": WV_ROW_FIXED, "tabs": WV_ROW_TABS
}


def parse_rows(bytes data not None, size_t size, bint binary, size_t max_rows, bint more):
    if size == 0:
        raise ValueError("a row needs at least one number")
    cdef wv_piece piece
    cdef wv_status status
    piece.data = data
    piece.length = len(data)
    piece.size = size
    piece.more = more
    piece.doubtful = False
    piece.max_rows = min(max_rows, piece.length // size // (4 if binary else 2) + 1)
    values = np.empty((piece.max_rows + 1, size), np.float32 if binary else np.float64)
    keys = np.empty(piece.length + 1, np.uint8)
    cdef unsigned char[:, ::1] value_bytes = values.view(np.uint8)
    cdef unsigned char[::1] key_bytes = keys
    piece.values = &value_bytes[0, 0]
    piece.keys = <char *>&key_bytes[0]
    with nogil:
        status = wv_parse_binary_rows(&piece) if binary else wv_parse_text_rows(&piece)
    found = piece.keys[:piece.key_bytes], values[:piece.rows]
    return (*found, piece.used, piece.lines, status == WV_OK, piece.doubtful)


def print_rows(str style, bytes keys not None, const float[:, ::1] values not None):
    cdef wv_row_style chosen = _STYLES[style]
    cdef const char *key_data = keys
    cdef size_t key_bytes = len(keys), rows = values.shape[0], size = values.shape[1], length
    text = np.empty(wv_printed_bytes(chosen, key_bytes, rows, size), np.uint8)
    cdef unsigned char[::1] room = text
    if rows == 0 or size == 0:
        raise ValueError("there is nothing to print")
    with nogil:
        length = wv_print_rows(
            chosen, key_data, key_bytes, &values[0, 0], rows, size, <char *>&room[0]
        )
    return text[:length].data
