"""Looking at vectors: clusters, a data frame, and pictures."""

from collections.abc import Iterable, Mapping
from itertools import compress, pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from wordvec.base import checks, cosine, extras
from wordvec.base.docstrings import parameters_from
from wordvec.base.histories import is_list
from wordvec.base.keys import Key, key_list, plain_key
from wordvec.errors import BadType, BadValue, UnknownKey, warn
from wordvec.io.paths import StrPath
from wordvec.vectors.analysis.alignment import align_to
from wordvec.vectors.lookup import Keyed, matrix_of, vectors_of
from wordvec.vectors.search import kmeans

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAP_WORDS, HEAT_MAP_WORDS = 50, 20  # the first keys, drawn when none are named


def _keys(name: str, words: Iterable[Key]) -> list[Key]:
    return list(map(plain_key, key_list(name, words)))


def cluster(
    wv: Keyed,
    /,
    k: int,
    words: Iterable[Key] | None = None,
    *,
    iterations: int = 30,
    seed: int = 1,
    progress: bool = False,
) -> dict[Any, int]:
    """Group the keys by cosine, with k-means.

    Parameters
    ----------
    k : int
        How many clusters. There may be fewer if many vectors are equal.
    iterations : int, default 30
        The most passes over the vectors.

    Returns
    -------
    dict
        Each key's cluster. They are numbered from 0, the largest first.

    Examples
    --------
    >>> from wordvec import KeyedVectors
    >>> wv = KeyedVectors.from_arrays(["cat", "dog", "car"], [[1, 0], [1, 0.1], [0, 1]])
    >>> wv.cluster(2)
    {'cat': 0, 'dog': 0, 'car': 1}
    """
    keys = wv.vocabulary.keys[:] if words is None else list(dict.fromkeys(_keys("words", words)))
    take = wv.storage.take if words is None else matrix_of(wv, keys).__getitem__
    labels = kmeans.clusters(take, len(keys), k, seed, iterations, progress)
    return dict(zip(keys, labels.tolist(), strict=True))


def to_frame(wv: Keyed, /, words: Iterable[Key] | None = None) -> Any:
    """A copy of the vectors as a pandas DataFrame, indexed by key. Needs the `pandas` extra."""
    pandas = extras.require("pandas", "pandas")
    keys = wv.vocabulary.keys[:] if words is None else _keys("words", words)
    matrix = wv.storage.take(np.arange(len(keys))) if words is None else matrix_of(wv, keys)
    try:
        index = pandas.Index(keys, name="key")
    except UnicodeError:  # undecoded bytes, which Arrow's strings cannot hold
        index = pandas.Index(keys, name="key", dtype=object)
    return pandas.DataFrame(matrix, index, copy=False)


def _group_of_each(groups: Any, words: list[Key] | None) -> dict[Key, Any]:
    if hasattr(groups, "to_dict") and not _is_numbered(groups, words):
        groups = groups.to_dict()
    if not isinstance(groups, Mapping):
        names = key_list("groups", groups)
        if words is None or len(names) != len(words):
            raise BadValue(
                f"there are {len(words or ()):,} words but {len(names):,} entries in groups",
                "give a group for each word, or a dict of each group's words",
            )
        return dict(zip(words, names, strict=True))
    if not any(map(is_list, groups.values())):
        return dict(zip(_keys("groups", groups), groups.values(), strict=True))
    return {key: name for name, members in groups.items() for key in _keys("a group", members)}


def _is_numbered(series: Any, words: list[Key] | None) -> bool:
    """Whether a pandas column runs beside the words, rather than being indexed by them."""
    return words is not None and not any(word in series.index for word in words)


def in_each_model(
    wv: Keyed, models: Mapping[Any, Any], words: list[Key]
) -> tuple[list[Key], list[int], cosine.Floats, list[tuple[int, int]]]:
    """A point for each word in each model that has it: their keys, their models' numbers and their
    vectors, aligned to `wv`. Last come the steps from each point to its word's next."""
    each = [getattr(m, "wv", m) for m in models.values()] if isinstance(models, Mapping) else []
    if not each or not all(hasattr(one, "storage") for one in each):
        raise BadType("models must be a dict of KeyedVectors or models", "give {name: vectors}")
    keys: list[Key] = []
    numbers, rows, absent = [], [], []
    for number, (name, one) in enumerate(zip(models, each, strict=True)):
        found, vectors = vectors_of(one, words)
        rows.append(cosine.widened(vectors) @ align_to(one, wv).rotation)
        keys += compress(words, found)
        numbers += [number] * len(vectors)
        absent += [f"{word!r} in {name}" for word in compress(words, ~found)]
    if unknown := [word for word in words if word not in keys]:
        raise UnknownKey(f"none of the models has {unknown[0]!r}", "check its spelling")
    if absent:
        warn(f"the map has no dot for {', '.join(absent):.200}, for lack of a vector")
    places = [[at for at, key in enumerate(keys) if key == word] for word in words]
    return keys, numbers, np.vstack(rows), [step for own in places for step in pairwise(own)]


