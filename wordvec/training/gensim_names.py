"""gensim's keywords and attributes that mean nothing here: ignored if harmless, or else refused."""

from collections.abc import Callable, Iterable, Mapping
from difflib import get_close_matches
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from wordvec.errors import BadType, MissingAttribute

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")

# They size gensim's job queue and its logging, or ask for what is always done.
_HARMLESS = frozenset(
    {
        "batch_words",
        "comment",
        "compute_loss",
        "hashfxn",
        "progress_per",
        "queue_factor",
        "report_delay",
        "total_examples",
        "total_words",
    }
)

# Accepted only at their defaults, by a method that has no parameter of the name.
_DEFAULT_ONLY = {
    "null_word": (0, "KeyedVectors.embedding_matrix adds a padding row"),
    "word_count": (0, "resume a run with checkpoint=, or give start_alpha"),
    "shared_negatives": (False, "it is for Word2Vec, and FastText has batched=True"),
    "batched": (False, "it is for the skip-gram of Word2Vec and FastText"),
    "comm": (None, "Doc2Vec trains on one machine"),
    "device": ("cpu", "it is for the constructors of Word2Vec, FastText and GloVe"),
    "dry_run": (False, "call build_vocab on a new model"),
}

_RENAMED = {
    "size": "vector_size",
    "iter": "epochs",
    "sentences": "the first argument",
    "sg": "dm=0 for PV-DBOW, or dm=1 for PV-DM",
}

_QUERIES = (
    "most_similar", "most_similar_cosmul", "similar_by_word", "similar_by_vector", "similarity",
    "n_similarity", "doesnt_match", "evaluate_word_pairs", "save_word2vec_format",
    "wmdistance", "intersect_word2vec_format",
)  # fmt: skip
_REPLACEMENTS = {
    **{name: f"model.wv.{name}" for name in _QUERIES},
    "iter": "model.epochs",
    "accuracy": "model.wv.evaluate_word_analogies",
    "vocab": "model.wv.key_to_index",
    "index2word": "model.wv.index_to_key",
    "syn0": "model.wv.vectors",
    "vocabulary": "the model's own min_count and sample, and model.wv.key_to_index",
    "trainables": "model.syn1neg, model.syn1 and model.wv.vectors_lockf",
    "delete_temporary_training_data": "model.wv alone, and drop the model",
    "raw_vocab": "a Corpus, which keeps the counts of all words",
    "random": "seed=, which also makes infer_vector repeatable",
    "estimate_memory": "build_vocab, which refuses a model that cannot fit",
}


def check_keywords(keywords: Mapping[str, Any], known: Iterable[str], label: str) -> None:
    """Judge the keywords that are not `known` to the method that an error calls `label`."""
    for name, value in keywords.items():
        if name in _DEFAULT_ONLY:
            default, cure = _DEFAULT_ONLY[name]
            if value != default:
                raise BadType(f"{name}= is not supported by {label}; leave it out: {cure}")
        elif name not in _HARMLESS:
            near = _RENAMED.get(name) or "".join(get_close_matches(name, known, 1))
            cure = f"use {near}" if near else "leave it out"
            raise BadType(f"{label} takes no {name}=; {cure}")


def refusing_steps(method: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """Make a method of inference name the replacement of gensim 3's `steps`."""

    @wraps(method)
    def checked(*args: _Parameters.args, **keywords: _Parameters.kwargs) -> _Result:
        if "steps" in keywords:
            raise BadType(f"{method.__qualname__} takes no steps=", "use epochs")
        return method(*args, **keywords)

    return checked


def missing_attribute(owner: str, name: str) -> AttributeError:
    if name in _REPLACEMENTS:
        return MissingAttribute(f"{owner} has no {name}; use {_REPLACEMENTS[name]}")
    return AttributeError(f"{owner!r} object has no attribute {name!r}")
