"""The word embedding association test (Caliskan, Bryson and Narayanan, 2017)."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from wordvec.base import checks
from wordvec.base.cosine import row_blocks
from wordvec.base.keys import Key
from wordvec.errors import BadValue
from wordvec.evaluate.lexicon import Vectors
from wordvec.evaluate.measures.results import Chart, Dot, Measurement, Row, draw_dots, p_text
from wordvec.evaluate.measures.words import (
    MAX_MISSING,
    Floats,
    WordVectors,
    check_kept,
    lost_text,
    some,
)
from wordvec.io.pictures import COLOURS

MAX_PERMUTATIONS = 10_000_000
TIE = 1e-12  # sums that differ by less are equal but for rounding


@dataclass(frozen=True, kw_only=True, repr=False)
class WeatReport(Measurement):
    """How much more the words `x` than the words `y` lean towards `a` rather than `b`.

    Attributes
    ----------
    effect_size : float
        The difference of the two lists' mean associations, in standard deviations (with n - 1).
    p_value : float
        One-sided: the share of the splits of all target words that favour x at least as much.
    permutations : int
        How many splits were counted.
    exact : bool
        Whether those are all there are.
    associations : dict
        Under "x" and "y", each word's mean cosine with `a` less its mean cosine with `b`.
    words, missing : dict
        Under "x", "y", "a" and "b", the words that were used, and those that the vectors lack.
    """

    _SUMMARY = ("effect_size", "p_value", "permutations", "exact")
    _LISTS = ("words", "missing")

    effect_size: float
    p_value: float
    permutations: int
    exact: bool
    associations: dict[str, dict[Key, float]]
    words: dict[str, list[Key]]
    missing: dict[str, list[Key]]

    def _caption(self) -> str:
        splits = f"{'all ' * self.exact}{self.permutations:,} splits"
        sizes = ", ".join(f"{name} {len(words)}" for name, words in self.words.items())
        figures = f"{self.effect_size:.2f}, {p_text(self.p_value)} ({splits})"
        return f"WEAT effect size {figures}; words in {sizes}{lost_text(self.missing)}"

    def _rows(self) -> list[Row]:
        rows = [
            {"word": word, "list": name, "association": value}
            for name, values in self.associations.items()
            for word, value in values.items()
        ]
        return sorted(rows, key=lambda row: -row["association"])

    def _draw(self, chart: Chart) -> Any:
        names = {name: _first_few(words) for name, words in self.words.items()}
        rows = self._chosen(self._rows(), chart.most)
        dots = [Dot(row["word"], f"{row['list']}: {names[row['list']]}", row["association"])
                for row in rows]  # fmt: skip
        colours: dict[object, str] = {f"{n}: {names[n]}": COLOURS[at] for at, n in enumerate("xy")}
        ends = names["b"], names["a"]
        axes = draw_dots(chart, dots, "difference of mean cosines", colours, ends)
        for values, colour in zip(self.associations.values(), COLOURS, strict=False):
            axes.axvline(np.mean(list(values.values())), color=colour, linewidth=0.8, dashes=(4, 3))
        figures = f"effect size {self.effect_size:.2f}\n{p_text(self.p_value)}"
        axes.text(0.99, 0.02, figures, transform=axes.transAxes, ha="right", va="bottom", size=9)
        return axes


def _first_few(words: list[Key]) -> str:
    count = 2 if len(", ".join(map(str, words[:2]))) <= 22 else 1  # so that it fits a legend
    return ", ".join([*map(str, words[:count]), *"\u2026" * (len(words) > count)])


def weat(
    wv: Vectors,
    x: Iterable[Key],
    y: Iterable[Key],
    a: Iterable[Key],
    b: Iterable[Key],
    *,
    permutations: int = 200_000,
    max_missing: float = MAX_MISSING,
    seed: int = 1,
) -> WeatReport:
    """Test whether the words `x` lean towards `a`, and the words `y` towards `b`.

    The p-value takes the vectors as fixed. For how the result depends on the text, use `bootstrap`.

    Parameters
    ----------
    wv : KeyedVectors
        Or a model, or anything with `index_to_key` and `vectors`. If its words are all in lower
        case, the lists' letter case is ignored.
    x, y : list of words
        The targets, at least two each.
    a, b : list of words
        The attributes.
    permutations : int, default 200000
        If the targets can be split in no more ways, all are counted. Otherwise so many are drawn.
    max_missing : float, default 0.2
        Refuse a list of which the vectors lack a larger share.
    seed : int, default 1
        Seeds the random splits.

    Examples
    --------
    >>> from wordvec import KeyedVectors
    >>> words = ["rose", "lily", "wasp", "flea", "love", "hate"]
    >>> wv = KeyedVectors.from_arrays(words, [[3, 1], [2, 1], [1, 2], [1, 4], [1, 0], [0, 1]])
    >>> result = weat(wv, ["rose", "lily"], ["wasp", "flea"], ["love"], ["hate"])
    >>> round(result.effect_size, 2), round(result.p_value, 2)
    (1.69, 0.17)
    """
    permutations = checks.integer("permutations", permutations, 1, MAX_PERMUTATIONS)
    random, space = np.random.default_rng(checks.integer("seed", seed, 0)), WordVectors(wv)
    units, missing = {}, {}
    for name, given in {"x": x, "y": y, "a": a, "b": b}.items():
        units[name] = space.units(words := space.listed(name, given))
        missing[name] = [word for word in words if word not in units[name]]
        least = 2 if name in "xy" else 1
        check_kept(f"the list {name}", len(units[name]), missing[name], least, max_missing)
    for one, other in (("x", "y"), ("a", "b")):
        if both := [word for word in units[one] if word in units[other]]:
            raise BadValue(f"{one} and {other} both hold {some(both)}", "leave each in one of them")
    xs, ys, towards, away = (np.array(list(each.values())) for each in units.values())
    leaning = towards.mean(axis=0) - away.mean(axis=0)
    of_x, of_y = xs @ leaning, ys @ leaning
    if (spread := np.concatenate([of_x, of_y]).std(ddof=1)) < TIE:
        raise BadValue("all the targets lean equally", "check that their vectors differ")
    p_value, counted, exact = _permutation_test(of_x, of_y, permutations, random)
    return WeatReport(
        effect_size=float((of_x.mean() - of_y.mean()) / spread),
        p_value=p_value,
        permutations=counted,
        exact=exact,
        associations={
            name: dict(zip(units[name], values.tolist(), strict=True))
            for name, values in {"x": of_x, "y": of_y}.items()
        },
        words={name: list(each) for name, each in units.items()},
        missing=missing,
    )


def _permutation_test(
    x: Floats, y: Floats, most: int, random: np.random.Generator
) -> tuple[float, int, bool]:
    """The p-value, the splits counted, and whether they are all.

    The total is fixed, so the difference of the two sums goes by the sum of the shorter list.
    """
    short, long = (x, y) if len(x) <= len(y) else (-y, -x)
    values, size, least = np.concatenate([short, long]), len(short), short.sum() - TIE
    if (splits := math.comb(len(values), size)) <= most:
        sums = [np.zeros(1)] + [np.zeros(0)] * size  # of each choice of 0, 1, ... values so far
        for value in values:
            sums[1:] = [np.append(sums[k + 1], sums[k] + value) for k in range(size)]
        return int((sums[size] >= least).sum()) / splits, splits, True
    as_large = 0
    for block in row_blocks(most, len(values)):
        shuffled = random.permuted(np.tile(values, (block.stop - block.start, 1)), axis=1)
        as_large += int((shuffled[:, :size].sum(axis=1) >= least).sum())
    return (as_large + 1) / (most + 1), most, False
