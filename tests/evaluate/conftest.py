import numpy as np
import pytest

from wordvec import KeyedVectors


@pytest.fixture
def wv():
    """300 random words; the last 40 repeat earlier ones in capitals."""
    keys = [f"w{i}" for i in range(260)] + [f"W{i}" for i in range(40)]
    vectors = np.random.default_rng(1).normal(size=(300, 6)).astype(np.float32)
    return KeyedVectors.from_arrays(keys, vectors)


@pytest.fixture
def peer(wv):
    """The same vectors, in gensim."""
    theirs = pytest.importorskip("gensim.models").KeyedVectors(wv.vector_size)
    theirs.add_vectors(wv.index_to_key, wv.vectors)
    return theirs
