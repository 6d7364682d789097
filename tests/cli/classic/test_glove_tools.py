import io
import os
import re
import shutil
import subprocess
import sys
import tracemalloc
from collections import Counter
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from wordvec import KeyedVectors
from wordvec.cli.classic import shuffle
from wordvec.cli.classic.glove_pipeline import RECORD

TOOLS = ["vocab_count", "cooccur", "shuffle", "glove"]
TEXT = b"ice is solid\nsteam is gas\nice is cold and steam is hot\n" * 3
TRAIN = "-vector-size 4 -iter 2 -seed 1 "


@pytest.fixture
def run(tmp_path, monkeypatch, capsysbinary):
    monkeypatch.chdir(tmp_path)

    def run(tool, arguments="", stdin=b"", code=0):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(stdin))))
        status = 0
        try:
            import_module(f"wordvec.cli.classic.{tool}").main(arguments.split())
        except SystemExit as exit:
            status = exit.code
        out, err = capsysbinary.readouterr()
        assert status == code, err
        return SimpleNamespace(out=out, err=err.decode())

    return run


@pytest.fixture
def counted(run):
    """The folder holds glove's two inputs, under their default names."""
    Path("vocab.txt").write_bytes(run("vocab_count", "", TEXT).out)
    Path("cooccurrence.shuf.bin").write_bytes(run("cooccur", "-window-size 3", TEXT).out)


def records(*rows):
    return np.array(list(rows), RECORD).tobytes()


def files():
    return {path.name for path in Path().iterdir()} - {"vocab.txt", "cooccurrence.shuf.bin"}


def test_counts_equal_the_originals(run, data):
    text = (data / "golden/corpus.txt").read_bytes()
    vocabulary = run("vocab_count", "-min-count 10", text).out
    assert vocabulary == (data / "golden/glove-vocab.txt").read_bytes()
    Path("vocab.txt").write_bytes(vocabulary)
    found = np.frombuffer(run("cooccur", "-window-size 5 -max-product 1000", text).out, RECORD)
    expected = np.fromfile(data / "golden/cooccur.bin", RECORD)
    assert np.array_equal(found[["word", "context"]], expected[["word", "context"]])
    # With this -max-product the original sums some cells in two parts.
    np.testing.assert_allclose(found["value"], expected["value"], rtol=1e-15)


def test_training_equals_the_original(run, data):
    golden = data / "golden"
    shutil.copyfile(golden / "glove-vocab.txt", "vocab.txt")
    shutil.copyfile(golden / "cooccur.shuf.bin", "cooccurrence.shuf.bin")
    flags = "-vector-size 10 -iter 5 -x-max 10 -seed 1 -binary 2"
    costs = (golden / "glove-cost.txt").read_text().splitlines()
    assert re.findall("iter: .*", run("glove", f"{flags} -exact 1").err) == costs
    assert abs(np.fromfile("vectors.bin") - np.fromfile(golden / "glove.bin")).max() < 1e-9
    assert Path("vectors.txt").read_bytes() == (golden / "glove.txt").read_bytes()
    fast = map(float, re.findall("cost: (.*)", run("glove", flags).err))
    assert list(fast) == pytest.approx([float(line.split()[-1]) for line in costs], rel=0.03)


@pytest.mark.posix
def test_the_pipeline_runs_through_shims_and_pipes(tmp_path):
    (tmp_path / "text").write_bytes(TEXT)
    script = f"""set -e; '{sys.executable}' -m wordvec shims build
        build/vocab_count < text > vocab.txt
        cat text | build/cooccur -memory 4.0 | build/shuffle -memory 4.0 > cooccurrence.shuf.bin
        build/glove {TRAIN}"""
    subprocess.run(script, shell=True, cwd=tmp_path, check=True, capture_output=True)
    assert KeyedVectors.load(tmp_path / "vectors.txt").vectors.shape == (9, 4)


def test_ties_are_ordered_by_signed_bytes(run):
    text = "ab a aé é z z a\fb".encode() + b" \xff\r\n"
    words = run("vocab_count", "", text).out.split(b"\n")
    assert words == [
        b"z 2",
        "é 1".encode(),
        b"\xff 1",
        "aé 1".encode(),
        b"a 1",
        b"a\fb 1",
        b"ab 1",
        b"",
    ]


@pytest.mark.parametrize(
    ("flags", "out", "said"),
    [
        ("-max-vocab 1", b"is 12\n", "at size 1"),
        ("-max-vocab 4 -min-count 6", b"is 12\nice 6\nsteam 6\n", "at min count 6"),
        ("-min-count 99", b"", "size 0"),
    ],
)
def test_vocabularies_are_truncated(run, flags, out, said):
    result = run("vocab_count", flags, TEXT)
    assert result.out == out and said in result.err


