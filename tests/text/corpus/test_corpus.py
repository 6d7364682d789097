"""Ids, counts, the vocabulary, the id file and saved corpora."""

import signal
import subprocess
import sys
from collections import Counter
from itertools import chain

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.text.documents import document_corpus
from wordvec import Corpus, WordvecError, WordvecWarning
from wordvec.io import container
from wordvec.text.corpus.corpus import as_corpus
from wordvec.text.corpus.idfile import LINE_END, IdFile, by_descending_count

TOKENS = st.text(st.characters(), min_size=1) | st.integers()


def assert_ranked(corpus, lines):
    ranked = Counter(chain(*lines)).most_common()  # ties go by first appearance
    assert list(zip(corpus.encoded.keys(), corpus.encoded.counts.tolist(), strict=True)) == ranked
    assert list(corpus) == lines
    assert (corpus.total_words, corpus.total_lines) == (sum(map(len, lines)), len(lines))


@pytest.mark.parametrize("workers", [1, 2, 7, 200])
def test_ids_are_ranks_at_any_thread_count(lines, text, write, workers):
    corpus = Corpus(write(text), workers=workers)
    assert_ranked(corpus, lines)
    assert corpus.encoded.ids[-1] == LINE_END
    assert not corpus.encoded.ids.flags.writeable


def test_many_blocks_in_flight(lines, text, write, monkeypatch):
    monkeypatch.setattr("wordvec.text.files.BLOCK_BYTES", 70_000)
    assert_ranked(Corpus(write(text), workers=3), lines)
    assert_ranked(Corpus(lines, workers=3), lines)


@given(st.text("ab\x01\x1f é\t\v\f\r\n\xa0", max_size=300))
def test_any_text_splits_at_ascii_whitespace(write, text):
    lines = [[word.decode() for word in line.split()] for line in text.encode().splitlines()]
    assert_ranked(document_corpus(write(text), "whitespace"), lines)
    if any(lines):
        assert_ranked(as_corpus(write(text)), [line for line in lines if line])


@given(st.lists(st.lists(TOKENS, min_size=1), min_size=1))
def test_any_tokens_are_kept_as_they_are(tmp_path, lines):
    assert_ranked(Corpus(lines), lines)
    Corpus(lines).save(tmp_path / "saved")
    assert_ranked(Corpus.load(tmp_path / "saved"), lines)


def test_integers_and_spaces_in_tokens():
    lines = [[7, "7", "new york", 0, 2**63 - 1, 2**70, -1, "a\nb", "\ud800"], [7]]
    assert_ranked(Corpus(lines), lines)
    walks = np.arange(12).reshape(3, 4)
    assert_ranked(Corpus(walks), walks.tolist())
    assert_ranked(Corpus([range(3), (np.int32(1),), iter("ab")]), [[0, 1, 2], [1], ["a", "b"]])


def test_sentence_marks_are_ordinary_words():
    assert_ranked(Corpus(["a </s> <unk> </s>"]), [["a", "</s>", "<unk>", "</s>"]])


def test_one_long_line_and_three_short_ones(write):
    lines = [[f"w{n % 999}" for n in range(100_001)], ["a"], ["b", "c"], ["d"]]
    assert_ranked(Corpus(write("\n".join(map(" ".join, lines))), workers=16), lines)


def test_a_long_word_is_whole_or_absent(write, any_blocks):
    kept = ["語" * 40, "x" * 1000]
    path = write(f"a {kept[0]} {'y' * 1001} {kept[1]}\n{'語' * 5000}\nb {'語' * 5001}")
    with pytest.warns(WordvecWarning, match="left out 3 words of over 1,000 bytes") as caught:
        assert list(Corpus(path)) == [["a", *kept], [], ["b"]]
    assert len(caught) == 1


@pytest.mark.parametrize("source", [[], [""], [[]], ["  \t"], iter(())])
def test_an_empty_corpus_is_refused(source):
    with pytest.raises(WordvecError, match="empty"):
        Corpus(source)


def test_vocabulary():
    corpus = Corpus(["c b a a b d a e"])
    keys, counts, lookup = corpus.encoded.vocabulary(2)
    assert (keys, counts.tolist(), lookup.tolist()) == (["a", "b"], [3, 2], [0, 1, -1, -1, -1])
    assert corpus.encoded.vocabulary(1, 4).keys == ["a", "b", "c", "d"]
    assert corpus.encoded.lookup(["e", 5, "a", "zz", "e"]).tolist() == [2, -1, -1, -1, 0]
    assert corpus.encoded.lookup([]).tolist() == [-1] * 5
    with pytest.raises(ValueError, match=r"min_count=4.*lower min_count"):
        corpus.encoded.vocabulary(4)


