"""The platform layer: what POSIX and Windows do differently, under one set of names."""

import ctypes
import errno
import io
import mmap
import os
import shlex
import signal
import stat
import sys
import tempfile
import threading
import time
import weakref
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING, Literal

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Folder = str | os.PathLike[str] | None

if sys.platform != "win32":
    STOP_SIGNALS = (signal.SIGTERM,)  # those besides Ctrl-C that ask a process to end
    SCRATCH_MODE = 0o700  # of a folder in which files are prepared

    _LIBC = ctypes.CDLL(None, use_errno=True)
    _LIBC.mmap.argtypes = [ctypes.c_void_p, ctypes.c_size_t, *[ctypes.c_int] * 3, ctypes.c_int64]
    _LIBC.mmap.restype = ctypes.c_ssize_t
    _LIBC.munmap.argtypes = [ctypes.c_void_p, ctypes.c_size_t]

    class _Pages:
        """Owns a mapping, which is released with the last array that views it."""

        def __init__(self, address: int, size: int, read_only: bool) -> None:
            self.__array_interface__ = {
                "data": (address, read_only),
                "shape": (size,),
                "typestr": "u1",
            }
            weakref.finalize(self, _LIBC.munmap, address, size).atexit = False

    def _map(descriptor: int, size: int, mode: str) -> object:
        """It holds no descriptor, which Python's mmap allows only from 3.13."""
        access = mmap.PROT_READ | (0 if mode == "r" else mmap.PROT_WRITE)
        sharing = mmap.MAP_PRIVATE if mode == "c" else mmap.MAP_SHARED
        if (address := _LIBC.mmap(None, size, access, sharing, descriptor, 0)) == -1:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
        return _Pages(address, size, mode == "r")

    def temporary_file(folder: Folder = None, buffering: int = -1) -> IO[bytes]:
        """A new file that vanishes when it is closed and unmapped, however the process ends."""
        return tempfile.TemporaryFile(dir=folder, buffering=buffering)

    def write_at(file: IO[bytes], data: memoryview, offset: int) -> int:
        """Write some of `data` to an unbuffered file that threads share, and say how much."""
        return os.pwrite(file.fileno(), data, offset)

    def read_at(file: IO[bytes], room: memoryview, offset: int) -> None:
        os.preadv(file.fileno(), [room], offset)

    def remove(path: Path) -> None:
        """Delete a file, which may still be mapped."""
        path.unlink()

    def check_not_in_use(path: Path) -> None:
        """Raise if a program has this file open in a way that forbids replacing it."""

    def replace(new: Path, target: Path) -> None:
        """Move `new` over `target`, which may be mapped. If that fails, both are as they were."""
        new.replace(target)

    def physical_memory() -> int:
        return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")

    def prepare_output() -> None:
        """Make a command's redirected output hold any word, in lines that end in LF."""

    def is_broken_pipe(error: BaseException) -> bool:
        return isinstance(error, BrokenPipeError)

    def quoted(arguments: Iterable[str]) -> str:
        """Arguments as they are typed at this system's prompt."""
        return shlex.join(arguments)

    def launchers(name: str, arguments: str, note: str) -> dict[str, bytes]:
        """By file name, the scripts that make `name` run this Python with these arguments."""
        return {name: _shell_script(arguments, note)}