def plot(
    wv: Keyed,
    /,
    words: Iterable[Key] | None = None,
    *,
    groups: Any = None,
    clusters: int | None = None,
    models: Mapping[Any, Any] | None = None,
    method: Any = "pca",
    arrows: Iterable[Iterable[Key]] = (),
    title: str = "",
    font: str | None = None,
    seed: int = 1,
    ax: Any = None,
    path: StrPath | None = None,
) -> "Figure":
    """Draw a 2-D map of words, whose labels do not overlap. Needs the `plot` extra.

    Parameters
    ----------
    words : list of keys, optional
        At most 500. By default those of `groups` and `arrows` or, without them, the first 50.
    groups : dict or list, optional
        Colours, with a legend: {name: words}, {word: name}, or a name for each word.
    clusters : int, optional
        Colour the words by so many k-means clusters.
    models : dict, optional
        {name: vectors or model}, such as one for each period. Each is aligned to these vectors and
        drawn in their place, in its own colour. Arrows follow each word from one to the next.
    method : {"pca", "tsne"} or an object with fit_transform, default "pca"
        How the unit vectors become two numbers; UMAP is such an object. Only PCA keeps parallel
        arrows parallel. t-SNE needs the `sklearn` extra.
    arrows : list of pairs of keys, optional
        Each is drawn from its first word to its second.
    title : str, default ""
        A heading.
    font : str, optional
        An installed font, for letters that matplotlib's lacks.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default, in a new figure.
    path : str or Path, optional
        Also write the figure, as .png, .svg or .pdf.

    Returns
    -------
    matplotlib.figure.Figure
        It shows inline in Jupyter.

    Examples
    --------
    >>> from wordvec import KeyedVectors
    >>> wv = KeyedVectors.from_arrays(["cat", "dog", "car"], [[1, 0], [1, 0.1], [0, 1]])
    >>> figure = wv.plot(groups={"pets": ["cat", "dog"], "other": ["car"]}, path="map.png")
    """
    from wordvec.io import pictures
    from wordvec.vectors.plots import wordmap  # slow to import, and rarely needed

    pictures.check_path(path)
    seed = checks.integer("seed", seed, 0, 2**32 - 1)
    if isinstance(words, Mapping) and groups is None:
        words, groups = None, words
    colouring = {"groups": groups, "clusters": clusters, "models": models}
    if len(used := [name for name, one in colouring.items() if one is not None]) > 1:
        raise BadValue(f"{used[0]} and {used[1]} both choose the colours", "give one of them")
    listed = None if words is None else _keys("words", words)
    group_of = {} if groups is None else _group_of_each(groups, listed)
    given = key_list("arrows", arrows.items() if isinstance(arrows, Mapping) else arrows)
    pairs = [_keys("an arrow", pair) for pair in given]
    if odd := [pair for pair in pairs if len(pair) != 2]:
        raise BadValue(f"an arrow must be a pair of words, not {odd[0]!r}", "give (from, to)")
    if listed is None:
        listed = list(group_of) if group_of or pairs else wv.vocabulary.first(MAP_WORDS)
    keys = list(dict.fromkeys([*listed, *(key for pair in pairs for key in pair)]))
    wordmap.check_count(len(keys))
    if models is None:
        matrix, ends = matrix_of(wv, keys), [(keys.index(a), keys.index(b)) for a, b in pairs]
        names = list(dict.fromkeys(group_of[key] for key in keys if key in group_of))
        numbers = [names.index(group_of[k]) if k in group_of else wordmap.NO_GROUP for k in keys]
    elif pairs:
        raise BadValue("models= draws arrows of its own", "leave out arrows")
    else:
        (keys, numbers, matrix, ends), names = in_each_model(wv, models, keys), list(models)
        wordmap.check_count(len(keys))
    if len(keys) < 2:
        raise BadValue("a map needs at least 2 words", "give more")
    if clusters is not None:
        numbers = kmeans.clusters(matrix.__getitem__, len(keys), clusters, seed).tolist()
    links = [wordmap.Arrow(start, end, False) for start, end in ends]
    projection = wordmap.project(matrix, method, seed)
    axes = wordmap.draw(
        projection,
        keys=keys,
        groups=numbers,
        names=names,
        arrows=links,
        title=title,
        font=font,
        ax=ax,
    )
    return pictures.finish(axes, path)


@parameters_from(plot)
def plot_similarity(
    wv: Keyed,
    /,
    words: Iterable[Key] | None = None,
    others: Iterable[Key] | None = None,
    *,
    title: str = "",
    font: str | None = None,
    ax: Any = None,
    path: StrPath | None = None,
) -> "Figure":
    """Draw a heat map of the cosines between words. Needs the `plot` extra.

    Parameters
    ----------
    words : list of keys, optional
        The rows, at most 100; by default, the first 20 keys.
    others : list of keys, optional
        The columns; by default, `words`.

    Returns
    -------
    matplotlib.figure.Figure
        It shows inline in Jupyter.
    """
    from wordvec.io import pictures
    from wordvec.vectors.plots import heatmap

    pictures.check_path(path)
    rows = wv.vocabulary.first(HEAT_MAP_WORDS) if words is None else _keys("words", words)
    columns = rows if others is None else _keys("others", others)
    for side in (rows, columns):
        heatmap.check_count(len(side))
    cosines = cosine.unit(matrix_of(wv, rows)) @ cosine.unit(matrix_of(wv, columns)).T
    return pictures.finish(
        heatmap.draw(cosines, rows, columns, title=title, font=font, ax=ax), path
    )
