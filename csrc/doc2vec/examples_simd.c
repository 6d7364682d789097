/* Doc2Vec's examples: a document's tags predict each of its words, alone or with the context. */
#include "doc2vec/examples.h"

#include "sgd/bag.h"
#include "sgd/schedule.h"
#include "sgd/window.h"

#define LANES 4 /* documents that inference interleaves */

/* The worker's scratch space. */
typedef struct {
    int64_t document;
    bool warm;     /* in inference: whether another document has just used the same negatives */
    int tags;      /* how many it has */
    float *rows[]; /* its tags' rows, with room for a context after them */
} current;

static size_t scratch_bytes(const wv_model *model) {
    const wv_documents *all = model->own;
    size_t rows = (size_t)all->most_tags + 2 * (size_t)model->reach;
    return sizeof(current) + 2 * rows * sizeof(float *);
}

/* Where the errors of those rows are added. */
WV_INLINE float **learners_of(const worker *w, current *now) {
    const wv_documents *all = w->model->own;
    return now->rows + all->most_tags + 2 * w->model->reach;
}

static int64_t document_at(const wv_documents *all, int64_t position) {
    int64_t low = 0, high = all->count;
    while (high - low > 1) {
        int64_t middle = (low + high) / 2;
        *(all->starts[middle] <= position ? &low : &high) = middle;
    }
    return low;
}

static void open_document(worker *w, current *now, int64_t document) {
    const wv_documents *all = w->model->own;
    int64_t first = all->tag_offsets[document], stop = all->tag_offsets[document + 1];
    now->document = document;
    now->tags = (int)(stop - first);
    for (int t = 0; t < now->tags; t++) {
        now->rows[t] = row_of(&w->extra, all->tags[first + t]);
        learners_of(w, now)[t] = learner_of(w, &w->extra, all->tags[first + t]);
    }
    if (stop < all->tag_offsets[all->count])
        fetch_later(&w->ahead, row_ahead(&w->extra, all->tags[stop]));
}

WV_INLINE void fetch_to_read(const row_set *rows, int32_t row) {
    prefetch_to_read(rows->shared + row * rows->stride, rows->width);
}

/* The queue would fetch warm rows again, and take them out of other cores' caches to write them. */
WV_INLINE void word_done(worker *w, const current *now, int place, int predictions) {
    if (!now->warm) {
        centre_done(w, predictions);
        return;
    }
    w->tally.predictions += predictions;
    fetch_to_read(&w->outputs, coming(w->kept.rows + place, 4));
    if (w->inputs.shared)
        fetch_to_read(&w->inputs, coming(w->kept.rows + place, LOOKAHEAD));
}

/* PV-DBOW: each tag predicts the word by itself. These return the number of predictions. */
WV_INLINE int learn_tags(worker *w, current *now, const int32_t *word) {
    if (now->tags)
        learn(w, &(example){now->rows, learners_of(w, now), now->tags, word});
    return now->tags;
}

static int learn_skipgram(worker *w, const window *at) {
    example context = window_swap(w, at);
    if (context.count)
        learn(w, &context);
    window_swap(w, at);
    return context.count;
}

/* PV-DM: the tags join the context's bag. Its error is shared out as in CBOW. */
WV_INLINE int learn_mixed(worker *w, current *now, const window *at) {
    const example tags = {now->rows, learners_of(w, now), now->tags, w->kept.rows + at->centre};
    float *const centre = w->contexts[at->centre], *const learner = w->learners[at->centre];
    example bag = tags;
    if (tags.count == 1) { /* it stands in the centre's place, so that nothing is copied */
        w->contexts[at->centre] = tags.inputs[0];
        w->learners[at->centre] = tags.learners[0];
        bag = (example){w->contexts + at->left, w->learners + at->left, at->right - at->left,
                        tags.target};
    } else {
        for (int j = at->left; j < at->right; j++)
            if (j != at->centre) {
                bag.inputs[bag.count] = w->contexts[j];
                bag.learners[bag.count++] = w->learners[j];
            }
        if (!bag.count)
            return 0;
    }
    float share = 1.0f / (float)bag.count;
    bag_sum(w, &bag, w->model->cbow_mean ? share : 1);
    learn(w, &(example){&w->hidden, &w->error, 1, bag.target});
    bag_spread(w, w->inputs.learn ? &bag : &tags, w->model->cbow_mean ? 1 : share);
    w->contexts[at->centre] = centre;
    w->learners[at->centre] = learner;
    return 1;
}

