"""Every result prints, becomes a data frame and JSON, and is drawn."""

import json

import numpy as np
import pytest

from tests.reference.measures import topical_text
from wordvec import KeyedVectors, Word2Vec, evaluate

ODD = "$a_$<b>\x1b"  # neither a formula, nor a tag, nor a terminal's escape
LINES = [[ODD if w == "t0w0" else w for w in line] for line in topical_text(1, 150)]
MODEL = Word2Vec(vector_size=6, epochs=1, workers=1)
PAIRS = [(f"t1w{n}", f"t5w{n}") for n in range(3)]
HALVES = {ODD: LINES[:75], "b": LINES[75:]}
MEASURES = {
    "weat": lambda wv: evaluate.weat(wv, [ODD, "t0w1"], ["t5w0", "t5w1"], [ODD], ["t5w2"]),
    "axis": lambda wv: evaluate.semantic_axis(wv, PAIRS, [ODD, "t5w4"]),
    "one group": lambda wv: evaluate.a_la_carte(wv, LINES).usage(ODD),
    "two groups": lambda wv: evaluate.a_la_carte(wv, LINES).usage(ODD, HALVES, permutations=50),
    "fit": lambda wv: evaluate.a_la_carte(wv, [*LINES, [ODD] * 99], min_count=40),
    "change": lambda _: evaluate.semantic_change(*HALVES.values(), MODEL, words=[ODD], controls=2),
    "bootstrap": lambda _: evaluate.bootstrap(
        HALVES, lambda m: evaluate.semantic_axis(m, PAIRS[:1], [ODD, "t2w0"]), MODEL, resamples=2
    ),
}


@pytest.fixture(scope="module")
def wv():
    return Word2Vec(LINES, vector_size=6, workers=1).wv


@pytest.mark.parametrize("name", MEASURES)
def test_it_prints_converts_and_draws(wv, name):
    result = MEASURES[name](wv)
    assert "$a_$<b>\\x1b" in repr(result) and len(repr(result).splitlines()) <= 22
    assert "<b>" not in result._repr_html_()
    rows, frame = json.loads(json.dumps(result.to_dict()))["rows"], result.to_frame()
    assert frame[list(rows[0])].to_dict("records") == rows
    (axes,) = result.plot(title=ODD).axes
    assert axes.get_xlabel() and axes.has_data()


@pytest.mark.slow
@pytest.mark.parametrize("name", MEASURES)
def test_its_pdf_embeds_truetype(wv, name, tmp_path):
    MEASURES[name](wv).plot(tmp_path / "plot.pdf", title=ODD)
    written = (tmp_path / "plot.pdf").read_bytes()
    assert b"/FontFile2" in written and b"/Type3" not in written


def test_a_plot_shows_the_figures_and_both_ends_of_a_long_list(wv):
    result = evaluate.semantic_axis(wv, PAIRS, wv.index_to_key[20:])
    (axes,), words = result.plot(topn=4).axes, list(result.places)
    drawn = words[:2] + words[-2:]
    assert [label.get_text() for label in axes.get_yticklabels()] == drawn
    assert list(axes.lines[0].get_xdata()) == [result.places[word] for word in drawn]
    bars = np.array(axes.collections[0].get_segments())[..., 0]
    np.testing.assert_allclose(bars, [result.intervals[word] for word in drawn])
    assert f"20 of {len(words)} rows shown" in repr(result)
    assert len(result.plot().axes[0].get_yticks()) == len(words) > 50


def test_right_to_left_poles_stay_at_their_ends(wv):
    high, low = "\u05e2\u05e9\u05d9\u05e8", "\u05e2\u05e0\u05d9"
    named = KeyedVectors.from_arrays([high, low, "a"], wv.vectors[:3])
    (axes,) = evaluate.semantic_axis(named, [(high, low)]).plot().axes
    assert {text.get_text().strip("\u2190 \u2192"): text.xy[0] for text in axes.texts} == {
        low: 0,
        high: 1,
    }


def word_counts(names):
    return evaluate.bootstrap(
        dict.fromkeys(names, LINES[:10]),
        lambda corpus: {"a": corpus.total_words, "b": len(corpus.encoded.counts)},
        lambda corpus, seed: corpus,
        resamples=2,
    )


def test_the_difference_of_two_corpora_is_drawn():
    legend = (result := word_counts("xy")).plot().axes[0].get_legend()
    assert "the difference is y less x" in repr(result)
    assert [text.get_text() for text in legend.get_texts()] == ["x", "y", "y less x"]


@pytest.mark.slow
def test_long_names_and_many_series_stay_inside_the_figure(wv):
    long = [f"counterrevolutionaries{n}" for n in range(12)]
    named = KeyedVectors.from_arrays(long, wv.vectors[:12])
    decades = word_counts(f"speeches-{year}" for year in range(1900, 2000, 10))
    for result in (evaluate.weat(named, *np.split(np.array(long), 4)), decades):
        (figure := result.plot(title="A title")).draw_without_rendering()
        (axes,) = figure.axes
        parts = [axes.get_legend(), axes.title, axes.xaxis.label, *axes.texts]
        boxes = [part.get_window_extent() for part in parts]
        assert all(
            figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max) for box in boxes
        )
        assert all(box.count_overlaps(boxes) == 1 for box in boxes)
    assert len({(line.get_color(), line.get_marker()) for line in axes.lines[:10]}) == 10
