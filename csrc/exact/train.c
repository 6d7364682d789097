#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/ids.h"
#include "exact/exact.h"
#include "sgd/huffman.h"

enum { SENTENCE_WORDS = 1000, SIGMOID_STEPS = 1000, RATE_WORDS = 10000, SLOTS = 100000000 };

struct wv_exact {
    wv_exact_job job;
    int64_t total; /* of the counts */
    float sigmoid[SIGMOID_STEPS];
    float *hidden, *gradient;
    float *nodes; /* hierarchical softmax, with the next three */
    int32_t *parent, *path;
    uint8_t *bit;
    float *outputs;     /* negative sampling, with the next */
    int64_t *last_slot; /* stands for the table of SLOTS words: where each word's run ends */

    uint64_t random;
    float alpha;
    bool diverged;
    int64_t epoch, cursor;
    int64_t read, reported; /* words of this epoch, and how many of them `done` holds */
    int64_t done;
    int32_t sentence[SENTENCE_WORDS];
    int64_t length, position; /* a length of 0 means that no sentence is in hand */
};

static uint64_t draw(uint64_t *random) { return *random = *random * 25214903917u + 11; }
static float uniform(uint64_t *random) { return (draw(random) & 0xFFFF) / 65536.0f; }

static void fill_slots(wv_exact *run) {
    const wv_exact_job *job = &run->job;
    double sum = 0, share = 0;
    for (int64_t word = 0; word < job->words; word++)
        sum += pow(job->counts[word], 0.75);
    for (int64_t word = 0, slot = -1; word < job->words; word++) {
        share += pow(job->counts[word], 0.75) / sum;
        slot = fmax(slot + 1, floor(share * SLOTS) - 1);
        while (slot / (double)SLOTS <= share)
            slot++;
        run->last_slot[word] = slot;
    }
}

wv_exact *wv_exact_new(const wv_exact_job *job) {
    wv_exact *run = calloc(1, sizeof *run);
    if (!run)
        return NULL;
    run->job = *job;
    run->alpha = job->alpha;
    size_t words = job->words, row_bytes = job->size * sizeof(float);
    bool ready = (run->hidden = malloc(row_bytes)) && (run->gradient = malloc(row_bytes));
    if (ready && job->hs)
        ready = (run->nodes = calloc(words, row_bytes)) && (run->bit = calloc(2, words)) &&
                (run->parent = calloc(2 * words, sizeof *run->parent)) &&
                (run->path = calloc(words, sizeof *run->path)) &&
                wv_huffman(job->counts, words, run->parent, run->bit) == WV_OK;
    if (ready && job->negative)
        ready = (run->outputs = calloc(words, row_bytes)) &&
                (run->last_slot = calloc(words, sizeof *run->last_slot));
    if (!ready) {
        wv_exact_free(run);
        return NULL;
    }
    if (job->negative)
        fill_slots(run);
    for (int64_t word = 0; word < job->words; word++)
        run->total += job->counts[word];
    for (int step = 0; step < SIGMOID_STEPS; step++) {
        float power = exp((step / (float)SIGMOID_STEPS * 2 - 1) * 6);
        run->sigmoid[step] = power / (power + 1);
    }
    uint64_t random = 1;
    for (int64_t cell = 0; cell < job->words * job->size; cell++)
        job->inputs[cell] = (uniform(&random) - 0.5) / job->size;
    return run;
}

void wv_exact_free(wv_exact *run) {
    if (!run)
        return;
    void *owned[] = {run->hidden, run->gradient, run->nodes,     run->parent, run->path,
                     run->bit,    run->outputs,  run->last_slot, run};
    for (size_t i = 0; i < sizeof owned / sizeof *owned; i++)
        free(owned[i]);
}

static int64_t draw_negative(wv_exact *run) {
    uint64_t random = draw(&run->random);
    int64_t slot = (random >> 16) % SLOTS, word = 0;
    for (int64_t span = run->job.words; span > 1; span -= span / 2)
        word += run->last_slot[word + span / 2 - 1] < slot ? span / 2 : 0;
    return word ? word : (int64_t)(random % (run->job.words - 1)) + 1;
}

static void add_scaled(float *to, float scale, const float *from, int64_t size) {
    for (int64_t i = 0; i < size; i++)
        to[i] += scale * from[i];
}

