"""An object that gensim saved: its attributes, wherever the file keeps them."""

import math
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np

from wordvec.base.arrays import Array
from wordvec.base.system import map_file
from wordvec.errors import BadValue, MissingFile
from wordvec.io import container, signatures
from wordvec.io.compression import BLOCK_BYTES, read_errors
from wordvec.io.gensim import unpickling
from wordvec.io.gensim.unpickling import StandIn, name_of, plain, shaped, text
from wordvec.io.paths import StrPath, given_path
from wordvec.io.streams import kind_of_content, open_source

_NO_CODE = "wordvec runs no code from files; if you trust it, open it with what wrote it"
_CLASSES = {
    "vectors": "KeyedVectors",
    "word2vec": "Word2Vec",
    "fasttext": "FastText",
    "doc2vec": "Doc2Vec",
    "phrases": "Phrases",
}


@dataclass(frozen=True)
class SavedObject:
    """`stem` begins the names of its side-car files, which are mapped if `read_only`."""

    attributes: dict[str, Any]
    stem: str
    read_only: bool = False
    parent: "SavedObject | None" = None

    def get(self, *names: str, default: Any = None) -> Any:
        """The first of these attributes that has a value. Versions of gensim differ in names."""
        for name in names:
            if (value := self.attributes.get(name)) is not None:
                return plain(value)
            if self.has(name):
                return _side_car(f"{self.stem}.{name}", self.read_only)
        return default

    def setting(self, name: str) -> Any:
        """An attribute that old versions kept on the model, and not on its vectors."""
        return self.get(name, default=self.parent and self.parent.get(name))

    def has(self, *names: str) -> bool:
        apart = set(map(text, self.attributes.get("__numpys") or ()))
        return any(self.attributes.get(name) is not None or name in apart for name in names)

    def child(self, *names: str) -> "SavedObject":
        """The first of these attributes that is an object; else self, as before gensim split it."""
        for name in names:
            if attributes := attributes_of(self.attributes.get(name)):
                return SavedObject(attributes, f"{self.stem}.{name}", self.read_only, self)
        return self

    def matrix(self, *names: str) -> Array:
        found = self.get(*names)
        if not (isinstance(found, np.ndarray) and found.ndim == 2 and found.dtype.kind in "fiu"):
            raise ValueError(f"it has no matrix named {' or '.join(names)}")
        return found

    @property
    def kind(self) -> str | None:
        """Told by the attributes, so that a user's subclass is recognised too."""
        words = self.child("wv", "kv")
        if self.has("threshold") and self.has("vocab", "phrasegrams"):
            return "phrases"
        if not words.has("index_to_key", "index2word", "index2entity", "offset2doctag"):
            return None
        if not self.has("window"):
            return "vectors"
        if self.has("dv", "docvecs"):
            return "doc2vec"
        return "fasttext" if words.has("max_n") or self.has("max_n") else "word2vec"


def attributes_of(value: Any) -> dict[str, Any]:
    if not (isinstance(value, StandIn) and isinstance(value.state, dict)):
        return {}
    return {text(name): held for name, held in value.state.items()}


def is_pickle(path: StrPath) -> bool:
    """Whether this is a regular file that holds a pickle, which may be compressed."""
    return kind_of_content(given_path(path)) in ("pickle", "zlib")


@contextmanager
def opened(
    path: StrPath, *kinds: str, read_only: bool = False, content: StrPath | None = None
) -> Iterator[SavedObject]:
    """Yield the object in a file, which must be of one of `kinds`, if they are given.

    What the block finds missing or impossible is reported as damage. `content` is a copy of the
    pickle to read in its place.
    """
    path = given_path(path)
    with container.damage_errors(path):
        try:
            top = _unpickled(path, content or path)
            saved = SavedObject(attributes_of(top), path, read_only)
            _check_kind(path, name_of(top), saved.kind, kinds)
            yield saved
        except (AttributeError, RecursionError) as error:
            raise ValueError(str(error)) from error


def _unpickled(path: str, content: StrPath) -> object:
    if kind_of_content(content) == "zlib":
        raise signatures.refusal(path, "zlib", "what gensim's save() writes")
    try:
        with open_source(content) as source, read_errors(path):
            return unpickling.unpickle(source.stream)
    except unpickling.JoblibFile:
        cure = f"{_NO_CODE}, and write the model with its own save()"
        raise BadValue(f"{path} is a file from joblib.dump", cure) from None
    except ValueError as error:
        with open_source(content) as source, read_errors(path):
            if not unpickling.is_well_formed(source.stream):
                raise
        cause = f"{path} is a Python pickle that cannot be read without running it ({error})"
        raise BadValue(cause, _NO_CODE) from error


def class_name(path: StrPath) -> str:
    """The class whose `load` opens all that the file holds."""
    with opened(path) as saved:
        return _CLASSES[str(saved.kind)]


def _check_kind(path: str, name: str, kind: str | None, kinds: tuple[str, ...]) -> None:
    if kind is None:
        raise BadValue(
            f"{path} is a Python pickle of {name[:80]!r}, not gensim's vectors, model or phrases",
            _NO_CODE,
        )
    if kinds and kind not in kinds:
        wanted = "vectors" if "vectors" in kinds else _CLASSES[kinds[0]]
        raise BadValue(
            f"{path} holds gensim's {_CLASSES[kind]}, not {wanted}",
            f"open it with {_CLASSES[kind]}.load",
        )


def _side_car(stem: str, read_only: bool) -> Array:
    """gensim overwrites these in place, which would crash a mapping; so it maps only if asked."""
    plain_file, packed = Path(f"{stem}.npy"), Path(f"{stem}.npz")
    if not (plain_file.is_file() or packed.is_file()):
        raise MissingFile(
            f"cannot find {plain_file} (or .npz), in which gensim saved a part of the model",
            "keep all the files whose names start with the model's together, and rename them alike",
        )
    path = plain_file if plain_file.is_file() else packed
    with read_errors(str(path)), container.damage_errors(path):
        if path is packed:
            with zipfile.ZipFile(path) as archive, archive.open("val.npy") as member:
                return _read_array(member, archive.getinfo("val.npy").file_size, False)
        with path.open("rb") as file:
            return _read_array(file, path.stat().st_size, read_only)


def _read_array(file: IO[bytes], size: int, mapped: bool) -> Array:
    npy = np.lib.format
    header = npy.read_array_header_1_0 if npy.read_magic(file)[0] < 2 else npy.read_array_header_2_0
    shape, fortran, dtype = header(file)
    if dtype.kind not in "fiu":
        raise ValueError(f"it holds {dtype.name}s, not numbers")
    start, length = file.tell(), math.prod(shape) * dtype.itemsize
    if start + length != size:
        raise ValueError(f"it has {size - start:,} bytes for an array of shape {shape}")
    if mapped:
        return shaped(map_file(file)[start:].view(dtype), shape, fortran)
    data = bytearray()  # grows with what is really there: a zip's sizes are only promises
    while block := file.read(BLOCK_BYTES):
        data += block
    return shaped(np.frombuffer(data, dtype), shape, fortran)
