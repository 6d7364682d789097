"""Vector files as users bring them."""

import bz2
import gzip
import io
import lzma
import os
import pickle
import struct
import subprocess
import sys
import tarfile
import threading
import zipfile
from types import SimpleNamespace

import numpy as np
import pytest
from xopen import xopen

from wordvec import KeyedVectors, WordvecError, WordvecWarning
from wordvec.vectors.formats import collector, pieces

KEYS = ["the", "café", "中文", "1984"]
MATRIX = np.array([[0.5, -1.25, 3], [1e-5, 0.1, -0.2], [7.5, 8, 9], [0.3, 0.25, -4e8]], "f4")
ROWS = "the 0.5 -1.25 3\ncafé 0.00001 0.1 -0.2\n中文 7.5 8 9\n1984 0.3 0.25 -400000000\n".encode()
TEXT = b"4 3\n" + ROWS


def binary(keys=KEYS, matrix=MATRIX, end=b"\n", count=None):
    names = [key if isinstance(key, bytes) else key.encode() for key in keys]
    rows = [name + b" " + row.tobytes() + end for name, row in zip(names, matrix, strict=True)]
    return b"%d %d\n" % (len(keys) if count is None else count, matrix.shape[1]) + b"".join(rows)


def zipped(**files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def zstd(content):
    with xopen(buffer := io.BytesIO(), "wb", format="zst", threads=0) as file:
        file.write(content)
    return buffer.getvalue()


def tarred(content):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        entry = tarfile.TarInfo("vectors.txt")
        entry.size = len(content)
        archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


@pytest.fixture
def load(tmp_path):
    def load(content, **options):
        path = tmp_path / f"file{len(list(tmp_path.iterdir()))}"
        path.write_bytes(content)
        return KeyedVectors.load(path, **options)

    return load


@pytest.fixture(params=["text", "glove", "vec", "binary", "binary without newlines", "native"])
def content(request, tmp_path):
    KeyedVectors.from_arrays(KEYS, MATRIX).save(tmp_path / "native")
    return {
        "text": TEXT,
        "glove": ROWS,
        "vec": TEXT.replace(b"\n", b" \n"),
        "binary": binary(),
        "binary without newlines": binary(end=b""),
        "native": (tmp_path / "native").read_bytes(),
    }[request.param]


def check(wv, keys=KEYS, matrix=MATRIX):
    assert wv.index_to_key == keys
    assert wv.key_to_index == {key: row for row, key in enumerate(keys)}
    np.testing.assert_array_equal(wv.vectors, matrix, strict=True)


def one_warning(caught, *parts):
    (warning,) = caught
    assert all(part in str(warning.message) for part in parts), warning.message


@pytest.mark.parametrize(
    "pack", [bytes, gzip.compress, bz2.compress, lzma.compress, zstd, lambda c: zipped(only=c)]
)
def test_every_format_loads_with_no_flag(load, content, pack):
    check(load(pack(content)))


@pytest.mark.posix
def test_every_format_loads_from_a_pipe(tmp_path, content):
    os.mkfifo(pipe := tmp_path / "pipe")
    writer = threading.Thread(target=pipe.write_bytes, args=[content], daemon=True)
    writer.start()
    check(KeyedVectors.load(pipe))
    writer.join()


def test_limit_words_and_dtype(load, content):
    check(load(content, limit=2), KEYS[:2], MATRIX[:2])
    check(load(content, limit=0), [], MATRIX[:0])
    check(load(content, limit=10**30))
    check(load(content, words=iter(["1984", "café", "absent"])), KEYS[1::2], MATRIX[1::2])
    check(load(content, words={"1984", "café"}, limit=3), ["café"], MATRIX[1:2])
    check(load(content, words=[]), [], MATRIX[:0])
    check(load(content, limit=3, dtype="float16"), KEYS[:3], MATRIX[:3].astype("f2"))
    with pytest.raises(ValueError, match="too large for float16"):
        load(content, dtype="float16")
    with pytest.raises(TypeError, match="collection of keys"):
        load(content, words="the")


@pytest.mark.parametrize("header", [b"", b"4 3\n"])
@pytest.mark.parametrize(
    "key",
    ["new york", ".\xa0.", "\x85", "42", "0.5", ". . .", "route 66", "\x1c\u2028", "<html>", ""],
)
def test_the_key_is_all_but_the_last_fields(load, header, key):
    for row in range(4):
        keys = [*KEYS[:row], key, *KEYS[row + 1 :]]
        check(load(header + ROWS.replace(KEYS[row].encode(), key.encode())), keys)


@pytest.mark.parametrize("clean", [TEXT, ROWS], ids=["header", "none"])
@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace(b"\n", b"\r\n"),
        lambda text: text.replace(b"\n", b"\r"),
        lambda text: text.replace(b"\n", b" \r") + b"\n",
        lambda text: b"\xef\xbb\xbf" + text,
        lambda text: text.replace(b" ", b"\t"),
        lambda text: text.replace(b" ", b"  ").replace(b"\n", b" \t \n "),
        lambda text: b"\n" + text + b"\n\r\n  \n",
        lambda text: text.rstrip(),
        lambda text: text.replace(b"0.00001", b"1E-05").replace(b"-400000000", b"-4.e+8"),
        lambda text: text.replace(b" 0.5", b" +.5" + b"0" * 40),
    ],
)
def test_spelling_does_not_matter(load, clean, change):
    check(load(change(clean)))


