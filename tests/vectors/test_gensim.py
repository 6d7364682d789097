"""The same calls on gensim's KeyedVectors and on ours."""

import numpy as np
import pytest

from wordvec import KeyedVectors

gensim = pytest.importorskip("gensim.models", reason="compares with gensim, which is not installed")

V = np.linspace(-1, 2, 12, dtype="f4")
CALLS = [
    "k['w3'], k[['w3', 'w1']], k[5], k[np.array([1, 2])], len(k), k.vector_size, str(k)",
    "'w3' in k, 'x' in k, 3 in k, 300 in k, -1 in k, k.has_index_for('w1')",
    "k.vectors, k.index_to_key, list(k.key_to_index.items())",
    "k.get_vector('w2'), k.get_vector('w2', norm=True), k.get_vector('w2').flags.writeable",
    "k.get_index('w9'), k.get_index('x', -1), k.get_normed_vectors(), k.norms",
    "k.get_mean_vector(['w1', 'x', 'w2']), k.get_mean_vector(['x'])",
    "k.get_mean_vector(['w1', V, 'w2'], [1, -2, 0.5], pre_normalize=False)",
    "k.get_mean_vector(['w1', V], np.array([3, 1]), post_normalize=True)",
    "k.most_similar('w1'), k.most_similar(4), k.most_similar('w1', topn=0)",
    "k.most_similar(['w1', 'w2'], ['w3'], topn=5), k.most_similar(negative='w1')",
    "k.most_similar([('w1', 0.3), (V, 2)], [('w2', -0.5), 'w4'])",
    "k.most_similar(V), k.most_similar(k[['w1', 'w2']]), k.most_similar([V, 'w1'])",
    "k.most_similar('w1', topn=None), k.most_similar('w1', topn=1000)",
    "k.most_similar('w100', restrict_vocab=20), k.most_similar('w1', topn=None, restrict_vocab=9)",
    "k.most_similar('w55', clip_start=50, clip_end=70), k.most_similar('w1', restrict_vocab=999)",
    "k.most_similar_cosmul(['w1', 'w2'], ['w3']), k.most_similar_cosmul('w1', topn=None)",
    "k.most_similar_cosmul([V / 9, 'w2'], 'w3', topn=3)",
    "k.similar_by_word('w1', 3), k.similar_by_key('w1', 3, 50), k.similar_by_vector(V, 4)",
    "k.similarity('w1', 'w2'), k.distance('w1', 'w2'), k.n_similarity(['w1', 'x'], ['w2', 'w3'])",
    "k.similarity('w1', 'w2').item(), k.distance(1, 2).round(2), k.n_similarity([1], [2]).item()",
    "k.distances('w1'), k.distances(V, ['w2', 'w1']), k.cosine_similarities(V, k.vectors)",
    "k.doesnt_match(['w1', 'w2', 'x', 'w3', 'w4']), k.rank_by_centrality(['w1', 'w2', 'w3'])",
    "k.most_similar_to_given('w1', ['w2', 'w3']), k.closer_than('w1', 'w2'), k.rank('w1', 'w2')",
    "k.add_vectors(['n', 'w1'], [V, V]), k.vectors, k.index_to_key",
    "k.add_vectors(['n', 'w1'], [V, -V], replace=True), k.vectors",
    "k.add_vector('n', V), k.__setitem__('w2', V), k.vectors",
    "k.unit_normalize_all(), k.vectors, k.vectors_for_all(['w4', 'x', 'w2', 'w4']).vectors",
]


def assert_same(ours, theirs):
    if isinstance(theirs, list | tuple):
        assert type(ours) is type(theirs)
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair)
    elif isinstance(theirs, np.ndarray):
        np.testing.assert_allclose(ours, theirs, rtol=1e-5, atol=1e-6, strict=True)
    elif isinstance(theirs, float | np.floating):
        assert ours == pytest.approx(theirs, rel=1e-5, abs=1e-6)
    else:
        assert ours == theirs


@pytest.mark.filterwarnings("ignore:Adding single vectors", "ignore:Call to deprecated")
@pytest.mark.parametrize("call", CALLS)
def test_same_result(wv, call):
    theirs = gensim.KeyedVectors(12)
    theirs.add_vectors(wv.index_to_key, wv.vectors.copy())
    assert_same(*(eval(call, {"k": k, "V": V, "np": np}) for k in (wv, theirs)))


@pytest.mark.parametrize(
    ("call", "error"),
    [
        ("k['x']", KeyError),
        ("k.most_similar(['w1', 'x'])", KeyError),
        ("k.get_mean_vector(['x'], ignore_missing=False)", KeyError),
        ("k.distances('w1', ['x'])", KeyError),
        ("k.most_similar()", ValueError),
        ("k.get_mean_vector([])", ValueError),
        ("k.doesnt_match(['x'])", ValueError),
        ("k.n_similarity([], ['w1'])", ZeroDivisionError),
        ("k.vocab", AttributeError),
    ],
)
def test_same_error(wv, call, error):
    for k in (wv, wv.to_gensim()):
        with pytest.raises(error):
            eval(call, {"k": k})


def assert_same_content(ours, theirs):
    assert ours.index_to_key == theirs.index_to_key
    np.testing.assert_array_equal(ours.vectors, theirs.vectors, strict=True)
    counts = [[k.get_vecattr(key, "count") for key in ours] for k in (ours, theirs)]
    assert counts[0] == counts[1]


