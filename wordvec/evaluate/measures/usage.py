"""À la carte vectors (Khodak et al., 2018), and a test of whether groups use a word differently
(Rodriguez, Spirling and Stewart, 2023)."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordvec._native.cooccur import MAX_WINDOW
from wordvec.base import checks, cosine, machine
from wordvec.base.keys import Key, is_key, key_list
from wordvec.errors import BadType, BadValue
from wordvec.evaluate.lexicon import Vectors
from wordvec.evaluate.measures import contexts
from wordvec.evaluate.measures.association import MAX_PERMUTATIONS, TIE
from wordvec.evaluate.measures.documents import Documents
from wordvec.evaluate.measures.results import (
    GREY,
    Chart,
    Dot,
    Measurement,
    Row,
    draw_dots,
    legend_above,
    p_text,
    short,
)
from wordvec.evaluate.measures.words import Floats, MissingWords, WordVectors
from wordvec.io import pictures
from wordvec.text.options import TextOptions
from wordvec.text.reading import Source

NEIGHBOURS = 10
LEAST_COVERAGE = 0.5  # of the text's words, below which text and vectors were split differently
MAX_GROUPS = 1000

Target = Key | Iterable[Key]


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class UsageReport(Measurement):
    """A word as each group uses it. With one group there is no test, and its figures are None.

    Attributes
    ----------
    target : str
    vectors, neighbours : dict
        Each group's vector, and the 10 nearest of the first 20,000 words, with their cosines.
    occurrences, documents : dict
        How often each group has the target, and in how many documents with any known context.
    distance : float or None
        The cosine distance between the groups; for more than two, its mean over their pairs.
    chance : float or None
        Its mean when the documents are dealt to the groups at random. Few occurrences raise it.
    p_value : float or None
        The share of those deals that give at least `distance`.
    permuted : ndarray
        The distance of each deal.
    """

    _SUMMARY = ("target", "distance", "chance", "p_value")

    target: str
    vectors: dict[Any, Floats]
    neighbours: dict[Any, dict[Key, float]]
    occurrences: dict[Any, int]
    documents: dict[Any, int]
    distance: float | None
    chance: float | None
    p_value: float | None
    permuted: Floats

    def _caption(self) -> str:
        if self.p_value is None:
            return f"Usage of {self.target!r}"
        figures = f"distance {self.distance:.3f}, by chance {self.chance:.3f}"
        deals = f"{len(self.permuted):,} permutations of the documents"
        return f"Usage of {self.target!r}: {figures}, {p_text(self.p_value)} ({deals})"

    def _rows(self) -> list[Row]:
        return [
            {"group": name, "occurrences": count, "documents": self.documents[name]}
            | {"neighbours": " ".join(map(str, self.neighbours[name]))}
            for name, count in self.occurrences.items()
        ]

    def _draw(self, chart: Chart) -> Any:
        if self.p_value is None:
            dots = [Dot(word, "", at) for n in self.neighbours.values() for word, at in n.items()]
            return draw_dots(chart, dots[: chart.most], f"cosine with \u201c{self.target}\u201d")
        axes = pictures.axes_for(chart.ax, 6.4, 3.4)
        *_, bars = axes.hist(self.permuted, 40, color=GREY, alpha=0.6)
        line = axes.axvline(self.distance, color=pictures.COLOURS[1], linewidth=2)
        names = ["documents permuted", f"observed, {p_text(self.p_value)}"]
        legend_above(axes, [bars[0], line], names, chart.style)
        groups = list(map(short, self.vectors))
        between = " and ".join(groups) if len(groups) == 2 else f"{len(groups)} groups"
        label = f"cosine distance of \u201c{short(self.target)}\u201d\nbetween {between}"
        axes.set_xlabel(label, **chart.style)
        axes.set(ylabel="permutations", xlim=(0, None))
        return axes


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class ALaCarte(Measurement):
    """Turns the contexts of any word or phrase into a vector. `a_la_carte` makes it.

    Attributes
    ----------
    matrix : ndarray
        A mean of context vectors, times this, is a word's vector.
    window : int
    fit : float
        The mean cosine of a fitted word's vector with what the other words' fit predicts for it.
    coverage : float
        The share of the text's words that have a vector.
    words, counts, cosines : list or ndarray
        The fitted words, how often they occur, and each one's part in `fit`.
    space, documents
        The vectors and the encoded text, for the methods' use.
    """

    _SUMMARY = ("fit", "coverage")

    matrix: Floats
    window: int
    fit: float
    coverage: float
    words: list[Key]
    counts: NDArray[np.int64]
    cosines: Floats
    space: WordVectors
    documents: Documents

    def vector(self, target: Target, corpus: Source = None) -> Floats:
        """The vector of a word or phrase, from all its occurrences.

        Parameters
        ----------
        target : str or list of words
            A string is split as the text is. It need not have a vector of its own.
        corpus : text, optional
            Where to find it; by default, in the text that was fitted.
        """
        return self._mean(self._sums(self._words(target), "the text", corpus)[0])

    def usage(
        self, target: Target, groups: Any = None, *, permutations: int = 9_999, seed: int = 1
    ) -> UsageReport:
        """The vector of a word or phrase in each group, and a permutation test between them.

        Whole documents are permuted, since the occurrences in one are not independent.

        Parameters
        ----------
        target : str or list of words
            As for `vector`.
        groups : dict or list, optional
            {name: text}; or a label for each document of the fitted text. By default that is one.
        permutations : int, default 9999
            How often the documents are dealt out at random.
        seed : int, default 1
            Seeds the deals.
        """
        permutations = checks.integer("permutations", permutations, 1, MAX_PERMUTATIONS)
        random, words = np.random.default_rng(checks.integer("seed", seed, 0)), self._words(target)
        if not isinstance(groups, Mapping):
            groups = {"all": None} if groups is None else self.documents.split(groups)
        checks.integer("the number of groups", len(groups), 1, MAX_GROUPS)
        found = {n: self._sums(words, f"the group {n!r}", text) for n, text in groups.items()}
        vectors = {name: self._mean(sums) for name, (sums, _) in found.items()}
        distance = chance = p_value = None
        permuted = np.empty(0)
        if len(found) > 1:
            parts = [sums[:, :-1] @ self.matrix for sums, _ in found.values()]
            distance, permuted = _distances(parts, permutations, random)
            chance = float(permuted.mean())
            p_value = (int((permuted >= distance - TIE).sum()) + 1) / (permutations + 1)
        return UsageReport(
            target=" ".join(map(str, words)),
            vectors=vectors,
            neighbours={n: self.space.ranked(v, NEIGHBOURS, words) for n, v in vectors.items()},
            occurrences={name: count for name, (_, count) in found.items()},
            documents={name: len(sums) for name, (sums, _) in found.items()},
            distance=distance,
            chance=chance,
            p_value=p_value,
            permuted=permuted,
        )

    def _words(self, target: Any) -> list[Key]:
        if not isinstance(target, str):
            target = [target] if is_key(target) else key_list("target", target)
        if not (words := self.documents.options.split(target)):
            raise BadValue(f"the target {target!r} holds no word", "give a word or a phrase")
        return words

    def _sums(self, words: list[Key], name: str, source: Source) -> tuple[Floats, int]:
        documents = (
            self.documents
            if source is None
            else Documents.read(name, source, self.documents.options)
        )
        sums, count = contexts.target_sums(documents.corpus.encoded, self.space, words, self.window)
        if not len(sums):
            problem = "has no known word around it" if count else "does not occur"
            raise MissingWords(
                f"{' '.join(map(str, words))!r} {problem} in {name}",
                "check its spelling and tokens=, or give more text",
            )
        return sums, count

    def _mean(self, sums: Floats) -> Floats:
        return sums[:, :-1].sum(axis=0) / sums[:, -1].sum() @ self.matrix

    def _caption(self) -> str:
        return (
            f"À la carte, fitted on {len(self.words):,} words with window {self.window}: "
            f"mean cosine {self.fit:.2f} when left out; {self.coverage:.0%} of the text has vectors"
        )

    def _rows(self) -> list[Row]:
        columns = zip(self.words, self.counts.tolist(), self.cosines.tolist(), strict=True)
        return [{"word": word, "count": count, "cosine": own} for word, count, own in columns]

    def _draw(self, chart: Chart) -> Any:
        axes = pictures.axes_for(chart.ax, 6.4, 4)
        looks = {"s": 5, "alpha": 0.3, "linewidths": 0, "rasterized": True}
        axes.scatter(self.counts, self.cosines, color=pictures.COLOURS[0], **looks)
        axes.set(xscale="log", xlabel="occurrences", ylabel="cosine of induced and trained vector")
        return axes


def _distances(
    parts: list[Floats], permutations: int, random: np.random.Generator
) -> tuple[float, Floats]:
    """The groups' mean cosine distance, and the same for each deal. A row is one document's sum."""
    rows, count = np.vstack(parts), len(parts)
    labels = np.repeat(np.arange(count), list(map(len, parts)))

    def distance(deals: NDArray[np.intp]) -> Floats:
        total = sum(cosine.unit((deals == group) @ rows) for group in range(count))
        # The square of a sum of unit vectors is their number, plus the cosines of all their pairs.
        return 1 - (np.square(total).sum(axis=1) - count) / (count * (count - 1))

    blocks = cosine.row_blocks(permutations, max(rows.shape))
    deals = (random.permuted(np.tile(labels, (b.stop - b.start, 1)), axis=1) for b in blocks)
    return float(distance(labels[None])[0]), np.concatenate(list(map(distance, deals)))


def a_la_carte(
    wv: Vectors,
    corpus: Source,
    *,
    window: int = 5,
    min_count: int = 20,
    workers: int | None = None,
    progress: bool = False,
    **text_options: Any,
) -> ALaCarte:
    """Learn to make vectors from contexts: for rare words, phrases, or a word in one group's use.

    It regresses each frequent word's vector on the mean of the vectors around it, weighted by the
    log of its count. Nothing is trained or aligned.

    Parameters
    ----------
    wv : KeyedVectors
        Or a model, whose way of splitting text is then the default. It may come from other text.
    corpus : text
        Documents: the lines of a file or a list, the rows of a table, or the files of a folder.
    window : int, default 5
        Words of context on each side.
    min_count : int, default 20
        Fit on the words that occur so often.
    workers : int, optional
        Threads; by default all usable cores.
    progress : bool, default False
        Show progress bars.
    **text_options
        `tokens`, `encoding`, `errors`, `column` and `phrases`, as for `Word2Vec`.
    """
    window, workers = checks.integer("window", window, 1, MAX_WINDOW), machine.worker_count(workers)
    min_count, space = checks.integer("min_count", min_count, 2), WordVectors(wv)
    own = getattr(wv, "text_options", TextOptions())
    if unknown := text_options.keys() - vars(own).keys():
        raise BadType(f"a_la_carte takes no {min(unknown)}=", "leave it out")
    options = replace(TextOptions(own.tokens, phrases=own.phrases), **text_options)
    documents = Documents.read("the text", corpus, options, workers=workers, progress=progress)
    rows = (text := documents.corpus.encoded).lookup(space.keys)
    counts = text.counts[rows >= 0]
    if (coverage := int(counts.sum()) / text.total_words) < LEAST_COVERAGE:
        raise BadValue(
            f"only {coverage:.0%} of the text's words have a vector",
            "split it as the vectors' own text was, with tokens= (--tokens)",
        )
    count = max(int((counts >= min_count).sum()), 1)
    sums = contexts.frequent_sums(text, rows, space, count, window, workers, progress)
    if len(used := np.flatnonzero(sums[:, -1])) < 2 * space.size:
        raise BadValue(
            f"too few words to fit: {len(used):,} with a vector occur min_count={min_count} times, "
            f"and vectors of size {space.size} need {2 * space.size:,}",
            "lower min_count, or give more text",
        )
    if not np.isfinite(sums).all():
        raise BadValue("a vector holds NaN or infinity", "remove it, or train again")
    fitted = rows[rows >= 0][used].astype(np.intp)
    means, targets = sums[used, :-1] / sums[used, -1:], space.take(fitted).astype(np.float64)
    matrix, left_out = _regression(means, targets, np.log(counts[used]))
    cosines = np.sum(cosine.unit(left_out) * cosine.unit(targets), axis=1)
    return ALaCarte(
        matrix=matrix,
        window=window,
        fit=float(cosines.mean()),
        coverage=coverage,
        words=[space.keys[row] for row in fitted],
        counts=counts[used],
        cosines=cosines,
        space=space,
        documents=documents,
    )


def _regression(inputs: Floats, targets: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Weighted least squares, and each row as the fit without it predicts it."""
    weighted = inputs * weights[:, None]
    solved = weighted @ np.linalg.pinv(inputs.T @ weighted, hermitian=True)
    matrix, leverage = solved.T @ targets, np.sum(solved * inputs, axis=1, keepdims=True)
    return matrix, targets - (targets - inputs @ matrix) / np.maximum(1 - leverage, TIE)
