"""From a model's name to its exported folder: on request, or into the cache on first use."""

import hashlib
import json
import logging
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from glob import escape
from importlib.util import find_spec
from pathlib import Path

from wordvec.base.extras import install_hint, require
from wordvec.contextual import folder
from wordvec.contextual.folder import Folder, ModelSettings
from wordvec.contextual.quantize import quantize
from wordvec.contextual.ready import UnusableGraph, copy_ready
from wordvec.contextual.repository import SENTENCE_CONFIG, Repository, files_in, model_name
from wordvec.contextual.settings import encoder_settings, prompts_in
from wordvec.contextual.source import PublishedModel
from wordvec.errors import (
    BadValue,
    FileProblem,
    MissingExtra,
    MissingFile,
    WordvecError,
    file_errors,
)
from wordvec.io.downloads import cache_folder
from wordvec.io.paths import StrPath, given_path

logger = logging.getLogger(__name__)

_CACHE_CURE = "delete that folder, and the next use makes it again"
_INT8_CURE = "int8 is for encoders only, so export it without"
_EXPORTERS = ("torch", "transformers", "onnxscript")


def export(
    model: StrPath,
    path: StrPath,
    *,
    revision: str | None = None,
    int8: bool = False,
    progress: bool = False,
) -> None:
    """Write a hub model, or a local one, as a folder that runs without PyTorch.

    Parameters
    ----------
    model : str or Path
        A name on the Hugging Face hub, or a folder.
    path : str or Path
        A new or empty folder. It is filled only if the graphs agree with PyTorch.
    revision : str, optional
        A branch, tag or commit on the hub; by default "main". wordvec.json records the commit.
    int8 : bool, default False
        Store an encoder's matrices in 8 bits, which is faster and less exact.
    progress : bool, default False
        Show the downloads' progress.
    """
    name, target = model_name(model, revision), Path(given_path(path))
    folder.check_new(target)
    with folder.new_folder(target) as out:
        wanted = ("encoder", _INT8_CURE) if int8 else None
        settings = _fill(out, Repository(name, revision, progress), wanted, prefer_ready=False)
        if int8 and not settings["int8"]:
            _check_kind(name, settings["kind"], "encoder", _INT8_CURE)
            settings = quantize(out, settings)
        folder.seal(out, settings)


def load(
    model: StrPath,
    kind: str,
    *,
    revision: str | None = None,
    int8: bool = False,
    progress: bool = False,
    whole: bool = False,
) -> Folder:
    """The exported folder of a model. What is in the cache needs no network.

    With `whole`, a ready ONNX file, which gives only the last layer, is passed over.
    """
    name = model_name(model, revision)
    files = files_in(Path(name)) if Path(name, folder.MANIFEST).exists() else []
    # ONNX Runtime refuses weights that a link puts outside their graph's folder: those are copied.
    if files and not any(file.is_symlink() for file in files):
        found = Folder.open(Path(name))
    else:
        found = _cached(name, revision, kind, whole) or _cache(
            name, revision, kind, progress, whole
        )
    _check_kind(name, found.settings["kind"], kind)
    if int8 and not found.settings["int8"]:
        cached = _cache_path(str(found.path), None, "-int8")
        if not cached.exists():
            with _unless_overtaken(cached):
                export(found.path, cached, int8=True)
        found = Folder.open(cached, _CACHE_CURE)
        if "prompts" not in found.settings:
            found = _completed(found, name, revision)
    return found


def _suffix(kind: str, whole: bool) -> str:
    """The cache may hold a cross-encoder as the encoder that it was once taken for."""
    return "-pairs" if kind == "cross-encoder" else "-whole" if whole else "-quick"


def _cached(name: str, revision: str | None, kind: str, whole: bool) -> Folder | None:
    """The cache's entry, unless it is a ready file that was never compared with its weights."""
    for suffix in dict.fromkeys([_suffix(kind, whole), _suffix(kind, True)]):
        if (path := _cache_path(name, revision, suffix)).exists():
            found = Folder.open(path, _CACHE_CURE)
            if not found.settings.get("unchecked"):
                is_old = found.settings["kind"] == "encoder" and "prompts" not in found.settings
                return _completed(found, name, revision) if is_old else found
    return None


def _completed(found: Folder, name: str, revision: str | None) -> Folder:
    """0.2.0 cached no prompts, and a cross-encoder as an encoder. The files at hand tell both."""
    with suppress(WordvecError):
        source = PublishedModel(Repository(name, revision, False, offline=True))
        config = source.json(SENTENCE_CONFIG) if SENTENCE_CONFIG in source.files else {}
        told: ModelSettings = {"kind": source.kind, "prompts": prompts_in(config)[1]}
        told["truncate_dim"] = config.get("truncate_dim")
        return replace(found, settings=found.settings | told)
    return found


