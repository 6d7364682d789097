"""From what a TextClassifier is given to texts and examples."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from wordvec.base.keys import Key
from wordvec.errors import BadType, BadValue, warn
from wordvec.models.classifier.classes import Classes, Label, text_of
from wordvec.models.classifier.examples import Examples, are_labels
from wordvec.models.classifier.labels import LabelReader, Labels, Targets
from wordvec.models.classifier.model import LABEL_PREFIX, PREFIX
from wordvec.models.classifier.settings import ClassifierSettings
from wordvec.models.classifier.weights import with_sample_weights
from wordvec.text.corpus.composing import without_words
from wordvec.text.corpus.corpus import Corpus
from wordvec.text.corpus.encoded import EncodedText
from wordvec.text.files import whole_words
from wordvec.text.options import TextOptions
from wordvec.text.reading import Source
from wordvec.text.sources.items import Document, Items
from wordvec.text.stems import stemmed
from wordvec.text.tables.frames import is_matrix
from wordvec.text.tables.table import Columns, columns_in
from wordvec.text.unspaced import check_segmented, is_unsegmented
from wordvec.vectors.subwords.hashing import spell

_SPACE = r"\s\u200b"  # the second has no width
_SPACED_LABEL = re.compile(rf"(?<![^{_SPACE}])({LABEL_PREFIX}[^{_SPACE}]*)")


class WordRule(NamedTuple):
    """What makes a classifier's words of a text."""

    options: TextOptions = TextOptions()
    stop_words: frozenset[Key] = frozenset()
    stemmer: str | None = None


class LabelledText(NamedTuple):
    examples: Examples
    classes: Classes  # those that were given, and in what form
    words: WordRule  # with which it was read
    is_marked: bool = False  # whether the labels stood in the text


