/* Keyword search in an inverted index. It reads the postings of the query's terms and nothing else
 * that grows with the collection. Any number of threads may search at once. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const int32_t *rows;  /* of the documents that hold a term, ascending; term after term */
    const float *counts;  /* of the term in each of them */
    const double *sizes;  /* [documents]: lengths if the query saturates, or else norms */
    const uint8_t *alive; /* [documents]: 0 for one that was removed, or is filtered out */
    int64_t documents;
} wv_postings;

/* A document's score is a sum over the terms, where c is the term's count in it:
 * of factor * c / (c + base + slope * size) if the query saturates, as BM25 does,
 * or else of factor * c / size.
 *
 * Put the terms that can add most first. Once the later ones cannot lift a document among the best
 * on their own, they are only looked up for the documents of the earlier ones (MaxScore, Turtle and
 * Flood 1995). Terms are always summed in their order, so this changes no score. */
typedef struct {
    int64_t terms;
    int64_t *starts; /* [terms]: where each one's postings start. The search moves them on */
    const int64_t *stops;
    const double *factors;
    const double
        *reach; /* [terms]: at least what this term and all later ones can add to a score */
    bool saturates;
    double base, slope;
} wv_query;

/* Finds the `most` (1 or more) highest scores above 0, in no order; ties go to the earlier row.
 * Returns how many there are, or -1 if the rows are out of order or of range. */
int64_t wv_best_documents(const wv_postings *index, const wv_query *query, int64_t most,
                          int64_t *rows, double *scores);
