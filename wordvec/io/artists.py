"""wordvec's additions to matplotlib. Import this only where a picture is drawn."""

import io
import sys
from collections.abc import Callable
from typing import Any

from matplotlib import rc_context
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

TRUE_TYPE: Any = {"pdf.fonttype": 42, "ps.fonttype": 42}  # publishers refuse the default, Type 3


class InlineFigure(Figure):
    """Shows in Jupyter even before pyplot is used, and leaves nothing in pyplot's list."""

    _is_due = False  # to be shown when the notebook's cell ends

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        FigureCanvasAgg(self)

    def savefig(self, *args: Any, **options: Any) -> None:
        with rc_context(TRUE_TYPE):
            super().savefig(*args, **options)

    def show_after_cell(self) -> None:
        """In a notebook, show it as pyplot would, unless the cell itself has by then."""
        shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
        if not hasattr(shell, "kernel"):
            return

        def show() -> None:
            events.unregister("post_execute", show)
            if self._is_due:
                self._ipython_display_()

        self._is_due, events = True, shell.events  # type: ignore[union-attr]
        events.register("post_execute", show)

    def _ipython_display_(self) -> None:
        self._is_due, forms = False, {"image/png": self._repr_png_(), "text/plain": repr(self)}
        sys.modules["IPython"].display.display(forms, raw=True)

    def _repr_png_(self) -> bytes:
        self.savefig(png := io.BytesIO(), format="png")
        return png.getvalue()


class BeforeDrawing(Artist):
    """Calls `fit(renderer)` when its axes have their final size, before they draw anything."""

    zorder = -1e9

    def __init__(self, fit: Callable[[Any], None]) -> None:
        super().__init__()
        self._fit = fit
        self.set_in_layout(False)

    def draw(self, renderer: Any) -> None:
        self._fit(renderer)
