"""A file that is not text is named for what it is, wherever it lies."""

import gzip
import io
import pickle
import sqlite3
import tarfile
import wave
import zipfile

import numpy as np
import pytest
from odf.opendocument import OpenDocumentText
from PIL import Image

from wordvec import Corpus, KeyedVectors, LineSentence, Tfidf, Word2Vec, WordvecError


def zipped(*names):
    def save(path):
        with zipfile.ZipFile(path, "w") as archive:
            for name in names:
                archive.writestr(name, "<xml>warm tea</xml>")

    return save


def written(content):
    return lambda path: path.write_bytes(content)


def image(path):
    Image.new("RGB", (4, 4)).save(path)


def audio(path):
    with wave.open(str(path), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))


def database(path):
    connection = sqlite3.connect(path)
    connection.execute("create table t (text)")
    connection.close()


def tar(path):
    with tarfile.open(path, "w") as archive:
        archive.addfile(tarfile.TarInfo("a.txt"))


VECTORS = KeyedVectors.from_arrays(["a", "b"], np.eye(2, 3, dtype="f4"))
FILES = {
    "a.docx": (zipped("[Content_Types].xml", "word/document.xml"), "a Word document"),
    "a.pptx": (zipped("[Content_Types].xml", "ppt/presentation.xml"), "a PowerPoint"),
    "a.odt": (lambda path: OpenDocumentText().save(str(path)), "an OpenDocument"),
    "a.epub": (zipped("mimetype", "META-INF/container.xml"), "an EPUB"),
    "a.doc": (written(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600)), "an Office 97"),
    "a.rtf": (written(rb"{\rtf1\ansi warm tea}"), "an RTF"),
    "a.pdf": (image, "a PDF"),
    **{
        f"a.{ending}": (image, "an image")
        for ending in ["png", "jpg", "gif", "bmp", "tiff", "webp"]
    },
    "a.wav": (audio, "an audio"),
    "a.db": (database, "an SQLite"),
    "a.tar": (tar, "a tar"),
    "a.pkl": (written(pickle.dumps(["warm tea"])), "a Python pickle"),
    "a.npy": (lambda path: np.save(path, ["warm tea"]), "a NumPy array"),
    "a.npz": (lambda path: np.savez(path, a=["warm tea"]), "a NumPy archive"),
    "a.pt": (zipped("a/data.pkl", "a/byteorder"), "a PyTorch"),
    "a.bin": (VECTORS.save, "binary word2vec"),
    "a.wordvec": (VECTORS.save, "(a native|holds 'vectors')"),
}


@pytest.mark.parametrize("name", FILES)
def test_it_is_named(name, tmp_path, write):
    save, description = FILES[name]
    save(path := tmp_path / name)
    content = path.read_bytes()
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.writestr("0.txt", "text")
        archive.writestr(name, content)
    write("text", "folder/0.txt"), write(content, f"folder/{name}")
    packed = write(gzip.compress(content), f"{name}.gz")
    for source in (path, packed, tmp_path / "all.zip", tmp_path / "folder"):
        for read in (
            Corpus,
            Tfidf(errors="ignore").fit,
            Tfidf(column="text", encoding="cp1252").fit,
            lambda source: list(LineSentence(source)),
        ):
            with pytest.raises(WordvecError, match=f"{name}.* {description}.*; "):
                read(source)
    with pytest.raises(WordvecError, match=description):
        Corpus(io.BytesIO(content))


def test_a_file_in_a_folder_gets_each_cure_once(tmp_path):
    image(tmp_path / "a.png")
    with pytest.raises(WordvecError, match=r"move it out, or give a list of the text files$"):
        Corpus(tmp_path)
    image(tmp_path / "a.pdf")
    with pytest.raises(WordvecError, match="text files; or extract its text"):
        Corpus(tmp_path)


def test_a_checkpoint_may_lie_in_the_corpus_s_folder(write, tmp_path):
    write("warm tea and cold soup\n" * 20)
    options = {"vector_size": 4, "workers": 1, "checkpoint": tmp_path / "run.wordvec"}
    first, resumed = Word2Vec(tmp_path, **options), Word2Vec(tmp_path, **options)
    assert np.array_equal(first.wv.vectors, resumed.wv.vectors)


def test_a_saved_corpus_may_be_compressed(write, tmp_path):
    Corpus(["a b", "c"]).save(path := tmp_path / "c.wordvec")
    packed = write(gzip.compress(path.read_bytes()), "c.wordvec.gz")
    assert list(Corpus(packed)) == list(Corpus.load(packed)) == [["a", "b"], ["c"]]


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.jsonl"])
def test_an_encoding_is_never_guessed(write, name):
    text = {"a.txt": "ok\n{}\n", "a.csv": "id;text\n1;{}\n", "a.jsonl": '\n{{"text": "{}"}}'}[name]
    path = write(text.format("didn\u2019t open").encode("cp1252"), name)
    with pytest.raises(WordvecError, match=rf"{name}, line 2: .*encoding=.*'cp1252'"):
        Corpus(path)
    assert list(Corpus(path, encoding="cp1252"))[-1] == ["didn\u2019t", "open"]
