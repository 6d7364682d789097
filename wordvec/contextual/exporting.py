"""From a model's name to its exported folder: on request, or into the cache on first use."""

import hashlib
import logging
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from wordvec.base.extras import require
from wordvec.contextual import folder
from wordvec.contextual.folder import Folder, Settings
from wordvec.contextual.graph import Graph
from wordvec.contextual.quantize import quantize
from wordvec.contextual.settings import encoder_settings
from wordvec.contextual.source import Source
from wordvec.contextual.text import Tokenizer
from wordvec.errors import BadType, BadValue, FileProblem, MissingFile, file_errors
from wordvec.io.downloads import cache_folder
from wordvec.io.paths import StrPath, given_path

logger = logging.getLogger(__name__)


def export(model: StrPath, path: StrPath, *, int8: bool = False, progress: bool = False) -> None:
    """Write a hub model, or a local one, as a folder that runs without PyTorch.

    `path` must be new or empty. It is filled only if the graphs agree with PyTorch.
    """
    name, target = _name(model), Path(given_path(path))
    with file_errors("write", target):
        if target.exists() and (not target.is_dir() or any(target.iterdir())):
            raise FileProblem(f"{target} already exists; remove it, or name a new or empty folder")
    with folder.new_folder(target) as out:
        if _is_exported(name):
            exported = Folder.open(Path(name))
            for file in exported.files:
                shutil.copyfile(exported.path / file, out / file)
            settings = exported.settings
        else:
            source = Source(name, progress)
            if int8:
                _check_kind(name, source.kind, "encoder", _INT8_CURE)
            settings = _convert(source, out, prefer_ready=False)
        if int8 and not settings["int8"]:
            _check_kind(name, settings["kind"], "encoder", _INT8_CURE)
            settings = quantize(out, settings)
        folder.seal(out, settings)


def load(model: StrPath, kind: str, *, int8: bool = False, progress: bool = False) -> Folder:
    """The exported folder of a model. What is in the cache needs no network."""
    name = _name(model)
    if _is_exported(name):
        found = Folder.open(Path(name))
    else:
        cached = _cache_path(name)
        if not cached.exists():
            source = Source(name, progress)
            _check_kind(name, source.kind, kind)
            with _unless_overtaken(cached), folder.new_folder(cached) as out:
                folder.seal(out, _convert(source, out, prefer_ready=True))
        found = Folder.open(cached, _CACHE_CURE)
    _check_kind(name, found.settings["kind"], kind)
    if int8 and not found.settings["int8"]:
        cached = _cache_path(str(found.path), "-int8")
        if not cached.exists():
            with _unless_overtaken(cached):
                export(found.path, cached, int8=True)
        found = Folder.open(cached, _CACHE_CURE)
    return found


_CACHE_CURE = "delete that folder, and the next use makes it again"
_INT8_CURE = "int8 is for encoders only, so export it without"


@contextmanager
def _unless_overtaken(cached: Path) -> Iterator[None]:
    """Prepare to fill a place in the cache. If another process fills it first, that will do."""
    with file_errors("write", cached.parent):
        cached.parent.mkdir(parents=True, exist_ok=True)
    try:
        yield
    except FileProblem:
        if not cached.exists():
            raise


def _name(model: StrPath) -> str:
    if not isinstance(model, str | os.PathLike):
        raise BadType(f"the model must be a name on the hub or a folder, not {model!r}")
    name = given_path(model)
    if Path(name).is_file():
        raise BadValue(f"{name} is a file; give the model's folder, or its name on the hub")
    if not name or (not isinstance(model, str) and not Path(name).is_dir()):
        raise MissingFile(f"there is no folder {name!r}; check the path")
    return name


def _is_exported(name: str) -> bool:
    return Path(name, folder.MANIFEST).exists()


def _check_kind(name: str, kind: str, wanted: str, cure: str | None = None) -> None:
    if kind != wanted:
        what, use = {
            "encoder": ("an encoder", "Encoder or `wordvec embed`"),
            "generator": ("a generator", "Generator or `wordvec generate`"),
        }[kind]
        raise BadValue(f"{name} is {what}; {cure or f'use it with {use}'}")


def _cache_path(name: str, suffix: str = "") -> Path:
    """A local folder's place changes when its files do."""
    identity: list[object] = [name, folder.VERSION]
    if Path(name).is_dir():
        path = Path(name).resolve()
        name = path.name
        files = sorted(file for file in (*path.glob("*"), *path.glob("*/*")) if file.is_file())
        identity = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    digest = hashlib.sha256(repr(identity).encode()).hexdigest()[:12]
    label = re.sub(r"[^\w.-]", "--", name)[:100]
    return cache_folder() / "models" / f"{label}{suffix}-{digest}"


def _convert(source: Source, out: Path, *, prefer_ready: bool) -> Settings:
    settings = {"kind": source.kind, "architecture": source.architecture, "int8": False}
    if source.kind == "encoder":
        try:
            settings |= encoder_settings(source, out)
        except (LookupError, TypeError, AttributeError) as error:
            raise source.damaged(f"its settings are malformed: {error}") from error
    if (prefer_ready or not source.weights) and (ready := _copy_ready(source, out)):
        return settings | ready
    if not source.weights:
        raise MissingFile(
            f"{source.name} has neither PyTorch weights nor an ONNX encoder with its "
            "tokenizer.json; use the repository that it was made from"
        )
    for module in ("torch", "transformers", "onnxscript"):
        require(module, "export")
    from wordvec.contextual import tracing

    source.fetch(source.weights)
    logger.info("exporting %s to ONNX", source.name)
    return settings | tracing.trace(source, out)


def _copy_ready(source: Source, out: Path) -> Settings | None:
    """Take the repository's own graph, if it has one that gives the last hidden states."""
    name = source.ready_graph
    # A graph of a model with a head gives that head's scores alone: do not download it.
    headed = any("For" in title for title in source.config.get("architectures") or [])
    if not name or (headed and source.weights):
        return None
    source.fetch(f"{name}*")
    copies = [
        Path(shutil.copyfile(source.path / file, out / Path(file).name))
        for file in source.files
        if file.startswith(name)
    ]
    try:
        graph = Graph(out / folder.MODEL, 1)
    except BadValue as error:
        raise source.damaged(f"ONNX Runtime cannot load {name}") from error
    last = [output for output in graph.outputs if output in _HIDDEN_STATES]
    if not last or not set(graph.inputs) <= {"input_ids", "attention_mask", "token_type_ids"}:
        for copy in copies:
            copy.unlink()
        return None
    shutil.copyfile(source.path / "tokenizer.json", out / folder.TOKENIZER)
    pad = source.config.get("pad_token_id") or 0
    batch = Tokenizer(out).frame.batch([[pad]], pad)
    (hidden,) = graph.run(batch, last[:1])
    return {"layers": last[:1], "size": hidden.shape[-1], "pad": pad, "mask": None}


_HIDDEN_STATES = ("last_hidden_state", "token_embeddings")
