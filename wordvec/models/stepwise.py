"""What the models share of going in steps: the constructor, then `build_vocab`, then `train`."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields
from functools import partial, wraps
from typing import Any, TypeVar, cast

import numpy as np

from wordvec.corpus import Corpus, as_corpus
from wordvec.distributed.cluster import Cluster
from wordvec.distributed.shards import read_shard
from wordvec.errors import BadValue
from wordvec.io import container
from wordvec.io.paths import StrPath
from wordvec.models.base import Model
from wordvec.models.history import Epoch
from wordvec.models.job import Job
from wordvec.models.pretrained import Mask, frozen_rows, open_pretrained
from wordvec.models.together import ClusterRun
from wordvec.models.training import Supervision, run

_SUPERVISION = tuple(field.name for field in fields(Supervision))

Method = TypeVar("Method", bound=Callable[..., Any])


def collective(method: Method) -> Method:
    """For a method that every rank of `comm` calls: `_cluster` is set, and errors reach all."""

    @wraps(method)
    def call(self: "StepwiseModel", *arguments: Any, **keywords: Any) -> Any:
        if method.__name__ == "__init__":
            self.comm = keywords.get("comm")
        if self.comm is None or self._cluster or (cluster := Cluster(self.comm)).ranks == 1:
            return method(self, *arguments, **keywords)
        self._cluster = cluster
        try:
            with cluster.together():
                return method(self, *arguments, **keywords)
        finally:
            del self._cluster

    return cast(Method, call)


class StepwiseModel(Model):
    """`given` is always the `locals()` of a public method, whose keywords it looks up by name."""

    # Checked settings, which a subclass has from its options.
    vector_size: int
    alpha: float
    workers: int
    max_vocab_size: int | None

    comm: Any = None
    _cluster: Cluster | None = None

    @property
    def _leads(self) -> bool:
        """Progress, callbacks, checkpoints and held-out text are rank 0's alone."""
        return self._cluster is None or self._cluster.leads

    def _set_up(
        self, given: Mapping[str, Any], vector_size: int, concatenated: bool = False
    ) -> None:
        """Take the constructor's text options, and keep its other keywords for the later steps."""
        self._set_text_options(given["tokens"], given["encoding"], given["folder"])
        if self._cluster:
            cores = self._cluster.fair_cores()
            self.workers = cores if given["workers"] is None else self.workers
        freeze = given["freeze"]
        supervision = {name: given[name] for name in _SUPERVISION if self._leads}
        self._defaults = {
            **vars(Supervision(**supervision)),
            "pretrained": open_pretrained(
                given["pretrained"], vector_size, concatenated=concatenated
            ),
            "freeze": list(freeze) if isinstance(freeze, Iterator) else freeze,
        }
        self._defaults["held_out"] = self._held_out(given)

    def _set_text_options(self, tokens: Any, encoding: str, folder: StrPath | None) -> None:
        self.tokens, self.encoding, self.folder = tokens, encoding, folder
        self._defaults = {}
        self._pretrained_rows: Mask | None = None
        self._spent: dict[bool, tuple[Any, Corpus]] = {}  # the latest text, and held-out text
        self._is_training = False

    def _text_info(self) -> dict[str, Any]:
        tokens = self.tokens if isinstance(self.tokens, str) else None
        return {"tokens": tokens, "encoding": self.encoding}

    def _restore_text_info(self, stored: container.Stored) -> None:
        self._set_text_options(stored.info["tokens"], stored.info["encoding"], None)

    def _train_at_once(self: Any, given: Mapping[str, Any]) -> None:
        """The rest of a constructor that was given text."""
        if given["sentences"] is not None or given["corpus_file"] is not None:
            data = self._read(
                one_source(given["sentences"], given["corpus_file"]), given["progress"]
            )
            self.build_vocab(data)
            self.train(data)
            self._defaults, self._spent = {}, {}

    def _or_default(self, name: str, value: Any) -> Any:
        return self._defaults.get(name) if value is None else value

    def _supervision(self, given: Mapping[str, Any]) -> Supervision:
        chosen = {name: self._or_default(name, given[name]) for name in _SUPERVISION if self._leads}
        return Supervision(**{name: value for name, value in chosen.items() if value is not None})

    def _frozen(self, given: Mapping[str, Any]) -> Mask | None:
        freeze = self._or_default("freeze", given["freeze"])
        return frozen_rows(freeze, self.wv, self._pretrained_rows)

    def _held_out(self, given: Mapping[str, Any]) -> Any:
        source = self._or_default("held_out", given["held_out"])
        if source is None or not self._leads:
            return None
        return self._read(source, progress=False, whole=True)

    def _run(self, job: Job, supervision: Supervision) -> list[Epoch]:
        return run(self, job, supervision, ClusterRun if self._cluster else None)

    @collective
    def _read(self, source: Any, progress: bool | None, whole: bool = False) -> Any:
        """Text that can be read only once is kept, so that `train` can follow `build_vocab`."""
        read = partial(read_shard, self._cluster) if self._cluster and not whole else as_corpus
        if isinstance(source, Corpus):
            return read(source, folder=self.folder)
        is_stdin = isinstance(source, str) and source == "-"
        for spent, corpus in self._spent.values():
            if spent is source or (is_stdin and spent == "-"):
                return corpus
        if self.tokens is None:
            raise BadValue(
                "this model split its text with a function, which a file does not keep; "
                "set model.tokens to that function"
            )
        corpus = read(
            source,
            tokens=self.tokens,
            encoding=self.encoding,
            workers=self.workers,
            folder=self.folder,
            max_vocab_size=self.max_vocab_size,
            progress=bool(progress) and self._leads,
        )
        if is_stdin or isinstance(source, Iterator):
            self._spent[whole] = source, corpus
        return corpus

    def _known_words(self, update: bool) -> int:
        """How many rows `build_vocab` keeps."""
        if self.history and not update:
            raise BadValue(
                "build_vocab would discard the trained vectors; pass update=True to add words, "
                f"or make a new {type(self).__name__}"
            )
        return len(self.wv) if update else 0

    def _vocabulary_built(self, known: int, copied: Mask | None) -> None:
        """`copied` tells which of the rows after the `known` ones are pretrained."""
        rows = np.zeros(len(self.wv), bool)
        if known and self._pretrained_rows is not None:
            rows[: len(self._pretrained_rows)] = self._pretrained_rows
        if copied is not None:
            rows[known:] = copied
        self._pretrained_rows = rows if rows.any() else None
        self._origin = None

    def _check_idle(self) -> None:
        if self._is_training:
            raise BadValue("this model is being trained; wait for that run, or use another model")

    @contextmanager
    def _training(self) -> Iterator[None]:
        self._check_idle()
        self._is_training = True
        try:
            yield
        finally:
            self._is_training = False

    def __getstate__(self) -> dict[str, Any]:
        """For `copy` and for worker processes: the model without what a run was given."""
        dropped: dict[str, Any] = {"_defaults": {}, "_spent": {}, "comm": None, "_cluster": None}
        return {**vars(self), **dropped, "_is_training": False}

    def __repr__(self) -> str:
        shape = f"vocab={len(self.wv)}, vector_size={self.vector_size}"
        return f"{type(self).__name__}<{shape}, alpha={self.alpha}>"


def one_source(iterable: Any, corpus_file: StrPath | None) -> Any:
    if (iterable is None) == (corpus_file is None):
        raise BadValue("give the text once: as the first argument, or as corpus_file")
    return corpus_file if iterable is None else iterable
