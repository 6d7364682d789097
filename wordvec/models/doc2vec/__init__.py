"""Doc2Vec: vectors for documents. This is also gensim's path to its names."""

from wordvec.errors import WordvecError
from wordvec.models.doc2vec.model import Doc2Vec
from wordvec.models.doc2vec.reading import TaggedDocument, TaggedLineDocument
from wordvec.models.word2vec import FAST_VERSION

__all__ = ["FAST_VERSION", "Doc2Vec", "TaggedDocument", "TaggedLineDocument"]


class _Removed(WordvecError, ImportError):
    """`from ... import` would drop the message of an AttributeError."""


def __getattr__(name: str) -> object:
    if name == "LabeledSentence":
        raise _Removed("gensim 4 removed LabeledSentence", "use TaggedDocument(words, tags)")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
