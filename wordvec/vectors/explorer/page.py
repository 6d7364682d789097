"""The page: its keys, what is computed for them, and how that is packed into HTML."""

import base64
import gzip
import html
import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from importlib import resources
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from wordvec.base import checks, cosine
from wordvec.base.arrays import Array, Indices
from wordvec.base.cosine import Floats
from wordvec.base.display import shown
from wordvec.base.keys import Key, key_list
from wordvec.base.progress import progress_bar
from wordvec.errors import BadValue
from wordvec.io.atomic import atomic_write, check_writable
from wordvec.io.paths import StrPath, given_path
from wordvec.vectors.explorer.labels import cluster_labels, labels_by_key
from wordvec.vectors.lookup import Keyed, matrix_of, named_keys
from wordvec.vectors.search.neighbours import nearest

MAX_KEYS = 20_000
MAX_NUMBERS = 100_000_000  # in all the vectors: more make a page that browsers cannot open
NEIGHBOURS = 15


@dataclass(frozen=True)
class Page:
    """A map of keys. It shows inline in a notebook, and `html` is its whole text."""

    html: str = field(repr=False)
    key_count: int

    def _repr_html_(self) -> str:
        # A frame keeps each page's script, styles and ids to itself.
        return (
            '<iframe title="Map of vectors" sandbox="allow-scripts" '
            f'style="width: 100%; height: 640px; border: 0" srcdoc="{html.escape(self.html)}">'
            "</iframe>"
        )


def explore(
    wv: Keyed,
    /,
    path: StrPath | None = None,
    words: Iterable[Key] | None = None,
    *,
    labels: Any = None,
    title: str = "",
    method: Any = "tsne",
    seed: int = 1,
    progress: bool = False,
) -> Page:
    """Make one self-contained page: a map with zoom, search, neighbours and analogies.

    A key's 15 neighbours are those that `most_similar` finds among the page's keys. Analogies are
    answered in the browser, from vectors of 8 bits a number, so near ties may swap.

    Parameters
    ----------
    path : str or Path, optional
        Also write the page, as .html.
    words : list of keys, optional
        At most 20,000; earlier ones are named first on the map. By default, the keys that have
        labels, and as many of the first keys as there is room for.
    labels : dict or pandas.Series, optional
        Colours, with a legend: {key: label} or {label: keys}. By default, k-means clusters.
    title : str, default ""
        A heading.
    method : {"tsne", "pca"} or an object with fit_transform, default "tsne"
        How the unit vectors become two numbers; UMAP is such an object.
    seed : int, default 1
        Seeds the random choices.
    progress : bool, default False
        Show a progress bar.

    Returns
    -------
    Page
        It shows inline in Jupyter, and its `html` is the file's text.

    Examples
    --------
    >>> from wordvec import KeyedVectors
    >>> wv = KeyedVectors.from_arrays(["cat", "dog", "car"], [[1, 0], [1, 0.1], [0, 1]])
    >>> wv.explore("map.html", labels={"pet": ["cat", "dog"]})
    Page(key_count=3)
    """
    from wordvec.vectors.explorer import layout  # slow to import, and rarely needed
    from wordvec.vectors.plots.wordmap import project

    check_path(path)
    seed = checks.integer("seed", seed, 0, 2**32 - 1)
    keys = [] if words is None else list(dict.fromkeys(named_keys(wv, key_list("words", words))))
    label_of = {} if labels is None else labels_by_key(wv, labels, keys)
    keys = _default_keys(wv, label_of) if words is None else keys
    if not 2 <= len(keys) <= MAX_KEYS or not 0 < len(keys) * wv.storage.size <= MAX_NUMBERS:
        raise BadValue(
            f"a map holds 2 to {MAX_KEYS:,} keys and up to {MAX_NUMBERS:,} numbers, "
            f"not {len(keys):,} keys of size {wv.storage.size:,}",
            "give more" if len(keys) < 2 else "choose some with words= (--limit)",
        )
    units = cosine.unit(matrix_of(wv, keys)).astype(np.float32)
    points: Floats = project(units, "pca" if method == "tsne" else method, seed).points
    neighbours, cosines = _neighbours(units, progress)
    if method == "tsne":
        with progress_bar(progress, "Laying out", layout.STEPS, "steps") as bar:
            points = layout.tsne(points, neighbours, seed, bar.update)

    label_of = label_of or cluster_labels(keys, units, seed)
    sizes = Counter(label_of[key] for key in keys if key in label_of)
    numbers = {label: number for number, (label, _) in enumerate(sizes.most_common())}
    facts = {
        "title": shown(title),
        "keys": list(map(shown, keys)),
        "total": len(wv.vocabulary),
        "areClusters": labels is None,
        "labels": list(map(shown, numbers)),
    }
    largest = np.abs(units).max(axis=1, keepdims=True)
    points = points - points.min(axis=0)
    arrays = {
        "labelOf": np.array([numbers.get(label_of.get(key, ""), -1) for key in keys]),
        "points": points * (32767 / (points.max() or 1)),
        "neighbours": neighbours,
        "cosines": np.clip(cosines, -1, 1) * 32767,
    }
    page = Page(_html(facts, arrays, units * 127 / np.where(largest, largest, 1)), len(keys))
    if path is not None:
        with atomic_write(path) as file:
            file.write(page.html.encode())
    return page


def check_path(path: StrPath | None) -> None:
    if path is not None:
        ending = Path(given_path(path)).suffix.lower()
        checks.choice(f"the file extension of {path}", ending, (".html", ".htm"))
        check_writable(path)


def _default_keys(wv: Keyed, labelled: dict[Key, str]) -> list[Key]:
    others = (key for key in wv.vocabulary.first(MAX_KEYS) if key not in labelled)
    row: Any = wv.vocabulary.row  # never None here
    chosen = sorted(labelled, key=row)[:MAX_KEYS]
    return sorted([*chosen, *islice(others, MAX_KEYS - len(chosen))], key=row)


def _neighbours(units: Floats, progress: bool) -> tuple[Indices, Floats]:
    """Each row's nearest other rows, and their cosines."""
    every, count = np.arange(len(units)), min(NEIGHBOURS, len(units) - 1)
    rows, cosines = np.empty((len(units), count), np.intp), np.empty((len(units), count))
    with progress_bar(progress, "Searching", len(units), "keys") as bar:
        for own in np.array_split(every, len(units) // 1000 + 1):
            found, scores = nearest(units, units[own], count + 1, every)
            others = np.argsort(found == own[:, None], axis=1, kind="stable")[:, :count]
            rows[own], cosines[own] = (np.take_along_axis(a, others, 1) for a in (found, scores))
            bar.update(len(own))
    return rows, cosines


def _html(facts: dict[str, Any], arrays: dict[str, Array], vectors: Floats) -> str:
    """All that is the user's goes into one base64 string, where no text can be taken for markup.

    It is the gzip of a line of JSON, the arrays in 16 bits, and the vectors in 8.
    """
    head = json.dumps(facts | {"lengths": {name: array.size for name, array in arrays.items()}})
    parts = [f"{head}\n".encode(), *(np.rint(a).astype("<i2").tobytes() for a in arrays.values())]
    packed = gzip.compress(b"".join([*parts, np.rint(vectors).astype("i1").tobytes()]), mtime=0)
    files = resources.files("wordvec.vectors.explorer")
    page = files.joinpath("page.html").read_text("utf-8")
    for name in ("page.css", "space.js", "camera.js", "map.js", "panel.js"):
        page = page.replace(f"/* {name} */", files.joinpath(name).read_text("utf-8"))
    return page.replace("/* data */", base64.b64encode(packed).decode())