def test_cr_ends_lines_past_the_head_but_only_where_there_is_no_lf(load, monkeypatch):
    monkeypatch.setattr(pieces, "MAX_ROW_BYTES", 1000)
    keys = [f"w{row}" for row in range(20_000)]
    rows = "".join(f"{key} 0.5 1\r" for key in keys).encode()
    check(load(rows), keys, np.tile(np.array([0.5, 1], "f4"), (len(keys), 1)))
    check(load(ROWS.replace(b"the", b"t\rhe")), ["t\rhe", *KEYS[1:]])


@pytest.mark.parametrize("name", ["out.txt", "out.bin"])
@pytest.mark.parametrize(
    "raw",
    [
        [b"a", b"b", b"x" * 97 + b"\xc3", b"x" * 97 + b"\xc4"],
        [b"a", b"b", "中".encode()[:2], "文".encode()[:2]],
        [b"a\xe4", b"a\xe5", b"b", "中".encode()],
    ],
)
def test_keys_cut_inside_a_character_stay_distinct_and_are_written_back(load, tmp_path, name, raw):
    wv = load(binary(raw))
    assert [key.encode("utf-8", "surrogateescape") for key in wv] == raw
    wv.save(tmp_path / name)
    assert all(b"\n" + key + b" " in (tmp_path / name).read_bytes() for key in raw)
    check(KeyedVectors.load(tmp_path / name), wv.index_to_key)


@pytest.mark.parametrize(
    ("word", "encoding"), [("café", "cp1252"), ("naïve", "cp1252"), ("中文", "gbk")]
)
def test_keys_in_another_encoding_are_refused_until_it_is_named(load, word, encoding):
    keys = ["a", "b", word, "c"]
    raw = [key.encode(encoding) for key in keys]
    text = ROWS.replace("café".encode(), b"b").replace("中文".encode(), raw[2])
    for content in (binary(raw), text, text.replace(b" ", b",")):
        with pytest.raises(WordvecError, match=r"(row|line) 3\b.*encoding=.*cp1252"):
            load(content)
        assert load(content, encoding=encoding).index_to_key[2] == word
        kept = load(content, errors="surrogateescape").index_to_key[2]
        assert kept.encode("utf-8", "surrogateescape") == raw[2]


@pytest.mark.parametrize("encoding", ["gbk", "utf-16", "utf-16-le", "utf-32-be", "utf-8-sig"])
def test_other_encodings(load, encoding):
    check(load(TEXT.decode().encode(encoding), encoding=encoding))


def test_unknown_encoding(load):
    with pytest.raises(WordvecError, match="encoding="):
        load(TEXT, encoding="klingon")


def test_zip_members(load):
    several = zipped(**{"a.50d.txt": b"x 1 2\n", "a.100d.txt": ROWS, "__MACOSX/._a": b""})
    check(load(several, member="a.100d.txt"))
    for options in [{}, {"member": "other"}]:
        with pytest.raises(ValueError, match=r"member=.*'a.50d.txt', 'a.100d.txt'$"):
            load(several, **options)
    with pytest.raises(ValueError, match="not a zip"):
        load(TEXT, member="a")


