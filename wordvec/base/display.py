"""Users' text, and tables of it, as a terminal or a notebook may safely show them."""

import html
import re
from collections.abc import Sequence
from itertools import zip_longest

# What would steer a terminal, or cannot stand in UTF-8 or XML.
_UNSHOWABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")

Cells = Sequence[Sequence[object]]


def shown(key: object) -> str:
    """The key as text, with control characters and undecoded bytes as backslash escapes."""
    return _UNSHOWABLE.sub(lambda found: ascii(found[0])[1:-1], str(key))


def text_table(rows: Cells) -> str:
    """The rows as lines, with their columns aligned."""
    cells = [list(map(shown, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip_longest(*cells, fillvalue="")]
    return "\n".join("   ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def html_table(caption: str, rows: Cells) -> str:
    """A table whose first row is its head. No cell is read as HTML, or by MathJax as a formula."""

    def element(tag: str, text: object) -> str:
        # Some notebooks look for $...$ whatever the class, but none across elements.
        return f"<{tag}>{html.escape(shown(text)).replace('$', '<span>$</span>')}</{tag}>"

    head = "".join(element("th", cell) for cell in rows[0])
    body = "".join(f"<tr>{''.join(element('td', cell) for cell in row)}</tr>" for row in rows[1:])
    return (
        f'<table class="tex2jax_ignore mathjax_ignore">{element("caption", caption)}'
        f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
    )
