"""The models that the contract and fault tests run over, each small and on one thread."""

import pytest

import wordvec

KINDS = {
    "cbow": ("Word2Vec", {"sample": 0, "alpha": 0.05}),
    "skipgram-hs": ("Word2Vec", {"sample": 0.02, "sg": 1, "hs": 1}),
    # The shortest words have no n-grams, so training on them leaves all others as they are.
    "subwords": ("FastText", {"sample": 0, "sg": 1, "min_n": 6, "max_n": 7, "bucket": 5000}),
    "doc2vec": ("Doc2Vec", {"sample": 0, "alpha": 0.05}),
    "glove": ("GloVe", {"window": 5}),
}


class Kind:
    """Calling it trains a model."""

    def __init__(self, name):
        self.name = name
        self.class_name, own = KINDS[name]
        self.rounding = 1e-5 * (name == "subwords")  # of a given vector, which is a mean there
        self.model_class = getattr(wordvec, self.class_name)
        self.settings = {"vector_size": 20, "epochs": 3, "min_count": 1, "workers": 1, **own}

    def __call__(self, source, **changes):
        return self.model_class(source, **{**self.settings, **changes})

    def code(self, source, **changes):
        """The same call, for a new process."""
        return f"wordvec.{self.class_name}({str(source)!r}, **{ {**self.settings, **changes}!r})"


@pytest.fixture(params=KINDS)
def kind(request):
    return Kind(request.param)
