"""Doc2Vec: vectors for documents. This is also gensim's path to its names."""

from wordvec.models.doc2vec.model import Doc2Vec
from wordvec.models.doc2vec.reading import TaggedDocument, TaggedLineDocument
from wordvec.models.word2vec import FAST_VERSION

__all__ = ["FAST_VERSION", "Doc2Vec", "TaggedDocument", "TaggedLineDocument"]
