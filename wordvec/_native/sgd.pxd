from libc.stdint cimport int64_t


cdef extern from "sgd/sgd.h":
    ctypedef struct wv_sgd_work:  # a function, which Cython only points to
        pass

cdef void *address(array, dtype, int64_t least) except? NULL
cdef tuple run_plan(plan, wv_sgd_work *work, const void *own)