@pytest.mark.parametrize("name", ["a", "a.gz"])
@pytest.mark.parametrize(("binary", "header"), [(False, True), (True, True), (False, False)])
def test_each_reads_what_the_other_writes(wv, tmp_path, name, binary, header):
    wv.set_vecattr("w9", "count", 1000)  # so that the rows are written in another order
    path, vocab = str(tmp_path / name), str(tmp_path / "vocab")
    loaded = []
    for writer in (wv, wv.to_gensim()):
        writer.save_word2vec_format(path, vocab, binary, write_header=header, prefix="é_")
        for reader in (KeyedVectors, gensim.KeyedVectors):
            loaded.append(reader.load_word2vec_format(path, vocab, binary, no_header=not header))
    for other in loaded[1:]:
        assert_same_content(loaded[0], other)
    assert loaded[0].index_to_key[0] == "é_w9"
    np.testing.assert_array_equal(loaded[0]["é_w9"], wv["w9"])


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("vectors/crime-and-punishment.vec", {}),
        ("vectors/lee_fasttext.vec", {"limit": 100}),
        ("vectors/euclidean_vectors.bin", {"binary": True}),
        ("vectors/high_precision.kv.bin", {"binary": True, "datatype": np.float16}),
        ("vectors/high_precision.kv.txt", {"datatype": np.float64}),
        ("vectors/test_glove.txt", {"no_header": True}),
        ("golden/skipgram-ns.bin", {"binary": True}),
        ("golden/skipgram-both.txt", {}),
    ],
)
def test_files_of_other_programs(data, name, options):
    theirs = gensim.KeyedVectors.load_word2vec_format(str(data / name), **options)
    assert_same_content(KeyedVectors.load_word2vec_format(data / name, **options), theirs)
    unaided = KeyedVectors.load(data / name, limit=options.get("limit"), dtype=theirs.vectors.dtype)
    assert_same_content(unaided, theirs)


def test_to_and_from_gensim(wv):
    wv.add_vectors([7], [V], {"count": [42]})
    theirs = wv.to_gensim()
    assert_same(wv.most_similar(7), theirs.most_similar(7))
    back = KeyedVectors.from_gensim(theirs)
    assert_same_content(back, wv)
    assert back.get_vecattr(7, "count") == 42
    assert not np.shares_memory(back.vectors, theirs.vectors)
    assert not np.shares_memory(wv.vectors, theirs.vectors)

    model = gensim.Word2Vec([["a", "b", "a"]], min_count=1, vector_size=4, workers=1)
    assert_same_content(KeyedVectors.from_gensim(model), model.wv)
    reserved = gensim.KeyedVectors(12, count=5)
    reserved.add_vector("only", V)
    assert KeyedVectors.from_gensim(reserved).index_to_key == ["only"]


def test_attributes_go_to_gensim_and_back_and_follow_a_renamed_key(wv):
    wv.set_vecattr("w1", "tag", "noun")
    wv.set_vecattr("w2", "weight", 0.5)
    renamed = wv.vectors_for_all(wv.index_to_key, copy_vecattrs=True)
    renamed.index_to_key = [key.upper() for key in wv.index_to_key]
    assert (renamed.get_vecattr("W1", "tag"), renamed.get_vecattr("W2", "weight")) == ("noun", 0.5)
    theirs = wv.to_gensim()
    for copy in (theirs, KeyedVectors.from_gensim(theirs)):
        assert (copy.get_vecattr("w1", "tag"), copy.get_vecattr("w2", "weight")) == ("noun", 0.5)
        assert copy.get_vecattr("w1", "weight") == 0


def test_what_gensim_saves_of_the_vectors_loads_again(wv, tmp_path):
    wv.to_gensim().save(str(tmp_path / "model.kv"))
    assert np.array_equal(KeyedVectors.load(tmp_path / "model.kv").vectors, wv.vectors)


def test_evaluation(wv, tmp_path):
    triples = np.random.default_rng(1).permutation(300).reshape(-1, 3)[:40]
    lines = [": first"]
    for a, b, c in (map("w{}".format, triple) for triple in triples):
        answer = wv.most_similar([b, c], [a], topn=2)[len(lines) % 2][0]
        lines.append(f"{a} {b.upper()} {c} {answer}")
    (questions := tmp_path / "questions").write_text("\n".join([*lines, "w1 w2 w3 x"]))
    ratings = [f"w{a}\tw{b}\t{c / 30}" for a, b, c in triples]
    (pairs := tmp_path / "pairs").write_text("\n".join([*ratings, "w1\tx\t3"]))
    theirs = wv.to_gensim()
    for options in [{}, {"restrict_vocab": 250, "dummy4unknown": True}]:
        ours = wv.evaluate_word_analogies(questions, **options)
        assert ours == theirs.evaluate_word_analogies(str(questions), **options)
        found = [k.evaluate_word_pairs(str(pairs), **options) for k in (wv, theirs)]
        assert_same(*([*pearson, *spearman, unknown] for pearson, spearman, unknown in found))


def test_a_subset_takes_attributes_along_if_asked(wv):
    wv.set_vecattr("w1", "tag", "noun")
    assert wv.vectors_for_all(["w2", "w1"], copy_vecattrs=True).get_vecattr("w1", "tag") == "noun"
    assert not wv.vectors_for_all(["w1"]).vocabulary.attributes
