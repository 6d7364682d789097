"""KeyedVectors. Its bases each hold one group of its methods."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

from wordvec.base.keys import Key
from wordvec.io.paths import StrPath
from wordvec.vectors.alignment import Alignment, align
from wordvec.vectors.embedding import EmbeddingMatrix, embedding_matrix
from wordvec.vectors.files import Files
from wordvec.vectors.ranking import Ranking


class KeyedVectors(Ranking, Files):
    """Vectors by key, with gensim's methods. A key is a string or an integer."""

    def embedding_matrix(
        self,
        words: Iterable[Key] | Mapping[Key, int] | None = None,
        *,
        padding: Key | None = "<pad>",
        unknown: Key | None = "<unk>",
        fill: str = "mean",
        seed: int = 1,
    ) -> EmbeddingMatrix:
        """(vectors, key_to_index, missing): float32 rows for a list of words, or {word: row}.

        `padding` (zeros) and `unknown` take the first free rows, unless they are None or among
        the words. A word without a vector gets the "mean" of the others, "zeros", or "random"
        numbers with their mean and spread.
        """
        chosen = self.index_to_key if words is None else words
        return embedding_matrix(self, chosen, padding, unknown, fill, seed)

    def align_to(
        self, target: "KeyedVectors", *, anchors: Iterable[Any] | None = None
    ) -> Alignment[Self]:
        """A copy turned to lie on `target` (.wv), the keys that .moved most, and the .rotation.

        The rotation is fitted on all shared keys, or on `anchors`: keys, or pairs of a key here
        and a key in `target`.
        """
        return align(self, target, anchors)

    def evaluate_word_analogies(
        self,
        analogies: StrPath,
        restrict_vocab: int | None = 300_000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
        similarity_function: str = "most_similar",
    ) -> tuple[float, list[dict[str, Any]]]:
        """The accuracy, and each section's correct and incorrect questions; the last holds all."""
        from wordvec.evaluate import gensim_analogies  # slow to import, and rarely needed

        options = restrict_vocab, case_insensitive, dummy4unknown, similarity_function
        return gensim_analogies(self.index_to_key, self.vectors, analogies, *options)

    def evaluate_word_pairs(
        self,
        pairs: StrPath,
        delimiter: str | None = None,
        encoding: str = "utf8",
        restrict_vocab: int | None = 300_000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
    ) -> tuple[Any, Any, float]:
        """Pearson's and Spearman's results, and the percentage of pairs with an unknown word."""
        from wordvec.evaluate import gensim_pairs

        options = delimiter, encoding, restrict_vocab, case_insensitive, dummy4unknown
        return gensim_pairs(self.index_to_key, self.vectors, pairs, *options)
