from libc.stdint cimport int32_t, int64_t

from wordvec._native.sgd cimport address, run_plan, wv_sgd_work


cdef extern from "doc2vec/examples.h":
    enum:
        WV_STRETCH
    ctypedef struct wv_documents:
        int32_t mode, most_tags, joined_tags, padding, passes
        int64_t count
        const int64_t *starts
        const int64_t *tag_offsets
        const int32_t *tags
    wv_sgd_work *wv_doc2vec_train[]
    wv_sgd_work *wv_doc2vec_infer[]

STRETCH = WV_STRETCH


def run(documents, plan):
    """Train on a kernel.Documents or, if it has `passes`, infer their vectors."""
    cdef wv_documents own
    cdef int family = plan.family
    own.mode, own.passes, own.most_tags = documents.mode, documents.passes, documents.most_tags
    own.joined_tags, own.padding = documents.joined_tags, documents.padding
    own.count = len(documents.starts) - 1
    assert own.count > 0 and documents.starts[own.count] == len(plan.ids)
    assert not own.passes or (len(plan.extra.shared) == own.count and plan.chunk >= WV_STRETCH)
    assert not own.passes or plan.tables.reuse[:2] == (1, WV_STRETCH)
    own.starts = <int64_t *>address(documents.starts, "int64", 0)
    own.tag_offsets = <int64_t *>address(documents.tag_offsets, "int64", own.count + 1)
    own.tags = <int32_t *>address(documents.tags, "int32", own.tag_offsets[own.count])
    if own.passes:
        return run_plan(plan, wv_doc2vec_infer[family], &own)
    return run_plan(plan, wv_doc2vec_train[family], &own)
