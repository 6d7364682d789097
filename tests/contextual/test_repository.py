"""Models from the hub, from its client's cache, and in folders of links."""

import os
import shutil
import subprocess
import sys
from types import SimpleNamespace

import huggingface_hub.constants
import numpy as np
import pytest
from numpy.testing import assert_allclose
from safetensors.numpy import load_file, save_file

from wordvec.contextual import Encoder, StaticEncoder, export, exporting
from wordvec.contextual.repository import files_in
from wordvec.errors import BadValue, FileProblem

TEXT = "we sat on the river bank"
COMMITS = {None: "a" * 40, "v2": "b" * 40}


def link(files, folder):
    """As the hub's cache and DVC do: each file is a link to a blob elsewhere."""
    folder.mkdir(parents=True, exist_ok=True)
    for file in files:
        if not (folder / file.name).exists():
            (blobs := folder.parent / f"blobs-{file.name}").mkdir(exist_ok=True)
            (folder / file.name).symlink_to(shutil.copyfile(file, blobs / folder.name))
    return folder


@pytest.fixture(autouse=True)
def empty_caches(tmp_path, monkeypatch):
    monkeypatch.setenv("WORDVEC_DATA", str(tmp_path / "cache"))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)


def test_an_exported_folder_of_links(stored, tmp_path):
    linked = link((stored / "onnx-bert-v1").iterdir(), tmp_path / "linked")
    assert_allclose(Encoder(linked).encode(TEXT), Encoder(stored / "onnx-bert-v1").encode(TEXT))
    with pytest.raises(BadValue, match="no revisions"):
        Encoder(linked, revision="v2")


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """publish({commit: folder}) mocks the hub, and returns the list of what is downloaded."""

    def publish(published):
        downloads = []

        def model_info(name, revision, timeout):  # as from a mirror that holds only some files
            return SimpleNamespace(sha="c" * 40, siblings=[SimpleNamespace(rfilename="model.onnx")])

        def list_repo_files(name, revision):
            root = published[COMMITS.get(revision, revision)]
            return [file.relative_to(root).as_posix() for file in files_in(root)]

        def hf_hub_download(name, file, revision, tqdm_class):
            commit = COMMITS.get(revision, revision)
            downloads.append((file, revision))
            where = tmp_path / "snapshots" / commit / file
            link([published[commit] / file], where.parent)
            return str(where)

        for mock in (model_info, list_repo_files, hf_hub_download):
            monkeypatch.setattr(huggingface_hub, mock.__name__, mock)
        return downloads

    return publish


def test_a_model_on_the_hub_comes_from_one_commit(ready, publish):
    downloads = publish({COMMITS[None]: ready})
    assert_allclose(Encoder("owner/model").encode(TEXT), Encoder(ready).encode(TEXT))
    files, revisions = zip(*downloads, strict=True)
    assert set(revisions[1:]) == {COMMITS[None]}
    assert files.index("tokenizer.json") < files.index("config.json")


def test_only_the_files_that_are_needed_are_fetched(ready, publish):
    needed = {
        "modules.json": '[{"type": "Pooling", "path": "pool"}]',
        "pool/config.json": '{"pooling_mode": "cls"}',
    }
    others = ["results.json", "checkpoint-5/config.json", "a/b.model", "model_a/b.safetensors"]
    for name, content in (needed | dict.fromkeys(others, "{}")).items():
        (ready / name).parent.mkdir(exist_ok=True)
        (ready / name).write_text(content)
    downloads = publish({COMMITS[None]: ready})
    assert_allclose(Encoder("owner/model").encode(TEXT), Encoder(ready).encode(TEXT, pooling="cls"))
    fetched = sorted(file for file, _ in downloads)
    assert fetched == sorted([*needed, "config.json", "tokenizer.json", "onnx/model.onnx"])


def test_an_exported_folder_on_the_hub_at_two_revisions(stored, tmp_path, publish):
    published = {"a" * 40: stored / "onnx-bert-v1", "b" * 40: stored / "onnx-bert-int8-v1"}
    publish(published)
    for revision, commit in COMMITS.items():
        encoder = Encoder("owner/model", revision=revision)
        assert encoder.commit == commit
        assert_allclose(encoder.encode(TEXT), Encoder(published[commit]).encode(TEXT))
    export("owner/model", tmp_path / "out", revision="v2")
    assert Encoder(tmp_path / "out").commit == COMMITS["v2"]


