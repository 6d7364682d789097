"""How a model reads its text."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from wordvec.errors import BadValue
from wordvec.io.paths import StrPath
from wordvec.text.corpus.corpus import Corpus
from wordvec.text.options import TextOptions
from wordvec.text.reading import Source
from wordvec.text.unspaced import check_segmented
from wordvec.training.cluster.ranks import Cluster
from wordvec.training.cluster.shards import Shard, read_shard
from wordvec.training.settings import ModelSettings
from wordvec.training.vocabulary import Frequencies


class CorpusReader:
    """Keeps text that can be read only once, so that `train` can follow `build_vocab`."""

    def __init__(self) -> None:
        self._used_up: dict[bool, tuple[Source, Any]] = {}  # the latest text, and held-out text

    def read(
        self,
        source: Source,
        text: TextOptions,
        settings: ModelSettings,
        cluster: Cluster | None = None,
        *,
        progress: bool = False,
        is_held_out: bool = False,
    ) -> Any:
        """The source as a Corpus: on a cluster, this rank's share of it."""
        if (ready := self._ready_made(source)) is not None:
            return ready

        def read() -> Corpus:
            if not cluster:
                return self._encode(source, text, settings, progress, is_held_out)
            corpus = read_shard(
                cluster, source, partial(text.joined, workers=settings.workers, progress=progress),
                workers=settings.workers, max_vocab_size=settings.max_vocab_size, progress=progress,
                **text.reading(source),
            )  # fmt: skip
            check_segmented(corpus, text.tokens)
            return corpus

        return self._once(source, is_held_out, read)

    def _once(self, source: Source, is_held_out: bool, read: Callable[[], Any]) -> Any:
        """What `read` makes of the source; or what it made, if the source is used up."""
        is_stdin = isinstance(source, str) and source == "-"
        for earlier, result in self._used_up.values():
            if earlier is source or (is_stdin and isinstance(earlier, str)):
                return result
        result = read()
        if is_stdin or isinstance(source, Iterator):
            self._used_up[is_held_out] = source, result
        return result

    def _ready_made(self, source: Source) -> object | None:
        """The model's data, if the source is no text to be read."""
        return source if isinstance(source, Shard | Frequencies) else None

    def _encode(
        self,
        source: Source,
        text: TextOptions,
        settings: ModelSettings,
        progress: bool,
        is_held_out: bool,
    ) -> Corpus:
        workers, most = settings.workers, settings.max_vocab_size
        return text.corpus(source, workers=workers, max_vocab_size=most, progress=progress)


class _NotOneText(BadValue, TypeError):
    """gensim raises the latter."""


def one_source(iterable: Source, corpus_file: StrPath | None, *, optional: bool = False) -> Any:
    given = (iterable is not None) + (corpus_file is not None)
    if given > 1 or not (given or optional):
        raise _NotOneText("give the text once: as the first argument, or as corpus_file")
    return corpus_file if iterable is None else iterable
