"""From what a user gives as `representation` to the objects that do the work."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from wordvec.base import checks
from wordvec.contextual import Encoder, StaticEncoder
from wordvec.contextual.base import TextEncoder
from wordvec.contextual.cross import CrossEncoder
from wordvec.documents.index import passages
from wordvec.documents.index.embeddings import GivenVectors
from wordvec.documents.index.encoder import EncoderVectors, SentenceVectors, StaticVectors
from wordvec.documents.index.keywords import Keywords
from wordvec.documents.index.models import InferredVectors, WordMeans
from wordvec.documents.index.movers import WordMovers
from wordvec.documents.index.representation import Representation
from wordvec.documents.index.vectors import VectorRepresentation
from wordvec.documents.vectorizers.documents import DocumentVectors
from wordvec.documents.vectorizers.tfidf import Tfidf
from wordvec.errors import BadType, BadValue
from wordvec.models.doc2vec import Doc2Vec
from wordvec.vectors.keyed import KeyedVectors

Estimator = TypeVar("Estimator", Tfidf, DocumentVectors)

_SENTENCES = EncoderVectors, StaticVectors, GivenVectors
KINDS: dict[str, type[Representation[Any]]] = {
    kind.KIND: kind for kind in (Keywords, WordMeans, WordMovers, InferredVectors, *_SENTENCES)
}
PREFIXES = ("query_prefix", "document_prefix")
INDEXER_KEYWORDS = ("connectivity", "expansion_add", "expansion_search")
BY_KEYWORDS = {"bm25": "bm25", "tfidf": "sklearn"}
BY_VECTORS = ("mean", "sif", "wmd")


def representations(
    listed: list[Any], vectors: KeyedVectors | None, text: dict[str, Any], workers: int | None
) -> tuple[Representation[Any], ...]:
    """`text` holds those of tokens, stop_words, stemmer and phrases that the index was given."""
    if not listed:
        raise BadValue("representation is an empty list", "give at least one, such as 'bm25'")
    needing = [name for name in listed if isinstance(name, str) and name in BY_VECTORS]
    if needing and vectors is None:
        raise BadValue(f"{needing[0]!r} needs word vectors", "give vectors= (--vectors)")
    if vectors is not None and not needing:
        raise BadValue("the word vectors would not be used", "choose 'mean', 'sif' or 'wmd'")
    chosen = tuple(_representation(one, vectors, text, workers) for one in listed)
    for name in text:
        if not any(_uses(one, name) for one in chosen):
            raise BadValue(
                f"{name} would not be used by {_name_of(listed[0])}",
                "leave it out, or add a representation such as 'bm25'",
            )
    return chosen


def _uses(one: Representation[Any], option: str) -> bool:
    if option == "stemmer":  # a stem seldom has a word vector
        return isinstance(one, Keywords)
    is_kept = option == "stop_words" and isinstance(one, InferredVectors)
    return one.tokens is not None and not is_kept


def _name_of(given: Any) -> str:
    return repr(given) if isinstance(given, str) else type(given).__name__


def with_embeddings(listed: list[Any]) -> list[Any]:
    """The representations of an index that is given embeddings, which may be its encoder's."""
    has_place = any(isinstance(one, str) and one == "embeddings" for one in listed)
    has_place |= sum(isinstance(one, TextEncoder) for one in listed) == 1
    return listed if has_place else [*listed, "embeddings"]


def set_passages(chosen: Sequence[Representation[Any]], given: bool | int | None) -> None:
    """By default only encoders, whose one vector blurs a long text, read passages."""
    if given is None:
        for one in chosen:
            if isinstance(one, SentenceVectors) and one.model().get_params()["max_length"] is None:
                one.passage_words = passages.WORDS
    elif given is not False:
        words = passages.WORDS if given is True else checks.integer("passages", given)
        if not (reading := [one for one in chosen if one.reads_text]):
            raise BadValue(
                "your own embeddings cannot be split into passages",
                "index each passage as a document",
            )
        for one in reading:
            one.passage_words = words


def set_prefixes(chosen: Sequence[Representation[Any]], given: Mapping[str, Any]) -> None:
    """`given` may hold a query_prefix and a document_prefix."""
    for name in PREFIXES:
        if (prefix := given.get(name)) is None:
            continue
        if not isinstance(prefix, str):
            raise BadType(f"{name} cannot be {prefix!r:.60}", "give a string")
        if not (encoders := [one for one in chosen if isinstance(one, SentenceVectors)]):
            raise BadValue(f"{name} would not be used without an encoder", "leave it out")
        for one in encoders:
            setattr(one, name, prefix)


def set_indexer(chosen: Sequence[Representation[Any]], indexer: Any, workers: int | None) -> None:
    """Make the new representations that have vectors search them approximately."""
    if indexer is None or indexer is False:
        return
    if indexer is not True and not isinstance(indexer, Mapping):
        raise BadType(
            f"indexer cannot be of type {type(indexer).__name__}",
            "give True or a dict of build_index's keywords, and the index builds its own",
        )
    given = {} if indexer is True else indexer
    keywords = {
        checks.choice("a key of indexer", name, INDEXER_KEYWORDS): checks.integer(name, value)
        for name, value in given.items()
    }
    if not (dense := [one for one in chosen if isinstance(one, VectorRepresentation)]):
        raise BadValue(
            "an indexer needs a vector for each document",
            "choose 'mean', 'sif', 'embeddings', a Doc2Vec or an encoder, or search without one",
        )
    for one in dense:
        one.indexer = {**keywords, "workers": workers}


def _representation(
    given: Any, vectors: Any, text: dict[str, Any], workers: int | None
) -> Representation[Any]:
    unstemmed = {name: value for name, value in text.items() if name != "stemmer"}
    if isinstance(given, str):
        name = checks.choice("representation", given, [*BY_KEYWORDS, *BY_VECTORS, "embeddings"])
        if name == "embeddings":
            return GivenVectors()
        if name == "wmd":
            return WordMovers(_own(DocumentVectors(vectors), unstemmed, workers))
        if name in BY_KEYWORDS:
            given = Tfidf(weighting=BY_KEYWORDS[name])
        else:
            given = DocumentVectors(vectors, weighting=name)
    if isinstance(given, KeyedVectors):
        given = DocumentVectors(given)
    if isinstance(given, Tfidf):
        return Keywords(_own(given, text, workers))
    if isinstance(given, DocumentVectors):
        return WordMeans(_own(given, unstemmed, workers))
    if isinstance(given, Doc2Vec):
        return InferredVectors.of(given, unstemmed, workers)
    if isinstance(given, Encoder):
        return EncoderVectors.of(given)
    if isinstance(given, StaticEncoder):
        return StaticVectors.of(given)
    if isinstance(given, CrossEncoder):
        raise BadType("a cross-encoder gives no vectors", "give it to search as rerank=")
    raise BadType(
        f"a representation cannot be of type {type(given).__name__}",
        "give a name such as 'bm25', a model's .wv, or a Tfidf, DocumentVectors, Doc2Vec or "
        "encoder; your own vectors go in embeddings=",
    )


def _own(model: Estimator, text: dict[str, Any], workers: int | None) -> Estimator:
    """A copy for the index. What was learnt from text that was split in another way is dropped."""
    own = type(model)(**model.get_params(deep=False) | text) if text else copy.copy(model)
    return own.set_params(column=None, workers=model.workers if workers is None else workers)