/* The row for one slot of a concatenation: the tags, the words before, and the words after. */
WV_INLINE float *slot_row(int slot, int tags, int radius, const window *at, float *const *tag_rows,
                          float *const *word_rows, float *padding) {
    if (slot < tags)
        return tag_rows[slot];
    int j = at->centre - radius + slot - tags;
    j += j >= at->centre;
    return at->left <= j && j < at->right ? word_rows[j] : padding;
}

static void add_slice(float *restrict row, const float *restrict slice, int size) {
    for (int i = 0; i < size; i++)
        row[i] += slice[i];
}

/* PV-DM with concatenation: each row gets its own slice of the error. */
static int learn_joined(worker *w, current *now, const window *at) {
    const wv_documents *all = w->model->own;
    if (now->tags != all->joined_tags)
        return 0;
    int radius = w->model->window, slots = now->tags + 2 * radius, size = w->model->inputs.size;
    float *padding = row_of(&w->inputs, all->padding);
    for (int s = 0; s < slots; s++)
        memcpy(w->hidden + s * size,
               slot_row(s, now->tags, radius, at, now->rows, w->contexts, padding),
               (size_t)size * sizeof(float));
    memset(w->error, 0, (size_t)w->width * sizeof(float));
    learn(w, &(example){&w->hidden, &w->error, 1, w->kept.rows + at->centre});
    padding = learner_of(w, &w->inputs, all->padding);
    for (int s = 0; s < (w->inputs.learn ? slots : now->tags); s++)
        add_slice(slot_row(s, now->tags, radius, at, learners_of(w, now), w->learners, padding),
                  w->error + s * size, size);
    return 1;
}

/* Plain PV-DBOW has no windows, and never reads a word's input row. */
static wv_status tag_examples(worker *w, current *now, int64_t start, int64_t stop) {
    const wv_documents *all = w->model->own;
    int64_t words = subsample(w->model, w->pass, w->keep_draws, start, stop, &w->kept);
    if (words < 0)
        return WV_BAD_INPUT;
    w->tally.words += words;
    for (int j = w->kept.first; j < w->kept.stop; j++) {
        if (w->kept.rows[j] != LINE_BREAK)
            word_done(w, now, j, learn_tags(w, now, w->kept.rows + j));
        else if (now->document + 1 < all->count)
            open_document(w, now, now->document + 1);
    }
    return WV_OK;
}

/* `first` is the document in which `start` lies. */
static wv_status examples_from(worker *w, int64_t first, int64_t start, int64_t stop) {
    const wv_documents *all = w->model->own;
    current *now = w->scratch;
    open_document(w, now, first);
    if (all->mode == WV_DBOW)
        return tag_examples(w, now, start, stop);
    window at;
    if (!windows_open(w, start, stop, &at))
        return WV_BAD_INPUT;
    while (next_window(w, &at)) {
        if (first + at.lines != now->document)
            open_document(w, now, first + at.lines);
        if (all->mode == WV_DM) {
            word_done(w, now, at.centre, learn_mixed(w, now, &at));
        } else if (all->mode == WV_DM_CONCAT) {
            word_done(w, now, at.centre, learn_joined(w, now, &at));
        } else {
            int contexts = learn_skipgram(w, &at);
            centre_done(w, contexts + learn_tags(w, now, w->kept.rows + at.centre));
        }
    }
    return WV_OK;
}

static wv_status doc2vec_examples(worker *w, int64_t start, int64_t stop) {
    return examples_from(w, document_at(w->model->own, start), start, stop);
}

/* A document as a text of its own. */
static wv_pass text_of(const wv_documents *all, const wv_pass *whole, int64_t document) {
    wv_pass own = *whole;
    own.ids += all->starts[document];
    own.length = all->starts[document + 1] - all->starts[document] - 1;
    return own;
}

/* Gives the document its starting vector, and returns its seed: a hash of its words' rows. */
static uint64_t start_vector(worker *w, int64_t document) {
    const wv_matrix *vectors = &w->model->extra;
    wv_pass own = text_of(w->model->own, w->pass, document);
    bool any_known = false;
    for (int64_t position = 0; position < own.length; position++) {
        int32_t row = row_at(w->model, &own, position);
        own.seed = wv_mix(own.seed + WV_GOLDEN_GAMMA + (uint32_t)row);
        any_known |= row >= 0;
    }
    if (any_known) {
        float *vector = row_of(&w->extra, document);
        wv_randomize(vector, 0, 1, vectors->size, vectors->stride, own.seed);
        for (int i = 0; i < vectors->size; i++)
            vector[i] /= 2;
    }
    return own.seed;
}

