import random
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from wordvec.cli.classic.word2phrase import main


@pytest.fixture(autouse=True)
def _in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(text, *flags):
    Path("in").write_bytes(text)
    main(["-train", "in", "-output", "out", *flags])
    return Path("out").read_bytes()


def reference(text, min_count, threshold):
    lines = [line.split() for line in text.replace(b"\r", b"").split(b"\n")]
    words = [word for line in lines for word in line]
    pairs = [(a + b"_" + b)[:59] for a, b in zip([b"", *words], words, strict=False)]
    counts = {key: np.float32(n) for key, n in Counter(words + pairs).items() if n >= min_count}
    out = b""
    for line in lines:
        a = None
        for b in line:
            ab = counts.get((a + b"_" + b)[:59]) if a in counts and b in counts else None
            if ab and (ab - min_count) / counts[a] / counts[b] * len(words) > np.float32(threshold):
                out, a = out + b"_" + b, None
            else:
                out, a = out + b" " + b, b
        out += b"\n"
    return out[:-1]


def test_the_originals_bytes(data, capsys):
    text = (data / "golden" / "corpus.txt").read_bytes()
    assert run(text, "-threshold", "50") == (data / "golden" / "phrases.txt").read_bytes()
    assert capsys.readouterr().out == (
        "Starting training using file in\n"
        "\nVocab size (unigrams + bigrams): 1441\nWords in train file: 30096\n"
    )


@pytest.mark.parametrize("seed", range(6))
def test_awkward_text(seed):
    rng = random.Random(seed)
    tokens = [b"a", b"b", b"a_b", b"_a", b"\xff", b"\n", b"\r\n", b"</s>", b"c\rd"]
    tokens += [b"x" * 29, b"x" * 30, b"x" * 29 + b"y", b"x" * 58]
    text = b" ".join(rng.choices(tokens, k=600))
    joined = run(text, "-threshold", "0.7", "-min-count", str(1 + seed % 3))
    assert joined == reference(text, 1 + seed % 3, 0.7) != reference(text, 1, 1e9)


def test_long_and_last_words_are_kept():
    assert run(b"x" * 5000 + b" last") == b" " + b"x" * 5000 + b" last"


def test_progress_lines(capsys):
    run(b"a b\n" * 500_000)
    out = capsys.readouterr().out
    assert "Words processed: 1M     Vocab size: 0K  \r\nVocab size" in out
    assert out.endswith("Words written: 1M\r")
    run(b"a b\n", "-debug", "0")
    assert capsys.readouterr().out == "Starting training using file in\n"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-train in", "-output is missing"),
        ("-train absent -output out", "ERROR: training data file not found!\n"),
        ("-train empty -output out", "holds no words"),
        ("-train in -output ./in", "also an input"),
        ("-train in -output absent/out", "cannot write"),
        ("-train in -output out -min-count 0", "-min-count"),
        ("-train in -output out -threshold abc", "needs a number"),
        ("-train in -output", "Argument missing for -output\n"),
    ],
)
def test_refusals(capsys, flags, message):
    Path("in").write_text("a b")
    Path("empty").touch()
    with pytest.raises(SystemExit, match="1"):
        main(flags.split())
    assert message in "".join(capsys.readouterr())
    assert not Path("out").exists()
