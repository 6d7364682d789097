"""The commands that take flags, and write models."""

from collections.abc import Mapping, Sequence
from typing import Any

from wordvec.cli.classic.flags import BadUsage, converted, literal_path
from wordvec.errors import BadValue
from wordvec.fasttext import autotune, printing, unsupervised
from wordvec.fasttext import supervised as classifiers
from wordvec.fasttext.args import SUPERVISED, Args
from wordvec.io.atomic import atomic_write
from wordvec.io.guards import check_outputs
from wordvec.models.classifier.model import Classifier
from wordvec.vectors.subwords import binary

_RULES = Args.rules()
_RENAMED = {
    "autotuneValidationFile": "autotune-validation",
    "autotuneMetric": "autotune-metric",
    "autotunePredictions": "autotune-predictions",
    "autotuneDuration": "autotune-duration",
    "autotuneModelSize": "autotune-modelsize",
}
FLAGS = {f"-{_RENAMED.get(name, name)}": name for name in ["output", "saveOutput", *_RULES]}
_OWN_HELP = {
    "output": "The model's path, without an extension.",
    "saveOutput": "Write .output too.",
}
_SWITCHES = ("saveOutput", "retrain", "qnorm", "qout")
_PATHS = ("input", "output", "pretrainedVectors", "autotuneValidationFile")


def _usage(problem: str, defaults: Mapping[str, Any]) -> BadUsage:
    lines, values = [problem, ""], vars(Args(**defaults))
    for flag, name in FLAGS.items():
        shown = name not in _SWITCHES and values.get(name, "") != ""
        text = _OWN_HELP.get(name) or _RULES[name].help
        lines.append(f"  {flag:23}{text}" + (f" [{values[name]}]" if shown else ""))
    return BadUsage("\n".join(lines))


class TrainingFlags:
    """A command line, in which the last occurrence of a flag wins.

    Attributes:
        given: the settings that it names.
        args: those, and the defaults for the rest.
    """

    def __init__(
        self, argv: Sequence[str], defaults: Mapping[str, Any], needs_input: bool = True
    ) -> None:
        self.given: dict[str, Any] = {}
        rest = list(argv)
        while rest:
            if (name := FLAGS.get(flag := rest.pop(0))) is None:
                problem = "The flags:" if flag == "-h" else f"Unknown argument: {flag}"
                raise _usage(problem, defaults)
            if name in _SWITCHES:
                self.given[name] = True
            elif not rest:
                raise _usage(f"{flag} is missing an argument", defaults)
            elif name in _PATHS:
                self.given[name] = literal_path(rest.pop(0))
            else:
                self.given[name] = converted(flag, rest.pop(0), _RULES[name].kind)
        self.output: str = self.given.pop("output", "")
        self._extensions = ["vec", *["output"] * self.given.pop("saveOutput", False)]
        if not self.output or (needs_input and not self.given.get("input")):
            raise _usage("Empty input or output path.", defaults)
        self.args = Args(**{**defaults, **self.given}).checked()

    def check_outputs(self, extension: str = "bin") -> None:
        outputs = [f"{self.output}.{one}" for one in (extension, *self._extensions)]
        inputs = self.args.input, self.args.pretrainedVectors, self.args.autotuneValidationFile
        check_outputs(outputs, inputs)

    def save(self, model: binary.ModelFile, extension: str = "bin") -> None:
        """Write the model, its word vectors and, if they were asked for, its outputs."""
        binary.save(f"{self.output}.{extension}", model)
        writers = printing.write_word_vectors, printing.write_outputs
        for name, write in zip(self._extensions, writers, strict=False):
            with atomic_write(f"{self.output}.{name}") as file:
                write(file, model)


def supervised(*argv: str) -> None:
    flags = TrainingFlags(argv, SUPERVISED)
    is_quantized = flags.args.autotuneValidationFile and flags.args.autotuneModelSize
    flags.check_outputs(extension := "ftz" if is_quantized else "bin")
    flags.save(autotune.train(flags.args, flags.given)[0].file(), extension)


def skipgram(*argv: str) -> None:
    _train_vectors(TrainingFlags(argv, {}), "skipgram")


def cbow(*argv: str) -> None:
    _train_vectors(TrainingFlags(argv, {}), "cbow")


def _train_vectors(flags: TrainingFlags, method: str) -> None:
    if flags.args.autotuneValidationFile:
        raise BadValue("-autotune-validation is for the command supervised", "leave it out")
    flags.check_outputs()
    flags.save(unsupervised.train(flags.args, method))


def quantize(*argv: str) -> None:
    flags = TrainingFlags(argv, {}, needs_input=False)
    check_outputs([target := f"{flags.output}.ftz"], [flags.args.input])
    model = Classifier(binary.read(f"{flags.output}.bin"), flags.args.prefix)
    binary.save(target, classifiers.quantize(model, flags.args).file())
