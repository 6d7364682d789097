"""Progress bars, on stderr and only when asked for."""

import threading
from functools import cache
from typing import Any

Bar = Any  # a tqdm, which is imported on first use so that start-up stays fast


@cache
def _bar_type() -> type:
    """Even when disabled, tqdm's own class starts a thread and makes a lock for processes."""
    from tqdm import tqdm

    bar = type("Bar", (tqdm,), {"monitor_interval": 0})
    bar.set_lock(threading.RLock())  # type: ignore[attr-defined]
    return bar


def progress_bar(
    shown: bool, label: str, total: float | None = None, unit: str = "words", done: float = 0
) -> Bar:
    """A bar to use in `with`. Unless `shown`, it does nothing."""
    looks = {"unit": f" {unit}", "unit_scale": True, "miniters": 1}
    return _bar_type()(desc=label, total=total, initial=done, disable=not shown, **looks)
