"""Measuring with word vectors: each result comes with its uncertainty or its control."""
