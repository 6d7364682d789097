"""A static model's means under BERT's tokenizer, in C: the same tokens, many times faster.

That tokenizer normalises and splits a character at a time, so it is asked once about each.
"""

from typing import Any

from wordvec._native import wordpiece as native
from wordvec.contextual.graph import Floats


class Spellings(dict[int, str]):
    """For `str.translate`: each character as it is normalised, in spaces if it stands alone."""

    def __init__(self, tokenizer: Any) -> None:
        self._normalizer, self._splitter = tokenizer.normalizer, tokenizer.pre_tokenizer

    def __missing__(self, code: int) -> str:
        words = self._splitter.pre_tokenize_str(self._normalizer.normalize_str(f"a{code:c}a"))
        self[code] = spelling = " ".join(word for word, _ in words)[1:-1]
        return spelling

    def byte(self, code: int) -> int:
        """The kernel's entry for an ASCII character."""
        spelling = self[code] or "\0"
        return ord(spelling) if len(spelling) == 1 else native.ALONE + ord(spelling[1])


class WordPieceMeans:
    def __init__(self, tokenizer: Any, table: Floats, skip_unknown: bool) -> None:
        self._spellings = Spellings(tokenizer)
        self._added = [token.content for token in tokenizer.get_added_tokens_decoder().values()]
        ids = range(tokenizer.get_vocab_size(with_added_tokens=False))
        tokens = list(map(tokenizer.model.id_to_token, ids))
        ascii_table = bytes(map(self._spellings.byte, range(128)))
        unknown = tokens.index(tokenizer.model.unk_token)
        self._pieces = native.Pieces(tokens, ascii_table, table, unknown, skip_unknown)

    @staticmethod
    def can_replace(tokenizer: Any) -> bool:
        """Whether this is BERT's tokenizer, with any vocabulary and any of its options."""
        model, added = tokenizer.model, tokenizer.get_added_tokens_decoder().values()
        parts = [type(part).__name__ for part in (tokenizer.normalizer, tokenizer.pre_tokenizer)]
        if [*parts, type(model).__name__] != ["BertNormalizer", "BertPreTokenizer", "WordPiece"]:
            return False
        numbered = tokenizer.get_vocab(with_added_tokens=False)
        return (
            model.continuing_subword_prefix == "##"
            and model.max_input_chars_per_word == native.CHARACTERS
            and model.unk_token in numbered
            and not model.unk_token.isalnum()  # so that no word is spelt with it
            and tokenizer.normalizer.clean_text
            and sorted(numbered.values()) == list(range(len(numbered)))
            and not any(token.normalized for token in added)
        )

    def means(self, texts: list[str]) -> tuple[Floats, list[int]]:
        """Also the places of the texts that it got wrong: they hold a token such as [MASK]."""
        joined = "".join(texts)
        held = [token for token in self._added if token[0] in joined and token in joined]
        places = [n for n, text in enumerate(texts) if any(t in text for t in held)] if held else []
        if not joined.isascii():
            texts = [text if text.isascii() else text.translate(self._spellings) for text in texts]
        return self._pieces.means(texts), places
