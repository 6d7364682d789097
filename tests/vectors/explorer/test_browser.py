"""The page in Chromium, used as a person would use it."""

import re
import shutil

import numpy as np
import pytest

from tests.vectors.explorer.pages import ODD_KEYS, topics, unpacked
from wordvec import KeyedVectors
from wordvec.base.display import shown

playwright = pytest.importorskip("playwright.sync_api", reason="needs the dev extra")
expect = playwright.expect
expect.set_options(timeout=30_000)  # for a busy machine
pytestmark = pytest.mark.slow

# Records where the canvas last drew each name, since it keeps no text.
WATCH_NAMES = """
const pen = CanvasRenderingContext2D.prototype, { fillText, scale } = pen;
pen.scale = function (...a) { window.drawn = []; return scale.apply(this, a); };
pen.fillText = function (...a) { window.drawn.push(a); return fillText.apply(this, a); };
"""
NEXT_FRAME = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        program = shutil.which("chromium") or shutil.which(driver.chromium.executable_path)
        if not program:
            pytest.skip("needs Chromium: install it, or run `playwright install chromium`")
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser, tmp_path):
    """visit(html) opens it from a file. Any error, dialog or further request fails the test."""
    events, tabs, path = [], [], tmp_path / "page.html"

    def open_tab(html, **settings):
        path.write_text(html, "utf-8")
        tabs.append(tab := browser.new_page(reduced_motion="reduce", **settings))
        for kind in ("pageerror", "console", "dialog", "websocket"):
            tab.on(kind, lambda event: events.append(event))
        tab.on("request", lambda sent: sent.url == path.as_uri() or events.append(sent))
        tab.add_init_script(WATCH_NAMES)
        tab.goto(path.as_uri())
        for frame in tab.frames[1:] or tab.frames:
            frame.locator("#legend li").first.wait_for()
        return tab

    yield open_tab
    for tab in tabs:
        tab.close()
    assert events == []


@pytest.fixture(scope="module")
def wv():
    return topics(250, keys=["Café", "cafeteria", "new_york"])


@pytest.fixture(scope="module")
def html(wv):
    return wv.explore(labels={key: f"topic {row % 10}" for row, key in enumerate(wv)}).html


def results(tab):
    keys, values = (tab.locator(f"#results {tag}").all_text_contents() for tag in ("bdi", "data"))
    return keys, [float(value) for value in values if value]


def search(tab, text):
    tab.get_by_label("Search").fill(text)
    tab.get_by_label("Search").press("Enter")
    return results(tab)


def names(tab):
    """Each name on the map, and the pixel at which it starts."""
    tab.evaluate(NEXT_FRAME)
    return {text: np.array(place) for text, *place in tab.evaluate("window.drawn")}


def test_search_gives_the_neighbours_of_most_similar(visit, wv, html):
    tab = visit(html)
    tab.get_by_label("Search").fill("caf")
    assert results(tab)[0] == ["Café", "cafeteria"] and {*names(tab)} >= {"Café", "cafeteria"}
    for text, key in [("CAFE", "Café"), ("new york", "new_york"), ("w10", "w10")]:
        keys, cosines = search(tab, text)
        expected = dict(wv.most_similar(key, topn=15))
        assert keys == list(expected)
        assert cosines == pytest.approx(list(expected.values()), abs=6e-4)
        assert key in names(tab)
    assert search(tab, "yak") == ([], [])
    expect(tab.get_by_role("status")).to_have_text("No key holds yak")


def test_the_keyboard_does_everything(visit, wv, html):
    tab = visit(html)
    press, status, whole = tab.keyboard.press, tab.get_by_role("status"), names(tab)
    press("/")
    tab.keyboard.type("caf")
    press("ArrowDown"), press("ArrowDown"), press("Enter")
    expect(status).to_have_text("Nearest to cafeteria")
    press("Enter")
    expect(status).to_have_text(f"Nearest to {wv.most_similar('cafeteria')[0][0]}")
    press("Tab")
    expect(tab.get_by_label("Map", exact=True)).to_be_focused()
    expect(tab.locator("#help")).to_be_visible()
    press("Escape"), press("0")
    assert names(tab).keys() == whole.keys()
    press("ArrowLeft")
    assert np.median([x - whole[key][0] for key, (x, _) in names(tab).items() if key in whole]) == (
        pytest.approx(40)
    )
    press("+"), press("+"), press("+")
    assert len(names(tab)) < len(whole)
    press("0"), names(tab), press("Enter")
    expect(status).to_contain_text("Nearest to ")
    for key in ["Tab"] * 5 + ["ArrowDown", "Space"]:
        press(key)
    assert results(tab)[0] == wv.index_to_key[1::10]

    press("/")
    for start in ("cafet", "new", "w17"):
        if start == "cafet":
            press("Tab")
        tab.keyboard.type(start)
        press("Enter")
    expect(status).to_have_text("new_york − cafeteria + w17")
    assert results(tab)[0][0] == wv.most_similar(["new_york", "w17"], ["cafeteria"])[0][0]