/* A document's stretch. Each of its steps waits for the one before, so several take turns. */
typedef struct {
    kept_words kept;
    float **contexts; /* under PV-DM, for each kept word */
    float *vector, *hidden, *scores;
    float *centre, share; /* of the step at hand */
} lane;

/* What inference adds to the scratch space, after `current`. */
typedef struct {
    lane lanes[LANES];
    uint64_t seeds[]; /* of the chunk's documents. The lanes' arrays follow. */
} inference;

/* Returns the bytes of the whole scratch space. Given that space, it finds the lanes' arrays too.
 */
static size_t lay_out(const wv_model *model, const wv_pass *pass, void *scratch) {
    const worker space = {.memory = scratch};
    size_t used = 0, kept = kept_capacity(model, &(wv_pass){.chunk = WV_STRETCH});
    carve(&space, &used, scratch_bytes(model));
    inference *all = carve(&space, &used, sizeof *all + (size_t)pass->chunk * sizeof *all->seeds);
    for (int n = 0; n < LANES; n++) {
        lane unused, *own = all ? all->lanes + n : &unused;
        own->kept.rows = carve(&space, &used, kept * sizeof(int32_t));
        own->contexts = carve(&space, &used, kept * sizeof(float *));
        own->hidden = carve(&space, &used, (size_t)model->extra.stride * sizeof(float));
        own->scores =
            carve(&space, &used, (size_t)slot_floats(model->negative + 1) * sizeof(float));
    }
    return used;
}

WV_INLINE inference *inference_of(const worker *w) {
    return (inference *)((char *)w->scratch + (scratch_bytes(w->model) + 63) / 64 * 64);
}

/* False if the text holds an id that the lookup lacks. */
static bool open_lane(worker *w, lane *own, int64_t document, const wv_pass *text, int64_t start,
                      int64_t stop) {
    int64_t words = subsample(w->model, text, w->keep_draws, start, stop, &own->kept);
    w->tally.words += words;
    own->vector = row_of(&w->extra, document);
    for (int j = own->kept.before; w->inputs.shared && j <= own->kept.after; j++)
        own->contexts[j] = row_of(&w->inputs, coming(own->kept.rows, j));
    return words >= 0;
}

WV_INLINE const int32_t *word_of(const lane *own, int step) {
    return own->kept.rows + own->kept.first + step;
}

WV_INLINE void mix_strip(const int vectors, int at, float *const *rows, int count, float scale,
                         float *hidden) {
    vec sums[STRIP] = {0};
    for (int c = 0; c < count; c++) {
        const float *row = as_base(rows[c] + at);
        WV_UNROLLED for (int v = 0; v < vectors; v++) sums[v] += vec_load(row + v * WV_LANES);
    }
    WV_UNROLLED for (int v = 0; v < vectors; v++)
        vec_store(hidden + at + v * WV_LANES, sums[v] * vec_set(scale));
}

/* PV-DM's input, in which the document's vector stands in the centre's place. */
WV_INLINE void mix_lane(worker *w, lane *own, int centre, int radius) {
    window span = {
        .centre = centre, .line_start = own->kept.before + 1, .line_end = own->kept.after};
    window_span(&span, 1, radius);
    float *word = own->contexts[centre], share = 1.0f / (float)(span.right - span.left);
    own->contexts[centre] = own->vector;
    FOR_STRIPS(w->width, mix_strip, own->contexts + span.left, span.right - span.left,
               w->model->cbow_mean ? share : 1, own->hidden)
    own->contexts[centre] = word;
    own->share = w->model->cbow_mean ? 1 : share;
    if (centre + w->model->reach + 1 < own->kept.after)
        fetch_to_read(&w->inputs, own->kept.rows[centre + w->model->reach + 1]);
}

/* score_targets for two lanes, each with its centre, and the default number of negatives after the
 * first of `rows`. Each of those is loaded once. */
