import json
import sys

import pytest
from click.testing import CliRunner

from bench import Case, Contender, Context, Run, Step, Trial, program, python, runner, tables
from bench.__main__ import main
from bench.suites import word2vec as suite
from bench.suites._topics import write_topics
from wordvec import WordvecError


def scripted(name, seconds, turns, peer=False):
    def run(trial):
        turns.append((name, trial.seed))
        return Run(seconds[trial.seed - 1], figures={"Analogy, %": 10 * trial.seed})

    return Contender(name, run, peer)


def run_case(folder, contenders, repeats=3, peer_repeats=1):
    case = Case("A *case*", contenders, work=100)
    return runner.run_case("a/b", lambda context: case, Context(folder), repeats, peer_repeats)


def test_programs_take_turns_and_ratios_are_of_medians(tmp_path):
    turns = []
    contenders = [scripted("wordvec", [9, 1, 2], turns), scripted("slow", [10, 30], turns, True)]
    ours, slow = run_case(tmp_path, contenders, peer_repeats=2)["contenders"]
    assert turns == [("wordvec", 1), ("slow", 1), ("wordvec", 2), ("slow", 2), ("wordvec", 3)]
    assert (ours["seconds"], ours["fastest"], ours["slowest"], ours["rate"]) == (2, 1, 9, 50)
    assert ours["figures"] == {"Analogy, %": 20}
    assert slow["ratios"] == {"wordvec": 10}


def test_the_report_names_losses_and_failures(tmp_path):
    broken = program("broken", lambda trial: python("exit('no | luck')"), peer=True)
    absent = program("absent", lambda trial: [tmp_path / "nothing"], peer=True)
    contenders = [scripted("wordvec", [4], []), broken, absent, scripted("quick", [2], [], True)]
    report = tables.report([run_case(tmp_path, contenders, repeats=1)])
    assert r"A \*case\*: quick is 2.00 times as fast as wordvec." in report
    assert r"exited with 1: no \| luck" in report
    assert "absent failed" in report


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells mapped files apart")
def test_memory_is_counted_without_and_with_mapped_files(tmp_path):
    code = """if True:
        import mmap, sys, time
        mapped = mmap.mmap(0, 0, access=mmap.ACCESS_READ)
        own = b"x" * 40_000_000
        print(mapped.find(b"y"))
        time.sleep(0.5)
    """
    (tmp_path / "in").write_bytes(b"x" * 50_000_000)
    steps = [Step(python(code), stdin="in", stdout="out", label="Search")]
    run = program("steps", lambda trial: steps).run(Trial(1, tmp_path))
    assert 40e6 < run.memory < 80e6
    assert run.mapped_memory > run.memory + 50e6
    assert run.figures == {"Search, s": run.seconds}
    assert (tmp_path / "out").read_text() == "-1\n"


def test_a_part_of_the_corpus_ends_with_a_whole_word(tmp_path):
    (tmp_path / "text").write_text("one two three four")
    context = Context(tmp_path, tmp_path / "text")
    assert context.head(10).read_text() == "one two\n"
    assert context.head(13).read_text() == "one two three\n"
    assert context.head(18) == context.corpus
    assert context.words == 4


def test_generated_text_has_the_stated_vocabulary(tmp_path):
    write_topics(tmp_path / "text", 1000, 5000)
    words = (tmp_path / "text").read_text().split()
    assert (len(words), len(set(words))) == (5000, 1000)


def test_every_case_is_built_and_starts_with_wordvec(tmp_path):
    (tmp_path / "text").write_text("one two three\n")
    context = Context(tmp_path, tmp_path / "text", quick=True)
    for make in suite.CASES.values():
        names = [contender.name for contender in make(context).contenders]
        assert names[0].startswith("wordvec")
        assert len(set(names)) == len(names)


def test_an_earlier_release_runs_from_its_own_folder(tmp_path):
    (tmp_path / "wordvec").mkdir()
    (tmp_path / "wordvec" / "__init__.py").write_text("raise SystemExit('the earlier one')")
    (tmp_path / "text").write_text("one two three\n")
    context = Context(tmp_path, tmp_path / "text", peer_paths={"released": tmp_path})
    (released,) = suite.Race(context, suite.SKIPGRAM).released()
    (tmp_path / "trial").mkdir()
    with pytest.raises(WordvecError, match="the earlier one"):
        released.run(Trial(1, tmp_path / "trial"))


def test_the_command_writes_json_tables_and_a_chart(tmp_path, data):
    inputs = ["--corpus", data / "golden" / "corpus.txt", "--eval-dir", data / "eval"]
    arguments = ["word2vec/cbow-negative", "--quick", "--without", "gensim", "-o", tmp_path]
    result = CliRunner().invoke(main, list(map(str, inputs + arguments)))
    assert result.exit_code == 0, result.output
    (ours,) = json.loads((tmp_path / "word2vec.cbow-negative.json").read_text())["contenders"]
    assert ours["rate"] == pytest.approx(30_000 / ours["seconds"], rel=0.01)
    assert list(ours["figures"]) == ["Analogy, %", "WordSim-353", "SimLex-999"]
    assert "Skipped: released, original, gensim." in (tmp_path / "results.md").read_text()
    assert (tmp_path / "chart.png").read_bytes().startswith(b"\x89PNG")
    assert "<svg" in (tmp_path / "chart.svg").read_text()
    assert "wordvec: CBOW" in (tmp_path / "accuracy.svg").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["nothing"], "no suite or case matches"), (["word2vec", "--peer", "x=y"], "NAME is one of")],
)
def test_bad_arguments_are_refused(arguments, message):
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code != 0
    assert message in result.output
