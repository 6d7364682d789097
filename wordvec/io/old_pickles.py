"""Turns what a pickle of 0.1.0 or 0.2.0 holds into what a native file of 0.2.0 holds.

Those releases pickled an object's attributes, with objects of private classes among them. Only
their data is read here, so it does not matter whether such a class still exists (see moved.py). A
public object among them has been migrated already. Each function takes what it uses out of `old`.
The rest, such as the user's own attributes, is set on the object afterwards.
"""

from collections.abc import Callable, Mapping, Sequence
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordvec._native.subwords import index_words
from wordvec.base.keys import Key, pack_keys, unpack_keys
from wordvec.io import moved
from wordvec.io.container import nested

Fields = dict[str, Any]
State = tuple[Fields, Fields]  # info and arrays
_PICKLED = "only_in_pickles"
_TREE = "tree_offsets", "tree_nodes", "tree_bits"
_FIRST_SETTINGS = (  # each an attribute of a model in 0.1.0
    "vector_size alpha epochs seed workers min_count max_final_vocab max_vocab_size window "
    "min_alpha shrink_windows sg cbow_mean hs negative ns_exponent shared_negatives softmax sample "
    "symmetric distance_weighting x_max power grad_clip combine memory"
)


def migrated(kind: str, attributes: Mapping[str, Any]) -> tuple[State, Fields]:
    """The state of an object of this kind of file, and its other attributes."""
    old = dict(attributes)
    return _MIGRATIONS[kind](old), old


def _taken(old: Fields, names: str) -> Fields:
    """Remove those of these attributes that there are."""
    return {name: old.pop(name) for name in names.split() if name in old}


def _fields(thing: Any) -> Fields:
    return dict(vars(thing))


def _state(public: Any) -> State:
    return public._store()  # noqa: SLF001


def _matrix(rows: Any) -> NDArray[Any]:
    return next(iter(rows)) if isinstance(rows, moved.StandIn) else rows.view


def _key_list(keys: Any) -> list[Key]:
    return keys if isinstance(keys, list) else unpack_keys(keys.data, keys.offsets)


def _keys_of(vocabulary: Any) -> list[Key]:
    return _key_list(_fields(vocabulary)["_keys"])


def _key_arrays(keys: Any) -> Fields:
    if not isinstance(keys, list):
        return {"key_bytes": keys.data, "key_offsets": keys.offsets, "key_index": keys.index}
    packed = pack_keys(keys)
    return packed.arrays("key") | {"key_index": np.sort(index_words(*packed))}


def _storage_arrays(storage: Any) -> Fields:
    if not isinstance(storage, moved.StandIn):
        return storage.arrays()
    [held], kind = storage, type(storage).__name__
    if kind == "QuantizedStorage":
        return _fields(held) | {"bits": np.array([held.bits], np.uint8)}
    return {"vectors": _matrix(held)} if kind == "DenseStorage" else held


def _vectors(old: Fields) -> State:
    if "_vectors" in old:  # 0.1.0
        words = _taken(old, "_keys _counts _vectors _rows _searches _has_ids _room _norms")
        arrays = {"vectors": words["_vectors"]}
    else:
        words, arrays = _fields(old.pop("vocabulary")), _storage_arrays(old.pop("storage"))
    arrays = arrays | _key_arrays(words["_keys"])
    if words["_counts"] is not None:
        arrays["counts"] = words["_counts"][: len(arrays["key_index"])]
    if attributes := words.get("attributes"):
        arrays["attributes"] = {
            n: [[*values], [*values.values()]] for n, values in attributes.items()
        }
    return {}, arrays | _taken(old, "vectors_lockf vectors_vocab_lockf vectors_ngrams_lockf")


def _corpus(old: Fields) -> State:
    if "encoded" in old:
        text = _fields(old.pop("encoded"))
    else:  # 0.1.0
        text = _taken(old, "_ids _counts _words _first _raw _empty_lines")
        text = {name[1:]: value for name, value in text.items()}
    _taken(old, "total_words total_lines _names _line_ends _open_word _known_digest _starts")
    arrays = dict(zip(("key_bytes", "key_offsets"), text["words"], strict=True))
    return _taken(text, "raw empty_lines"), arrays | _taken(text, "ids counts first")


