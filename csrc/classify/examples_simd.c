/* A classifier's examples: the mean of a line's features predicts its labels. */
#include "base/ids.h"
#include "classify/labelled.h"
#include "classify/ngrams.h"
#include "sgd/bag.h"
#include "sgd/schedule.h"
#include "simd/dot.h"
#include "text/words.h"

#define MOST_FEATURES (1 << 30)
#define MOST_HIDDEN 4.0f /* of the squared norms in learn_line */
#define MOST_GRADIENT 64.0f
#define BINS 256

typedef struct {
    int32_t *features;
    float **rows; /* of those */
    size_t count, capacity;
} feature_list;

static bool make_room(feature_list *list, size_t more) {
    if (list->count + more <= list->capacity)
        return true;
    size_t capacity = 2 * (list->count + more) + 1024;
    int32_t *features = list->count + more > MOST_FEATURES
                            ? NULL
                            : realloc(list->features, capacity * sizeof *features);
    if (!features)
        return false;
    free(list->rows);
    *list = (feature_list){features, malloc(capacity * sizeof *list->rows), list->count, capacity};
    return list->rows;
}

WV_INLINE void add_feature(void *context, int32_t row) {
    feature_list *list = context;
    list->features[list->count++] = row;
}

static void find_rows(const worker *w, feature_list *list, int32_t first_word) {
    for (size_t k = 0; k < list->count; k++) {
        int32_t row = list->features[k + LOOKAHEAD < list->count ? k + LOOKAHEAD : k];
        fetch_to_copy(row < first_word ? &w->extra : &w->inputs,
                      row - (row < first_word ? 0 : first_word));
        row = list->features[k];
        list->rows[k] =
            row < first_word ? row_of(&w->extra, row) : row_of(&w->inputs, row - first_word);
    }
}

static bool list_features(feature_list *list, const wv_labelled *text, uint32_t line) {
    wv_word_ngrams ngrams;
    ngrams.longest = text->word_ngrams;
    ngrams.open = 0;
    list->count = 0;
    for (int64_t at = text->line_starts[line]; at < text->line_starts[line + 1]; at++) {
        uint32_t id = text->ids[at] == WV_LINE_END ? text->end_id : text->ids[at];
        if (text->is_label[id])
            continue;
        int64_t first = text->row_starts[id], stop = text->row_starts[id + 1];
        if (!make_room(list, (size_t)(stop - first + ngrams.open)))
            return false;
        for (int64_t k = first; k < stop; k++)
            add_feature(list, text->rows[k]);
        wv_next_word(&ngrams, &text->hashing, text->hashes[id], add_feature, list);
    }
    return true;
}

/* One logistic regression for each label: is it among this line's? */
static void learn_one_vs_all(worker *w, const int32_t *labels, int64_t count) {
    float *signs = w->scratch;
    for (int j = 0; j < w->model->words; j++) {
        w->targets[j] = row_of(&w->outputs, j);
        signs[slot_index(j)] = -1;
    }
    for (int64_t k = 0; k < count; k++)
        signs[slot_index(labels[k])] = 1;
    target_rows targets = {.rows = w->targets,
                           .count = w->model->words,
                           .signs = signs,
                           .lowest = -INFINITY,
                           .learn = w->outputs.learn};
    logistic_step(w, &w->hidden, &w->error, 1, &targets, false);
}

static float squared_norm(const float *row, int width) { return dot(row, row, width); }

/* The sum of the squares of the distinct rows' shares in the mean: 1 / count if none repeats, and
 * 1 if all are the same. Pairs of equal rows are counted in bins, less those that meet by chance.
 */
static float concentration(const feature_list *list) {
    uint32_t bins[BINS] = {0};
    double count = (double)list->count, pairs = -count * (count - 1) / (2 * BINS);
    for (size_t k = 0; k < list->count; k++)
        pairs += bins[wv_scramble((uint64_t)list->features[k], 0) % BINS]++;
    return (float)((count + 2 * fmax(pairs, 0)) / (count * count));
}

/* With the scores' gradient g, a step adds alpha |hidden|^2 g to the scores through the outputs.
 * Through the inputs it lowers the loss by about alpha |outputs' g|^2 times the concentration.
 * Where few features have many labels, or noisy ones, each of the two feeds the other until they
 * overflow. So `clips` bounds both factors of alpha, at sizes that ordinary texts seldom reach. */
static void learn_line(worker *w, const wv_labelled *text, uint32_t line, feature_list *list) {
    const int32_t *labels = text->labels + text->label_starts[line];
    int64_t count = text->label_starts[line + 1] - text->label_starts[line];
    int32_t target[1 + LOOKAHEAD] = {0};
    example bag = {.inputs = list->rows, .learners = list->rows, .count = (int)list->count};
    const float alpha = w->alpha;
    float share = 1.0f / (float)list->count;
    bag_sum(w, &bag, share);
    if (text->clips)
        w->alpha *= fminf(1, MOST_HIDDEN / squared_norm(w->hidden, w->width));
    const float weight = text->weights ? text->weights[line] : 1;
    const double before = weight == 1 ? 0 : loss_total(&w->loss) + w->softmax_loss;
    w->alpha *= weight;
    if (text->one_vs_all) {
        learn_one_vs_all(w, labels, count);
    } else {
        target[0] = labels[wv_random_below(&w->radius_draws, (uint64_t)count)];
        learn(w, &(example){&w->hidden, &w->error, 1, target});
    }
    if (weight != 1)
        w->softmax_loss += (weight - 1.0) * (loss_total(&w->loss) + w->softmax_loss - before);
    if (text->clips) {
        float gradient = squared_norm(w->error, w->width) / (alpha * w->alpha);
        if (gradient > MOST_GRADIENT)
            share *= fminf(1, MOST_GRADIENT / (gradient * concentration(list)));
    }
    bag_spread(w, &bag, share);
    w->alpha = alpha;
    centre_done(w, 1);
}

static wv_status labelled_examples(worker *w, int64_t start, int64_t stop) {
    const wv_labelled *text = w->model->own;
    feature_list list = {0};
    bool has_memory = true;
    w->lowest_node = -INFINITY; /* a node that is sure and wrong must still learn */
    for (const uint32_t *line = w->pass->ids + start; line < w->pass->ids + stop; line++) {
        if (!(has_memory = list_features(&list, text, *line)))
            break;
        find_rows(w, &list, text->hashing.first_word);
        if (list.count)
            learn_line(w, text, *line, &list);
        w->tally.words += text->line_starts[*line + 1] - text->line_starts[*line];
    }
    free(list.features);
    free(list.rows);
    return has_memory ? WV_OK : WV_NO_MEMORY;
}

void WV_VARIANT(wv_classify_work)(void *call, int thread) {
    size_t signs = (size_t)slot_floats(((wv_call *)call)->model->words) * sizeof(float);
    run_chunks(call, thread, signs, labelled_examples);
}
