"""Cross-encoders, which read a query and a text together and score how well they match."""

from collections.abc import Iterable
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from wordvec.base import machine
from wordvec.contextual import exporting
from wordvec.contextual.graph import Floats
from wordvec.contextual.network import Network
from wordvec.contextual.text import Framed, checked, listed, windows
from wordvec.errors import BadType, BadValue
from wordvec.io.paths import StrPath, given_path


class CrossEncoder:
    """A model that scores pairs of texts, such as a reranker for `DocumentIndex.search`.

    A pickle names the model, without its weights, and opens it again.

    Parameters
    ----------
    model : str or Path
        A name on the Hugging Face hub, a folder of transformers' or one from `export`: a BERT or
        one of its relatives, with a head that gives one score.
    revision : str, optional
        A branch, tag or commit on the hub; by default "main".
    workers : int, optional
        Threads; by default all usable cores.
    progress : bool, default False
        Show the download's progress.

    Examples
    --------
    >>> model = CrossEncoder("cross-encoder/ms-marco-MiniLM-L6-v2")  # doctest: +SKIP
    >>> model.predict([("Who lives in Berlin?", "Cats like fish.")]).shape  # doctest: +SKIP
    (1,)
    """

    __module__ = "wordvec.contextual"  # the path that its pickles name

    def __init__(
        self,
        model: StrPath,
        *,
        revision: str | None = None,
        workers: int | None = None,
        progress: bool = False,
    ) -> None:
        exported = exporting.load(model, "cross-encoder", revision=revision, progress=progress)
        self._network = Network(str(model), exported, machine.worker_count(workers))
        local = Path(given_path(model))
        self._model = str(local.resolve()) if local.is_dir() else model
        self._commit = None if local.is_dir() else exported.settings.get("commit")
        self._options: dict[str, Any] = {"revision": revision, "workers": workers}
        sample = self._network.tokenizer.inner.encode("a", "b")
        tokens = zip(sample.sequence_ids, sample.ids, sample.type_ids, strict=True)
        self._layout = [list(run) for _, run in groupby(tokens, lambda token: token[0])]

    def predict(self, pairs: Iterable[tuple[str, str]]) -> Floats:
        """The model's score for each pair, as a logit. Higher is a better match.

        A text that the model cannot see at once gets the best score of its windows.

        Parameters
        ----------
        pairs : iterable of (str, str)
            Each is a query and a text.
        """
        queries, texts = [], []
        for pair in listed("pairs", pairs):
            if not isinstance(pair, tuple | list) or len(pair) != 2:
                raise BadType(f"{pair!r:.60} is not a pair", "give a list of (query, text)")
            queries.append(self._network.cased(checked("a query", pair[0])))
            texts.append(self._network.cased(checked("a text", pair[1])))
        ids = self._network.tokenizer.ids
        by_pair = list(map(self._windows, ids(queries), ids(texts)))
        rows = [row for own in by_pair for row in own]
        scores = np.empty(len(rows), np.float32)
        for index, (logits,) in self._network.outputs(rows, ["logits"]):
            scores[index] = logits[0]
        counts = np.array([len(own) for own in by_pair], np.intp)
        return np.maximum.reduceat(scores, np.cumsum(counts) - counts)

    def _windows(self, query: list[int], text: list[int]) -> list[Framed]:
        most = self._network.settings["max_length"]
        if (room := most - len(self._framed(query, [])[0])) < min(len(text), most // 8):
            raise BadValue(
                f"a query has {len(query):,} tokens, and the model reads {most:,} with the text",
                "shorten the query",
            )
        starts = [start for start, _, _ in windows(len(text), room)]
        return [self._framed(query, text[start : start + room]) for start in starts]

    def _framed(self, *parts: list[int]) -> Framed:
        """The two texts among the model's special tokens."""
        ids, types = list[int](), list[int]()
        for run in self._layout:
            own = [token for _, token, _ in run] if run[0][0] is None else parts[run[0][0]]
            ids += own
            types += [kind for *_, kind in run] if run[0][0] is None else [run[0][2]] * len(own)
        return ids, types

    def __repr__(self) -> str:
        return f"CrossEncoder({self._network.name!r})"

    def __getstate__(self) -> dict[str, Any]:
        return {"params": self._options | {"model": self._model}, "commit": self._commit}

    def __setstate__(self, state: dict[str, Any]) -> None:
        params, commit = state["params"], state["commit"]
        CrossEncoder.__init__(self, **params)  # first as it was cached, which needs no network
        if commit and self._commit != commit:
            CrossEncoder.__init__(self, **params | {"revision": commit})
