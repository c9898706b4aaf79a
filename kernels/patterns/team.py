"""The threads that share one search: a block on a GPU, and a single thread on the CPU.

All of them take the same branches between barriers, because they branch only on what they have `agreed` on.
A team of one needs neither barriers nor atomic operations.
"""

from __future__ import annotations

import threading
from typing import Any, NamedTuple

from numba.extending import overload

from riata.kernels.atomics import atomic_add, atomic_max
from riata.kernels.compilation import inlined
from riata.kernels.graphs.steps import Int64s


class Team(NamedTuple):
    lane: int
    lanes: int


def block_barrier() -> None:
    """This body serves Numba's simulator. `riata.kernels.patterns.cuda` has the one for a GPU."""
    thread: Any = threading.current_thread()
    thread.syncthreads()


overload(block_barrier, target="cpu")(lambda: lambda: None)


@inlined
def synchronize(team: Team) -> None:
    if team.lanes > 1:
        block_barrier()


@inlined
def agreed(team: Team, counters: Int64s, index: int) -> int:
    """A counter, read when all threads have done with it and before any goes on."""
    synchronize(team)
    value: int = counters[index]
    synchronize(team)
    return value


@inlined
def assign(team: Team, counters: Int64s, index: int, value: int) -> None:
    if team.lane == 0:
        counters[index] = value
    synchronize(team)


@inlined
def effort_of(team: Team, vertices: int) -> int:
    """Of sweeping one level. It takes as long with idle threads as with a vertex for each."""
    return max(vertices, team.lanes)


@inlined
def fetch_add(team: Team, array: Int64s, index: int, value: int) -> Any:
    if team.lanes > 1:
        return atomic_add(array, index, value)
    array[index] += value
    return array[index] - value


@inlined
def fetch_max(team: Team, array: Int64s, index: int, value: int) -> Any:
    if team.lanes > 1:
        return atomic_max(array, index, value)
    found = array[index]
    array[index] = max(found, value)
    return found