def _cooccurrences(old: Fields) -> State:
    old.pop("key_to_index", None)
    window, keys = old.pop("_window"), pack_keys(old.pop("index_to_key"))
    arrays = keys.arrays("key") | {"counts": old.pop("_counts")}
    return {"window": window and _fields(window)}, arrays | _fields(old.pop("_matrix"))


def _phrases(old: Fields) -> State:
    names = (
        ("settings", "reading", "pairs") if "pairs" in old else ("_settings", "_reading", "_passes")
    )
    settings, reading, passes = map(old.pop, names)
    settings, reading, arrays = _fields(settings), dict(reading), {}
    for index, pairs in enumerate(passes):
        arrays[f"counts_{index}"] = pairs.counts.entries(1)
        arrays[f"examples_{index}"] = np.frombuffer(bytes(pairs.examples), np.uint8)
        if (scores := getattr(pairs, "scores", None)) is not None:
            arrays[f"scores_{index}"] = scores
    run = _taken(reading, "folder progress") | _taken(settings, "workers")
    del settings["classic"]
    return {
        "settings": settings | reading,
        _PICKLED: run,
        "passes": [[pairs.words, pairs.entries, pairs.pruned] for pairs in passes],
        "frozen": bool(_taken(old, "_exported")),
    }, arrays


def _text(options: Mapping[str, Any]) -> State:
    """From the fields of a TextOptions."""
    info = {n: options[n] for n in ("tokens", "encoding", "errors", "column") if n in options}
    if (phrases := options.get("phrases")) is None:
        return info, {}
    info["phrases"], arrays = _state(phrases)
    return info, nested("phrases.", arrays)


def _terms_of(tally: Any) -> list[tuple[Key, ...]]:
    words, grams = tally.terms
    return [tuple(words[number] for number in gram if number >= 0) for gram in grams.tolist()]


def _tally(levels: Sequence[Any], keeps_terms: bool = False) -> State:
    """The sum of the tallies that partial_fit left apart: sorted, or in the first one's terms."""
    make = moved.find("documents.vectorizers.tally", "Tally")
    terms, rule = moved.find("documents.vectorizers.terms", "Terms"), levels[0].rule
    total, *later = (make(**_fields(one) | {"terms": terms(*one.terms)}) for one in levels)
    for tally in later:
        total = total.plus(tally.counts_of(total.terms) if keeps_terms else tally)
    info = {"tokens": rule.tokens, "ngram_range": [rule.shortest, rule.longest]}
    info |= {"documents": total.documents, "length": total.length}
    return {"tally": info | {"stop_words": list(rule.stop_words)}}, total.arrays()


def _text_estimator(old: Fields) -> State:
    """The parameters stay among the attributes, but for `tokens`, whose names have changed."""
    given, frozen = old.pop("_frozen", (None, None))
    if given is not old.get("phrases"):  # they had not been used yet
        options = moved.find("text.options", "TextOptions")
        frozen = options(phrases=old["phrases"]).phrases if old.get("_fit") else None
    text, arrays = _text({"tokens": old.pop("tokens"), "phrases": frozen})
    return {"params": {}, "text": text}, arrays


def _vectorizer(old: Fields) -> State:
    info, arrays = _text_estimator(old)
    old.pop("_given", None)
    if (fit := old.pop("_fit", None)) is None:
        return info, arrays
    levels = [fit]
    while earlier := getattr(levels[0], "earlier", None):
        levels.insert(0, earlier)
    tally, learnt = _tally([level.tally for level in levels], fit.fixed)
    info |= tally | {"fixed": fit.fixed, "pruned": fit.pruned, "selected": not fit.selection}
    return info | ({"selection": _fields(fit.selection)} if fit.selection else {}), arrays | learnt


def _document_vectors(old: Fields) -> State:
    info, arrays = _text_estimator(old)
    arrays["wv."] = old.pop("vectors")
    if (fit := old.pop("_fit", None)) is None:
        return info, arrays
    tally, learnt = _tally([fit.tally])
    return info | tally, arrays | learnt | {"directions": fit.directions}


def _history(epochs: Sequence[Any]) -> list[Fields]:
    return [_fields(epoch) for epoch in epochs]


