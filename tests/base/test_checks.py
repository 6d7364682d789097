import math

import numpy as np
import pytest

from wordvec import WordvecError
from wordvec.base import checks


def test_values_come_back_plain():
    values = [checks.integer("n", np.int8(3), 3, 3), checks.number("x", np.float32(0.5), 0.5, 0.5)]
    assert [(value, type(value)) for value in values] == [(3, int), (0.5, float)]


@pytest.mark.parametrize(
    ("check", "arguments", "kind", "message"),
    [
        (checks.integer, [2.0], TypeError, "a whole number, not 2.0"),
        (checks.integer, [0], ValueError, "at least 1, not 0"),
        (checks.integer, [1001, 1, 1000], ValueError, "at most 1,000"),
        (checks.number, ["1"], TypeError, "a number, not '1'"),
        (checks.number, [math.nan], ValueError, "a finite number"),
        (checks.positive, [0], ValueError, "above 0"),
        (checks.choice, [["a"], {"a", "b"}], ValueError, "one of"),
    ],
)
def test_refusals_name_the_setting(check, arguments, kind, message):
    with pytest.raises(kind, match=f"^size must be {message}") as caught:
        check("size", *arguments)
    assert isinstance(caught.value, WordvecError)
