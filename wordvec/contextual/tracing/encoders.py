"""An encoder's graphs: one that gives every layer, and one for each trained head."""

from pathlib import Path

import torch
from torch import Tensor
from transformers import PreTrainedModel

from wordvec.contextual import folder
from wordvec.contextual.folder import ModelSettings
from wordvec.contextual.graph import Graph
from wordvec.contextual.source import PublishedModel
from wordvec.contextual.text import in_any_order
from wordvec.contextual.tracing.graphs import assume_equal, check, random_ids, write_graph
from wordvec.contextual.tracing.loading import load_model, save_tokenizer

# For each architecture: the class with its pre-training heads, and the word head's parts.
_CLASSES = {
    "bert": ("BertForPreTraining", ("cls.predictions",)),
    "distilbert": (
        "DistilBertForMaskedLM",
        ("vocab_transform", "activation", "vocab_layer_norm", "vocab_projector"),
    ),
    "roberta": ("RobertaForMaskedLM", ("lm_head",)),
    "xlm-roberta": ("XLMRobertaForMaskedLM", ("lm_head",)),
    "mpnet": ("MPNetForMaskedLM", ("lm_head",)),
    "xlnet": ("XLNetLMHeadModel", ("lm_loss",)),
}
_SENTENCE_HEAD = ("bert.pooler", "cls.seq_relationship")

Inputs = dict[str, Tensor]


def trace(source: PublishedModel, out: Path) -> ModelSettings:
    class_name, word_head = _CLASSES[source.architecture]
    model, untrained = load_model(source, class_name, word_head + _SENTENCE_HEAD)
    tokenizer = save_tokenizer(source, model, out)
    layers = [f"layer_{index}" for index in range(model.config.num_hidden_layers + 1)]
    body = _write_body(out / folder.MODEL, model, layers)
    words = sentences = None
    if untrained.isdisjoint(word_head):
        words = _write_head(out / folder.WORD_HEAD, model, word_head)
    if source.architecture == "bert" and untrained.isdisjoint(_SENTENCE_HEAD):
        sentences = _write_head(out / folder.SENTENCE_HEAD, model, _SENTENCE_HEAD)
    for rows, length in [(1, 3), (3, 13)]:
        _check(model, _example(model, rows, length), body, layers, words, sentences)
    return {
        "layers": layers,
        "size": model.config.hidden_size,
        "pad": tokenizer.pad_token_id or 0,
        "mask": tokenizer.mask_token,
    }


def trace_scores(source: PublishedModel, out: Path) -> ModelSettings:
    """A cross-encoder's only graph, from a pair's tokens to its score."""
    model, _ = load_model(source, "AutoModelForSequenceClassification")
    tokenizer, example = save_tokenizer(source, model, out), _example(model, 2, 7)

    def run(*tensors: Tensor) -> list[Tensor]:
        for tensor in tensors:
            for axis in (0, 1):
                assume_equal(tensor.shape[axis], tensors[0].shape[axis])
        return [model(**dict(zip(example, tensors, strict=True))).logits]

    inputs = {name: (tensor, (0, 1)) for name, tensor in example.items()}
    graph = write_graph(out / folder.MODEL, model, run, inputs, ["logits"])
    for tried in _example(model, 1, 3), _example(model, 3, 13):
        (found,) = graph.run({name: each.numpy() for name, each in tried.items()})
        check("score", found, model(**tried).logits)
    return {"pad": tokenizer.pad_token_id or 0}


def _example(model: PreTrainedModel, rows: int, length: int) -> Inputs:
    """Inputs with padding, and with two segments if the model tells segments apart."""
    ids = random_ids(model, rows, length)
    mask = (torch.arange(length) < length - 2 * torch.arange(rows)[:, None]).long()
    ids[mask == 0] = model.config.pad_token_id or 0
    example = {"input_ids": ids, "attention_mask": mask}
    if model.config.model_type in ("bert", "xlnet"):
        types = torch.zeros_like(ids)
        types[:, length // 2 :] = min(getattr(model.config, "type_vocab_size", 2) - 1, 1)
        example["token_type_ids"] = types
    return example


def _ordered(example: Inputs) -> Inputs:
    """Add XLNet's inputs for predicting the second token from the first."""
    rows, length = example["input_ids"].shape
    hidden_from = torch.ones(length, length).triu()
    hidden_from[0, 0] = 0
    target = torch.eye(length)[1:2]
    return example | {
        "perm_mask": hidden_from.repeat(rows, 1, 1),
        "target_mapping": target.repeat(rows, 1, 1),
    }


def _write_body(path: Path, model: PreTrainedModel, layers: list[str]) -> Graph:
    xlnet = model.config.model_type == "xlnet"
    example = _ordered(_example(model, 2, 7)) if xlnet else _example(model, 2, 7)
    axes = {"perm_mask": (0, 1, 2), "target_mapping": (0, 2)}

    def run(*tensors: Tensor) -> list[Tensor]:
        inputs = dict(zip(example, tensors, strict=True))
        for name, tensor in inputs.items():
            assume_equal(tensor.shape[0], tensors[0].shape[0])
            for axis in axes.get(name, (0, 1))[1:]:
                assume_equal(tensor.shape[axis], tensors[0].shape[1])
        if not xlnet:
            return list(model.base_model(**inputs, output_hidden_states=True).hidden_states)
        # The exporter fails on XLNet's own `1.0 - attention_mask`.
        inputs["input_mask"] = (inputs.pop("attention_mask") == 0).float()
        # XLNet's two streams alternate: content, then query.
        states = model.base_model(**inputs, output_hidden_states=True, use_mems=False).hidden_states
        return [*states[::2], states[-1]]

    inputs = {name: (tensor, axes.get(name, (0, 1))) for name, tensor in example.items()}
    return write_graph(path, model, run, inputs, [*layers, "query"] if xlnet else layers)


def _write_head(path: Path, model: PreTrainedModel, parts: tuple[str, ...]) -> Graph:
    """A graph of its own, so that encoding neither loads nor computes it."""
    head = torch.nn.Sequential(*map(model.get_submodule, parts))
    inputs = {"hidden": (torch.zeros(1, 3, model.config.hidden_size), (1,))}
    return write_graph(path, head, lambda hidden: [head(hidden)], inputs, ["logits"])


def _check(
    model: PreTrainedModel,
    example: Inputs,
    body: Graph,
    layers: list[str],
    words: Graph | None,
    sentences: Graph | None,
) -> None:
    real = example["attention_mask"].bool()
    expected = model(**example, output_hidden_states=True)
    found = body.run(in_any_order({name: each.numpy() for name, each in example.items()}), layers)
    for name, ours, theirs in zip(layers, found, expected.hidden_states, strict=True):
        check(name, ours[real.numpy()], theirs[real])
    last = found[-1]
    if "query" in body.outputs:
        example = _ordered(example)
        expected = model(**example)
        (last,) = body.run({name: each.numpy() for name, each in example.items()}, ["query"])
    if words:
        check("word head", words.run({"hidden": last[:1]})[0], expected[0][:1])
    if sentences:
        check("next-sentence head", sentences.run({"hidden": last[:1]})[0], expected[1][:1])
