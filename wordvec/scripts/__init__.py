"""gensim's scripts, under their names."""
