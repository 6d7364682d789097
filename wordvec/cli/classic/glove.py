"""GloVe's `glove`."""

import math
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from wordvec._native import glove as native
from wordvec.base import checks, machine
from wordvec.classic.glove_pipeline import read_vocabulary
from wordvec.cli.classic import glove_files
from wordvec.cli.classic.glove_files import Parameters, RecordFile
from wordvec.cli.classic.glove_pipeline import GIB, Flags, with_usage_if_bare
from wordvec.cli.reporting import reported
from wordvec.errors import BadValue, warn
from wordvec.io.guards import check_outputs
from wordvec.models.base import is_finite
from wordvec.models.glove.batches import even_spans
from wordvec.models.glove.records import make_records
from wordvec.models.glove.scratch import Budget
from wordvec.models.glove.weights import MAX_SIZE, Table, Weights
from wordvec.models.training import MAX_EPOCHS, STEP_SECONDS

USAGE = """\
Train word vectors on the records that cooccur and shuffle wrote.

Usage: glove -input-file cooccurrence.shuf.bin -vocab-file vocab.txt -save-file vectors [FLAGS]

  -input-file FILE        The records (cooccurrence.shuf.bin)
  -vocab-file FILE        The output of vocab_count (vocab.txt)
  -save-file STEM         Writes STEM.txt, STEM.bin or both (vectors)
  -vector-size N          (50)
  -iter N                 Passes over the records (25)
  -threads N              The result is the same with any number (8)
  -eta X                  Learning rate (0.05)
  -alpha X, -x-max X      A count x has the weight min(1, (x / x-max)^alpha) (0.75, 100)
  -grad-clip X            The largest component of a gradient (100)
  -seed N                 0 means the time (0)
  -exact 0|1              1 repeats the original's arithmetic: float64, one thread, slow (0)
  -binary 0|1|2           Text, binary or both (0)
  -model 0|1|2|3          The text holds: both vectors and biases; the word vector; the sum of
                          the two vectors; or both vectors (2)
  -write-header 0|1       Begin the text with its numbers of rows and columns (0)
  -save-gradsq 0|1        Also save AdaGrad's accumulators (0)
  -gradsq-file STEM       Their stem; giving it turns saving on (gradsq)
  -checkpoint-every N     Also save STEM.NNN.* after every N passes (0)
  -save-init-param 0|1    Save STEM.000.* before training (0)
  -load-init-param 0|1    Start from -init-param-file FILE (vectors.000.bin)
  -load-init-gradsq 0|1   Start from -init-gradsq-file FILE (gradsq.000.bin)
  -verbose N              0, 1 or 2 (2)"""

_DEFAULTS = {
    "-input-file": "cooccurrence.shuf.bin", "-vocab-file": "vocab.txt", "-save-file": "vectors",
    "-vector-size": 50, "-iter": 25, "-threads": 8, "-eta": 0.05, "-alpha": 0.75, "-x-max": 100.0,
    "-grad-clip": 100.0, "-seed": 0, "-exact": 0, "-binary": 0, "-model": 2, "-write-header": 0,
    "-save-gradsq": 0, "-gradsq-file": "gradsq", "-checkpoint-every": 0, "-save-init-param": 0,
    "-load-init-param": 0, "-init-param-file": "vectors.000.bin",
    "-load-init-gradsq": 0, "-init-gradsq-file": "gradsq.000.bin",
}  # fmt: skip
_ENDINGS = {0: ["txt"], 1: ["bin"], 2: ["bin", "txt"]}
_MEMORY = 4 * GIB  # records past half of this go to a temporary file beside the output
_EXACT_VALUES_A_CALL = 1 << 23


