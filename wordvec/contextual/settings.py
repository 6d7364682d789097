"""What a published encoder's files say of its length limit, pooling and normalisation."""

from glob import escape
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from wordvec.contextual import folder
from wordvec.contextual.folder import ModelSettings
from wordvec.contextual.graph import Floats
from wordvec.contextual.repository import SENTENCE_CONFIG
from wordvec.contextual.sentences import POOLINGS
from wordvec.contextual.source import Json, PublishedModel
from wordvec.errors import BadValue

DEFAULT_LIMIT = 512  # for models with relative positions, which were trained on this many tokens
_POOLING_FLAGS = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_weightedmean_tokens": "weightedmean",
    "pooling_mode_lasttoken": "lasttoken",
}


def encoder_settings(source: PublishedModel, out: Path) -> ModelSettings:
    """Also writes the weights of any dense layers into `out`."""
    modules = source.json("modules.json", list)

    def sentence_file(name: str) -> Json:
        return source.json(name) if modules or name in source.files else {}

    sentence = sentence_file("sentence_bert_config.json")
    prefix, prompts = prompts_in(own := sentence_file(SENTENCE_CONFIG))
    positions = _positions(source)
    limit = sentence.get("max_seq_length") or source.json("tokenizer_config.json").get(
        "model_max_length"
    )
    settings: ModelSettings = {
        "max_length": int(min(limit or positions, positions)),
        "positions": positions,
        "lower_case": bool(sentence.get("do_lower_case")),
        "prefix": prefix,
        "pooling": ["mean"],
        "dense": [],
        "normalize": False,
    }
    dense: dict[str, Floats] = {}
    for module in modules:
        kind, path = module["type"].rpartition(".")[2], module["path"]
        if kind == "Pooling":
            config = _module_config(source, path)
            settings["pooling"] = _pooling(source, config, settings["prefix"])
            if not config.get("include_prompt", True):
                settings["pools_prompt"] = False
        elif kind == "Dense" and not settings["normalize"]:
            index = len(settings["dense"])
            activation, dense[f"{index}.weight"], dense[f"{index}.bias"] = _dense(source, path)
            settings["dense"].append(activation)
        elif kind == "Normalize":
            settings["normalize"] = True
        elif kind != "Transformer":
            raise _unsupported(source, f"the module {kind}")
    if dense:
        (out / folder.DENSE).write_bytes(save(dense))
    if own.get("truncate_dim"):
        settings["truncate_dim"] = own["truncate_dim"]
    return settings | {"prompts": prompts}


def prompts_in(config: Json) -> tuple[str, dict[str, str]]:
    """What sentence-transformers puts before every text, and all the model's prompts by name."""
    prompts = {name: text for name, text in (config.get("prompts") or {}).items() if text}
    return prompts.get(config.get("default_prompt_name"), ""), prompts


def _positions(source: PublishedModel) -> int:
    positions = source.config.get("max_position_embeddings", -1)
    if positions < 1:
        return DEFAULT_LIMIT
    if source.architecture in ("roberta", "xlm-roberta", "mpnet"):
        # These count positions from the one after the padding id.
        return positions - source.config.get("pad_token_id", 1) - 1
    return positions


def _module_config(source: PublishedModel, path: str) -> Json:
    if (
        not (config := source.json(f"{path}/config.json"))
        and f"{path}/config.json" not in source.files
    ):
        raise source.damaged(f"modules.json names {path}, which has no config.json")
    return config


def _pooling(source: PublishedModel, config: Json, prefix: str) -> list[str]:
    flagged = [mode for flag, mode in _POOLING_FLAGS.items() if config.get(flag)]
    modes = config.get("pooling_mode") or flagged or "mean"
    modes = [modes] if isinstance(modes, str) else modes
    if not set(modes) <= set(POOLINGS):
        raise _unsupported(source, f"the pooling {modes}")
    if prefix and not config.get("include_prompt", True):
        raise _unsupported(source, "a pooling that leaves out its prompt")
    return modes


def _dense(source: PublishedModel, path: str) -> tuple[str, Floats, Floats]:
    config = _module_config(source, path)
    activation = config.get("activation_function", "Tanh").rpartition(".")[2].lower()
    if activation not in ("tanh", "identity") or config.get("use_residual"):
        raise _unsupported(source, "a dense layer that is not plain linear or tanh")
    source.fetch(f"{escape(path)}/model.safetensors")
    try:
        arrays = load_file(source.path / path / "model.safetensors")
        weight = arrays["linear.weight"].astype(np.float32)
    except (OSError, SafetensorError, KeyError) as error:
        raise source.damaged(f"{path}/model.safetensors is missing or unreadable") from error
    return activation, weight, arrays.get("linear.bias", np.zeros(len(weight))).astype(np.float32)


def _unsupported(source: PublishedModel, what: str) -> BadValue:
    return BadValue(f"{source.name} uses {what}, which wordvec does not run; choose another model")
