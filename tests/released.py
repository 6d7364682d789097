"""The objects that a release pickles as fixtures, and the answers that each must give ever after.

`python -m tests.released FOLDER` writes them with the wordvec that is imported. `answers` asks only
what the manual documents, so it runs in every release.
"""

import json
import pickle
import sys
import tempfile
from pathlib import Path

import joblib
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import wordvec as w
from wordvec import evaluate, fasttext
from wordvec.contextual import Encoder, Generator
from wordvec.similarities import WmdSimilarity

LINES = ["new york is big", "tea cup is hot", "new york has tea", "nail hammer"] * 20
TEXT = [line.split() for line in LINES]
LABELS = ["city", "drink", "city", "tool"] * 20
TAGGED = [w.TaggedDocument(words, [f"d{n % 8}"]) for n, words in enumerate(TEXT)]
DOCUMENTS = {"a": "new york is big", "b": "tea cup is hot", 7: "nail hammer", "c": "hot tea"}
QUERIES = ["new york has tea", "Hammer nail", "hot cup"]
SMALL = {"vector_size": 4, "min_count": 1, "epochs": 2, "workers": 1}
SGD = SMALL | {"sample": 0}


class OwnWord2Vec(w.Word2Vec):
    pass


class OwnVectors(w.KeyedVectors):
    pass


class OwnTfidf(w.Tfidf):
    pass


class Counter(w.CallbackAny2Vec):
    """Holds the model, as callbacks often do, so the pickle has a cycle."""

    def __init__(self):
        self.epochs, self.model = 0, None

    def on_epoch_end(self, model):
        self.epochs, self.model = self.epochs + 1, model


def shout(text):
    return text.lower().split()


def score(worda_count, wordb_count, bigram_count, len_vocab, min_count, corpus_word_count):
    return bigram_count / max(worda_count, wordb_count)


def _after(thing, method, *arguments, **keywords):
    getattr(thing, method)(*arguments, **keywords)
    return thing


def _noted(thing):
    thing.note = {"by": "hand"}
    return thing


def _reloaded(thing, folder, **keywords):
    path = Path(folder, f"{len([*Path(folder).iterdir()])}.wordvec")
    thing.save(path)
    return type(thing).load(path, **keywords)


def _models(folder, wv, phrases):
    subwords, frozen = SGD | {"bucket": 30}, {"pretrained": wv, "freeze": "pretrained"}
    locked = w.Word2Vec(TEXT, **SGD)
    locked.wv.vectors_lockf = np.float32([0, 1, 0])
    locked.wv.set_vecattr("tea", "kind", "drink")
    reordered = w.Word2Vec(TEXT, hs=1, **SGD)
    reordered.wv["chai"] = reordered.wv["tea"]
    reordered.wv.set_vecattr("chai", "count", 99)
    reordered.wv.sort_by_descending_frequency()
    return {
        "word2vec": _noted(w.Word2Vec(TEXT, hs=1, **SGD)),
        "word2vec-subclass": OwnWord2Vec(TEXT, sg=1, **SGD),
        "word2vec-untrained": w.Word2Vec(**SGD),
        "word2vec-vocabulary": _after(w.Word2Vec(**SGD), "build_vocab", TEXT),
        "word2vec-mapped": _reloaded(w.Word2Vec(TEXT, hs=1, negative=0, **SGD), folder, mmap="r"),
        "word2vec-phrases": w.Word2Vec(LINES, phrases=phrases, tokens=shout, **SGD),
        "word2vec-callback": _after(w.Word2Vec(callbacks=[Counter()], **SGD), "build_vocab", TEXT),
        "word2vec-callback-trained": _after(
            _after(w.Word2Vec(callbacks=[Counter()], **SGD), "build_vocab", TEXT), "train", TEXT
        ),
        "word2vec-pretrained": w.Word2Vec(
            pretrained=wv, freeze="pretrained", held_out=TEXT[:4], **SGD
        ),
        "word2vec-frozen": w.Word2Vec(TEXT, **frozen, **SGD),
        "word2vec-locked": locked,
        "word2vec-reordered": reordered,
        "fasttext": w.FastText(TEXT, hs=1, **subwords),
        "fasttext-untrained": w.FastText(**subwords),
        "fasttext-mapped": _reloaded(w.FastText(TEXT, **subwords), folder),
        "doc2vec": w.Doc2Vec(TAGGED, **SGD),
        "doc2vec-dbow": w.Doc2Vec(TEXT, dm=0, hs=1, **SGD),
        "doc2vec-concatenated": w.Doc2Vec(TAGGED, dm_concat=1, window=2, **SGD),
        "doc2vec-untrained": w.Doc2Vec(**SGD),
        "doc2vec-mapped": _reloaded(w.Doc2Vec(TAGGED, **SGD), folder),
        "glove": w.GloVe(TEXT, **SMALL),
        "glove-phrases": w.GloVe(TEXT, phrases=phrases, combine="concatenate", **SMALL),
        "glove-untrained": w.GloVe(**SMALL),
        "glove-held-out": w.GloVe(held_out=TEXT[:4], **SMALL),
        "glove-held-out-matrix": w.GloVe(held_out=w.Cooccurrences(TEXT, min_count=1), **SMALL),
        "glove-mapped": _reloaded(w.GloVe(TEXT, **SMALL), folder),
    }


