"""Models that learn word vectors from a corpus."""

from wordvec.models import callbacks, keyedvectors, phrases  # noqa: F401 (as in gensim.models)
from wordvec.models.doc2vec import Doc2Vec
from wordvec.models.fasttext import FastText
from wordvec.models.glove.cooccurrences import Cooccurrences
from wordvec.models.glove.model import GloVe
from wordvec.models.word2vec import FAST_VERSION, Word2Vec
from wordvec.phrases import Phrases
from wordvec.training.callbacks import CallbackAny2Vec
from wordvec.vectors import KeyedVectors

# FAST_VERSION, KeyedVectors and Phrases are here because gensim.models has them.
__all__ = [
    "FAST_VERSION",
    "CallbackAny2Vec",
    "Cooccurrences",
    "Doc2Vec",
    "FastText",
    "GloVe",
    "KeyedVectors",
    "Phrases",
    "Word2Vec",
]
