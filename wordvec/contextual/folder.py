"""An exported model: a folder of graphs and a tokenizer, described by wordvec.json."""

import json
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wordvec.errors import BadValue, FileProblem, file_errors
from wordvec.io.atomic import scratch_folder

VERSION = 1
MANIFEST = "wordvec.json"
TOKENIZER = "tokenizer.json"
MODEL = "model.onnx"  # an encoder, or one step of a generator
PROMPT = "prompt.onnx"  # an encoder-decoder's encoder
WORD_HEAD = "word_head.onnx"
SENTENCE_HEAD = "next_sentence_head.onnx"
DENSE = "dense.safetensors"

ModelSettings = dict[str, Any]  # the "settings" of the manifest


@dataclass(frozen=True)
class Folder:
    path: Path
    settings: ModelSettings
    files: tuple[str, ...]

    @classmethod
    def open(cls, path: Path, cure: str = "copy or export it again") -> "Folder":
        """Read the manifest, and check the settings and every file against their checksums."""

        def damaged(what: str) -> BadValue:
            return BadValue(f"the model in {path} is damaged ({what}); {cure}")

        with file_errors("read", path):
            try:
                manifest = json.loads((path / MANIFEST).read_bytes())
                newer = manifest["version"] > VERSION
                if not newer:
                    settings, files = manifest["settings"], dict(manifest["files"])
                    intact = manifest["checksum"] == _settings_checksum(settings)
            except (FileNotFoundError, ValueError, LookupError, TypeError) as error:
                raise damaged(f"{MANIFEST} is missing or unreadable") from error
            if newer:
                raise BadValue(
                    f"{path} has format version {manifest['version']}, and this wordvec reads "
                    f"up to {VERSION}; upgrade wordvec"
                )
            if not intact:
                raise damaged(f"{MANIFEST} has changed")
            for name, checksum in files.items():
                if not is_plain_name(name) or not (path / name).is_file():
                    raise damaged(f"{name} is missing")
                if _checksum(path / name) != checksum:
                    raise damaged(f"{name} has changed")
        return cls(path, settings, tuple(files))

    @property
    def identity(self) -> int:
        """The manifest's checksum as wordvec 0.2 had it, without prompts. Its pickles hold this."""
        later = "prompts", "pools_prompt"
        settings = {name: value for name, value in self.settings.items() if name not in later}
        with file_errors("read", self.path):
            return zlib.crc32(_manifest(self.path, settings, self.files).encode())


def is_plain_name(name: str) -> bool:
    """Whether a name from a model's own files stays within its folder."""
    return Path(name).name == name != ".."


def _checksum(path: Path) -> int:
    """CRC-32: it finds damage, and is fast enough for every load. Git may change line ends."""
    if path.suffix == ".json":
        return zlib.crc32(path.read_bytes().replace(b"\r\n", b"\n"))
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 18):
            checksum = zlib.crc32(block, checksum)
    return checksum


def _settings_checksum(settings: ModelSettings) -> int:
    return zlib.crc32(json.dumps(settings, sort_keys=True).encode())


def _manifest(path: Path, settings: ModelSettings, files: Iterable[str]) -> str:
    manifest = {
        "format": "wordvec exported model",
        "version": VERSION,
        "settings": settings,
        "checksum": _settings_checksum(settings),
        "files": {name: _checksum(path / name) for name in files},
    }
    return json.dumps(manifest, indent=2) + "\n"


def seal(path: Path, settings: ModelSettings) -> None:
    """Write the manifest of the files now in `path`."""
    files = [file.name for file in sorted(path.iterdir())]
    (path / MANIFEST).write_text(_manifest(path, settings, files), encoding="utf-8")


def check_new(target: Path) -> None:
    """Raise unless `target` is absent or an empty folder."""
    with file_errors("write", target):
        if target.exists() and (not target.is_dir() or any(target.iterdir())):
            raise FileProblem(f"{target} already exists; remove it, or name a new or empty folder")


@contextmanager
def new_folder(target: Path) -> Iterator[Path]:
    """Yield an empty folder that becomes `target` if the block succeeds."""
    with file_errors("write", target):
        target = target.resolve()
        with scratch_folder(target.parent) as parent:
            scratch = Path(parent, target.name)
            scratch.mkdir()
            yield scratch
            with suppress(FileNotFoundError):
                target.rmdir()  # only if it is empty; Windows renames over no folder
            scratch.rename(target)