/* One logistic prediction. Past a score of 6, a tree's node is skipped and a sample saturates. */
static void predict(wv_exact *run, const float *hidden, float *target, int label, bool is_node) {
    int64_t size = run->job.size;
    float score = 0;
    for (int64_t i = 0; i < size; i++)
        score += hidden[i] * target[i];
    run->diverged |= isnan(score);
    if (isnan(score) || (is_node && fabsf(score) >= 6))
        return;
    /* 83 is 1000 / 12, rounded down by the original's integer division. */
    float guess = score > 6 ? 1 : score < -6 ? 0 : run->sigmoid[(int)((score + 6) * 83)];
    float step = (label - guess) * run->alpha;
    add_scaled(run->gradient, step, target, size);
    add_scaled(target, step, hidden, size);
}

/* Learn to predict `word` from `hidden`, and leave the change to `hidden` in run->gradient. */
static void learn(wv_exact *run, const float *hidden, int32_t word) {
    int64_t size = run->job.size, words = run->job.words;
    memset(run->gradient, 0, size * sizeof(float));
    if (run->job.hs) {
        int64_t depth = 0;
        for (int32_t child = word; child != 2 * words - 2; child = run->parent[child])
            run->path[depth++] = child;
        while (depth--) {
            int32_t child = run->path[depth];
            float *node = run->nodes + (run->parent[child] - words) * size;
            predict(run, hidden, node, 1 - run->bit[child], true);
        }
    }
    if (run->job.negative)
        predict(run, hidden, run->outputs + word * size, 1, false);
    for (int64_t k = 0; k < run->job.negative; k++) {
        int64_t other = draw_negative(run);
        if (other != word)
            predict(run, hidden, run->outputs + other * size, 0, false);
    }
}

static void train_position(wv_exact *run) {
    const wv_exact_job *job = &run->job;
    int64_t size = job->size, centre = run->position;
    int64_t radius = job->window - (int64_t)(draw(&run->random) % job->window);
    int64_t first = centre > radius ? centre - radius : 0;
    int64_t stop = centre + radius < run->length ? centre + radius + 1 : run->length;
    if (stop - first < 2)
        return;
    if (job->cbow) {
        memset(run->hidden, 0, size * sizeof(float));
        for (int64_t at = first; at < stop; at++)
            if (at != centre)
                add_scaled(run->hidden, 1, job->inputs + run->sentence[at] * size, size);
        for (int64_t i = 0; i < size; i++)
            run->hidden[i] /= stop - first - 1;
        learn(run, run->hidden, run->sentence[centre]);
    }
    for (int64_t at = first; at < stop; at++) {
        if (at == centre)
            continue;
        float *input = job->inputs + run->sentence[at] * size;
        if (!job->cbow)
            learn(run, input, run->sentence[centre]);
        add_scaled(input, 1, run->gradient, size);
    }
}

/* False if the text ends first. */
static bool read_sentence(wv_exact *run) {
    const wv_exact_job *job = &run->job;
    float threshold = job->sample * run->total;
    run->position = 0;
    while (run->length < SENTENCE_WORDS) {
        if (run->cursor == job->length)
            return false;
        uint32_t id = job->ids[run->cursor++];
        int32_t word = id == WV_LINE_END ? job->line_end_row : job->lookup[id];
        if (word < 0)
            continue;
        run->read++;
        if (word == 0)
            break;
        if (job->sample > 0) {
            float keep = (sqrt(job->counts[word] / threshold) + 1) * threshold / job->counts[word];
            if (keep < uniform(&run->random))
                continue;
        }
        run->sentence[run->length++] = word;
    }
    return true;
}

wv_status wv_exact_advance(wv_exact *run, wv_exact_report *report) {
    const wv_exact_job *job = &run->job;
    while (run->epoch < job->epochs && run->read - run->reported <= RATE_WORDS) {
        if ((!run->length && !read_sentence(run)) || run->read > run->total) {
            run->done += run->read - run->reported; /* the sentence in hand goes untrained */
            run->read = run->reported = run->cursor = run->length = 0;
            run->epoch++;
            continue;
        }
        train_position(run); /* even an empty sentence takes its draw */
        if (++run->position >= run->length)
            run->length = 0;
    }
    run->done += run->read - run->reported;
    run->reported = run->read;
    *report = (wv_exact_report){run->epoch, run->done, run->alpha};
    float share = run->done / (float)(job->epochs * run->total + 1);
    run->alpha = fmax(job->alpha * (1 - share), job->alpha * 0.0001);
    return run->diverged ? WV_NOT_FINITE : WV_OK;
}