def _vectors(folder, wv, subwords):
    noted = _noted(wv.vectors_for_all(wv.index_to_key))
    noted.set_vecattr("tea", "kind", "drink")
    return {
        "vectors": noted,
        "vectors-empty": w.KeyedVectors(4),
        "vectors-subclass": _after(OwnVectors(2, dtype="f2"), "add_vectors", [3, "a"], np.eye(2)),
        "vectors-mapped": _reloaded(wv, folder),
        "vectors-8-bits": wv.quantized(),
        "vectors-4-bits-mapped": _reloaded(wv.quantized(4), folder),
        "subword-vectors": subwords,
        "subword-vectors-mapped": _reloaded(subwords, folder),
        "vector-index": wv.build_index(workers=1, connectivity=2),
        "candidates": wv.prepare_candidates(["tea", "cup", "absent"]),
        "embedding-matrix": wv.embedding_matrix(),
        "alignment": wv.align_to(w.GloVe(TEXT, **SMALL).wv),
        "wmd-similarity": WmdSimilarity(TEXT[:4], wv),
    }


def _texts(folder, phrases):
    corpus = w.Corpus(TEXT)
    return {
        "corpus": corpus,
        "corpus-mapped": _reloaded(corpus, folder),
        "corpus-joined": phrases[corpus],
        "corpus-integers": w.Corpus([[1, 2, "a"], [2, 3]]),
        "cooccurrences": w.Cooccurrences(TEXT, min_count=1),
        "cooccurrences-mapped": _reloaded(w.Cooccurrences(TEXT, min_count=1), folder),
        "phrases": phrases,
        "phrases-frozen": phrases.freeze(),
        "phrases-gensim": w.Phrases.load("../phrases-v2.wordvec"),
        "phrases-untrained": w.Phrases(min_count=1, threshold=0.1),
        "phrases-functions": w.Phrases(LINES, 1, 0.9, scoring=score, tokens=shout, passes=2),
        "line-sentence": w.LineSentence("lines.txt", limit=3),
        "path-line-sentences": w.PathLineSentences("lines.txt"),
        "text8-corpus": w.Text8Corpus("lines.txt", 3),
        "tagged-line-document": w.TaggedLineDocument("lines.txt"),
        "tagged-document": TAGGED[0],
        "callback": w.CallbackAny2Vec(),
    }


