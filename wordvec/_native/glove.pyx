from libc.stdint cimport int32_t, int64_t, uint16_t, uint32_t, uint64_t

from wordvec._native.status cimport WV_BAD_INPUT, WV_NOT_FINITE, WV_OK, wv_status


cdef extern from "glove/schedule.h" nogil:
    int WV_ROW_EXTRAS

    ctypedef struct wv_record:
        uint16_t word, context
        float log_count, weight

    ctypedef struct wv_cells:
        const int32_t *words
        const int32_t *contexts
        const double *values
        int64_t count

    ctypedef struct wv_tiling:
        uint32_t size, blocks
        double x_max, power

    ctypedef struct wv_glove:
        float *words
        float *contexts
        size_t stride, span
        float rate, clip
        uint32_t blocks, side
        const wv_record *records
        const int64_t *offsets
        const uint32_t *word_blocks
        const uint32_t *context_blocks

    ctypedef struct wv_glove_progress:
        int64_t tile
        double cost

    wv_status wv_tally_cells(wv_tiling, wv_cells, int64_t *)
    void wv_place_cells(wv_tiling, wv_cells, int64_t *, wv_record *)
    void wv_shuffle_tiles(wv_record *, const int64_t *, int64_t, int64_t, uint64_t)
    wv_status wv_glove_train(const wv_glove *, wv_glove_progress *, int64_t, double, int, int)


cdef extern from "glove/exact.h" nogil:
    ctypedef struct wv_exact_glove:
        double *values
        double *squares
        int64_t words, size
        double rate, clip, x_max, power

    void wv_exact_glove_start(double *, int64_t, int64_t, uint32_t)
    wv_status wv_exact_glove_train(wv_exact_glove, wv_cells, double *)


cdef int check(wv_status status) except -1 nogil:
    if status == WV_BAD_INPUT:
        raise ValueError("a cell lies outside the matrix, or is not a positive number")
    if status == WV_NOT_FINITE:
        raise FloatingPointError
    if status != WV_OK:
        raise MemoryError
    return 0


cdef wv_cells as_cells(tuple cells) except *:
    cdef const int32_t[::1] words = cells[0]
    cdef const int32_t[::1] contexts = cells[1]
    cdef const double[::1] values = cells[2]
    if not words.shape[0] == contexts.shape[0] == values.shape[0]:
        raise ValueError("the cells' arrays differ in length")
    if not words.shape[0]:
        return wv_cells(NULL, NULL, NULL, 0)
    return wv_cells(&words[0], &contexts[0], &values[0], words.shape[0])


cdef class Tiling:
    cdef wv_tiling c

    def __cinit__(self, uint32_t size, uint32_t blocks, double x_max, double power):
        if not 0 < size <= 65536 * <int64_t>blocks:
            raise ValueError("too few blocks")
        self.c = wv_tiling(size, blocks, x_max, power)

    cdef int64_t *by_tile(self, int64_t[::1] numbers) except NULL:
        if numbers.shape[0] != self.c.blocks * self.c.blocks:
            raise ValueError("one number a tile is needed")
        return &numbers[0]

    def tally(self, tuple cells, int64_t[::1] tally):
        cdef wv_cells given = as_cells(cells)
        cdef int64_t *numbers = self.by_tile(tally)
        with nogil:
            check(wv_tally_cells(self.c, given, numbers))

    def place(self, tuple cells, int64_t[::1] cursors, wv_record[::1] records):
        cdef wv_cells given = as_cells(cells)
        cdef int64_t *numbers = self.by_tile(cursors)
        with nogil:
            wv_place_cells(self.c, given, numbers, &records[0])


def shuffle_tiles(wv_record[::1] records, const int64_t[::1] offsets, int64_t first, int64_t last,
                  uint64_t seed):
    if not 0 <= first <= last < offsets.shape[0] or offsets[last] > records.shape[0]:
        raise ValueError("no such tiles")
    with nogil:
        wv_shuffle_tiles(&records[0], &offsets[0], first, last, seed)


def train(float[:, :, ::1] table, size_t span, const wv_record[::1] records,
          const int64_t[::1] offsets, const uint32_t[:, ::1] tiles, uint32_t blocks, uint32_t side,
          int64_t first, int64_t stop, float rate, float clip, double seconds, int threads,
          int family):
    if table.shape[0] != 2 or <size_t>table.shape[2] < 2 * span + WV_ROW_EXTRAS:
        raise ValueError("the table is not laid out for this span")
    if not 0 <= first < stop <= tiles.shape[1] == offsets.shape[0] - 1 or not side:
        raise ValueError("no such tiles")
    cdef wv_glove glove = wv_glove(
        &table[0, 0, 0], &table[1, 0, 0], table.shape[2], span, rate, clip, blocks, side,
        &records[0], &offsets[0], &tiles[0, 0], &tiles[1, 0])
    cdef wv_glove_progress progress = wv_glove_progress(first, 0)
    with nogil:
        check(wv_glove_train(&glove, &progress, stop, seconds, threads, family))
    return progress.tile, progress.cost


def exact_start(double[:, :, ::1] values, uint32_t seed):
    cdef int64_t count = values.size
    with nogil:
        wv_exact_glove_start(&values[0, 0, 0], count, values.shape[2] - 1, seed)


def exact_train(double[:, :, ::1] values, double[:, :, ::1] squares, tuple cells, double rate,
                double clip, double x_max, double power):
    if values.shape[0] != 2 or values.size != squares.size:
        raise ValueError("the values and their accumulators differ in shape")
    cdef wv_exact_glove glove = wv_exact_glove(
        &values[0, 0, 0], &squares[0, 0, 0], values.shape[1], values.shape[2] - 1, rate, clip,
        x_max, power)
    cdef wv_cells given = as_cells(cells)
    cdef double cost = 0
    with nogil:
        check(wv_exact_glove_train(glove, given, &cost))
    return cost
