"""What fastText asks of a model, with words as bytes. The module and the command share it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wordvec.base import checks, cosine, machine
from wordvec.base.keys import pack
from wordvec.base.locks import cached_property
from wordvec.base.rows import Matrix
from wordvec.fasttext import reading, supervised
from wordvec.io.paths import StrPath
from wordvec.models.classifier.meter import Meter
from wordvec.models.classifier.model import Classifier
from wordvec.models.classifier.texts import Texts
from wordvec.vectors.keyed import KeyedVectors
from wordvec.vectors.search.neighbours import best
from wordvec.vectors.subword_files import parts_of
from wordvec.vectors.subwords.binary import ModelFile
from wordvec.vectors.subwords.hashing import spell


class Queries:
    """Rows are numbered as in a file: the words, then the buckets. Nothing is built before use."""

    def __init__(self, file: ModelFile, prefix: bytes) -> None:
        self.file, self.prefix, self.workers = file, prefix, machine.usable_cores()

    @cached_property
    def classifier(self) -> Classifier:
        return Classifier(self.file, self.prefix)

    @cached_property
    def wv(self) -> KeyedVectors:
        return KeyedVectors.from_parts(*parts_of(self.file))

    def word_id(self, word: bytes) -> int:
        row = self.wv.vocabulary.row(word.decode("utf-8", "surrogateescape"))
        return -1 if row is None else row

    def word_vectors(self, words: Sequence[bytes]) -> Matrix:
        return self.file.inputs.compose(pack(words), list(map(self.word_id, words)))

    def sentence_vectors(self, lines: bytes) -> Matrix:
        """A row for each line."""
        if self.file.header.model == "supervised":
            return self.classifier.text_vectors(Texts.of_lines(lines), self.workers)
        means = []
        for line in lines.removesuffix(b"\n").split(b"\n"):
            units = cosine.unit(self.word_vectors(line.split()))
            means.append(units.sum(axis=0) / max(int(units.any(axis=1).sum()), 1))
        return np.array(means, np.float32)

    def subwords(self, word: bytes) -> tuple[list[bytes], NDArray[np.int64]]:
        """The word itself, if it has a row, and its n-grams; and their rows."""
        inputs, own = self.file.inputs, self.word_id(word)
        rows = inputs.rows_of(pack([word]), [own])[1].astype(np.int64)
        rows = (rows - inputs.layout().first_word) % len(inputs.matrix)
        return [word] * (own >= 0) + inputs.hashing.ngrams(word), rows

    def input_rows(self, rows: NDArray[np.int64]) -> Matrix:
        layout = self.file.inputs.layout()
        return layout.matrix[(rows + layout.first_word) % len(layout.matrix)]

    def neighbours(self, words: Sequence[bytes], k: int) -> list[tuple[float, bytes]]:
        """The nearest to one word, or to A - B + C of three. Those words are left out."""
        k, units = checks.integer("k", k, 0), cosine.unit(self.word_vectors(words))
        query = cosine.unit(units[::2].sum(axis=0) - units[1::2].sum(axis=0))
        scores = self.wv.storage.cosines(query, slice(len(self.wv)))
        rows = best(scores, k + len(words)).tolist()
        found = [(float(scores[row]), spell(self.wv.vocabulary[row])) for row in rows]
        return [(score, word) for score, word in found if word not in words][:k]

    def measure(self, path: StrPath, k: int, threshold: float) -> Meter:
        """The classifier's predictions, against the labels in a file."""
        model = self.classifier
        examples = reading.labelled(path, model.prefix, self.workers, model.labels)
        return supervised.meter(model, examples, k, threshold, self.workers)
