"""Models that learn from a corpus. Names load on first use, so no model waits for the others."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from wordvec.models.doc2vec import Doc2Vec
    from wordvec.models.fasttext import FastText
    from wordvec.models.glove.cooccurrences import Cooccurrences
    from wordvec.models.glove.model import GloVe
    from wordvec.models.node2vec.model import Node2Vec
    from wordvec.models.word2vec import FAST_VERSION, Word2Vec
    from wordvec.text.phrases import Phrases
    from wordvec.training.callbacks import CallbackAny2Vec
    from wordvec.vectors.keyed import KeyedVectors

# FAST_VERSION, KeyedVectors and Phrases are here because gensim.models has them.
__all__ = [
    "FAST_VERSION",
    "CallbackAny2Vec",
    "Cooccurrences",
    "Doc2Vec",
    "FastText",
    "GloVe",
    "KeyedVectors",
    "Node2Vec",
    "Phrases",
    "Word2Vec",
]

# As `import gensim.models` brings its modules.
_MODULES = ("callbacks", "doc2vec", "fasttext", "keyedvectors", "phrases", "word2vec")


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"wordvec.models.{name}")
    if name in __all__:
        home = "wordvec.models.word2vec" if name == "FAST_VERSION" else "wordvec"
        return getattr(import_module(home), name)
    raise AttributeError(f"module 'wordvec.models' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *_MODULES]
