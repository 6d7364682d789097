"""One pass of phrase detection: counting a corpus's pairs of words, and joining them."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from wordvec._native import phrases as native
from wordvec._native.text import Encoder
from wordvec.base.keys import INTEGER_MARK, PackedStrings, encode_key, unpack_keys
from wordvec.base.locks import Lock
from wordvec.errors import BadType, UnknownKey, warn
from wordvec.io.paths import StrPath
from wordvec.text.corpus.builder import Builder
from wordvec.text.corpus.corpus import Corpus
from wordvec.text.corpus.encoded import EncodedText
from wordvec.text.corpus.idfile import NO_WORD, STEP, Ids
from wordvec.text.tokens import PACKED

Scorer = Callable[..., float]
Report = Callable[[int], object]  # is told how many more ids are done
WORD_END, LINE_END = b"\xfe", b"\xfd"  # of packed lines, as in csrc/text/scan.h
GIVEN = "given"  # the scoring of frozen phrases whose scores came from an unknown function
_SMALL = 1 << 12  # ids that are not worth a thread


@dataclass(frozen=True)
class PhraseSettings:
    min_count: float
    threshold: float
    max_vocab_size: int
    scoring: str | Scorer
    workers: int
    delimiter: str = "_"
    connector_words: frozenset[str] = frozenset()
    classic: bool = False  # wv_text.classic in csrc/phrases/terms.h


@dataclass
class Pairs:
    counts: native.Counts = field(default_factory=native.Counts)
    examples: bytearray = field(default_factory=bytearray)  # each frequent pair, as a packed line
    words: int = 0  # in all the text counted
    entries: int = 0  # distinct words and candidates, those that `frozen` dropped too
    pruned: int = 0  # counts up to this one were dropped to bound the memory
    # gensim's frozen phrases have no counts. A phrase's count is then the place of its score here.
    scores: np.ndarray | None = None

    def draft(self) -> "Pairs":
        """Pairs that count on from these at the cost of the new text alone, until `commit`."""
        return Pairs(self.counts.draft(), bytearray(), self.words, self.entries, self.pruned)

    def commit(self, draft: "Pairs") -> None:
        """Take in the draft, which may not be used afterwards. No thread may be reading."""
        self.examples += draft.examples
        vars(self).update(vars(draft), counts=draft.counts.commit(), examples=self.examples)

    def learn(self, corpus: EncodedText, settings: PhraseSettings, report: Report) -> None:
        text, length = _text_of(corpus, settings), len(corpus.ids)
        self.counts.count_words(text, corpus.counts)
        self.words += corpus.total_words
        frequent, threads = math.ceil(settings.min_count), _threads(corpus, settings)
        for start in range(0, length, STEP):
            self.counts.count_candidates(text, start, start + STEP, frequent, threads)
            while len(self.counts) > settings.max_vocab_size:
                self.pruned += 1
                self.counts.prune(self.pruned + 1)
            self.entries = len(self.counts)
            report(min(STEP, length - start))
        self.examples += self.counts.take_examples()

    def frozen(self, settings: PhraseSettings) -> "Pairs":
        """A copy without the pairs that are too rare to become phrases."""
        if self.scores is not None:
            return self
        least = 1 if callable(settings.scoring) else math.ceil(settings.min_count)
        counts = native.Counts(self.counts.entries(least))
        return Pairs(counts, self.examples[:], self.words, self.entries, self.pruned)

    def count_of(self, word: str) -> int:
        """How often this word was counted, or a phrase that is spelt so."""
        return self.counts.count_of(native.sentence_text([word], (), b""))

    def spans(self, words: list[str], settings: PhraseSettings) -> list[tuple[int, int, float]]:
        """(start, stop, score) of each phrase in one sentence."""
        text = native.sentence_text(words, settings.connector_words, encode_key(settings.delimiter))
        return self._joiner(text, settings).spans()

    def join(
        self,
        corpus: EncodedText,
        settings: PhraseSettings,
        report: Report,
        folder: StrPath | None = None,
    ) -> Corpus:
        """The corpus with each phrase as one word."""
        table = Encoder(False)
        table.intern(*corpus.words)

        def pieces() -> Iterator[Ids]:
            for ids, phrases, _ in self._steps(corpus, settings, report):
                ids[ids == NO_WORD] = table.intern(*phrases)
                yield ids

        return Corpus.of(corpus.reencoded(pieces(), table.words, folder, settings.workers))

    def find(self, corpus: EncodedText, settings: PhraseSettings) -> dict[str, float]:
        found: dict[str, float] = {}
        for _, phrases, scores in self._steps(corpus, settings, int):
            found.update(zip(map(str, unpack_keys(*phrases)), scores.tolist(), strict=True))
        return found

    def export(self, settings: PhraseSettings) -> dict[str, float]:
        """Every phrase that the counts allow."""
        with Builder(settings.workers) as builder:
            start = 0
            while start < len(self.examples):
                stop = self.examples.find(LINE_END, start + 4 * STEP) + 1 or len(self.examples)
                builder.add(bytes(self.examples[start:stop]), PACKED)
                start = stop
            return self.find(builder.finish(), settings)

    def _steps(
        self, corpus: EncodedText, settings: PhraseSettings, report: Report
    ) -> Iterator[tuple[Ids, PackedStrings, np.ndarray]]:
        joiner = self._joiner(_text_of(corpus, settings), settings)
        start = 0
        while start < len(corpus.ids):
            stop, ids, data, offsets, scores = joiner.join(
                start, start + STEP, _threads(corpus, settings)
            )
            yield ids, PackedStrings(data, offsets), scores
            report(stop - start)
            start = stop

    def _joiner(self, text: native.Text, settings: PhraseSettings) -> native.Joiner:
        scoring = settings.scoring

        def custom(first: int, last: int, both: int) -> float:
            if self.scores is not None:
                return self.scores[min(both, len(self.scores) - 1)]
            assert callable(scoring)
            return scoring(
                worda_count=first,
                wordb_count=last,
                bigram_count=both,
                len_vocab=self.entries,
                min_count=settings.min_count,
                corpus_word_count=self.words,
            )

        formula = custom if callable(scoring) or self.scores is not None else scoring
        threshold = settings.threshold
        if scoring == "word2phrase":
            threshold = float(np.float32(min(threshold, 3e38)))
        return native.Joiner(
            self.counts, text, formula, threshold, settings.min_count, self.entries, self.words
        )


def _threads(corpus: EncodedText, settings: PhraseSettings) -> int:
    return settings.workers if len(corpus.ids) > _SMALL else 1


def _text_of(corpus: EncodedText, settings: PhraseSettings) -> native.Text:
    data = corpus.words.data.tobytes()
    if not corpus.raw and INTEGER_MARK in data:
        raise BadType("phrases are made of strings, not integers; convert the tokens with str()")
    connectors: list[int] = []
    if settings.connector_words:
        connectors = np.flatnonzero(corpus.lookup(settings.connector_words) >= 0).tolist()
    delimiter = encode_key(settings.delimiter)
    offsets = corpus.words.offsets
    return native.Text(corpus.ids, data, offsets, connectors, delimiter, settings.classic)


class PhraseCounts(Mapping[str, int]):
    """Counts are kept by a hash of their text: any can be looked up, but not all can be listed."""

    def __init__(self, pairs: Pairs, delimiter: str, lock: Lock) -> None:
        self._pairs, self._delimiter, self._lock = pairs, delimiter, lock

    def __len__(self) -> int:
        return self._pairs.entries

    def __getitem__(self, text: str) -> int:
        with self._lock:
            count = isinstance(text, str) and self._pairs.count_of(text)
        if not count:
            raise UnknownKey(f"{text!r} was not counted")
        return count

    def __iter__(self) -> Iterator[str]:
        listed: dict[str, None] = {}
        for line in self._pairs.examples.split(LINE_END)[:-1]:
            words = [word.decode("utf-8", "surrogatepass") for word in line.split(WORD_END)]
            listed |= dict.fromkeys([words[0], words[-1], self._delimiter.join(words)])
        counted = [text for text in listed if text in self]
        if len(counted) < len(self):
            warn(
                f"vocab lists only the pairs that reach min_count, and their words: "
                f"{len(counted):,} of {len(self):,}; any other can be looked up, as vocab[text]"
            )
        return iter(counted)