def test_the_first_of_a_repeated_key_is_kept(load):
    with pytest.warns(WordvecWarning) as caught:
        wv = load(binary(["a", "a", "b", "a"]))
    one_warning(caught, "2 row", "'a'")
    check(wv, ["a", "b"], MATRIX[::2])


@pytest.mark.parametrize("count", [0, 3])
def test_more_rows_than_the_header_says(load, count):
    for content in [b"%d 3\n" % count + ROWS, binary(count=count)]:
        with pytest.warns(WordvecWarning) as caught:
            check(load(content))
        one_warning(caught, f"says {count:,} rows", "has 4")


@pytest.mark.parametrize("count", [5, 4_000_000_000])
def test_fewer_rows_than_the_header_promises(load, count):
    text = b"%d 3\n" % count + ROWS
    for content in [text, binary(count=count), text.replace(b" ", b","), gzip.compress(text)]:
        for options in [{}, {"limit": 9}, {"words": ["the"]}]:
            with pytest.raises(WordvecError, match=f"{count:,} rows.* after row 4.*limit=4"):
                load(content, **options)
        check(load(content, limit=4))


@pytest.mark.parametrize("option", [{"separator": ","}, {"header": 1}, {"columns": 3}])
def test_an_option_that_a_format_has_no_use_for(tmp_path, option):
    KeyedVectors.from_arrays(KEYS, MATRIX).save(tmp_path / "a.wordvec")
    with pytest.raises(WordvecError, match=f"{next(iter(option))}=.* does not apply"):
        KeyedVectors.load(tmp_path / "a.wordvec", **option)


def test_counts_that_lack_a_key(tmp_path):
    (tmp_path / "a.txt").write_bytes(TEXT)
    (tmp_path / "counts").write_text("the 9\n1984 2\n")
    with pytest.raises(WordvecError, match="no count for 2 of the keys, such as 'café'"):
        KeyedVectors.load_word2vec_format(tmp_path / "a.txt", tmp_path / "counts")


def test_a_header_size_that_every_row_contradicts(load):
    with pytest.warns(WordvecWarning, match="says 2 numbers a row, but rows have 3"):
        check(load(b"4 2\n" + ROWS))
    with pytest.raises(ValueError, match=r"row 2 .* not the 2 float32"):
        load(binary().replace(b"4 3", b"4 2"))


