import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordvec import KeyedVectors, WordvecError, WordvecWarning
from wordvec.evaluate import evaluate_analogies, evaluate_pairs, testsets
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


NOUNS = [f"noun{chr(97 + n)}" for n in range(26)]
MANY_PAIRS = [(a, b, n / 4) for n, (a, b) in enumerate(zip(NOUNS, NOUNS[::-1], strict=True))]
VOCABULARY = {*NOUNS, "n", "noun", "-", "synonym", *map(str, range(99))}


@given(
    st.lists(st.sampled_from(["n", "noun", "-", "synonym", "p{n}", "a text {n}"]), max_size=3),
    st.lists(st.integers(0, 3), min_size=3, max_size=3),
    st.sampled_from("\t,;"),
    st.booleans(),
)
def test_the_words_are_found_among_other_columns(saved, extras, places, delimiter, numbered):
    form = ["{a}", "{b}", "{rating}"]
    for extra, place in zip(extras, places, strict=False):
        form.insert(place, extra)
    line = delimiter.join(["{n}"] * numbered + form) + "\n"
    text = "".join(line.format(n=n, a=a, b=b, rating=r) for n, (a, b, r) in enumerate(MANY_PAIRS))
    assert read_pairs(saved(text), known=VOCABULARY.__contains__) == MANY_PAIRS


def test_three_columns_of_words_warn_until_two_are_named(saved):
    path = saved("x,y,z,score\ncat,dog,cow,1\nsun,moon,star,2\n")
    with pytest.warns(WordvecWarning, match=r"\[0, 1\] are taken.*columns="):
        read_pairs(path)
    for columns in (["x", "z", "score"], [0, 2, 3]):
        assert read_pairs(path, columns=columns) == [("cat", "cow", 1), ("sun", "star", 2)]
    for columns in (["x", "w", "score"], [0, 1, 2], "x"):
        with pytest.raises(WordvecError, match="column"):
            read_pairs(path, columns=columns)


@pytest.mark.parametrize("delimiter", [",", ", ", ";", "\t"])
@pytest.mark.parametrize(
    "text",
    [
        ",type,word1,word2,word3,target\n0,one,cat,cats,dog,dogs\n1,two,go,went,do,did\n",
        "Analogies\na,b,c,d,section\ncat,cats,dog,dogs,one\ngo,went,do,did,two\n",
        "one,cat,cats,dog,dogs\ntwo,go,went,do,did\n",
        ": one,,,\ncat,cats,dog,dogs\n: two,,,\ngo,went,do,did\n",
    ],
)
def test_questions_in_a_table(saved, text, delimiter):
    one, two = ["cat", "cats", "dog", "dogs"], ["go", "went", "do", "did"]
    found = read_questions(saved(text.replace(",", delimiter)), known={*one, *two}.__contains__)
    assert found == [("one", [one]), ("two", [two])]


def test_a_warning_when_nearly_nothing_is_covered(saved):
    wv = KeyedVectors.from_arrays(["chat", "chien"], [[1.0, 0], [0, 1]])
    with pytest.warns(WordvecWarning, match="only 0 of the 3 .*'cat', 'dog'"):
        evaluate_pairs(wv, saved(CLEAN))
    with pytest.warns(WordvecWarning, match="only 0 of the 2 "):
        evaluate_analogies(wv, saved(QUESTIONS))


@pytest.mark.parametrize(
    "text",
    [
        "category,word1,word2,word3\nplural,cat,cats,dog\n",
        "gram-8,cat,cats,dog\ngram-8,cow,cows,pig\n",
        "".join(f"a{n}\tb{n}\tc{n}\tplural\n" for n in range(4)),
    ],
)
def test_a_label_does_not_stand_in_for_a_missing_word(saved, text):
    with pytest.raises(WordvecError, match="only three columns of words"):
        read_questions(saved(text), known=lambda word: "-" not in word)
    assert read_questions(saved(text), columns=[0, 1, 2, 3])


def test_one_pair_against_many_is_no_label(saved):
    text = "".join(f"man,woman,c{n},d{n}\n" for n in range(20))
    assert len(read_questions(saved(text))[0].questions) == 20
