"""Inductive generalisation: dropping literals from a blocked cube while it stays blocked.

When a drop fails, the cube may be joined with the state that spoilt it, and tried again (Bradley and Manna
2007). That state may first be blocked itself, as a counterexample to generalisation, or CTG (Hassan, Bradley
and Somenzi 2013). Literals of a lemma one frame below are dropped last (Xia and others 2023).
"""

from __future__ import annotations

from numba import int64

from riata.kernels.compilation import Array, subroutine
from riata.kernels.ic3.cubes import bump_activities, mark, meets_initial, sort_by_activity
from riata.kernels.ic3.lemmas import add_lemma, best_blocker, cube_of, has_room_for_lemma
from riata.kernels.ic3.lifting import lift
from riata.kernels.ic3.queries import blocked_up_to, focus_on, is_blocked, keep_core
from riata.kernels.ic3.state import (
    ASSUMED,
    CTG,
    CTG_TRIAL,
    IS_INTERRUPTED,
    JOINS,
    TOP,
    TRIAL,
    State,
    copy,
    row,
)
from riata.kernels.sat.store import NONE, Solver

_KEPT, _DROPPED, _SPOILT = range(3)


@subroutine
def generalise(s: Solver, t: State, cube: Array, size: int, frame: int, most_ctgs: int) -> int:
    """Add a lemma for the cube that was just found blocked at the frame. Returns the lemma's frame."""
    trial, ctg, reach = row(t, TRIAL), row(t, CTG), blocked_up_to(s, t)
    size, kept = _begin(s, t, cube, size, frame, trial), int64(0)
    while kept < size and size > 1 and not t.counters[IS_INTERRUPTED]:
        left, ctgs, outcome = _without(cube, size, kept, trial), 0, _SPOILT
        while outcome == _SPOILT:
            outcome = _try(s, t, trial, left)
            if outcome != _SPOILT:
                break
            if ctgs < most_ctgs and frame > 1 and has_room_for_lemma(t):
                found = lift(s, t, row(t, ASSUMED), left, ctg)[0]
                joined = _join(s, t, trial, left, kept, row(t, CTG_TRIAL))
                is_gone = _block_ctg(s, t, ctg, found, frame - 1)
                focus_on(s, t, cube, size, frame)
                if is_gone:
                    ctgs += 1
                    continue
                copy(row(t, CTG_TRIAL), trial, joined)
                left, ctgs = joined, 0
            else:
                left, ctgs = _join(s, t, trial, left, kept, trial), 0
        if outcome == _DROPPED:
            reach = blocked_up_to(s, t)
            size, kept = _adopt(s, t, cube, kept, trial, left, frame)
        else:
            kept += 1
    return _finish(s, t, cube, size, reach)


@subroutine
def _block_ctg(s: Solver, t: State, cube: Array, size: int, frame: int) -> bool:
    """`generalise` with no CTGs of its own, if the cube is blocked at the frame."""
    if meets_initial(t, cube, size):
        return False
    focus_on(s, t, cube, size, frame)
    if not is_blocked(s, t, cube, size):
        return False
    trial, reach = row(t, CTG_TRIAL), blocked_up_to(s, t)
    size, kept = _begin(s, t, cube, size, frame, trial), int64(0)
    while kept < size and size > 1 and not t.counters[IS_INTERRUPTED]:
        left = _without(cube, size, kept, trial)
        outcome = _try(s, t, trial, left)
        while outcome == _SPOILT:
            left = _join(s, t, trial, left, kept, trial)
            outcome = _try(s, t, trial, left)
        if outcome == _DROPPED:
            reach = blocked_up_to(s, t)
            size, kept = _adopt(s, t, cube, kept, trial, left, frame)
        else:
            kept += 1
    _finish(s, t, cube, size, reach)
    return True


@subroutine
def _begin(s: Solver, t: State, cube: Array, size: int, frame: int, spare: Array) -> int:
    """Cut the cube to its core, and put its literals in the order in which to drop them."""
    size = keep_core(s, t, cube, size)
    sort_by_activity(t, cube, size)
    parent = best_blocker(s, t, cube, size, frame - 1) if frame > 1 else NONE
    inherited = cube_of(s, parent, spare) if parent != NONE else 0
    mark(t, spare, inherited, 1)
    placed = 0
    for late in range(2):
        for k in range(size - 1, -1, -1):
            spare[placed] = cube[k]
            placed += t.marks[cube[k]] == late
    copy(spare, cube, size)
    mark(t, cube, size, 0)
    focus_on(s, t, cube, size, frame)
    return size


@subroutine
def _without(cube: Array, size: int, dropped: int, trial: Array) -> int:
    for k in range(size - 1):
        trial[k] = cube[k + (k >= dropped)]
    return size - 1


@subroutine
def _try(s: Solver, t: State, trial: Array, size: int) -> int:
    if meets_initial(t, trial, size):
        return _KEPT
    if is_blocked(s, t, trial, size):
        return _DROPPED
    return _KEPT if t.counters[IS_INTERRUPTED] else _SPOILT


@subroutine
def _join(s: Solver, t: State, trial: Array, size: int, kept: int, joined: Array) -> int:
    """The literals that the model shares; or none if it lacks one that could not be dropped before."""
    left = int64(0)
    for k in range(size if t.counters[JOINS] else 0):
        if s.values[trial[k]] > 0:
            joined[left] = trial[k]
            left += 1
        elif k < kept:
            return int64(0)
    return left


@subroutine
def _adopt(
    s: Solver, t: State, cube: Array, kept: int, trial: Array, size: int, frame: int
) -> tuple[int, int]:
    """Make the trial's core the cube. Returns its size, and how many of its literals were tried before."""
    size, tried = keep_core(s, t, trial, size), int64(0)
    mark(t, cube, kept, 1)
    for k in range(size):
        tried += t.marks[trial[k]]
    mark(t, cube, kept, 0)
    copy(trial, cube, size)
    focus_on(s, t, cube, size, frame)
    return size, tried


@subroutine
def _finish(s: Solver, t: State, cube: Array, size: int, frame: int) -> int:
    """Push the cube as far as it goes, and add its lemma there."""
    bump_activities(t, cube, size)
    while frame < t.counters[TOP]:
        focus_on(s, t, cube, size, frame + 1)
        if not is_blocked(s, t, cube, size):
            break
        size, frame = keep_core(s, t, cube, size), blocked_up_to(s, t)
    add_lemma(s, t, cube, size, frame)
    return frame
