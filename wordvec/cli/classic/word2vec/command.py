"""The command: its flags, and the way from the text to the output, with the original's lines."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from wordvec.base import checks, machine
from wordvec.cli.classic.flags import Flags, arguments
from wordvec.cli.classic.word2vec import vocabulary as vocabularies
from wordvec.cli.classic.word2vec.classes import cluster
from wordvec.cli.classic.word2vec.training import train
from wordvec.cli.classic.word2vec.vocabulary import ClassicVocabulary
from wordvec.cli.reporting import reported
from wordvec.errors import BadValue, MissingFile
from wordvec.io.guards import check_outputs
from wordvec.models.word2vec.settings import Word2VecSettings
from wordvec.text.corpus.classic import ClassicCorpus, classic_corpus
from wordvec.training.cuda.card import card_for
from wordvec.vectors.formats.writing import write_counts, write_word2vec

USAGE = """\
word2vec, from wordvec: learn a vector for each word of a text

usage: word2vec -train FILE -output FILE [-flag VALUE]...

Files
  -train FILE          the text, a sentence a line; - is standard input
  -output FILE         the vectors; without it, stop after the vocabulary
  -binary 0|1          write binary vectors instead of text (0)
  -classes N           write each word's class among N instead of its vector (0: off)
  -save-vocab FILE     write the words and their counts
  -read-vocab FILE     take the words and their counts from this file

Model
  -cbow 0|1            1 is continuous bag of words, 0 is skip-gram (1)
  -size N              numbers in a vector (100)
  -window N            largest distance between a word and its context (5)
  -negative N          negative samples for each prediction (5; 0: off)
  -hs 0|1              hierarchical softmax; alone only with -negative 0 (0)
  -min-count N         leave out words that occur less often (5)
  -sample X            thin out words above this share of the text (1e-3; 0: off)

Training
  -iter N              passes over the text (5)
  -alpha X             starting learning rate (0.05 for CBOW, 0.025 for skip-gram)
  -threads N           threads (12, or the usable cores if they are fewer)
  -debug 0|1|2         1 prints the vocabulary's size, 2 also the progress (2)

Not in the original
  -seed N              random seed; one thread and one seed give the same file (1)
  -deterministic 1     the same file for a seed on any number of threads
  -shared-negatives 1  faster skip-gram: a window's pairs share their negative samples
  -batched 1           the fastest skip-gram: several words at once, as a matrix product
  -device cuda         train on an NVIDIA GPU; cuda:N names one of several (cpu)
  -exact 1             the original's one-thread result to the bit, at about its speed