@dataclass(frozen=True)
class ExampleReader:
    """Reads texts, alone or with their labels.

    With `needs_spaces`, sentences that would be taken for words are refused. But if their labels
    stand in them and it `chooses_tokens`, they are read with tokens="words".
    """

    options: TextOptions
    stop_words: frozenset[Key]
    stemmer: str | None
    labels: LabelReader
    label_column: Columns | None
    workers: int
    chooses_tokens: bool
    needs_spaces: bool = False

    def text(self, source: Source) -> EncodedText:
        text = (corpus := self._documents(self.options, source)).encoded
        if self.needs_spaces:
            check_segmented(corpus, self.options.tokens)
        if self.stop_words:
            text = without_words(text, text.lookup(self.stop_words) >= 0, self.workers)
        return stemmed(text, self.stemmer, self.workers) if self.stemmer else text

    def text_again(self, documents: Iterable[Document]) -> EncodedText:
        """Of documents that have been taken out of their source, and so are no table's rows."""
        return replace(self, options=replace(self.options, column=None)).text(documents)

    def text_without_marks(self, source: Source) -> EncodedText:
        """Of texts in which labels may stand, so that no part of a label counts as a word."""
        corpus = self._split_at_spaces(source)
        if self._keeps_words:  # prediction passes over whole labels by itself
            return corpus.encoded
        return self.text_again(_lines(self._unmarked(corpus)))

    def for_training(
        self,
        source: Source,
        y: Targets,
        settings: ClassifierSettings,
        sample_weight: ArrayLike | None,
        classes: Iterable[Label] | None = None,
    ) -> LabelledText:
        """`classes` are labels to make room for, though no text may have them."""
        is_first = not self.labels.known.values
        reader, announced = replace(self, needs_spaces=is_first and not settings.max_n), Classes()
        if classes is not None:
            announced, known = self.labels.of_names(classes), self.labels.known
            known = announced if is_first else known.joined(announced)
            reader = replace(reader, labels=replace(self.labels, known=known))
        given = reader.labelled(source, y)
        given = given._replace(examples=with_sample_weights(given.examples, sample_weight))
        if not announced.values:
            return given
        joined = replace(given.classes, values=announced.values | given.classes.values)
        return given._replace(examples=given.examples.numbered(joined.values), classes=joined)

    def for_testing(self, source: Source, y: Targets) -> LabelledText:
        """No class is added here, so a label in another case can only mean the known one."""
        labels = replace(self.labels, ignore_case=self.labels.ignore_case is not False)
        return replace(self, labels=labels).labelled(source, y)

    def labelled(self, source: Source, y: Targets) -> LabelledText:
        if y is not None:
            labels, text = self.labels.of_y(y), self.text(source)
            if len(labels.is_given) != text.total_lines:
                raise BadValue(
                    f"there are {text.total_lines:,} texts, but y has labels for "
                    f"{len(labels.is_given):,}",
                    "give one entry for each text",
                )
            return self._paired(text, labels, "give some texts, and their labels")
        return self._marked(source) if self.label_column is None else self._from_table(source)

    def _documents(self, options: TextOptions, source: Source) -> Corpus:
        """As in fastText, a run without a space counts whole however long: it has n-grams."""
        if is_matrix(source):
            raise BadType("the texts are a matrix of numbers", "give the texts themselves")
        long_words = options.tokens == "whitespace"
        return options.documents(source, workers=self.workers, long_words=long_words)

    def _paired(self, text: EncodedText, labels: Labels, cure: str) -> LabelledText:
        counted = None if labels.classes.form == "single" else labels.is_given
        examples = Examples(text, list(labels.classes.values), labels.lines, labels.labels, counted)
        words = WordRule(self.options, self.stop_words, self.stemmer)
        return LabelledText(examples.check_labelled("the text", cure), labels.classes, words)

    def _from_table(self, source: Source) -> LabelledText:
        items = Items(**self.options.reading(source), documents=True)
        documents, columns = items.beside(source, columns_in(self.label_column, "label_column"))
        text = self.text_again(documents)
        labels = self.labels.of_columns(columns)
        is_blank = np.diff(text.line_starts()) == 1  # a row of nothing is no example
        is_blank[labels.lines] = False
        if gaps := np.count_nonzero(~labels.is_given & ~is_blank):
            warn(f"left out {gaps:,} of the {text.total_lines:,} rows, which have no label")
        labels = labels._replace(is_given=labels.is_given & ~is_blank)
        return self._paired(text, labels, "check label_column (--label-column)")

    def _marked(self, source: Source) -> LabelledText:
        """The labels are taken out before `tokens` can change them."""
        known, text = self.labels.known, (corpus := self._split_at_spaces(source)).encoded
        marks = Examples.marked(text, PREFIX, list(known.values)).check_labelled(
            "the text",
            f"give y, set label_column (--label-column), or start each label with {LABEL_PREFIX}; "
            "as it is, this requires y to be passed, but the target y is None",
        )
        # A label that is glued to another, as in __label__a,__label__b, makes a list.
        cells = [known.values.get(n, text_of(n).replace(LABEL_PREFIX, "")) for n in marks.names]
        labels = self.labels.of_distinct(cells, marks.lines, marks.labels, text.total_lines)
        reader, is_unspaced = self, self.needs_spaces and is_unsegmented(self._unmarked(corpus))
        if is_unspaced and self.chooses_tokens:
            reader = replace(self, options=replace(self.options, tokens="words"))
        if is_unspaced or not self._keeps_words:
            text = reader.text_again(_lines(self._unmarked(corpus)))
        given = self._paired(text, labels, "check the labels")
        return given._replace(words=given.words._replace(options=reader.options), is_marked=True)

    @property
    def _keeps_words(self) -> bool:
        """Whether a text's words are just what stands between its spaces."""
        changes_words = self.options.phrases or self.stop_words or self.stemmer
        return self.options.tokens == "whitespace" and not changes_words

    def _split_at_spaces(self, source: Source) -> Corpus:
        plain = replace(self.options, tokens="whitespace", phrases=None)
        return _with_labels_apart(self._documents(plain, source), self.labels.known, self.workers)

    def _unmarked(self, corpus: Corpus) -> Corpus:
        is_label = are_labels(corpus.encoded.words, PREFIX, self.labels.known.values)
        words = Corpus.of(without_words(corpus.encoded, is_label, self.workers))
        words.from_text = corpus.from_text
        return words


def _lines(corpus: Corpus) -> Iterator[str]:
    if not corpus.from_text:  # its tokens may be numbers
        return (" ".join(map(str, line)) for line in corpus)
    blocks = whole_words(corpus.encoded.render(), (b"\n",))
    lines = (block.decode("utf-8", "surrogatepass").split("\n")[:-1] for block in blocks)
    return chain.from_iterable(lines)


def _with_labels_apart(corpus: Corpus, known: Classes, workers: int) -> Corpus:
    """Any of Unicode's spaces parts a label from its neighbours, though not word from word."""
    if PREFIX not in corpus.encoded.words.data.tobytes():
        return corpus
    parts: dict[Key, list[str]] = {}
    words = corpus.encoded.keys()
    for word in words:
        if isinstance(word, str) and LABEL_PREFIX in word and spell(word) not in known.values:
            pieces = (piece.strip().strip("\u200b") for piece in _SPACED_LABEL.split(word))
            found = list(filter(None, pieces))
            if found != [word]:
                parts[word] = found
    if not parts:
        return corpus
    lines = ([part for word in line for part in parts.get(word, [word])] for line in corpus)
    apart = TextOptions().documents(lines, workers=workers)
    apart.from_text = corpus.from_text
    return apart
