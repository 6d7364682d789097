"""A sentence-transformers model's truncate_dim."""

import pickle

from numpy.testing import assert_allclose

from wordvec import DocumentIndex
from wordvec.base import cosine
from wordvec.contextual import Encoder

TEXTS = ["the water", "a river"]


def test_vectors_are_cut_unless_they_were_stored_whole(ready, tmp_path):
    whole, state = Encoder(ready).encode(TEXTS), Encoder(ready).__getstate__()
    (index := DocumentIndex(TEXTS, Encoder(ready))).save(tmp_path / "index.wordvec")
    (ready / "config_sentence_transformers.json").write_text('{"truncate_dim": 3}')
    cut = pickle.loads(pickle.dumps(Encoder(ready)))
    assert_allclose(cut.encode(TEXTS), whole[:, :3], atol=1e-6)
    assert_allclose(cut.encode(TEXTS, normalize=True), cosine.unit(whole[:, :3]), atol=1e-6)

    del state["truncate_dim"]
    (old := Encoder.__new__(Encoder)).__setstate__(state)
    assert_allclose(old.encode(TEXTS), whole, atol=1e-6)
    assert DocumentIndex.load(tmp_path / "index.wordvec").search("water") == index.search("water")