def _estimators(folder, wv, phrases):
    def classifier(**more):
        return w.TextClassifier(vector_size=4, workers=1, epochs=3, **more)

    grams = {"word_ngrams": 2, "bucket": 300}
    return {
        "tfidf": _noted(w.Tfidf(ngram_range=(1, 2), stop_words=["is"]).fit(LINES)),
        "tfidf-subclass": OwnTfidf(tokens=shout, weighting="bm25", phrases=phrases).fit(LINES),
        "tfidf-unfitted": w.Tfidf(min_df=2, stop_words="english"),
        "tfidf-partial": w.Tfidf().partial_fit(LINES[:2]).partial_fit(LINES[2:]),
        "tfidf-vocabulary": w.Tfidf(vocabulary=["tea", "york"], dtype=np.float32).fit(LINES),
        "tfidf-mapped": _reloaded(w.Tfidf(max_features=5).fit(LINES), folder),
        "bag-of-words": w.BagOfWords(binary=True).fit(LINES),
        "one-hot": w.OneHot().fit(LINES),
        "document-vectors": w.DocumentVectors(wv),
        "document-vectors-sif": w.DocumentVectors(wv, weighting="sif").fit(LINES),
        "document-vectors-tfidf": w.DocumentVectors(wv, weighting="tfidf").fit(LINES),
        "document-vectors-unfitted": w.DocumentVectors(wv, weighting="sif"),
        "classifier": _noted(classifier(stop_words=["is"], phrases=phrases).fit(LINES, LABELS)),
        "classifier-unfitted": classifier(pretrained=wv),
        "classifier-tree": classifier(loss="hs", tokens=shout).fit(LINES, [1, 2, 1, 3] * 20),
        "classifier-labels": classifier().fit(LINES, [[a, "all"] for a in LABELS]),
        "classifier-quantized": classifier(**grams).fit(LINES, LABELS).quantize(),
        "classifier-mapped": _reloaded(classifier(**grams).fit(LINES, LABELS), folder),
        "pipeline-tfidf": make_pipeline(w.Tfidf(), LogisticRegression()).fit(LINES, LABELS),
        "pipeline-vectors": make_pipeline(
            w.Phrases(min_count=30, threshold=0.1), w.DocumentVectors(wv), LogisticRegression()
        ).fit(LINES, LABELS),
        "pipeline-doc2vec": make_pipeline(w.Doc2Vec(**SGD), LogisticRegression()).fit(
            LINES, LABELS
        ),
    }


def _indexes(folder, wv, phrases):
    def index(*arguments, **more):
        return w.DocumentIndex(DOCUMENTS, *arguments, workers=1, **more)

    changed = w.DocumentIndex(LINES[:20], ["tfidf", "mean", "wmd"], vectors=wv)
    changed.add(["hot hot cup"], ["late"])
    changed.remove([0, 3])
    many = [f"{a} {b} {c} {d}" for a in wv for b in wv for c in wv for d in ("tea", "big")]
    graph = {"connectivity": 2, "expansion_add": 8}
    return {
        "index-bm25": index(phrases=phrases, stop_words=["is"]),
        "index-function": index("tfidf", tokens=shout),
        "index-features": index(w.Tfidf(max_features=4, ngram_range=(1, 2))),
        "index-sif": index("sif", vectors=wv),
        "index-wmd": index("wmd", vectors=wv),
        "index-doc2vec": index(w.Doc2Vec(TAGGED, **SGD)),
        "index-changed": changed,
        "index-empty": w.DocumentIndex([], ["bm25", "sif"], vectors=wv),
        "index-mapped": _reloaded(index(["bm25", "tfidf", "mean", "wmd"], vectors=wv), folder),
        "index-graph": w.DocumentIndex(many, "mean", vectors=wv, indexer=graph, workers=1),
        "hits": index().search("hot tea"),
    }


def _others(folder, wv):
    train, pairs, analogies = (Path(folder, name) for name in ("train.txt", "p.tsv", "a.txt"))
    train.write_text("".join(f"__label__{a} {b}\n" for a, b in zip(LABELS, LINES, strict=True)))
    pairs.write_text("tea\tcup\t9\nnew\tyork\t8\ntea\tnail\t1\nbig\thot\t4\nis\thas\t5\n")
    analogies.write_text(": things\ntea cup nail hammer\nnew york big hot\n")
    quiet = {"dim": 4, "bucket": 300, "thread": 1, "verbose": 0, "minCount": 1}
    supervised = fasttext.train_supervised(train, wordNgrams=2, **quiet)
    found = {
        "model-supervised": _noted(supervised),
        "model-quantized": _after(
            fasttext.train_supervised(train, wordNgrams=2, **quiet), "quantize"
        ),
        "model-unsupervised": fasttext.train_unsupervised(train, **quiet),
        "meter": supervised.get_meter(train),
        "history": w.Word2Vec(TEXT, held_out=TEXT[:4], **SGD).history,
        "analogy-report": evaluate.evaluate_analogies(wv, analogies),
        "pair-report": evaluate.evaluate_pairs(wv, pairs),
        "next-item-report": evaluate.evaluate_next_item(wv, TEXT[:4], k=2),
    }
    found["model-quantized"].save_model(small := Path(folder, "small.ftz"))
    return found | {"subword-vectors-quantized": w.load_facebook_vectors(small)}


