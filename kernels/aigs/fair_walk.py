"""A walk that meets a circuit's constraints, with a SAT query for each step, until it closes a fair loop.

A step meets a justice literal that the round still lacks, if it can. At a dead end the walk backs up, and the
refutation's core becomes a clause that keeps it from all such states (Li, Zhu, Pu and Vardi 2015). The solver
repeats its last choices, so a loop closes soon unless the constraints force a long run.
"""

from __future__ import annotations

from typing import NamedTuple

from numba import int64

from riata.kernels.compilation import Array, compiled, subroutine
from riata.kernels.pointers import pointers
from riata.kernels.sat.search import (
    NO_LIMIT,
    SATISFIABLE,
    UNDECIDED,
    UNSATISFIABLE,
    focus,
    has_failed,
    keep_open,
    solve,
    unfocus,
)
from riata.kernels.sat.store import DEFINITION, FOR_EVER, Solver, has_room, store
from riata.kernels.spaces.hashing import hash_key, same_key

FAIR_LOOP, UNFAIR_LOOP, NO_PATH, PAUSED = range(4)
STEPS, LOOP = range(2)
"""Places in `Walk.counters`."""
ROUND_START, PROGRESS = range(2)
"""Columns of `Walk.rounds`. A round ends when it has met every justice literal, and each is progress."""
_PATIENCE = 4
"""Steps without progress, after which a state that comes again counts as an unfair loop."""
_CONFLICTS_A_GOAL = 100


class Walk(NamedTuple):
    """Its literals are the solver's."""

    counters: Array
    reset: Array
    """The literals that are true in every initial state."""
    next: Array
    justice: Array
    roots: Array
    """The literals whose cones a query assigns."""
    assumed: Array
    clause: Array
    slots: Array
    """By hash: the last step that had it. Its length is a power of two."""
    states: Array
    """A row for each step, with a bit for each latch."""
    inputs: Array
    met_at: Array
    """By step and justice literal: the last step before it that met the literal, or -1."""
    rounds: Array


@compiled(allocates=False)
def advance(solver: Solver, walk: Walk) -> int:
    """Walk on until a loop closes, or room runs short, or the solver must pause."""
    s = pointers(solver)
    keep_open(s, pointers(walk.roots), len(walk.roots))
    focus(s, int64(0), pointers(walk.roots), int64(0))
    while walk.counters[STEPS] + 1 < len(walk.states) and has_room(s):
        step = walk.counters[STEPS]
        answer = _query(s, walk, step)
        if answer == UNDECIDED:
            break
        if answer == UNSATISFIABLE:
            if not (step and _exclude(s, walk)):
                return NO_PATH
            walk.counters[STEPS] = step - 1
            continue
        _record(s, walk, step)
        least, step = _note_justice(s, walk, step), step + 1
        slot = hash_key(walk.states, step) & len(walk.slots) - 1
        walk.counters[STEPS], walk.counters[LOOP] = step, walk.slots[slot]
        if not (walk.slots[slot] < step and same_key(walk.states, walk.slots[slot], walk.states, step)):
            walk.slots[slot] = step
        elif walk.slots[slot] <= least:
            return FAIR_LOOP
        elif walk.rounds[step, PROGRESS] + _PATIENCE < step:
            unfocus(s)  # which saves the phases, before the caller changes them
            return UNFAIR_LOOP
    return PAUSED


@subroutine
def _query(s: Solver, walk: Walk, step: int) -> int:
    first, assumed, clause = 2 + 2 * walk.inputs.shape[1], pointers(walk.assumed), pointers(walk.clause)
    size, lacking = len(walk.next) if step else len(walk.reset), int64(0)
    for k in range(size):
        value = walk.states[step, k >> 5] >> (k & 31) & 1
        assumed[k] = first + 2 * k + 1 - value if step else walk.reset[k]
    for k in range(len(walk.justice)):
        clause[lacking] = walk.justice[k]
        lacking += walk.met_at[step, k] < walk.rounds[step, ROUND_START]
    answer = solve(s, assumed, size, clause, int64(0), int64(NO_LIMIT))
    for k in range(lacking):
        if answer != SATISFIABLE or s.values[clause[k]] > 0:
            return answer
    if solve(s, assumed, size, clause, lacking, int64(_CONFLICTS_A_GOAL)) == SATISFIABLE:
        return SATISFIABLE
    return solve(s, assumed, size, clause, int64(0), int64(NO_LIMIT))


@subroutine
def _record(s: Solver, walk: Walk, step: int) -> None:
    inputs = walk.inputs.shape[1]
    for k in range(inputs):
        walk.inputs[step, k] = s.values[2 + 2 * k] > 0
    for row in range(step + (step > 0), step + 2):
        for word in range(walk.states.shape[1]):
            walk.states[row, word] = 0
        for k in range(len(walk.next)):
            literal = walk.next[k] if row else 2 * (1 + inputs + k)
            walk.states[row, k >> 5] |= int64(s.values[literal] > 0) << (k & 31)


@subroutine
def _note_justice(s: Solver, walk: Walk, step: int) -> int:
    """Return the latest step from which on every justice literal has been met, or -1."""
    start, progress, least = walk.rounds[step, ROUND_START], walk.rounds[step, PROGRESS], step
    for k in range(len(walk.justice)):
        is_met = s.values[walk.justice[k]] > 0
        progress = step if is_met and walk.met_at[step, k] < start else progress
        walk.met_at[step + 1, k] = step if is_met else walk.met_at[step, k]
        least = min(least, walk.met_at[step + 1, k])
    walk.rounds[step + 1, ROUND_START] = step + 1 if least >= start else start
    walk.rounds[step + 1, PROGRESS] = progress
    return least


@subroutine
def _exclude(s: Solver, walk: Walk) -> bool:
    """Forbid every step into the core of the dead end just found. False if no step would be left."""
    size = int64(0)
    for k in range(len(walk.next)):
        literal = walk.next[k] ^ 1 ^ walk.assumed[k] & 1
        if has_failed(s, int64(walk.assumed[k])) and not s.seen[literal >> 1]:
            walk.clause[size], s.seen[literal >> 1] = literal, 1
            size += 1
    for k in range(size):
        s.seen[walk.clause[k] >> 1] = 0
    if size:
        unfocus(s)
        store(s, pointers(walk.clause), size, int64(FOR_EVER), int64(DEFINITION))
        focus(s, int64(0), pointers(walk.roots), int64(0))
    return size > 0
