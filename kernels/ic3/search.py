"""The main loop: block every bad state of the top frame, open a new frame, and push the lemmas on.

Obligations outlive their frames, so a counterexample may be far longer than there are frames. CTGs are
tried for those whose successors have proved hard to block (Su, Yang and Ci 2025).
"""

from __future__ import annotations

from numba import int64

from riata.kernels.compilation import compiled, subroutine
from riata.kernels.ic3.cubes import meets_initial
from riata.kernels.ic3.generalisation import generalise
from riata.kernels.ic3.lemmas import best_blocker, has_room_for_lemma
from riata.kernels.ic3.obligations import add_obligation, fields, has_room_for_obligation, postpone_first
from riata.kernels.ic3.pushing import push_lemmas
from riata.kernels.ic3.queries import focus_on, is_blocked
from riata.kernels.ic3.state import (
    ANSWER,
    ASSUMED,
    AT_FRAME,
    ATTEMPTS,
    BAD,
    CONSTRAINTS,
    CTG_THRESHOLD,
    CUBE,
    IS_INTERRUPTED,
    IS_PUSHING,
    LATCHES,
    START,
    SUCCESSOR,
    TOP,
    WAITING,
    State,
    copy,
    row,
)
from riata.kernels.pointers import offset, pointers
from riata.kernels.sat.search import NO_LIMIT, SATISFIABLE, UNDECIDED, focus, keep_open, solve
from riata.kernels.sat.store import FOR_EVER, NONE, Solver

PROVED, REFUTED, PAUSED = range(3)
"""After PROVED, ANSWER is the inductive frame. After REFUTED it is the obligation with an initial state."""
_MOST_ATTEMPTS = 20
"""Then an obligation is dropped. If it matters, the search for bad states comes upon it again."""


@compiled(allocates=False)
def advance(solver: Solver, state: State) -> int:
    """Work until there is an answer or a new frame, or room runs short, or the solver must pause."""
    s, t = pointers(solver), pointers(state)
    cube, goals = row(t, CUBE), row(t, ASSUMED)
    keep_open(s, t.constraints, t.counters[CONSTRAINTS])
    t.counters[IS_INTERRUPTED] = False
    if t.counters[IS_PUSHING]:
        t.counters[ANSWER] = push_lemmas(s, t)
        t.counters[IS_PUSHING] = t.counters[IS_INTERRUPTED]
        if t.counters[ANSWER] != NONE:
            return PROVED
    while not t.counters[IS_INTERRUPTED] and has_room_for_lemma(t) and has_room_for_obligation(t):
        first, frame, size = int64(NONE), t.counters[TOP] + 1, int64(1)
        if t.counters[WAITING] and fields(t, t.heap[0])[AT_FRAME] <= t.counters[TOP]:
            first = int64(t.heap[0])
            own = fields(t, first)
            frame, size = own[AT_FRAME], own[LATCHES]
            copy(offset(t.pool, own[START]), cube, size)
            blocker = best_blocker(s, t, cube, size, frame)
            if blocker != NONE:
                postpone_first(t, t.frames[blocker] + 1)
                continue
            own[ATTEMPTS] += 1
            if own[ATTEMPTS] > _MOST_ATTEMPTS:
                postpone_first(t, int64(FOR_EVER))
                continue
            focus_on(s, t, cube, size, frame)
            if is_blocked(s, t, cube, size):
                postpone_first(t, generalise(s, t, cube, size, frame, _most_ctgs(t, first)) + 1)
                continue
            if t.counters[IS_INTERRUPTED]:
                break
        else:
            goals[0] = t.counters[BAD]
            focus(s, t.counters[TOP], goals, size)
            answer = solve(s, goals, size, goals, int64(0), int64(NO_LIMIT))
            if answer != SATISFIABLE:
                t.counters[IS_PUSHING] = answer != UNDECIDED
                t.counters[TOP] += answer != UNDECIDED
                break
        t.counters[ANSWER] = add_obligation(s, t, goals, size, frame - 1, first)
        new = fields(t, t.counters[ANSWER])
        if meets_initial(t, offset(t.pool, new[START]), new[LATCHES]):
            return REFUTED
    return PAUSED


@subroutine
def _most_ctgs(t: State, obligation: int) -> int:
    attempts = 0
    for _ in range(3):
        obligation = fields(t, obligation)[SUCCESSOR]
        if obligation == NONE:
            break
        attempts = max(attempts, fields(t, obligation)[ATTEMPTS])
    return 0 if attempts < t.counters[CTG_THRESHOLD] else min(2 + attempts // 10, 5)
