"""A model's files where they are published: on the Hugging Face hub, or in a local folder."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fnmatch import fnmatch
from glob import escape
from pathlib import Path
from typing import Any

from wordvec.base.extras import require
from wordvec.contextual import folder
from wordvec.contextual.graph import first_line
from wordvec.errors import BadType, BadValue, FileProblem, MissingFile, WordvecError, file_errors
from wordvec.io.paths import StrPath, given_path

SENTENCE_CONFIG = "config_sentence_transformers.json"


def model_name(model: StrPath, revision: str | None) -> str:
    """A folder or a name on the hub, checked."""
    if not isinstance(model, str | os.PathLike):
        raise BadType(f"the model must be a name on the hub or a folder, not {model!r}")
    name = given_path(model)
    if Path(name).is_file():
        raise BadValue(f"{name} is a file; give the model's folder, or its name on the hub")
    if not name or (not isinstance(model, str) and not Path(name).is_dir()):
        raise MissingFile(f"there is no folder {name!r}; check the path")
    if revision is not None and not isinstance(revision, str):
        raise BadType(f"revision must be the name of a branch, tag or commit, not {revision!r}")
    if revision and Path(name).is_dir():
        raise BadValue(f"{name} is a folder, which has no revisions; leave out revision=")
    return name


def files_in(path: Path) -> list[Path]:
    """The files that a model's folder may be made of."""
    return sorted(file for file in (*path.glob("*"), *path.glob("*/*")) if file.is_file())


def matches(file: str, pattern: str) -> bool:
    """As a shell matches: * does not reach into a subfolder."""
    return file.count("/") == pattern.count("/") and fnmatch(file, pattern)


class Repository:
    """`files` are the names that it has, and `path` holds those that were fetched.

    If the hub cannot be reached, the copy in its client's cache stands in. `is_local` is then
    true, as for a folder, since that copy may lack files.
    """

    def __init__(
        self, name: str, revision: str | None, progress: bool, *, offline: bool = False
    ) -> None:
        self.name, self._revision, self._progress = name, revision, progress
        self.path = Path(name)
        self.commit: str | None = None
        self._fetched: set[str] = set()
        self.is_local = self.path.is_dir()
        if not self.is_local:
            try:
                if offline:
                    raise FileProblem(f"the hub's cache has no copy of {name}")
                with self._hub() as hub:
                    hub.model_info(name, revision=revision, timeout=30)  # a listing has no timeout
                    # A mirror's model_info may name files and commits that it does not hold.
                    self.files = hub.list_repo_files(name, revision=revision)
                return
            except FileProblem:
                if not (snapshot := self._snapshot()):
                    raise
                self.path, self.commit, self.is_local = snapshot, snapshot.name, True
        self.files = [file.relative_to(self.path).as_posix() for file in files_in(self.path)]

    def _snapshot(self) -> Path | None:
        with self._hub() as hub:
            for name in (folder.MANIFEST, "config.json", SENTENCE_CONFIG):
                file = hub.try_to_load_from_cache(self.name, name, revision=self._revision)
                if isinstance(file, str):
                    return Path(file).parent
        return None

    def has(self, file: str) -> bool:
        """Whether the model has this file. Raises where an offline copy may merely lack it."""
        if file in self.files or not (self.is_local and self.commit):
            return file in self.files
        with self._hub() as hub:
            # The client notes each file that it asked for in vain, and a snapshot's listing.
            if hub.try_to_load_from_cache(self.name, file, revision=self.commit) is not None:
                return False
            if hasattr(hub, "get_cached_repo_tree"):  # older clients keep no listing
                with suppress(hub.errors.CachedRepoTreeNotFoundError):
                    listing = hub.get_cached_repo_tree(self.name, revision=self.commit)
                    if file not in [entry.path for entry in listing]:
                        return False
        raise FileProblem(
            f"the hub cannot be reached, and its cached copy of {self.name} lacks {file}, which "
            "can change the results",
            "check the network and HF_HUB_OFFLINE or, if the model has no such file, give the "
            f"folder {self.path}",
        )

    def fetch(self, *patterns: str) -> None:
        """See that the files that match are under `path`, all from one commit."""
        if self.is_local:
            return
        wanted = {file for file in self.files if any(matches(file, each) for each in patterns)}
        # config.json comes last, so that an interrupted download does not pass for a model offline.
        for file in sorted(wanted - self._fetched, key=lambda file: (file == "config.json", file)):
            with self._hub() as hub:
                # Asked first by name, the client notes the revision's commit, for use offline.
                where = hub.hf_hub_download(
                    self.name,
                    file,
                    revision=self.commit or self._revision,
                    tqdm_class=None if self._progress else _hidden_bar(),
                )
            self.path = Path(where).parents[file.count("/")]
            self.commit = self.path.name
            self._fetched.add(file)

    def json(self, name: str, shape: type = dict) -> Any:
        """The content of one of its files; empty if there is no such file."""
        if not self.has(name):
            return shape()
        self.fetch(escape(name))
        with file_errors("read", self.path / name):
            data = (self.path / name).read_bytes()
        try:
            content = json.loads(data)
            if not isinstance(content, shape):
                raise ValueError(f"it holds no {shape.__name__}")
        except ValueError as error:
            raise self.damaged(f"{name}: {first_line(error)}") from error
        return content

    def damaged(self, what: str) -> BadValue:
        return BadValue(f"cannot read the model {self.name} ({what}); {self.cure}")

    @property
    def cure(self) -> str:
        """What to do if its files are damaged."""
        return f"delete {self.path.parents[1]}" if self.commit else "save or download it again"

    @contextmanager
    def _hub(self) -> Iterator[Any]:
        hub = require("huggingface_hub", "onnx")
        errors = require("huggingface_hub.errors", "onnx")
        try:
            yield hub
        except WordvecError:
            raise
        except errors.HFValidationError as error:
            raise MissingFile(
                f"{self.name!r} is neither a folder nor a name like 'owner/model'; check the path"
            ) from error
        except Exception as error:  # the client passes on those of its HTTP library
            response = getattr(error, "response", getattr(error.__cause__, "response", None))
            if (status := getattr(response, "status_code", None)) in (401, 403, 404):
                revision = f" and the revision {self._revision!r}" if self._revision else ""
                raise MissingFile(
                    f"{self.name} is no folder here, and the hub has no such model or refuses it "
                    f"(HTTP {status}); check the name{revision}, and set HF_TOKEN if the model "
                    "is private"
                ) from error
            raise FileProblem(
                f"cannot download {self.name} ({first_line(error)}); check the network and "
                "HF_HUB_OFFLINE, or run `wordvec export` on another machine and copy the folder"
            ) from error


def _hidden_bar() -> type:
    """A bar that shows nothing. The client's own switch would undo the user's settings."""
    tqdm: Any = require("tqdm", "onnx").tqdm

    class Hidden(tqdm):  # type: ignore[misc]
        def __init__(self, *args: Any, name: object = None, **options: Any) -> None:
            super().__init__(*args, **options | {"disable": True})

    return Hidden
