"""The `word2vec` command on the fast kernels."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from wordvec.cli.classic.word2vec import main
from wordvec.cli.classic.word2vec.classes import cluster
from wordvec.cli.classic.word2vec.command import DEFAULTS, parse

TOPICS = [[f"{topic}{number}" for number in range(8)] for topic in "abc"]
RUN = "-train text -output out"


@pytest.fixture(autouse=True)
def text(tmp_path, monkeypatch):
    """900 lines of 10 words, each line from one topic."""
    monkeypatch.chdir(tmp_path)
    picks = np.random.default_rng(0).integers(8, size=(900, 10)).tolist()
    lines = [" ".join(TOPICS[n % 3][pick] for pick in line) + "\n" for n, line in enumerate(picks)]
    Path("text").write_text("".join(lines), newline="\n")
    return Path("text").read_bytes()


def run(flags):
    main(f"{flags} {RUN} -size 16 -sample 0 -threads 1".split())
    return Path("out").read_bytes()


def vectors(flags):
    rows = [line.split(b" ") for line in run(flags).splitlines()[1:]]
    return {row[0].decode(): np.array(row[1:-1], float) for row in rows}


def refusal(flags, capsys):
    before = set(Path().iterdir())
    with pytest.raises(SystemExit) as stop:
        main(flags.split())
    said = capsys.readouterr()
    assert stop.value.code == 1
    assert re.fullmatch(r"word2vec: error: .*\n", said.err)
    assert set(Path().iterdir()) == before
    return said


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize(
    "flags",
    [
        "",
        "-hs 1 -negative 0",
        "-cbow 0",
        "-cbow 0 -hs 1",
        "-cbow 0 -shared-negatives 1",
        "-cbow 0 -batched 1",
        "-deterministic 1",
        "-deterministic 1 -cbow 0 -hs 1",
    ],
)
def test_every_mode_tells_the_topics_apart(flags, threads):
    found = vectors(f"{flags} -threads {threads}")
    rows = np.array([found[word] for topic in TOPICS for word in topic])
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    same = np.kron(np.eye(3), np.ones((8, 8))) > 0
    assert (rows @ rows.T)[same].min() > (rows @ rows.T)[~same].max() + 0.2


def test_defaults_are_the_originals():
    given, model = parse(["-train", "text"])
    assert (model.vector_size, model.window, model.sample, model.negative) == (100, 5, 1e-3, 5)
    assert (model.sg, model.hs, given["-binary"], given["-classes"]) == (0, 0, 0, 0)
    assert (model.alpha, model.epochs, model.min_count, given["-debug"]) == (0.05, 5, 5, 2)
    assert parse(["-train", "text", "-cbow", "0"])[1].alpha == 0.025


@pytest.mark.parametrize(
    "flag",
    ["-seed 2", "-iter 2", "-alpha 0.01", "-window 2", "-negative 2", "-sample 0.01", "-hs 1"],
)
def test_a_run_repeats_and_each_flag_changes_it(flag):
    assert run(flag) == run(flag) != run("")


def test_deterministic_gives_one_file_on_any_threads(capsys):
    assert run("-deterministic 1 -threads 4") == run("-deterministic 1") != run("")
    assert "drop -deterministic" in refusal(f"{RUN} -exact 1 -deterministic 1", capsys).err


def test_text_and_binary_hold_the_same_vectors():
    written, binary = run(""), run("-binary 1")
    assert re.fullmatch(rb"25 16\n</s> (-?\d\.\d{6} ){16}\n(\w\d (-?\d+\.\d{6} ){16}\n)+", written)
    rows = re.findall(rb"(\S+) (.{64})\n", binary.removeprefix(b"25 16\n"), re.DOTALL)
    for (word, row), (key, expected) in zip(rows, vectors("").items(), strict=True):
        assert word.decode() == key
        np.testing.assert_allclose(np.frombuffer(row, "<f4"), expected, atol=5.1e-7)


def test_stdout_has_the_originals_lines(capsys):
    start = "Starting training using file text\n"
    sizes = "Vocab size: 25\nWords in train file: 9900\n"
    for debug, expected in [(0, start), (1, start + sizes)]:
        run(f"-debug {debug}")
        assert capsys.readouterr() == (expected, "")
    run("")
    progress = capsys.readouterr().out.removeprefix(start + sizes)
    line = r"\rAlpha: 0\.\d{6}  Progress: \d+\.\d\d%  Words/thread/sec: \d+\.\d\dk  "
    assert re.fullmatch(f"({line})+", progress)
    assert "\rAlpha: 0.000005  Progress: 100.00%" in progress


def test_without_output_it_stops_after_the_vocabulary(capsys):
    Path("text").write_bytes(b"a b c\n" * 500_000)
    main(["-train", "text", "-save-vocab", "vocab"])
    said = capsys.readouterr().out
    assert said.endswith("\n1M\r2M\rVocab size: 4\nWords in train file: 2000000\n")
    assert Path("vocab").read_text() == "</s> 500000\na 500000\nb 500000\nc 500000\n"


def test_the_vocabulary_is_the_originals(data):
    main(["-train", str(data / "golden" / "corpus.txt"), "-save-vocab", "vocab"])
    assert Path("vocab").read_bytes() == (data / "golden" / "word2vec-vocab.txt").read_bytes()


def test_bytes_pass_through_and_no_word_is_cut_or_lost():
    long = "中".encode() * 40
    Path("text").write_bytes(b"caf\xe9 a\rb\r\n\n%s </s>\tab \0x last" % long)
    written = run("-min-count 1 -save-vocab vocab")
    assert Path("vocab").read_bytes() == b"</s> 3\nab 2\ncaf\xe9 1\n%s 1\n 1\nlast 1\n" % long
    assert run("-min-count 1 -read-vocab vocab") == written


def test_a_short_line_without_an_end_is_trained(text):
    Path("text").write_bytes(text.replace(b"\n", b" ")[:1500])
    assert np.linalg.norm(vectors("-iter 20")["a1"]) > 0.5  # it starts under 0.25


def test_line_ends_of_every_spelling_give_one_result(text):
    expected = run("")
    for spelling in (b"\r\n", b" </s> ", b" \n\n"):
        Path("text").write_bytes(text.replace(b"\n", spelling))
        assert run("") == expected


def test_a_piped_text_is_trained_without_heavy_imports(text):
    expected = run("")
    flags = ["-train", "-", "-output", "out", "-size", "16", "-sample", "0", "-threads", "1"]
    command = [sys.executable, "-X", "importtime", "-m", "wordvec.cli.classic.word2vec", *flags]
    Path("out").unlink()
    imports = subprocess.run(command, input=text, capture_output=True, check=True).stderr.decode()
    assert Path("out").read_bytes() == expected
    assert not re.search(r"\| +(click|scipy)$", imports, re.MULTILINE)


@pytest.mark.parametrize(
    "listing",
    [
        b"</s> 0\nb1 7\nnew 9\na1 7\nc1 4\n",
        b"\xef\xbb\xbf</s> 0\r\nb1\t7\r\n\r\nnew  9 \r\na1 7\r\nc1 4",
        b"b1 7\nnew 9\na1 7\nc1 4\n",
        b"b1 7\nnew 9\n</s> 0\na1 7\nc1 4\n",
    ],
)
def test_a_listed_vocabulary_is_sorted_and_cut(listing):
    Path("vocab").write_bytes(listing)
    assert list(vectors("-read-vocab vocab -save-vocab vocab")) == ["</s>", "new", "b1", "a1"]
    assert Path("vocab").read_text() == "</s> 0\nnew 9\nb1 7\na1 7\n"


@pytest.mark.parametrize(
    ("listing", "message"),
    [
        (b"", "add up to at least 1"),
        (b"a1 9\na2\n", "line 2"),
        (b"a1 -9\n", "line 1"),
        (b"a1 9\na1 8\n", "listed twice"),
        (b"a1 " + b"9" * 30, "up to 12 digits"),
        (b"a1 999999999999\na2 1\n", "under 10^12"),
        (b"a1 1\n", "lower -min-count"),
        (b"other 9\n", "no word of the vocabulary occurs"),
    ],
)
def test_a_bad_vocabulary_is_refused(listing, message, capsys):
    Path("vocab").write_bytes(listing)
    assert message in refusal(f"{RUN} -read-vocab vocab", capsys).err


def test_classes_follow_the_topics():
    classes = dict(line.split() for line in run("-classes 6 -binary 1").decode().splitlines())
    assert next(iter(classes)) == "</s>"
    used = [{classes[word] for word in topic} for topic in TOPICS]
    assert sum(map(len, used)) == len(set.union(*used))
    assert set(classes.values()) <= set("012345")


@pytest.mark.parametrize("exactly", [False, True])
def test_ties_go_to_the_lowest_class_and_an_empty_one_stays_empty(exactly):
    rows = np.float32([[1, 0], [0, 1], [2, 0], [0, 0], [-1, 0]])
    assert cluster(rows, 10**12, exactly).tolist() == [0, 1, 0, 0, 4]


@pytest.mark.parametrize(
    "flags",
    [
        *("-size 0", "-size abc", "-size 99999999999", "-window 0", "-iter 0", "-threads 0"),
        *("-classes -1", "-alpha 0", "-alpha nan", "-seed -1", "-negative 0", "-negative 99999999"),
        *("-shared-negatives 1", "-threads 2 -exact 1", "-seed 1 -exact 1"),
        *("-shared-negatives 1 -cbow 0 -exact 1", "-batched 1", "-batched 1 -cbow 0 -exact 1"),
        "-batched 1 -cbow 0 -shared-negatives 1",
    ],
)
def test_bad_values_are_refused_before_any_work(flags, capsys):
    said = refusal(f"{RUN} -save-vocab vocab {flags}", capsys)
    assert flags.split()[0] in said.err
    assert not said.out


@pytest.mark.parametrize(
    "flags", ["-output no/out", "-save-vocab no/v", "-output .", "-output text", "-save-vocab out"]
)
def test_bad_outputs_are_refused_before_any_work(flags, capsys):
    said = refusal(f"{flags} {RUN}", capsys)
    assert flags.split()[1] in said.err
    assert not said.out


@pytest.mark.parametrize("exact", [0, 1])
@pytest.mark.parametrize(
    ("content", "message"), [(b"", "no words"), (b"\n\n", "no words"), (b"a b", "-min-count")]
)
def test_too_little_text_is_refused(content, message, exact, capsys):
    Path("text").write_bytes(content)
    assert message in refusal(f"{RUN} -save-vocab vocab -exact {exact}", capsys).err


def test_a_tilde_is_the_shells_business(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "absent"))
    Path("~").mkdir()
    Path("text").rename("~/text")
    main(f"-train ~/text -output ~/out {RUN}".split())
    assert Path("~/out").exists()


def test_missing_files_get_the_originals_lines(capsys):
    said = refusal(f"-train no {RUN}", capsys)
    assert said.out == "Starting training using file no\nERROR: training data file not found!\n"
    assert refusal(f"{RUN} -read-vocab no", capsys).out.endswith("Vocabulary file not found\n")
    assert "-train FILE" in refusal("-output out", capsys).err


def test_too_little_memory_is_refused(capsys, monkeypatch):
    monkeypatch.setattr("wordvec.base.machine.usable_memory", lambda: 10_000)
    assert refusal(RUN, capsys).out.endswith("Memory allocation failed\n")


@pytest.mark.parametrize("exact", [0, 1])
def test_divergence_leaves_the_earlier_file(exact, capsys):
    Path("out").write_text("earlier")
    assert "diverged" in refusal(f"{RUN} -alpha 1e30 -sample 0 -exact {exact}", capsys).err
    assert Path("out").read_text() == "earlier"


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_is_an_error(capsys):
    assert "No space left" in refusal(f"-output /dev/full {RUN}", capsys).err


def test_an_unknown_flag_warns_and_the_first_value_wins(capsys):
    assert run("-windw 3 -size 4 -size 8").startswith(b"25 4\n")
    assert "warning: ignoring the unknown argument '-windw 3'" in capsys.readouterr().err


@pytest.mark.parametrize("argv", [[], ["--help"]])
def test_usage_lists_every_flag(argv, capsys):
    with pytest.raises(SystemExit) as stop:
        main(argv)
    assert stop.value.code == 0
    assert set(re.findall(r"^  (-\S+)", capsys.readouterr().out, re.MULTILINE)) == set(DEFAULTS)


def test_a_flag_without_a_value(capsys):
    with pytest.raises(SystemExit) as stop:
        main(["-train", "text", "-size"])
    assert (stop.value.code, capsys.readouterr().out) == (1, "Argument missing for -size\n")


def test_text_that_the_original_garbles_is_warned_of(text, capsys):
    for content, message in [
        (text.replace(b"\n", b"\r"), "the lines of text end in CR alone"),
        (text.replace(b"\n", b"\r") + b"\n", "the lines of text end in CR alone"),
        (text.decode().encode("utf-16"), "text is in UTF-16"),
    ]:
        Path("text").write_bytes(content)
        run("-iter 1")
        assert re.fullmatch(f"word2vec: warning: {message}.*\n", capsys.readouterr().err)
    for content in [text.replace(b"\n", b"\r\n"), text.replace(b"\n", b" ") + b"\r\n"]:
        Path("text").write_bytes(content)
        run("-iter 1")
        assert not capsys.readouterr().err
