"""What all pictures share: their axes, their text and their file."""

import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from wordvec.base import checks
from wordvec.base.display import shown
from wordvec.base.extras import require
from wordvec.errors import BadType, BadValue, warn
from wordvec.io.atomic import atomic_write, check_writable
from wordvec.io.paths import StrPath, given_path

EXTENSIONS = (".png", ".svg", ".pdf")
LABEL_LETTERS = 40
DPI = 150
COLOURS = ("#0b5cad", "#c2410c", "#15803d", "#9333ea", "#be123c", "#0e7490", "#854d0e", "#db2777")
MARKERS = "os^DvPX*"

_SAVING = {
    "svg.fonttype": "none",  # labels stay text, which the viewer's fonts draw
    "svg.hashsalt": "wordvec",  # the same picture gives the same bytes
}


def check_path(path: StrPath | None) -> None:
    """Raise now what drawing and saving would raise later."""
    require("matplotlib", "plot")
    if path is not None:
        extension = Path(given_path(path)).suffix.lower()
        checks.choice(f"the file extension of {path}", extension, EXTENSIONS)
        check_writable(path)


def axes_for(ax: Any, width: float, height: float) -> Any:
    """The user's axes, or those of a new figure of so many inches."""
    from wordvec.io.artists import InlineFigure

    if ax is None:
        return InlineFigure(figsize=(width, height), layout="constrained").subplots()
    if not isinstance(ax, require("matplotlib.axes", "plot").Axes):
        raise BadType(f"ax must be matplotlib's Axes, not {type(ax).__name__}", "give one of them")
    return ax


def label(key: object, letters: int = LABEL_LETTERS) -> str:
    text = shown(key)
    return text if len(text) <= letters else text[: letters - 1] + "\u2026"


def text_style(font: str | None) -> dict[str, Any]:
    """Keywords for users' text, in which $5$ is a word and not a formula."""
    style = {"parse_math": False, "usetex": False}
    if font is None:
        return style
    installed = require("matplotlib.font_manager", "plot").get_font_names()
    if font.lower() not in map(str.lower, installed):
        raise BadValue(f"no font is named {font!r}; `fc-list : family` lists the installed ones")
    return {**style, "family": [font, "sans-serif"]}


def legend(
    axes: Any, handles: list[Any], names: Iterable[object], style: dict[str, Any], **looks: Any
) -> None:
    made = axes.legend(handles, ["?"] * len(handles), frameon=False, **looks)
    for text, name in zip(made.get_texts(), names, strict=True):
        text.set(text=label(name), **style)  # given to `legend`, a "_name" would be dropped


def finish(axes: Any, path: StrPath | None) -> Any:
    """The figure of these axes, after writing it to `path` if there is one."""
    from wordvec.io.artists import TRUE_TYPE, InlineFigure

    figure = axes.figure.figure  # the first may be a subfigure
    if isinstance(figure, InlineFigure):
        figure.show_after_cell()
    if path is None:
        return figure
    kind = Path(path).suffix[1:].lower()
    metadata = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(kind)
    with (
        require("matplotlib", "plot").rc_context(_SAVING | TRUE_TYPE),
        warnings.catch_warnings(record=True) as caught,
        atomic_write(path) as file,
    ):
        warnings.simplefilter("always")
        figure.savefig(file, format=kind, metadata=metadata, dpi=DPI)
    messages = {str(each.message): each.category for each in caught}
    for message, category in messages.items():
        if "missing from" not in message:
            warnings.warn(message, category, stacklevel=2)
    if kind != "svg" and any("missing from" in message for message in messages):
        warn(
            f"the font lacks some letters, which {path} shows as boxes; "
            "name another with font= (--font), or write an .svg"
        )
    return figure
