"""Data-parallel steps: the body of a loop whose rounds may run in any order, or all at once.

A step is written once, as a function of an item's number and some arrays. A `Machine` runs it on the
CPU's threads or as a CUDA kernel, whose signature it reads from the step's annotations.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from riata.kernels.compilation import Function, compiled, inlined
from riata.runtime.deadline import clock

Booleans = NDArray[np.bool_]
Int32s = NDArray[np.int32]
Int64s = NDArray[np.int64]
Words = NDArray[np.uint32]
WordRows = Annotated[Words, 2]
Int32Rows = Annotated[Int32s, 2]
Int64Rows = Annotated[Int64s, 2]
"""An annotation gives the number of dimensions where that is not one."""
Step = Callable[..., None]

NONE = 2**63 - 1
"""What a search for the least of something holds until it finds one."""
OPEN = -1
"""The component of a vertex, until it is known."""
LOW_HALF = 2**32 - 1

STEPS: list[Step] = []


class Graph(NamedTuple):
    """Compressed sparse rows: vertex `v` has the successors `indices[indptr[v]:indptr[v + 1]]`."""

    indptr: Int64s
    indices: Int32s


@inlined
def wide(value: Any) -> Any:
    """As a signed integer of 64 bits. In compiled code `int` leaves a narrow or unsigned type as it is."""
    return np.int64(value)


def step(function: Function) -> Function:
    STEPS.append(function)
    return inlined(function)


def compiled_around(loop: Callable[..., None], body: Step) -> Any:
    """Compile a loop that closes over `body`. It is cached under the name of the body."""
    loop.__qualname__ = f"{body.__module__.removeprefix('riata.kernels.')}.{body.__name__}_{loop.__name__}"
    with clock.paused():
        return compiled(allocates=False)(loop)


@functools.cache
def cpu_loop(body: Step) -> Any:
    def loop(start: int, stop: int, arguments: tuple[Any, ...]) -> None:
        for item in range(start, stop):
            body(item, *arguments)

    return compiled_around(loop, body)
