import numpy as np
import pytest

from wordvec import KeyedVectors


@pytest.fixture(scope="session")
def vectors():
    """400 random words, of many lengths. RandomState's numbers never change."""
    random = np.random.RandomState(5)
    rows = random.normal(size=(400, 10)) * random.uniform(0.5, 4, (400, 1))
    return KeyedVectors.from_arrays([f"w{i}" for i in range(400)], rows.astype(np.float32))


@pytest.fixture(scope="session")
def w():
    """w(3, 6) is the words w3, w4 and w5."""
    return lambda *span: [f"w{i}" for i in range(*span)]