def _cache(name: str, revision: str | None, kind: str, progress: bool, whole: bool) -> Folder:
    repository = Repository(name, revision, progress)
    if repository.is_local:
        name, revision = str(repository.path), None
        if found := _cached(name, revision, kind, whole):
            return found
    whole = whole or _cache_path(name, revision, "-quick").exists()  # and was passed over
    cached = _cache_path(name, revision, _suffix(kind, whole))
    with _unless_overtaken(cached), folder.new_folder(cached) as out:
        folder.seal(out, _fill(out, repository, (kind, None), prefer_ready=not whole))
    return Folder.open(cached, _CACHE_CURE)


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


def _check_kind(name: str, kind: str, wanted: str, cure: str | None = None) -> None:
    if kind != wanted:
        what, use = {
            "encoder": ("an encoder", "Encoder or `wordvec embed`"),
            "cross-encoder": (
                "a cross-encoder, which scores pairs of texts and gives no vectors",
                "CrossEncoder, or as a search's rerank= (--rerank)",
            ),
            "generator": ("a generator", "Generator or `wordvec generate`"),
        }[kind]
        raise BadValue(f"{name} is {what}; {cure or f'use it with {use}'}")


def _cache_path(name: str, revision: str | None, suffix: str) -> Path:
    """A local folder's place changes when its files do."""
    identity: list[object] = [name, folder.VERSION, *([revision] if revision else [])]
    if Path(name).is_dir():
        path = Path(name).resolve()
        name = path.name
        files = files_in(path)
        identity = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    digest = hashlib.sha256(repr(identity).encode()).hexdigest()[:12]
    label = re.sub(r"[^\w.-]", "--", name)[:100]
    return cache_folder() / "models" / f"{label}{suffix}-{digest}"


def _fill(
    out: Path, repository: Repository, wanted: tuple[str, str | None] | None, *, prefer_ready: bool
) -> ModelSettings:
    """Write a model's files. `wanted` is the kind that it must be, and the cure if it is not."""
    if folder.MANIFEST in repository.files:
        settings = _copy_exported(repository, out)
    else:
        source = PublishedModel(repository)
        if wanted:
            _check_kind(source.name, source.kind, *wanted)
        settings = _convert(source, out, prefer_ready=prefer_ready)
    return settings | ({"commit": repository.commit} if repository.commit else {})


def _copy_exported(repository: Repository, out: Path) -> ModelSettings:
    repository.fetch(folder.MANIFEST)
    names = []
    with suppress(OSError, ValueError, LookupError, TypeError):  # Folder.open names the fault
        names = list(
            map(escape, json.loads((repository.path / folder.MANIFEST).read_bytes())["files"])
        )
    repository.fetch(*names)
    exported = Folder.open(repository.path, repository.cure)
    for file in exported.files:
        shutil.copyfile(exported.path / file, out / file)
    return exported.settings


def _can_export() -> bool:
    return all(map(find_spec, _EXPORTERS))


def _convert(source: PublishedModel, out: Path, *, prefer_ready: bool) -> ModelSettings:
    settings = {"kind": source.kind, "architecture": source.architecture, "int8": False}
    if source.kind != "generator":
        try:
            settings |= encoder_settings(source, out)
        except (LookupError, TypeError, AttributeError) as error:
            raise source.damaged(f"its settings are malformed: {error}") from error
    if source.ready_graph and (prefer_ready or not source.weights):
        before = set(out.iterdir())
        try:
            return settings | copy_ready(source, out)
        except UnusableGraph as problem:
            if not source.weights:
                raise source.damaged(f"{source.ready_graph} {problem}") from problem
            if not _can_export():
                cause = f"{source.ready_graph} of {source.name} {problem}, so it must be exported"
                raise MissingExtra(cause, install_hint("export")) from problem
        for file in set(out.iterdir()) - before:
            file.unlink()
    if not source.weights:
        raise MissingFile(
            f"{source.name} has neither PyTorch weights nor an ONNX encoder with its "
            "tokenizer.json; use the repository that it was made from"
        )
    for module in _EXPORTERS:
        require(module, "export")
    from wordvec.contextual import tracing

    source.fetch(source.weights)
    logger.info("exporting %s to ONNX", source.name)
    return settings | tracing.trace(source, out)
