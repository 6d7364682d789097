"""word2phrase: the original's flags, messages and output."""

from collections.abc import Callable, Sequence

from wordvec.base import checks, machine
from wordvec.cli.classic.flags import Flags, arguments
from wordvec.cli.reporting import reported
from wordvec.errors import BadValue, MissingFile, warn
from wordvec.io.atomic import atomic_write
from wordvec.io.guards import check_outputs
from wordvec.text.corpus.classic import classic_corpus
from wordvec.text.corpus.corpus import Corpus
from wordvec.text.phrases.pairs import Pairs, PhraseSettings, Report

USAGE = """\
word2phrase: join pairs of words that belong together, such as new_york

Options:
  -train FILE      text to read: plain or compressed, or - for standard input
  -output FILE     where to write the joined text
  -min-count N     ignore words and pairs that occur less often (5)
  -threshold X     join pairs that score above this; higher means fewer phrases (100)
  -debug N         0 prints least, 2 most (2)

Example:
  word2phrase -train text.txt -output phrases.txt -threshold 100"""

_DEFAULTS = {"-train": "", "-output": "", "-min-count": 5, "-threshold": 100.0, "-debug": 2}
_MAX_ENTRIES = 350_000_000
_ANY_LENGTH = 1 << 29  # the text is copied, so no word may be left out
_MILLION = 1_000_000


@reported("word2phrase")
def main(argv: Sequence[str] | None = None) -> None:
    flags = Flags(arguments(argv) or ["--help"], _DEFAULTS, USAGE)
    for flag in ("-train", "-output"):
        if not flags[flag]:
            raise BadValue(f"{flag} is missing; give it a file")
    debug = flags["-debug"]
    settings = PhraseSettings(
        min_count=checks.integer("-min-count", flags["-min-count"], 1, 2**31 - 1),
        threshold=checks.number("-threshold", flags["-threshold"], 0),
        max_vocab_size=_MAX_ENTRIES,
        scoring="word2phrase",
        workers=machine.usable_cores(),
        classic=True,
    )
    check_outputs([flags["-output"]], [flags["-train"]])
    print(f"Starting training using file {flags['-train']}")
    try:
        corpus = classic_corpus(flags["-train"], "word2phrase", max_word_bytes=_ANY_LENGTH)
    except MissingFile:
        print("ERROR: training data file not found!")
        raise
    if not corpus.total_words:
        raise BadValue(f"{flags['-train']} holds no words; check -train")

    pairs = Pairs()
    processed = "Words processed: {}M     Vocab size: {}K  "
    report = _each_million(corpus, debug, lambda n: processed.format(n, pairs.entries // 1000))
    pairs.learn(corpus.encoded, settings, report)
    if pairs.pruned:
        warn(f"over {_MAX_ENTRIES:,} words and pairs: the counts of the rarest were lost")
    if debug >= 1:
        frequent = pairs.counts.frequent(int(settings.min_count))
        print(f"\nVocab size (unigrams + bigrams): {frequent}")
        print(f"Words in train file: {corpus.total_words}")
    report = _each_million(corpus, debug, "Words written: {}M".format)
    joined = pairs.join(corpus.encoded, settings, report)
    with atomic_write(flags["-output"]) as file:
        file.writelines(joined.encoded.render(indent=True))
        if corpus.line_ends < corpus.total_lines:  # the last line had no end, and gets none
            file.truncate(file.tell() - 1)


def _each_million(corpus: Corpus, debug: int, message: Callable[[int], str]) -> Report:
    done = shown = 0

    def report(ids: int) -> None:
        nonlocal done, shown
        done += ids
        millions = done * corpus.total_words // len(corpus.encoded.ids) // _MILLION
        while debug >= 2 and shown < millions:
            shown += 1
            print(message(shown), end="\r", flush=True)

    return report


if __name__ == "__main__":
    main()
