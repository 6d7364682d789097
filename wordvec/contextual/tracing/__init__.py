"""PyTorch models to ONNX graphs. Nothing outside this package imports torch or transformers."""

from pathlib import Path

import torch

from wordvec.contextual.folder import ModelSettings
from wordvec.contextual.source import PublishedModel
from wordvec.contextual.tracing import encoders, generators, loading


def trace(source: PublishedModel, out: Path) -> ModelSettings:
    """Write the model's checked graphs and its tokenizer into `out`."""
    # Loading draws starting values for absent heads: leave the caller's random numbers alone.
    with loading.quietly(), torch.no_grad(), torch.random.fork_rng(devices=[]):
        if source.kind == "cross-encoder":
            return encoders.trace_scores(source, out)
        return (encoders if source.kind == "encoder" else generators).trace(source, out)
