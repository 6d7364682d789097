"""The vocabulary and storage of a fastText model."""

from wordvec.base.keys import Key, PackedStrings
from wordvec.vectors.formats.decoding import KeyDecoder
from wordvec.vectors.formats.native import PackedKeys
from wordvec.vectors.storage.subword import SubwordStorage
from wordvec.vectors.subwords import binary
from wordvec.vectors.vocabulary import Vocabulary


def _is_utf8(words: PackedStrings) -> bool:
    data, offsets = words
    try:
        str(data.data, "utf-8")
    except UnicodeError:
        return False
    return not (data[offsets[offsets < len(data)]] & 0xC0 == 0x80).any()


def parts_of(
    model: binary.ModelFile,
    encoding: str = "utf-8",
    name: str | None = None,
    errors: str | None = None,
) -> tuple[Vocabulary, SubwordStorage]:
    """They share the model's matrix. Given the file's `name`, another encoding is an error.

    fastText takes any bytes for a word, so a few that do not decode are kept as they are.
    """
    keys: PackedKeys | list[Key]
    if encoding == "utf-8" and _is_utf8(model.words):
        keys = PackedKeys.indexed(model.words)
    else:
        words = model.words.unpack()
        foreign = [word.decode(encoding, "replace") for word in words if not word.isascii()]
        if not name or 2 * sum("\ufffd" in word for word in foreign) < len(foreign):
            errors = errors or "surrogateescape"
        decoder = KeyDecoder(encoding, errors)
        keys = decoder.decode(words, name or "the model")
        decoder.finish()
    vocabulary = Vocabulary(keys, model.word_counts.copy())
    return vocabulary, SubwordStorage(model.inputs, model.words, encoding)
