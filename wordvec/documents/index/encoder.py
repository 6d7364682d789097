"""Documents as a sentence encoder's vectors."""

import copy
import re
from abc import abstractmethod
from pathlib import Path
from typing import Any, Self

import numpy as np

from wordvec.base import cosine
from wordvec.base.arrays import Array
from wordvec.base.rows import Matrix
from wordvec.contextual.base import TextEncoder
from wordvec.contextual.encoder import PROBE, Encoder, is_same_model
from wordvec.contextual.static import StaticEncoder
from wordvec.documents.index.representation import Documents
from wordvec.documents.index.texts import as_text
from wordvec.documents.index.vectors import VectorRepresentation
from wordvec.errors import BadValue, MissingFile
from wordvec.io.container import Info
from wordvec.io.paths import given_path
from wordvec.io.storable import Entries, State, restored, state_of

# These were trained with "query: " and "passage: ", which none of their files says.
_E5 = re.compile(r"(^|[/\\-])e5-(small|base|large)(-v2|-unsupervised)?$", re.IGNORECASE)


class SentenceVectors(VectorRepresentation):
    query_prefix: str | None = None  # None leaves the model its default prompt
    document_prefix: str | None = None

    @abstractmethod
    def model(self) -> TextEncoder: ...

    def take_prefixes(self, model: TextEncoder, name: str = "") -> None:
        """Take those that the model was trained with."""
        own = model.prompts or (
            {"query": "query: ", "passage": "passage: "} if _E5.search(name) else {}
        )
        self.query_prefix = own.get("query")
        self.document_prefix = own.get("document") or own.get("passage") or own.get("corpus")

    def vectors(self, documents: Documents) -> Array:
        return self._encoded(documents, self.document_prefix)

    def queries(self, documents: Documents) -> Matrix:
        return cosine.unit(self._encoded(documents, self.query_prefix))

    def _encoded(self, documents: Documents, prefix: str | None) -> Array:
        texts = list(map(as_text, documents))
        rows = self.model().encode(texts, prompt=prefix)
        rows[np.array([not text.strip() for text in texts], bool)] = 0
        return rows


class StaticVectors(SentenceVectors):
    """A file holds the whole model, which may have no folder."""

    KIND = "static-encoder"

    def __init__(self, encoder: StaticEncoder) -> None:
        self._encoder, self.size = encoder, encoder.vector_size

    @classmethod
    def of(cls, encoder: StaticEncoder) -> Self:
        self = cls(copy.copy(encoder))
        self.take_prefixes(encoder)
        return self

    def model(self) -> StaticEncoder:
        return self._encoder

    def state(self) -> State:
        info, arrays = state_of(self._encoder)
        return {"model": info}, arrays

    @classmethod
    def restore(cls, info: Info, arrays: Entries, workers: int | None) -> Self:
        return cls(restored(StaticEncoder, info["model"], arrays).set_params(workers=workers))


class EncoderVectors(SentenceVectors):
    """A file names the model, which is opened for the first text and checked against a probe."""

    KIND = "encoder"
    windows = False  # an index from before 0.3 cut each text at the model's limit, and still does

    def __init__(self, settings: dict[str, Any], probe: Array, workers: int | None) -> None:
        self.settings, self.probe, self.size, self.workers = settings, probe, len(probe), workers
        self._encoder: Encoder | None = None

    @classmethod
    def of(cls, encoder: Encoder) -> Self:
        given = encoder.get_params()
        settings = {name: given[name] for name in ("revision", "int8", "max_length")}
        folder, workers = Path(given_path(given["model"])), given["workers"]
        settings["model"] = str(folder.resolve() if folder.is_dir() else given["model"])
        self = cls(settings, cosine.unit(encoder.encode(PROBE)), workers)
        self._encoder, self.windows = encoder, True
        self.take_prefixes(encoder, settings["model"])
        return self

    def use(self, encoder: Encoder) -> Encoder:
        """Take `encoder` as the model, reading as much of a text as the index always has."""
        given, length = encoder.get_params()["max_length"], self.settings["max_length"]
        if length is None and not self.windows:
            length = encoder.max_length
        if given != length:
            if given is not None:
                raise BadValue(
                    f"the index was made with max_length={length}, and the encoder has {given}",
                    "leave out max_length, or index the documents again",
                )
            encoder = copy.copy(encoder).set_params(max_length=length)
        if encoder.sentences.size(None) < len(self.probe):  # 0.2 ignored truncate_dim
            encoder = copy.copy(encoder)
            encoder.sentences.truncate_dim = None
        if not is_same_model(encoder.encode(PROBE), self.probe):
            raise BadValue(
                f"the model gives other vectors than {self.settings['model']} did for this index",
                "give that model as encoder= (--model), or index the documents again",
            )
        self._encoder = encoder
        return encoder

    def model(self) -> Encoder:
        if self._encoder:
            return self._encoder
        if (name := Path(self.settings["model"])).is_absolute() and not name.is_dir():
            raise MissingFile(
                f"the index was made with the model in {name}, which is gone",
                "give it as encoder= (--model)",
            )
        return self.use(Encoder(**self.settings, workers=self.workers))

    def state(self) -> State:
        return {"settings": self.settings, "windows": self.windows}, {"probe": self.probe}

    @classmethod
    def restore(cls, info: Info, arrays: Entries, workers: int | None) -> Self:
        self = cls({**info["settings"]}, arrays["probe"], workers)
        self.windows = bool(info.get("windows"))
        return self
