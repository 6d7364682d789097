"""The settings of a FastText."""

from dataclasses import dataclass

from wordvec.training.settings import whole
from wordvec.training.sgd.settings import WordSettings
from wordvec.vectors.subwords.hashing import MAX_N, MAX_ROWS, Hashing


@dataclass(frozen=True, kw_only=True)
class FastTextSettings(WordSettings):
    RETIRED = ("shared_negatives",)

    min_n: int = whole(3, "The fewest characters in an n-gram.", 0, MAX_N)
    max_n: int = whole(6, "The most characters in an n-gram.", 0, MAX_N)
    bucket: int = whole(2_000_000, "Rows that the n-grams are hashed into.", 0, MAX_ROWS)

    @property
    def has_ngrams(self) -> bool:
        return self.max_n >= max(self.min_n, 1)

    def unused(self) -> dict[str, str]:
        unused = super().unused()
        if self.bucket and not self.has_ngrams:
            unused["bucket"] = "n-grams, from min_n up to a max_n above 0"
        if self.has_ngrams and not self.bucket:
            unused |= dict.fromkeys(["min_n", "max_n"], "bucket above 0")
        return unused

    def hashing(self) -> Hashing:
        """Without n-grams there are no buckets."""
        return Hashing(self.min_n, self.max_n, self.bucket if self.has_ngrams else 0)
