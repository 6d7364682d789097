"""Callers give at least one score to fill, and only row numbers that `rows` has."""

from cython cimport floating
from libc.stdint cimport int64_t


cdef extern from "cosine/cosines.h" nogil:
    ctypedef struct wv_cosine_task:
        const char *rows
        int64_t stride, size
        bint doubles
        const void *query
        const int64_t *chosen
        void *scores
    void wv_cosines(wv_cosine_task, int64_t count, int threads, int family)


cdef _score(
    const floating[:, :] rows,
    const floating[::1] query,
    const int64_t[::1] chosen,
    floating[::1] scores,
    int threads,
    int family,
):
    assert rows.shape[1] == query.shape[0] > 0
    assert rows.shape[1] == 1 or rows.strides[1] == <Py_ssize_t>sizeof(floating)
    assert scores.shape[0] == (rows.shape[0] if chosen is None else chosen.shape[0]) > 0
    cdef wv_cosine_task task = wv_cosine_task(
        <const char *>&rows[0, 0], rows.strides[0], rows.shape[1], floating is double, &query[0],
        NULL, &scores[0],
    )
    if chosen is not None:
        task.chosen = &chosen[0]
    with nogil:
        wv_cosines(task, scores.shape[0], threads, family)


def score(rows, query, chosen, scores, int threads, int family):
    if scores.itemsize == sizeof(double):
        _score[double](rows, query, chosen, scores, threads, family)
    else:
        _score[float](rows, query, chosen, scores, threads, family)
