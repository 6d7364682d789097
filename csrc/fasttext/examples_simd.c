/* fastText's examples: a word is the mean of its own row and its n-grams' rows, and each of those
 * rows gets the mean's whole error.
 *
 * Most of the time would go to fetching those rows. So under skip-gram a thread keeps the sum of a
 * frequent word's lazy rows (see examples.h), and trains that in their place. */
#include "fasttext/examples.h"
#include "sgd/bag.h"
#include "sgd/batched.h"
#include "sgd/schedule.h"
#include "sgd/window.h"

/* A word that repeats its n-grams, such as a rule of dashes, has a gain of about its length, which
 * multiplies its learning rate. Past this gain it learns at the rate of an ordinary word. */
#define MOST_GAIN 32

/* A word of more gain than this corrects most of an error at once, so no other trains beside it. */
#define MOST_GAIN_IN_COMPANY 2

/* The share of the error that goes to each row. */
WV_INLINE float damping(float gain) { return gain > MOST_GAIN ? 1 / gain : 1; }

/* The scratch space has these rows, BATCH of each kind, and two for each frequent word. Then come a
 * bag's inputs and learners, and the frequent words' uses. */
enum { FIRST_MEANS = 0, MEANS = BATCH, ERRORS = 2 * BATCH, SUMS = 3 * BATCH };

static size_t bag_capacity(const wv_model *model) {
    const wv_word_buckets *own = model->own;
    return (size_t)own->most_rows * (size_t)(model->skipgram ? 1 : 2 * model->reach);
}

WV_INLINE float *scratch_row(const worker *w, int row) {
    return (float *)w->scratch + row * w->model->inputs.stride;
}

WV_INLINE example empty_bag(const worker *w) {
    const wv_word_buckets *own = w->model->own;
    float **rows = (float **)scratch_row(w, SUMS + 2 * own->frequent);
    return (example){rows, rows + bag_capacity(w->model), 0, NULL};
}

WV_INLINE void add_buckets(const worker *w, example *bag, int64_t first, int64_t stop) {
    const wv_word_buckets *own = w->model->own;
    for (int64_t k = first; k < stop; k++) {
        bag->inputs[bag->count] = row_of(&w->extra, own->buckets[k]);
        bag->learners[bag->count++] = learner_of(w, &w->extra, own->buckets[k]);
    }
}

WV_INLINE int lazy_rows(const wv_word_buckets *own, int32_t word) {
    return word < own->frequent ? own->lazy[word] : 0;
}

/* Adds the rows of the kept word at `place`, but for its lazy ones. */
WV_INLINE void add_word(const worker *w, example *bag, int place) {
    const wv_word_buckets *own = w->model->own;
    int32_t word = w->kept.rows[place];
    bag->inputs[bag->count] = w->contexts[place];
    bag->learners[bag->count++] = w->learners[place];
    add_buckets(w, bag, own->starts[word] + lazy_rows(own, word), own->starts[word + 1]);
}

static void sum_rows(worker *w, const example *bag, float scale, float *sum, float *cleared) {
    const float *fetch = next_ahead(&w->ahead, sum);
    FOR_STRIPS(w->width, sum_strip, bag, scale, sum, cleared, fetch)
}

static void add_to_rows(const worker *w, const example *bag, float scale, const float *change){
    FOR_STRIPS(w -> width, spread_strip, bag, scale, change)}

WV_INLINE void add_scaled(const worker *w, float *to, const float *a, float scale, const float *b) {
    for (int i = 0, width = w->width; i < width; i += WV_LANES)
        vec_store(to + i, vec_fma(vec_set(scale), vec_load(b + i), vec_load(a + i)));
}

/* A frequent word's sum. The next row has it as it was when it was taken. */
WV_INLINE float *kept_sum(const worker *w, int32_t word) { return scratch_row(w, SUMS + 2 * word); }

/* How many more uses the word's sum is good for; 0 if it has not been taken. */
WV_INLINE int32_t *uses_left(const worker *w, int32_t word) {
    return (int32_t *)(empty_bag(w).learners + bag_capacity(w->model)) + word;
}

