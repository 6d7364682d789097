"""fastText's .bin and .ftz files. Numbers are little-endian, and nothing is aligned.

    int32 magic, int32 version                       (not in files from before May 2017)
    Header: 12 int32, a float64
    int32 entries, words, labels; int64 tokens
    int64 kept buckets, or -1 if none were pruned    (not in the old files)
    for each entry: its bytes, NUL, int64 count, a byte: 0 for a word, 1 for a label
    for each kept bucket: int32 bucket, int32 position
    a byte: is it quantised?  the input matrix       (the old files lack both bytes)
    a byte: is it too?        the output matrix

A dense matrix is int64 rows and columns, then float32. A quantised one is a byte (are the norms
coded apart?), int64 rows and columns, int32 bytes of codes, the codes and a codebook; then perhaps
the norms' codes and codebook. A codebook is int32 columns, parts, part size and last part's size,
then the centroids.
"""

import struct
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from wordvec._native import subwords as native
from wordvec.base.cosine import row_blocks
from wordvec.base.keys import PackedStrings, pack
from wordvec.base.rows import Matrix, Rows
from wordvec.base.system import map_file
from wordvec.errors import BadValue, file_errors
from wordvec.io.container import damage_errors
from wordvec.io.extensions import check_extension
from wordvec.io.paths import StrPath, given_path
from wordvec.io.streams import open_output, open_source, temporary_copy
from wordvec.vectors.subwords.embeddings import Embeddings
from wordvec.vectors.subwords.hashing import END_WORD, MAX_N, Hashing
from wordvec.vectors.subwords.quantized import CENTROIDS, Quantized

MAGIC = struct.pack("<i", 793712314)
VERSION = 12
LOSSES = {1: "hs", 2: "ns", 3: "softmax", 4: "ova"}
MODELS = {1: "cbow", 2: "skipgram", 3: "supervised"}

_HEADER = "<12id"
_SIZES = "<3iq"
_FLORET = "<d3i"  # what follows as many bytes of floret's header: the threshold, then the sizes
_FLORET_MODE = 2  # 1 is fastText's own
_MAX_TOKENS = 2**62  # so that sums of counts cannot overflow
_BLOCK_CELLS = 1 << 20
HEAD_BYTES = 100  # enough for `looks_like_model`


class Header(NamedTuple):
    """The training settings that a file keeps, in its order and under fastText's names."""

    dim: int
    ws: int
    epoch: int
    minCount: int
    neg: int
    wordNgrams: int
    loss: str  # one of LOSSES
    model: str  # one of MODELS
    bucket: int
    minn: int
    maxn: int
    lrUpdateRate: int = 100
    t: float = 1e-4


@dataclass(frozen=True, eq=False)
class ModelFile:
    """All that a file holds. `outputs` has a row for each label if supervised, else each word.

    With the loss "hs", row j belongs to the j-th node made, so the root's is the last but one, and
    sigmoid(row . hidden) is the chance of bit 1. word2vec has both the other way round.
    """

    header: Header
    words: PackedStrings
    word_counts: NDArray[np.int64]
    labels: list[bytes]
    label_counts: NDArray[np.int64]
    tokens: int  # in the training text
    inputs: Embeddings
    outputs: Rows | Quantized

    def __post_init__(self) -> None:
        """Raises ValueError, for the readers of files."""
        header, words, labels = self.header, len(self.words[1]) - 1, len(self.labels)
        is_supervised = header.model == "supervised"
        if header.loss not in LOSSES.values() or header.model not in MODELS.values():
            raise ValueError("its loss or its kind of model is unknown")
        if is_supervised and not (labels and header.wordNgrams <= MAX_N):
            raise ValueError(f"it has {labels} labels, and n-grams of {header.wordNgrams:,} words")
        for counts, length in ((self.word_counts, words), (self.label_counts, labels)):
            if counts.dtype != np.int64 or counts.shape != (length,):
                raise ValueError("its words and counts disagree")
            if counts.min(initial=0) < 0 or counts.sum(dtype=np.float64) > _MAX_TOKENS:
                raise ValueError("its counts are out of range")
        shapes = self.inputs.words, self.inputs.size, len(self.outputs), self.outputs.size
        if shapes != (words, header.dim, labels if is_supervised else words, header.dim):
            raise ValueError("its matrices do not fit its dictionary")


