"""Labels as users give them: one for each text, several for each, or columns of 0 and 1."""

import os
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordvec.errors import BadType, BadValue
from wordvec.models.classifier.classes import Classes, Form, Label, checked_label
from wordvec.models.classifier.label_lists import listed_labels
from wordvec.text.tables.cells import Cell, is_missing
from wordvec.text.tables.frames import is_frame, values_of
from wordvec.text.tables.reading import open_table
from wordvec.text.tables.table import Column

Targets = Any  # scikit-learn's y: a list, an array, a sparse matrix or a data frame

_SEVERAL = list, tuple, set, frozenset, np.ndarray
_FLAGS = {0: False, 1: True} | dict.fromkeys(("0", "0.0", "no", "n", "false", "f"), False)
_FLAGS |= dict.fromkeys(("1", "1.0", "yes", "y", "true", "t", "x"), True)
_MOST_REPEATS = 0.1  # of the rows, in which two columns of labels may hold the same one


class Labels(NamedTuple):
    """Text lines[i] has the class with the number labels[i]. `lines` ascends."""

    classes: Classes  # those that were given, and in what form
    lines: NDArray[np.intp]
    labels: NDArray[np.int32]
    is_given: NDArray[np.bool_]  # for each text; an empty list of labels is given too


@dataclass(frozen=True)
class LabelReader:
    """Finds the classes of labels, among the `known` ones where it can.

    `separator` and `ignore_case` are TextClassifier's `label_separator` and `ignore_label_case`.
    """

    known: Classes = field(default_factory=Classes)
    separator: str | None = None
    ignore_case: bool | None = None
    whole: bool = False  # whether a fraction is refused, as the target of a regression

    def of_y(self, y: Targets) -> Labels:
        """From scikit-learn's `y`, in which no text may lack its entry."""
        labels = replace(self, whole=True).of_targets(y)
        if not labels.is_given.all():
            raise BadValue(
                f"the label of text {labels.is_given.argmin():,} (from 0) is missing",
                "leave out the texts that have none",
            )
        return labels

    def of_targets(self, y: Targets) -> Labels:
        """From a list, an array, a sparse matrix or a data frame."""
        if hasattr(y, "tocoo"):
            return self._of_matrix(y.tocsr(), None, np.ones(y.shape[0], bool))
        if is_frame(y):
            with open_table(y) as table:
                return self.of_columns(table.columns())
        if hasattr(y, "__array__") and not hasattr(y, "to_list") and not hasattr(y, "to_pylist"):
            y = np.asarray(y)
            y = (y[:, 0] if y.shape[1:] == (1,) else y).tolist()
        if isinstance(y, str | bytes | os.PathLike | Mapping) or not isinstance(y, Iterable):
            problem = f"y must have a label for each text, not be {y!r:.60}"
            raise BadType(problem, "or set label_column")
        return self.of_cells(values_of(y))

    def of_columns(self, columns: Mapping[Column, Sequence[Cell]]) -> Labels:
        """From one column of labels, several, or a column of 0 and 1 for each class."""
        if len(columns) == 1:
            return self.of_cells(*columns.values())
        rows = list(zip(*columns.values(), strict=True))
        if any(isinstance(cell, list | dict) for row in rows for cell in row):
            raise BadType("one of several columns of labels holds lists", "give that one alone")
        filled = {cell for row in rows for cell in row} - {None}
        flags = {c: _FLAGS.get(c.strip().lower() if isinstance(c, str) else c) for c in filled}
        if None not in flags.values():
            matrix = np.array([list(map(flags.get, row)) for row in rows], float)
            matrix = matrix.reshape(len(rows), len(columns))
            gaps = np.isnan(matrix) & (False in flags.values())  # or else a gap is the "no"
            if len(partial := np.flatnonzero(gaps.any(axis=1) & ~gaps.all(axis=1))):
                problem = f"text {partial[0]:,} (from 0) has a gap among its columns of labels"
                raise BadValue(problem, "fill it with 0 or 1, or leave out the text")
            names = list(columns) if all(isinstance(n, str | int) for n in columns) else None
            return self._of_matrix(matrix == 1, names, ~gaps.any(axis=1))
        lists = [[cell for cell in row if cell is not None] for row in rows]
        repeats = [row for row in lists if len(set(row)) < len(row)]
        if len(repeats) > _MOST_REPEATS * len(rows):
            raise BadValue(
                f"the columns of labels hold rows such as {repeats[0]!r:.60}, which are neither "
                "0 and 1 nor several labels",
                "give only columns of 0 and 1, or train a classifier for each column",
            )
        return self.of_cells(lists)

    def of_cells(self, cells: Iterable[Cell]) -> Labels:
        """From a label, a list of them, a string that lists them, or a gap, for each text."""
        numbers: dict[Hashable, int] = {}
        try:
            keys = (tuple(cell) if isinstance(cell, _SEVERAL) else cell for cell in cells)
            places = np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.intp)
        except TypeError as error:
            raise BadType(f"a label must be a string or a whole number ({error})") from None
        return self.of_distinct(list(numbers), np.arange(len(places)), places, len(places))

    def of_distinct(
        self, cells: list[Cell], lines: NDArray[np.intp], places: NDArray[np.integer], texts: int
    ) -> Labels:
        """Text lines[i] has the labels of cells[places[i]]. A list of labels is a tuple there."""
        lists, separator = self._listed([cell for cell in cells if isinstance(cell, str)])
        cells = [tuple(lists[cell]) if cell in lists else cell for cell in cells]
        cells = [(() if separator else None) if is_missing(cell) else cell for cell in cells]
        is_given = np.zeros(texts, bool)
        is_given[lines] = np.array([cell is not None for cell in cells], bool)[places]
        if not separator and len(places) == texts and (width := _matrix_width(cells)):
            matrix = np.array([cell or (0,) * width for cell in cells], bool)
            return self._of_matrix(matrix[places], None, is_given)

        rows = [self._labels_in(cell) for cell in cells]
        counts: Counter[Label] = Counter()
        for row, count in zip(rows, np.bincount(places, minlength=len(rows)).tolist(), strict=True):
            counts.update(dict.fromkeys(row, count))
        classes, numbers = self._numbered(counts)
        sizes = np.array(list(map(len, rows)), np.intp)
        flat = np.array([numbers[label] for row in rows for label in row], np.int32)
        taken = sizes[places]
        shifts = np.repeat(np.cumsum(sizes)[places] - np.cumsum(taken), taken)
        lines, labels = np.repeat(lines, taken), flat[np.arange(len(shifts)) + shifts]
        once = np.sort(np.unique(lines * len(numbers) + labels, return_index=True)[1])
        has_lists = len(once) > is_given.sum() or any(isinstance(cell, tuple) for cell in cells)
        form: Form = "lists" if has_lists or separator else "single"
        return Labels(Classes(classes, form, separator), lines[once], labels[once], is_given)

    def of_names(self, names: Iterable[Label]) -> Classes:
        """Classes that are listed without texts. They keep their order, as a matrix's do."""
        labels = [checked_label(name, whole=False) for name in names]
        return Classes(self._numbered(Counter(labels))[0], "matrix")

    def _listed(self, strings: list[str]) -> tuple[dict[str, list[Label]], str | None]:
        """A string that spells a known class is that class, whatever else it may look like."""
        new = [string for string in strings if not self.known.find(string)]
        separator = self.known.separator if self.separator is None else self.separator
        known = list(map(str, self.known.values.values())) if new else []
        return listed_labels(new, separator, known)

    def _labels_in(self, cell: Cell) -> list[Label]:
        given = cell if isinstance(cell, tuple) else () if cell is None else (cell,)
        return sorted({checked_label(label, whole=self.whole) for label in given}, key=str)

    def _numbered(self, counts: Counter[Label]) -> tuple[dict[bytes, Label], dict[Label, int]]:
        """The classes of some labels, and for each label its class's number among those."""
        matched = self.known.matched(counts, self.ignore_case)
        classes = dict(matched.values())
        numbers = {name: number for number, name in enumerate(classes)}
        return classes, {label: numbers[name] for label, (name, _) in matched.items()}

    def _of_matrix(
        self, matrix: Targets, names: Sequence[Label] | None, is_given: NDArray[np.bool_]
    ) -> Labels:
        """Where the columns or the known classes have no names, they are matched by position."""
        width, known = matrix.shape[1], self.known
        is_numbered, is_as_wide = known.are_within(width), len(known.values) == width
        if names is None or (is_numbered and is_as_wide and not any(map(known.find, names))):
            if is_as_wide and (known.form == "matrix" or not is_numbered):
                names = known.ordered()
            elif is_numbered:
                names = list(range(width))
            else:
                problem = f"y has {width:,} columns, but there are {len(known.values):,} classes"
                raise BadValue(problem, "give a data frame, whose columns name their labels")
        if len((classes := self.of_names(names)).values) < width:
            raise BadValue(f"two of the columns {names!r:.200} name one label", "merge them")
        lines, columns = matrix.nonzero()
        return Labels(classes, lines.astype(np.intp), columns.astype(np.int32), is_given)


def _matrix_width(cells: list[Cell]) -> int:
    """If these are rows of 0 and 1, or gaps, the number of their several columns; or else 0."""
    rows = [cell for cell in cells if cell is not None]
    widths = {len(row) if isinstance(row, tuple) and set(row) <= {0, 1} else 0 for row in rows}
    return widths.pop() if len(widths) == 1 and max(widths) > 1 else 0