/* Spreads the change of the word's sum, if it has one, over the lazy rows, and takes it afresh. */
static void renew_sum(worker *w, int32_t word) {
    const wv_word_buckets *own = w->model->own;
    example bag = empty_bag(w);
    add_buckets(w, &bag, own->starts[word], own->starts[word] + own->lazy[word]);
    float *sum = kept_sum(w, word), *taken = sum + w->model->inputs.stride;
    if (*uses_left(w, word)) {
        add_scaled(w, sum, sum, -1, taken);
        add_to_rows(w, &bag, 1.0f / (float)bag.count, sum);
    }
    sum_rows(w, &bag, 1, sum, taken);
    memcpy(taken, sum, (size_t)w->width * sizeof(float));
    *uses_left(w, word) = own->sum_uses;
}

static void spread_sums(worker *w) {
    const wv_word_buckets *own = w->model->own;
    for (int32_t word = 0; word < own->frequent; word++)
        if (*uses_left(w, word))
            renew_sum(w, word);
}

/* Takes the mean of the kept word at `place`, and clears `error`. */
static void take_mean(worker *w, int place, float *mean, float *error) {
    int32_t word = w->kept.rows[place];
    int lazy = lazy_rows(w->model->own, word);
    if (lazy && !*uses_left(w, word))
        renew_sum(w, word);
    example bag = empty_bag(w);
    add_word(w, &bag, place);
    float share = 1.0f / (float)(bag.count + lazy);
    if (lazy)
        bag.inputs[bag.count++] = kept_sum(w, word);
    sum_rows(w, &bag, share, mean, error);
}

static void spread_error(worker *w, int place, const float *error) {
    const wv_word_buckets *own = w->model->own;
    int32_t word = w->kept.rows[place];
    float share = damping(own->gains[word]);
    example bag = empty_bag(w);
    add_word(w, &bag, place);
    add_to_rows(w, &bag, share, error);
    if (!lazy_rows(own, word))
        return;
    add_scaled(w, kept_sum(w, word), kept_sum(w, word), share * (float)own->lazy[word], error);
    if (*uses_left(w, word) > 1)
        --*uses_left(w, word);
    else
        renew_sum(w, word);
}

/* The buckets' rows of a coming word. Each read depends on the one before, so each is started a
 * word earlier than the next. */
WV_INLINE void fetch_word(worker *w, int place) {
    const wv_word_buckets *own = w->model->own;
    if (place >= w->kept.after)
        return;
    const int32_t *word = w->kept.rows + place;
    __builtin_prefetch(own->starts + coming(word, 2));
    __builtin_prefetch(own->gains + coming(word, 2));
    const int64_t *next = own->starts + coming(word, 1), *start = own->starts + coming(word, 0);
    __builtin_prefetch(own->buckets + next[0]);
    __builtin_prefetch(own->buckets + next[1]);
    int lazy = lazy_rows(own, coming(word, 0));
    if (lazy)
        fetch_later(&w->ahead, kept_sum(w, coming(word, 0)));
    if (lazy && *uses_left(w, coming(word, 0)) <= 1)
        lazy = 0;
    for (int64_t k = start[0] + lazy; k < start[1]; k++)
        fetch_later(&w->ahead, row_ahead(&w->extra, own->buckets[k]));
}

/* A few words of a line that train side by side, from the window's centre on. */
typedef struct {
    int count;
    int fetched; /* the first kept word whose rows have not been asked for */
    float *means[BATCH], *errors[BATCH];
} company;

/* Keeps the queue of rows to prefetch filled with those of the next company. */
WV_INLINE void fetch_company(worker *w, const window *at, company *words) {
    if (words->fetched <= at->centre + words->count + BATCH &&
        w->ahead.added - w->ahead.taken < WAITING / 4)
        fetch_word(w, words->fetched++);
}

/* Each word of the band is predicted by those of the company within its radius, so that they share
 * a pass over the targets' rows. A word's rows are summed once: after a step, their mean is the
 * first mean plus the word's gain times the error so far. Returns the number of predictions. */
