from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from wordvec._native.status cimport WV_BAD_INPUT, WV_NO_MEMORY, WV_NOT_FINITE, wv_status


cdef extern from "sgd/huffman.h" nogil:
    wv_status wv_huffman(const int64_t *counts, int32_t words, int32_t *parent, uint8_t *bit)

cdef extern from "sgd/sgd.h" nogil:
    enum:
        WV_TIERS
        WV_SHARDS
    ctypedef struct wv_alias:
        pass
    ctypedef struct wv_matrix:
        float *shared
        float *copies
        int32_t tiers[WV_TIERS]
        int32_t damped[WV_TIERS]
        int32_t rows, size, stride
        float damping
        bint learn
        const uint8_t *frozen
    ctypedef struct wv_model:
        wv_matrix inputs, extra, outputs, nodes
        int32_t words, negative, window, reach, noise_entries, longest_path
        bint skipgram, softmax, shared_negatives, shrink_windows, cbow_mean
        const uint32_t *keep
        uint32_t keep_last
        int32_t reuse, spacing, rolling, fresh
        const void *own
        const wv_alias *noise
        const int64_t *path_offsets
        const int32_t *path_nodes
        const uint8_t *path_bits
    ctypedef struct wv_pass:
        const uint32_t *ids
        const int32_t *lookup
        int64_t length, lookup_size, block, start, stop, chunk
        uint64_t seed, epoch
        double alpha_first, alpha_last, seconds
        int32_t threads
        bint deterministic
    ctypedef struct wv_tally:
        int64_t position, predictions, words
        double loss
    wv_status wv_alias_build(
        const double *weights, const uint32_t *starts, int32_t runs, wv_alias *table
    )
    wv_status wv_sgd_run(wv_sgd_work *, const wv_model *, const wv_pass *, wv_tally *)
    void wv_randomize(
        float *matrix, int64_t first, int64_t stop, int32_t size, int32_t stride, uint64_t seed
    )

cdef extern from "sgd/order.h" nogil:
    ctypedef struct wv_span:
        int64_t start, stop
    wv_span wv_next_span(const wv_pass *, int64_t done, int64_t most)

TIERS = WV_TIERS
SHARDS = WV_SHARDS


def huffman(const int64_t[::1] counts, int32_t[::1] parent, uint8_t[::1] bit):
    assert parent.shape[0] == bit.shape[0] == 2 * counts.shape[0] - 1
    if wv_huffman(&counts[0], counts.shape[0], &parent[0], &bit[0]) == WV_NO_MEMORY:
        raise MemoryError


def build_alias(const double[::1] weights, const uint32_t[::1] starts, uint32_t[:, ::1] table):
    cdef int32_t runs = weights.shape[0]
    assert table.shape[0] == starts.shape[0] - 1 == runs > 0
    assert 4 * table.shape[1] == sizeof(wv_alias)
    if wv_alias_build(&weights[0], &starts[0], runs, <wv_alias *>&table[0, 0]) == WV_NO_MEMORY:
        raise MemoryError


def randomize(float[:, ::1] matrix, int64_t first, int32_t size, uint64_t seed):
    assert first >= 0 and size <= matrix.shape[1]
    cdef int64_t stop = first + matrix.shape[0]
    if first < stop:
        with nogil:
            wv_randomize(&matrix[0, 0], first, stop, size, matrix.shape[1], seed)


def next_spans(
    const uint32_t[::1] ids, int64_t block, uint64_t seed, uint64_t epoch,
    int64_t done, int64_t stop, int64_t most, int64_t[:, ::1] spans,
):
    """Fill `spans` with the text's [start, stop) that an epoch takes next. Returns how many."""
    assert 0 <= done < stop <= ids.shape[0] and block >= 0 and most > 0 and spans.shape[1] == 2
    cdef wv_pass run
    cdef wv_span span
    cdef Py_ssize_t count = 0
    run.ids, run.length, run.block, run.seed, run.epoch = &ids[0], ids.shape[0], block, seed, epoch
    with nogil:
        while done < stop and count < spans.shape[0]:
            span = wv_next_span(&run, done, min(most - done % most, stop - done))
            spans[count, 0], spans[count, 1] = span.start, span.stop
            done += span.stop - span.start
            count += 1
    return count


