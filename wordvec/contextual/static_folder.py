"""The folders in which model2vec and sentence-transformers keep a static model.

In one that wordvec writes, model.safetensors is a native file, with a version and checksums. It
alone is read back, so a load never meets half of a save. The other files are for those libraries.
"""

import json
from collections.abc import Callable
from contextlib import ExitStack, nullcontext
from glob import escape
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file

from wordvec.contextual import folder
from wordvec.contextual.graph import Floats, first_line
from wordvec.contextual.repository import SENTENCE_CONFIG, Repository
from wordvec.contextual.settings import prompts_in
from wordvec.errors import BadValue, WordvecError
from wordvec.io.atomic import atomic_path, check_writable
from wordvec.io.extensions import check_extension

KIND = "static-encoder"
WEIGHTS = "model.safetensors"
_MODULES = {"StaticEmbedding": ".", "Normalize": "1_Normalize"}  # with their folders


def is_own(path: Path) -> bool:
    """Whether wordvec wrote the model in this folder. The libraries drop the mark as they save."""
    try:
        with safe_open(path / WEIGHTS, "numpy") as stored:
            return KIND in (stored.metadata() or {}).get("wordvec", "")
    except (OSError, SafetensorError):
        return False


def read(source: Repository) -> dict[str, Any] | Path:
    """StaticEncoder's arguments or, if wordvec wrote the folder, its native file."""
    try:
        listed = source.json("modules.json", list)
        modules = {each["type"].rpartition(".")[2]: each["path"] for each in listed}
        config = source.json("config.json") if not modules or "config.json" in source.files else {}
        if "StaticEmbedding" not in modules and config.get("model_type") != "model2vec":
            raise BadValue(
                f"{source.name} is not a static model",
                "open a transformer with Encoder, and make a static one with StaticEncoder.distill",
            )
        if others := modules.keys() - _MODULES:
            raise BadValue(
                f"{source.name} uses the module {min(others)}, which wordvec does not run",
                "choose another model",
            )
        place = Path(modules.get("StaticEmbedding", ""))
        files = [(place / name).as_posix() for name in (WEIGHTS, folder.TOKENIZER)]
        source.fetch(*map(escape, files))
        if is_own(source.path):
            return source.path / WEIGHTS
        if lacking := [file for file in files if not source.has(file)]:
            raise source.damaged(f"it has no {lacking[0]}")
        arrays = load_file(source.path / files[0])
        if "embeddings.indices" in arrays:
            raise BadValue(f"{source.name} is a sparse model", "choose a dense one")
        is_model2vec = "embedding.weight" not in arrays
        sentence = {} if is_model2vec else source.json(SENTENCE_CONFIG)
        prompt, prompts = prompts_in(sentence)
        return {
            "vectors": _token_vectors(arrays)[:, : sentence.get("truncate_dim")],
            "tokenizer": (source.path / files[1]).read_text(encoding="utf-8"),
            "normalize": bool(config.get("normalize")) if is_model2vec else "Normalize" in modules,
            "skip_unknown": is_model2vec,
            "prompt": prompt,
            "prompts": prompts,
        }
    except WordvecError:
        raise
    except (LookupError, TypeError, AttributeError, ValueError, SafetensorError) as error:
        raise source.damaged(first_line(error)) from error


def _token_vectors(arrays: dict[str, Any]) -> Floats:
    """model2vec's tokens may share rows, and have a multiplier each."""
    rows = arrays["embedding.weight" if "embedding.weight" in arrays else "embeddings"]
    rows = rows[arrays.get("mapping", slice(None))].astype(np.float32, copy=False)
    if "weights" in arrays:
        rows *= arrays["weights"].reshape(len(rows), 1)
    return rows


def check_target(target: Path) -> None:
    """Raise now what `write` would: it takes a new or empty folder, or one that it wrote."""
    if not target.is_dir():
        check_extension(target, "a folder", ["without an extension"])
    if not is_own(target):
        folder.check_new(target)
    check_writable(target / WEIGHTS if target.is_dir() else target)


def write(
    target: Path, save: Callable[[Path], None], tokenizer: Any, size: int, settings: dict[str, Any]
) -> None:
    """`save` writes the native file. No file is replaced until all are written."""
    check_target(target)
    normalize, prompt, limit = (settings[name] for name in ("normalize", "prompt", "max_length"))
    tokenizer = type(tokenizer).from_str(tokenizer.to_str())
    if limit:
        tokenizer.enable_truncation(limit)
    modules = [
        {"idx": n, "name": str(n), "path": path, "type": f"sentence_transformers.models.{kind}"}
        for n, (kind, path) in enumerate(_MODULES.items())
    ]
    config = {"model_type": "model2vec", "architectures": ["StaticModel"], "hidden_dim": size}
    default = "default" if prompt else None
    prompts = dict(settings["prompts"] or {}) | ({default: prompt} if prompt else {})
    texts = {
        "config.json": json.dumps(config | {"normalize": normalize, "max_length": limit}),
        "modules.json": json.dumps(modules[: 1 + normalize]),
        SENTENCE_CONFIG: json.dumps({"prompts": prompts, "default_prompt_name": default}),
        folder.TOKENIZER: tokenizer.to_str(),
    }
    with nullcontext(target) if is_own(target) else folder.new_folder(target) as out:  # noqa: SIM117
        with ExitStack() as files:
            for name, text in texts.items():
                files.enter_context(atomic_path(out / name)).write_text(text, encoding="utf-8")
            save(out / WEIGHTS)