def _classifier(old: Fields) -> State:
    old.pop("_frozen", None)
    params = _taken(old, "tokens")
    if (fit := old.pop("_fit", None)) is None:
        return {"params": params}, {}
    info, arrays, prefix = fit.model
    text, text_arrays = _text(_fields(fit.options))
    named = (name.removeprefix(prefix).decode("utf-8", "surrogateescape") for name in fit.values)
    return info | {
        "params": params,
        "text": text,
        "classes": list(zip(named, fit.values.values(), strict=True)),
        "history": _history(fit.outcome.history),
        "form": fit.form,
        "stop_words": list(fit.stop_words),
    }, arrays | text_arrays


def _representation(old: Any) -> State:
    kind = type(old).__name__
    if kind == "Encoded":
        return {"kind": "encoder", "settings": old.settings}, {"probe": old.probe}
    model = old.reader if kind == "WordMovers" else old.model
    if kind == "Keywords" and old.terms is not None:
        names = [
            " ".join(map(str, term)) if old.rule.longest > 1 else term[0] for term in _terms_of(old)
        ]
        model = type(model)(**model.get_params() | {"vocabulary": names})
    info, arrays = _state(model)
    kinds = {"Keywords": "keywords", "WordMovers": "wmd", "Inferred": "doc2vec"}
    return info | {"kind": kinds.get(kind, "document-vectors")}, arrays


def _dense_block(blocks: Sequence[Any], alive: Sequence[NDArray[np.bool_]]) -> Fields:
    parts = list(zip(blocks, alive, strict=True))
    arrays = {
        n: np.concatenate([_fields(b)[n][kept] for b, kept in parts]) for n in ("vectors", "filled")
    }
    graph = blocks[0].stored or {}
    if blocks[0].graph is not None:
        info, graph = blocks[0].graph.stored()
        graph = graph | {"info": info}
    return arrays | (nested("graph.", graph) if alive[0].all() else {})


def _postings_block(blocks: Sequence[Any], alive: Sequence[NDArray[np.bool_]]) -> Fields:
    numbers: dict[Key, int] = {}
    cells, lengths, first = [], [], 0
    for block, kept in zip(blocks, alive, strict=True):
        own = getattr(block, "postings", block)
        terms = [numbers.setdefault(term, len(numbers)) for term in _keys_of(own.terms)]
        columns = np.repeat(np.array(terms, np.int32), np.diff(own.offsets))
        rows = np.cumsum(kept) - 1 + first
        cells.append([part[kept[own.rows]] for part in (columns, rows[own.rows], own.counts)])
        lengths.append(own.lengths[kept])
        first += int(kept.sum())
    columns, rows, counts = map(np.concatenate, zip(*cells, strict=True))
    order, sizes = np.argsort(columns, kind="stable"), np.bincount(columns, minlength=len(numbers))
    return _key_arrays(list(compress(numbers, sizes))) | {
        "offsets": np.append(0, np.cumsum(sizes[sizes > 0])),
        "rows": rows[order].astype(np.int32),
        "counts": counts[order],
        "lengths": np.concatenate(lengths),
    }


def _document_index(old: Fields) -> State:
    """The segments become one, without the documents that were removed."""
    content, described, arrays = old.pop("_content"), [], Fields()
    segments = [tuple(segment) for segment in content.segments]  # ids, texts, blocks, alive, size
    alive = [segment[3] for segment in segments]
    for number, representation in enumerate(content.representations):
        info, own = _representation(representation)
        if indexer := getattr(representation, "indexer", None):
            info["indexer"] = {name: value for name, value in indexer.items() if name != "workers"}
        described.append(info)
        if blocks := [segment[2][number] for segment in segments]:
            merged = _dense_block if hasattr(blocks[0], "filled") else _postings_block
            own = own | nested("block.", merged(blocks, alive))
        arrays |= nested(f"{number}.", own)
    ids = [key for keys, _, _, kept, _ in segments for key in compress(_keys_of(keys), kept)]
    if segments:
        sizes = [(np.diff(texts.offsets), texts.data, kept) for _, texts, _, kept, _ in segments]
        arrays["texts"] = np.concatenate([data[np.repeat(kept, n)] for n, data, kept in sizes])
        arrays["offsets"] = np.cumsum(np.concatenate([[0], *(n[kept] for n, _, kept in sizes)]))
    info = {"documents": len(ids), "next_id": content.next_id, "representations": described}
    arrays |= nested("ids.", _key_arrays(ids))
    return info | {"reading": _fields(old.pop("_reading"))}, arrays


