"""The arrays of a run of IC3. Compiled code pauses when one is nearly full, and Python calls `grown`."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from riata.kernels.compilation import Array, subroutine
from riata.kernels.pointers import offset
from riata.kernels.sat.store import Solver

(
    FIRST_LATCH,
    FIRST_GATE,
    CONSTRAINTS,
    BAD,
    TOP,
    IS_PUSHING,
    LEMMAS,
    MOST_LEMMAS,
    SERIAL,
    OBLIGATIONS,
    MOST_OBLIGATIONS,
    WAITING,
    POOL_END,
    POOL_CAPACITY,
    IS_INTERRUPTED,
    ANSWER,
    CTG_THRESHOLD,
    JOINS,
    COUNTERS,
) = range(19)
"""Places in `State.counters`."""

START, LATCHES, INPUTS, AT_FRAME, DEPTH, SUCCESSOR, ATTEMPTS, FIELDS = range(8)
"""An obligation's words. The pool has its cube from START on, and then the inputs that lead on."""

ORDERED, ASSUMED, NEGATED, PREDECESSOR, CUBE, TRIAL, CTG, CTG_TRIAL, ROWS = range(9)
"""Rows of `State.scratch`."""


class State(NamedTuple):
    counters: Array
    starts: Array
    cubes: Array
    """With `starts`, the covers of `sat.cnf.Definitions`."""
    constraints: Array
    next: Array
    """By literal of a latch: the literal that gives it in the next step."""
    is_never_initial: Array
    """By literal of a latch."""
    activities: Array
    """By variable, and last the increment: how often it has lately been in a lemma."""
    frames: Array
    """By lemma, as are the next three. Lemmas are in the order in which they got their frames."""
    signatures: Array
    serials: Array
    witnesses: Array
    """A state that stopped its push, after the serial number up to which it was in its frame."""
    obligations: Array
    heap: Array
    pool: Array
    scratch: Array
    marks: Array
    costs: Array


def new_state(
    cnf_starts: Array, cubes: Array, first_latch: int, next: Array, reset: Array, constraints: Array
) -> State:
    """`next` and `constraints` have the solver's literals. A reset other than 0 and 1 is no reset."""
    literals, first_gate = len(cnf_starts) + 1, first_latch + len(next)
    count = np.zeros(COUNTERS, np.int64)
    count[[FIRST_LATCH, FIRST_GATE, CONSTRAINTS]] = first_latch, first_gate, len(constraints)
    unused = np.zeros(2 * first_latch, np.int32)
    return State(
        count,
        cnf_starts,
        cubes,
        constraints,
        np.concatenate([unused, np.stack([next, next ^ 1], axis=1).ravel()]),
        np.concatenate([unused, np.stack([reset == 0, reset == 1], axis=1).ravel()]).astype(np.int8),
        np.append(np.zeros(first_gate), 1.0),
        frames=np.empty(0, np.int32),
        signatures=np.empty(0, np.int64),
        serials=np.empty(0, np.int64),
        witnesses=np.empty(0, np.int64),
        obligations=np.empty(0, np.int64),
        heap=np.empty(0, np.int32),
        pool=np.empty(0, np.int32),
        scratch=np.zeros(ROWS * 2 * first_gate, np.int32),
        marks=np.zeros(literals, np.int8),
        costs=np.zeros(literals // 2, np.float32),
    )


def grown(solver: Solver, state: State) -> tuple[Solver, State]:
    """The same run, with each table at most half full."""
    count = state.counters
    for used, capacity, least in (
        (LEMMAS, MOST_LEMMAS, 256),
        (OBLIGATIONS, MOST_OBLIGATIONS, 256),
        (POOL_END, POOL_CAPACITY, 16 * count[FIRST_GATE]),
    ):
        if 2 * count[used] >= count[capacity]:
            count[capacity] = max(least, 2 * count[capacity])
    lemmas, obligations = count[MOST_LEMMAS], count[MOST_OBLIGATIONS]
    sizes = {"frames": lemmas, "signatures": lemmas, "serials": lemmas, "heap": obligations}
    sizes |= {"witnesses": lemmas * witness_words(state), "obligations": FIELDS * obligations}
    sizes["pool"] = count[POOL_CAPACITY]
    larger = {name: _extended(getattr(state, name), size) for name, size in sizes.items()}
    return solver._replace(places=_extended(solver.places, lemmas)), state._replace(**larger)


def _extended(array: Array, size: int) -> Array:
    if size == len(array):
        return array
    larger = np.empty(size, array.dtype)
    larger[: len(array)] = array
    return larger


@subroutine
def witness_words(t: State) -> int:
    return 2 + (t.counters[FIRST_GATE] - t.counters[FIRST_LATCH]) // 64


@subroutine
def row(t: State, number: int) -> Array:
    return offset(t.scratch, number * 2 * t.counters[FIRST_GATE])


@subroutine
def copy(source: Array, target: Array, size: int) -> None:
    for k in range(size):
        target[k] = source[k]
