"""Every kind of native file, with the newest version of it that this release reads.

A version only grows. A file is written in the oldest version that can hold its content.
"""

VERSIONS = {
    "bag-of-words": 1,
    "cooccurrences": 1,
    "corpus": 1,
    "document-vectors": 1,
    "fasttext": 1,
    "glove": 1,
    "one-hot": 1,
    "phrases": 1,
    "tfidf": 1,
    "vector-index": 1,
    "vectors": 2,
    "word2vec": 2,
}