def _weights(old: Fields, wv: Any) -> tuple[Fields, list[Key], Any]:
    """The arrays, the words that their rows belong to, and any counts that give their tree."""
    glove, keys = ("sides", "side_squares", "biases", "bias_squares"), wv.index_to_key
    if "_weights" in old:  # GloVe in 0.1.0
        return dict(zip(glove, old.pop("_weights"), strict=True)), keys, None
    if "weights" not in old:  # Word2Vec in 0.1.0
        found = {name: old.pop(f"_{name}") for name in ("outputs", "nodes")}
        return {name: rows for name, rows in found.items() if rows is not None}, keys, None
    held = _fields(old.pop("weights"))
    earlier, rows = _key_list(held["_keys"]), wv.key_to_index
    has_moved = any(rows.get(key, row) != row for row, key in enumerate(earlier))
    if has_moved or _keys_of(held["_vocabulary"]) != keys:  # or else at most renamed
        keys = earlier or keys
    if "_held" in held:
        return dict(zip(glove, held["_held"][0], strict=True)), keys, None
    arrays = {n: _matrix(rows) for n, rows in held["matrices"].items() if n in ("outputs", "nodes")}
    if held["_tree"] is not None:
        return arrays | dict(zip(_TREE, held["_tree"], strict=True)), keys, None
    return arrays, keys, held["_tree_counts"]


def _vectors_and_weights(old: Fields) -> Fields:
    """The weights followed a change to `wv` only when they were next used.

    If one is pending, the model gets placeholders for the words that the weights know. `wv` then
    stays among the attributes, as if the user had assigned it.
    """
    wv = old["wv"]
    arrays, keys, counts = _weights(old, wv)
    sizes = {"outputs": len, "nodes": lambda nodes: len(nodes) + 1, "biases": lambda b: b.shape[1]}
    keys = keys[: next((sizes[n](arrays[n]) for n in sizes if n in arrays), None)]
    own = wv.expandos["count"][: len(keys)]
    if keys == wv.index_to_key and (counts is None or np.array_equal(counts, own)):
        return arrays | {"": old.pop("wv")}
    arrays |= _key_arrays(keys) | {"counts": np.array(own if counts is None else counts)}
    blank = np.zeros((len(keys), wv.vector_size), np.float32)
    if not hasattr(wv, "bucket"):
        return arrays | {"vectors": blank}
    spelling = {"word_bytes": arrays["key_bytes"], "word_offsets": arrays["key_offsets"]}
    utf8 = np.frombuffer(b"utf-8", np.uint8)
    return arrays | spelling | {"inputs": blank, "hashing": np.zeros(4, int), "encoding": utf8}


def _model(old: Fields) -> State:
    wv = old["wv"]
    if "settings" in old:
        settings, text = _fields(old.pop("settings")), _fields(old.pop("text_options"))
        run, pretrained = _fields(old.pop("_options")), old.pop("_pretrained_keys")
    else:  # 0.1.0
        settings, run = _taken(old, _FIRST_SETTINGS), {}
        text = _taken(old, "tokens encoding folder")
        rows = old.pop("_pretrained_rows")
        pretrained = [] if rows is None else list(compress(wv.index_to_key, rows))
    _taken(old, "reader _shown _defaults _spent _cluster _is_training _bytes_an_epoch")
    info, arrays = _text(text)
    info |= {name: old.pop(name, 0) for name in ("corpus_count", "corpus_total_words")}
    info |= {
        "history": _history(old.pop("history")),
        "run_start": old.pop("_run_start", 0),
        "first_numbers": getattr(old.pop("_numbering", None), "firsts", {}),
        _PICKLED: {
            "settings": settings,
            "folder": text["folder"],
            "options": run,
            "origin": old.pop("_origin"),
        },
    }
    arrays |= {"pretrained_keys": pretrained} | _vectors_and_weights(old)
    return info, arrays | ({"dv.": old.pop("dv")} if "dv" in old else {})


_MIGRATIONS: dict[str, Callable[[Fields], State]] = {
    **dict.fromkeys(["vectors", "subword-vectors"], _vectors),
    **dict.fromkeys(["bag-of-words", "one-hot", "tfidf"], _vectorizer),
    **dict.fromkeys(["word2vec", "glove", "fasttext", "doc2vec"], _model),
    "cooccurrences": _cooccurrences,
    "corpus": _corpus,
    "document-index": _document_index,
    "document-vectors": _document_vectors,
    "phrases": _phrases,
    "text-classifier": _classifier,
}
