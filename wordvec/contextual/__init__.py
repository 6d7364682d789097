"""Contextual vectors, static sentence vectors and beam search, all without PyTorch."""

from wordvec.contextual.cross import CrossEncoder
from wordvec.contextual.elmo import Elmo
from wordvec.contextual.encoder import Encoder
from wordvec.contextual.exporting import export
from wordvec.contextual.generator import Generator, Hypothesis
from wordvec.contextual.static import StaticEncoder

__all__ = ["CrossEncoder", "Elmo", "Encoder", "Generator", "Hypothesis", "StaticEncoder", "export"]
