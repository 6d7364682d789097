"""Train and use word vectors. Names load on first use, so the import costs almost nothing."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from wordvec.errors import WordvecError, WordvecWarning
from wordvec.io import moved

if TYPE_CHECKING:
    from wordvec.contextual.static import StaticEncoder
    from wordvec.documents.index.index import DocumentIndex
    from wordvec.documents.vectorizers.documents import DocumentVectors
    from wordvec.documents.vectorizers.onehot import OneHot
    from wordvec.documents.vectorizers.tfidf import Tfidf
    from wordvec.documents.vectorizers.vectorizer import BagOfWords
    from wordvec.models import CallbackAny2Vec, Cooccurrences, GloVe, Word2Vec
    from wordvec.models.classifier.estimator import TextClassifier
    from wordvec.models.doc2vec import Doc2Vec, TaggedDocument, TaggedLineDocument
    from wordvec.models.fasttext import FastText, load_facebook_model, save_facebook_model
    from wordvec.models.node2vec.model import Node2Vec
    from wordvec.text.corpus.corpus import Corpus
    from wordvec.text.events.sessions import Sessions, read_sessions
    from wordvec.text.phrases import ENGLISH_CONNECTOR_WORDS, FrozenPhrases, Phraser, Phrases
    from wordvec.text.sources.sentences import LineSentence, PathLineSentences, Text8Corpus
    from wordvec.vectors.fasttext import FastTextKeyedVectors, load_facebook_vectors
    from wordvec.vectors.keyed import KeyedVectors
    from wordvec.vectors.queries.index import VectorIndex

__version__ = "0.3.0"

moved.install()

__all__ = [
    "ENGLISH_CONNECTOR_WORDS",
    "BagOfWords",
    "CallbackAny2Vec",
    "Cooccurrences",
    "Corpus",
    "Doc2Vec",
    "DocumentIndex",
    "DocumentVectors",
    "FastText",
    "FastTextKeyedVectors",
    "FrozenPhrases",
    "GloVe",
    "KeyedVectors",
    "LineSentence",
    "Node2Vec",
    "OneHot",
    "PathLineSentences",
    "Phraser",
    "Phrases",
    "Sessions",
    "StaticEncoder",
    "TaggedDocument",
    "TaggedLineDocument",
    "Text8Corpus",
    "TextClassifier",
    "Tfidf",
    "VectorIndex",
    "Word2Vec",
    "WordvecError",
    "WordvecWarning",
    "load_facebook_model",
    "load_facebook_vectors",
    "read_sessions",
    "save_facebook_model",
]

_HOMES = {
    "contextual.static": ("StaticEncoder",),
    "documents.index.index": ("DocumentIndex",),
    "documents.vectorizers.documents": ("DocumentVectors",),
    "documents.vectorizers.onehot": ("OneHot",),
    "documents.vectorizers.tfidf": ("Tfidf",),
    "documents.vectorizers.vectorizer": ("BagOfWords",),
    "models.classifier.estimator": ("TextClassifier",),
    "models.doc2vec": ("Doc2Vec", "TaggedDocument", "TaggedLineDocument"),
    "models.fasttext": ("FastText", "load_facebook_model", "save_facebook_model"),
    "models.glove.cooccurrences": ("Cooccurrences",),
    "models.glove.model": ("GloVe",),
    "models.node2vec.model": ("Node2Vec",),
    "models.word2vec": ("Word2Vec",),
    "text.corpus.corpus": ("Corpus",),
    "text.events.sessions": ("Sessions", "read_sessions"),
    "text.phrases": ("ENGLISH_CONNECTOR_WORDS", "FrozenPhrases", "Phraser", "Phrases"),
    "text.sources.sentences": ("LineSentence", "PathLineSentences", "Text8Corpus"),
    "training.callbacks": ("CallbackAny2Vec",),
    "vectors.fasttext": ("FastTextKeyedVectors", "load_facebook_vectors"),
    "vectors.queries.index": ("VectorIndex",),
    "vectors.keyed": ("KeyedVectors",),
}
# As `import gensim` brings its modules.
_MODULES = ("downloader", "models", "similarities", "utils")


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"wordvec.{name}")
    for package, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"wordvec.{package}"), name)
    raise AttributeError(f"module 'wordvec' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
