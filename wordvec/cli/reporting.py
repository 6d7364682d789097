"""How every command ends badly: one line on stderr and a non-zero exit, never a traceback."""

import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from wordvec.errors import WordvecError, WordvecWarning


@contextmanager
def reported(program: str) -> Iterator[None]:
    """Show warnings and errors as `program: error: ...`. Also works as a decorator."""

    def say(level: str, message: object) -> None:
        print(f"{program}: {level}: {message}", file=sys.stderr)

    with warnings.catch_warnings():
        warnings.simplefilter("always", WordvecWarning)
        warnings.showwarning = lambda message, *_, **__: say("warning", message)
        try:
            yield
            sys.stdout.flush()
        except BrokenPipeError:
            _drop_stdout()
            sys.exit(141)  # as after SIGPIPE: `| head` has read enough
        except (WordvecError, MemoryError, OSError) as error:
            try:
                sys.stdout.flush()
            except OSError:  # stdout may be what failed
                _drop_stdout()
            say("error", str(error) or "out of memory; use a smaller vocabulary or vector size")
            sys.exit(1)
        except KeyboardInterrupt:
            print(f"\n{program}: interrupted", file=sys.stderr)
            sys.exit(130)


def _drop_stdout() -> None:
    """Keep Python from failing again when it flushes stdout at exit."""
    if sys.stdout is sys.__stdout__ and sys.stdout is not None:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
