"""The settings of a Doc2Vec."""

from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any

from wordvec.errors import BadValue
from wordvec.text.tables.table import columns_in
from wordvec.training.settings import MAX_EPOCHS, choice, setting, whole
from wordvec.training.sgd.settings import SgdSettings
from wordvec.training.sgd.tables import MAX_SIZE, KernelSettings


class Mode(IntEnum):
    """wv_document_mode in csrc/doc2vec/examples.h."""

    DBOW = 0
    DBOW_WORDS = 1
    DM = 2
    DM_CONCAT = 3


def _one_column(name: str, value: Any) -> str | int:
    first, *others = columns_in(value, name)
    if others:
        raise BadValue(f"{name} is one column", "give one name or position")
    return first


@dataclass(frozen=True, kw_only=True)
class Doc2VecSettings(SgdSettings):
    RETIRED = ("sg", "shared_negatives", "batched")

    epochs: int = whole(10, "Passes over the text.", 1, MAX_EPOCHS)
    dm: int = choice(1, "Doc2Vec by PV-DM; 0 is PV-DBOW, which is faster and often better.", (0, 1))
    dbow_words: int = choice(0, "PV-DBOW also trains word vectors, by skip-gram.", (0, 1))
    dm_concat: int = choice(0, "PV-DM concatenates its context, and takes no mean.", (0, 1))
    dm_tag_count: int = whole(1, "Tags of each document, under concatenation.", 1, MAX_SIZE)
    tag_column: Any = setting(
        None, "Doc2Vec's tags: their column in a table.", str, _one_column, optional=True
    )

    def check_together(self) -> None:
        super().check_together()
        if self.device != "cpu":
            raise BadValue(f"Doc2Vec cannot train on {self.device}", 'set device="cpu"')
        if self.mode is Mode.DM_CONCAT and self.window is None:
            raise BadValue("dm_concat=1 needs a context of one width", "give window a number")
        if self.target_size > MAX_SIZE:
            raise BadValue(
                f"dm_concat=1 would join {self.target_size:,} numbers, "
                f"and the limit is {MAX_SIZE:,}",
                "lower window or vector_size",
            )

    def unused(self) -> dict[str, str]:
        unused = {"dbow_words": "dm=0"} if self.dm else {"dm_concat": "dm=1"}
        if self.mode is not Mode.DM:
            unused["cbow_mean"] = "dm=1 and dm_concat=0"
        if self.mode is not Mode.DM_CONCAT:
            unused["dm_tag_count"] = "dm=1 and dm_concat=1"
        if self.mode is Mode.DBOW:
            unused |= dict.fromkeys(["window", "shrink_windows"], "dm=1 or dbow_words=1")
        return super().unused() | unused

    def check_words_predict(self) -> None:
        if self.mode is Mode.DM_CONCAT:
            raise BadValue(
                "with dm_concat=1, words alone predict nothing", "train with dm_concat=0"
            )
        if self.mode is Mode.DBOW:
            raise BadValue("with dm=0 the word vectors stay random", "train with dbow_words=1")

    @property
    def mode(self) -> Mode:
        if self.dm:
            return Mode.DM_CONCAT if self.dm_concat else Mode.DM
        return Mode.DBOW_WORDS if self.dbow_words else Mode.DBOW

    @property
    def target_size(self) -> int:
        is_joined = self.mode is Mode.DM_CONCAT
        return self.vector_size * (self.dm_tag_count + 2 * (self.window or 0) if is_joined else 1)

    def for_kernel(self, total_count: int) -> KernelSettings:
        """Plain PV-DBOW makes one prediction a word, as CBOW does, and has no use for a window."""
        mode = self.mode
        return replace(
            super().for_kernel(total_count),
            sg=mode is Mode.DBOW_WORDS,
            window=1 if mode is Mode.DBOW else self.window,
            shrink_windows=self.shrink_windows and mode is not Mode.DM_CONCAT,
        )
