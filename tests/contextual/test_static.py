"""Static models: the libraries' folders, wordvec's own, and the places where an Encoder stands."""

import json
import pickle
import shutil
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from safetensors.numpy import save_file
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from tokenizers import Tokenizer, models, pre_tokenizers

from wordvec import StaticEncoder
from wordvec.contextual import Encoder, sentences
from wordvec.errors import BadType, BadValue, FileProblem, MissingFile, WordvecWarning
from wordvec.io import container
from wordvec.io.kinds import VERSIONS

WORDS = ["[UNK]", "the", "river", "bank", "money", "boat"]
ROWS = np.random.default_rng(0).normal(size=(len(WORDS), 4)).astype(np.float32)
KNOWN = ["the river bank", "money", "boat boat the"]
TEXTS = [*KNOWN, "the zebra", "zebra", ""]
STATIC, NORMALIZE = (f"sentence_transformers.models.{n}" for n in ("StaticEmbedding", "Normalize"))


def tokenizer(unigram=False):
    numbered = {word: number for number, word in enumerate(WORDS)}
    model = models.WordLevel(numbered, "[UNK]")
    made = Tokenizer(models.Unigram([(word, -1.0) for word in WORDS], 0) if unigram else model)
    made.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    return made


def means(texts, rows=ROWS, unknown=()):
    """`unknown` is the ids of a word that the model lacks."""
    ids = [
        [n for word in text.split() for n in ([WORDS.index(word)] if word in WORDS else unknown)]
        for text in texts
    ]
    return np.array([rows[each].sum(axis=0, dtype=float) / max(len(each), 1) for each in ids])


def unit(rows):
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-30)


def published(path, arrays, place=".", modules=(STATIC,), **configs):
    """A folder as the libraries write it. `configs` are its JSON files."""
    (path / place).mkdir(parents=True, exist_ok=True)
    save_file(arrays, path / place / "model.safetensors")
    (cutting := tokenizer()).enable_truncation(2)
    cutting.enable_padding()
    cutting.save(str(path / place / "tokenizer.json"))
    if modules:
        configs["modules"] = [{"type": kind, "path": place} for kind in modules]
    for name, content in configs.items():
        (path / f"{name}.json").write_text(json.dumps(content))
    return path


def contents(path):
    return {
        file.relative_to(path): file.is_file() and file.read_bytes() for file in path.rglob("*")
    }


@pytest.fixture
def encoder():
    return StaticEncoder(ROWS, tokenizer())


@pytest.mark.parametrize("unigram", [False, True])
def test_a_vector_is_the_mean_of_the_known_tokens(unigram, monkeypatch):
    monkeypatch.setattr(sentences, "BLOCK_TEXTS", 2)
    encoder = StaticEncoder(ROWS, tokenizer(unigram), workers=2)
    assert_allclose(encoder.encode(TEXTS * 3), means(TEXTS * 3), 0, 1e-6)
    assert_allclose(encoder.encode(iter(TEXTS), normalize=True), unit(means(TEXTS)), 0, 1e-6)
    assert_allclose(encoder.encode("money", prompt="the "), means(["the money"])[0], 0, 1e-6)
    assert encoder.encode([]).shape == (0, 4)
    assert encoder.encode("money").dtype == np.float32


def test_a_long_text_is_read_whole_unless_it_is_to_be_cut(encoder):
    text = "the " * 600 + "boat " * 600
    assert_allclose(encoder.encode(text), means(["the boat"])[0], 0, 1e-4)
    with pytest.warns(WordvecWarning, match="1 of 1 texts were cut to the limit of 5 tokens"):
        assert_allclose(encoder.set_params(max_length=5).encode(text), ROWS[1], 0, 1e-6)


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "int8"])
@pytest.mark.parametrize("modules", [[STATIC], []])
def test_model2vec_s_folder(dtype, modules, tmp_path):
    rows, mapping = (ROWS[:3] * 20).astype(dtype), np.array([0, 1, 2, 2, 1, 0])
    arrays = {"embeddings": rows, "mapping": mapping, "weights": np.arange(1.0, 7.0)}
    config = {"model_type": "model2vec", "normalize": True, "max_length": 2}
    loaded = StaticEncoder.load(published(tmp_path, arrays, modules=modules, config=config))
    expected = unit(means(TEXTS, rows[mapping] * arrays["weights"][:, None]))
    assert_allclose(loaded.encode(TEXTS), expected, 0, 1e-6)


