"""Loading, saving, opening and searching vectors."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from bench import Case, Context, Trial, function, program, python
from bench.cases import Figures
from wordvec import KeyedVectors

SHAPE, QUICK_SHAPE = (73_419, 100), (10_000, 100)
LARGE_SHAPE, QUICK_LARGE_SHAPE = (3_000_000, 300), (100_000, 300)
QUERIES = 2_000


def _keys(rows: int) -> list[str]:
    return [f"word{row}" for row in range(rows)]


def _sample(context: Context) -> KeyedVectors:
    """Random numbers with the spread of trained ones; reading them is the same work."""
    shape = QUICK_SHAPE if context.quick else SHAPE
    wv = KeyedVectors(shape[1])
    wv.add_vectors(_keys(shape[0]), np.random.default_rng(1).normal(0, 0.3, shape))
    return wv


def _sizes(wv: KeyedVectors) -> str:
    return f"{len(wv):,} x {wv.vector_size}"


def _exact(expected: KeyedVectors, found: Any) -> Figures:
    same = found.index_to_key == expected.index_to_key
    return {"Exact numbers, %": 100 * same * float(np.mean(found.vectors == expected.vectors))}


def _gensim(context: Context) -> Any:
    if not context.package("gensim"):
        return None
    from gensim.models import KeyedVectors as Theirs

    return Theirs


def load(context: Context, binary: bool) -> Case:
    wv, path = _sample(context), context.scratch / "vectors"
    wv.save_word2vec_format(path, binary=binary)
    score = partial(_exact, wv)
    contenders = [function("wordvec", lambda _: KeyedVectors.load(path), score=score)]
    if theirs := _gensim(context):
        read = partial(theirs.load_word2vec_format, path, binary=binary)
        contenders.append(function("gensim", lambda _: read(), score=score, peer=True))
    title = f"Loading {_sizes(wv)} as {'binary' if binary else 'text'}"
    settings = "The call alone, with the file in the page cache."
    return Case(title, contenders, work=len(wv), unit="rows", settings=settings)


def save(context: Context, binary: bool) -> Case:
    wv = _sample(context)

    def write(vectors: Any, trial: Trial) -> Path:
        vectors.save_word2vec_format(str(trial.folder / "vectors"), binary=binary)
        return trial.folder / "vectors"

    def score(path: Path) -> Figures:
        return {**_exact(wv, KeyedVectors.load(path)), "File, MB": path.stat().st_size / 1e6}

    contenders = [function("wordvec", partial(write, wv), score=score)]
    if _gensim(context):
        contenders.append(
            function("gensim", partial(write, wv.to_gensim()), score=score, peer=True)
        )
    title = f"Saving {_sizes(wv)} as {'binary' if binary else 'text'}"
    settings = "The call alone. wordvec's time includes syncing the file to disk; gensim does not."
    return Case(title, contenders, work=len(wv), unit="rows", settings=settings)


def open_large(context: Context) -> Case:
    rows, size = QUICK_LARGE_SHAPE if context.quick else LARGE_SHAPE
    # Neither program reads a row before it is asked for, so untouched zeros do for the rest.
    matrix, asked = np.zeros((rows, size), np.float32), rows * 2 // 3
    matrix[asked] = np.arange(size)
    keys, ours, pickled = _keys(rows), context.scratch / "large.wordvec", context.scratch / "large"
    wv = KeyedVectors.from_arrays(keys, matrix)
    wv.save(ours)

    def look_up(opener: Callable[..., Any], path: Path, key: str, _: Trial) -> Any:
        vectors = opener(str(path), mmap="r")
        return vectors, np.array(vectors[key])  # returned, so that freeing it is not timed

    def score(result: Any) -> Figures:
        return {"Exact numbers, %": 100 * float(np.mean(result[1] == np.arange(size)))}

    call = partial(look_up, KeyedVectors.load, ours, keys[asked])
    contenders = [function("wordvec", call, score=score)]
    if theirs := _gensim(context):
        copy = theirs(size)
        copy.index_to_key, copy.key_to_index = keys, wv.key_to_index
        copy.save(str(pickled), separately=["vectors"])
        # The file that gensim would write, made sparse: it spares gigabytes of writing.
        sparse = np.lib.format.open_memmap(f"{pickled}.vectors.npy", "w+", np.float32, matrix.shape)
        sparse[asked] = matrix[asked]
        sparse.flush()
        call = partial(look_up, theirs.load, pickled, keys[asked])
        contenders.append(function("gensim", call, score=score, peer=True))
    settings = "Each program's own format, memory-mapped, with its keys in the page cache."
    return Case(f"Opening {_sizes(wv)} and looking up a word", contenders, settings=settings)


def load_process(context: Context) -> Case:
    wv, path = _sample(context), context.scratch / "vectors.bin"
    wv.save(path)
    code = (
        "import sys; from {} import KeyedVectors as K; "
        "K.load_word2vec_format(sys.argv[1], binary=True).most_similar('word1')"
    )
    contenders = [program("wordvec", lambda _: python(code.format("wordvec"), path))]
    if context.package("gensim"):
        command = python(code.format("gensim.models"), path)
        contenders.append(program("gensim", lambda _: command, peer=True))
    title = f"A script that loads {_sizes(wv)} as binary and asks for neighbours"
    return Case(title, contenders, settings="The whole process, with its imports.")


def neighbours(context: Context) -> Case:
    wv = _sample(context)
    queries = wv.index_to_key[:QUERIES]
    checked = wv.get_normed_vectors().astype(np.float64)
    truth = np.argsort(-checked[:100] @ checked.T)[:, 1:11]

    def score(found: Any) -> Figures:
        rows = [[wv.get_index(key) for key, _ in ranking] for ranking in found[: len(truth)]]
        return {"As in float64, %": 100 * float(np.mean(rows == truth))}

    contenders = [function("wordvec", lambda _: wv.most_similar_batch(queries), score=score)]
    if _gensim(context):
        each = partial(map, wv.to_gensim().most_similar, queries)
        contenders.append(function("gensim", lambda _: list(each()), score=score, peer=True))
    title = f"Ten neighbours for each of {QUERIES:,} words, in {_sizes(wv)}"
    settings = "One call of most_similar_batch, against a loop over gensim's most_similar."
    return Case(title, contenders, work=QUERIES, unit="queries", settings=settings)


CASES = {
    "load-text": partial(load, binary=False),
    "load-binary": partial(load, binary=True),
    "save-text": partial(save, binary=False),
    "save-binary": partial(save, binary=True),
    "open-large": open_large,
    "script": load_process,
    "neighbours": neighbours,
}
