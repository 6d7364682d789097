from wordvec._native.sgd cimport run_plan, wv_sgd_work


cdef extern from "word2vec/examples.h":
    wv_sgd_work *wv_word2vec_work[]


def train(plan):
    return run_plan(plan, wv_word2vec_work[<int>plan.family], NULL)
