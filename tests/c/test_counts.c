/* The survey and the bags against a count made the slow way. */
#include "check.h"
#include "counts/alphabet.h"
#include "counts/bags.h"
#include "counts/postings.h"
#include "counts/survey.h"

enum { WORDS = 700, DOCUMENTS = 12, MOST_IDS = 4000 };

/* Around the block's edge and the two sorts' boundary, and enough to grow every table. */
static const int lengths[DOCUMENTS] = {0, 1, 2, 0, 96, 110, 255, 256, 257, 512, 1500, 0};
static uint32_t ids[MOST_IDS];
static int32_t lookup[WORDS], kept[DOCUMENTS][MOST_IDS];
static int sizes[DOCUMENTS];

static wv_documents make_text(int shortest, int longest, bool stop_words) {
    wv_random random = wv_random_stream(7, longest);
    for (int id = 0; id < WORDS; id++)
        lookup[id] = stop_words && id % 9 == 0 ? -1 : WORDS - id;
    int64_t size = 0;
    for (int d = 0; d < DOCUMENTS; d++) {
        sizes[d] = 0;
        for (int i = 0; i < lengths[d]; i++) {
            uint32_t id = ids[size++] = wv_random_below(&random, i / 8 % 2 ? 3 : WORDS);
            if (lookup[id] >= 0)
                kept[d][sizes[d]++] = lookup[id];
        }
        ids[size++] = WV_LINE_END;
    }
    return (wv_documents){ids, size, lookup, WORDS, shortest, longest};
}

static int occurrences_in(int document, const int32_t *term, int longest) {
    int n = 0, count = 0;
    while (n < longest && term[n] >= 0)
        n++;
    for (int i = 0; i + n <= sizes[document]; i++)
        count +=
            kept[document][i] == term[0] && !memcmp(kept[document] + i, term, n * sizeof *term);
    return count;
}

static void check_counts(int shortest, int longest, int threads, bool stop_words) {
    wv_documents text = make_text(shortest, longest, stop_words);
    wv_survey *survey = wv_survey_new(longest, threads);
    for (int twice = 0; twice < 2; twice++)
        CHECK(wv_survey_add(survey, &text, 1 << 20) == WV_OK);
    int64_t size = wv_survey_size(survey), capacity = text.size * longest, slots = 1 << 15;
    int32_t *terms = malloc(size * longest * sizeof *terms);
    int64_t *totals = malloc(size * sizeof *totals), *spread = malloc(size * sizeof *spread);
    wv_survey_take(survey, terms, totals, spread);
    CHECK(wv_survey_size(survey) == 0);
    wv_survey_free(survey);

    int32_t singles[WORDS + 1];
    wv_term_index index = {
        calloc(slots, sizeof(uint64_t)), slots - 1, terms, longest, longest, singles, WORDS + 1};
    wv_index_terms(&index, size);
    int64_t offsets[DOCUMENTS + 1], words[DOCUMENTS];
    wv_bags bags = {DOCUMENTS,           capacity, offsets, words, malloc(4 * capacity),
                    malloc(8 * capacity)};
    CHECK(wv_count_bags(&text, &index, &bags) == WV_OK);
    for (int d = 0; d < DOCUMENTS; d++) {
        int64_t missing = 0;
        for (int n = shortest; n <= longest && n <= sizes[d]; n++)
            missing += sizes[d] - n + 1;
        for (int64_t at = offsets[d]; at < offsets[d + 1]; at++) {
            int32_t column = bags.columns[at];
            CHECK(at == offsets[d] || bags.columns[at - 1] < column);
            CHECK(bags.counts[at] == occurrences_in(d, terms + column * longest, longest));
            missing -= bags.counts[at];
            totals[column] -= 2 * bags.counts[at];
            spread[column] -= 2;
        }
        CHECK(missing == 0 && words[d] == sizes[d]);
    }
    for (int64_t term = 0; term < size; term++)
        CHECK(totals[term] == 0 && spread[term] == 0);

    bags.capacity = offsets[DOCUMENTS] - 1;
    CHECK(wv_count_bags(&text, &index, &bags) == WV_TOO_LARGE);
    bags.capacity = capacity;
    text.size--;
    CHECK(wv_count_bags(&text, &index, &bags) == WV_BAD_INPUT);
    free(bags.columns), free(bags.counts), free(index.slots);
    free(terms), free(totals), free(spread);
}

