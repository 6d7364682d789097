"""Holding back Ctrl-C and SIGTERM over a few steps that must be taken together."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from wordvec.base.system import STOP_SIGNALS


@contextmanager
def held() -> Iterator[None]:
    """Run the signals' Python handlers after the block. An error in the block outranks them."""
    is_main = threading.current_thread() is threading.main_thread()
    found = {number: signal.getsignal(number) for number in (signal.SIGINT, *STOP_SIGNALS)}
    handlers = {number: one for number, one in found.items() if is_main and callable(one)}
    arrived: list[tuple[Any, Any]] = []
    holding = True

    def note(number: Any, frame: Any) -> None:
        if holding:
            arrived.append((number, frame))
        else:  # left in place by an interrupt that came while the handlers were put back
            handlers[number](number, frame)

    try:
        for number in handlers:
            signal.signal(number, note)
        yield
    finally:
        holding = False
        for number, handler in handlers.items():
            signal.signal(number, handler)
    if arrived:
        note(*arrived[0])
