"""The bootstrap over documents (Antoniak and Mimno, 2018)."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from wordvec.base import checks
from wordvec.base.progress import Bar, progress_bar
from wordvec.errors import BadType, BadValue, warn
from wordvec.evaluate.intervals import Interval, t_interval
from wordvec.evaluate.measures.association import WeatReport
from wordvec.evaluate.measures.axes import AxisReport
from wordvec.evaluate.measures.documents import MAX_MODELS, Documents, Trainer
from wordvec.evaluate.measures.results import Chart, Dot, Measurement, Row, draw_dots
from wordvec.evaluate.measures.words import Floats, some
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
    label : str
        What the plot calls the statistic.
    """

    _SUMMARY = ("resamples",)

    estimates: dict[tuple[Any, Any], Estimate]
    resamples: int
    label: str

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
        return f"Bootstrap over documents: 95% intervals from {self.resamples} resamples"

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
        own = {key: one for key, one in self.estimates.items() if key[0] != DIFFERENCE}
        names = self._chosen(list(dict.fromkeys(name for _, name in own)), chart.most)
        dots = [
            Dot(*((name, corpus) if len(names) > 1 else (corpus, name)), one.estimate, one.interval)
            for (corpus, name), one in own.items()
            if name in names
        ]
        is_named = len(names) == 1 and names[0] not in (VALUE, "effect_size")
        return draw_dots(chart, dots, f"{names[0]}:  " * is_named + self.label)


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
            wholes[name], label = _numbers(statistic(trainer.train(one.take(one.filled))))
            bar.update()
        for name, one in corpora.items():
            drawn = [_resampled(one, trainer, statistic, bar) for _ in range(resamples)]
            for key, value in wholes[name].items():
                values = np.array([numbers.get(key, np.nan) for numbers in drawn])
                estimates[name, key] = _estimate(value, values, freedom)
    if gaps := [key for key, one in estimates.items() if not np.isfinite(one.values).all()]:
        warn(f"some resamples gave no value for {some(gaps)}; if words are rare, lower min_count")
    if len(corpora) == 2:
        first, second = corpora
        for key in filter(wholes[second].__contains__, wholes[first]):
            a, b = estimates[first, key], estimates[second, key]
            difference = _estimate(b.estimate - a.estimate, b.values - a.values, freedom)
            estimates[DIFFERENCE, key] = difference
    return BootstrapReport(estimates=estimates, resamples=resamples, label=label)


def _resampled(
    documents: Documents, trainer: Trainer, statistic: Callable[[Any], Any], bar: Bar
) -> dict[Any, float]:
    drawn = trainer.random.choice(documents.filled, len(documents.filled))
    model = trainer.train(documents.take(drawn))
    bar.update()
    try:
        return _numbers(statistic(model))[0]
    except KeyError:  # a word that the whole corpus has was drawn too seldom
        return {}


def _numbers(result: Any) -> tuple[dict[Any, float], str]:
    """A statistic's values by name, and what to write under their plot."""
    label = "estimate (95% interval over documents)"
    if isinstance(result, WeatReport):
        result, label = {"effect_size": result.effect_size}, f"WEAT effect size{label[8:]}"
    elif isinstance(result, AxisReport):
        high, low = next(iter(result.pairs))
        result, label = result.places, f"\u2190 {low}      cosine{label[8:]}      {high} \u2192"
    numbers = dict(result.items()) if hasattr(result, "items") else {VALUE: result}
    if not numbers or not all(isinstance(one, Real | np.bool_) for one in numbers.values()):
        raise BadType(f"statistic must give a number or a dict of numbers, not {result!r:.60}")
    return {name: float(value) for name, value in numbers.items()}, label


def _estimate(value: float, values: Floats, freedom: int) -> Estimate:
    """The 2.5% and 97.5% points of a few dozen values lie too close, so t times their deviation
    stands in. It is centred on the whole corpus, since repeated documents shift many statistics."""
    known, error, interval = values[np.isfinite(values)], None, None
    if len(known) >= max(2, LEAST_SHARE * len(values)):
        error = float(known.std(ddof=1))
        interval = t_interval(value, error, min(freedom, len(known) - 1))
    return Estimate(estimate=value, interval=interval, error=error, values=values)
