"""Pictures of vectors, drawn with matplotlib."""