else:
    import msvcrt

    STOP_SIGNALS = (signal.SIGTERM, signal.SIGBREAK)
    SCRATCH_MODE = 0o777  # with 0o700, a file would stay its owner's alone when it is moved out
    PATIENCE = 5.0  # seconds: virus scanners and indexers open each new file for a moment

    _KERNEL = ctypes.WinDLL("kernel32", use_last_error=True)
    _KERNEL.ReOpenFile.argtypes = [ctypes.c_ssize_t, *[ctypes.c_uint32] * 3]
    _KERNEL.ReOpenFile.restype = ctypes.c_ssize_t
    _SECURITY = ctypes.WinDLL("advapi32")
    _READ, _WRITE, _SHARE_ALL, _ACCESS_LIST = 1 << 31, 1 << 30, 7, 4
    _seeking = threading.Lock()

    def _map(descriptor: int, size: int, mode: str) -> object:
        """mmap keeps a handle, without which a deleted file's pages would be lost. It gets a new
        one, since those of `open` forbid renaming and deleting."""
        rights = _READ | (_WRITE if mode == "w" else 0)
        handle = _KERNEL.ReOpenFile(msvcrt.get_osfhandle(descriptor), rights, _SHARE_ALL, 0)
        if handle == -1:
            raise ctypes.WinError(ctypes.get_last_error())
        access = {"r": mmap.ACCESS_READ, "c": mmap.ACCESS_COPY, "w": mmap.ACCESS_WRITE}[mode]
        with io.FileIO(msvcrt.open_osfhandle(handle, os.O_NOINHERIT)) as shared:
            return mmap.mmap(shared.fileno(), size, access=access)

    def temporary_file(folder: Folder = None, buffering: int = -1) -> IO[bytes]:
        """tempfile would try two billion names in a folder that may not be written to."""
        path = Path(folder or tempfile.gettempdir(), f".wordvec-{os.urandom(8).hex()}")
        return open(path, "x+b", buffering, opener=_deleted_on_closing)

    def _deleted_on_closing(path: str | Path, flags: int) -> int:
        return os.open(path, flags | os.O_TEMPORARY)

    def write_at(file: IO[bytes], data: memoryview, offset: int) -> int:
        with _seeking:
            file.seek(offset)
            return file.write(data)

    def read_at(file: IO[bytes], room: memoryview, offset: int) -> None:
        with _seeking:
            file.seek(offset)
            file.readinto(room)  # type: ignore[attr-defined]

    def remove(path: Path) -> None:
        """A mapped file cannot be deleted, but it can be marked to go with its last mapping."""
        with suppress(PermissionError):  # what is left over is a spare copy, and no reason to fail
            _patiently(lambda: os.close(_deleted_on_closing(path, os.O_RDONLY)))

    def _patiently(action: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            with suppress(PermissionError):
                action()
                return
            time.sleep(0.02)
        action()

    def check_not_in_use(path: Path) -> None:
        with suppress(FileNotFoundError):
            _patiently(lambda: path.rename(path))

    def replace(new: Path, target: Path) -> None:
        """Who may open the file is kept too, where the disk records that."""
        room, size = ctypes.create_string_buffer(1 << 17), ctypes.byref(ctypes.c_uint32())
        if _SECURITY.GetFileSecurityW(str(target), _ACCESS_LIST, room, len(room), size):
            _SECURITY.SetFileSecurityW(str(new), _ACCESS_LIST, room)
        _patiently(lambda: _replace(new, target))

    def _replace(new: Path, target: Path) -> None:
        """A mapped file cannot be replaced, but it can be renamed out of the way."""
        try:
            new.replace(target)
        except PermissionError:
            if not target.is_file():
                raise
            old = target.rename(target.with_name(f".old-{os.urandom(4).hex()}-{target.name}"))
            try:
                new.replace(target)
            except OSError:
                _patiently(lambda: old.rename(target))
                raise
            remove(old)

    def physical_memory() -> int:
        status = (ctypes.c_uint64 * 8)(64)  # MEMORYSTATUSEX: its own size, then the total
        _KERNEL.GlobalMemoryStatusEx(status)
        return status[1]

    def prepare_output() -> None:
        """Python would use a code page of some 200 letters."""
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
                encoding = None if os.environ.get("PYTHONIOENCODING") else "utf-8"
                stream.reconfigure(encoding=encoding, errors=stream.errors, newline="\n")

    def is_broken_pipe(error: BaseException) -> bool:
        """The C library reports most of them as an invalid argument."""
        cause = error.__cause__ or error
        if isinstance(cause, OSError) and cause.errno == errno.EINVAL and not cause.filename:
            return stat.S_ISFIFO(os.fstat(1).st_mode)
        return isinstance(error, BrokenPipeError)

    def quoted(arguments: Iterable[str]) -> str:
        return " ".join(f'"{argument}"' for argument in arguments)

    def launchers(name: str, arguments: str, note: str) -> dict[str, bytes]:
        """One for Git Bash, and one for cmd and PowerShell, which is read in the OEM code page."""
        batch = f'@rem {note}\r\n@"{sys.executable.replace("%", "%%")}" {arguments} %*\r\n'
        try:
            return {name: _shell_script(arguments, note), f"{name}.cmd": batch.encode("oem")}
        except UnicodeEncodeError:
            raise OSError(f"a batch file cannot spell {sys.executable}") from None


def _shell_script(arguments: str, note: str) -> bytes:
    return os.fsencode(
        f'#!/bin/sh\n# {note}\nexec {shlex.quote(sys.executable)} {arguments} "$@"\n'
    )


def map_file(file: IO[bytes], mode: Literal["r", "c", "w"] = "r") -> "NDArray[np.uint8]":
    """Map a whole file read-only ("r"), copy-on-write ("c") or to be changed ("w").

    The array outlives both `file` and the file's name.
    """
    import numpy as np  # slow to import, and every command starts with this module

    if not (size := os.fstat(file.fileno()).st_size):
        return np.empty(0, np.uint8)
    return np.asarray(_map(file.fileno(), size, mode))


def at_fork(**handlers: Callable[[], object]) -> None:
    """`os.register_at_fork`, where processes can fork."""
    if sys.platform != "win32":
        os.register_at_fork(**handlers)


def allowed_cores() -> set[int]:
    """The cores that this process may run on: all, unless the system tells its affinity."""
    if hasattr(os, "sched_getaffinity"):
        return os.sched_getaffinity(0)
    return set(range(os.cpu_count() or 1))
