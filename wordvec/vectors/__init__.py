"""KeyedVectors: vectors by key, apart from whatever trained them."""

from wordvec.vectors.fasttext import FastTextKeyedVectors, load_facebook_vectors
from wordvec.vectors.index import VectorIndex
from wordvec.vectors.keyed import KeyedVectors

__all__ = ["FastTextKeyedVectors", "KeyedVectors", "VectorIndex", "load_facebook_vectors"]
