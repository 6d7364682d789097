"""Axes from pairs of opposites (Kozlowski, Taddy and Evans, 2019)."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from wordvec.base import cosine
from wordvec.base.keys import Key, key_list
from wordvec.errors import BadValue
from wordvec.evaluate.intervals import Interval, t_interval
from wordvec.evaluate.lexicon import Vectors
from wordvec.evaluate.measures.results import Chart, Dot, Measurement, Row, draw_dots
from wordvec.evaluate.measures.words import MAX_MISSING, Floats, WordVectors, check_kept, some

EXTREMES = 10  # words at each end, where none are named
FEWEST_FOR_INTERVALS = 3  # pairs

Pair = tuple[Key, Key]


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class AxisReport(Measurement):
    """An axis, and words' places on it.

    Attributes
    ----------
    vector : ndarray
        The axis, at length 1. It points towards the first word of each pair.
    places : dict
        Each word's cosine with the axis, highest first.
    intervals : dict
        Each place's 95% interval over the choice of pairs, by the jackknife. It needs 3 pairs.
    agreement : float or None
        The mean cosine between the pairs' differences. Near 0, they form no axis.
    pairs : dict
        Each pair that was used, with its own mean cosine with the others.
    missing : list
        The words, of the pairs or to be placed, that the vectors lack.
    """

    _SUMMARY, _LISTS = ("agreement",), ("missing",)

    vector: Floats
    places: dict[Key, float]
    intervals: dict[Key, Interval]
    agreement: float | None
    pairs: dict[Pair, float | None]
    missing: list[Key]

    def to_dict(self) -> dict[str, Any]:
        """The figures as plain values, for JSON. The table is under "rows"."""
        pairs = [{"pair": list(pair), "agreement": own} for pair, own in self.pairs.items()]
        return super().to_dict() | {"pairs": pairs}

    def _caption(self) -> str:
        text = "Axis from {1} (-) to {0} (+)".format(*next(iter(self.pairs)))
        if self.agreement is not None:
            worst = min(self.pairs, key=lambda pair: self.pairs[pair] or 0)
            text += f"; {len(self.pairs)} pairs agree at {self.agreement:.2f}"
            text += f", {worst[0]}/{worst[1]} least ({self.pairs[worst]:.2f})"
        text += "; 95% intervals over the pairs" * bool(self.intervals)
        return text + f"; missing: {some(self.missing)}" * bool(self.missing)

    def _rows(self) -> list[Row]:
        bounds = {w: {"low": low, "high": high} for w, (low, high) in self.intervals.items()}
        return [{"word": w, "place": at} | bounds.get(w, {}) for w, at in self.places.items()]

    def _draw(self, chart: Chart) -> Any:
        dots = [Dot(word, "", at, self.intervals.get(word)) for word, at in self.places.items()]
        what = "cosine with the axis" + " (95% interval over pairs)" * bool(self.intervals)
        ends = next(iter(self.pairs))[::-1]
        return draw_dots(chart, self._chosen(dots, chart.most), what, ends=ends)


def semantic_axis(
    wv: Vectors,
    pairs: Iterable[Iterable[Key]],
    words: Iterable[Key] | None = None,
    *,
    max_missing: float = MAX_MISSING,
) -> AxisReport:
    """Make an axis from pairs of opposites, and place words on it.

    The axis is the mean difference of the pairs' unit vectors, and a place is a cosine with it.

    Parameters
    ----------
    wv : KeyedVectors
        As for `weat`.
    pairs : list of pairs of words
        Such as ("rich", "poor"). The first of each is at the positive end.
    words : list of words, optional
        The words to place. By default the 10 at each end, among the first 20,000.
    max_missing : float, default 0.2
        Refuse if the vectors lack a word of a larger share of the pairs.

    Examples
    --------
    >>> from wordvec import KeyedVectors
    >>> wv = KeyedVectors.from_arrays(["rich", "poor", "golf"], [[1, 0], [0, 1], [4, 3]])
    >>> round(semantic_axis(wv, [("rich", "poor")], ["golf"]).places["golf"], 2)
    0.14
    """
    space = WordVectors(wv)
    given = _pairs(space, pairs)
    ends = space.units(named := list(dict.fromkeys(word for pair in given for word in pair)))
    kept = [pair for pair in given if set(pair) <= ends.keys()]
    check_kept("pairs", len(kept), [pair for pair in given if pair not in kept], 1, max_missing)
    differences = np.array([ends[high] - ends[low] for high, low in kept])
    if np.linalg.norm(total := differences.sum(axis=0)) < 1e-9:
        raise BadValue("the pairs cancel out", "give each with the same end first")
    axis, count = cosine.unit(total).astype(np.float64), len(kept)
    if words is None:
        words = [word for end in (axis, -axis) for word in space.ranked(end, EXTREMES, named)]
    placed = space.units(listed := space.listed("words", words))
    lost = [word for word in listed if word not in placed]
    check_kept("words", len(placed), lost, 1, max_missing=1)  # each stands alone
    places = {word: float(unit @ axis) for word, unit in placed.items()}

    intervals = {}
    if count >= FEWEST_FOR_INTERVALS:
        without_each = np.array(list(placed.values())) @ cosine.unit(total - differences).T
        errors = without_each.std(axis=1) * np.sqrt(count - 1)
        for (word, place), error in zip(places.items(), errors.tolist(), strict=True):
            intervals[word] = t_interval(place, error, count - 1)
    directions = cosine.unit(differences)
    with_others = np.sum(directions * (directions.sum(axis=0) - directions), axis=1)
    agreements = (with_others / (count - 1)).tolist() if count > 1 else [None]
    return AxisReport(
        vector=axis,
        places=dict(sorted(places.items(), key=lambda item: -item[1])),
        intervals=intervals,
        agreement=float(with_others.mean() / (count - 1)) if count > 1 else None,
        pairs=dict(zip(kept, agreements, strict=True)),
        missing=list(dict.fromkeys([word for word in named if word not in ends] + lost)),
    )


def _pairs(space: WordVectors, pairs: Any) -> list[Pair]:
    if hasattr(pairs, "columns"):  # a data frame, which would yield its columns' names
        pairs = pairs.to_numpy()
    given = key_list("pairs", pairs.items() if isinstance(pairs, Mapping) else pairs)
    found = [space.listed("each of pairs", pair) for pair in given]
    if odd := [pair for pair in found if len(pair) != 2]:
        raise BadValue(f"a pair must be two different words, not {odd[0]!r:.80}", "correct it")
    return list(dict.fromkeys((high, low) for high, low in found))
