import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from wordvec import WordvecError
from wordvec.base.keys import encode_key, pack_keys, unpack_keys

words = st.text("a7 \nÿ中😀\ud83d\ude00\udcff", max_size=4)


@given(st.lists(words) | st.lists(words | st.text() | st.integers()))
@example(["", "", ""])
@example(["a\0", "\0b"])
@example([7, "7", -(2**70)])
def test_round_trip_of_all_keys_and_of_the_first(keys):
    data, offsets = pack_keys(keys)
    for count in range(len(keys) + 1):
        assert unpack_keys(data, offsets[: count + 1]) == keys[:count]


def test_numpy_keys_come_back_plain():
    keys = unpack_keys(*pack_keys([np.str_("a"), np.uint8(7)]))
    assert [(key, type(key)) for key in keys] == [("a", str), (7, int)]


@pytest.mark.parametrize("key", [1.0, None, b"a", ("a",)])
def test_other_keys_are_refused(key):
    with pytest.raises(WordvecError, match="a string or an integer"):
        encode_key(key)
