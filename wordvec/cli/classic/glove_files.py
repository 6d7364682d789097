"""The files that `glove` reads and writes: records, and parameters as binary or text."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from wordvec.cli.classic.glove_pipeline import RECORD, UNKNOWN, cut_record
from wordvec.errors import BadValue, file_errors, warn
from wordvec.io.atomic import atomic_write
from wordvec.models.glove.matrix import Cells, even_spans
from wordvec.vectors.subwords.hashing import spell

Parameters = NDArray[np.float64]  # [2, words, size + 1]: words, then contexts; a vector, its bias

_RECORDS_A_CHECK = 1 << 16
_RARE_WORDS = 100  # whose mean is the row of unknown words


class RecordFile:
    """A file of records, mapped. All of it is checked before any is used."""

    def __init__(self, path: str, words: int) -> None:
        with file_errors("read the co-occurrence file", path):
            size = Path(path).stat().st_size
            if not size:
                raise BadValue(f"{path} has no records; give the file that shuffle wrote")
            if size % RECORD.itemsize and not Path(path).is_dir():
                raise cut_record(path, size)
            self._records = np.asarray(np.memmap(path, RECORD, "r"))
        self._skipped = 0
        for start, stop in even_spans(0, len(self), _RECORDS_A_CHECK):
            records = self._records[start:stop]
            ids = np.maximum(records["word"], records["context"])
            if ids.max() > words:
                first = int(np.argmax(ids > words))
                raise BadValue(
                    f"record {start + first + 1:,} of {path} has the id {ids[first]:,}, and the "
                    f"vocabulary has {words:,} words; give the -vocab-file that cooccur was given"
                )
            self._skipped += len(records) - int(np.count_nonzero(_usable(records)))
        unusable = "an id below 1, or a value that is not a positive number"
        if self._skipped == len(self):
            raise BadValue(f"every record of {path} has {unusable}; run cooccur again")
        if self._skipped:
            warn(f"skipping {self._skipped:,} of the records in {path}, which have {unusable}")

    def __len__(self) -> int:
        return len(self._records)

    def cells(self, start: int, stop: int) -> Cells:
        records = self._records[start:stop]
        if self._skipped:
            records = records[_usable(records)]
        return records["word"] - 1, records["context"] - 1, records["value"].copy()


def _usable(records: NDArray[np.void]) -> NDArray[np.bool_]:
    values = records["value"]
    return (records["word"] > 0) & (records["context"] > 0) & (values > 0) & (values < np.inf)


def read_parameters(path: str, words: int, size: int) -> Parameters:
    with file_errors("read", path):
        found, expected = Path(path).stat().st_size, 16 * words * (size + 1)
        if found != expected:
            raise BadValue(
                f"{path} has {found:,} bytes, and {words:,} words of size {size} take "
                f"{expected:,}; give the -vocab-file and -vector-size that it was saved with"
            )
        parameters = np.fromfile(path, "<f8").reshape(2, words, size + 1)
    if not np.isfinite(parameters).all():
        raise BadValue(f"{path} holds NaN or infinity; start from another file")
    return parameters


def write_binary(path: str, parameters: Parameters) -> None:
    with atomic_write(path) as file:
        file.write(parameters.data)


def _columns(parameters: Parameters, model: int) -> NDArray[np.float64]:
    words, contexts = parameters if model == 0 else parameters[..., :-1]
    if model == 1:
        return words
    return words + contexts if model == 2 else np.hstack([words, contexts])


def write_text(
    path: str,
    words: Sequence[str],
    parameters: Parameters,
    model: int = 0,
    *,
    header: bool = False,
    unknown: bool = False,
) -> None:
    """With `unknown`, a last row stands for unknown words, unless the vocabulary has one."""
    parts = [(words[a:b], parameters[:, a:b]) for a, b in even_spans(0, len(words), 1024)]
    if unknown and UNKNOWN not in words:
        rare = parameters[:, -_RARE_WORDS:]
        parts.append(([UNKNOWN], (rare / rare.shape[1]).sum(axis=1, keepdims=True)))
    width = _columns(parameters[:, :1], model).shape[1]
    line = b"%s" + b" %f" * width + b"\n"
    with atomic_write(path) as file:
        if header:
            file.write(b"%d %d\n" % (sum(len(names) for names, _ in parts), width))
        for names, rows in parts:
            for name, row in zip(names, _columns(rows, model).tolist(), strict=True):
                file.write(line % (spell(name), *row))
