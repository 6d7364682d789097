"""The ways in which a TextClassifier trains: afresh, on one more batch, and after a cutoff."""

import copy
from contextlib import ExitStack
from dataclasses import dataclass, replace

from wordvec.base import interrupts
from wordvec.base.keys import pack
from wordvec.errors import BadValue
from wordvec.io.paths import StrPath
from wordvec.models.classifier import growing
from wordvec.models.classifier.classes import Classes
from wordvec.models.classifier.examples import Examples
from wordvec.models.classifier.job import ClassifierJob
from wordvec.models.classifier.model import PREFIX, Classifier
from wordvec.models.classifier.reading import LabelledText
from wordvec.models.classifier.settings import ClassifierSettings
from wordvec.models.classifier.trained import TrainedClassifier
from wordvec.models.classifier.weights import ClassWeight, class_weights, with_class_weights
from wordvec.training.driver import Outcome
from wordvec.training.job import Job
from wordvec.training.options import RunOptions
from wordvec.training.pretrained import open_pretrained
from wordvec.training.runs import TrainingRun, described
from wordvec.vectors.keyed import KeyedVectors


@dataclass(frozen=True)
class Trainer:
    """The parameters that one call trains with."""

    settings: ClassifierSettings
    run: RunOptions
    class_weight: ClassWeight
    pretrained: KeyedVectors | StrPath | None

    def untrained(self, given: LabelledText) -> TrainedClassifier:
        """A classifier with the words and labels of these examples."""
        if not given.examples.text.total_words:
            raise BadValue("the texts hold no word", "check the source, column and tokens")
        classes, settings = given.classes, self.settings
        loss = settings.loss or ("softmax" if classes.form == "single" else "ova")
        pretrained = open_pretrained(self.pretrained, settings.vector_size)
        model = growing.new_classifier(
            given.examples, replace(settings, loss=loss), PREFIX, pretrained
        )
        if classes.form == "lists" and loss != "ova":
            classes = replace(classes, form="single")
        return TrainedClassifier(model, classes, given.words, settings.seed, given.is_marked)

    def job(
        self,
        model: Classifier,
        classes: Classes,
        examples: Examples,
        held_out: Examples | None = None,
        *,
        decays: bool = True,
    ) -> ClassifierJob:
        """The classes' weights count in the held-out loss too, for early stopping."""
        by_name = class_weights(self.class_weight, examples, classes)
        examples = with_class_weights(examples, by_name)
        held_out = held_out and with_class_weights(held_out, by_name)
        return ClassifierJob(model, examples, self.settings, held_out, decays=decays)

    def train(
        self,
        trained: TrainedClassifier,
        examples: Examples,
        held_out: Examples | None = None,
        *,
        decays: bool = True,
    ) -> TrainedClassifier:
        job = self.job(trained.model, trained.classes, examples, held_out, decays=decays)
        trained.runs.append(self.record(trained, examples, job))
        job.run(Outcome(trained.history), self.run)
        return trained

    def record(self, trained: TrainedClassifier, examples: Examples, job: Job) -> TrainingRun:
        """The entry in `runs_` for a job that is yet to run. Its digest covers the labels too."""
        options, stop_words, stemmer = trained.words
        settings = {name: getattr(self.settings, name) for name in self.settings.rules()} | {
            "loss": trained.model.header.loss,
            "epochs": job.epochs,
            "n_iter_no_change": self.run.n_iter_no_change,
            "tol": self.run.tol,
            "pretrained": self.pretrained is not None,
            "weighted": self.class_weight is not None or examples.weights is not None,
            "stop_words": len(stop_words),
            "stemmer": stemmer,
        }
        labels = examples.lines, examples.labels, *pack(examples.names)
        description = described(settings, options, examples.text, self.settings.workers, *labels)
        return TrainingRun(**description, first_epoch=len(trained.history) + 1)

    def thresholds(self, given: LabelledText, share: float) -> dict[bytes, float]:
        """Those of a trial model, tuned on a `share` of the examples that it has not seen."""
        is_held = given.examples.held_out(share, self.settings.seed)
        rest = given.examples.taken(~is_held)
        trial = self.train(self.untrained(given._replace(examples=rest)), rest)
        return trial.tuned(given.examples.taken(is_held), self.settings.workers)

    def update(self, trained: TrainedClassifier, given: LabelledText) -> None:
        """Add new words and labels, and train at a constant rate; or else change nothing."""
        for name, own in trained.shape().items():
            if getattr(self.settings, name) not in (None, own) and (name != "bucket" or own):
                problem = f"the model has {name}={own!r}, which partial_fit cannot change"
                raise BadValue(problem, "set it back, or call fit")
        undo, outcome = ExitStack(), Outcome(trained.history[:])
        classes = trained.classes.joined(given.classes)
        try:
            growing.extend(trained.model, given.examples, self.settings, undo)
            job = self.job(trained.model, classes, given.examples, decays=False)
            undo.callback(job.assign, copy.deepcopy(job.arrays()))
            runs = [*trained.runs, self.record(trained, given.examples, job)]
            job.run(outcome, self.run)
            with interrupts.held():
                trained.classes, trained.history, trained.runs = classes, outcome.history, runs
                undo = ExitStack()
        except BaseException:
            with interrupts.held():
                undo.close()
            raise
