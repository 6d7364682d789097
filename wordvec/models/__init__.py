"""Models that learn word vectors from a corpus."""

from wordvec.models.glove.cooccurrences import Cooccurrences
from wordvec.models.glove.model import GloVe
from wordvec.models.word2vec.model import Word2Vec
from wordvec.phrases import Phrases
from wordvec.training.callbacks import CallbackAny2Vec
from wordvec.vectors import KeyedVectors

# KeyedVectors and Phrases are here because gensim.models has them.
__all__ = ["CallbackAny2Vec", "Cooccurrences", "GloVe", "KeyedVectors", "Phrases", "Word2Vec"]