@pytest.mark.parametrize("place", ["", "0_StaticEmbedding"])
def test_sentence_transformers_folder(place, tmp_path):
    path = published(tmp_path, {"embedding.weight": ROWS}, place)
    assert_allclose(StaticEncoder.load(path).encode(TEXTS), means(TEXTS, unknown=[0]), 0, 1e-6)
    prompts = {"query": "the ", "document": ""}
    config = {"prompts": prompts, "default_prompt_name": "query", "truncate_dim": 3}
    files = {"modules": [STATIC, NORMALIZE], "config_sentence_transformers": config}
    loaded = StaticEncoder.load(published(path, {"embedding.weight": ROWS}, place, **files))
    expected = means([f"the {text}" for text in TEXTS], ROWS[:, :3], [0])
    assert_allclose(loaded.encode(TEXTS), unit(expected), 0, 1e-6)
    assert loaded.prompts == {"query": "the "}


@pytest.mark.parametrize(
    ("arrays", "modules", "message"),
    [
        ({"embeddings": ROWS[:5]}, [STATIC], r"6 tokens, .* shape \(5, 4\)"),
        ({"embeddings": ROWS * np.nan}, [STATIC], "NaN"),
        ({"embeddings": ROWS, "mapping": np.arange(1, 7)}, [STATIC], "cannot read the model"),
        ({"embeddings": ROWS, "weights": np.ones(5)}, [STATIC], "cannot read the model"),
        ({"embeddings.indices": np.arange(3)}, [STATIC], "sparse"),
        ({"other": ROWS}, [STATIC], "cannot read the model"),
        ({"embeddings": ROWS}, [STATIC, "models.Dense"], "module Dense"),
        ({"embeddings": ROWS}, ["models.Transformer"], "not a static model"),
    ],
)
def test_a_folder_that_would_give_wrong_vectors_is_refused(arrays, modules, message, tmp_path):
    with pytest.raises(BadValue, match=message):
        StaticEncoder.load(published(tmp_path, arrays, modules=modules))


@pytest.mark.parametrize("name", ["model.safetensors", "tokenizer.json", "modules.json"])
def test_a_cut_or_missing_file_is_refused(name, tmp_path):
    file = published(tmp_path, {"embeddings": ROWS}) / name
    file.write_bytes(file.read_bytes()[:-9])
    with pytest.raises(BadValue, match="cannot read the model"):
        StaticEncoder.load(tmp_path)
    file.unlink()
    with pytest.raises(BadValue, match=r"has no|not a static"):
        StaticEncoder.load(tmp_path)


def test_bad_arguments(encoder, tmp_path):
    with pytest.raises(BadValue, match="pooling"):
        encoder.encode("a", pooling="cls")
    with pytest.raises(BadType, match="text number 2"):
        encoder.encode(["a", None])
    with pytest.raises(BadValue, match="max_length"):
        encoder.set_params(max_length=0)
    for name in ("absent", "absent.wordvec"):
        with pytest.raises(MissingFile):
            StaticEncoder.load(tmp_path / name)
    encoder.save(tmp_path / "saved")
    with pytest.raises(BadValue, match=r"static model; use StaticEncoder\.load"):
        Encoder(tmp_path / "saved")
    with pytest.raises(BadValue, match="no revisions"):
        StaticEncoder.load(tmp_path / "saved", revision="v2")


def test_a_saved_folder_keeps_every_setting_and_is_versioned(encoder, tmp_path, monkeypatch):
    settings = {"normalize": True, "skip_unknown": False, "prompt": "the ", "max_length": 9}
    settings |= {"prompts": {"query": "boat "}, "column": "text"}
    encoder.set_params(**settings).save(path := tmp_path / "model-0.5M")
    loaded = StaticEncoder.load(path, verify=True)
    assert loaded.get_params().items() >= settings.items()
    assert_array_equal(loaded.encode(TEXTS), encoder.encode(TEXTS))
    monkeypatch.setitem(VERSIONS, "static-encoder", 0)
    with pytest.raises(BadValue, match="upgrade wordvec"):
        StaticEncoder.load(path)


def test_the_folder_of_each_version_opens(stored):
    found = StaticEncoder.load(stored / "static-v1", verify=True).encode(TEXTS)
    assert_allclose(found, unit(means(TEXTS)), 0, 1e-6)


