"""The original `fasttext` program."""