def test_what_0_2_cached_is_checked_against_the_clients_cache_if_it_is_there(stored, tmp_path):
    shutil.copytree(stored / "onnx-bert-v1", exporting._cache_path("owner/model", None, "-quick"))
    assert Encoder("owner/model").prompts == {}
    cache = tmp_path / "hub" / "models--owner--model"
    (snapshot := cache / "snapshots" / COMMITS[None]).mkdir(parents=True)
    (cache / "refs").mkdir()
    (cache / "refs" / "main").write_text(COMMITS[None])
    (snapshot / "config.json").write_text(
        '{"model_type": "bert", "architectures": ["BertForSequenceClassification"], '
        '"num_labels": 1}'
    )
    with pytest.raises(BadValue, match="is a cross-encoder"):
        Encoder("owner/model")


def test_offline_the_clients_cache_is_used(ready, tmp_path):
    with pytest.raises(FileProblem, match="HF_HUB_OFFLINE"):
        Encoder("owner/model")
    cache = tmp_path / "hub" / "models--owner--model"
    shutil.copytree(ready, cache / "snapshots" / COMMITS[None])
    (cache / "refs").mkdir()
    (cache / "refs" / "main").write_text(COMMITS[None])
    (absent := cache / ".no_exist" / COMMITS[None]).mkdir(parents=True)
    for name in ("modules.json", "tokenizer_config.json"):  # the hub's copy might have them
        with pytest.raises(FileProblem, match=f"lacks {name}"):
            Encoder("owner/model")
        (absent / name).touch()
    encoder = Encoder("owner/model")
    assert encoder.commit == COMMITS[None]
    assert_allclose(encoder.encode(TEXT), Encoder(ready).encode(TEXT))


@pytest.mark.parametrize("is_own", [True, False])
def test_a_static_model_on_the_hub_and_offline(is_own, stored, tmp_path, publish, cli):
    cache = tmp_path / "hub" / "models--owner--model"
    model = shutil.copytree(stored / "static-v1", cache / "snapshots" / COMMITS["v2"])
    expected = StaticEncoder.load(model).encode(TEXT)
    if not is_own:  # as sentence-transformers saves it
        rows = load_file(model / "model.safetensors")["embeddings"] * [[0], *[[1]] * 5]
        save_file({"embedding.weight": rows}, model / "model.safetensors")
        (model / "config.json").unlink()
    (model / "pytorch_model.bin").touch()
    (cache / "refs").mkdir()
    (cache / "refs" / "v2").write_text(COMMITS["v2"])
    assert_allclose(StaticEncoder.load("owner/model", revision="v2").encode(TEXT), expected, 1e-5)
    downloads = publish({COMMITS["v2"]: model})
    cli("embed", "owner/model", "--revision", "v2", "-o", tmp_path / "a.npy", input=TEXT)
    assert_allclose(np.load(tmp_path / "a.npy"), [expected], 1e-5)
    assert "model.safetensors" in dict(downloads) and "pytorch_model.bin" not in dict(downloads)


def test_the_users_choice_of_bars_stays(tiny):
    from wordvec.contextual.tracing.loading import quietly

    with huggingface_hub.utils.disable_progress_bars():
        with quietly():
            pass
        assert huggingface_hub.utils.are_progress_bars_disabled()


@pytest.mark.parametrize(("given", "expected"), [({}, "1"), ({"ORT_DISABLE_TELEMETRY": "0"}, "0")])
def test_telemetry_is_off_before_the_runtime_is_imported(given, expected):
    code = "import os, sys, wordvec.contextual\n"
    code += "print(os.environ['ORT_DISABLE_TELEMETRY'], 'onnxruntime' in sys.modules)"
    others = {name: value for name, value in os.environ.items() if not name.startswith("ORT_")}
    printed = subprocess.check_output([sys.executable, "-c", code], env=others | given, text=True)
    assert printed.split() == [expected, "False"]
