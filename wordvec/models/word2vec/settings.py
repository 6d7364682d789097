"""The settings of a Word2Vec."""

from dataclasses import dataclass

from wordvec.errors import BadValue
from wordvec.training.settings import switch
from wordvec.training.sgd.settings import WordSettings


@dataclass(frozen=True, kw_only=True)
class Word2VecSettings(WordSettings):
    shared_negatives: bool = switch(False, "Skip-gram draws negatives once a window.")

    def check_together(self) -> None:
        if self.shared_negatives and self.batched:
            raise BadValue("batched shares negatives in its own way; leave out shared_negatives")
        super().check_together()
        if self.shared_negatives:
            self.check_sharing("shared_negatives")
