"""Every kind of native file, with the newest version of it that this release reads.

A version only grows. A file is written in the oldest version that can hold its content.
"""

VERSIONS = {
    "bag-of-words": 2,
    "cooccurrences": 1,
    "corpus": 1,
    "doc2vec": 1,
    "document-index": 1,
    "document-vectors": 2,
    "fasttext": 1,
    "glove": 2,
    "one-hot": 2,
    "phrases": 2,
    "subword-vectors": 1,
    "text-classifier": 1,
    "tfidf": 2,
    "vector-index": 1,
    "vectors": 2,
    "word2vec": 2,
}
