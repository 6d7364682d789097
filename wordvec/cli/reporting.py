"""How every command ends badly: one line on stderr and a non-zero exit, never a traceback."""

import os
import signal
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from wordvec.base import system
from wordvec.errors import Terminated, WordvecError, WordvecWarning
from wordvec.io.atomic import remove_scratch_folders


@contextmanager
def reported(program: str) -> Iterator[None]:
    """Show warnings and errors as `program: error: ...`. Also works as a decorator."""

    def say(level: str, message: object) -> None:
        print(f"{program}: {level}: {message}", file=sys.stderr)

    system.prepare_output()
    with warnings.catch_warnings(), _sigterm_interrupts():
        warnings.simplefilter("always", WordvecWarning)
        warnings.showwarning = lambda message, *_, **__: say("warning", message)
        try:
            yield
            sys.stdout.flush()
        except (WordvecError, MemoryError, OSError) as error:
            if system.is_broken_pipe(error):
                _drop_stdout()
                sys.exit(141)  # as after SIGPIPE: `| head` has read enough
            try:
                sys.stdout.flush()
            except OSError:  # stdout may be what failed
                _drop_stdout()
            say("error", str(error) or "out of memory; use a smaller vocabulary or vector size")
            sys.exit(1)
        except KeyboardInterrupt as interrupt:
            remove_scratch_folders()
            print(f"\n{program}: interrupted", file=sys.stderr)
            sys.exit(143 if isinstance(interrupt, Terminated) else 130)


@contextmanager
def _sigterm_interrupts() -> Iterator[None]:
    """Make SIGTERM, as `docker stop` and Slurm send it, unwind the command as Ctrl-C does."""

    def terminate(*_: object) -> None:
        if not isinstance(sys.exception(), KeyboardInterrupt):  # or it is unwinding already
            raise Terminated

    in_main = threading.current_thread() is threading.main_thread()
    ours = [n for n in system.STOP_SIGNALS if in_main and signal.getsignal(n) is signal.SIG_DFL]
    for number in ours:
        signal.signal(number, terminate)
    try:
        yield
    finally:
        for number in ours:
            signal.signal(number, signal.SIG_DFL)


def _drop_stdout() -> None:
    """Keep Python from failing again when it flushes stdout at exit."""
    if sys.stdout is sys.__stdout__ and sys.stdout is not None:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
