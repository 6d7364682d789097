import copy

import numpy as np
import pandas as pd
import pytest

from wordvec import Word2Vec, WordvecError
from wordvec.evaluate import evaluate_next_item

# Six shelves of ten items. On each, the first items sell far more than the last.
SHARES = 1 / np.arange(1, 11) ** 1.5 / (1 / np.arange(1, 11) ** 1.5).sum()
SHELVES = 10 * (np.arange(3000) % 6)[:, None]
SESSIONS = (SHELVES + np.random.default_rng(1).choice(10, (3000, 5), p=SHARES)).tolist()


def trained(**settings):
    usual = {"vector_size": 16, "sg": 1, "sample": 0, "epochs": 10, "workers": 1}
    return Word2Vec(SESSIONS, **usual | settings)


@pytest.fixture(scope="module")
def model():
    return trained()


def keys(found):
    return [key for key, _ in found]


@pytest.mark.parametrize("sg", [0, 1])
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"ns_exponent": 0},
        {"sample": 0.005},
        {"hs": 1, "negative": 0},
        {"hs": 1},
        {"softmax": True},
        {"cbow_mean": 0},
    ],
    ids=str,
)
@pytest.mark.filterwarnings("ignore:cbow_mean=0 has no effect")
def test_every_objective_gives_the_true_probabilities(sg, settings):
    found = trained(sg=sg, **settings).recommend([23, 24, 22], 2)
    assert keys(found) == [20, 21]
    assert [chance for _, chance in found] == pytest.approx(SHARES[:2], abs=0.1)


def test_recent_items_weigh_more(model):
    query = (0.49 * model.wv[5] + 0.7 * 2 * model.wv[15] + model.wv[25]) / 2.89
    counts = [model.wv.get_vecattr(key, "count") for key in model.wv.index_to_key]
    noise = np.power(counts, 0.75)
    odds = np.exp(model.syn1neg @ query) * 5 * noise / noise.sum()
    expected = odds / (1 + odds)
    rows, chances = model.recommend([5, 15, "absent", "25"], weights=[1, 2, 9, 1], as_arrays=True)
    assert chances == pytest.approx(expected[rows] / expected.sum(), rel=1e-4)
    assert list(map(keys, model.recommend([[5, 15], [15, 5]], 1))) == [[10], [0]]
    assert model.recommend([5, 15], 3, decay=0) == model.recommend([15], 3)
    assert dict(model.recommend([5, 15], decay=1)) == pytest.approx(
        dict(model.recommend([15, 5], decay=1))
    )


def test_candidates_and_exclusions(model, monkeypatch):
    monkeypatch.setattr("wordvec.models.word2vec.recommending._BLOCK_CELLS", 120)
    histories = pd.Series([[0], [], ["absent"], [15], [25]])
    found = model.recommend(histories, 1, exclude=[[], [], [], [10], []])
    assert list(map(keys, found)) == [[1], [], [], [11], [20]]
    stock = model.wv.prepare_candidates([0, 1, 3, 30, 99])
    assert keys(model.recommend([0], candidates=stock, exclude=[1])) == [3, 30]
    rows, chances = model.recommend([[0], []], 2, candidates=[0, 3], as_arrays=True)
    assert rows.tolist() == [[model.wv.get_index(3), -1], [-1, -1]]
    assert chances[0, 0] == pytest.approx(dict(model.recommend([0]))[3], rel=1e-4)
    with pytest.raises(WordvecError, match="decay"):
        model.recommend([0], decay=2)
    with pytest.raises(WordvecError, match="train it"):
        Word2Vec().recommend([0])


def test_a_model_is_scored_beside_both_baselines(model):
    sessions = [[shelf + 5, shelf] for shelf in range(0, 60, 10)]
    report = evaluate_next_item(model, sessions, k=1, train=SESSIONS)
    assert (report.hit_rate, report.cooccurrence.hit_rate) == (1, 1)
    assert report.popular.hit_rate == 1 / 6
    assert [line.split()[0] for line in repr(report).splitlines()[-3:]] == [
        "model",
        "co-occurrence",
        "most",
    ]
    # Without `train`, the hidden items are not counted, which leaves only popularity here.
    report = evaluate_next_item(model, sessions, k=1)
    assert report.cooccurrence == report.popular
    assert "without train=" in repr(report)
    with pytest.raises(WordvecError, match=r"model\.wv"):
        evaluate_next_item(model, sessions, indexer=object())


def test_sessions_are_scored_from_text_files(model, tmp_path):
    for name, sessions in {"train.txt": SESSIONS[50:], "test.txt": SESSIONS[:50]}.items():
        np.savetxt(tmp_path / name, sessions, "%d")
    report = evaluate_next_item(model, str(tmp_path / "test.txt"), train=tmp_path / "train.txt")
    assert report == evaluate_next_item(model, SESSIONS[:50], train=SESSIONS[50:])
    assert report.hit_rate > 0


def test_cooccurrence_counts_five_places_and_the_latest_most(model):
    def rank(session, **options):
        train = [[1, 2], [4, 3], [9, 50, 51, 52, 53, 58, 59]]
        return 1 / evaluate_next_item(model, [session], 60, train=train, **options).cooccurrence.mrr

    assert (rank([1, 3, 4]), rank([1, 3, 2]), rank([1, 3, 2], candidates=[0, 2])) == (1, 2, 1)
    assert rank([9, 58]) <= 5 < 30 < rank([9, 59])


@pytest.mark.parametrize("describe", ["Shelf {}, aisle".format, lambda shelf: [shelf, "a b"]])
def test_new_items_join_those_described_alike(model, describe, tmp_path):
    grown = copy.deepcopy(model)
    descriptions = {item: describe(item // 10) for item in range(60)}
    descriptions |= {"two": describe(2), "four": describe(4), 0: None}
    assert grown.add_items(pd.Series(descriptions)) == ["two", "four"]
    assert np.array_equal(grown.wv.vectors[:60], model.wv.vectors)
    assert np.array_equal(grown.syn1neg[:60], model.syn1neg)
    grown.save(tmp_path / "grown.wordvec")
    grown = Word2Vec.load(tmp_path / "grown.wordvec")
    assert {key // 10 for key in keys(grown.wv.most_similar("two", topn=5))} == {2}
    assert keys(grown.recommend(["four"], 1)) == [40]
    found = grown.recommend([[21], [41]], 1, candidates=["two", "four"])
    assert list(map(keys, found)) == [["two"], ["four"]]
    assert grown.add_items(descriptions) == []
    grown.train([["two", 20]], epochs=1)


def test_new_items_under_hierarchical_softmax():
    model = trained(hs=1, negative=0)
    model.add_items({item: [item // 10] for item in range(60)} | {"new": [3]})
    assert keys(model.recommend(["new"], 1)) == [30]
    assert keys(model.recommend([30], candidates=["new"])) == ["new"]


def test_an_item_like_no_other_is_refused(model):
    with pytest.raises(WordvecError, match=r"1 of the new items.*'odd'"):
        model.add_items({0: "tea", "cocoa": "tea", "odd": "nail"})
    with pytest.raises(WordvecError, match="set_index"):
        model.add_items(pd.DataFrame({"item": [0], "title": ["tea"]}))
    assert len(model.wv) == 60
