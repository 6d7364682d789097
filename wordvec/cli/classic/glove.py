"""GloVe's `glove`, which trains on the fast kernel or in the original's float64."""

import re
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from wordvec._native import glove as native
from wordvec.base import checks, machine
from wordvec.cli.classic import glove_files
from wordvec.cli.classic.flags import arguments
from wordvec.cli.classic.glove_files import Parameters, RecordFile
from wordvec.cli.classic.glove_pipeline import GIB, GloveFlags, read_vocabulary
from wordvec.cli.reporting import reported
from wordvec.errors import BadValue, warn
from wordvec.io.guards import check_outputs
from wordvec.models.glove import weights
from wordvec.models.glove.device import GloveDevice, GloveJob
from wordvec.models.glove.records import make_records
from wordvec.models.glove.scratch import Budget
from wordvec.models.glove.settings import GloveSettings
from wordvec.training.device import Device, Step
from wordvec.training.driver import Diverged, Driver, Outcome
from wordvec.training.job import Cursor, check_finite
from wordvec.training.options import RunOptions
from wordvec.training.settings import MAX_EPOCHS

_EXACT_VALUES_A_STEP = 1 << 23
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
_EXTENSIONS = {0: ["txt"], 1: ["bin"], 2: ["bin", "txt"]}
_MEMORY = 4 * GIB  # records past half of this go to a temporary file beside the output
_SETTINGS = {
    "-vector-size": "vector_size", "-eta": "alpha", "-alpha": "power", "-x-max": "x_max",
    "-grad-clip": "grad_clip",
}  # fmt: skip


class ExactDevice(Device):
    """Trains the float64 parameters themselves, in the order of the file."""

    def __init__(
        self, settings: GloveSettings, file: RecordFile, values: Parameters, squares: Parameters
    ) -> None:
        self.settings, self.file, self.values, self.squares = settings, file, values, squares

    def train(
        self, start: int, stop: int, *, epoch: int, alpha: tuple[float, float], seconds: float
    ) -> Step:
        settings = self.settings
        stop = min(start + _EXACT_VALUES_A_STEP // self.values.shape[2], stop)
        rates = settings.alpha, settings.grad_clip, settings.x_max, settings.power
        cost = native.exact_train(self.values, self.squares, self.file.cells(start, stop), *rates)
        return Step(stop, cost, stop - start, stop - start)

    def evaluate(self) -> None:
        """The original has no held-out data."""

    def check_finite(self) -> None:
        check_finite(self.values, self.squares)


class FastDevice(GloveDevice):
    """Trains a float32 copy of the parameters."""

    def __init__(
        self,
        settings: GloveSettings,
        file: RecordFile,
        values: Parameters,
        squares: Parameters,
        budget: Budget,
    ) -> None:
        parts = values[..., :-1], squares[..., :-1], values[..., -1], squares[..., -1]
        self._given = given = weights.Parameters._make(parts)
        # The file's order is random already. A fixed seed lets a run resume under another -seed.
        records = make_records(
            file, given.words, budget, x_max=settings.x_max, power=settings.power, seed=0
        )
        super().__init__(weights.GloveWeights(given), settings, records)

    def pull(self) -> None:
        self._given.assign(self.weights.parameters)


def _check(flags: GloveFlags) -> GloveSettings:
    settings = GloveSettings(
        **{name: GloveSettings.check(name, flags[flag], flag) for flag, name in _SETTINGS.items()},
        epochs=checks.integer("-iter", flags["-iter"], 0, MAX_EPOCHS),
        workers=min(checks.integer("-threads", flags["-threads"]), machine.usable_cores()),
    )
    checks.choice("-binary", flags["-binary"], _EXTENSIONS)
    if flags["-model"] not in range(4):
        warn(f"-model {flags['-model']} is read as 2, as the original reads it")
        flags["-model"] = 2
    flags["-save-gradsq"] = flags["-save-gradsq"] > 0 or "-gradsq-file" in flags.given
    stems = [flags["-save-file"]] + [flags["-gradsq-file"]] * flags["-save-gradsq"]
    outputs = [f"{stem}.{end}" for stem in stems for end in _EXTENSIONS[flags["-binary"]]]
    outputs += _numbered_outputs(flags, stems, outputs)
    # The starting parameters are left out: a run that goes on may replace them.
    check_outputs(outputs, [flags["-input-file"], flags["-vocab-file"]])
    return settings


def _numbered_outputs(flags: GloveFlags, stems: list[str], outputs: list[str]) -> list[str]:
    """The checkpoints' files, for those numbers that a file or another output has already."""
    folders = {Path(f"{stem}_").parent for stem in stems}
    names = [*outputs, *(file.name for folder in folders for file in folder.glob("*.*.*"))]
    taken = {int(found[1]) for name in names if (found := re.search(r"\.([0-9]+)\.\w+$", name))}
    every, extensions = flags["-checkpoint-every"], _EXTENSIONS[flags["-binary"]]
    due = range(every, flags["-iter"] + 1, every) if every > 0 else range(0)
    saved = {done: extensions for done in sorted(taken) if done in due}
    if flags["-save-init-param"]:
        saved[0] = sorted({"bin", *extensions})
    return [f"{stem}.{done:03d}.{end}" for done in saved for end in saved[done] for stem in stems]


def _start(flags: GloveFlags, words: int) -> tuple[Parameters, Parameters]:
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
    flags: GloveFlags, words: list[str], values: Parameters, squares: Parameters, done: int | None
) -> None:
    """`done` numbers the files of a checkpoint. Those of the start always include the binary."""
    number = "" if done is None else f".{done:03d}"
    stem, squares_stem = flags["-save-file"] + number, flags["-gradsq-file"] + number
    extensions = _EXTENSIONS[flags["-binary"]]
    if "bin" in extensions or done == 0:
        glove_files.write_binary(f"{stem}.bin", values)
        if flags["-save-gradsq"]:
            glove_files.write_binary(f"{squares_stem}.bin", squares)
    if "txt" in extensions:
        model, header = flags["-model"], flags["-write-header"] != 0
        glove_files.write_text(f"{stem}.txt", words, values, model, header=header, unknown=True)
        if flags["-save-gradsq"]:
            glove_files.write_text(f"{squares_stem}.txt", words, squares)


