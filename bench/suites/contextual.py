"""Sentence vectors from MiniLM: throughput, and the time from start to first vector.

Skipped without the `export` extra. The peer is sentence-transformers, on PyTorch, if it is
installed. Downloading and exporting happen once, and are not timed.
"""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from bench import Case, Contender, Context, function, program, python
from bench.cases import Figures
from wordvec.base.extras import require
from wordvec.errors import FileProblem, MissingExtra

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
PEER = "sentence-transformers"
SENTENCE = "The boat drifted towards the bank of the river."
THROUGHPUT = "Sentence vectors"
FIRST_VECTOR = "From start to first vector"
COSINE = "Mean cosine to fp32"


@cache
def _exported(scratch: Path) -> tuple[Path, Path]:
    from wordvec.contextual import export

    exact, rounded = scratch / "minilm", scratch / "minilm-int8"
    export(MODEL, exact)
    export(exact, rounded, int8=True)
    return exact, rounded


def _sentences(corpus: Path, count: int) -> list[str]:
    """Runs of the corpus's words, as long as news sentences: 5 to 60 words, about 22 on average."""
    with corpus.open(encoding="utf-8", errors="replace") as file:
        words = file.read(4_000_000).split()
    random = np.random.default_rng(1)
    lengths = np.clip(random.gamma(4, 5.6, count), 5, 60).astype(int)
    starts = random.integers(max(1, len(words) - 60), size=count)
    return [" ".join(words[at : at + length]) for at, length in zip(starts, lengths, strict=True)]


def _agreement(reference: Any) -> Callable[[Any], Figures]:
    """MiniLM's vectors have length 1."""
    return lambda vectors: {COSINE: float((vectors * reference).sum(axis=-1).mean())}


def throughput(context: Context) -> Case:
    from wordvec.contextual import Encoder

    texts = _sentences(context.corpus, 200 if context.quick else 1000)
    exact, rounded = (Encoder(path, workers=context.workers) for path in _exported(context.scratch))
    encoders: dict[str, Any] = {"wordvec": exact, "wordvec, int8": rounded}
    if context.package(PEER):
        require("torch", "export").set_num_threads(context.workers)
        encoders[PEER] = require("sentence_transformers", "dev").SentenceTransformer(
            MODEL, device="cpu"
        )
    for encoder in encoders.values():
        encoder.encode(texts[:100])
    score = _agreement(encoders.get(PEER, exact).encode(texts))
    contenders = [
        function(name, each.encode, setup=lambda _: texts, score=score, peer=name == PEER)
        for name, each in encoders.items()
    ]
    settings = (
        f"{MODEL}, loaded and warm, with each library's default batches. "
        "Cosines are to the peer's vectors, or without it to wordvec's own in fp32."
    )
    return Case(THROUGHPUT, contenders, len(texts), "sentences", settings)


def first_vector(context: Context) -> Case:
    from wordvec.contextual import Encoder

    exact, _ = _exported(context.scratch)
    agreement = _agreement(Encoder(exact).encode(SENTENCE))
    save = "import numpy, sys; numpy.save('vector.npy', model.encode(sys.argv[1]))"
    workers = context.workers
    loads = {
        "wordvec": "from wordvec.contextual import Encoder; "
        f"model = Encoder({str(exact)!r}, workers={workers})"
    }
    if context.package(PEER):
        loads[PEER] = (
            f"import torch, sentence_transformers as st; torch.set_num_threads({workers}); "
            f"model = st.SentenceTransformer({MODEL!r}, device='cpu', local_files_only=True)"
        )

    def contender(name: str) -> Contender:
        return program(
            name,
            lambda _: python(f"{loads[name]}; {save}", SENTENCE),
            score=lambda trial: agreement(np.load(trial.folder / "vector.npy")),
            peer=name == PEER,
        )

    settings = (
        f"A new process loads {MODEL} from disk, without the network, and encodes a sentence."
    )
    return Case(FIRST_VECTOR, [*map(contender, loads)], settings=settings)


def _if_possible(title: str, make: Callable[[Context], Case]) -> Callable[[Context], Case]:
    """Without the extra or the model, say so and let the other suites run."""

    def case(context: Context) -> Case:
        try:
            require("torch", "export")  # before anything is downloaded
            _exported(context.scratch)
        except (MissingExtra, FileProblem) as error:
            return Case(title, [], settings=f"Skipped: {error}.")
        return make(context)

    return case


CASES = {
    "throughput": _if_possible(THROUGHPUT, throughput),
    "first-vector": _if_possible(FIRST_VECTOR, first_vector),
}
