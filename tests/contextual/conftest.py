"""Models for the tests. Each is exported once, when a test first asks for it."""

import fcntl
import os
import shutil
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from wordvec.cli.main import main
from wordvec.contextual import Encoder, Generator, export
from wordvec.errors import FileProblem


@pytest.fixture(scope="package", autouse=True)
def models(tmp_path_factory):
    """The cache. It starts empty, unless WORDVEC_TEST_MODELS names one to keep between runs."""
    folder = Path(os.environ.get("WORDVEC_TEST_MODELS") or tmp_path_factory.mktemp("models"))
    folder.mkdir(exist_ok=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WORDVEC_DATA", str(folder))
        yield folder


@pytest.fixture(scope="package")
def tiny(models):
    """tiny(architecture): a random-weight model in PyTorch, its tokenizer, and ours."""
    from tests.contextual import random_models

    @cache
    def make(architecture):
        source, exported = models / f"{architecture}-source", models / architecture
        with (models / f"{architecture}.lock").open("w") as lock:  # workers may share the cache
            fcntl.flock(lock, fcntl.LOCK_EX)
            model, tokenizer = random_models.save(architecture, source)
            if not exported.exists():
                export(source, exported)
        ours = (Encoder if architecture in random_models.ENCODERS else Generator)(exported)
        return SimpleNamespace(
            model=model, tokenizer=tokenizer, ours=ours, source=source, exported=exported
        )

    return make


@pytest.fixture(scope="package")
def published():
    """published(Encoder, name): a model from the hub."""

    def load(kind, name, **options):
        try:
            return kind(name, **options)
        except FileProblem as error:
            pytest.skip(f"needs a model from the Hugging Face hub: {error}")

    return load


@pytest.fixture
def ready(stored, tmp_path, monkeypatch):
    """A repository with its own ONNX file, which needs no tracing; and an empty cache."""
    import onnx

    monkeypatch.setenv("WORDVEC_DATA", str(tmp_path / "cache"))
    folder = tmp_path / "ready"
    (folder / "onnx").mkdir(parents=True)
    model = onnx.load(stored / "onnx-bert-v1" / "model.onnx")
    model.graph.node.append(onnx.helper.make_node("Identity", ["layer_2"], ["last_hidden_state"]))
    model.graph.output[-1].name = "last_hidden_state"
    onnx.save(model, folder / "onnx" / "model.onnx")
    shutil.copy(stored / "onnx-bert-v1" / "tokenizer.json", folder)
    (folder / "config.json").write_text('{"model_type": "bert", "max_position_embeddings": 32}')
    return folder


@pytest.fixture
def cli():
    def run(*arguments, **options):
        return CliRunner().invoke(
            main, list(map(str, arguments)), catch_exceptions=False, **options
        )

    return run
