"""The names of `gensim.models.callbacks`."""

from wordvec.training.callbacks import CallbackAny2Vec

__all__ = ["CallbackAny2Vec"]
