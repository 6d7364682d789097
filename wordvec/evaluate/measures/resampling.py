"""The bootstrap over documents (Antoniak and Mimno, 2018)."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import chain
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from wordvec.base import checks
from wordvec.base.progress import Bar, progress_bar
from wordvec.errors import BadType, BadValue, WordvecError, warn
from wordvec.evaluate.intervals import Interval, t_interval
from wordvec.evaluate.measures.association import WeatReport
from wordvec.evaluate.measures.axes import AxisReport
from wordvec.evaluate.measures.documents import MAX_MODELS, Documents, Trainer
from wordvec.evaluate.measures.results import Chart, Dot, Ends, Measurement, Row, draw_dots
from wordvec.evaluate.measures.words import Floats, MissingWords, lost_text, some
from wordvec.text.reading import Source

DIFFERENCE = "difference"
VALUE = "value"  # the name of a statistic that is one number
LEAST_SHARE = 0.8  # of the resamples that must give a value for it to have an interval


@dataclass(frozen=True, kw_only=True, eq=False)
class Estimate:
    """One number of a bootstrap.

    Attributes
    ----------
    estimate : float
        Its value on the whole corpus.
    interval : (float, float) or None
        The estimate, plus and minus Student's t times `error`, for 95%. None if over a fifth of
        the resamples gave no value.
    error : float or None
        The standard deviation of `values`.
    values : ndarray
        Its value on each resample; NaN where a word was too rare.
    """

    estimate: float
    interval: Interval | None
    error: float | None
    values: Floats


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class BootstrapReport(Measurement):
    """A statistic's estimates, with 95% intervals over the choice of documents and the seed.

    Attributes
    ----------
    estimates : dict
        An `Estimate` for each (corpus, name). A lone corpus is "all", and a lone number "value".
        Two corpora also have "difference": the second less the first.
    resamples : int
    missing : dict
        For each corpus, the words of a `weat` or `semantic_axis` that its model lacks.
    label, ends
        What the plot calls the statistic, and its low and high ends.
    """

    _SUMMARY, _LISTS = ("resamples",), ("missing",)

    estimates: dict[tuple[Any, Any], Estimate]
    resamples: int
    missing: dict[Any, list[Any]]
    label: str
    ends: Ends

    @property
    def estimate(self) -> float:
        """The estimate, if the statistic is one number of one corpus."""
        return self._only().estimate

    @property
    def interval(self) -> Interval | None:
        """Its 95% interval."""
        return self._only().interval

    def _only(self) -> Estimate:
        if len(self.estimates) > 1:
            raise BadValue("there are several estimates", "choose one, as estimates[corpus, name]")
        return next(iter(self.estimates.values()))

    def _caption(self) -> str:
        text = f"Bootstrap over documents: 95% intervals from {self.resamples} resamples"
        if len(self.missing) == 2:
            text += f"; the difference is {self._named(DIFFERENCE)}"
        return text + lost_text(self.missing)

    def _named(self, corpus: Any) -> Any:
        return "{1} less {0}".format(*self.missing) if corpus == DIFFERENCE else corpus

    def _rows(self) -> list[Row]:
        names = {name: at for at, name in enumerate(dict.fromkeys(n for _, n in self.estimates))}
        rows = [
            {"name": name, "corpus": corpus, "estimate": one.estimate}
            | dict(zip(("low", "high"), one.interval or (None, None), strict=True))
            | {"error": one.error}
            for (corpus, name), one in self.estimates.items()
        ]
        return sorted(rows, key=lambda row: names[row["name"]])

    def _draw(self, chart: Chart) -> Any:
        names = self._chosen(list(dict.fromkeys(name for _, name in self.estimates)), chart.most)
        dots = []
        for (corpus, name), one in self.estimates.items():
            if name in names:
                called = self._named(corpus)
                row, series = (name, called) if len(names) > 1 else (called, "")
                dots.append(Dot(row, series, one.estimate, one.interval))
        is_named = len(names) == 1 and names[0] not in (VALUE, "effect_size")
        label = f"{names[0]}:  " * is_named + f"{self.label} (95% interval over documents)"
        return draw_dots(chart, dots, label, ends=self.ends)


class Outcome(NamedTuple):
    """What a statistic gave for one model."""

    numbers: dict[Any, float]
    label: str = "estimate"
    ends: Ends = None
    missing: tuple[Any, ...] = ()
    terms: frozenset[Any] = frozenset()  # the words or pairs that define it


def bootstrap(
    corpus: Source | Mapping[Any, Source],
    statistic: Callable[[Any], Any],
    model: Any,
    *,
    resamples: int = 25,
    seed: int | None = None,
    progress: bool = False,
) -> BootstrapReport:
    """Give any statistic of a model an interval, by training on documents drawn with replacement.

    The text is read once. One model of all of it gives the estimate, and the spread over the
    resamples gives the interval.

    Parameters
    ----------
    corpus : text, or dict of texts
        Documents: the lines of a file or a list, the rows of a table, or the files of a folder.
        They should be independent, so give articles or books, not their sentences. The corpora of
        {name: text} are each resampled on their own.
    statistic : function
        From a trained model to a number, a dict of numbers, or a `weat` or `semantic_axis` result.
        Their lists must have the same words in every corpus's model.
    model : model or function
        A model whose settings are copied, such as ``Word2Vec(tokens="words")``; or a function that
        trains one, from a `Corpus` and a seed.
    resamples : int, default 25
        How many more models to train on each corpus.
    seed : int, optional
        Seeds the draws and the models; by default the model's.
    progress : bool, default False
        Show progress bars.

    Examples
    --------
    >>> from wordvec import Word2Vec
    >>> text = ["hot tea in a cup", "hot coffee in a cup", "a nail and a hammer"] * 100
    >>> model = Word2Vec(vector_size=8, sample=0)
    >>> result = bootstrap(text, lambda m: m.wv.similarity("tea", "coffee"), model, resamples=5)
    >>> result.interval[0] < result.estimate < result.interval[1]
    True
    """
    resamples, trainer = checks.integer("resamples", resamples, 2, MAX_MODELS), Trainer(model, seed)
    if not callable(statistic):
        raise BadType(f"statistic must be a function of a model, not {statistic!r:.60}")
    sources = corpus if isinstance(corpus, Mapping) else {"all": corpus}
    if not sources or DIFFERENCE in sources:
        raise BadValue(f"corpus must name some texts, and none of them {DIFFERENCE!r}", "change it")
    corpora = {n: trainer.read(f"the corpus {n!r}", text, progress) for n, text in sources.items()}
    estimates, freedom = {}, min(resamples, *(len(one.filled) for one in corpora.values())) - 1
    with progress_bar(progress, "training", len(corpora) * (resamples + 1), "models") as bar:
        wholes = {}
        for name, one in corpora.items():  # first, so that a faulty statistic fails early
            wholes[name] = _of_whole(name, statistic, trainer.train(one.take(one.filled)))
            bar.update()
        _check_comparable([whole.terms for whole in wholes.values()])
        for name, one in corpora.items():
            drawn = [_resampled(one, trainer, statistic, bar) for _ in range(resamples)]
            for key, value in wholes[name].numbers.items():
                values = np.array([numbers.get(key, np.nan) for numbers in drawn])
                estimates[name, key] = _estimate(value, values, freedom)
    if gaps := [key for key, one in estimates.items() if not np.isfinite(one.values).all()]:
        cure = "have the statistic name the same words each time; if they are rare, lower min_count"
        warn(f"some resamples gave no value for {some(gaps)}; {cure}")
    if len(corpora) == 2:
        first, second = corpora
        for key in filter(wholes[second].numbers.__contains__, wholes[first].numbers):
            a, b = estimates[first, key], estimates[second, key]
            difference = _estimate(b.estimate - a.estimate, b.values - a.values, freedom)
            estimates[DIFFERENCE, key] = difference
    missing = {name: list(whole.missing) for name, whole in wholes.items()}
    any_one = next(iter(wholes.values()))
    return BootstrapReport(
        estimates=estimates,
        resamples=resamples,
        missing=missing,
        label=any_one.label,
        ends=any_one.ends,
    )


def _of_whole(name: Any, statistic: Callable[[Any], Any], model: Any) -> Outcome:
    try:
        return _outcome(statistic(model))
    except KeyError as error:
        if not isinstance(error, WordvecError):
            raise
        cure = "check the spelling; if words are rare, leave them out or lower min_count"
        raise MissingWords(f"for the corpus {name!r}, {error.cause}", cure) from error


def _check_comparable(terms: list[frozenset[Any]]) -> None:
    """Other words on one side would pass for a difference between the corpora."""
    if uneven := frozenset.union(*terms) - frozenset.intersection(*terms):
        raise BadValue(
            f"only some of the corpora's models have {', '.join(sorted(map(repr, uneven))):.500}, "
            "so their figures cannot be compared",
            "leave those out of the lists, or lower min_count",
        )


def _resampled(
    documents: Documents, trainer: Trainer, statistic: Callable[[Any], Any], bar: Bar
) -> dict[Any, float]:
    drawn = trainer.random.choice(documents.filled, len(documents.filled))
    model = trainer.train(documents.take(drawn))
    bar.update()
    try:
        return _outcome(statistic(model)).numbers
    except KeyError:  # a word that the whole corpus has was drawn too seldom
        return {}


def _outcome(result: Any) -> Outcome:
    if isinstance(result, WeatReport):
        lost, used = (
            tuple(chain(*result.missing.values())),
            frozenset(chain(*result.words.values())),
        )
        return Outcome({"effect_size": result.effect_size}, "WEAT effect size", None, lost, used)
    if isinstance(result, AxisReport):
        lost, pairs = tuple(result.missing), list(result.pairs)
        return Outcome(result.places, "cosine", pairs[0][::-1], lost, frozenset(pairs))
    numbers = dict(result.items()) if hasattr(result, "items") else {VALUE: result}
    if not numbers or not all(isinstance(one, Real | np.bool_) for one in numbers.values()):
        raise BadType(f"statistic must give a number or a dict of numbers, not {result!r:.60}")
    return Outcome({name: float(value) for name, value in numbers.items()})


def _estimate(value: float, values: Floats, freedom: int) -> Estimate:
    """The 2.5% and 97.5% points of a few dozen values lie too close, so t times their deviation
    stands in. It is centred on the whole corpus, since repeated documents shift many statistics."""
    known, error, interval = values[np.isfinite(values)], None, None
    if len(known) >= max(2, LEAST_SHARE * len(values)):
        error = float(known.std(ddof=1))
        interval = t_interval(value, error, min(freedom, len(known) - 1))
    return Estimate(estimate=value, interval=interval, error=error, values=values)
