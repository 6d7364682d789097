cdef extern from "simd/cpu.h":
    bint wv_cpu_supports(int family)


def supports(int family):
    return wv_cpu_supports(family)
