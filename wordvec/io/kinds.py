"""Every kind of native file, with its newest version. That one is written, and all are read."""

VERSIONS = {
    "bag-of-words": 3,
    "cooccurrences": 2,
    "corpus": 2,
    "doc2vec": 2,
    "document-index": 2,
    "document-vectors": 3,
    "fasttext": 2,
    "glove": 3,
    "node2vec": 1,
    "one-hot": 3,
    "phrases": 3,
    "static-encoder": 1,
    "subword-vectors": 2,
    "text-classifier": 2,
    "tfidf": 3,
    "vector-index": 2,
    "vectors": 3,
    "word2vec": 3,
}

# The arrays that are used where they lie in a mapped file, by the ends of their names. Opening a
# file checks the checksums of these only if they are small, and those of all others always.
MAPPED = (
    *("vectors", "codes", "factors", "inputs", "outputs", "nodes", "embeddings"),  # embeddings
    *("sides", "side_squares", "columns", "values"),  # GloVe's parameters and co-occurrences
    *("ids", "texts", "block.rows", "block.counts"),  # corpora and document indexes
)
