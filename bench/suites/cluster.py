"""Training on MPI ranks of one thread each, all on this machine."""

import json
import shutil
from collections.abc import Callable
from functools import partial

from bench import Case, Contender, Context, Step, Trial, program, script
from bench.cases import Figures
from wordvec.errors import MissingExtra

METHODS: dict[str, tuple[str, int, list[object]]] = {
    "cbow": ("CBOW", 5, ["cbow", "--sample", 1e-4, "--alpha", 0.05]),
    "skipgram": ("Skip-gram", 5, ["skipgram", "--sample", 1e-4]),
    "batched": ("Batched skip-gram", 5, ["skipgram", "--batched", "--sample", 1e-4]),
    "glove": ("GloVe", 15, ["glove", "--vector-size", 50]),
}


def _epochs(context: Context, method: str) -> int:
    return 1 if context.quick else METHODS[method][1]


def _ranks(context: Context, method: str, epochs: int, ranks: int, workers: int = 1) -> Contender:
    launcher = shutil.which("mpiexec", path=script("")) or shutil.which("mpiexec")
    if not launcher:
        raise MissingExtra("the cluster suite needs mpiexec; pip install mpi4py mpich")
    command = [
        *([launcher, "-n", ranks] if ranks > 1 else []),
        script("wordvec"), "train", context.corpus, "-o", "vectors.bin",
        "--method", *METHODS[method][2],
        "--epochs", epochs, "--workers", workers, "--no-progress", "--json",
        *(["--mpi"] if ranks > 1 else []),
    ]  # fmt: skip

    def steps(trial: Trial) -> list[Step]:
        return [Step([*command, "--seed", trial.seed], stdout="report.json")]

    def score(trial: Trial) -> Figures:
        report = json.loads((trial.folder / "report.json").read_text())
        return {
            **context.quality(trial.folder / "vectors.bin"),
            "An epoch, s": sum(epoch["seconds"] for epoch in report["history"]) / epochs,
            "MB a rank sends an epoch": report.get("bytes_sent_per_epoch", 0) / 1e6,
        }

    alone = "one thread" if workers == 1 else "one machine"
    return program(f"{ranks} ranks" if ranks > 1 else alone, steps, score=score)


def _case(
    context: Context, title: str, method: str, epochs: int, contenders: list[Contender]
) -> Case:
    settings = (
        f"Whole processes: --method {' '.join(map(str, METHODS[method][2]))} --epochs "
        f"{epochs}. Ranks have one thread each and share this machine, so those beyond its cores "
        "show quality and bytes, but not speed."
    )
    return Case(title, contenders, work=context.words * epochs, settings=settings)


def quality(method: str, context: Context) -> Case:
    epochs = _epochs(context, method)
    contenders = [_ranks(context, method, epochs, 1, context.workers)]
    contenders += [_ranks(context, method, epochs, ranks) for ranks in (4, 8)]
    return _case(context, f"{METHODS[method][0]} on 4 and 8 ranks", method, epochs, contenders)


def speed(method: str, context: Context) -> Case:
    epochs = _epochs(context, method)
    contenders = [_ranks(context, method, epochs, ranks) for ranks in (2, 1)]
    title = f"{METHODS[method][0]} on 2 ranks against one thread"
    return _case(context, title, method, epochs, contenders)


CASES: dict[str, Callable[[Context], Case]] = {
    "speed": partial(speed, "skipgram"),
    "speed-batched": partial(speed, "batched"),
    **{f"quality-{method}": partial(quality, method) for method in METHODS},
}
