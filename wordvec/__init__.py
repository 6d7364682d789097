"""Train and use word vectors. Names load on first use, so the import costs almost nothing."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from wordvec.errors import WordvecError, WordvecWarning

if TYPE_CHECKING:
    from wordvec.classify.estimator import TextClassifier
    from wordvec.corpus import Corpus, LineSentence, PathLineSentences, Text8Corpus
    from wordvec.counts import BagOfWords, DocumentVectors, OneHot, Tfidf
    from wordvec.documents import DocumentIndex
    from wordvec.models import CallbackAny2Vec, Cooccurrences, GloVe, Word2Vec
    from wordvec.models.doc2vec import Doc2Vec, TaggedDocument, TaggedLineDocument
    from wordvec.models.fasttext import FastText, load_facebook_model, save_facebook_model
    from wordvec.phrases import ENGLISH_CONNECTOR_WORDS, FrozenPhrases, Phraser, Phrases
    from wordvec.vectors import (
        FastTextKeyedVectors,
        KeyedVectors,
        VectorIndex,
        load_facebook_vectors,
    )

__version__ = "0.2.0"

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
    "OneHot",
    "PathLineSentences",
    "Phraser",
    "Phrases",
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
    "save_facebook_model",
]

_HOMES = {
    "classify.estimator": ("TextClassifier",),
    "corpus": ("Corpus", "LineSentence", "PathLineSentences", "Text8Corpus"),
    "counts": ("BagOfWords", "DocumentVectors", "OneHot", "Tfidf"),
    "documents": ("DocumentIndex",),
    "models": ("CallbackAny2Vec", "Cooccurrences", "GloVe", "Word2Vec"),
    "models.doc2vec": ("Doc2Vec", "TaggedDocument", "TaggedLineDocument"),
    "models.fasttext": ("FastText", "load_facebook_model", "save_facebook_model"),
    "phrases": ("ENGLISH_CONNECTOR_WORDS", "FrozenPhrases", "Phraser", "Phrases"),
    "vectors": ("FastTextKeyedVectors", "KeyedVectors", "VectorIndex", "load_facebook_vectors"),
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
