"""Where pickles of release 0.1.0 look for Epoch."""

from wordvec.training.history import Epoch

__all__ = ["Epoch"]