def test_save_replaces_only_its_own_model(encoder, tmp_path):
    (own := tmp_path / "own").mkdir()
    encoder.save(own)
    (own / "README.md").write_text("mine")
    mapped = StaticEncoder.load(own)
    StaticEncoder(-ROWS, tokenizer()).save(own)
    assert_allclose(StaticEncoder.load(own).encode(TEXTS), -mapped.encode(TEXTS))
    assert (own / "README.md").read_text() == "mine"

    published(tmp_path / "theirs", {"embeddings": ROWS})
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "config.json").write_text("mine")
    before = contents(tmp_path)
    for name in ("theirs", "notes", "own/README.md", "notes/config.json", "no/parent"):
        with pytest.raises((FileProblem, BadValue)):
            encoder.save(tmp_path / name)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("name", ["earlier", "new"])
def test_a_failed_save_changes_nothing(name, encoder, tmp_path, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    encoder.save(tmp_path / "earlier")
    before = contents(tmp_path)
    monkeypatch.setattr(container, "save_file", full)
    with pytest.raises(FileProblem, match="No space"):
        encoder.set_params(normalize=True).save(tmp_path / name)
    assert contents(tmp_path) == before


def test_in_a_pipeline_and_a_pickle_that_outlives_the_folder(encoder, tmp_path):
    encoder.save(tmp_path / "model")
    pipeline = make_pipeline(StaticEncoder.load(tmp_path / "model"), LogisticRegression(C=1e4))
    texts, labels = ["river", "boat", "money", "bank"] * 2, [0, 0, 1, 1] * 2
    grid = {"staticencoder__normalize": [True]}
    best = GridSearchCV(pipeline, grid, cv=[(range(4), range(4, 8))]).fit(texts, labels)
    pickled = pickle.dumps(best.best_estimator_)
    shutil.rmtree(tmp_path / "model")
    assert list(pickle.loads(pickled).predict(texts)) == labels
    assert_allclose(pickle.loads(pickled)[0].transform(TEXTS), unit(means(TEXTS)), 0, 1e-6)
    assert pipeline[0].get_params()["normalize"] is False


@pytest.mark.parametrize("name", ["theirs", "own", "own.wordvec"])
def test_embed(name, encoder, cli, tmp_path):
    model, out = tmp_path / name, tmp_path / "out.npy"
    published(model, {"embeddings": ROWS}) if name == "theirs" else encoder.save(model)
    result = cli("embed", model, "-o", out, "--normalize", input="\n".join(TEXTS) + "\n")
    assert (result.exit_code, result.output) == (0, "")
    assert_allclose(np.load(out), unit(means(TEXTS)), 0, 1e-6)
    assert "leave out --int8" in cli("embed", model, "-o", out, "--int8", input="a").stderr


@pytest.mark.slow
def test_no_network_library_is_imported(stored):
    code = "import sys, wordvec; wordvec.StaticEncoder.load(sys.argv[1]).encode('a')"
    command = [sys.executable, "-c", f"{code}; print(*sys.modules)", stored / "static-v1"]
    loaded = subprocess.check_output(command, text=True).split()
    assert "tokenizers" in loaded
    assert not {"torch", "transformers", "onnxruntime"} & set(loaded)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*were cut")
@pytest.mark.parametrize("settings", [{}, {"normalize": True}, {"max_length": 2}])
def test_model2vec_opens_what_is_saved_and_the_reverse(settings, encoder, tmp_path):
    from model2vec import StaticModel

    encoder.set_params(**settings).save(path := tmp_path / "model")
    theirs = StaticModel.from_pretrained(path)
    texts = ["the the boat", "money", "the x boat", "x", ""]  # it would cut longer words short
    assert_allclose(theirs.encode(texts), encoder.encode(texts), 0, 1e-6)
    smaller = StaticModel.from_pretrained(path, quantize_to="int8", dimensionality=3)
    smaller.save_pretrained(tmp_path / "smaller")
    ours = StaticEncoder.load(tmp_path / "smaller", **settings)
    assert_allclose(ours.encode(texts), smaller.encode(texts), 1e-5, 1e-5)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*were cut")
@pytest.mark.parametrize("settings", [{}, {"normalize": True, "prompt": "the "}, {"max_length": 2}])
def test_sentence_transformers_opens_what_is_saved_and_the_reverse(settings, encoder, tmp_path):
    from sentence_transformers import SentenceTransformer

    encoder.set_params(**settings).save(path := tmp_path / "model")
    theirs = SentenceTransformer(str(path), device="cpu")
    assert_allclose(theirs.encode(KNOWN), encoder.encode(KNOWN), 0, 1e-6)
    theirs.save(str(tmp_path / "theirs"), create_model_card=False)
    ours = StaticEncoder.load(tmp_path / "theirs", max_length=settings.get("max_length"))
    assert_allclose(ours.encode(TEXTS), theirs.encode(TEXTS), 0, 1e-6)
