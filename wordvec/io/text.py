"""Bytes as text."""

import codecs
import io
from typing import IO, AnyStr

from wordvec.errors import BadValue


def check_encoding(encoding: str) -> str:
    """Check an `encoding=` argument, and return the codec's own name."""
    try:
        "".encode(encoding)
        name = codecs.lookup(encoding).name
    except (LookupError, TypeError):
        cure = "give encoding= a name such as 'utf-8', 'cp1252' or 'utf-16'"
        raise BadValue(f"unknown encoding {encoding!r}", cure) from None
    return "utf-8" if name == "utf-8-sig" else name


def check_errors(errors: str) -> str:
    """Check an `errors=` argument: the name of a handler that Python can decode with."""
    try:
        codecs.lookup_error(errors)(UnicodeDecodeError("utf-8", b"\xff", 0, 1, "a trial"))
    except UnicodeDecodeError:
        pass
    except (LookupError, TypeError):
        cure = "give one such as 'strict', 'replace' or 'ignore'"
        raise BadValue(f"unknown errors={errors!r}", cure) from None
    return errors


def decoded(
    stream: IO[bytes], encoding: str = "utf-8", errors: str = "strict", newline: str | None = None
) -> io.TextIOWrapper:
    """A binary stream as text, without UTF-8's byte-order mark."""
    codec = check_encoding(encoding)
    codec = "utf-8-sig" if codec == "utf-8" else codec
    return io.TextIOWrapper(stream, codec, check_errors(errors), newline)


def without_mark(start: AnyStr) -> AnyStr:
    """The start of a text that did not come through `decoded`, without a byte-order mark."""
    return start.removeprefix(codecs.BOM_UTF8 if isinstance(start, bytes) else "\ufeff")


def not_text(name: str, line: int, encoding: str, byte: int) -> BadValue:
    """The error for a byte that does not fit an encoding."""
    otherwise = "if only a few bytes are bad, set errors='replace' (--errors)"
    return BadValue(
        f"{name}, line {line:,}: byte 0x{byte:02X} is not {encoding} text",
        "if this is a text file, name its encoding with encoding= (--encoding), such as 'cp1252' "
        "(Excel's), 'utf-16' or 'gbk'" + (f"; {otherwise}" if byte or line > 2 else ""),
    )
