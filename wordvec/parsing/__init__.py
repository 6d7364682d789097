"""gensim's filters for text, which are taken from gensim."""