WV_INLINE void score_two(lane *const two[2], bool mixed, float *const *rows, int64_t width) {
    vec sums[2][GROUP] = {0};
    const float *inputs[2], *centres[2], *negatives[GROUP];
    WV_UNROLLED for (int k = 1; k < GROUP; k++) negatives[k] = as_base(rows[k]);
    WV_UNROLLED for (int c = 0; c < 2; c++) {
        inputs[c] = mixed ? two[c]->hidden : two[c]->vector;
        centres[c] = two[c]->centre;
    }
    for (int64_t i = 0; i < width; i += WV_LANES) {
        vec input[2];
        WV_UNROLLED for (int c = 0; c < 2; c++) {
            input[c] = vec_load_once(inputs[c] + i);
            sums[c][0] = vec_fma(input[c], vec_load(centres[c] + i), sums[c][0]);
        }
        WV_UNROLLED for (int k = 1; k < GROUP; k++) {
            vec target = vec_load_once(negatives[k] + i);
            WV_UNROLLED for (int c = 0; c < 2; c++) sums[c][k] =
                vec_fma(input[c], target, sums[c][k]);
        }
    }
    WV_UNROLLED for (int c = 0; c < 2; c++) vec_store_six_sums(two[c]->scores, sums[c]);
}

/* The same for add_error. */
WV_INLINE void update_two(lane *const two[2], float *const *rows, int64_t width) {
    vec g[2][GROUP];
    float *vectors[2], *centres[2], *negatives[GROUP];
    WV_UNROLLED for (int k = 1; k < GROUP; k++) negatives[k] = as_base(rows[k]);
    WV_UNROLLED for (int c = 0; c < 2; c++) {
        vectors[c] = two[c]->vector, centres[c] = two[c]->centre;
        WV_UNROLLED for (int k = 0; k < GROUP; k++) g[c][k] = vec_set(two[c]->scores[k]);
    }
    for (int64_t i = 0; i < width; i += WV_LANES) {
        vec sums[2];
        WV_UNROLLED for (int c = 0; c < 2; c++) sums[c] =
            vec_fma(g[c][0], vec_load(centres[c] + i), vec_load(vectors[c] + i));
        WV_UNROLLED for (int k = 1; k < GROUP; k++) {
            vec target = vec_load_once(negatives[k] + i);
            WV_UNROLLED for (int c = 0; c < 2; c++) sums[c] = vec_fma(g[c][k], target, sums[c]);
        }
        WV_UNROLLED for (int c = 0; c < 2; c++) vec_store(vectors[c] + i, sums[c]);
    }
}

/* Takes the lanes' steps by turns: all the scores, then all the gradients, then all the updates.
 * A lane's arithmetic is the same in any company. */
WV_INLINE void run_lanes(worker *w, lane *lanes, int count, const int negative) {
    const bool mixed = w->inputs.shared, cold = w->ahead.taken <= w->ahead.added;
    lane *live[LANES];
    for (int step = 0;; step++) {
        int left = 0, radius = w->model->window;
        for (lane *own = lanes; own < lanes + count; own++)
            live[left] = own, left += own->kept.first + step < own->kept.stop;
        if (!left)
            return;
        if (mixed && w->model->shrink_windows)
            radius = 1 + (int)wv_random_below(&w->radius_draws, (uint64_t)radius);
        float **rows = (float **)next_targets(w, NULL, negative).rows;
        const tile_job job = {rows, negative + 1, w->width, &w->ahead};
        for (int n = 0; mixed && n < left; n++)
            mix_lane(w, live[n], live[n]->kept.first + step,
                     radius < w->model->reach ? radius : w->model->reach);
        const int paired = negative == GROUP - 1 ? left - left % 2 : 0;
        for (int n = 0; n < left; n++)
            live[n]->centre = row_of(&w->outputs, *word_of(live[n], step));
        for (int n = 0; n < paired; n += 2) {
            fetch_to_read(&w->outputs, coming(word_of(live[n], step), 2));
            score_two(live + n, mixed, rows, w->width);
        }
        for (int n = paired; n < left; n++) {
            fetch_to_read(&w->outputs, coming(word_of(live[n], step), 2));
            rows[0] = live[n]->centre;
            score_targets(1, job, mixed ? &live[n]->hidden : &live[n]->vector, live[n]->scores);
        }
        loss_sum loss = w->loss;
        for (int n = 0; n < left; n++) {
            rows[0] = live[n]->centre;
            const float *signs = w->noise_signs;
            for (int k = 1; k <= negative; k++)
                if (__builtin_expect(rows[k] == rows[0], 0))
                    signs = signs_without_centre(w, rows, negative + 1);
            float alpha = mixed ? w->alpha * live[n]->share : w->alpha, *scores = live[n]->scores;
            for (int i = 0; i < slot_floats(negative + 1); i += WV_LANES)
                vec_store(scores + i, logistic_gradient(vec_load(scores + i), vec_load(signs + i),
                                                        -INFINITY, alpha, &loss));
        }
        w->loss = loss;
        for (int n = 0; n < paired; n += 2) {
            fetch_to_read(&w->outputs, coming(word_of(live[n + 1], step), 2));
            update_two(live + n, rows, w->width);
        }
        for (int n = paired; n < left; n++) {
            rows[0] = live[n]->centre;
            add_error(job, live[n]->vector, live[n]->scores);
        }
        w->scored += left * (negative + 1);
        w->tally.predictions += left;
        if (cold)
            catch_up(&w->ahead, (uint64_t)negative, w->width);
    }
}

