import pickle

from wordvec import Tfidf
from wordvec.text.options import TextOptions
from wordvec.text.tokens import tokenizer


def test_accented_words_stay_whole():
    assert tokenizer("chinese")("Zoë喜欢café和T恤") == [
        "zoë",
        "喜欢",
        "café",
        *tokenizer("ascii-chinese")("和T恤"),
    ]
    fitted = pickle.loads(pickle.dumps(Tfidf(tokens="chinese").fit(["Zoë喜欢北京"])))
    assert fitted.tokens == "chinese" and fitted.transform(["zoë"]).nnz == 1


def test_a_model_stored_before_keeps_its_tokens():
    old = TextOptions.from_info({"tokens": "chinese"})
    assert tokenizer(TextOptions.from_info(old.info()).tokens)("Zoë") == ["zo", "ë"]
