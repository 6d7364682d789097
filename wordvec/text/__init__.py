"""The one way in which models and estimators read text."""

from wordvec.text.options import TextOptions

__all__ = ["TextOptions"]