def test_vocab_count_on_odd_text(run):
    assert run("vocab_count").out == run("shuffle").out == b""
    assert "<raw_unk>" in run("vocab_count", "", b"a <unk>", code=1).err
    result = run("vocab_count", "", b"a " + b"x" * 2000)
    assert result.out == b"a 1\n" and "warning" in result.err


@pytest.mark.parametrize(
    ("flags", "text", "expected"),
    [
        ("-verbose 0", b"a b", [(1, 2, 1), (2, 1, 1)]),
        ("-verbose 0", b"a\nb\n", []),
        ("-verbose 0", b"", []),
        ("-verbose 0", b"a a", [(1, 1, 2)]),
        ("-symmetric 0", b"b unknown a c\fd", [(1, 3, 1), (2, 1, 1), (2, 3, 0.5)]),
        ("-symmetric 0 -distance-weighting 0", b"a b b", [(1, 2, 2), (2, 2, 1)]),
    ],
)
def test_small_cooccurrences(run, flags, text, expected):
    Path("vocab.txt").write_bytes(b"a 3\nb 2\nc\fd 1")
    assert run("cooccur", flags, text).out == records(*expected)


def test_a_repeated_word_uses_up_an_id(run):
    Path("vocab.txt").write_bytes(b"a 3\na 2\nb 1\n")
    result = run("cooccur", "-symmetric 0", b"a b")
    assert result.out == records((1, 3, 1)) and "duplicate entry located: a." in result.err


def test_a_vocabulary_saved_by_an_editor(run, counted):
    run("glove", TRAIN + "-save-file clean")
    edited = Path("vocab.txt").read_bytes().replace(b" ", b"\t").replace(b"\n", b" \r\n\r\n")
    Path("vocab.txt").write_bytes(b"\xef\xbb\xbf" + edited.rstrip())
    run("glove", TRAIN)
    assert Path("vectors.txt").read_bytes() == Path("clean.txt").read_bytes()


@pytest.mark.parametrize("size", [1, 4096, 10_000, 10_001])
def test_shuffle_is_a_seeded_permutation(run, size):
    given = records(*((n, -n, n / 7) for n in range(10_000)))
    one, again, other = (
        run("shuffle", f"-array-size {size} -seed {seed}", given).out for seed in (1, 1, 2)
    )
    assert one == again != other
    found = np.frombuffer(one, RECORD)
    assert found[found["word"].argsort()].tobytes() == given
    assert abs(np.corrcoef(found["word"], np.arange(10_000))[0, 1]) < 0.04
    assert not files()


def test_dealing_out_chunks_is_uniform():
    random, seen = np.random.default_rng(0), Counter()
    for _ in range(2400):
        chunks = np.append(random.permutation(3), 3)
        seen[tuple(np.concatenate(list(shuffle._batches(chunks, 3, random))))] += 1
    assert len(seen) == 24 and sum((n - 100) ** 2 / 100 for n in seen.values()) < 50


@pytest.mark.parametrize("model", range(4))
def test_text_layouts(run, counted, model):
    run("glove", TRAIN + f"-binary 2 -model {model} -write-header 1")
    values = np.fromfile("vectors.bin").reshape(2, 8, 5)
    words, contexts = np.concatenate([values, values.mean(axis=1, keepdims=True)], axis=1)
    u, v = words[:, :4], contexts[:, :4]
    expected = [np.hstack([words, contexts]), u, u + v, np.hstack([u, v])][model]
    header, *lines = (line.split(" ") for line in Path("vectors.txt").read_text().splitlines())
    assert tuple(map(int, header)) == expected.shape and lines[-1][0] == "<unk>"
    np.testing.assert_allclose(np.array([line[1:] for line in lines], float), expected, atol=6e-7)


def test_unk_in_the_vocabulary_is_an_ordinary_word(run, counted):
    Path("vocab.txt").write_text(Path("vocab.txt").read_text().replace("ice", "<unk>"))
    run("glove", TRAIN)
    words = [line.split()[0] for line in Path("vectors.txt").read_text().splitlines()]
    assert len(words) == 8 and words.count("<unk>") == 1 and words[1] == "<unk>"


@pytest.mark.parametrize("exact", [0, 1])
def test_checkpoints_resume_exactly(run, counted, exact):
    flags = f"-vector-size 4 -exact {exact} "
    run("glove", flags + "-iter 3 -binary 1 -gradsq-file g -checkpoint-every 2 -save-init-param 1")
    assert files() == {f"{a}{b}.bin" for a in ("vectors", "g") for b in ("", ".000", ".002")}
    flags += "-load-init-param 1 -init-param-file vectors.002.bin -load-init-gradsq 1 -seed 5 "
    run("glove", flags + "-init-gradsq-file g.002.bin -iter 1 -binary 1 -save-file again")
    assert Path("again.bin").read_bytes() == Path("vectors.bin").read_bytes()


