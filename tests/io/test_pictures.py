"""Figures in files and notebooks, and several models in one map."""

import numpy as np
import pytest
from scipy.stats import ortho_group

from wordvec import KeyedVectors, WordvecError, WordvecWarning

KEYS, ROWS = [f"w{i}" for i in range(200)], np.random.default_rng(1).normal(size=(200, 5))
WV = KeyedVectors.from_arrays(KEYS, ROWS)


@pytest.mark.slow
def test_pdfs_embed_truetype_however_they_are_saved(tmp_path):
    from matplotlib.figure import Figure

    WV.plot(KEYS[:3], path=tmp_path / "a.pdf").savefig(tmp_path / "b.pdf")
    WV.plot_similarity(KEYS[:3], path=tmp_path / "c.pdf", ax=Figure().subplots())
    for name in "abc":
        written = (tmp_path / f"{name}.pdf").read_bytes()
        assert b"/FontFile2" in written and b"/Type3" not in written


@pytest.mark.slow
def test_each_figure_shows_once_in_a_notebook(tmp_path, monkeypatch):
    nbformat, nbclient = (
        pytest.importorskip(n, reason="needs the dev extra") for n in ("nbformat", "nbclient")
    )
    for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(tmp_path))
    pictures = {
        "import numpy, wordvec.evaluate\n"
        "wv = wordvec.KeyedVectors.from_arrays(list('abcd'), numpy.eye(4))": 0,
        "for words in ('ab', 'bc', 'cd'): wv.plot(list(words))": 3,
        "wv.plot_similarity()": 1,
        "for _ in range(2): display(wordvec.evaluate.semantic_axis(wv, {'a': 'b'}).plot())": 2,
        "import matplotlib.pyplot as plt\nfor ax in plt.subplots(1, 2)[1]: wv.plot(ax=ax)": 1,
        "first = wv.plot()\nwv.plot()": 2,
        "first": 1,
        "1 + 1": 0,
    }
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, pictures)))
    nbclient.NotebookClient(notebook).execute()
    outputs = [[out.get("data", {}) for out in cell.outputs] for cell in notebook.cells]
    assert [sum("image/png" in data for data in own) for own in outputs] == list(pictures.values())


def test_several_models_share_one_projection():
    moved = np.vstack([ROWS[1], ROWS[1:]])  # w0 has come to mean w1
    other = KeyedVectors.from_arrays(KEYS, moved @ ortho_group.rvs(5, random_state=1))
    (axes,) = WV.plot(KEYS[:4], models={"then": WV, "now": other}).axes
    then, now = (np.array(dots.get_offsets()) for dots in axes.collections)
    np.testing.assert_allclose(now, then[[1, 1, 2, 3]], atol=0.02)
    assert [text.get_text() for text in axes.get_legend().get_texts()] == ["then", "now"]
    arrows = [text for text in axes.texts if not text.get_text()]
    np.testing.assert_allclose([(a.xyann, a.xy) for a in arrows], np.stack([then, now], axis=1))


def test_models_that_do_not_fit_together():
    fewer = KeyedVectors.from_arrays(KEYS[1:], ROWS[1:])
    with pytest.warns(WordvecWarning, match="no dot for 'w0' in b"):
        WV.plot(KEYS[:3], models={"a": WV, "b": fewer})
    for words, models, cause in [
        (
            KEYS[:3],
            {"a": KeyedVectors.from_arrays(KEYS, ROWS[:, :4])},
            "size 4 to vectors of size 5",
        ),
        (["w1", "yak"], {"a": WV}, "none of the models has 'yak'"),
        (KEYS[:3], [WV], "must be a dict"),
    ]:
        with pytest.raises(WordvecError, match=cause):
            WV.plot(words, models=models)
