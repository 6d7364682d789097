"""Loading and saving, and passing vectors to and from gensim."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike

from wordvec.base import checks, extras
from wordvec.base.keys import Key
from wordvec.errors import BadType, BadValue
from wordvec.formats import writing
from wordvec.formats.counts import counts_of
from wordvec.formats.precision import converted, float_type
from wordvec.formats.reading import Loaded, read_vectors
from wordvec.io.guards import check_outputs
from wordvec.io.paths import StrPath, given_path
from wordvec.vectors.store import Store, plain_key


class Files(Store):
    @classmethod
    def _from_loaded(cls, loaded: Loaded) -> Self:
        self = cls._from_arrays(loaded.keys, loaded.vectors, loaded.counts)
        self._rows = loaded.rows
        return self

    @classmethod
    def load(
        cls,
        path: StrPath,
        mmap: str | None = None,
        *,
        limit: int | None = None,
        words: Iterable[Key] | None = None,
        member: str | None = None,
        encoding: str = "utf-8",
        dtype: DTypeLike | None = None,
        progress: bool = False,
    ) -> Self:
        """Open word2vec text or binary, GloVe text, .vec or a native file, plain or compressed.

        Takes the file's first `limit` rows, and of those the keys in `words`. `member` picks one
        file of a zip. A native file is mapped and never changed; `mmap="r"` makes it read-only.
        """
        checks.choice("mmap", mmap, (None, "r", "c"))
        return cls._from_loaded(
            read_vectors(
                path,
                limit=limit,
                words=words,
                member=member,
                encoding=encoding,
                dtype=dtype,
                writable=mmap != "r",
                progress=progress,
            )
        )

    @classmethod
    def load_word2vec_format(
        cls,
        fname: StrPath,
        fvocab: StrPath | None = None,
        binary: bool = False,
        encoding: str = "utf8",
        unicode_errors: str = "surrogateescape",
        limit: int | None = None,
        datatype: DTypeLike = np.float32,
        no_header: bool = False,
    ) -> Self:
        """load(), by gensim's name. `fvocab` is a file of counts. `binary` is never needed."""
        self = cls._from_loaded(
            read_vectors(
                fname,
                limit=limit or None,
                encoding=encoding,
                errors=unicode_errors,
                dtype=datatype,
                no_header=no_header,
            )
        )
        if fvocab is not None:
            self._counts = counts_of(self.index_to_key, fvocab, encoding, unicode_errors)
        return self

    def save(
        self,
        path: StrPath,
        *,
        format: str | None = None,
        dtype: DTypeLike | None = None,
        progress: bool = False,
    ) -> None:
        """Write atomically, as "native", "binary", "text", "glove" or "projector".

        Without `format` the ending decides: .bin is binary, .txt and .vec text, .tsv the
        projector's pair, and any other native. A further .gz, .bz2, .xz, .zst or .zip compresses.
        `dtype="float16"` halves a native file.
        """
        path = given_path(path)
        kind = checks.choice("format", format or writing.format_for(path), writing.FORMATS)
        if dtype is not None and kind != "native":
            raise BadValue(f"only a native file has a dtype, not the {kind} format; use .wordvec")
        if kind == "native":
            arrays = self._arrays()
            if dtype is not None:
                arrays["vectors"] = converted(self.vectors, float_type(dtype))
            writing.write_native(path, arrays)
        elif kind == "projector":
            writing.write_projector(path, self.index_to_key, self.vectors, progress=progress)
        else:
            writing.write_word2vec(
                path,
                self.index_to_key,
                self.vectors,
                binary=kind == "binary",
                header=kind != "glove",
                progress=progress,
            )

    def save_word2vec_format(
        self,
        fname: StrPath,
        fvocab: StrPath | None = None,
        binary: bool = False,
        *,
        write_header: bool = True,
        prefix: str = "",
    ) -> None:
        """Write a word2vec file, most frequent key first, and its counts to `fvocab` if given."""
        check_outputs([given_path(fname), fvocab], [])
        keys, vectors, counts = self.index_to_key, self.vectors, self._counts_or_ranks()
        if (counts[1:] > counts[:-1]).any():
            order = np.argsort(-counts, kind="stable")
            keys, vectors, counts = [keys[row] for row in order], vectors[order], counts[order]
        if prefix:
            keys = [f"{prefix}{key}" for key in keys]
        writing.write_word2vec(fname, keys, vectors, binary=binary, header=write_header)
        if fvocab is not None:
            writing.write_counts(fvocab, keys, counts.tolist())

    def to_gensim(self) -> Any:
        """A copy, as gensim's KeyedVectors."""
        theirs = extras.require("gensim.models", "gensim").KeyedVectors(self.vector_size)
        theirs.vectors = np.array(self.vectors, order="C")
        theirs.index_to_key = list(self.index_to_key)
        theirs.key_to_index = dict(self.key_to_index)
        theirs.next_index = len(self)
        theirs.expandos["count"] = np.array(self._counts_or_ranks())
        return theirs

    @classmethod
    def from_gensim(cls, vectors: Any) -> Self:
        """A copy of gensim's KeyedVectors, or of a gensim model's `wv`."""
        theirs = getattr(vectors, "wv", vectors)
        if not all(hasattr(theirs, name) for name in ("index_to_key", "vectors", "expandos")):
            raise BadType(
                f"expected gensim 4's KeyedVectors or a model, not {type(vectors).__name__}; "
                "for a file, use KeyedVectors.load()"
            )
        # gensim leaves None in the rows that it reserved, and in those of repeated keys.
        rows = [row for row, key in enumerate(theirs.index_to_key) if key is not None]
        counts = theirs.expandos.get("count")
        if counts is not None:
            counts = np.pad(counts.astype(np.int64), (0, len(theirs.vectors)))[rows]
        keys = [plain_key(theirs.index_to_key[row]) for row in rows]
        return cls._from_arrays(keys, np.asarray(theirs.vectors)[rows], counts)
