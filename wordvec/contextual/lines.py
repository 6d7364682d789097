"""Lines in and rows out, for more text than memory holds."""

from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO

import numpy as np

from wordvec.contextual.graph import Floats
from wordvec.io.atomic import atomic_write
from wordvec.io.paths import StrPath
from wordvec.text.reading import ReadOptions, Source
from wordvec.text.sources.items import Items
from wordvec.text.tables.table import Columns


def read_lines(
    source: StrPath, encoding: str, errors: str, column: Columns | None
) -> Iterator[str]:
    """Every line of a file or a folder, or every cell of a table's column, blank ones too."""
    items = Items("whitespace", encoding, errors, column, None, documents=False)
    return _joined(items.rows(source, None))


def read_texts(source: Source, encoding: str, errors: str, column: Columns | None) -> Iterator[str]:
    """Every document of anything that a corpus can be read from. A folder's are its files."""
    return _joined(ReadOptions("whitespace", encoding, errors, column).rows(source))


def _joined(rows: Iterable[tuple[Any, Any]]) -> Iterator[str]:
    return (text if isinstance(text, str) else " ".join(map(str, text)) for text, _ in rows)


def write_rows(path: StrPath, blocks: Iterable[Floats], size: int) -> None:
    """Write a .npy file of as many rows as the blocks turn out to have."""
    with atomic_write(path) as file:
        _write_header(file, 0, size)
        rows = 0
        for block in blocks:
            file.write(block.astype("<f4").tobytes())
            rows += len(block)
        _write_header(file, rows, size)


def _write_header(file: BinaryIO, rows: int, size: int) -> None:
    """NumPy pads a header so that its length does not depend on the number of rows."""
    file.seek(0)
    header = {"descr": "<f4", "fortran_order": False, "shape": (rows, size)}
    np.lib.format.write_array_header_1_0(file, header)
