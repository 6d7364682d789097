"""Progress bars, on stderr and only when asked for."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol


class Bar(Protocol):
    def update(self, n: float, /) -> object: ...
    def set_postfix_str(self, text: str, /, refresh: bool = True) -> None: ...


class _NoBar:
    def update(self, n: float, /) -> None:
        pass

    def set_postfix_str(self, text: str, /, refresh: bool = True) -> None:
        pass


@contextmanager
def progress_bar(
    shown: bool, label: str, total: float | None = None, unit: str = "words", done: float = 0
) -> Iterator[Bar]:
    if not shown:
        yield _NoBar()
        return
    from tqdm import tqdm

    with tqdm(desc=label, total=total, initial=done, unit=f" {unit}", unit_scale=True) as bar:
        yield bar