def test_the_pointer_drags_zooms_and_picks(visit, html):
    tab = visit(html)
    left, before = tab.locator("canvas").bounding_box()["x"], names(tab)
    key = min(before, key=lambda key: np.hypot(*before[key] - [480, 360]))
    x, y = before[key] + [left + 3, 0]
    tab.mouse.move(x, y), tab.mouse.down(), tab.mouse.move(x + 30, y + 18), tab.mouse.up()
    assert names(tab)[key] == pytest.approx(before[key] + [30, 18], abs=1)
    expect(tab.get_by_role("status")).to_be_empty()
    tab.mouse.click(x + 30, y + 18)
    expect(tab.get_by_role("status")).to_have_text(f"Nearest to {key}")
    tab.keyboard.press("Escape")
    tab.mouse.wheel(0, -700)
    assert len(names(tab)) < len(before) / 2
    tab.get_by_label("Show the whole map").click()
    assert names(tab).keys() == before.keys()


def test_keys_and_labels_stay_text(visit):
    wv = topics(len(ODD_KEYS), keys=ODD_KEYS)
    tab = visit(wv.explore(labels={key: key for key in ODD_KEYS}, title=ODD_KEYS[1]).html)
    assert tab.title() == tab.locator("h1").text_content() == ODD_KEYS[1]
    assert {*tab.locator("#legend bdi").all_text_contents()} == {*map(shown, ODD_KEYS)}
    for key in ODD_KEYS:
        keys, _ = search(tab, shown(key))
        assert tab.get_by_role("status").text_content() == f"Nearest to {shown(key)}"
        assert keys == [shown(k) for k, _ in wv.most_similar([7 if key == "7" else key], topn=15)]
    assert tab.locator("b, img, bdi *").count() == 0 and tab.evaluate("window.ran") is None
    assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_several_pages_in_one_notebook_keep_apart(visit, wv):
    other = topics(30, keys=ODD_KEYS)
    cells = "".join(vectors.explore(method="pca")._repr_html_() for vectors in (wv, other))
    tab = visit(f"<h1>Notebook</h1>{cells}")
    for frame, vectors in zip(tab.frames[1:], (wv, other), strict=True):
        assert search(frame, "w29")[0] == [
            shown(k) for k, _ in vectors.most_similar("w29", topn=15)
        ]
    assert tab.locator("h1").evaluate("h => getComputedStyle(h).fontSize") == "32px"


def contrast(*colours):
    """WCAG's ratio, of two colours as CSS writes them."""
    parts = np.array([re.findall(r"[\d.]+", colour)[:3] for colour in colours], float) / 255
    light = np.where(parts < 0.04045, parts / 12.92, ((parts + 0.055) / 1.055) ** 2.4)
    low, high = sorted(light @ [0.2126, 0.7152, 0.0722] + 0.05)
    return high / low


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_is_legible_on_a_phone(visit, html, scheme):
    tab = visit(html, color_scheme=scheme, viewport={"width": 320, "height": 640})

    def style(selector, name):
        return tab.locator(selector).first.evaluate(f"e => getComputedStyle(e).{name}")

    search(tab, "w10")
    assert "w10" in names(tab)
    paper, panel = style("main", "backgroundColor"), style("body", "backgroundColor")
    assert (contrast(paper, "rgb(0, 0, 0)") < 2) == (scheme == "dark")
    for selector in ("h1", "#about", "#results bdi", "#results data"):
        assert min(contrast(style(selector, "color"), back) for back in (paper, panel)) > 4.5
    assert tab.evaluate("document.documentElement.scrollWidth") == 320
    expect(tab.locator("canvas")).to_be_in_viewport(ratio=1)
    expect(tab.locator("#results li").first).to_be_in_viewport()
    tab.get_by_label("Light or dark").click()
    assert contrast(style("main", "backgroundColor"), paper) > 10


def test_the_largest_page_is_small_and_its_analogies_are_close(visit):
    """Random vectors compress worst, and have the most near ties."""
    random = np.random.default_rng(0)
    keys = [random.bytes(6).hex() for _ in range(20_001)]
    wv = KeyedVectors.from_arrays(keys, random.normal(size=(20_001, 300)).astype(np.float32))
    html = wv.explore(method="pca", labels={keys[0]: "first"}).html
    assert len(html.encode()) < 10_000_000 and unpacked(html)["keys"] == keys[:20_000]
    tab, shared = visit(html), 0
    expect(tab.locator("#about")).to_have_text("20,000 of 20,001 keys, of size 300")
    expected = wv.most_similar(keys[19_999], topn=15, restrict_vocab=20_000)
    assert search(tab, keys[19_999])[0] == [key for key, _ in expected]
    tab.get_by_label("A", exact=True).fill(keys[0]), tab.get_by_label("B", exact=True).fill(keys[1])
    for key in keys[2:12]:
        tab.get_by_label("C", exact=True).fill(key)
        found, cosines = results(tab)
        true = wv.most_similar([keys[1], key], [keys[0]], topn=30, restrict_vocab=20_000)
        assert cosines == pytest.approx([dict(true)[k] for k in found], abs=0.005 + 0.002)
        shared += len(set(found) & set(dict(true[:10])))
    assert shared >= 95
