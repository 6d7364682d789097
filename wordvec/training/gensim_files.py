"""A model that gensim saved, as the state that a native file would hold."""

from typing import Any

import numpy as np

from wordvec.base.arrays import Arrays
from wordvec.errors import warn
from wordvec.io.gensim.saved import SavedObject
from wordvec.io.gensim.unpickling import plain
from wordvec.io.gensim.vectors import SavedVectors
from wordvec.io.storable import Entries, State
from wordvec.text.options import TextOptions
from wordvec.training.sgd.settings import SgdSettings
from wordvec.vectors.fasttext import FastTextKeyedVectors
from wordvec.vectors.gensim_files import parts_of
from wordvec.vectors.keyed import KeyedVectors
from wordvec.vectors.storage import DenseStorage
from wordvec.vectors.vocabulary import Vocabulary

_NUMBERS = (
    "alpha", "min_alpha", "window", "min_count", "max_vocab_size", "max_final_vocab", "sample",
    "seed", "negative", "ns_exponent", "epochs", "workers", "min_n", "max_n", "bucket",
    "dm_tag_count",
)  # fmt: skip
_SWITCHES = ("sg", "hs", "cbow_mean", "shrink_windows", "dm_concat", "dbow_words")


def state_of(saved: SavedObject, kind: str, record: type[SgdSettings]) -> State:
    """For a model of this kind of file, whose settings are such a `record`."""
    words = SavedVectors(saved.child("wv"))
    wv = KeyedVectors.from_parts(*parts_of(words, np.float32))
    found = settings_of(saved) | {"vector_size": wv.vector_size, "dm": int(not saved.get("sg"))}
    if kind == "fasttext" and len(wv) and not isinstance(wv, FastTextKeyedVectors):
        found["bucket"] = 0  # its n-grams were left out, or never made
    settings = record.restored({name: found[name] for name in record.rules() if name in found})
    if kind == "fasttext":
        wv = _with_subwords(wv, words, settings)
    entries: Entries = {"": wv} | ({"dv.": _tags_of(saved, wv)} if kind == "doc2vec" else {})
    if len(wv):
        homes = words.saved, saved.child("trainables"), saved
        given = (home.get("vectors_lockf", "syn0_lockf") for home in homes)
        if (locks := words.locks(next((x for x in given if x is not None), None))) is not None:
            wv.vectors_lockf = locks
        entries |= targets_of(saved, words, settings.target_size)
    # Old files lack the totals, and gensim then gives None.
    totals = {name: saved.get(name) for name in ("corpus_count", "corpus_total_words")}
    blank = TextOptions().state()[0] | {"history": [], "run_start": 0, "first_numbers": {}}
    return blank | totals | {"options": vars(settings)}, entries


def _with_subwords(wv: KeyedVectors, words: SavedVectors, settings: Any) -> FastTextKeyedVectors:
    if not isinstance(wv, FastTextKeyedVectors):
        dense, wv = wv, FastTextKeyedVectors(wv.vector_size, settings.min_n, settings.max_n, 0)
        wv.add_vectors(dense.index_to_key, dense.vectors)
        wv.vocabulary = dense.vocabulary
    elif (locks := words.locks(words.saved.get("vectors_vocab_lockf"))) is not None:
        wv.vectors_vocab_lockf = locks
    if np.ndim(locks := words.saved.get("vectors_ngrams_lockf")) == 1:
        wv.vectors_ngrams_lockf = locks
    return wv


def _tags_of(saved: SavedObject, wv: KeyedVectors) -> KeyedVectors:
    tags = SavedVectors(saved.child("dv", "docvecs"))
    if not tags.keys:
        return KeyedVectors(wv.vector_size)
    rows = DenseStorage.of(np.asarray(tags.vectors(), np.float32))
    dv = KeyedVectors.from_parts(Vocabulary(tags.keys), rows)
    dv.vocabulary.attributes = tags.attributes("doc_count", "word_count")
    older = saved.child("trainables").get("vectors_docs_lockf")
    found = tags.saved.get("vectors_lockf", "doctag_syn0_lockf", default=older)
    if (locks := tags.locks(found)) is not None:
        dv.vectors_lockf = locks
    return dv


def settings_of(saved: SavedObject) -> dict[str, Any]:
    """The constructor's keywords. What gensim let pass and wordvec refuses becomes the default."""
    homes = saved.child("wv"), saved.child("vocabulary"), saved.child("trainables"), saved
    found: dict[str, Any] = {"epochs": saved.get("iter")}
    for name in _NUMBERS + _SWITCHES:
        values = (value for home in homes if (value := home.get(name)) is not None)
        found[name] = next(values, found.get(name))
    found = {name: value for name, value in found.items() if value is not None}
    found |= {name: int(bool(found[name])) for name in _SWITCHES if name in found}
    # A loop that lowers the rate by hand often leaves it below zero.
    for name in ("alpha", "epochs", "workers", "max_vocab_size", "max_final_vocab"):
        if found.get(name, 1) <= 0:
            del found[name]
    for name in found.keys() & {"min_alpha", "min_count", "sample", "negative", "seed"}:
        found[name] = max(found[name], 0)
    for name in found.keys() & {"min_count", "max_vocab_size", "max_final_vocab", "window"}:
        found[name] = int(np.ceil(found[name]))
    if not (found.get("hs") or found.get("negative")):
        found.pop("negative", None)
    if found.get("sg"):  # skip-gram has no use for it, and its default was once 0
        found.pop("cbow_mean", None)
    return {"workers": 1} | found


def targets_of(saved: SavedObject, words: SavedVectors, size: int) -> Arrays:
    """The output embeddings, and the tree with its nodes, as a native file holds them."""
    home, arrays, count = saved.child("trainables"), {}, len(words.keys)
    if saved.get("negative") and home.has("syn1neg"):
        outputs = home.matrix("syn1neg")[:count].astype(np.float32, copy=False)
        missing = count - len(outputs)  # keys that were added to wv alone
        arrays["outputs"] = np.pad(outputs, ((0, missing), (0, 0))) if missing else outputs
    if saved.get("hs") and home.has("syn1") and count > 1:
        arrays |= _tree_of(words, home.matrix("syn1"))
    wanted = {"outputs"} if saved.get("negative") else set()
    if (wanted | ({"nodes"} if saved.get("hs") and count > 1 else set())) - arrays.keys():
        warn(
            f"{saved.stem} lacks output weights that fit its words, so they restart from zero; "
            "its vectors are whole"
        )
    if any(arrays[name].shape[1] != size for name in arrays.keys() & {"outputs", "nodes"}):
        raise ValueError("its matrices disagree")
    return arrays


def _tree_of(words: SavedVectors, syn1: Any) -> Arrays:
    """gensim breaks ties between counts in its own way, so its tree is kept. Its root is last."""
    inner = len(words.keys) - 1
    points, codes = ([*map(plain, words.column(name) or [0])] for name in ("point", "code"))
    if len(syn1) < inner or not all(isinstance(path, np.ndarray) for path in points + codes):
        return {}
    return {
        "nodes": np.array(syn1[:inner][::-1], np.float32),
        "tree_offsets": np.cumsum([0, *map(len, points)]),
        "tree_nodes": inner - 1 - np.concatenate(points).astype(np.int64),
        "tree_bits": np.concatenate(codes),
    }
