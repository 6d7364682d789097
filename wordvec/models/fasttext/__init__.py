"""FastText: word2vec on subwords. This is also gensim's path to its names."""

from wordvec.models.fasttext.facebook import load_facebook_model, save_facebook_model
from wordvec.models.fasttext.model import FastText
from wordvec.vectors.fasttext import FastTextKeyedVectors, load_facebook_vectors

__all__ = [
    "FastText",
    "FastTextKeyedVectors",
    "load_facebook_model",
    "load_facebook_vectors",
    "save_facebook_model",
]
