import gzip

import pytest

from wordvec import WordvecError, WordvecWarning
from wordvec.evaluate import testsets
from wordvec.evaluate.testsets import read_pairs, read_questions

CLEAN = "cat\tdog\t7.5\ncar\tcafé\t1\nsun\tmoon\t-0.25\n"
PAIRS = [("cat", "dog", 7.5), ("car", "café", 1), ("sun", "moon", -0.25)]
QUESTIONS = ": one\na b c d\n: two\ne f g é\n"


@pytest.fixture
def saved(tmp_path):
    def save(content, name="set.txt"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace("\t", ","),
        CLEAN.replace("\t", ", "),
        CLEAN.replace("\t", "  "),
        CLEAN.replace(".", ","),
        CLEAN.replace("\t", ";").replace(".", ","),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("7.5", "７．５"),
        CLEAN.replace("\n", "\t\t\n\t\t\n"),
        "\ufeff" + CLEAN.replace("\n", "\r\n").rstrip(),
        "# a comment\nWord 1\tWord 2\tHuman (mean)\n" + CLEAN,
        "Similarity ratings 2024\n\nword1,word2,score\n" + CLEAN.replace("\t", ","),
        '"cat","dog","7,5"\n"car","café","1"\n"sun","moon","-0,25"\n',
        ",a,b,score\n0,cat,dog,7.5\n1,car,café,1\n2,sun,moon,-0.25\n",
        "cat\tdog\tN\t7.5\ncar\tcafé\tN\t1\nsun\tmoon\tN\t-0.25\n",
    ],
)
def test_pairs_as_people_save_them(saved, text):
    assert read_pairs(saved(text)) == PAIRS


@pytest.mark.parametrize(
    "text",
    [
        QUESTIONS,
        "\ufeff" + QUESTIONS.replace("\n", " \r\n\r\n"),
        QUESTIONS.replace(" ", "\t"),
        QUESTIONS.replace(" ", "\xa0"),
        "# a comment of\n" + QUESTIONS.replace(": ", ":").rstrip(),
    ],
)
def test_questions_as_people_save_them(saved, text):
    assert read_questions(saved(text)) == [("one", [list("abcd")]), ("two", [list("efgé")])]


def test_compressed_and_other_encodings(saved):
    assert read_pairs(saved(gzip.compress(CLEAN.encode()), "set.gz")) == PAIRS
    path = saved(CLEAN.encode("utf-16"))
    assert read_pairs(path, "utf-16") == PAIRS
    with pytest.raises(WordvecError, match="encoding="):
        read_pairs(path)


def test_lines_left_out_are_counted(saved):
    with pytest.warns(WordvecWarning, match="left out 1 .* line 4"):
        assert read_pairs(saved(CLEAN + "hot\tcold\tn/a\n")) == PAIRS
    with pytest.warns(WordvecWarning, match="left out 1 .* line 5"):
        read_questions(saved(QUESTIONS + "a b c\n"))


@pytest.mark.parametrize("top", ["hot\tcold\tNaN\n", "a\tb\tscore\nhot\tcold\tabout 3\n"])
def test_a_bad_first_row_is_not_taken_for_the_header(saved, top):
    with pytest.warns(WordvecWarning, match="left out 1 .*hot"):
        assert read_pairs(saved(top + CLEAN)) == PAIRS


def test_several_columns_of_numbers_warn(saved):
    with pytest.warns(WordvecWarning, match="column 3 is taken"):
        assert read_pairs(saved(CLEAN.replace("\n", "\t9\n"))) == PAIRS


@pytest.mark.parametrize("reader", [read_pairs, read_questions])
@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no"),
        ("<html>\n<body>Not found</body>", "holds no"),
        (gzip.compress(CLEAN.encode())[:-9], "cut short"),
        (gzip.compress(CLEAN.encode())[:10] + b"\xff" * 30, "damaged"),
        ("x" * 101, "limit"),
    ],
    ids=["empty", "page", "cut", "damaged", "large"],
)
def test_unusable_files(saved, monkeypatch, reader, content, message):
    monkeypatch.setattr(testsets, "MAX_BYTES", 100)
    with pytest.raises(WordvecError, match=message):
        reader(saved(content))


def test_the_public_sets_are_read_whole(data):
    assert len(read_pairs(data / "eval" / "wordsim353.tsv")) == 353
    assert len(read_pairs(data / "eval" / "simlex999.txt")) == 999
    sections = read_questions(data / "eval" / "questions-phrases.txt")
    assert sum(len(section.questions) for section in sections) == 3218


def test_a_set_that_was_unpacked_but_kept_its_name(saved):
    assert read_pairs(saved(CLEAN, "set.tsv.gz")) == PAIRS