def test_a_memory_bound_warns_and_stays_consistent(lines, text, write, monkeypatch):
    monkeypatch.setattr("wordvec.text.files.BLOCK_BYTES", 20_000)
    exact = Corpus(write(text), max_vocab_size=3000)
    with pytest.warns(WordvecWarning, match="max_vocab_size=500 lost") as caught:
        bounded = Corpus(write(text), max_vocab_size=500)
    assert f"lost {exact.total_words - bounded.total_words:,} " in str(caught[0].message)
    assert 375 <= len(bounded.encoded.counts) <= 500
    assert bounded.encoded.keys(20) == exact.encoded.keys(20)
    assert bounded.encoded.counts[:20].tolist() == exact.encoded.counts[:20].tolist()
    assert Counter(chain(*bounded)) == dict(
        zip(bounded.encoded.keys(), bounded.encoded.counts, strict=True)
    )
    assert len(bounded) == len(exact)
    assert all(as_corpus(bounded))
    original = chain(*lines)
    assert all(word in original for word in chain(*bounded))  # a subsequence


def test_counts_and_positions_past_32_bits(tmp_path):
    counts = np.array([5, 2**33, 65535, 2**33 + 1, 65534, 5, 65535])
    assert by_descending_count(counts).tolist() == [3, 1, 2, 6, 4, 0, 5]
    with IdFile(tmp_path) as file:
        file.length = far = 2**32 + 1  # a hole, which takes no room
        file.append(np.array([1, LINE_END, 0], np.uint32))
        file.renumber(np.array([8, 9], np.uint32), far, far + 3, 2)
        assert file.mapped()[far:].tolist() == [9, LINE_END, 8]


def test_the_digest_tells_corpora_apart():
    sources = (["a b", "a"], ["a b a"], ["a c", "a"], ["b a", "a"])
    assert len({Corpus(source).encoded.digest() for source in sources}) == 4
    assert (
        as_corpus(Corpus(["a  b", "", "a"])).encoded.digest()
        == Corpus([["a", "b"], ["a"]]).encoded.digest()
    )


def test_a_saved_corpus_is_a_source(lines, tmp_path):
    corpus, path = Corpus(lines), tmp_path / "corpus.wordvec"
    corpus.save(path)
    assert as_corpus(corpus) is corpus
    for source in (path, str(path), [path]):
        assert Corpus(source).encoded.digest() == corpus.encoded.digest()
    with pytest.raises(ValueError, match="give a saved corpus alone"):
        Corpus([path, path])


def test_version_1_opens(stored):
    lines = [["the", "cat", "sat"], ["the", "new york", 7, "café"]]
    assert_ranked(Corpus.load(stored / "corpus-v1.wordvec"), lines)


@pytest.mark.parametrize("name", ["ids", "counts", "key_offsets"])
@pytest.mark.parametrize("value", [2**31 - 1, 1])
def test_a_damaged_file_is_refused(tmp_path, name, value):
    path = tmp_path / "corpus.wordvec"
    Corpus(["a b a c"]).save(path)
    stored = container.load(path, writable=True)
    stored.arrays[name][0] = value
    container.save(path, stored.kind, stored.info, stored.arrays, stored.version)
    with pytest.raises(ValueError, match="damaged"):
        Corpus.load(path)


@pytest.mark.parametrize("altered", [b"wordAwordA", b"wordAword\x80"])
def test_damaged_words_are_refused(tmp_path, altered):
    path = tmp_path / "corpus.wordvec"
    Corpus(["wordA wordB"]).save(path)
    path.write_bytes(path.read_bytes().replace(b"wordAwordB", altered))
    with pytest.raises(WordvecError, match="damaged"):
        list(Corpus.load(path))


def test_a_missing_folder_is_found_before_reading(tmp_path):
    source = iter(["a b"])
    with pytest.raises(FileNotFoundError, match="folder="):
        Corpus(source, folder=tmp_path / "absent")
    assert list(source) == ["a b"]


@pytest.mark.posix
def test_a_full_disk_names_the_option(lines):
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(WordvecError, match=r"id file.*folder="):
        try:
            resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, limits[1]))
            Corpus(lines)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)


ENDLESS = """
import itertools, signal, sys, wordvec
signal.signal(signal.SIGINT, signal.default_int_handler)
def source():
    yield from itertools.repeat(["a", "b"], 2_000_000)
    print(flush=True)
    yield from itertools.repeat(["a", "b"])
wordvec.Corpus(source(), folder=sys.argv[1])
"""


@pytest.mark.parametrize("how", ["kill", pytest.param("interrupt", marks=pytest.mark.posix)])
def test_a_signal_stops_it_and_leaves_no_file(tmp_path, how):
    command = [sys.executable, "-c", ENDLESS, tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
        try:
            child.stdout.readline()
            if how == "interrupt":
                child.send_signal(signal.SIGINT)
                assert child.wait(60) == -signal.SIGINT
        finally:
            child.kill()
    assert not list(tmp_path.iterdir())
