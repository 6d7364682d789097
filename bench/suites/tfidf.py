"""TF-IDF of the corpus's lines, against scikit-learn's TfidfVectorizer."""

from itertools import islice
from pathlib import Path
from typing import Any

from bench import Case, Context, Trial, function, program, python
from bench.cases import Figures

LONGEST_LINE = 100_000  # words; text8 is one line, and is cut into documents
PIECE = 1_000
BIGRAM_LINES = 40_000

OURS = """
from wordvec import Tfidf
model = Tfidf(tokens="sklearn", workers={workers}, **{options})
matrix = model.fit_transform(sys.argv[1])
"""
THEIRS = """
from sklearn.feature_extraction.text import TfidfVectorizer
model = TfidfVectorizer(**{options})
matrix = model.fit_transform(open(sys.argv[1], encoding="utf-8"))
"""
SAVE = """
from scipy.sparse import save_npz
save_npz("matrix.npz", matrix, compressed=False)
with open("terms.txt", "w", encoding="utf-8") as file:
    file.write("\\n".join(model.get_feature_names_out()))
"""


def documents_file(context: Context, most: int | None = None) -> tuple[Path, int]:
    """A file with a document on each line, and how many words it has."""
    path, total = context.scratch / f"documents-{most or 'all'}.txt", 0
    with context.corpus.open("rb") as source, path.open("wb") as target:
        pieces = (
            words[start : start + step]
            for words in map(bytes.split, source)
            for step in [PIECE if len(words) > LONGEST_LINE else LONGEST_LINE]
            for start in range(0, len(words), step)
        )
        for piece in islice(pieces, most):
            target.write(b" ".join(piece) + b"\n")
            total += len(piece)
    return path, total


class _Comparison:
    """Holds wordvec's result, which comes first in each round, to compare the peer's with."""

    def keep(self, terms: list[str], matrix: Any) -> Figures:
        self.terms, self.matrix = terms, matrix
        return _sizes(matrix)

    def compare(self, terms: list[str], matrix: Any) -> Figures:
        if terms != self.terms or matrix.shape != self.matrix.shape:
            raise AssertionError("wordvec's rows or columns are not scikit-learn's")
        largest = float(abs(matrix - self.matrix).max())
        if not largest <= 1e-6:
            raise AssertionError(f"wordvec's matrix differs from scikit-learn's by {largest}")
        return {**_sizes(matrix), "Largest difference from wordvec, 1e-15": largest * 1e15}


def _sizes(matrix: Any) -> Figures:
    return {"Terms": matrix.shape[1], "Non-zeros": matrix.nnz}


def _saved(trial: Trial) -> tuple[list[str], Any]:
    from scipy.sparse import load_npz

    terms = (trial.folder / "terms.txt").read_text("utf-8").split("\n")
    return terms, load_npz(trial.folder / "matrix.npz")


def _whole_process(context: Context, title: str, lines: int | None, **options: Any) -> Case:
    path, words = documents_file(context, lines)
    results = _Comparison()

    def command(fit: str) -> list[object]:
        code = fit.format(workers=context.workers, options=options)
        return python(f"import sys{code}{SAVE}", path)

    contenders = [
        program("wordvec", lambda _: command(OURS), score=lambda t: results.keep(*_saved(t)))
    ]
    if context.package("scikit-learn"):
        contenders.append(
            program(
                "scikit-learn",
                lambda _: command(THEIRS),
                score=lambda trial: results.compare(*_saved(trial)),
                peer=True,
            )
        )
    settings = "Whole process, from a file of lines to a saved matrix and its terms."
    return Case(title, contenders, work=words, settings=f"{settings} scikit-learn has one thread.")


def lines(context: Context) -> Case:
    return _whole_process(context, "TF-IDF of the corpus's lines", None)


def bigrams(context: Context) -> Case:
    title = f"TF-IDF of words and bigrams with min_df=2, on the first {BIGRAM_LINES:,} lines"
    return _whole_process(context, title, BIGRAM_LINES, ngram_range=(1, 2), min_df=2)


def strings(context: Context) -> Case:
    from wordvec import Tfidf

    path, words = documents_file(context)
    results = _Comparison()

    def contender(name: str, make: Any, score: Any, peer: bool = False) -> Any:
        return function(
            name,
            lambda documents: (model := make(), model.fit_transform(documents)),
            setup=lambda _: path.read_text("utf-8").split("\n")[:-1],
            score=lambda done: score(done[0].get_feature_names_out().tolist(), done[1]),
            peer=peer,
        )

    contenders = [
        contender("wordvec", lambda: Tfidf(tokens="sklearn", workers=context.workers), results.keep)
    ]
    if context.package("scikit-learn"):
        from sklearn.feature_extraction.text import TfidfVectorizer

        contenders.append(contender("scikit-learn", TfidfVectorizer, results.compare, peer=True))
    settings = "The call to fit_transform alone. scikit-learn has one thread."
    return Case("TF-IDF of a list of strings", contenders, work=words, settings=settings)


CASES = {"lines": lines, "strings": strings, "bigrams": bigrams}
