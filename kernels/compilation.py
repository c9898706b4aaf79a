"""How Riata's Numba functions are compiled and cached.

Numba keys its cache on the one file that holds a function, so it goes stale when a callee in another
file changes. Here the key is the source of every Riata module that the function's module imports,
directly or not. While Numba compiles or loads code, the clock of `riata.runtime.deadline` stands still.
"""

from __future__ import annotations

import functools
import hashlib
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast, overload

import numba
from numba.core import caching, event
from numba.extending import register_jitable
from numpy.typing import NDArray

import riata
from riata.runtime.deadline import clock

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

_PACKAGE = Path(riata.__file__).parent
_IMPORT = re.compile(r"^from riata([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


@overload
def compiled(function: Function, /) -> Function: ...
@overload
def compiled(*, parallel: bool = ..., allocates: bool = ...) -> Callable[[Function], Function]: ...
def compiled(function: Any = None, /, *, parallel: bool = False, allocates: bool = True) -> Any:
    """Compile an entry point for the CPU on first use, cached on disk and free of the GIL.

    `allocates=False` drops reference counting from a function that makes and returns no arrays.
    """
    if function is None:
        return functools.partial(compiled, parallel=parallel, allocates=allocates)
    dispatcher = numba.njit(function, nogil=True, parallel=parallel, error_model="numpy", _nrt=allocates)
    if not numba.config.DISABLE_JIT:
        dispatcher._cache = _ImportAwareCache(function)
    return dispatcher


def subroutine(function: Function) -> Function:
    """Mark a function that only compiled code calls, and that makes no arrays.

    One such body serves the CPU, CUDA and the simulator. It compiles faster than an entry point and
    counts no references. From Python it runs as plain Python.
    """
    return cast(Function, register_jitable(_nrt=False)(function))


def allocating_subroutine(function: Function) -> Function:
    """Mark a function that only compiled CPU code calls, and that may make arrays."""
    return cast(Function, register_jitable(_nrt=True)(function))


class _ImportAwareCache(caching.FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file._source_stamp = source_digest(Path(function.__code__.co_filename))


@functools.cache
def source_digest(path: Path) -> str:
    """A digest of the file and of the Riata modules that it imports, directly or not."""
    reached = [path]
    for module in reached:
        if module.name == Path(__file__).name:
            continue  # nothing that this module imports ends up in compiled code
        reached += [imported for imported in _scan(module)[1] if imported not in reached]
    return hashlib.sha256(b"".join(_scan(module)[0] for module in reached)).hexdigest()


@functools.cache
def _scan(path: Path) -> tuple[bytes, list[Path]]:
    source = path.read_bytes()
    candidates: list[Path] = []
    for module, names in _IMPORT.findall(source.decode()):
        base = _PACKAGE.joinpath(*module.split("."))
        candidates += [base.with_suffix(".py")] if module else []
        if base.is_dir():
            candidates += [base / f"{name}.py" for name in re.findall(r"\w+", names)]
    return hashlib.sha256(source).digest(), [file for file in dict.fromkeys(candidates) if file.is_file()]


class _PauseWhileCompiling(event.Listener):
    def on_start(self, _: event.Event) -> None:
        clock.own().pause()

    def on_end(self, _: event.Event) -> None:
        clock.own().resume()


event.register("numba:compiler_lock", _PauseWhileCompiling())
