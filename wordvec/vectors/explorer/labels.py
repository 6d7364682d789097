"""The labels that colour a map: the user's, or else those of clusters."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from wordvec.base.cosine import Floats
from wordvec.base.display import shown
from wordvec.base.histories import is_list
from wordvec.base.keys import Key, plain_key
from wordvec.errors import BadType, BadValue, warn
from wordvec.text.tables.cells import as_text
from wordvec.vectors.lookup import Keyed
from wordvec.vectors.search import kmeans

_MOST_CLUSTERS = 12  # as many as the page has colours that are easily told apart
_NAMING_KEYS = 100  # a cluster's first keys, the best known, of which the most central name it


def labels_by_key(wv: Keyed, labels: Any, words: list[Key]) -> dict[Key, str]:
    """From {key: label} or {label: keys}. A key's several labels are joined into one.

    Among `words` there may be keys that have no row, but a vector made of subwords.
    """
    if not hasattr(labels, "items") or hasattr(labels, "columns"):
        raise BadType(
            f"labels cannot be a {type(labels).__name__}",
            "give {key: label}, {label: keys}, or a pandas Series that is indexed by key",
        )
    given = list(labels.items())
    if isinstance(labels, Mapping) and given and all(is_list(keys) for _, keys in given):
        given = [(key, label) for label, keys in given for key in keys]
    found: dict[Key, dict[str, None]] = {}
    unknown, composed = [], set(words)
    for key, label in given:
        if (row := wv.vocabulary.match(plain_key(key))) is None and key not in composed:
            unknown.append(key)
        elif text := as_text(label):
            found.setdefault(key if row is None else wv.vocabulary[row], {})[text] = None
    example = f", such as {unknown[0]!r:.60}" if unknown else ""
    if not found or (words and composed.isdisjoint(found)):
        raise BadValue(
            f"no key of the map has a label, and {len(unknown):,} are for unknown keys{example}",
            "give {key: label} or {label: keys}, and check the keys' spelling and case",
        )
    if unknown:
        warn(f"{len(unknown):,} of the labels are for keys that have no vector{example}")
    return {key: ", ".join(sorted(texts)) for key, texts in found.items()}


def cluster_labels(keys: list[Key], units: Floats, seed: int) -> dict[Key, str]:
    """Each key's k-means cluster, which is named after three of its keys."""
    count = min(_MOST_CLUSTERS, round((len(keys) / 2) ** 0.5))
    clusters, names = kmeans.clusters(units.__getitem__, len(keys), count, seed), {}
    for cluster in np.unique(clusters):
        rows = np.flatnonzero(clusters == cluster)
        closeness = units[rows[:_NAMING_KEYS]] @ units[rows].mean(axis=0)
        central = rows[np.argsort(-closeness, kind="stable")[:3]]
        names[cluster] = ", ".join(shown(keys[row]) for row in central)
    return {key: names[cluster] for key, cluster in zip(keys, clusters, strict=True)}
