"""What needs no solver to be known of a cube, and the order of its literals."""

from __future__ import annotations

from numba import int64

from riata.kernels.compilation import Array, subroutine
from riata.kernels.ic3.state import FIRST_GATE, State

_DECAY = 0.99


@subroutine
def meets_initial(t: State, cube: Array, size: int) -> bool:
    k = 0
    while k < size and not t.is_never_initial[cube[k]]:
        k += 1
    return k == size


@subroutine
def sort_by_activity(t: State, cube: Array, size: int) -> None:
    """The most active literal comes first. Shell sort is quick on what is short or nearly sorted."""
    gap = 1
    while 9 * gap < size:
        gap = 3 * gap + 1
    while gap:
        for k in range(gap, size):
            literal, place = cube[k], k
            while place >= gap and t.activities[cube[place - gap] >> 1] < t.activities[literal >> 1]:
                cube[place] = cube[place - gap]
                place -= gap
            cube[place] = literal
        gap //= 3


@subroutine
def bump_activities(t: State, cube: Array, size: int) -> None:
    last = t.counters[FIRST_GATE]
    t.activities[last] /= _DECAY
    for k in range(size):
        t.activities[cube[k] >> 1] += t.activities[last]
    if t.activities[last] > 1e100:
        for variable in range(last + 1):
            t.activities[variable] *= 1e-100


@subroutine
def mark(t: State, cube: Array, size: int, value: int) -> int:
    """Set or clear the marks of its literals. Returns its signature, which has the bits of any subset's."""
    signature = int64(0)
    for k in range(size):
        t.marks[cube[k]] = value
        signature |= 1 << (cube[k] * 0x9E3779B1 >> 26 & 63)
    return signature
