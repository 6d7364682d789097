"""The manual's examples run, and its links lead somewhere."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from bench import page as benchmarks_page
from bench import results
from wordvec.cli.demo import standard_library_text
from wordvec.io.kinds import VERSIONS

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / page for page in ("README.md", "CONTRIBUTING.md", "bench/README.md")]
PAGES += sorted((ROOT / "docs").glob("*.md"))


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def name(page):
    return str(page.relative_to(ROOT))


@pytest.fixture(scope="module")
def corpus():
    return "".join(f"{line}\n" for line in standard_library_text())


@pytest.mark.slow
@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=name)
def test_examples_run(page, corpus, tmp_path, monkeypatch):
    """A page's blocks form one program, run in a folder that holds only corpus.txt."""
    monkeypatch.setenv("WORDVEC_DATA", str(tmp_path / "cache"))
    (tmp_path / "corpus.txt").write_text(corpus, "utf-8")
    command = [sys.executable, "-c", "\n".join(examples(page))]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    if page.stem == "contextual" and "errors.FileProblem" in run.stderr:
        pytest.skip("needs a model from the Hugging Face hub")
    assert run.returncode == 0, run.stderr


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_every_stored_kind_is_listed_with_its_version():
    text = (ROOT / "docs" / "compatibility.md").read_text("utf-8")
    rows = re.findall(r"\| `([^|]*)` \| (\d+) \|$", text, re.MULTILINE)
    listed = {kind: int(version) for kinds, version in rows for kind in kinds.split("`, `")}
    assert listed == VERSIONS


def test_the_benchmarks_page_shows_the_stored_results():
    text = (ROOT / "docs" / "benchmarks.md").read_text("utf-8")
    assert benchmarks_page.filled(text, results.load(ROOT / "docs" / "benchmarks")) == text


@pytest.mark.slow
def test_the_site_builds_without_warnings(tmp_path):
    pytest.importorskip("mkdocs", reason="needs the dev extra")
    command = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", tmp_path]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    index = (tmp_path / "search" / "search_index.json").read_text("utf-8").lower()
    assert all(term in index for term in ("learning rate", "subsampling", "continued training"))
    vectors = (tmp_path / "reference" / "vectors.html").read_text("utf-8")
    assert "nearest to the positive terms" in vectors  # of a function that is made a method
    documents = (tmp_path / "reference" / "documents.html").read_text("utf-8")
    assert documents.count("The fewest and the most words in a term") == 3  # a shared parameter
