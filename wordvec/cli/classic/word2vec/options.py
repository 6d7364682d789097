"""The command's flags, and everything that can be refused before the text is read."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from wordvec.base import checks, machine
from wordvec.cli.classic.flags import parse_flags
from wordvec.errors import BadValue
from wordvec.io.guards import check_outputs
from wordvec.models.word2vec.settings import Word2VecSettings
from wordvec.training.cuda.card import card_for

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

FILES = ("-train", "-read-vocab", "-save-vocab", "-output")
INTEGERS = (
    "-size", "-window", "-cbow", "-hs", "-negative", "-threads", "-iter", "-min-count", "-classes",
    "-binary", "-debug", "-seed", "-shared-negatives", "-batched", "-exact", "-deterministic",
)  # fmt: skip
KINDS: dict[str, type] = {
    **dict.fromkeys((*FILES, "-device"), str),
    **dict.fromkeys(INTEGERS, int),
    **dict.fromkeys(("-alpha", "-sample"), float),
}
THREADS = 12
LAST_RATE = 1e-4  # the final learning rate, as a share of the first
_SETTINGS = {
    "-size": "vector_size", "-window": "window", "-negative": "negative", "-iter": "epochs",
    "-alpha": "alpha", "-threads": "workers", "-seed": "seed", "-device": "device",
}  # fmt: skip


@dataclass(frozen=True)
class Arguments:
    train: str
    output: str | None
    read_vocab: str | None
    save_vocab: str | None
    binary: bool
    classes: int
    debug: int
    exact: bool
    settings: Word2VecSettings


def _settings(flags: dict[str, Any]) -> Word2VecSettings:
    cbow = bool(flags.get("-cbow", 1))
    given = {
        "-alpha": 0.05 if cbow else 0.025,
        "-threads": 1 if flags.get("-exact") else min(THREADS, machine.usable_cores()),
        **flags,
        "-negative": max(flags.get("-negative", 5), 0),
    }
    checked = {
        name: Word2VecSettings.check(name, given[flag], flag)
        for flag, name in _SETTINGS.items()
        if flag in given
    }
    return Word2VecSettings(
        **checked,
        min_alpha=LAST_RATE * checked["alpha"],
        sg=int(not cbow),
        hs=int(bool(flags.get("-hs"))),
        min_count=flags.get("-min-count", 5),
        sample=max(flags.get("-sample", 1e-3), 0.0),
        shared_negatives=bool(flags.get("-shared-negatives")),
        batched=bool(flags.get("-batched")),
        deterministic=bool(flags.get("-deterministic")),
    )


def parse(argv: Sequence[str]) -> Arguments:
    flags = parse_flags(argv or ["--help"], KINDS, USAGE, "Argument missing for %s")
    settings, exact = _settings(flags), bool(flags.get("-exact"))
    options = Arguments(
        train=flags.get("-train", ""),
        output=flags.get("-output") or None,
        read_vocab=flags.get("-read-vocab") or None,
        save_vocab=flags.get("-save-vocab") or None,
        binary=bool(flags.get("-binary")),
        classes=checks.integer("-classes", flags.get("-classes", 0), 0),
        debug=flags.get("-debug", 2),
        exact=exact,
        settings=settings,
    )
    if not options.train:
        raise BadValue("there is no text to train on; give -train FILE")
    if not (settings.hs or settings.negative):
        raise BadValue("with -hs 0 and -negative 0 nothing is learned; give -hs 1 or -negative 5")
    if exact and settings.workers > 1:
        raise BadValue(f"-exact 1 runs on one thread; drop -threads {settings.workers}")
    if exact and settings.device != "cpu":
        raise BadValue(f"-exact 1 runs on the CPU; drop -device {settings.device}")
    if exact and "-seed" in flags:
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
    check_outputs([options.output, options.save_vocab], [options.train])
    check_outputs([options.output], [options.read_vocab])  # which -save-vocab may replace
    return options
