cdef extern from "base/status.h":
    ctypedef enum wv_status:
        WV_OK
        WV_NO_MEMORY
        WV_BAD_INPUT
        WV_TOO_LARGE
        WV_NOT_FINITE