/* One pass over documents [first, last), which take turns, a stretch of words each. With negative
 * sampling alone and no concatenation, LANES of them at a time take turns step by step.
 *
 * A stretch's negatives depend only on the model's seed, the pass and its place in the document.
 * So no document loses any, while they are drawn, and their rows come from memory, once for all the
 * documents. The ring has a set for each word of a stretch. */
static wv_status infer_pass(worker *w, int64_t first, int64_t last, const uint64_t *seeds,
                            uint64_t pass) {
    const wv_documents *all = w->model->own;
    const wv_pass *whole = w->pass;
    const int negative = w->model->negative;
    const bool in_lanes = negative && !w->nodes.shared && all->mode != WV_DM_CONCAT;
    current *now = w->scratch;
    lane *lanes = inference_of(w)->lanes;
    wv_status status = WV_OK;
    for (int64_t start = 0; first < last; start += WV_STRETCH) {
        now->warm = false;
        pause_fetching(&w->ahead, false);
        restart_draws(w, wv_random_stream(whole->seed, pass).state, start);
        const wv_random radius_draws = w->radius_draws;
        for (int64_t d = first; d < last && status == WV_OK;) {
            noise_rewind(w);
            w->radius_draws = radius_draws;
            if (now->warm)
                pause_fetching(&w->ahead, true);
            int count = 0;
            for (; d < last && count < (in_lanes ? LANES : 1); d++) {
                wv_pass own = text_of(all, whole, d);
                if (start >= own.length)
                    continue;
                w->keep_draws = wv_random_stream(seeds[d - first], pass);
                int64_t stop = start + WV_STRETCH < own.length ? start + WV_STRETCH : own.length;
                w->pass = &own;
                if (!in_lanes)
                    status = examples_from(w, d, start, stop);
                else if (!open_lane(w, lanes + count, d, &own, start, stop))
                    status = WV_BAD_INPUT;
                w->pass = whole;
                count++;
            }
            if (in_lanes && negative == GROUP - 1) /* the default, as a constant */
                run_lanes(w, lanes, count, GROUP - 1);
            else if (in_lanes)
                run_lanes(w, lanes, count, negative);
            now->warm = !w->nodes.shared;
        }
        while (first < last && text_of(all, whole, first).length <= start + WV_STRETCH)
            first++, seeds++;
    }
    return status;
}

/* A document belongs, whole, to the chunk in which it starts. Its vector depends on no other. */
static wv_status infer_documents(worker *w, int64_t start, int64_t stop) {
    const wv_documents *all = w->model->own;
    lay_out(w->model, w->pass, w->scratch);
    uint64_t *seeds = inference_of(w)->seeds;
    int64_t first = document_at(all, start), last;
    first += all->starts[first] < start;
    for (last = first; all->starts[last] < stop; last++)
        seeds[last - first] = start_vector(w, last);
    double alpha = w->pass->alpha_first;
    double fall = (alpha - w->pass->alpha_last) / (all->passes > 1 ? all->passes - 1 : 1);
    wv_status status = WV_OK;
    for (int pass = 0; pass < all->passes && status == WV_OK; pass++) {
        w->alpha = (float)(alpha - fall * pass);
        status = infer_pass(w, first, last, seeds, (uint64_t)pass);
    }
    return status;
}

void WV_VARIANT(wv_doc2vec_train)(void *given, int thread) {
    wv_call *call = given;
    run_chunks(call, thread, scratch_bytes(call->model), doc2vec_examples);
}

void WV_VARIANT(wv_doc2vec_infer)(void *given, int thread) {
    wv_call *call = given;
    run_chunks(call, thread, lay_out(call->model, call->pass, NULL), infer_documents);
}
