"""Proof obligations: cubes that lead to a bad state, in a heap with the lowest frame on top."""

from __future__ import annotations

from riata.kernels.compilation import Array, subroutine
from riata.kernels.ic3.lifting import lift
from riata.kernels.ic3.state import (
    AT_FRAME,
    ATTEMPTS,
    DEPTH,
    FIELDS,
    FIRST_GATE,
    INPUTS,
    LATCHES,
    MOST_OBLIGATIONS,
    OBLIGATIONS,
    POOL_CAPACITY,
    POOL_END,
    START,
    SUCCESSOR,
    WAITING,
    State,
)
from riata.kernels.pointers import offset
from riata.kernels.sat.store import NONE, Solver


@subroutine
def has_room_for_obligation(t: State) -> bool:
    return (
        t.counters[OBLIGATIONS] < t.counters[MOST_OBLIGATIONS]
        and t.counters[POOL_END] + t.counters[FIRST_GATE] < t.counters[POOL_CAPACITY]
    )


@subroutine
def fields(t: State, obligation: int) -> Array:
    return offset(t.obligations, FIELDS * obligation)


@subroutine
def add_obligation(s: Solver, t: State, goals: Array, size: int, frame: int, successor: int) -> int:
    """For the solver's model, in which the goals are true."""
    new, place = t.counters[OBLIGATIONS], t.counters[WAITING]
    own = fields(t, new)
    own[START], own[AT_FRAME], own[SUCCESSOR], own[ATTEMPTS] = t.counters[POOL_END], frame, successor, 0
    own[DEPTH] = 0 if successor == NONE else fields(t, successor)[DEPTH] + 1
    own[LATCHES], own[INPUTS] = lift(s, t, goals, size, offset(t.pool, own[START]))
    t.counters[POOL_END] += own[LATCHES] + own[INPUTS]
    t.counters[OBLIGATIONS], t.counters[WAITING] = new + 1, place + 1
    while place and _precedes(t, new, t.heap[(place - 1) // 2]):
        t.heap[place], place = t.heap[(place - 1) // 2], (place - 1) // 2
    t.heap[place] = new
    return new


@subroutine
def postpone_first(t: State, frame: int) -> None:
    """Move the first obligation to a later frame."""
    first, place = t.heap[0], 0
    fields(t, first)[AT_FRAME] = frame
    while 2 * place + 1 < t.counters[WAITING]:
        child = 2 * place + 1
        child += child + 1 < t.counters[WAITING] and _precedes(t, t.heap[child + 1], t.heap[child])
        if not _precedes(t, t.heap[child], first):
            break
        t.heap[place], place = t.heap[child], child
    t.heap[place] = first


@subroutine
def _precedes(t: State, one: int, other: int) -> bool:
    a, b = fields(t, one), fields(t, other)
    if a[AT_FRAME] != b[AT_FRAME]:
        return a[AT_FRAME] < b[AT_FRAME]
    return a[DEPTH] > b[DEPTH] if a[DEPTH] != b[DEPTH] else a[LATCHES] < b[LATCHES]