def _train(
    flags: GloveFlags,
    settings: GloveSettings,
    words: list[str],
    file: RecordFile,
    *state: Parameters,
) -> None:
    values, squares = state
    budget = Budget(_MEMORY, settings.workers, Path(f"{flags['-save-file']}_").parent)
    work = settings, file, values, squares
    fast = None if flags["-exact"] else FastDevice(*work, budget)
    job = GloveJob(fast or ExactDevice(*work), len(fast.records if fast else file), settings)
    every = flags["-checkpoint-every"]

    def report(cursor: Cursor) -> None:
        if cursor.position < job.length:
            return
        done, cost = cursor.epoch + 1, cursor.loss / len(file)
        is_checkpoint = every > 0 and done % every == 0
        if is_checkpoint or done == job.epochs:
            job.device.pull()
            check_finite(values, squares)
        flags.say(0, f"{time.strftime('%m/%d/%y - %I:%M.%S%p')}, iter: {done:03d}, cost: {cost:f}")
        if is_checkpoint:
            flags.say(0, f"    saving intermediate parameters for iter {done:03d}...", end="")
            _save(flags, words, values, squares, done)
            flags.say(0, "done.")

    try:
        Driver(job, Outcome(), RunOptions(), on_step=report).run()
    except Diverged as error:
        cause = f"training diverged in pass {error.epoch}, at a learning rate of {settings.alpha:g}"
        raise BadValue(cause, "lower -eta") from None


@reported("glove")
def main(argv: Sequence[str] | None = None) -> None:
    flags = GloveFlags(arguments(argv) or ["-help"], _DEFAULTS, USAGE)
    settings = _check(flags)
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
        _train(flags, settings, words, file, values, squares)
    _save(flags, words, values, squares, None)


if __name__ == "__main__":
    main()
