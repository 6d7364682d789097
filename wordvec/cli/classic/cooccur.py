"""GloVe's `cooccur`."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wordvec._native.cooccur import MAX_WINDOW
from wordvec.base import checks, machine
from wordvec.cli.classic.flags import arguments
from wordvec.cli.classic.glove_pipeline import RECORD, GloveFlags, read_vocabulary, write_out
from wordvec.cli.reporting import reported
from wordvec.errors import warn
from wordvec.models.glove.counting import Window, count_matrix
from wordvec.models.glove.matrix import even_spans
from wordvec.models.glove.scratch import Budget
from wordvec.text.corpus.classic import classic_corpus
from wordvec.text.corpus.corpus import Corpus

USAGE = """\
Count how often the vocabulary's words occur near each other in the text on stdin.

Usage: cooccur -vocab-file vocab.txt [FLAGS] < corpus.txt > cooccurrence.bin

  -vocab-file FILE        The output of vocab_count (vocab.txt)
  -window-size N          Words of context on each side (15)
  -symmetric 0|1          0 counts only the context on the left (1)
  -distance-weighting 0|1 1 counts a pair at distance d as 1/d (1)
  -memory GIB             Past this, the work moves to temporary files (3)
  -overflow-file STEM     Temporary files go in its folder (overflow)
  -max-product N, -overflow-length N
                          Accepted, and without effect
  -verbose N              0, 1 or 2 (2)"""

_DEFAULTS = {
    "-vocab-file": "vocab.txt", "-window-size": 15, "-symmetric": 1, "-distance-weighting": 1,
    "-memory": 3.0, "-overflow-file": "overflow", "-max-product": int, "-overflow-length": int,
}  # fmt: skip
_LEAST_MEMORY = 1 << 26  # about what the interpreter takes anyway
_RECORDS_A_WRITE = 1 << 16


def _announce_sizes(flags: GloveFlags) -> None:
    """The sizes that the original's tables would have, for whatever reads its log."""
    records = 0.85 * flags.memory() / RECORD.itemsize
    product = 1e5
    for _ in range(100):
        product = max(records / (math.log(product) + 0.1544313298), 1)
    flags.say(2, f"max product: {flags.get('-max-product', int(product))}")
    flags.say(2, f"overflow length: {flags.get('-overflow-length', int(records) // 6)}")


def _lookup(corpus: Corpus, words: list[str]) -> NDArray[np.int32]:
    """A repeated word keeps its first id, and its repeat still uses one up."""
    rows: dict[str, int] = {}
    for row, word in enumerate(words):
        if rows.setdefault(word, row) != row:
            warn(f"duplicate entry located: {word}. It keeps its first id")
    return np.array([*rows.values(), -1], np.int32)[corpus.encoded.lookup(rows)]


@reported("cooccur")
def main(argv: Sequence[str] | None = None) -> None:
    flags = GloveFlags(arguments(argv) or ["-help"], _DEFAULTS, USAGE)
    window = Window(
        checks.integer("-window-size", flags["-window-size"], 1, MAX_WINDOW),
        checks.integer("-symmetric", flags["-symmetric"], 0) > 0,
        flags["-distance-weighting"] != 0,
    )
    memory = max(int(flags.memory()), _LEAST_MEMORY)
    budget = Budget(memory, machine.usable_cores(), flags.temporary_folder("-overflow-file"))
    flags.say(0, "COUNTING COOCCURRENCES")
    flags.say(1, f"window size: {window.size}")
    flags.say(1, f"context: {'symmetric' if window.symmetric else 'asymmetric'}")
    _announce_sizes(flags)
    words = read_vocabulary(flags["-vocab-file"])
    flags.say(2, f'Reading vocab from file "{flags["-vocab-file"]}"...loaded {len(words)} words.')
    corpus = classic_corpus("-", "glove")
    lookup = _lookup(corpus, words)
    matrix = count_matrix(corpus.encoded.ids, lookup, len(words), window, budget, classic=True)
    flags.say(2, f"Processed {corpus.total_words} tokens.")
    for start, stop in even_spans(0, len(matrix), _RECORDS_A_WRITE):
        rows, columns, values = matrix.cells(start, stop)
        records = np.empty(stop - start, RECORD)
        records["word"], records["context"], records["value"] = rows + 1, columns + 1, values
        write_out(records)
    if not len(matrix):
        warn(
            "no line holds two words of the vocabulary, so there are no records; check -vocab-file"
        )
    flags.say(0, f"\033[0GMerging cooccurrence files: processed {len(matrix)} lines.\n")


if __name__ == "__main__":
    main()
