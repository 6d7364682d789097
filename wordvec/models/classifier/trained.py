"""What a TextClassifier has learnt: the model, its classes, and how it makes words."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any, Self, get_args

import numpy as np
from numpy.typing import NDArray

from wordvec.base import checks, machine
from wordvec.base.arrays import Array
from wordvec.base.locks import SharedLock
from wordvec.base.rows import Rows
from wordvec.errors import BadValue
from wordvec.io.container import Info
from wordvec.io.storable import Entries, State
from wordvec.models.classifier import thresholds
from wordvec.models.classifier.classes import Classes, Form, Label, numbers_first, parsed, text_of
from wordvec.models.classifier.examples import Examples, Floats
from wordvec.models.classifier.meter import Meter
from wordvec.models.classifier.model import PREFIX, Classifier, Predictions, from_stored, to_stored
from wordvec.models.classifier.reading import LabelledText, WordRule
from wordvec.models.classifier.settings import IN_HEADER
from wordvec.models.classifier.texts import Texts
from wordvec.models.classifier.thresholds import LIKELY
from wordvec.text.options import TextOptions
from wordvec.text.stems import checked_stemmer
from wordvec.text.terms import sort_keys
from wordvec.training.history import Epoch, entry_of
from wordvec.training.runs import TrainingRun, restored_runs, stored_runs
from wordvec.vectors.subwords.binary import ModelFile
from wordvec.vectors.subwords.hashing import spell

# fastText's file has no place for the form of the labels, or for whether they are numbers. But it
# keeps the subsampling threshold, which no classifier uses. Its last bits say both.
_STYLES: dict[float, tuple[Form, bool]] = {
    1e-4 + step * math.ulp(1e-4): style
    for step, style in enumerate(product(get_args(Form), (False, True)), 1)
}


@dataclass(eq=False)
class TrainedClassifier:
    """`partial_fit` changes it in place, so all who share it must go through `lock`."""

    model: Classifier
    classes: Classes
    words: WordRule = field(default_factory=WordRule)
    seed: int = 1
    is_marked: bool = False  # whether it was trained on texts in which their labels stood
    history: list[Epoch] = field(default_factory=list)
    runs: list[TrainingRun] = field(default_factory=list)
    thresholds: dict[bytes, float] = field(default_factory=dict)  # by label, if they were tuned
    lock: SharedLock = field(default_factory=SharedLock)

    @classmethod
    def from_fasttext(cls, file: ModelFile) -> Self:
        return cls(Classifier(file), _classes_in(file))

    def to_fasttext(self) -> ModelFile:
        """The model in fastText's format, unless it would then give other answers."""
        options, stop_words, stemmer = self.words
        lost = {"phrases": options.phrases, "stop_words": stop_words, "stemmer": stemmer}
        check_fits_fasttext(options.tokens, **lost, thresholds=self.thresholds)
        file, classes = self.model.file(), self.classes
        if classes.form != "matrix":  # a class that is too rare for the model is never predicted
            classes = replace(classes, values={name: classes.values[name] for name in file.labels})
        elif self.model.tree is None and isinstance(file.outputs, Rows):
            order = np.argsort(classes.columns(file.labels))
            labels, counts = [file.labels[n] for n in order], file.label_counts[order]
            outputs = Rows(file.outputs.view[order])
            file = replace(file, labels=labels, label_counts=counts, outputs=outputs)
        for threshold in (file.header.t, *_STYLES):
            styled = replace(file, header=file.header._replace(t=threshold))
            found = _classes_in(styled)
            if (found.form, found.ordered()) == (classes.form, classes.ordered()):
                return styled
        problem = f"fastText's format cannot keep the classes {classes.ordered()!r:.100}"
        raise BadValue(problem, "save as .wordvec")

    def stored(self) -> State:
        info, arrays = to_stored(self.model.file())
        info["text"], text_arrays = self.words.options.state()
        info["classes"] = [[text_of(name), value] for name, value in self.classes.values.items()]
        info["history"] = list(map(entry_of, self.history))
        info["runs"] = stored_runs(self.runs)
        info |= {"form": self.classes.form, "separator": self.classes.separator, "seed": self.seed}
        info |= {"stop_words": sort_keys(self.words.stop_words), "stemmer": self.words.stemmer}
        if self.thresholds:
            info["thresholds"] = self._cuts().tolist()
        return info | {"is_marked": self.is_marked}, arrays | text_arrays

    @classmethod
    def restore(cls, info: Info, arrays: Entries) -> Self:
        model = Classifier(from_stored(info, arrays))
        names = {text_of(name): name for name in model.labels}  # fastText's may have any prefix
        # Version 1 lacks the entries that have defaults, and has a matrix's columns in any order.
        pairs = info["classes"]
        if "seed" not in info and info["form"] == "matrix":
            pairs = sorted(pairs, key=lambda pair: numbers_first(pair[1]))
        values = {names.get(text, PREFIX + spell(text)): value for text, value in pairs}
        if not values.keys() >= set(model.labels):
            raise ValueError("its labels and classes disagree")
        options = TextOptions.restore(info["text"], arrays)
        tuned = [checks.positive("a threshold", one) for one in info.get("thresholds", ())]
        return cls(
            model,
            Classes(
                values, checks.choice("form", info["form"], get_args(Form)), info.get("separator")
            ),
            WordRule(options, frozenset(info["stop_words"]), checked_stemmer(info.get("stemmer"))),
            info.get("seed", info["params"].get("seed", 1)),
            info.get("is_marked", False),
            [Epoch(**entry) for entry in info["history"]],
            restored_runs(info.get("runs", ())),
            dict(zip(model.labels, tuned, strict=bool(tuned))),
        )

    def shape(self) -> dict[str, Any]:
        """The parameters that the model's matrices depend on."""
        header = self.model.header._replace(wordNgrams=max(self.model.header.wordNgrams, 1))
        return {name: getattr(header, own) for name, own in IN_HEADER.items()}

    @property
    def is_multilabel(self) -> bool:
        return self.classes.form != "single" and self.model.header.loss == "ova"

    def _predictions(
        self, texts: Texts, k: int, least: float, workers: int
    ) -> Iterator[Predictions]:
        return self.model.predict(texts, k, least, workers, like_fasttext=False)

    def _cuts(self) -> Floats:
        """The threshold of each of the model's labels."""
        return np.array([self.thresholds.get(name, LIKELY) for name in self.model.labels])

    def _decisions(self, texts: Texts, workers: int) -> Iterator[Predictions]:
        if not self.thresholds:
            k, least = (-1, LIKELY) if self.is_multilabel else (1, 0)
            return self._predictions(texts, k, least, workers)
        cuts = self._cuts()
        least = cuts.min() if self.is_multilabel else 0
        choose = thresholds.all_that_pass if self.is_multilabel else thresholds.best_of_all
        return (choose(batch, cuts) for batch in self._predictions(texts, -1, least, workers))

    def tuned(self, examples: Examples, workers: int) -> dict[bytes, float]:
        """The thresholds that give the best F1 by label on texts that it was not trained on."""
        labels = self.model.labels
        own = examples.numbered(labels).taken(examples.is_example())
        if not len(own.labels):
            raise BadValue("no held-out text has one of the model's labels", "check their labels")
        shape = own.text.total_lines, len(self.classes.values)
        machine.check_memory(32 * math.prod(shape), "tuning thresholds", "hold out fewer texts")
        chances = self.probabilities(own.texts, workers)[:, self.classes.columns(labels)]
        truth = np.zeros(chances.shape, bool)
        truth[own.lines, own.labels] = True
        tune = thresholds.tuned_apart if self.is_multilabel else thresholds.tuned_together
        return dict(zip(labels, tune(chances, truth, own.line_weights()).tolist(), strict=True))

    def thresholds_by_class(self) -> Floats:
        cuts = np.full(len(self.classes.values), LIKELY)
        cuts[self.classes.columns(self.model.labels)] = self._cuts()
        return cuts

    def top(
        self, texts: Texts, k: int, least: float | None, workers: int
    ) -> list[list[tuple[Label, float]]]:
        """Without `least`, of the labels that `predict` gives."""
        values, k = [self.classes.values[name] for name in self.model.labels], self.model.top(k)
        if least is None:
            batches = self._decisions(texts, workers)
        else:
            batches = self._predictions(texts, k, least, workers)
        return [
            [(values[n], chance) for n, chance in zip(found[:k], chances.tolist(), strict=False)]
            for batch in batches
            for found, chances in batch.lists()
        ]

    def predict(self, texts: Texts, workers: int) -> Array | list[list[Label]]:
        if self.classes.form == "lists":
            return [[label for label, _ in found] for found in self.top(texts, -1, None, workers)]
        if self.classes.form == "matrix":
            return self._table(self._decisions(texts, workers), as_flags=True)
        best = np.concatenate([batch.labels[:, 0] for batch in self._decisions(texts, workers)])
        return self.classes.array()[self.classes.columns(self.model.labels)[best]]

    def probabilities(self, texts: Texts, workers: int) -> NDArray[np.float64]:
        table = self._table(self._predictions(texts, -1, 0, workers), as_flags=False)
        if not self.is_multilabel:
            table[~table.any(axis=1)] = 1
            table /= table.sum(axis=1, keepdims=True)
        return table

    def _table(self, batches: Iterator[Predictions], *, as_flags: bool) -> Array:
        parts, columns = [], self.classes.columns(self.model.labels)
        for batch in batches:
            shape = len(batch.labels), len(self.classes.values)
            part = np.zeros(shape, int if as_flags else float)
            found = np.nonzero(batch.labels >= 0)
            values = 1 if as_flags else batch.probabilities[found]
            part[found[0], columns[batch.labels[found]]] = values
            parts.append(part)
        return np.vstack(parts)

    def measure(
        self, given: LabelledText, workers: int
    ) -> tuple[list[Label], Meter, NDArray[np.bool_]]:
        """The model's labels and then the others; a meter that numbers them so; and for each
        text, whether it is predicted right."""
        examples, values = given.examples, given.classes.values | self.classes.values
        names = list(dict.fromkeys([*self.model.labels, *examples.names]))
        batches = self._decisions(examples.texts, workers)
        always = (b._replace(has_features=np.ones_like(b.has_features)) for b in batches)
        meter = Meter(examples.numbered(names), always)
        is_right = meter.is_exact if self.is_multilabel else meter.has_hit
        return [values[name] for name in names], meter, is_right


def check_fits_fasttext(tokens: object, **others: object) -> None:
    """Refuse other tokens than fastText's, and those of the `others` that are set."""
    if lost := [name for name, value in others.items() if value]:
        raise BadValue(f"fastText's format cannot keep {' or '.join(lost)}", "save as .wordvec")
    if tokens != "whitespace":
        raise BadValue(
            f"fastText's format only splits text at white space, and cannot keep tokens={tokens!r}",
            "save as .wordvec, or train with tokens='whitespace' on text that you have prepared",
        )


def _classes_in(file: ModelFile) -> Classes:
    usual: Form = "lists" if file.header.loss == "ova" else "single"
    form, has_numbers = _STYLES.get(file.header.t, (usual, False))
    texts = {name: text_of(name) for name in file.labels}
    return Classes({n: parsed(text) if has_numbers else text for n, text in texts.items()}, form)