static wv_status survey_status(wv_documents text, int64_t most_terms) {
    wv_survey *survey = wv_survey_new(text.longest, 2);
    wv_status status = wv_survey_add(survey, &text, most_terms);
    wv_survey_free(survey);
    return status;
}

static void check_refusals(void) {
    wv_documents text = make_text(1, 2, false), cut = text, unknown = text, empty = text;
    cut.size -= 2;
    unknown.lookup_size = 2;
    empty.size = 0;
    CHECK(survey_status(text, 100) == WV_TOO_LARGE);
    CHECK(survey_status(cut, 1 << 20) == WV_BAD_INPUT);
    CHECK(survey_status(unknown, 1 << 20) == WV_BAD_INPUT);
    CHECK(survey_status(empty, 0) == WV_OK);
}

static void check_alphabet(void) {
    const uint8_t data[] = "\303\251"
                           "abcdefghz"
                           "a\0"
                           "abcdefghi"
                           "a"
                           "abcdefgh";
    const int64_t offsets[] = {0, 2, 11, 13, 22, 23, 23, 31}, expected[] = {5, 4, 2, 6, 3, 1, 0};
    int64_t order[7];
    CHECK(wv_sort_words(data, offsets, 7, order) == WV_OK);
    CHECK(!memcmp(order, expected, sizeof order));
}

/* Two terms over several windows: one in every third document, and one in every 5,000th. */
static void check_postings(void) {
    enum { ALL = 15000, COMMON = ALL / 3, RARE = 3 };
    static int32_t rows[COMMON + RARE];
    static float counts[COMMON + RARE];
    static double words[ALL];
    static uint8_t alive[ALL];
    for (int i = 0; i < COMMON + RARE; i++) {
        rows[i] = i < COMMON ? 3 * i : 5000 * (i - COMMON);
        counts[i] = 1;
    }
    for (int row = 0; row < ALL; row++)
        words[row] = 2, alive[row] = row != 5000;
    wv_postings postings = {rows, counts, words, alive, ALL};
    int64_t starts[] = {0, COMMON}, stops[] = {COMMON, COMMON + RARE}, best[3];
    double factors[] = {4, 8}, reach[] = {12, 8}, scores[3];
    wv_query query = {2, starts, stops, factors, reach, true, 1, 1};
    CHECK(wv_best_documents(&postings, &query, 3, best, scores) == 3);
    for (int i = 0; i < 3; i++)
        CHECK(best[i] == (scores[i] == 3 ? 0 : scores[i] == 2 ? 10000 : 3));
    CHECK(scores[0] + scores[1] + scores[2] == 6);
    /* With the rare term first, the common one is only looked up after the first window. */
    int64_t from[] = {COMMON, 0}, to[] = {COMMON + RARE, COMMON};
    wv_query pruned = {2, from, to, (double[]){8, 4}, (double[]){3.1, 1.1}, true, 1, 1};
    CHECK(wv_best_documents(&postings, &pruned, 1, best, scores) == 1);
    CHECK(best[0] == 0 && scores[0] == 3 && from[1] < COMMON);
    for (int32_t bad = -1; bad <= ALL; bad += ALL + 1) {
        rows[70] = bad, starts[0] = 0, starts[1] = COMMON;
        CHECK(wv_best_documents(&postings, &query, 3, best, scores) == -1);
    }
}

int main(void) {
    check_postings();
    check_alphabet();
    check_counts(1, 1, 1, false);
    check_counts(1, 3, 3, true);
    check_counts(2, 2, 2, false);
    check_counts(WV_MAX_NGRAM - 1, WV_MAX_NGRAM, 5, true);
    check_refusals();
}