def _contextual():
    """They name their model by a relative path, as they would one on the hub."""
    encoder = Encoder(MODEL := "../onnx-bert-v1", max_length=12)
    index = w.DocumentIndex(DOCUMENTS, encoder)
    hypotheses = Generator("../onnx-gpt2-v1").generate(QUERIES[0], max_new_tokens=3)
    encoder._model = index._content.representations[0].settings["model"] = MODEL
    return {"encoder": encoder, "index-encoder": index, "hypotheses": hypotheses}


def stored_objects(folder):
    """By name. The current folder must be a fixtures' folder of pickles."""
    wv, subwords = w.Word2Vec(TEXT, **SGD).wv, w.FastText(TEXT, bucket=30, **SGD).wv
    phrases = w.Phrases(TEXT, min_count=1, threshold=0.5)
    return {
        **_models(folder, wv, phrases),
        **_vectors(folder, wv, subwords),
        **_texts(folder, phrases),
        **_estimators(folder, wv, phrases),
        **_indexes(folder, wv, phrases),
        **_others(folder, wv),
    }


def _of_vectors(wv):
    found = {"keys": list(wv.index_to_key), "vectors": [wv[key] for key in wv.index_to_key]}
    found["counts"] = [wv.get_vecattr(key, "count") for key in wv.index_to_key]
    found["locks"] = wv.vectors_lockf
    if "kind" in wv.expandos:
        found["kind"] = wv.get_vecattr("tea", "kind")
    if isinstance(wv, w.FastTextKeyedVectors) and len(wv) and wv.max_n:
        found["unknown"] = wv["teapot"]
    return found


def _of_model(model):
    names = ("vector_size", "window", "epochs", "alpha", "min_count", "seed", "tokens")
    found = {name: getattr(model, name) for name in names}
    found |= {"wv": model.wv, "history": model.history, "phrases": model.phrases}
    if not len(model.wv):
        return found
    if isinstance(model, w.GloVe):
        return found | {"sum": model.combined_vectors("sum")}
    found |= {"count": model.corpus_count, "words": model.corpus_total_words}
    found |= {"outputs": model.syn1neg if model.negative else None}
    found |= {"nodes": model.syn1 if model.hs else None}
    if isinstance(model, w.Doc2Vec):
        return found | {"dv": model.dv, "inferred": model.infer_vector(TEXT[0])}
    return found | {"predicted": dict(model.predict_output_word(["tea", "cup"], topn=20))}


def _of_estimator(estimator):
    found = {name: value for name, value in estimator.get_params().items() if name in _PARAMETERS}
    if not estimator.__sklearn_is_fitted__():
        return found
    if isinstance(estimator, w.TextClassifier):
        found |= {"classes": estimator.classes_, "history": estimator.history_}
        return found | {"chances": estimator.predict_proba(QUERIES)}
    if isinstance(estimator, w.Tfidf):
        found["search"] = estimator.search(QUERIES[0], estimator.transform(LINES[:4]))
    return found | {"rows": estimator.transform(QUERIES)}


