import bz2
import gzip
import hashlib
import lzma
import os
import zipfile
from pathlib import Path

import pytest

from wordvec import Corpus, WordvecError
from wordvec.io import downloads
from wordvec.io.compression import zstd
from wordvec.io.streams import open_output, open_source

PARTS = [b"".join(b"part %d line %d\n" % (part, n) for n in range(300)) for part in range(3)]
CHECKED = {zstd.CompressionParameter.checksum_flag: 1}
PACKERS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": lambda data: zstd.compress(data, options=CHECKED),
}


@pytest.fixture
def read(tmp_path):
    def read(data):
        (tmp_path / "file").write_bytes(data)
        with open_source(tmp_path / "file") as source:
            return source.read()

    return read


def flipped(data, at):
    return data[:at] + bytes([data[at] ^ 4]) + data[at + 1 :]


@pytest.mark.parametrize("kind", PACKERS)
def test_a_damaged_or_cut_later_stream_never_gives_less(read, kind):
    first, *others = map(PACKERS[kind], PARTS)
    whole = first + b"".join(others)
    assert read(whole) == b"".join(PARTS)
    for at in [*range(len(first), len(first) + 30), *range(len(whole) - 30, len(whole))]:
        try:
            assert read(flipped(whole, at)) == b"".join(PARTS)  # some bits say nothing
        except WordvecError as error:
            assert "damaged" in str(error)
        with pytest.raises(WordvecError, match="cut short"):
            read(whole[: at + (at == len(first))])


@pytest.mark.parametrize("padding", [4, 1 << 17])
def test_xz_streams_may_be_padded(read, padding):
    assert read(b"".join(lzma.compress(p) + bytes(padding) for p in PARTS)) == b"".join(PARTS)


@pytest.mark.parametrize("kind", ["bz2", "zst"])
def test_a_stream_may_hold_many_blocks(read, kind):
    assert read(PACKERS[kind](b"ab\n" * 800_000) * 2) == b"ab\n" * 1_600_000


def test_zstd_may_open_with_a_skippable_frame(read):
    skippable = b"\x50\x2a\x4d\x18\4\0\0\0size"
    assert read(b"".join(skippable + zstd.compress(p) for p in PARTS)) == b"".join(PARTS)


def test_a_saved_zst_has_a_checksum(read, tmp_path):
    content = hashlib.shake_128().digest(1000)  # stored as it is, so only a checksum guards it
    with open_output(tmp_path / "a.zst") as file:
        file.write(content)
    saved = (tmp_path / "a.zst").read_bytes()
    assert read(saved) == content
    with pytest.raises(WordvecError, match="damaged"):
        read(flipped(saved, 500))


def test_a_deflate64_zip_is_not_called_damaged(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.txt", "a b")
        archive.filelist[0].compress_type = 9
    with pytest.raises(WordvecError, match=r"Deflate64.*unpack it"):
        Corpus(tmp_path / "a.zip")


@pytest.mark.posix
def test_a_download_is_as_readable_as_any_new_file(tmp_path, monkeypatch):
    class Response:
        headers = {}  # noqa: RUF012

        def raise_for_status(self):
            pass

        def iter_content(self, chunk_size):
            return [b"data"]

    monkeypatch.setenv("WORDVEC_DATA", str(tmp_path))
    monkeypatch.setattr("requests.get", lambda *_, **__: Response())
    before = os.umask(0o022)
    try:
        file = downloads.download("mock://a.txt", hashlib.sha256(b"data").hexdigest(), "")
    finally:
        os.umask(before)
    assert Path(file).stat().st_mode & 0o777 == 0o644
