"""wordvec info"""

from functools import partial
from pathlib import Path
from typing import Any

import click

from wordvec.cli import options, querying
from wordvec.cli.wildcards import file_argument
from wordvec.io.paths import given_path
from wordvec.text.tokens import restored_name

_FORMATS = {
    "native": "native",
    "fasttext": "fastText model",
    "gensim": "saved by gensim",
    "binary": "word2vec binary",
    "text": "word2vec text",
    "glove": "GloVe text, without a header",
    "csv": "a table in text",
    "projector": "the projector's pair of files",
}
_FIRST_WORDS = 8
_RUNS = 5


@click.command("info")
@file_argument("file")
@click.option("--verify", is_flag=True, help="Check all of a native file against its checksums.")
@querying.load_options
@options.as_json
@options.progress
def command(file: str, as_json: bool, verify: bool, **load_options: Any) -> None:
    """Describe a vector file, a model or any other native file.

    For a model it shows what trained it: each run's settings, seed and version, and its corpus's
    size and digest. A word2vec or GloVe file is read through, so this also checks it.

    \b
    Examples:
      wordvec info model.wordvec --verify
      wordvec info glove.6B.zip --member glove.6B.50d.txt --json
    """
    file = given_path(file)
    facts: dict[str, Any] = {"file": file}
    if querying.is_saved_by_gensim(file, load_options["member"]):
        facts |= _gensim_facts(file)
    else:
        facts |= _vector_facts(file, verify, load_options)
    if verify:
        facts.setdefault("checksums", "none in this file")
    if Path(file).is_file():
        facts["bytes"] = Path(file).stat().st_size
    if details := facts.pop("details", None):
        facts["details"] = details  # last

    if as_json:
        querying.print_json(facts)
        return
    lines = dict(_lines({**facts, "format": _FORMATS.get(facts["format"], facts["format"])}))
    for run in facts.get("runs", [])[:_RUNS][-1:]:  # its settings have been shown
        shown = [line for line in _lines(run["settings"]) if line[0] not in facts]
        lines = {name: value for name, value in lines.items() if (name, value) not in shown}
    width = max(map(len, lines))
    for name, value in lines.items():
        click.echo(querying.shown(f"{name.replace('_', ' '):{width}}  {value}"))


def _native_facts(file: Path, name: str, verify: bool, limit: int | None) -> dict[str, Any]:
    from wordvec.io import container
    from wordvec.training.runs import restored_runs
    from wordvec.vectors.files import selected
    from wordvec.vectors.formats import native
    from wordvec.vectors.stored import parts_from

    stored = container.load(file, verify=verify, name=name)
    facts = {"format": "native", "kind": stored.kind, "version": stored.version}
    if verify and stored.has_checksums:
        facts["checksums"] = "correct"
    if stored.kind in native.KINDS:
        container.check_version(stored.kind, stored.version, name)
        with container.damage_errors(name):
            facts |= _facts_of(*selected(parts_from(stored.arrays, name), limit, None, None)[:2])
    details = _as_given(stored.info)
    if details.pop("runs", None):
        with container.damage_errors(name):
            facts["runs"] = list(map(vars, restored_runs(stored.info["runs"])))
    return facts | {"details": details}


def _vector_facts(file: str, verify: bool, load_options: dict[str, Any]) -> dict[str, Any]:
    from wordvec.vectors.files import read_fasttext, selected
    from wordvec.vectors.formats.reading import Reader, VectorReader
    from wordvec.vectors.storage import DenseStorage
    from wordvec.vectors.vocabulary import Vocabulary

    def fasttext(plain: Path, name: str) -> dict[str, Any]:
        shown = selected(read_fasttext(reader, plain, name), reader.limit, None, None)
        return {"format": "fasttext", **_facts_of(*shown[:2])}

    reader = VectorReader(**load_options)
    native: Reader = partial(_native_facts, verify=verify, limit=reader.limit)
    if isinstance(found := reader.read(file, {"native": native, "fasttext": fasttext}), dict):
        return found
    storage = DenseStorage.of(found.vectors)
    return {"format": found.format, **_facts_of(Vocabulary(found.rows), storage)}


def _gensim_facts(file: str) -> dict[str, Any]:
    from wordvec.io.gensim.saved import opened
    from wordvec.io.gensim.vectors import SavedVectors

    with opened(file, read_only=True) as saved:
        facts: dict[str, Any] = {"format": "gensim", "kind": saved.kind}
        if saved.kind == "phrases":
            return facts
        table = SavedVectors(saved.child("wv", "kv"))
        size = (table.ngram_rows() if table.has_ngrams else table.vectors()).shape[1]
        keys = table.keys
        return facts | {"words": len(keys), "vector_size": size, "first_words": keys[:_FIRST_WORDS]}


def _facts_of(vocabulary: Any, storage: Any) -> dict[str, Any]:
    hashing = storage.embeddings.hashing if hasattr(storage, "embeddings") else None
    return {
        "words": len(vocabulary),
        "vector_size": storage.size,
        "dtype": storage.dtype.name,
        **({"bits": storage.bits} if hasattr(storage, "bits") else {}),
        "total_count": None if vocabulary.counts is None else int(vocabulary.counts.sum()),
        "first_words": vocabulary.first(_FIRST_WORDS),
        **{name: getattr(hashing, name) for name in ("min_n", "max_n", "bucket") if hashing},
    }


def _lines(facts: dict[str, Any]) -> list[tuple[str, str]]:
    """A line for each plain value, however deep. Long lists are left to --json."""
    lines = []
    for name, value in facts.items():
        if name == "run":
            done, epochs = value["cursor"]["epoch"], value["recipe"]["epochs"]
            lines.append(("checkpoint", f"{done:,} of {epochs:,} epochs done"))
        elif name == "runs":
            lines += _run_lines(value)
        elif isinstance(value, dict):
            lines += [line for line in _lines(value) if line[0] not in facts]
        elif name == "first_words":
            lines.append((name, ", ".join(map(str, value))))
        elif isinstance(value, list):
            short = len(value) <= _FIRST_WORDS and not any(
                isinstance(v, dict | list) for v in value
            )
            lines.append((name, str(value) if short else f"{len(value):,} (see --json)"))
        elif value is not None:
            lines.append((name, f"{value:,}" if type(value) is int else str(value)))
    return lines


def _run_lines(runs: list[dict[str, Any]]) -> list[tuple[str, str]]:
    """What trained the model: the first run's settings, and then those that changed."""
    lines, last = [], dict[str, Any]()
    for number, run in enumerate(runs[:_RUNS], 1):
        size = f"{run['words']:,} words" + (f" in {run['lines']:,} lines" if run["lines"] else "")
        began = f"wordvec {run['version']}, seed {run['seed']}, from epoch {run['first_epoch']:,}"
        lines += [
            (f"run {number}", began),
            (f"run {number} corpus", f"{size}, digest {run['digest']}"),
        ]
        if new := [
            f"{n}={value}" for n, value in run["settings"].items() if (n, value) not in last.items()
        ]:
            lines.append((f"run {number} settings", " ".join(new)))
        last = run["settings"]
    return lines + [("later runs", f"{len(runs) - _RUNS:,} (see --json)")] * (len(runs) > _RUNS)


def _as_given(info: Any) -> Any:
    """A file's settings, with each rule for tokens under the name that `tokens=` takes."""
    if isinstance(info, list):
        return list(map(_as_given, info))
    if isinstance(info, dict):
        return {n: restored_name(v) if n == "tokens" else _as_given(v) for n, v in info.items()}
    return info
