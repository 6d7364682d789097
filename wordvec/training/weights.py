"""The one owner of a model's trained numbers."""

from abc import ABC, abstractmethod
from enum import Enum
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from wordvec.base import interrupts
from wordvec.base.locks import Lock, RunLock
from wordvec.base.rows import Matrix, Rows
from wordvec.errors import BadValue
from wordvec.vectors.vocabulary import Vocabulary

Arrays = dict[str, NDArray[Any]]


class Role(Enum):
    """What a matrix is to an example, which decides how a cluster merges it."""

    INPUT = "input"  # its rows are summed into what predicts
    TARGET = "target"  # its rows are what is predicted
    LOCAL = "local"  # an input whose rows each belong to one rank's text


class Weights(ABC):
    """Named matrices with roles. A model's `wv` shares one of them, as the same Rows object.

    Attributes:
        training: held during a run, in which the matrices stay padded and where they are.
        lock: held to change which rows there are, and to read several matrices together.
    """

    _FILE_NAMES: ClassVar[dict[str, str]] = {}  # of the matrices that a file calls otherwise

    def __init__(self) -> None:
        self.matrices: dict[str, Rows] = {}
        self.roles: dict[str, Role] = {}
        self.training = RunLock()
        # The vocabulary, and the list of keys that it had, when the rows were last matched.
        self._vocabulary = Vocabulary()
        self._keys = self._vocabulary.held_keys
        self.lock = Lock()

    def hold(self, name: str, role: Role, rows: Rows) -> None:
        self.roles[name], self.matrices[name] = role, rows

    def padded(self) -> dict[str, Matrix]:
        """The matrices as a kernel trains them. Call it while holding `training`."""
        for rows in self.matrices.values():
            rows.training = self.training
        return {name: rows.padded() for name, rows in self.matrices.items()}

    def arrays(self) -> Arrays:
        """Views of the weights, by their names in a file."""
        return {self._FILE_NAMES.get(name, name): rows.view for name, rows in self.matrices.items()}

    def are_trained(self) -> bool:
        """Targets start as zeros, so this also tells of a model from another program's file."""
        targets = (rows for name, rows in self.matrices.items() if self.roles[name] is Role.TARGET)
        return any(rows.view.any() for rows in targets)

    def vectors_of(self, name: str, words: NDArray[np.integer]) -> Matrix:
        """What these words stand for in a matrix, where a word may be several rows."""
        return self.matrices[name].view[words]

    def by_row(self, name: str, amounts: NDArray[np.float64]) -> NDArray[np.float64]:
        """For each row of a matrix, the sum of the amounts of the words that it belongs to."""
        return amounts

    def shared_arrays(self) -> list[NDArray[Any]]:
        """Writable views, by row, of all that the ranks of a cluster start from together."""
        return list(self.padded().values())

    def assign(self, stored: Arrays) -> None:
        """Copy in the weights of a checkpoint. Call it while holding `training`."""
        self.padded()
        for name, array in self.arrays().items():
            array[...] = stored[name]

    def changed(self) -> None:
        """Call after training, so that what was derived from the matrices is dropped."""
        for rows in self.matrices.values():
            rows.changed()

    def follow(self, vocabulary: Vocabulary) -> None:
        """Keep each word's rows with its key, after `wv` has been reordered or replaced.

        Keys that were renamed where they stand keep their rows.
        """
        with self.lock:
            if vocabulary.held_keys is self._keys:
                return
            order = self._order_in(vocabulary)
            with interrupts.held():
                if order is not None:
                    self._reorder(order)
                self._vocabulary, self._keys = vocabulary, vocabulary.held_keys

    def _order_in(self, vocabulary: Vocabulary) -> NDArray[np.intp] | None:
        """For each row of `vocabulary`, its row so far; or None if no word has moved."""
        places = [vocabulary.row(key) for key in Vocabulary(self._keys).keys]
        is_renamed = vocabulary is self._vocabulary and len(vocabulary) >= len(places)
        moved = [place for row, place in enumerate(places) if place != row]
        if not moved or (is_renamed and not set(moved) - {None}):
            return None
        if None in moved or len(set(places)) < len(places):
            raise BadValue("model.wv has lost words")
        known = np.array(places, np.intp)
        return np.argsort(np.append(known, np.setdiff1d(np.arange(len(vocabulary)), known)))

    @abstractmethod
    def _reorder(self, order: NDArray[np.intp]) -> None:
        """Give word i the rows of word order[i], which is a new word if it is past the last."""