cdef void *address(array, dtype, int64_t least) except? NULL:
    """The memory of a contiguous array of at least `least` items; NULL for None."""
    if array is None:
        return NULL
    assert array.dtype == dtype and array.flags.c_contiguous and array.size >= least
    return <void *><size_t>array.__array_interface__["data"][0]


cdef fill_matrix(wv_matrix *matrix, given, int64_t least_rows, int threads):
    if given is None:
        return
    matrix.rows, matrix.stride = given.shared.shape
    matrix.size, matrix.learn = given.size, given.learn
    matrix.tiers = given.hot.tiers
    matrix.damped = given.hot.damped
    matrix.damping = given.hot.damping
    hot = given.hot.tiers[WV_TIERS - 1]
    assert max(given.hot.damped) <= (hot if matrix.damping else 0)
    assert matrix.stride % 16 == 0 and 0 < matrix.size <= matrix.stride
    assert matrix.rows >= max(hot, least_rows) and (given.shared.flags.writeable or not given.learn)
    matrix.shared = <float *>address(given.shared, "float32", 0)
    matrix.frozen = <uint8_t *>address(given.frozen, "bool", matrix.rows)
    matrix.copies = <float *>address(given.copies, "float32", threads * 2 * hot * matrix.stride)


cdef tuple run_plan(plan, wv_sgd_work *work, const void *own):
    """Run a kernel.Plan on a model's examples, and return (position, loss, predictions, words)."""
    cdef wv_model model
    cdef wv_pass run
    cdef wv_tally tally
    cdef wv_status status
    memset(&model, 0, sizeof(model))
    tables, settings = plan.tables, plan.tables.settings
    model.words, model.negative, model.own = tables.words, tables.negative, own
    model.window, model.reach = settings.window or plan.reach, plan.reach
    model.skipgram, model.cbow_mean = settings.sg, settings.cbow_mean
    model.softmax, model.shared_negatives = settings.softmax, settings.shared_negatives
    model.shrink_windows = settings.shrink_windows and settings.window
    assert plan.outputs is not None or not (model.softmax or model.negative)
    assert own != NULL or len(plan.inputs.shared) >= model.words
    fill_matrix(&model.inputs, plan.inputs, 0, plan.threads)
    fill_matrix(&model.extra, plan.extra, 0, plan.threads)
    fill_matrix(&model.outputs, plan.outputs, model.words, plan.threads)
    model.keep = <uint32_t *>address(tables.keep, "uint32", 1)
    model.keep_last = len(tables.keep) - 1
    if model.negative:
        model.noise = <wv_alias *>address(tables.noise, "uint32", 5 * len(tables.noise))
        model.noise_entries = len(tables.noise)
        model.reuse, model.spacing, model.rolling, model.fresh = tables.reuse
        assert model.reuse > 0 and model.spacing > 0 and 0 <= model.fresh <= model.rolling
    if tables.tree is not None:
        fill_matrix(&model.nodes, plan.nodes, tables.nodes, plan.threads)
        model.path_offsets = <int64_t *>address(tables.tree.offsets, "int64", model.words + 1)
        model.path_nodes = <int32_t *>address(tables.tree.nodes, "int32", 0)
        model.path_bits = <uint8_t *>address(tables.tree.bits, "uint8", 0)
        model.longest_path = tables.longest_path

    run.ids, run.length = <uint32_t *>address(plan.ids, "uint32", plan.stop), len(plan.ids)
    run.lookup, run.lookup_size = <int32_t *>address(plan.lookup, "int32", 0), len(plan.lookup)
    run.start, run.stop, run.chunk, run.block = plan.start, plan.stop, plan.chunk, plan.block
    run.seed, run.epoch, run.seconds = plan.seed, plan.epoch, plan.seconds
    run.alpha_first, run.alpha_last = plan.alpha
    run.threads, run.deterministic = plan.threads, plan.deterministic
    assert run.start >= 0 and run.block >= 0 and run.chunk > 0 and run.threads > 0
    with nogil:
        status = wv_sgd_run(work, &model, &run, &tally)
    if status == WV_NO_MEMORY:
        raise MemoryError
    if status == WV_NOT_FINITE:
        raise FloatingPointError
    if status == WV_BAD_INPUT:
        raise IndexError
    return tally.position, tally.loss, tally.predictions, tally.words
