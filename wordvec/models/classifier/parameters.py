"""Checks the parameters of a TextClassifier, `params`, and makes its trainer and reader of them."""

import secrets
from typing import Any

from wordvec.base import checks, machine
from wordvec.errors import BadType, BadValue
from wordvec.models.classifier.classes import Classes
from wordvec.models.classifier.labels import LabelReader, Targets
from wordvec.models.classifier.reading import ExampleReader
from wordvec.models.classifier.settings import ClassifierSettings
from wordvec.models.classifier.trained import TrainedClassifier
from wordvec.models.classifier.trainer import Trainer
from wordvec.text.options import TextOptions
from wordvec.text.terms import Rule
from wordvec.training.options import RunOptions


def trainer_for(params: Any, trained: TrainedClassifier | None, **changes: Any) -> Trainer:
    given = {name: getattr(params, name) for name in ClassifierSettings.rules()}
    if params.seed is None:
        given["seed"] = trained.seed if trained else secrets.randbits(32)
    settings = ClassifierSettings(**given | changes, clips=True).checked()
    if not trained and settings.min_n > settings.max_n:
        problem = f"min_n={params.min_n} is above max_n={params.max_n}, which leaves no n-gram"
        raise BadValue(problem, "raise max_n")
    patience = None if trained else params.n_iter_no_change
    run = RunOptions(progress=params.progress, n_iter_no_change=patience, tol=params.tol).checked()
    return Trainer(settings, run, params.class_weight, params.pretrained)


def reader_for(params: Any, trained: TrainedClassifier | None, y: Targets = None) -> ExampleReader:
    """Words are made as in the fit, but each file may have its own encoding and columns."""
    if not isinstance(params.label_separator, str | None):
        raise BadType(f"label_separator must be a string, not {params.label_separator!r:.60}")
    case = checks.choice("ignore_label_case", params.ignore_label_case, (None, False, True))
    labels = LabelReader(trained.classes if trained else Classes(), params.label_separator, case)
    is_marked = y is None and params.label_column is None
    if trained:
        own, stop_words, stemmer = trained.words
        tokens, phrases = own.tokens, own.phrases
    else:
        tokens, phrases = params.tokens or ("whitespace" if is_marked else "words"), params.phrases
        rule = Rule.checked(tokens, (1, 1), params.stop_words, stemmer=params.stemmer)
        stop_words, stemmer = rule.stop_words, rule.stemmer
    options = TextOptions(tokens, params.encoding, params.errors, params.column, phrases)
    workers, chooses = machine.worker_count(params.workers), not params.tokens
    return ExampleReader(
        options, stop_words, stemmer, labels, params.label_column, workers, chooses
    )


def check_for_partial_fit(params: Any, trained: TrainedClassifier | None) -> None:
    """Refuse the parameters that need all the texts at once."""
    for name in ("n_iter_no_change", "thresholds"):
        if getattr(params, name) is not None and trained is None:
            raise BadValue(f"partial_fit holds no texts out for {name}", "unset it, or use fit")
    if isinstance(params.class_weight, str):
        problem = f"partial_fit sees too few texts for class_weight={params.class_weight!r}"
        raise BadValue(problem, "give a dict of the labels' weights")
