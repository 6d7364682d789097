"""TextClassifier."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wordvec.base import checks
from wordvec.base.locks import Lock
from wordvec.errors import BadValue, warn
from wordvec.io import container
from wordvec.io.atomic import again_if_replaced
from wordvec.io.container import Info
from wordvec.io.paths import StrPath, given_path
from wordvec.io.storable import Entries, State, Storable
from wordvec.io.streams import extension_of
from wordvec.models.classifier import compressing, weights
from wordvec.models.classifier.classes import Label
from wordvec.models.classifier.labels import Targets
from wordvec.models.classifier.meter import Meter
from wordvec.models.classifier.model import Classifier
from wordvec.models.classifier.parameters import check_for_partial_fit, reader_for, trainer_for
from wordvec.models.classifier.settings import ClassifierSettings
from wordvec.models.classifier.texts import Texts
from wordvec.models.classifier.trained import TrainedClassifier
from wordvec.text.estimator import TextEstimator
from wordvec.text.reading import Source
from wordvec.text.tables.table import Columns
from wordvec.text.tokens import restored_name, stored_name
from wordvec.training.driver import Outcome
from wordvec.training.history import Epoch
from wordvec.training.options import RunOptions
from wordvec.training.runs import TrainingRun
from wordvec.vectors.keyed import KeyedVectors
from wordvec.vectors.subwords import binary

T = TypeVar("T")

_DEFAULTS = ClassifierSettings()


@dataclass(kw_only=True, eq=False, repr=False)
class TextClassifier(TextEstimator, Storable):
    """fastText's classifier, as a scikit-learn estimator of raw text.

    A text's vector is the mean of those of its words and n-grams, and a linear layer gives the
    labels. `source`, in every method, is anything that `Tfidf` takes: strings, token lists, a
    file, a folder or a table.

    Parameters
    ----------
    vector_size : int, default 100
        Size of the vectors.
    alpha : float, default 0.5
        Learning rate at the start; it decays linearly to 0.
    epochs : int, optional
        Passes over the text. By default 5, or up to 100 if there are few examples.
    loss : {"softmax", "hs", "ova", "ns"}, optional
        By default "softmax", or "ova" (one against all) if texts have several labels.
    negative : int, default 5
        Negatives for each example, with the loss "ns".
    min_count, min_label_count : int, default 1 and 0
        Leave out words, and labels, that occur less often.
    word_ngrams : int, default 1
        Longest word n-gram.
    min_n, max_n : int, default 0
        Shortest and longest character n-gram.
    bucket : int, default 2,000,000
        Rows that the n-grams are hashed into, if there are any.
    pretrained : KeyedVectors or path, optional
        Word vectors of `vector_size` to start from. All their words are kept.
    class_weight : dict or "balanced", optional
        How much the texts of each label count; 1 for labels that a dict leaves out. With
        "balanced", all labels weigh the same in total. A text with several has their mean.
    thresholds : {None, "tuned"}, default None
        With "tuned", `fit` does `tune_thresholds` on the held-out texts. If it has held them out
        only for that, it then trains again on all.
    n_iter_no_change : int, optional
        Stop after so many epochs in which the held-out loss fell by less than `tol`, and keep
        the weights of the best epoch.
    tol : float, default 1e-4
        The least fall in loss that counts.
    validation_fraction : float, default 0.1
        The share of the texts that is held out for those two, unless `fit` is given `held_out`.
    label_column : str, int or list of them, optional
        The column of a table that holds the labels. Several columns each hold 0 and 1 for the
        class of their name, or else one of a text's labels.
    label_separator : str, optional
        What parts the labels in one string, as "|" does in "grain|crude"; "" if nothing does. By
        default the labels must show it, and are refused if they leave a doubt.
    ignore_label_case : bool, optional
        Whether "Good" and "good" are one class. By default, training on both is refused.
    seed : int or None, default 1
        Random seed. One worker gives the same model each time. None draws one, kept in `seed_`.
    deterministic : bool, default False
        The same model for a seed on any number of `workers`, at some cost in time.
    progress : bool, default False
        Show a bar while training.
    tokens : str or callable, optional
        As for `Corpus`. By default "words", but "whitespace" if the labels stand in a text that
        has spaces.
    encoding, errors, column, phrases, stop_words, stemmer, workers
        As for `Tfidf`.

    Examples
    --------
    >>> texts = ["A fine film", "Dull and slow", "Fine acting", "A dull plot"]
    >>> classifier = TextClassifier().fit(texts, ["good", "bad", "good", "bad"])
    >>> classifier.predict(["How dull!"]).tolist()
    ['bad']
    """

    __module__ = "wordvec"
    _KIND = "text-classifier"
    _STORED = ("_fit", "_lock")
    _OTHER_FORMATS = "for fastText, .bin or .ftz"

    vector_size: int = _DEFAULTS.vector_size
    alpha: float = _DEFAULTS.alpha
    epochs: int | None = None
    loss: str | None = None
    negative: int = _DEFAULTS.negative
    min_count: int = _DEFAULTS.min_count
    min_label_count: int = _DEFAULTS.min_label_count
    word_ngrams: int = _DEFAULTS.word_ngrams
    min_n: int = _DEFAULTS.min_n
    max_n: int = _DEFAULTS.max_n
    bucket: int = _DEFAULTS.bucket
    pretrained: KeyedVectors | StrPath | None = None
    class_weight: weights.ClassWeight = None
    thresholds: str | None = None
    n_iter_no_change: int | None = None
    tol: float = RunOptions.tol
    validation_fraction: float = 0.1
    label_column: Columns | None = None
    label_separator: str | None = None
    ignore_label_case: bool | None = None
    seed: int | None = _DEFAULTS.seed
    deterministic: bool = False
    progress: bool = False
    tokens: Any = None
    _fit: TrainedClassifier | None = field(default=None, init=False)

    def __sklearn_is_fitted__(self) -> bool:
        return self._fit is not None

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags

        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.transformer_tags = "classifier", None
        tags.classifier_tags = ClassifierTags(multi_label=True)
        return tags

    def get_metadata_routing(self) -> Any:
        """For scikit-learn: methods take `held_out`, `classes` and `sample_weight` if given."""
        from sklearn.utils.metadata_routing import MetadataRequest

        request = MetadataRequest(owner=type(self).__name__)
        request.fit.add_request(param="held_out", alias=True)
        request.partial_fit.add_request(param="classes", alias=True)
        for method in (request.fit, request.partial_fit, request.score):
            method.add_request(param="sample_weight", alias=True)
        return request

    @property
    def _changing(self) -> Lock:
        """Held to change the model or to store it. Predictions need only the model's own lock."""
        return vars(self).setdefault("_lock", Lock())

    @property
    def _trained(self) -> TrainedClassifier:
        if self._fit is None:
            raise self._not_fitted()
        return self._fit

    @property
    def classes_(self) -> NDArray[Any]:
        """The columns of `predict_proba`: the labels, sorted, or in the order of `y`'s columns."""
        trained = self._trained
        return trained.lock.read(lambda: trained.classes.array())

    @property
    def history_(self) -> list[Epoch]:
        """A record for each epoch, with its `loss` and `held_out_loss`."""
        trained = self._trained
        return trained.lock.read(lambda: trained.history)

    @property
    def runs_(self) -> list[TrainingRun]:
        """What trained it: a record for each call, as in `Word2Vec.runs`."""
        trained = self._trained
        return trained.lock.read(lambda: trained.runs)

    @property
    def thresholds_(self) -> NDArray[np.float64] | None:
        """The threshold of each of `classes_`, or None if they have not been tuned."""
        trained = self._trained
        return trained.lock.read(trained.thresholds_by_class) if trained.thresholds else None

    @property
    def seed_(self) -> int:
        """The seed that the model was first trained with."""
        return self._trained.seed

    def _warn_of_unused_settings(self) -> None:
        if self.loss != "ns":
            self._warn_of_unused("loss='ns'", "negative")
        if self.n_iter_no_change is None:
            self._warn_of_unused("n_iter_no_change", "tol")
            if self.thresholds is None:
                self._warn_of_unused("n_iter_no_change or thresholds", "validation_fraction")

    def fit(
        self,
        source: Source,
        y: Targets = None,
        sample_weight: ArrayLike | None = None,
        *,
        held_out: Source = None,
    ) -> Self:
        """Train afresh.

        Parameters
        ----------
        source
            The texts.
        y : array-like, optional
            For each text a label or a list of labels; or a matrix or a data frame of 0 and 1 with a
            column for each label. Without it, the labels are in `label_column`, or else stand in
            the text, as in ``__label__good a fine film``.
        sample_weight : array-like, optional
            How much each text counts beside the others. One of weight 0 is left out.
        held_out : optional
            A tuple (texts, labels), or a source that holds its labels, whose loss is recorded.
        """
        trainer, reader = trainer_for(self, None), reader_for(self, None, y)
        share = checks.number("validation_fraction", self.validation_fraction, 0, 1)
        tunes = checks.choice("thresholds", self.thresholds, (None, "tuned"))
        self._warn_of_unused_settings()
        given = reader.for_training(source, y, trainer.settings, sample_weight)
        examples, watched, tuned = given.examples, None, {}
        if held_out is None and self.n_iter_no_change is not None:
            is_held = examples.held_out(share, trainer.settings.seed)
            examples, watched = examples.only(~is_held), examples.only(is_held)
        elif held_out is None and tunes:
            tuned = trainer.thresholds(given, share)
        trained = trainer.untrained(given)
        if held_out is not None:
            is_pair = isinstance(held_out, tuple) and len(held_out) == 2
            pair: Any = held_out if is_pair else (held_out, None)
            watched = reader_for(self, trained).for_testing(*pair).examples
        trainer.train(trained, examples, watched)
        trained.thresholds = trained.tuned(watched, reader.workers) if tunes and watched else tuned
        with self._changing:
            self._fit = trained
        return self

    def partial_fit(
        self,
        source: Source,
        y: Targets = None,
        classes: Iterable[Label] | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Train one epoch at the constant rate `alpha`, adding any new words and labels.

        If it fails or is interrupted, the model stays as it was. Other threads' predictions wait
        while it trains.

        Parameters
        ----------
        source, y
            As for `fit`.
        classes : list, optional
            Labels that will come later. Only the loss "hs" needs them, in the first call.
        sample_weight : array-like, optional
            How much each text counts, up to 1,000. Unlike in `fit`, a weight of 2 is two steps
            whatever the other weights are.
        """
        check_for_partial_fit(self, self._fit)
        with self._changing:
            trainer, reader = trainer_for(self, self._fit, epochs=1), reader_for(self, self._fit, y)
            given = reader.for_training(source, y, trainer.settings, sample_weight, classes)
            if trained := self._fit:
                trained.lock.write(partial(trainer.update, trained, given))
            else:
                self._warn_of_unused_settings()
                self._fit = trainer.train(trainer.untrained(given), given.examples, decays=False)
        return self

    def tune_thresholds(self, source: Source, y: Targets = None) -> Self:
        """Give each label the threshold with the best F1 on texts that were not trained on.

        `predict`, `score` and `evaluate` then use `thresholds_`, until the next `fit`. A label that
        few of the texts have stays near the threshold that is best for all.

        Parameters
        ----------
        source, y
            As for `fit`.
        """
        with self._changing:
            reader = reader_for(self, trained := self._trained)
            tuned = trained.tuned(reader.for_testing(source, y).examples, reader.workers)
            trained.lock.write(partial(setattr, trained, "thresholds", tuned))
        return self

    def _predicted(self, source: Source, method: Callable[..., T], *arguments: object) -> T:
        """Call a method of the trained classifier with the texts, `arguments` and the workers."""
        reader = reader_for(self, trained := self._trained)
        texts = Texts.of_encoded(
            (reader.text_without_marks if trained.is_marked else reader.text)(source)
        )
        return trained.lock.read(partial(method, trained, texts, *arguments, reader.workers))

    def predict(self, source: Source) -> Any:
        """The best label for each text of `source`, in an array.

        With `thresholds_`, that whose probability is the highest multiple of its threshold. If it
        was fitted on several labels a text, all that reach their threshold, or else 0.5: as lists,
        or as a matrix if `y` was one.
        """
        return self._predicted(source, TrainedClassifier.predict)

    def predict_proba(self, source: Source) -> NDArray[np.float64]:
        """A row for each text of `source` and a column for each of `classes_`.

        A row sums to 1, unless texts have several labels.
        """
        return self._predicted(source, TrainedClassifier.probabilities)

    def predict_top(
        self, source: Source, k: int = 1, threshold: float | None = 0.0
    ) -> list[list[tuple[Label, float]]]:
        """For each text, (label, probability) from the most probable down.

        Parameters
        ----------
        source
            The texts.
        k : int, default 1
            The most labels to give; -1 for all.
        threshold : float or None, default 0.0
            The least probability. With "ova" and "ns", each label has its own, from 0 to 1. None
            gives only the labels that `predict` does.
        """
        return self._predicted(source, TrainedClassifier.top, k, threshold)

    def _measured(self, source: Source, y: Targets) -> tuple[list[Label], Meter, NDArray[np.bool_]]:
        reader = reader_for(self, trained := self._trained)
        given = reader.for_testing(source, y)
        return trained.lock.read(partial(trained.measure, given, reader.workers))

    def evaluate(self, source: Source, y: Targets = None) -> dict[str, Any]:
        """Compare `predict` with the labels of `source` and `y`, which are as for `fit`.

        Returns
        -------
        dict
            "texts" and "accuracy"; "precision", "recall", "f1" and "support" over all labels;
            under "labels" those four for each; and "macro_f1", the mean of the labels' F1. What is
            undefined is NaN.
        """
        labels, meter, is_right = self._measured(source, y)
        return meter.report(labels, int(is_right.sum()))

    def score(
        self, source: Source, y: Targets = None, sample_weight: ArrayLike | None = None
    ) -> float:
        """The share of the texts that `predict` gets right.

        Parameters
        ----------
        source, y
            As for `fit`.
        sample_weight : array-like, optional
            How much each text counts.
        """
        _, meter, is_right = self._measured(source, y)
        shares = weights.checked_weights(sample_weight, meter.is_used)
        return float(shares[is_right].sum() / shares[meter.is_used].sum())

    def quantize(
        self,
        source: Source = None,
        y: Targets = None,
        *,
        cutoff: int = 0,
        part_size: int = 2,
        norms: bool = True,
        outputs: bool = False,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Make the model small, in place, by product quantisation. It can then train no further.

        Parameters
        ----------
        source, y : optional
            As for `fit`, to train again after the cutoff.
        cutoff : int, default 0
            Keep only so many words and n-grams, those of the longest vectors; 0 for all.
        part_size : int, default 2
            Columns that are coded in one byte.
        norms : bool, default True
            Code the vectors' lengths apart.
        outputs : bool, default False
            Quantise the labels' matrix too.
        sample_weight : array-like, optional
            As for `fit`, with `source`.
        """
        part_size = checks.integer("part_size", part_size)
        cutoff = checks.integer("cutoff", cutoff, 0)
        if source is None and sample_weight is not None:
            raise BadValue("sample_weight is for training again", "give the texts too")
        if source is not None and not cutoff:
            warn("without a cutoff nothing is left out, so the model is not trained again")

        def retrain(smaller: Classifier) -> None:
            examples = reader_for(self, trained).for_testing(source, y).examples
            examples = weights.with_sample_weights(examples, sample_weight)
            job = trainer.job(smaller, trained.classes, examples)
            runs.append(trainer.record(trained, examples, job))
            job.run(Outcome(), trainer.run)

        with self._changing:
            settings = (trainer := trainer_for(self, trained := self._trained)).settings
            runs = trained.runs[:]
            model = compressing.quantized(
                trained.model, cutoff, None if source is None else retrain, part_size,
                code_norms=norms, outputs=outputs, seed=settings.seed, workers=settings.workers,
            )  # fmt: skip
            self._fit = replace(trained, model=model, runs=runs)
        return self

    def save(self, path: StrPath) -> None:
        """Write the model to `path` atomically: in fastText's format if it ends in .bin or .ftz.

        That format is refused unless `tokens` is "whitespace", with no phrases, stop words,
        stemmer or tuned thresholds. Any other name gives a native file, which also keeps the
        parameters.
        """
        if not is_fasttext_name(path):
            return super().save(path)
        with self._changing:
            return binary.save(path, self._trained.to_fasttext())

    @classmethod
    @again_if_replaced
    def load(cls, path: StrPath, *, verify: bool = False) -> Self:
        """Open a saved classifier. The file is mapped.

        Parameters
        ----------
        path : str or Path
            A native file, or any classifier of fastText's.
        verify : bool, default False
            Check all of a native file against its checksums. fastText's files have none.
        """
        if container.is_native(path := given_path(path)):
            return super().load(path, verify=verify)
        trained = TrainedClassifier.from_fasttext(binary.read(path))
        self = cls(tokens="whitespace", **trained.shape())
        self._fit = trained
        return self

    def _has_state(self) -> bool:
        return self._fit is not None

    def _lock_for_storing(self) -> Lock:
        return self._changing

    def _store(self) -> State:
        info, arrays = self._trained.stored()
        params = self.get_params(deep=False) | {"tokens": stored_name(self.tokens)}
        del params["pretrained"], params["phrases"]
        if isinstance(self.class_weight, Mapping):  # JSON's keys are strings
            params["class_weight"] = list(self.class_weight.items())
        return info | {"params": params}, arrays

    def _restore(self, info: Info, arrays: Entries) -> None:
        """An unfitted one's pickle from 0.2.0 has no header."""
        trained = TrainedClassifier.restore(info, arrays) if "header" in info else None
        params = info["params"] | {"tokens": restored_name(info["params"]["tokens"])}
        if isinstance(params.get("class_weight"), list):
            params["class_weight"] = dict(params["class_weight"])
        TextClassifier.__init__(self, **params, phrases=trained and trained.words.options.phrases)
        self._fit = trained


def is_fasttext_name(path: StrPath) -> bool:
    return extension_of(path) in (".bin", ".ftz")
