"""The classes that the contract is tested on. One line in MEMBERS adds another."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from operator import methodcaller as call
from pathlib import Path

import numpy as np
import pytest

import wordvec as w
from tests import released
from wordvec.errors import BadValue

OLD = ["new york is big", "tea is hot", "new york has tea", "nail saw"] * 2
NEW = ["ice cream is cold", "ice cream and tea", "hot ice cream", "ice"] * 2
CLASSES, MORE_CLASSES = ["a", "b"] * 4, ["c", "a"] * 4
WORDS = sorted({word for text in OLD + NEW for word in text.split()})
QUERY = "hot new york ice cream"
ONE = {"workers": 1}


@dataclass
class Member:
    """An object, and what it is put through.

    Attributes:
        make: gives the object.
        change: alters its answers, if anything can.
        questions: each is one call, so it must answer as before the change or as after.
        failures: calls that raise a WordvecError, the later in their work the better.
        is_run: the change is training, whose steps show. The questions are then about words that
            it leaves alone.
    """

    make: Callable
    change: Callable | None = None
    questions: Sequence[Callable] = ()
    failures: Sequence[Callable] = ()
    is_run: bool = False

    @cached_property
    def first(self):
        return self.make()

    def new(self):
        return copy.deepcopy(self.first)

    def ask(self, thing):
        return [released.answers(question(thing)) for question in self.questions]

    def state(self, thing):
        """What must be as before the change or as after, all together."""
        return self.ask(thing), None if self.is_run else released.answers(thing)

    @cached_property
    def states(self):
        """Before the change, and after."""
        self.change(changed := self.new())
        assert released.answers(changed) != released.answers(self.first)
        return self.state(self.first), self.state(changed)


def reloaded(thing, path, **keywords):
    """What the class of `thing` loads from `path`."""
    beside = [thing._wv] if isinstance(thing, w.VectorIndex) else []
    return type(thing).load(path, *beside, **keywords)


def broken(texts):
    """A source that fails once some of it has been read."""
    yield from texts
    raise BadValue("the source broke")


def learning(method, make, *questions, more=()):
    """A member whose change is to give `method` new text."""
    failure = lambda it: getattr(it, method)(broken(NEW), *more)  # noqa: E731
    return Member(make, call(method, NEW, *more), questions, [failure])


def dense():
    return w.KeyedVectors.from_arrays(WORDS, np.random.default_rng(0).normal(size=(len(WORDS), 4)))


def vectors(make):
    change = call(
        "add_vectors",
        ["tea", "chai"],
        np.eye(4)[:2],
        {"count": [5, 6], "kind": [1, 2]},
        replace=True,
    )
    questions = call("most_similar", "tea", topn=20), call("similarity", "hot", "tea"), len
    failures = [
        call("add_vectors", ["tea", "chai"], np.eye(3)[:2], replace=True),
        call("add_vectors", ["tea", "chai"], np.eye(4)[:2], {"count": [5]}, replace=True),
        call("add_vectors", ["chai", "tea", 1.5], np.eye(4)[:3], replace=True),
        call("intersect_word2vec_format", "absent"),
    ]
    return Member(make, change, questions, failures)


def stale_index():
    index = (wv := dense()).build_index(**ONE)
    wv["chai"] = wv["tea"] + 1
    return index


def edges(texts):
    return [pair for text in texts for pair in pairwise(text.split())]


def model(kind, **settings):
    source = edges(OLD) if kind is w.Node2Vec else OLD
    return kind(source, vector_size=4, min_count=1, epochs=1, **ONE, **settings)


def models(name, kind, *questions, **settings):
    """Two members: the model as it takes in words, and as it trains."""
    is_tagged = kind is w.Doc2Vec
    more = [w.TaggedDocument(text.split(), "more") for text in NEW] if is_tagged else NEW
    part = [w.TaggedDocument(OLD[0].split(), 0)] * 2 if is_tagged else OLD[:1] * 2
    if kind is w.Node2Vec:
        more, part = edges(more), edges(part)
    unusable = w.KeyedVectors.from_arrays(["ice"], np.full((1, 4), np.nan, np.float32))
    failures = [
        lambda it: it.build_vocab(broken(more), update=True),
        call("build_vocab", more, update=True, pretrained=unusable),
        call("build_vocab", more),
        lambda it: it.train(broken(part), epochs=7),
        call("train", "absent", epochs=7),
        call("train", part, epochs=7, held_out=[["unheard"]]),
        call("train", part, epochs=7, checkpoint=Path(__file__)),
        call("set_params", epochs=7, unheard=1),
    ]
    if kind is not w.GloVe:
        failures.append(call("build_vocab", "absent", update=True, min_count=9))
    nearest = lambda it: it.wv.most_similar("tea", topn=20)  # noqa: E731
    others = lambda it: it.wv["saw"], lambda it: it.wv.vectors[it.wv.get_index("hot")].copy()
    make = lambda: model(kind, **settings)  # noqa: E731
    growing = call("build_vocab", more, update=True)
    return {
        name: Member(make, growing, (nearest, *questions), failures),
        f"{name}-run": Member(make, call("train", part), others, is_run=True),
    }


def phrases():
    return w.Phrases(OLD, min_count=1, threshold=0.1, **ONE)


def documents():
    return w.DocumentIndex(OLD, ["tfidf", "mean"], vectors=dense(), **ONE)


def classifier():
    grams = {"word_ngrams": 2, "bucket": 300}
    return w.TextClassifier(vector_size=4, epochs=1, **grams, **ONE).fit(OLD, CLASSES)


def means():
    return w.DocumentVectors(dense(), weighting="sif", **ONE).fit(OLD)


def static_encoder():
    from tokenizers import Tokenizer, models, pre_tokenizers

    numbered = {word: number for number, word in enumerate([*WORDS, "?"])}
    tokenizer = Tokenizer(models.WordLevel(numbered, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    table = np.random.default_rng(0).normal(size=(len(numbered), 4))
    return w.StaticEncoder(table, tokenizer, prompt="tea ", prompts={"query": "hot "})


def retraining_fails(classifier):
    classifier.quantize(broken(OLD), CLASSES, cutoff=280)


rows, hits = call("transform", [QUERY]), call("search", QUERY)
top, nearest_rows = call("predict_top", [QUERY], -1), call("nearest", np.eye(4), 3)
found, predicted = call("export_phrases"), call("predict_output_word", ["tea"], 20)
inferred, outputs = call("infer_vector", QUERY.split()), lambda it: it.output_vectors
GRAMS = {"sample": 0, "min_n": 6, "max_n": 7, "bucket": 50}  # words of three letters have none

MEMBERS = {
    "vectors": vectors(dense),
    "vectors-8-bits": vectors(lambda: dense().quantized()),
    "subword-vectors": vectors(lambda: model(w.FastText, sample=0, bucket=30).wv),
    "vector-index": Member(stale_index, call("update", **ONE), [nearest_rows, len]),
    **models("word2vec", w.Word2Vec, predicted, outputs, sample=0),
    **models("word2vec-tree", w.Word2Vec, predicted, call("score", [QUERY]), sample=0, sg=1, hs=1),
    **models("fasttext", w.FastText, predicted, sg=1, **GRAMS),
    **models("doc2vec", w.Doc2Vec, inferred, predicted, outputs, sample=0, hs=1),
    **models("node2vec", w.Node2Vec, predicted, sample=0, walk_length=5, num_walks=2, q=2),
    **models("glove", w.GloVe, outputs, call("combined_vectors", "sum")),
    "static-encoder": Member(static_encoder),
    "corpus": Member(lambda: w.Corpus(OLD)),
    "cooccurrences": Member(lambda: w.Cooccurrences(OLD, min_count=1)),
    "phrases": learning("add_vocab", phrases, found),
    "phrases-fit": learning("fit", phrases, found),
    "phrases-frozen": Member(lambda: phrases().freeze()),
    "tfidf": learning("fit", lambda: w.Tfidf(phrases=phrases(), **ONE).fit(OLD), rows),
    "tfidf-partial": learning("partial_fit", lambda: w.Tfidf(**ONE).partial_fit(OLD), rows),
    "bag-of-words": learning("fit", lambda: w.BagOfWords(**ONE).fit(OLD), rows),
    "one-hot": learning("fit", lambda: w.OneHot(**ONE).fit(OLD), rows),
    "document-vectors": learning("fit", means, rows),
    "document-index": learning("add", documents, hits, len),
    "index-remove": Member(documents, call("remove", range(4)), [hits], [call("remove", [0, 99])]),
    "classifier": learning("partial_fit", classifier, top, more=[MORE_CLASSES]),
    "classifier-fit": learning("fit", classifier, top, more=[MORE_CLASSES]),
    "classifier-quantize": Member(classifier, call("quantize"), [top], [retraining_fails]),
}


def each(names):
    return pytest.mark.parametrize("member", [MEMBERS[name] for name in names], ids=list(names))
