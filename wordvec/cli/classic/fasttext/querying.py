"""The commands that read a model. Each answer is flushed, so a program can converse with them."""

import math
import sys
from collections.abc import Iterator
from itertools import islice

from wordvec.base import checks
from wordvec.base.cosine import row_blocks
from wordvec.base.rows import Rows
from wordvec.cli.classic.flags import converted, literal_path
from wordvec.errors import BadValue
from wordvec.fasttext import printing, reading
from wordvec.fasttext.queries import Queries
from wordvec.models.classifier.meter import Meter
from wordvec.models.classifier.model import LABEL_PREFIX, Predictions
from wordvec.models.classifier.texts import Texts
from wordvec.vectors.subwords import binary
from wordvec.vectors.subwords.hashing import spell

_BLOCKS_A_CALL = 7  # a call hashes each word's n-grams once, so a longer one costs less a word
_DUMPED = {"ova": "one-vs-all", "skipgram": "sg", "supervised": "sup"}


def _open(model: str) -> Queries:
    return Queries(binary.read(literal_path(model)), LABEL_PREFIX.encode())


def _write(text: bytes) -> None:
    sys.stdout.buffer.write(text)
    sys.stdout.buffer.flush()


def _limits(k: str, threshold: str) -> tuple[int, float]:
    return converted("K", k, int), converted("THRESHOLD", threshold, float)


def _lines(answers: Predictions, names: list[bytes], with_probabilities: bool) -> Iterator[bytes]:
    if answers.labels.shape[1] == 1 and not with_probabilities:
        yield from map([*names, b""].__getitem__, answers.labels[:, 0].tolist())
        return
    for labels, chances in zip(
        answers.labels.tolist(), answers.probabilities.tolist(), strict=True
    ):
        found = [(names[n], chance) for n, chance in zip(labels, chances, strict=True) if n >= 0]
        yield b" ".join([b"%s %g" % one if with_probabilities else one[0] for one in found])


def _predict(model: str, file: str, k: int, threshold: float, with_probabilities: bool) -> None:
    queries = _open(model)
    classifier, workers = queries.classifier, queries.workers
    classifier.top(k)  # refuse it before waiting for a line
    blocks, together = reading.lines_in(literal_path(file)), 1 if file == "-" else _BLOCKS_A_CALL
    while block := b"".join(islice(blocks, together)):
        texts = Texts.of_lines(block)
        for answers in classifier.predict(texts, k, threshold, workers, like_fasttext=True):
            _write(b"\n".join([*_lines(answers, classifier.labels, with_probabilities), b""]))


def predict(model: str, file: str, k: str = "1", threshold: str = "0") -> None:
    _predict(model, file, *_limits(k, threshold), with_probabilities=False)


def predict_prob(model: str, file: str, k: str = "1", threshold: str = "0") -> None:
    _predict(model, file, *_limits(k, threshold), with_probabilities=True)


def _write_totals(meter: Meter, k: int, style: str) -> None:
    counts = meter.counts()
    scores = f"P@{k}\t{counts.precision:{style}}\nR@{k}\t{counts.recall:{style}}\n"
    _write(f"N\t{meter.examples}\n{scores}".encode())


def test(model: str, file: str, k: str = "1", threshold: str = "0") -> None:
    _write_totals(_open(model).measure(literal_path(file), *_limits(k, threshold)), int(k), ".3g")


def test_label(model: str, file: str, k: str = "1", threshold: str = "0") -> None:
    meter = (queries := _open(model)).measure(literal_path(file), *_limits(k, threshold))
    for number, label in enumerate(queries.file.labels):
        counts = meter.counts(number)
        scores = counts.f1, counts.precision, counts.recall
        shown = (b"--------" if math.isnan(score) else b"%f" % score for score in scores)
        _write(b"F1-Score : %s  Precision : %s  Recall : %s   %s\n" % (*shown, label))
    _write_totals(meter, int(k), ".3f")


def print_word_vectors(model: str) -> None:
    queries = _open(model)
    for lines in reading.lines_in("-"):
        words = lines.split()
        for block in row_blocks(len(words), queries.file.header.dim):
            _write(printing.named(words[block], queries.word_vectors(words[block])))


def print_sentence_vectors(model: str) -> None:
    queries = _open(model)
    for lines in reading.lines_in("-"):
        _write(printing.numbers(queries.sentence_vectors(lines)))


def print_ngrams(model: str, word: str) -> None:
    ngrams, rows = (queries := _open(model)).subwords(spell(word))
    _write(printing.named(ngrams, queries.input_rows(rows)))


def _converse(queries: Queries, prompt: bytes, length: int, k: str) -> None:
    count, words = checks.integer("K", converted("K", k, int), 0), []
    _write(prompt)
    for word in (word for lines in reading.lines_in("-") for word in lines.split()):
        words.append(word)
        if len(words) == length:
            found, words = queries.neighbours(words, count), []
            _write(b"".join(b"%s %g\n" % (near, score) for score, near in found) + prompt)


def nn(model: str, k: str = "10") -> None:
    _converse(_open(model), b"Query word? ", 1, k)


def analogies(model: str, k: str = "10") -> None:
    _write(b"Loading model %s\n" % spell(model))
    _converse(_open(model), b"Query triplet (A - B + C)? ", 3, k)


def dump(model: str, part: str) -> None:
    checks.choice("the part to dump", part, ("args", "dict", "input", "output"))
    file = _open(model).file
    if part == "args":
        header = file.header._asdict() | {"t": f"{file.header.t:g}"}
        _write(
            "".join(f"{n} {_DUMPED.get(value, value)}\n" for n, value in header.items()).encode()
        )
    elif part == "dict":
        entries = [*file.words.unpack(), *file.labels]
        counts = [*file.word_counts.tolist(), *file.label_counts.tolist()]
        kinds = [b"word"] * file.inputs.words + [b"label"] * len(file.labels)
        lines = map(b"%s %d %s\n".__mod__, zip(entries, counts, kinds, strict=True))
        _write(b"%d\n" % len(entries) + b"".join(lines))
    elif isinstance(file.inputs.matrix, Rows) and isinstance(file.outputs, Rows):
        matrix = (file.inputs.matrix if part == "input" else file.outputs).view
        _write(b"%d %d\n" % matrix.shape)
        for block in row_blocks(*matrix.shape):
            _write(printing.numbers(matrix[block], 6).replace(b" \n", b"\n"))
    else:
        raise BadValue("the matrices of a quantised model cannot be dumped", "give its .bin file")
