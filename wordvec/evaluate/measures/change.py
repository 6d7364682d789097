"""Change of meaning (Hamilton, Leskovec and Jurafsky, 2016), against a shuffled control
(Dubossarsky, Weinshall and Grossman, 2017)."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordvec._native import text as native
from wordvec.base import checks, procrustes
from wordvec.base.arrays import Indices
from wordvec.base.keys import Key
from wordvec.base.progress import progress_bar
from wordvec.errors import BadValue
from wordvec.evaluate.intervals import Z
from wordvec.evaluate.measures.documents import MAX_MODELS, Documents, Trainer
from wordvec.evaluate.measures.results import (
    GREY,
    SHOWN_ROWS,
    Chart,
    Dot,
    Measurement,
    Row,
    draw_dots,
)
from wordvec.evaluate.measures.words import Floats, WordVectors, check_kept, given_words, some
from wordvec.io.pictures import COLOURS
from wordvec.text.corpus.corpus import Corpus
from wordvec.text.corpus.encoded import EncodedText
from wordvec.text.reading import Source

LEVEL = 0.05
CONTROLS = 19  # the fewest with which a p-value can reach LEVEL
NEIGHBOURS = 3


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class ChangeReport(Measurement):
    """Words ranked by change of meaning: the significant ones first, then by `change`.

    Attributes
    ----------
    changed : list or None
        The words with a p-value of at most 0.05. None if there are too few controls to tell.
    words : list
        All that were compared, in the order of the arrays below.
    distance, control, change : ndarray
        Each word's cosine distance between the corpora; its usual distance between shuffled
        corpora, at its counts in the real ones; and the first less the second.
    control_range : ndarray
        Two columns, between which 95% of a word's control distances fall.
    p_values : ndarray
        Adjusted for all the words: where nothing changed, any is 0.05 or less in 1 study of 20.
    counts : ndarray
        Two columns: each word's count before and after.
    neighbours : list
        Two lists, before and after, with the three nearest words of each of the first 20.
    controls : int
    models : tuple
        The models of the two corpora.
    missing : list
        Those of the listed words that were too rare in some model.
    """

    _SUMMARY, _LISTS, _DRAWN_ROWS = ("controls",), ("changed", "missing"), SHOWN_ROWS

    changed: list[Key] | None
    words: list[Key]
    distance: Floats
    control: Floats
    change: Floats
    control_range: Floats
    p_values: Floats
    counts: Indices
    controls: int
    models: tuple[Any, Any]
    missing: list[Key]
    neighbours: list[list[str]]

    def _chosen(self, rows: list[Any], most: int) -> list[Any]:
        return rows[:most]

    def _caption(self) -> str:
        found = f"a test needs {CONTROLS}"
        if self.changed is not None:
            found = f"{len(self.changed):,} of {len(self.words):,} words changed (p <= {LEVEL})"
        lost = f"; too rare: {some(self.missing)}" * bool(self.missing)
        return f"Change of meaning against {self.controls} shuffled controls: {found}{lost}"

    def _rows(self) -> list[Row]:
        blank = [None] * (len(self.words) - len(self.neighbours[0]))
        columns: dict[str, list[Any]] = {
            "word": self.words,
            "change": self.change.tolist(),
            "distance": self.distance.tolist(),
            "control": self.control.tolist(),
            "p_value": self.p_values.tolist(),
            "count_before": self.counts[:, 0].tolist(),
            "count_after": self.counts[:, 1].tolist(),
            "near_before": self.neighbours[0] + blank,
            "near_after": self.neighbours[1] + blank,
        }
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def _draw(self, chart: Chart) -> Any:
        control, found = "shuffled control (95% range)", f"observed, p \u2264 {LEVEL}"
        other, dots = "observed" if self.changed is None else f"observed, p > {LEVEL}", []
        for at, word in enumerate(self.words[: chart.most]):
            dots.append(Dot(word, control, self.control[at], tuple(self.control_range[at])))
            dots.append(
                Dot(word, found if self.p_values[at] <= LEVEL else other, self.distance[at])
            )
        colours: dict[object, str] = {control: GREY, found: COLOURS[1], other: COLOURS[0]}
        axes = draw_dots(chart, dots, "cosine distance between the two corpora", colours)
        axes.set_xlim(left=0)
        return axes


def semantic_change(
    before: Source,
    after: Source,
    model: Any,
    *,
    words: Iterable[Key] | None = None,
    controls: int = CONTROLS,
    seed: int | None = None,
    progress: bool = False,
) -> ChangeReport:
    """Rank words by how far their meaning differs between two corpora, beyond chance.

    It trains on each, aligns the vectors by orthogonal Procrustes, and takes each word's cosine
    distance. Each control does the same with the documents shuffled between the corpora.

    Parameters
    ----------
    before, after : text
        Documents: the lines of a file or a list, the rows of a table, or the files of a folder.
    model : model or function
        As for `bootstrap`. A function gives vectors, or a model that has them as `wv`.
    words : list of words, optional
        Test only these, which finds smaller changes. By default, all that every model has.
    controls : int, default 19
        Each trains two more models. With fewer, words are ranked but none can be significant.
    seed : int, optional
        Seeds the shuffles and the models; by default the model's.
    progress : bool, default False
        Show progress bars.
    """
    controls, trainer = checks.integer("controls", controls, 2, MAX_MODELS), Trainer(model, seed)
    listed = None if words is None else given_words("words", words)
    first = trainer.read("the first corpus", before, progress)
    both = Documents.joined([first, trainer.read("the second corpus", after, progress)])
    keys, splits = both.corpus.encoded.keys(), []
    sides = [both.filled[: len(first.filled)], both.filled[len(first.filled) :]]
    with progress_bar(progress, "training", 2 * (controls + 1), "models") as bar:
        for control in range(controls + 1):
            if control:
                sides = _shuffled(both, first.corpus.total_words, trainer.random)
            corpora = [both.take(trainer.random.permutation(side)) for side in sides]
            pair = tuple(map(trainer.train, corpora))
            splits.append(_compared(both.corpus, corpora, list(map(WordVectors, pair))))
            if not control:
                models, spaces = pair, list(map(WordVectors, pair))
                if listed is not None:
                    found = spaces[0].units(listed := spaces[0].listed("words", listed))
                    lost = [word for word in listed if word not in found]
                    check_kept("words", len(found), lost, 1, max_missing=1)
            bar.update(2)

    ids = reduce(np.intersect1d, [shared for shared, _, _ in splits])
    if not len(ids):
        raise BadValue("no word is in all of the models", "lower min_count, or give more documents")
    distances = np.array([own[np.searchsorted(shared, ids)] for shared, own, _ in splits])
    counts = np.array([own[np.searchsorted(shared, ids)] for shared, _, own in splits])
    scores, floor = _standardised(distances, counts)
    names = [keys[index] for index in ids]
    missing = [word for word in listed or () if word not in names]
    tested = np.flatnonzero([listed is None or word in listed for word in names])
    check_kept("words", len(tested), missing, 1, max_missing=1)
    # Westfall and Young: how many of the splits have any word that stands out as much.
    largest = scores[1:, tested].max(axis=1, keepdims=True)
    p_values = (1 + (largest >= scores[0]).sum(axis=0)) / (controls + 1)
    change = distances[0] - floor[:, 0]
    order = tested[np.lexsort((-change[tested], p_values[tested] > LEVEL))]
    ranked = [names[at] for at in order]
    return ChangeReport(
        changed=ranked[: (p_values[order] <= LEVEL).sum()] if controls >= CONTROLS else None,
        words=ranked,
        distance=distances[0, order],
        control=floor[order, 0],
        change=change[order],
        control_range=floor[order, 1:],
        p_values=p_values[order],
        counts=counts[0, order],
        controls=controls,
        models=(models[0], models[1]),
        missing=missing,
        neighbours=[[_near(space, word) for word in ranked[:SHOWN_ROWS]] for space in spaces],
    )


def _shuffled(both: Documents, first_words: int, random: np.random.Generator) -> list[Indices]:
    """The documents dealt at random, so that each side has about as many words as it had."""
    order = random.permutation(both.filled)
    cut = np.abs(np.cumsum(both.lengths[order])[:-1] - first_words).argmin() + 1
    return [order[:cut], order[cut:]]


def _compared(
    whole: Corpus, corpora: list[Corpus], spaces: list[WordVectors]
) -> tuple[Indices, NDArray[Any], Indices]:
    """The words that both sides have, as ids of the whole; their distances; and their counts."""
    if (size := spaces[0].size) != spaces[1].size:
        raise BadValue(
            f"cannot compare vectors of size {size} with vectors of size {spaces[1].size}",
            "train both with one vector_size",
        )
    text = whole.encoded
    rows = np.column_stack([text.lookup(space.keys) for space in spaces])
    counts = np.column_stack([_counts_in(text, corpus.encoded) for corpus in corpora])
    if len(ids := np.flatnonzero((rows >= 0).all(axis=1) & counts.all(axis=1))) <= size:
        raise BadValue(
            f"too few words to align: the models share {len(ids):,}, and their size is {size}",
            "lower vector_size or min_count, or give more text",
        )
    ours, theirs = (s.take(rows[ids, side].astype(np.intp)) for side, s in enumerate(spaces))
    pairs = np.tile(np.arange(len(ids))[:, None], 2)
    rotated = ours @ procrustes.rotation(ours, theirs, pairs)
    return ids, procrustes.paired_distances(rotated, theirs, pairs), counts[ids]


def _counts_in(whole: EncodedText, part: EncodedText) -> Indices:
    """How often the part has each word of the whole."""
    table, counts = native.Encoder(False), np.zeros(len(whole.counts), np.intp)
    table.intern(*whole.words)
    counts[table.intern(*part.words)] = part.counts
    return counts


def _standardised(distances: Floats, counts: Indices) -> tuple[Floats, Floats]:
    """How far each word stands out in each split, the real one first; and, in three columns, the
    usual, low and high distance that the controls give for the real one.

    A word moves further if it is rare, or much rarer on one side, and shuffling evens its counts
    out. So the trend with both is taken out, or a change of frequency would pass for one of
    meaning. Every split is scored alike, against all the others, as a permutation test needs.
    """
    logs, others = np.log(np.maximum(distances, 1e-9)), len(distances) - 1
    rarity, shares = np.log((1 / counts).sum(axis=2)), counts / counts.sum(axis=1, keepdims=True)
    powers = (rarity - rarity.mean())[..., None] ** np.arange(4)
    terms = np.dstack([powers, powers[..., :2] * np.abs(np.diff(np.log(shares)))])
    usual = terms @ np.linalg.lstsq(terms.reshape(logs.size, -1), logs.ravel(), rcond=None)[0]
    usual += np.median(logs - usual, axis=0)
    ratios = np.exp((logs - usual) / 2)  # of the chords, which are nearer normal than cosines
    means = (ratios.sum(axis=0) - ratios) / others
    variances = ((ratios**2).sum(axis=0) - ratios**2 - others * means**2) / (others - 1)
    # A few controls give a word's variance only roughly, so it is averaged with the usual one.
    variances = (variances + np.median(variances, axis=1, keepdims=True)) / 2
    spreads = np.sqrt(np.maximum(variances, 1e-12))
    band = (means[0, :, None] + Z * spreads[0, :, None] * [0, -1, 1]).clip(0)
    return (ratios - means) / spreads, np.exp(usual[0, :, None]) * band**2


def _near(space: WordVectors, word: Key) -> str:
    vector = space.units([word]).get(word)
    return "" if vector is None else " ".join(map(str, space.ranked(vector, NEIGHBOURS, [word])))