def looks_like_model(head: bytes) -> bool:
    """Whether a file that starts with these bytes is fastText's."""
    if head.startswith(MAGIC):
        return True
    if len(head) < struct.calcsize(_HEADER) + struct.calcsize(_SIZES):
        return False
    dim, _, _, _, _, _, loss, model, *_, entries, words, labels = struct.unpack_from(
        _HEADER + "3i", head
    )
    return dim > 0 and loss in LOSSES and model in MODELS and entries == words + labels > 0


class _Cursor:
    """Hands out views of the file, so a size that it claims is never allocated."""

    def __init__(self, data: NDArray[np.uint8]) -> None:
        self.rest = data

    def array(self, dtype: DTypeLike, count: int) -> NDArray[Any]:
        size = count * np.dtype(dtype).itemsize
        if not 0 <= size <= len(self.rest):
            raise ValueError(f"{size:,} more bytes should follow, and {len(self.rest):,} do")
        taken, self.rest = self.rest[:size], self.rest[size:]
        return taken.view(dtype)

    def numbers(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack(layout, self.array(np.uint8, struct.calcsize(layout)).data)

    def flag(self) -> bool:
        if (value := self.numbers("B")[0]) > 1:
            raise ValueError(f"a flag is {value}")
        return bool(value)

    def matrix(self, is_quantized: bool) -> Rows | Quantized:
        has_norms = is_quantized and self.flag()
        rows, columns = self.numbers("<2q")
        if rows < 0 or columns < 1:
            raise ValueError(f"a matrix has {rows:,} rows of {columns:,}")
        if not is_quantized:
            return Rows(self.array("<f4", rows * columns).reshape(rows, columns))
        codes = self.array(np.uint8, self.numbers("<i")[0])
        parts, part_size, centroids = self._codebook(columns)
        norms = (self.array(np.uint8, rows), self._codebook(1)[2]) if has_norms else ()
        return Quantized(min(part_size, columns), codes.reshape(rows, parts), centroids, *norms)

    def _codebook(self, columns: int) -> tuple[int, int, Matrix]:
        size, parts, part_size, last = self.numbers("<4i")
        if not (size == columns == (parts - 1) * part_size + last and 0 < last <= part_size):
            raise ValueError("a codebook does not fit its matrix")
        return parts, part_size, self.array("<f4", CENTROIDS * size).copy()


def read(path: StrPath, name: str | None = None) -> ModelFile:
    """Map a model, which errors call `name`. One that is compressed or piped is first copied."""
    path = given_path(path)
    with file_errors("read", path):
        if Path(path).is_file():
            with Path(path).open("rb") as file:
                if looks_like_model(head := file.read(HEAD_BYTES)):
                    # Read-only, so it may exceed the memory. One row of an old file is rewritten.
                    return parse(
                        map_file(file, "r" if head.startswith(MAGIC) else "c"), name or path
                    )
    with open_source(path) as source:
        _check_head(head := source.read(HEAD_BYTES), source.name)
        with temporary_copy(source, head) as copy:
            return read(copy, source.name)


def _check_head(head: bytes, name: str) -> None:
    if not looks_like_model(head):
        raise BadValue(f"{name} is not a fastText model", "give its .bin or .ftz file")


def parse(data: NDArray[np.uint8], name: str) -> ModelFile:
    """Check a file's bytes, and wrap them. Its matrices are neither read nor copied."""
    _check_head(data[:HEAD_BYTES].tobytes(), name)
    with damage_errors(name):
        reader, version = _Cursor(data), 0
        if data[:4].tobytes() == MAGIC:
            _, version = reader.numbers("<2I")
        if version > VERSION:
            raise BadValue(
                f"{name} is in version {version:,} of fastText's format, and {VERSION} is the last",
                "if it is damaged, download it again",
            )
        header = _header(_settings(reader, name), version, name)
        entries, words, labels, tokens = reader.numbers(_SIZES)
        (kept,) = reader.numbers("<q") if version else (-1,)
        if min(words, labels) < 0 or entries != words + labels:
            raise ValueError(f"{words:,} words and {labels:,} labels are not {entries:,} entries")
        if (dictionary := native.split_entries(reader.rest, entries)) is None:
            raise ValueError("it ends inside its dictionary")
        size, spelled, offsets, counts, types = dictionary
        if types[:words].any() or (types[words:] != 1).any():
            raise ValueError("its words and labels are mixed up")
        reader.array(np.uint8, size)
        pairs = None if kept < 0 else reader.array("<i4", 2 * kept).reshape(kept, 2).copy()
        is_quantized = bool(version) and reader.flag()
        if pairs is not None and not is_quantized:
            raise ValueError("it is pruned but not quantised")
        hashing = Hashing(header.minn, header.maxn, header.bucket, pairs)
        model = ModelFile(
            header,
            PackedStrings(spelled[: offsets[words]], offsets[: words + 1]),
            counts[:words],
            PackedStrings(spelled, offsets[words:]).unpack(),
            counts[words:],
            tokens,
            Embeddings(hashing, reader.matrix(is_quantized)),
            reader.matrix(bool(version) and reader.flag() and is_quantized),
        )
        if len(reader.rest):
            raise ValueError(f"{len(reader.rest):,} bytes follow its last matrix")
    return model if version else _with_plain_end_word(model)


def _settings(reader: _Cursor, name: str) -> tuple[Any, ...]:
    """The numbers of a Header. floret puts its mode and its count of hashes among them."""
    numbers = reader.numbers(_HEADER)
    if len(reader.rest) < struct.calcsize(_FLORET):
        return numbers
    # The sizes that follow the header add up in only one of the two places.
    own = struct.unpack_from("<3i", reader.rest.data)
    threshold, *sizes = struct.unpack_from(_FLORET, reader.rest.data)
    if own[0] == own[1] + own[2] > 0 or not sizes[0] == sizes[1] + sizes[2] > 0:
        return numbers
    if numbers[11] == _FLORET_MODE:
        raise BadValue(
            f"{name} is a floret model, whose words and n-grams share one hashed table",
            "load the .vec file that floret saved beside it",
        )
    reader.numbers("<d")
    _, rate = struct.unpack("<2i", struct.pack("<d", numbers[12]))
    return (*numbers[:11], rate, threshold)


def _header(numbers: tuple[Any, ...], version: int, name: str) -> Header:
    loss, model = LOSSES.get(numbers[6], ""), MODELS.get(numbers[7], "")
    header = Header(*numbers)._replace(loss=loss, model=model)
    if model != "supervised" or version == VERSION:
        return header
    if not version and header.wordNgrams > 1:
        raise BadValue(
            f"{name} is a classifier from before May 2017, whose word n-grams were hashed "
            "in another way",
            "train it again",
        )
    return header._replace(maxn=0)  # classifiers ignored it then


def _with_plain_end_word(model: ModelFile) -> ModelFile:
    """In the old files </s> has n-grams. Its own row becomes their mean, which keeps its vector."""
    inputs, words = model.inputs, model.words.unpack()
    if END_WORD not in words or not inputs.hashing.has_ngrams:
        return model
    assert isinstance(inputs.matrix, Rows)
    inputs.matrix.resize(len(inputs.matrix))
    # Any word of one-byte characters has its n-grams in the same places.
    stand_in = inputs.hashing.ngrams(b"\1\2\3\4")
    ngrams = [ngram.translate(bytes.maketrans(b"\1\2\3\4", END_WORD)) for ngram in stand_in]
    own = inputs.word_rows[words.index(END_WORD)]
    with np.errstate(all="ignore"):
        own[:] = np.vstack([own, inputs.bucket_rows[inputs.hashing.buckets_of(ngrams)]]).mean(0)
    return model


def save(path: StrPath, model: ModelFile) -> None:
    """Write atomically, compressed if the file extension says so."""
    check_extension(given_path(path), "a fastText model", [".bin", ".ftz"])
    with open_output(given_path(path)) as file:
        write(file, model)


def write(file: IO[bytes], model: ModelFile) -> None:
    """Write version 12. The header's n-gram settings are taken from the embeddings."""
    inputs, hashing = model.inputs, model.inputs.hashing
    header = model.header._replace(minn=hashing.min_n, maxn=hashing.max_n, bucket=hashing.bucket)
    codes = {name: code for code, name in (*LOSSES.items(), *MODELS.items())}
    words, labels = len(model.word_counts), len(model.labels)
    kept = hashing.kept
    file.write(MAGIC + struct.pack("<i", VERSION))
    file.write(struct.pack(_HEADER, *header[:6], *map(codes.get, header[6:8]), *header[8:]))
    file.write(struct.pack(_SIZES, words + labels, words, labels, model.tokens))
    file.write(struct.pack("<q", -1 if kept is None else len(kept)))
    file.write(_entries(model.words, model.word_counts, 0))
    file.write(_entries(pack(model.labels), model.label_counts, 1))
    file.write(b"" if kept is None else kept.tobytes())
    if isinstance(inputs.matrix, Quantized):
        assert not inputs.buckets_first
        _write_quantized(file, inputs.matrix)
    else:
        if kept is not None:
            raise BadValue("a fastText file cannot hold a pruned model as floats", "quantize it")
        _write_dense(file, inputs.word_rows, inputs.bucket_rows)
    if isinstance(model.outputs, Quantized):
        _write_quantized(file, model.outputs)
    else:
        _write_dense(file, model.outputs.view)


def _entries(words: PackedStrings, counts: NDArray[np.int64], kind: int) -> bytes:
    data, offsets = words
    if not data.all():
        word = next(word for word in words.unpack() if 0 in word)
        raise BadValue(f"a fastText file cannot hold the NUL in {word!r}", "save as .wordvec")
    tails = np.zeros(len(counts), [("end", "u1"), ("count", "<i8"), ("kind", "u1")])
    tails["count"], tails["kind"] = counts, kind
    places = np.repeat(offsets[1:], tails.itemsize)
    return np.insert(data, places, tails.view(np.uint8)).tobytes()


def _write_dense(file: IO[bytes], *parts: Matrix) -> None:
    size = parts[0].shape[1]
    file.write(struct.pack("<?2q", False, sum(map(len, parts)), size))
    for part in parts:
        for block in row_blocks(len(part), size, _BLOCK_CELLS):
            file.write(np.ascontiguousarray(part[block]).view(np.uint8).data)


def _write_quantized(file: IO[bytes], matrix: Quantized) -> None:
    (rows, parts), part_size, size = matrix.codes.shape, matrix.part_size, matrix.size
    if rows * parts >= 2**31:
        raise BadValue(
            f"a fastText file cannot hold {rows * parts:,} codes", "quantize with a cutoff"
        )
    file.write(struct.pack("<2?2qi", True, matrix.norms is not None, rows, size, rows * parts))
    file.write(matrix.codes.tobytes())
    file.write(struct.pack("<4i", size, parts, part_size, size - (parts - 1) * part_size))
    file.write(matrix.centroids.tobytes())
    if matrix.norms is not None and matrix.norm_codes is not None:
        file.write(matrix.norm_codes.tobytes() + struct.pack("<4i", 1, 1, 1, 1))
        file.write(matrix.norms.tobytes())
