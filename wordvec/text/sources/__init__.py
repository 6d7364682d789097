"""What a source of text consists of: files, lines or token lists."""

from collections.abc import Iterable
from typing import IO, Any, TypeAlias

from wordvec.io.paths import StrPath
from wordvec.text.tables.table import Frame

# An iterable may be a Corpus, or give lines, lists of tokens, records or Path objects.
Source: TypeAlias = StrPath | IO[Any] | Iterable[Any] | Frame