@pytest.mark.parametrize(
    "cut", [TEXT[:-12], ROWS[:-12], binary()[:-3], b"9 3\n" + ROWS[:-3]], ids=range(4)
)
def test_a_cut_row_is_named(load, cut):
    with pytest.raises(ValueError, match=r"row 4.*'1984'") as caught:
        load(cut)
    assert "cut short" in str(caught.value)
    check(load(cut, limit=3), KEYS[:3], MATRIX[:3])


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (b"1000000000000 300\n" + ROWS, "promises 1,000,000,000,000 rows"),
        (b"4 1000000000000\n" + ROWS, "size 1,000,000,000,000"),
        (b"4 0\n", "size 0"),
        (b"4 3\n", "no rows"),
        (b"", "is empty"),
        (b"\n<!DOCTYPE html>\n<html><body>404</body></html>", "web page"),
        (b"<html>\n<head><title>Not found</title></head>\n", "web page"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 12\n", "git lfs pull"),
        (struct.pack("<3i", 793712314, 12, 300), "cut short"),
        (pickle.dumps({"vectors": 1}), "pickle.*not gensim's vectors"),
        (b"2 2 3 4 2 2166136261 < >\n0 0.5 0.25 \n1 0.5 0.75 \n", r"floret.*\.vec"),
        (b"%PDF-1.7\n1 0 obj\n", "PDF document, not vectors"),
        (gzip.compress(b"\x89PNG\r\n\x1a\n"), "an image"),
        (zipped(**{"word/document.xml": b"<w/>", "b": b""}), "Word document"),
        (b"\x93NUMPY\1\0", "NumPy"),
        (tarred(TEXT), "tar archive"),
        (TEXT.decode().encode("utf-16"), "encoding=.*'utf-16'"),
        (binary().replace(b"\n", b"\r"), "line ends were changed to CR"),
        (b"just some prose\nin two lines\n", "not a vector file"),
        (b"0.1\t0.2\n0.3\t0.4\n", "without keys"),
        (TEXT.replace(b"7.5", b"7,5"), "line 4.* has '7,5' where a number"),
        (TEXT.replace(b" 8 ", b" x "), "line 4.* has 'x'"),
        (ROWS.replace(b" 8 ", b" "), "line 3.* 2 of 3 numbers"),
        (TEXT.replace(b"-0.2", b"1e99"), "too large for float32"),
        (gzip.compress(TEXT)[:-10], "damaged or cut short"),
        (lzma.compress(TEXT)[:-30], "damaged or cut short"),
        (zstd(TEXT)[:-10], "damaged or cut short"),
        (zipped(a=TEXT)[:-10], "damaged or cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_vectors_is_named(load, bad, message):
    with pytest.raises(ValueError, match=message) as caught:
        load(bad)
    assert isinstance(caught.value, WordvecError)
    assert "\n" not in str(caught.value)


def test_a_lost_line_end_is_noticed(load):
    with pytest.raises(WordvecError, match=r"row 2 .*'café'.* more than 3 numbers"):
        load(ROWS.replace(b"-0.2\n", b"-0.2 "))


def test_missing_file_and_folder(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"):
        KeyedVectors.load(tmp_path / "absent")
    with pytest.raises(WordvecError, match="holds no file"):
        KeyedVectors.load(tmp_path)


def test_an_endless_row_is_refused(load, monkeypatch):
    monkeypatch.setattr(pieces, "MAX_ROW_BYTES", 1 << 20)
    with pytest.raises(ValueError, match=r"row 5 .* longer than 1 MB"):
        load(TEXT + b"x" * (4 << 20))


def test_numbers_that_are_not_finite(load):
    with pytest.warns(WordvecWarning) as caught:
        wv = load(b"a 1 0\nb -nan 1\nc inf 1\nd 1 1\n")
    one_warning(caught, "2 vector", "'b'")
    assert wv.most_similar("a") == [("d", pytest.approx(0.5**0.5)), ("b", 0), ("c", 0)]


@pytest.mark.parametrize("platform", [sys.platform, "other"])
@pytest.mark.parametrize("name", ["a.txt", "a.bin"])
def test_rows_and_repeats_across_pieces(load, tmp_path, monkeypatch, name, platform):
    matrix = np.random.default_rng(1).normal(size=(9000, 33)).astype("f4")
    keys = [f"k{row}" for row in range(9000)]
    KeyedVectors.from_arrays(keys, matrix).save(tmp_path / name)
    monkeypatch.setattr(pieces, "PIECE_BYTES", 10_007)
    monkeypatch.setattr(collector, "sys", SimpleNamespace(platform=platform))
    with pytest.warns(WordvecWarning, match=r"1 row.*'k3'"):
        wv = load((tmp_path / name).read_bytes().replace(b"\nk5000 ", b"\nk3 "))
    check(wv, keys[:5000] + keys[5001:], np.delete(matrix, 5000, 0))
    assert wv.vectors.flags.writeable


@pytest.mark.parametrize("size", [1, 2, 3, 50])
def test_small_binary_files_are_not_taken_for_text(load, size):
    random = np.random.default_rng(size)
    for rows in [1, 2, 3] * 20:
        matrix = random.normal(size=(rows, size)).astype("f4")
        check(load(binary(KEYS[:rows], matrix)), KEYS[:rows], matrix)


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's count of peak memory")
def test_loading_holds_one_copy_of_the_matrix(tmp_path):
    matrix = np.ones((16_000, 1000), "f4")
    KeyedVectors.from_arrays(map(str, range(len(matrix))), matrix).save(tmp_path / "a.bin")
    code = """if True:
        import re, sys
        from wordvec import KeyedVectors
        peak = lambda: int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
        before = peak()
        KeyedVectors.load(sys.argv[1])
        print(1024 * (peak() - before))"""
    grown = int(subprocess.check_output([sys.executable, "-c", code, tmp_path / "a.bin"]))
    assert grown < 1.3 * matrix.nbytes


@pytest.mark.parametrize("pack", [bytes, bz2.compress, lambda c: zipped(**{"inner.xz": c})])
def test_a_name_that_gives_the_wrong_compression(tmp_path, content, pack):
    (tmp_path / "vectors.gz").write_bytes(pack(content))
    check(KeyedVectors.load(tmp_path / "vectors.gz"))