def test_no_passes_save_the_start(run, counted):
    run("glove", "-iter 0 -vector-size 4 -save-gradsq 1 -save-init-param 1")
    assert Path("vectors.txt").read_bytes() == Path("vectors.000.txt").read_bytes()
    assert Path("gradsq.txt").read_text().splitlines()[0] == "is" + " 1.000000" * 10
    assert len(files()) == 6


@pytest.mark.parametrize("exact", [0, 1])
def test_unusable_records_are_skipped_with_one_warning(run, counted, exact):
    run("glove", TRAIN + f"-exact {exact} -save-file clean")
    with Path("cooccurrence.shuf.bin").open("ab") as file:
        file.write(records((0, 1, 1), (1, 1, 0), (1, 1, np.nan)))
    assert "skipping 3 of the records" in run("glove", TRAIN + f"-exact {exact}").err
    assert Path("vectors.txt").read_bytes() == Path("clean.txt").read_bytes()


@pytest.mark.parametrize(
    ("tool", "flags", "bad", "message"),
    [
        ("glove", "-input-file bad", records((1, 1, 1), (1, 9, 1)), "record 2 of bad has the id 9"),
        ("glove", "-input-file bad", records((1, 1, 1))[:-1], "has 15 bytes"),
        ("glove", "-input-file bad", b"", "has no records"),
        ("glove", "-input-file bad", records((0, 0, 0)), "every record"),
        ("glove", "-input-file absent", b"", "cannot read the co-occurrence file absent"),
        ("glove", "-vocab-file bad", b"ice\nis\n", "line 1 of bad"),
        ("glove", "-vocab-file bad", b"", "has no words"),
        ("glove", "-save-file absent/vectors", b"", "cannot write absent/vectors.txt"),
        ("glove", "-gradsq-file vectors", b"", "another output"),
        ("glove", "-save-file vocab", b"", "vocab.txt is also an input"),
        ("glove", "-load-init-param 1 -init-param-file bad", bytes(6520), "take 6,528"),
        ("glove", "-load-init-gradsq 1 -init-gradsq-file bad", bytes(6528), "0 or less"),
        ("glove", "-vector-size 0", b"", "-vector-size must be at least 1"),
        ("glove", "-threads 0", b"", "-threads must be at least 1"),
        ("glove", "-x-max 0", b"", "-x-max must be above 0"),
        ("glove", "-eta 1e30", b"", "diverged in pass 1, at a learning rate of 1e+30"),
        ("glove", "-eta 1e200 -exact 1", b"", "diverged in pass 1"),
        ("cooccur", "-window-size 0", b"", "-window-size must be at least 1"),
        ("cooccur", "-symmetric -1", b"", "-symmetric must be at least 0"),
        ("cooccur", "-overflow-file absent/x", b"", "temporary files in absent"),
        ("shuffle", "-seed 1", bytes(17), "has 17 bytes"),
        ("shuffle", "-memory 0", b"", "-memory must be above 0"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(run, counted, tool, flags, bad, message):
    Path("bad").write_bytes(bad)
    result = run(tool, flags, bad, code=1)
    assert message in result.err.splitlines()[-1] and "cost" not in result.err
    assert not result.out and files() == {"bad"}


@pytest.mark.parametrize("tool", TOOLS)
def test_help_and_missing_values(run, tool):
    assert f"Usage: {tool}".encode() in run(tool, "-h").out
    assert run(tool, "-verbose", code=1).out == b"No argument given for -verbose\n"
    assert (b"Usage" in run(tool).out) == (tool in ("cooccur", "glove"))


@pytest.mark.skipif(not os.access("/dev/full", os.W_OK), reason="needs /dev/full")
@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_full_disk_is_an_error(monkeypatch, unbuffered):
    monkeypatch.setenv("PYTHONUNBUFFERED", unbuffered)
    with Path("/dev/full").open("wb") as full:
        command = [sys.executable, "-m", "wordvec.cli.classic.shuffle"]
        done = subprocess.run(command, input=bytes(32), stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 1 and b"No space left" in done.stderr


@pytest.mark.parametrize(
    ("name", "flags"),
    [("vectors.002.txt", "-checkpoint-every 2"), ("vectors.000.bin", "-save-init-param 1")],
)
def test_a_checkpoint_does_not_replace_an_input(run, counted, name, flags):
    vocabulary = Path("vocab.txt").rename(name).read_bytes()
    assert "also an input" in run("glove", f"{TRAIN} -vocab-file {name} {flags}", code=1).err
    run("glove", f"{TRAIN} -vocab-file {name} -checkpoint-every 3")
    assert Path(name).read_bytes() == vocabulary


def test_shuffle_takes_memory_by_its_input(run):
    given = records(*((n, 1, 1.0) for n in range(20_000)))
    tracemalloc.start()
    try:
        out = run("shuffle", "-memory 4", given).out
        assert tracemalloc.get_traced_memory()[1] < 50 << 20
    finally:
        tracemalloc.stop()
    assert np.sort(np.frombuffer(out, RECORD)).tobytes() == given
