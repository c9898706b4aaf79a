"""Reading text and replacing files, with failures that name the file and the cause."""

from __future__ import annotations

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from riata import limits
from riata.errors import NOT_UTF8, InputError

_ENDINGS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_temporaries: set[Path] = set()


@contextmanager
def file_errors(path: Path, action: str) -> Iterator[None]:
    """Turn a failure to `action` ("read" or "write") the file into an `InputError`."""
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot {action} the file: {error.strerror or error}", str(path)) from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(NOT_UTF8, str(path), line) from None


def read_text(path: Path, errors: str = "strict") -> str:
    """The text of a UTF-8 file, without a byte-order mark and with plain line ends."""
    with file_errors(path, "read"):
        limits.require_at_most(path.stat().st_size, limits.MODEL_TEXT_BYTES, "bytes", str(path))
        return path.read_text(encoding="utf-8-sig", errors=errors)


def read_bytes(path: Path) -> bytes:
    with file_errors(path, "read"):
        limits.require_at_most(path.stat().st_size, limits.MODEL_TEXT_BYTES, "bytes", str(path))
        return path.read_bytes()


def located(name: str | os.PathLike[str], folder: Path) -> Path:
    """The file that a row in `folder` names: beside it if there is one, or else from the working folder."""
    beside = folder / name
    return beside if os.path.exists(beside) or not os.path.exists(name) else Path(name).absolute()


def is_same_file(one: str | os.PathLike[str], other: str | os.PathLike[str]) -> bool:
    return os.path.exists(one) and os.path.exists(other) and Path(one).samefile(other)


def require_writable(path: Path) -> None:
    """Refuse before some long work a file that its result could not be saved in."""
    with file_errors(path, "write"):
        is_folder = path.is_dir()
        if is_folder or not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
            raise OSError("it is a folder" if is_folder else "its folder does not exist or is read-only")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` only if the block succeeds."""
    with (
        file_errors(path, "write"),
        _temporary(path.parent / f".{path.stem}.{os.getpid()}{path.suffix}") as scratch,
    ):
        yield scratch
        scratch.replace(path)


@contextmanager
def _temporary(path: Path) -> Iterator[Path]:
    """Remove the file at the end, also if that is a signal which would leave no time to."""
    can_handle = threading.current_thread() is threading.main_thread()
    endings = [ending for ending in _ENDINGS if can_handle and signal.getsignal(ending) == signal.SIG_DFL]
    _temporaries.add(path)
    for ending in endings:
        signal.signal(ending, _remove_and_end)
    try:
        yield path
    finally:
        _remove(path)
        for ending in endings:
            signal.signal(ending, signal.SIG_DFL)


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
    _temporaries.discard(path)


def _remove_and_end(ending: int, _: object) -> None:
    for path in list(_temporaries):
        _remove(path)
    signal.signal(ending, signal.SIG_DFL)
    signal.raise_signal(ending)


def as_text_cell(value: Any) -> Any:
    """A spreadsheet would run some text as a formula, unless an apostrophe goes before it."""
    return f"'{value}" if isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS) else value