class _Exact:
    """Trains the float64 parameters themselves, in the order of the file."""

    def __init__(
        self, flags: Flags, file: RecordFile, values: Parameters, squares: Parameters
    ) -> None:
        self.flags, self.file, self.values, self.squares = flags, file, values, squares

    def train_pass(self) -> float:
        settings = [self.flags[flag] for flag in ("-eta", "-grad-clip", "-x-max", "-alpha")]
        spans = even_spans(0, len(self.file), _EXACT_VALUES_A_CALL // self.values.shape[2])
        return sum(
            native.exact_train(self.values, self.squares, self.file.cells(*span), *settings)
            for span in spans
        )

    def publish(self) -> None:
        pass


class _Fast:
    """Trains a float32 copy in tiles, which `publish` copies back."""

    def __init__(
        self, flags: Flags, file: RecordFile, values: Parameters, squares: Parameters
    ) -> None:
        self.flags, self.workers = flags, min(flags["-threads"], machine.usable_cores())
        self.given = Weights._make(
            [values[..., :-1], squares[..., :-1], values[..., -1], squares[..., -1]]
        )
        budget = Budget(_MEMORY, self.workers, Path(f"{flags['-save-file']}_").parent)
        # The file's order is random already. A fixed seed lets a run resume under another -seed.
        self.records = make_records(
            file, self.given.words, budget, x_max=flags["-x-max"], power=flags["-alpha"], seed=0
        )
        self.table = Table(self.given)

    def train_pass(self) -> float:
        position, end, total = 0, len(self.records), 0.0
        while position < end:
            position, cost = self.table.train(
                self.records,
                position,
                end,
                rate=self.flags["-eta"],
                clip=self.flags["-grad-clip"],
                workers=self.workers,
                seconds=STEP_SECONDS,
            )
            total += cost
        return total

    def publish(self) -> None:
        self.given.assign(self.table.weights)


def _check(flags: Flags) -> None:
    checks.integer("-vector-size", flags["-vector-size"], 1, MAX_SIZE)
    checks.integer("-iter", flags["-iter"], 0, MAX_EPOCHS)
    checks.integer("-threads", flags["-threads"])
    checks.number("-alpha", flags["-alpha"], 0)
    checks.choice("-binary", flags["-binary"], _ENDINGS)
    for flag in ("-eta", "-x-max", "-grad-clip"):
        checks.positive(flag, flags[flag])
    if flags["-model"] not in range(4):
        warn(f"-model {flags['-model']} is read as 2, as the original reads it")
        flags["-model"] = 2
    flags["-save-gradsq"] = flags["-save-gradsq"] > 0 or "-gradsq-file" in flags.given
    stems = [flags["-save-file"]] + [flags["-gradsq-file"]] * flags["-save-gradsq"]
    outputs = [f"{stem}.{ending}" for stem in stems for ending in _ENDINGS[flags["-binary"]]]
    # The starting parameters are left out: a run that goes on may replace them.
    check_outputs(outputs, [flags["-input-file"], flags["-vocab-file"]])


def _start(flags: Flags, words: int) -> tuple[Parameters, Parameters]:
    size = flags["-vector-size"]
    what = f"training {words:,} words of size {size:,}"
    needed = 2 * words * (size + 1) * (16 if flags["-exact"] else 24)
    machine.check_memory(needed, what, "raise vocab_count's -min-count, or lower -vector-size")
    flags.say(2, "Initializing parameters...", end="")
    seed = flags.seed()
    if flags["-load-init-param"]:
        values = glove_files.read_parameters(flags["-init-param-file"], words, size)
    else:
        values = np.empty((2, words, size + 1))
        native.exact_start(values, seed)
    if flags["-load-init-gradsq"]:
        squares = glove_files.read_parameters(path := flags["-init-gradsq-file"], words, size)
        if squares.min() <= 0:
            raise BadValue(f"{path} holds values of 0 or less; give one that -save-gradsq wrote")
    else:
        squares = np.ones_like(values)
    flags.say(2, "done.")
    return values, squares


def _save(
    flags: Flags, words: list[str], values: Parameters, squares: Parameters, done: int | None
) -> None:
    """`done` numbers the files of a checkpoint. Those of the start always include the binary."""
    number = "" if done is None else f".{done:03d}"
    stem, squares_stem = flags["-save-file"] + number, flags["-gradsq-file"] + number
    endings = _ENDINGS[flags["-binary"]]
    if "bin" in endings or done == 0:
        glove_files.write_binary(f"{stem}.bin", values)
        if flags["-save-gradsq"]:
            glove_files.write_binary(f"{squares_stem}.bin", squares)
    if "txt" in endings:
        model, header = flags["-model"], flags["-write-header"] != 0
        glove_files.write_text(f"{stem}.txt", words, values, model, header=header, unknown=True)
        if flags["-save-gradsq"]:
            glove_files.write_text(f"{squares_stem}.txt", words, squares)


def _train(
    flags: Flags, words: list[str], file: RecordFile, values: Parameters, squares: Parameters
) -> None:
    trainer = (_Exact if flags["-exact"] else _Fast)(flags, file, values, squares)
    every = flags["-checkpoint-every"]
    for done in range(1, flags["-iter"] + 1):
        is_checkpoint = every > 0 and done % every == 0
        try:
            cost = trainer.train_pass() / len(file)
        except FloatingPointError:
            cost = math.nan
        if is_saved := is_checkpoint or done == flags["-iter"]:
            trainer.publish()
        if not math.isfinite(cost) or (is_saved and not (is_finite(values) and is_finite(squares))):
            raise BadValue(
                f"training diverged in pass {done}, at a learning rate of {flags['-eta']:g}; "
                "lower -eta"
            )
        flags.say(0, f"{time.strftime('%m/%d/%y - %I:%M.%S%p')}, iter: {done:03d}, cost: {cost:f}")
        if is_checkpoint:
            flags.say(0, f"    saving intermediate parameters for iter {done:03d}...", end="")
            _save(flags, words, values, squares, done)
            flags.say(0, "done.")


@reported("glove")
def main(argv: Sequence[str] | None = None) -> None:
    flags = Flags(with_usage_if_bare(argv), _DEFAULTS, USAGE)
    _check(flags)
    if not (words := read_vocabulary(flags["-vocab-file"])):
        raise BadValue(f"{flags['-vocab-file']} has no words; lower vocab_count's -min-count")
    flags.say(0, "TRAINING MODEL")
    file = RecordFile(flags["-input-file"], len(words))
    flags.say(0, f"Read {len(file)} lines.")
    values, squares = _start(flags, len(words))
    flags.say(1, f"vector size: {flags['-vector-size']}\nvocab size: {len(words)}")
    flags.say(1, f"x_max: {flags['-x-max']:f}\nalpha: {flags['-alpha']:f}")
    if flags["-save-init-param"]:
        _save(flags, words, values, squares, 0)
    if flags["-iter"]:
        _train(flags, words, file, values, squares)
    _save(flags, words, values, squares, None)


if __name__ == "__main__":
    main()
