"""Writing Parquet, and reading and writing NumPy's .npz."""

import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any

import numpy as np

from wordvec.base import extras
from wordvec.base.arrays import Array
from wordvec.base.cosine import row_blocks
from wordvec.errors import BadValue, WordvecError
from wordvec.io.compression import read_errors
from wordvec.text.tables.frames import chunked_table
from wordvec.text.tables.table import Table


def write_parquet(file: IO[bytes], keys: Sequence[Any], vectors: Array) -> None:
    """Two columns: `key`, of strings or of integers, and `vector`, of lists of a fixed size."""
    arrow = extras.require("pyarrow", "tables")
    rows, size = vectors.shape
    dtype = np.promote_types(vectors.dtype, np.float32)  # few readers take half floats
    key_type = arrow.int64() if rows and isinstance(keys[0], int) else arrow.string()
    schema = arrow.schema(
        {"key": key_type, "vector": arrow.list_(arrow.from_numpy_dtype(dtype), size)}
    )
    settings = {"use_dictionary": False, "write_page_checksum": True}
    with extras.require("pyarrow.parquet", "tables").ParquetWriter(file, schema, **settings) as out:
        for block in row_blocks(rows, size):
            values = np.ascontiguousarray(vectors[block], dtype).ravel()
            lists = arrow.FixedSizeListArray.from_arrays(arrow.array(values), size)
            out.write_table(arrow.table([keys[block], lists], schema=schema))


def npz_table(path: Path, name: str) -> Table:
    """Each array is a column: the keys and a matrix, say, or one vector for each key."""
    try:
        with read_errors(name), Path(path).open("rb") as file, np.load(file) as archive:
            arrays = {title: np.asarray(archive[title]) for title in archive.files}
    except WordvecError:
        raise
    except (ValueError, NotImplementedError, RuntimeError, zipfile.BadZipFile) as error:
        cure = (
            "if it holds Python objects, which wordvec never unpickles, save its keys as dtype=str"
        )
        raise BadValue(f"cannot read {name} ({' '.join(str(error).split())})", cure) from error
    columns = {title: array for title, array in arrays.items() if array.ndim in (1, 2)}
    return chunked_table(name, list(columns), lambda _: [columns], True)


def write_npz(file: IO[bytes], keys: Sequence[Any], vectors: Array) -> None:
    """Two arrays, `keys` and `vectors`, which np.load reads without unpickling."""
    np.savez(file, keys=np.array(keys) if keys else np.array([], str), vectors=vectors)