example: word2vec -train corpus.txt -output vectors.bin -binary 1 -cbow 0 -sample 1e-4"""

DEFAULTS = {
    "-train": "", "-output": "", "-binary": 0, "-classes": 0, "-save-vocab": "", "-read-vocab": "",
    "-cbow": 1, "-size": 100, "-window": 5, "-negative": 5, "-hs": 0, "-min-count": 5,
    "-sample": 1e-3, "-iter": 5, "-alpha": float, "-threads": int, "-debug": 2, "-seed": 1,
    "-deterministic": 0, "-shared-negatives": 0, "-batched": 0, "-device": "cpu", "-exact": 0,
}  # fmt: skip
THREADS = 12
LAST_RATE = 1e-4  # the final learning rate, as a share of the first
_SETTINGS = {
    "-size": "vector_size", "-window": "window", "-negative": "negative", "-iter": "epochs",
    "-alpha": "alpha", "-threads": "workers", "-seed": "seed", "-device": "device",
}  # fmt: skip


def _settings(flags: Flags) -> Word2VecSettings:
    flags.setdefault("-alpha", 0.05 if flags["-cbow"] else 0.025)
    flags.setdefault("-threads", 1 if flags["-exact"] else min(THREADS, machine.usable_cores()))
    flags["-negative"] = max(flags["-negative"], 0)
    return Word2VecSettings(
        **{name: Word2VecSettings.check(name, flags[f], f) for f, name in _SETTINGS.items()},
        min_alpha=LAST_RATE * flags["-alpha"],
        sg=int(not flags["-cbow"]),
        hs=int(bool(flags["-hs"])),
        min_count=flags["-min-count"],
        sample=max(flags["-sample"], 0.0),
        shared_negatives=bool(flags["-shared-negatives"]),
        batched=bool(flags["-batched"]),
        deterministic=bool(flags["-deterministic"]),
    )


def parse(argv: Sequence[str]) -> tuple[Flags, Word2VecSettings]:
    flags = Flags(argv or ["--help"], DEFAULTS, USAGE)
    settings, exact = _settings(flags), flags["-exact"]
    checks.integer("-classes", flags["-classes"], 0)
    if not flags["-train"]:
        raise BadValue("there is no text to train on; give -train FILE")
    if not (settings.hs or settings.negative):
        raise BadValue("with -hs 0 and -negative 0 nothing is learned; give -hs 1 or -negative 5")
    if exact and settings.workers > 1:
        raise BadValue(f"-exact 1 runs on one thread; drop -threads {settings.workers}")
    if exact and settings.device != "cpu":
        raise BadValue(f"-exact 1 runs on the CPU; drop -device {settings.device}")
    if exact and "-seed" in flags.given:
        raise BadValue("-exact 1 takes the original's random draws, which have no seed; drop -seed")
    if exact and settings.deterministic:
        raise BadValue("-exact 1 has only one result already; drop -deterministic")
    for flag in filter(flags.get, ("-shared-negatives", "-batched")):
        if exact:
            raise BadValue(f"-exact 1 draws negatives as the original does; drop {flag}")
        if not (settings.sg and settings.negative):
            raise BadValue(f"{flag} 1 needs skip-gram (-cbow 0) and -negative above 0")
    if settings.batched and settings.shared_negatives:
        raise BadValue("-batched 1 shares negatives in its own way; drop -shared-negatives")
    card_for(settings)
    output, saved, listed = (flags[f] or None for f in ("-output", "-save-vocab", "-read-vocab"))
    check_outputs([output, saved], [flags["-train"]])
    check_outputs([output], [listed])  # which -save-vocab may replace
    return flags, settings


@reported("word2vec")
def main(argv: Sequence[str] | None = None) -> None:
    flags, settings = parse(arguments(argv))
    _say(f"Starting training using file {flags['-train']}\n")
    with _announced(MemoryError, "Memory allocation failed"):
        _run(flags, settings)


def _run(flags: Flags, settings: Word2VecSettings) -> None:
    corpus, vocabulary = _read(flags, settings)
    keys, counts, exact = vocabulary.keys, vocabulary.counts, bool(flags["-exact"])
    if flags["-debug"] >= 1:
        _say(f"Vocab size: {len(keys)}\nWords in train file: {counts.sum()}\n")
    _check_trainable(corpus, vocabulary, flags)
    if flags["-save-vocab"]:
        write_counts(flags["-save-vocab"], keys, counts.tolist(), classic=True)
    if not flags["-output"]:
        return
    vectors = train(corpus, vocabulary, settings, exact, flags["-debug"] >= 2)
    if flags["-classes"]:
        classes = cluster(vectors, flags["-classes"], exact)
        write_counts(flags["-output"], keys, classes.tolist(), classic=True)
    else:
        write_word2vec(flags["-output"], keys, vectors, binary=bool(flags["-binary"]), classic=True)


def _read(flags: Flags, settings: Word2VecSettings) -> tuple[ClassicCorpus, ClassicVocabulary]:
    entries, exact = None, bool(flags["-exact"])
    if flags["-read-vocab"]:
        with _announced(MissingFile, "Vocabulary file not found"):
            entries = vocabularies.read_entries(flags["-read-vocab"], exact)
    with _announced(MissingFile, "ERROR: training data file not found!"):
        corpus = classic_corpus(
            flags["-train"],
            dialect="word2vec",
            workers=min(settings.workers, machine.usable_cores()),
            max_word_bytes=vocabularies.EXACT_WORD_BYTES if exact else None,
        )
    if entries is not None:
        return corpus, vocabularies.listed(corpus, entries, settings.min_count)
    if flags["-debug"] >= 2:
        millions = (corpus.total_words + corpus.line_ends) // 1_000_000
        _say("".join(f"{million + 1}M\r" for million in range(millions)))
    count = vocabularies.counted_exactly if exact else vocabularies.counted
    return corpus, count(corpus, settings.min_count)


def _check_trainable(corpus: ClassicCorpus, vocabulary: ClassicVocabulary, flags: Flags) -> None:
    if not corpus.total_words:
        raise BadValue(f"-train {flags['-train']} holds no words; give a text with some")
    if not vocabulary.counts[1:].any():
        raise BadValue(
            f"no word in {flags['-read-vocab'] or flags['-train']} has a count of "
            f"{max(flags['-min-count'], 1)} or more; lower -min-count"
        )
    if vocabulary.lookup.max() < 1:
        raise BadValue(f"no word of the vocabulary occurs in {flags['-train']}; check -read-vocab")


@contextmanager
def _announced(kind: type[Exception], line: str) -> Iterator[None]:
    """Scripts look for the original's line on stdout. The cause follows on stderr."""
    try:
        yield
    except kind:
        _say(line + "\n")
        raise


def _say(text: str) -> None:
    """As bytes, so that any file name can be echoed in any locale."""
    sys.stdout.buffer.write(os.fsencode(text))
    sys.stdout.buffer.flush()