WV_INLINE int predict_band(worker *w, const window *at, company *words, bool tree_alone) {
    const wv_word_buckets *own = w->model->own;
    int predictions = 0;
    for (int place = at->left; place < at->right; place++) {
        int radius = w->model->window;
        if (w->model->shrink_windows)
            radius = 1 + (int)wv_random_below(&w->radius_draws, (uint64_t)radius);
        float *means[BATCH], *errors[BATCH];
        int near[BATCH], count = 0;
        for (int c = 0; c < words->count; c++) {
            near[count] = c;
            count += (at->centre + c != place) & (abs(at->centre + c - place) <= radius);
        }
        fetch_company(w, at, words);
        for (int n = 0; n < count; n++) {
            float gain = own->gains[w->kept.rows[at->centre + near[n]]];
            means[n] = scratch_row(w, MEANS + n), errors[n] = words->errors[near[n]];
            add_scaled(w, means[n], words->means[near[n]], gain * damping(gain), errors[n]);
        }
        if (!count)
            continue;
        example pairs = {means, errors, count, w->kept.rows + place};
        if (tree_alone)
            learn_hierarchical(w, &pairs);
        else
            learn(w, &pairs);
        predictions += count;
        /* A step asks for two coming rows, but the n-grams and negatives add several times that. */
        uint64_t waiting = w->ahead.added - w->ahead.taken;
        catch_up(&w->ahead, waiting > 3 ? waiting - 3 : 0, w->width);
    }
    return predictions;
}

/* The next company's size, as far as the words' gains allow; 0 at the end. */
WV_INLINE int next_company(worker *w, window *at, int last_count) {
    const wv_word_buckets *own = w->model->own;
    int count = next_batch(w, at, last_count);
    for (int c = 0; c < count && !w->model->rolling; c++)
        if (own->gains[w->kept.rows[at->centre + c]] > MOST_GAIN_IN_COMPANY)
            window_span(at, count = c ? c : 1, w->model->reach);
    return count;
}

static __attribute__((noinline)) void skipgram_examples(worker *w, window at) {
    const bool batched = w->model->rolling;
    company words = {.fetched = at.centre + 1};
    for (int c = 0; c < BATCH; c++) {
        words.means[c] = scratch_row(w, FIRST_MEANS + c);
        words.errors[c] = scratch_row(w, ERRORS + c);
    }
    double predictions = 0;
    while ((words.count = next_company(w, &at, words.count))) {
        words.fetched = words.fetched > at.centre ? words.fetched : at.centre;
        for (int c = 0; c < words.count; c++)
            take_mean(w, at.centre + c, words.means[c], words.errors[c]);
        if (!batched || w->nodes.shared)
            predictions += !batched * predict_band(w, &at, &words, batched);
        if (batched) {
            fetch_company(w, &at, &words);
            predictions += learn_batch(w, &at, words.means, words.errors, words.count);
        }
        for (int c = 0; c < words.count; c++) {
            if (w->learn)
                spread_error(w, at.centre + c, words.errors[c]);
            fetch_company(w, &at, &words);
            centre_done(w, 0);
        }
    }
    w->tally.predictions += llround(predictions);
}

/* The mean is over the rows of all the context's words, so long words count for more. */
WV_INLINE void cbow_window(worker *w, const window *at) {
    const wv_word_buckets *own = w->model->own;
    example bag = empty_bag(w);
    bag.target = w->kept.rows + at->centre;
    float moved = 0; /* the sum of the rows, if each moves by 1 */
    for (int place = at->left; place < at->right; place++) {
        if (place == at->centre)
            continue;
        int before = bag.count;
        add_word(w, &bag, place);
        moved += own->gains[w->kept.rows[place]] * (float)(bag.count - before);
    }
    fetch_word(w, at->centre + w->model->reach + 1);
    float share = 1.0f / (float)bag.count, rate = damping(moved * share);
    learn_bag(w, &bag, w->model->cbow_mean ? share : 1, w->model->cbow_mean ? rate : rate * share);
    centre_done(w, 1);
}

static wv_status fasttext_examples(worker *w, int64_t start, int64_t stop) {
    w->finish = spread_sums;
    window at;
    if (!windows_open(w, start, stop, &at))
        return WV_BAD_INPUT;
    if (w->model->skipgram)
        skipgram_examples(w, at);
    else
        while (next_window(w, &at))
            if (at.right - at.left > 1)
                cbow_window(w, &at);
    return WV_OK;
}

void WV_VARIANT(wv_fasttext_work)(void *call, int thread) {
    const wv_model *model = ((wv_call *)call)->model;
    size_t frequent = (size_t)((const wv_word_buckets *)model->own)->frequent;
    size_t bytes = (SUMS + 2 * frequent) * (size_t)model->inputs.stride * sizeof(float);
    bytes += 2 * bag_capacity(model) * sizeof(float *) + frequent * sizeof(int32_t);
    run_chunks(call, thread, bytes, fasttext_examples);
}
