"""How Riata's Numba functions are compiled.

While Numba compiles or loads code, the clock of `riata.runtime.deadline` stands still.
"""

from __future__ import annotations

import functools
import os
import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast, overload

from numba.core import event
from numba.extending import register_jitable
from numpy.typing import NDArray

from riata.kernels.caching import cached_dispatcher
from riata.runtime.deadline import clock

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

ENTRY_POINTS: list[Any] = []
"""Those of the modules that have been imported."""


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
    dispatcher = cached_dispatcher(
        function, nogil=True, parallel=parallel, error_model="numpy", _nrt=allocates, no_cfunc_wrapper=True
    )
    ENTRY_POINTS.append(dispatcher)
    return dispatcher


def subroutine(function: Function) -> Function:
    """Mark a function that only compiled code calls, and that makes no arrays.

    One such body serves the CPU, CUDA and the simulator. It compiles faster than an entry point and
    counts no references. From Python it runs as plain Python.
    """
    return cast(Function, register_jitable(_nrt=False, no_cfunc_wrapper=True)(function))


def inlined(function: Function) -> Function:
    """A `subroutine` of a hot loop. A real call would copy the descriptor of every array that it is given."""
    return cast(Function, register_jitable(_nrt=False, no_cfunc_wrapper=True, forceinline=True)(function))


def allocating_subroutine(function: Function) -> Function:
    """Mark a function that only compiled CPU code calls, and that may make arrays."""
    return cast(Function, register_jitable(_nrt=True, no_cfunc_wrapper=True)(function))


class _Announcement(event.Listener):
    """Tells a terminal, once, why the process falls silent."""

    is_due = True

    def make(self, is_kept: bool) -> None:
        is_due, self.is_due = self.is_due, False
        once = "this is needed once, and `riata warm` does it for every engine"
        always = "no folder can keep them for the next run; name one in NUMBA_CACHE_DIR"
        if is_due and os.isatty(2):
            print(f"compiling kernels: {once if is_kept else always}", file=sys.stderr)

    def on_start(self, compiling: event.Event) -> None:
        if self.is_due and (dispatcher := compiling.data["dispatcher"]) in ENTRY_POINTS:
            self.make(bool(dispatcher.stats.cache_path))

    def on_end(self, _: event.Event) -> None:
        pass


class _PauseWhileCompiling(event.Listener):
    def on_start(self, _: event.Event) -> None:
        clock.own().pause()

    def on_end(self, _: event.Event) -> None:
        clock.own().resume()


announcement = _Announcement()
event.register("numba:compile", announcement)
event.register("numba:compiler_lock", _PauseWhileCompiling())
