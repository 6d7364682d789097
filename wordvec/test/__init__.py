"""What the examples in gensim's manual import from `gensim.test`."""
