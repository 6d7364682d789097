"""Pictures of vectors, drawn with matplotlib."""

from wordvec.io import pictures as pictures
