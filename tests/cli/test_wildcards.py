import os
import sys
from pathlib import Path
from types import SimpleNamespace

import click
import numpy as np
import pytest

from wordvec import DocumentIndex, KeyedVectors
from wordvec.cli import wildcards
from wordvec.cli.main import main


@pytest.fixture
def windows(tmp_path, monkeypatch):
    """Runs a command line that no shell has expanded."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(wildcards, "SHELL_EXPANDS", False)
    monkeypatch.setattr(click.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["wordvec", *arguments])
        main(standalone_mode=False)

    return run


@pytest.mark.parametrize("word", ["*", "~", "$HOME"])
def test_text_stays_text(windows, capsys, word):
    KeyedVectors.from_arrays([word, "star"], np.ones((2, 2))).save("a.wordvec")
    windows("similar", "*.wordvec", word)
    assert "star" in capsys.readouterr().out


def test_files_are_matched(windows):
    for name in "[a]1.txt", "[a]2.txt", "a3.txt":
        Path(name).write_text("warm tea")
    windows("index", "[a]*.txt", "-o", "index.wordvec")
    assert len(DocumentIndex.load("index.wordvec")) == 2
    with pytest.raises(click.BadParameter, match="3 match"):
        windows("info", "*.txt")
