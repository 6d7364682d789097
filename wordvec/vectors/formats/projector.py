"""The TensorBoard projector's pair of files: one of numbers, and one of labels beside it."""

from collections.abc import Iterator
from pathlib import Path

from wordvec.errors import BadValue
from wordvec.io.paths import StrPath
from wordvec.io.streams import open_source, plain_name
from wordvec.io.text import without_mark
from wordvec.vectors.formats.pieces import Piece


def labels_path(path: StrPath) -> Path:
    """Where the projector's second file goes: beside the first."""
    return Path(path).with_name(f"{plain_name(path).stem}_metadata.tsv")


def find_labels(path: StrPath) -> Path | None:
    """The labels beside a file, under wordvec's name for them, gensim's or TensorBoard's."""
    if not Path(path).is_file():
        return None
    name = plain_name(path)
    found = [labels_path(path), labels_path(str(name).replace("_tensor.tsv", ".tsv"))]
    if name.name in ("vectors.tsv", "tensors.tsv"):
        found.append(name.with_name("metadata.tsv"))
    return next((each for each in found if each.is_file()), None)


def labelled(blocks: Iterator[Piece], path: Path, name: str, limit: int | None) -> Iterator[Piece]:
    """Give each block its labels. Metadata of several columns has a header; labels come first."""
    with open_source(path) as source:
        lines = without_mark(source.read()).splitlines()
    lines = [line for line in lines if line.strip()]
    labels = [line.partition(b"\t")[0] for line in lines[b"\t" in b"".join(lines[:1]) :]]
    rows = 0
    for _, values in blocks:
        if (rows := rows + len(values)) <= len(labels):
            yield labels[rows - len(values) : rows], values
    if rows != len(labels) and not (rows == limit and rows < len(labels)):
        cure = "save the two files again, together"
        raise BadValue(f"{name} has {rows:,} vectors, and {path} has {len(labels):,} labels", cure)
