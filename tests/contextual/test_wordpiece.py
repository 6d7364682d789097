"""The C path for BERT's tokenizer, against the tokenizers library."""

import itertools
from functools import cache

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from wordvec import StaticEncoder

LETTERS = "abAéeÉσΣ中語ß한ᄒ𝒜"
PIECES = [*LETTERS, "ab", "aba", "a" * 11, "a" * 12, "ab" * 20]
TOKENS = ["[UNK]", "[MASK]", *"#.[]’`", *PIECES, *(f"##{piece}" for piece in PIECES)]
PARTS = [*TOKENS, *" \t\n\0\x01\x0b\x1f\x7f\x85\xa0\u0301\u200b\u3000\ufffd\u037e≠İz", "a" * 45]
texts = st.lists(st.lists(st.sampled_from(PARTS) | st.characters(codec="utf-8")).map("".join))


def bert(model=None, added=(), **options):
    numbered = {token: number for number, token in enumerate(TOKENS)}
    tokenizer = Tokenizer(models.WordPiece(numbered, **{"unk_token": "[UNK]"} | (model or {})))
    tokenizer.normalizer = normalizers.BertNormalizer(**options)
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.add_special_tokens(["[UNK]", "[MASK]", "<new>"])
    tokenizer.add_tokens(list(added))
    return tokenizer


def encoder_of(tokenizer, **params):
    """Its vectors are the share of each token."""
    return StaticEncoder(np.eye(tokenizer.get_vocab_size()), tokenizer, **params)


def shares(tokenizer, texts, skip_unknown):
    found = np.zeros((len(texts), tokenizer.get_vocab_size()))
    for row, text in zip(found, texts, strict=True):
        ids = [number for number in tokenizer.encode(text).ids if number or not skip_unknown]
        np.add.at(row, ids, 1 / max(len(ids), 1))
    return found


@cache
def pair(lowercase, strip_accents, skip_unknown):
    options = {"lowercase": lowercase, "strip_accents": strip_accents}
    tokenizer = bert(handle_chinese_chars=lowercase, **options)
    return tokenizer, encoder_of(tokenizer, skip_unknown=skip_unknown)


@pytest.mark.parametrize("options", list(itertools.product([True, False], repeat=3)))
@given(texts)
@example(["a" * 100, "a" * 101, "𝒜" * 100, "𝒜" * 101, "b" * 100 + ".", "ab b. " * 900, "a <new>"])
@example([f"a{code:c}b {code:c}" for code in range(256)])
def test_the_tokens_are_the_library_s(options, texts):
    tokenizer, encoder = pair(*options)
    assert encoder.sentences._wordpiece
    assert_allclose(encoder.encode(texts), shares(tokenizer, texts, options[2]), 0, 1e-6)


@pytest.mark.parametrize(
    "options",
    [
        {"model": {"max_input_chars_per_word": 2}},
        {"model": {"continuing_subword_prefix": ""}},
        {"added": ["b a"]},
        {"clean_text": False},
    ],
)
def test_other_tokenizers_are_left_to_the_library(options):
    texts, tokenizer = ["abba B A", "a\0b \x01"], bert(**options)
    found = encoder_of(tokenizer, skip_unknown=False, prompt="e ").encode(texts)
    assert_allclose(found, shares(tokenizer, [f"e {text}" for text in texts], False), 0, 1e-6)
