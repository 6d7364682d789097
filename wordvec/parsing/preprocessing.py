"""gensim's stop words, stemmer and filters. wordvec has none of its own, so they need gensim."""

from typing import Any

from wordvec.base.extras import require


def __getattr__(name: str) -> Any:
    if name.startswith("__"):
        raise AttributeError(name)
    return getattr(require("gensim.parsing.preprocessing", "gensim"), name)
