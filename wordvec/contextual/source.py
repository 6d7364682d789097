"""A model of the transformers library, as its authors publish it."""

from pathlib import Path
from typing import Any

from wordvec.contextual.repository import Repository, matches
from wordvec.errors import BadValue, MissingFile

ENCODERS = ("bert", "distilbert", "roberta", "xlm-roberta", "mpnet", "xlnet")
GENERATORS = ("gpt2", "t5")
READY_GRAPHS = ("onnx/model.onnx", "model.onnx")
# What transformers reads beside the weights. Nothing that holds code is ever fetched.
_SMALL_FILES = (
    "config.json", "generation_config.json", "tokenizer.json", "tokenizer_config.json",
    "special_tokens_map.json", "added_tokens.json", "vocab.json", "vocab.txt", "merges.txt",
    "*.model", "model.safetensors.index.json", "pytorch_model.bin.index.json",
)  # fmt: skip
_WEIGHTS = (  # in order of preference
    "model.safetensors", "model-*-of-*.safetensors",
    "pytorch_model.bin", "pytorch_model-*-of-*.bin",
)  # fmt: skip

Json = dict[str, Any]


class StaticModelGiven(BadValue):
    """A static model was given where a network is needed."""


class PublishedModel:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self.name, self.files, self.fetch = repository.name, repository.files, repository.fetch
        self.json, self.damaged = repository.json, repository.damaged
        self.fetch(*_SMALL_FILES)
        self.config = self.json("config.json") if "config.json" in self.files else {}
        self.architecture: Any = self.config.get("model_type")
        modules = self.json("modules.json", list) if "modules.json" in self.files else []
        if self.architecture == "model2vec" or "StaticEmbedding" in str(modules):
            raise StaticModelGiven(f"{self.name} is a static model", "use StaticEncoder.load")
        if "config.json" not in self.files:
            raise MissingFile(
                f"{self.name} has neither config.json nor wordvec.json; "
                "give a model of the transformers library, or a folder from `wordvec export`"
            )
        self.kind = self._kind()

    def _kind(self) -> str:
        supported = f"choose a model of type {', '.join(ENCODERS + GENERATORS)}"
        if self.config.get("auto_map"):
            raise BadValue(f"{self.name} needs its own code, which wordvec never runs; {supported}")
        if self.architecture not in ENCODERS + GENERATORS:
            raise BadValue(
                f"{self.name} has the unsupported architecture {self.architecture!r}; {supported}"
            )
        if self.architecture in GENERATORS:
            return "generator"
        has_head = "ForSequenceClassification" in str(self.config.get("architectures"))
        labels = self.config.get("num_labels") or len(self.config.get("id2label") or ())
        # XLNet's head reads the last position, where a batch here has its padding.
        is_cross = has_head and labels == 1 and self.architecture != "xlnet"
        return "cross-encoder" if is_cross else "encoder"

    @property
    def path(self) -> Path:
        """The folder of the files that were fetched."""
        return self._repository.path

    @property
    def weights(self) -> str | None:
        """The pattern of its PyTorch weights, if it has any."""
        return next((p for p in _WEIGHTS if any(matches(file, p) for file in self.files)), None)

    @property
    def ready_graph(self) -> str | None:
        """An ONNX file that may give an encoder's hidden states, or a cross-encoder's scores."""
        if self.kind == "generator" or "tokenizer.json" not in self.files:
            return None
        return next((name for name in READY_GRAPHS if name in self.files), None)
