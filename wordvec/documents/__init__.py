"""Finding documents: by keywords, by vectors, or by word mover's distance."""

from wordvec.documents.index import DocumentIndex, Hit

__all__ = ["DocumentIndex", "Hit"]
