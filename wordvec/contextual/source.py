"""A model as its authors publish it: a repository of the Hugging Face hub, or a local folder."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from wordvec.base.extras import require
from wordvec.contextual.graph import first_line
from wordvec.errors import BadValue, FileProblem, MissingFile, file_errors

ENCODERS = ("bert", "distilbert", "roberta", "xlm-roberta", "mpnet", "xlnet")
GENERATORS = ("gpt2", "t5")
READY_GRAPHS = ("onnx/model.onnx", "model.onnx")
# Settings, tokenizers and the layers after pooling. Nothing that holds code is ever fetched.
_SMALL_FILES = ("*.json", "vocab.txt", "merges.txt", "*.model", "*_Dense/model.safetensors")
_WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")  # in order of preference


class Source:
    def __init__(self, name: str, progress: bool) -> None:
        self.name = name
        self._progress = progress
        self._local = Path(name).is_dir()
        if self._local:
            self.path = Path(name)
            found = [*self.path.glob("*"), *self.path.glob("*/*")]
            self.files = [file.relative_to(self.path).as_posix() for file in found]
        else:
            with self._hub() as hub:
                listing = hub.model_info(name, timeout=30)
            self._revision = listing.sha
            self.files = [file.rfilename for file in listing.siblings]
        if "config.json" not in self.files:
            raise MissingFile(
                f"{name} has neither config.json nor wordvec.json; "
                "give a model of the transformers library, or a folder from `wordvec export`"
            )
        self.fetch(*_SMALL_FILES)
        self.config = self.json("config.json")
        self.architecture = self.config.get("model_type")
        self.kind = self._kind()

    def _kind(self) -> str:
        supported = f"choose a model of type {', '.join(ENCODERS + GENERATORS)}"
        if self.config.get("auto_map"):
            raise BadValue(f"{self.name} needs its own code, which wordvec never runs; {supported}")
        if self.architecture not in ENCODERS + GENERATORS:
            raise BadValue(
                f"{self.name} has the unsupported architecture {self.architecture!r}; {supported}"
            )
        return "encoder" if self.architecture in ENCODERS else "generator"

    @property
    def weights(self) -> str | None:
        """The pattern of its PyTorch weights, if it has any."""
        return next((p for p in _WEIGHTS if any(fnmatch(file, p) for file in self.files)), None)

    @property
    def ready_graph(self) -> str | None:
        """An ONNX file that may give an encoder's hidden states."""
        if self.kind != "encoder" or "tokenizer.json" not in self.files:
            return None
        return next((name for name in READY_GRAPHS if name in self.files), None)

    def json(self, name: str, shape: type = dict) -> Any:
        """The content of one of its files; empty if there is no such file."""
        if name not in self.files:
            return shape()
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
        cure = "save or download it again" if self._local else f"delete {self.path.parents[1]}"
        return BadValue(f"cannot read the model {self.name} ({what}); {cure}")

    def fetch(self, *patterns: str) -> None:
        """See that the files that match are under `path`."""
        if self._local:
            return
        bars = require("huggingface_hub.utils", "onnx")
        hide = not self._progress and not bars.are_progress_bars_disabled()
        if hide:
            bars.disable_progress_bars()
        try:
            with self._hub() as hub:
                where = hub.snapshot_download(
                    self.name, revision=self._revision, allow_patterns=list(patterns)
                )
        finally:
            if hide:
                bars.enable_progress_bars()
        self.path = Path(where)

    @contextmanager
    def _hub(self) -> Iterator[Any]:
        hub = require("huggingface_hub", "onnx")
        errors = require("huggingface_hub.errors", "onnx")
        try:
            yield hub
        except errors.HFValidationError as error:
            raise MissingFile(
                f"{self.name!r} is neither a folder nor a name like 'owner/model'; check the path"
            ) from error
        except Exception as error:  # the client passes on those of its HTTP library
            response = getattr(error, "response", getattr(error.__cause__, "response", None))
            if (status := getattr(response, "status_code", None)) in (401, 403, 404):
                raise MissingFile(
                    f"{self.name} is no folder here, and the hub has no such model or refuses it "
                    f"(HTTP {status}); check the name, and set HF_TOKEN if the model is private"
                ) from error
            raise FileProblem(
                f"cannot download {self.name} ({first_line(error)}); check the network and "
                "HF_HUB_OFFLINE, or run `wordvec export` on another machine and copy the folder"
            ) from error
