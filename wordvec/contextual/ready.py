"""Using an encoder's own ONNX file in place of an export, where it gives the same vectors."""

import json
import re
import shutil
from collections.abc import Iterator
from glob import escape
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open

from wordvec.base.arrays import Array
from wordvec.base.extras import require
from wordvec.contextual import folder
from wordvec.contextual.folder import ModelSettings
from wordvec.contextual.graph import Graph, first_line, stored_tensors, weight_files
from wordvec.contextual.repository import matches
from wordvec.contextual.source import PublishedModel
from wordvec.contextual.text import Tokenizer
from wordvec.errors import BadValue

_HIDDEN_STATES = ("last_hidden_state", "token_embeddings")
_INPUTS = {"input_ids", "attention_mask", "token_type_ids"}
_OUTSIDE_THE_LAYERS = re.compile(r"pooler\.|^cls\.|^lm_|^vocab_|position_ids|mask_emb")
# transformers builds these parts of a tokenizer from tokenizer_config.json, over tokenizer.json.
_OVERRIDES = {
    "do_lower_case": ("normalizer", "lowercase"),
    "strip_accents": ("normalizer", "strip_accents"),
    "tokenize_chinese_chars": ("normalizer", "handle_chinese_chars"),
    "add_prefix_space": ("pre_tokenizer", "add_prefix_space"),
}
_GENERIC_TOKENIZERS = ("PreTrainedTokenizerFast", "TokenizersBackend")


class UnusableGraph(Exception):
    """The ready file cannot serve. The message continues its name."""


def copy_ready(source: PublishedModel, out: Path) -> ModelSettings:
    """Fill `out` from the repository's own graph, or raise UnusableGraph."""
    name = str(source.ready_graph)
    # A graph of a model with a head gives that head's scores alone: do not download it.
    has_head = any("For" in each for each in source.config.get("architectures") or [])
    if source.weights and has_head and source.kind == "encoder":
        raise UnusableGraph("is of a model with a head")
    _copy_tokenizer(source, out)
    held = _copy_graph(source, name, out)
    if source.weights:
        _check_weights(source, held)
    pad = source.config.get("pad_token_id") or 0
    frame = Tokenizer(out).frame
    try:
        graph = Graph(out / folder.MODEL, 1)
        wanted = _HIDDEN_STATES if source.kind == "encoder" else ("logits",)
        last = [output for output in graph.outputs if output in wanted][:1]
        if not last or not set(graph.inputs) <= _INPUTS:
            raise UnusableGraph("does not turn token ids into hidden states")
        for rows in ([[pad]], [[pad] * 3, [pad]]):  # a graph may be fixed to one shape
            (hidden,) = graph.run(frame.batch(rows, pad), last)
    except BadValue as error:
        raise UnusableGraph(f"does not run: {first_line(error.__cause__ or error)}") from error
    settings = {"layers": last, "size": hidden.shape[-1], "pad": pad, "mask": None}
    counts = map(source.config.get, ("num_hidden_layers", "n_layers", "n_layer"))
    if source.weights and (count := next(filter(None, counts), None)):
        settings["exportable_layers"] = count + 1
    return settings | {"unchecked": False}  # part of the identity that pickles hold


def _copy_tokenizer(source: PublishedModel, out: Path) -> None:
    tokenizer, config = source.json(folder.TOKENIZER), source.json("tokenizer_config.json")
    if source.weights and source.architecture == "xlnet" and config.get("do_lower_case"):
        raise UnusableGraph("has a tokenizer that transformers must build")
    if config.get("tokenizer_class") not in _GENERIC_TOKENIZERS:
        for option, (part, field) in _OVERRIDES.items():
            if option in config and field in (tokenizer.get(part) or {}):
                value = config[option]
                keeps = value is None and option != "strip_accents"
                tokenizer[part][field] = tokenizer[part][field] if keeps else value
    (out / folder.TOKENIZER).write_text(json.dumps(tokenizer), encoding="utf-8")


def _copy_graph(source: PublishedModel, name: str, out: Path) -> set[tuple[int, int]]:
    """Copy it with the files that hold its weights, and return those weights' fingerprints."""
    onnx = require("onnx", "onnx")
    source.fetch(name)
    shutil.copyfile(source.path / name, out / folder.MODEL)
    try:
        model = onnx.load(out / folder.MODEL, load_external_data=False)
    except Exception as error:  # protobuf's
        raise UnusableGraph(f"is not an ONNX file: {first_line(error)}") from error
    files = {file: (Path(name).parent / file).as_posix() for file in weight_files(model)}
    for file, published in files.items():
        if not folder.is_plain_name(file) or (out / file).exists() or published not in source.files:
            raise UnusableGraph(f"keeps its weights in {file!r}, which is not beside it")
    source.fetch(*map(escape, files.values()))
    for file, published in files.items():
        shutil.copyfile(source.path / published, out / file)
    try:
        tensors = stored_tensors(model) if source.weights else []
        return {_fingerprint(_values(onnx, tensor, out)) for tensor in tensors}
    except (ValueError, TypeError, onnx.checker.ValidationError) as error:
        raise UnusableGraph(f"has unreadable weights: {first_line(error)}") from error


def _values(onnx: Any, tensor: Any, out: Path) -> Array:
    own = onnx.TensorProto()  # reading fills the tensor, which the model would then keep
    own.CopyFrom(tensor)
    return onnx.numpy_helper.to_array(own, str(out))


def _fingerprint(weights: Array) -> tuple[int, int]:
    """The count and the sum of the bits, which survive an exporter's renaming and transposing."""
    bits = np.asarray(weights, np.float32).view(np.uint32)
    return bits.size, int(bits.sum(dtype=np.uint64))


def _check_weights(source: PublishedModel, held: set[tuple[int, int]]) -> None:
    """Raise UnusableGraph unless the graph has the layers' weights, which fine-tuning changes."""
    unreadable = UnusableGraph("cannot be compared with weights that only PyTorch reads")
    if not str(source.weights).endswith(".safetensors"):
        raise unreadable
    source.fetch(str(source.weights))
    try:
        # An exporter may leave out a bias of zeros, or a scale of ones.
        if not all(_fingerprint(each) in held or not np.ptp(each) for each in _weights(source)):
            raise UnusableGraph("does not hold the weights that lie beside it")
    except TypeError:  # bfloat16
        raise unreadable from None
    except (OSError, SafetensorError) as error:
        raise source.damaged(first_line(error)) from error


def _weights(source: PublishedModel) -> Iterator[Array]:
    for file in source.files:
        if matches(file, str(source.weights)):
            with safe_open(source.path / file, "numpy") as stored:
                names = [name for name in stored.keys() if not _OUTSIDE_THE_LAYERS.search(name)]  # noqa: SIM118
                yield from map(stored.get_tensor, names)