_PARAMETERS = ("stop_words", "tokens", "weighting", "min_df", "vocabulary", "loss", "pretrained")
_FIELDS = {
    "Epoch": ("epoch", "loss", "held_out_loss", "words", "predictions"),
    "EmbeddingMatrix": ("vectors",),
    "Alignment": ("wv",),
    "AnalogyReport": ("overall", "sections", "method", "words"),
    "AnalogyScore": ("name", "correct", "covered", "total", "accuracy"),
    "PairReport": ("pearson", "spearman", "covered", "total", "spearman_interval"),
    "NextItemReport": ("hit_rate", "mrr", "ndcg", "k", "total", "popular"),
    "NextItemScore": ("hit_rate", "mrr", "ndcg"),
    "Hit": ("id", "score", "text"),
    "Hypothesis": ("text", "score", "token_ids", "finished"),
    "TaggedDocument": ("words", "tags"),
    "CallbackAny2Vec": (),
}
_QUESTIONS = {
    "KeyedVectors": _of_vectors,
    **dict.fromkeys(["Word2Vec", "FastText", "Doc2Vec", "GloVe"], _of_model),
    **dict.fromkeys(
        ["Tfidf", "BagOfWords", "OneHot", "DocumentVectors", "TextClassifier"], _of_estimator
    ),
    **dict.fromkeys(
        ["Corpus", "LineSentence", "TaggedLineDocument", "Candidates"], lambda it: {"all": [*it]}
    ),
    **dict.fromkeys(
        ["Phrases", "FrozenPhrases"],
        lambda it: {"phrases": it.export_phrases(), "joined": it[TEXT[2]], "least": it.threshold},
    ),
    "Cooccurrences": lambda it: {"keys": it.index_to_key, "matrix": it.to_sparse()},
    "VectorIndex": lambda it: {"length": len(it), "recall": it.recall()},
    "WmdSimilarity": lambda it: {"scores": it[TEXT[2]]},
    "DocumentIndex": lambda it: {
        "texts": [[key, it[key]] for key in it][:30],
        "scores": [[hit.score for hit in hits] for hits in it.search(QUERIES[:1], topn=3)],
    },
    "Pipeline": lambda it: {"chances": it.predict_proba(QUERIES)},
    "Model": lambda it: {
        "words": it.words,
        "vector": it.get_sentence_vector(QUERIES[0]),
        "predicted": it.predict(QUERIES, k=2) if it.labels != it.words else None,
        "settings": [it.dim, it.lr, it.wordNgrams],
    },
    "Meter": lambda it: {"curve": it.precision_recall_curve("__label__city")},
    "Encoder": lambda it: {"rows": it.encode(QUERIES)},
    "StaticEncoder": lambda it: {"rows": it.encode(QUERIES), "prompts": it.prompts},
}


def answers(thing):
    """What an object tells its user, as JSON values."""
    for name in (kind.__name__ for kind in type(thing).__mro__):
        if name in _FIELDS or name in _QUESTIONS:
            if name in _FIELDS:
                found = {field: getattr(thing, field) for field in _FIELDS[name]}
            else:
                found = _QUESTIONS[name](thing)
            own = type(thing).__name__ if type(thing).__module__ == "tests.released" else name
            return answers(found | {"class": own, "note": getattr(thing, "note", None)})
    if hasattr(thing, "toarray"):
        return thing.toarray().tolist()
    if isinstance(thing, np.ndarray | np.generic):
        return thing.tolist()
    if isinstance(thing, dict):
        return {str(name): answers(value) for name, value in thing.items()}
    if isinstance(thing, list | tuple):
        return list(map(answers, thing))
    return thing.__name__ if callable(thing) else thing


def assert_alike(found, expected, where="answers"):
    """Equal, but for the rounding of another processor."""
    if isinstance(expected, dict):
        assert found.keys() == expected.keys(), where
        for name, value in expected.items():
            assert_alike(found[name], value, f"{where}.{name}")
    elif isinstance(expected, list):
        assert len(found) == len(expected), where
        for one, other in zip(found, expected, strict=True):
            assert_alike(one, other, where)
    elif isinstance(expected, float):
        assert np.isclose(found, expected, 1e-4, 1e-6, equal_nan=True), (where, found, expected)
    else:
        assert found == expected, (where, found, expected)


_WITH_CACHES = (
    "vectors-mapped", "subword-vectors", "doc2vec", "fasttext", "glove", "corpus", "cooccurrences",
    "phrases", "tfidf", "classifier-quantized", "index-changed", "index-mapped", "model-supervised",
    "wmd-similarity",
)  # fmt: skip


def write(folder, things):
    for name, thing in things.items():
        Path(folder, f"{name}.pickle").write_bytes(pickle.dumps(thing, 4))
        if name.startswith("pipeline") or name in ("fasttext", "classifier", "index-sif", "corpus"):
            joblib.dump(thing, Path(folder, f"{name}.joblib"))
    lines = (f"{json.dumps(name)}: {json.dumps(answers(thing))}" for name, thing in things.items())
    Path(folder, "answers.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
    for name in _WITH_CACHES:
        Path(folder, f"{name}.used.pickle").write_bytes(pickle.dumps(things[name], 5))


if __name__ == "__main__":
    from contextlib import chdir

    from tests import released  # so that the pickles name this module, and not __main__

    with chdir(sys.argv[1]), tempfile.TemporaryDirectory(dir=".") as scratch:
        Path("lines.txt").write_text("\n".join(LINES[:4]) + "\n")
        released.write(".", released.stored_objects(Path(scratch).name) | _contextual())
