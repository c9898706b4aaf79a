"""Queries. `focus` picks a frame and a domain, and `solve` may then be called any number of times.

The domain holds the operands of each gate in it, so a model of it extends to the whole circuit. For that,
`keep_open` must have been called for each variable of a caller's clause, unless the clause is a unit. Callers
add and change clauses only while there is no focus.
"""

from __future__ import annotations

import numpy as np

from riata.kernels.compilation import Array, subroutine
from riata.kernels.sat.analysis import find_failed, forget, learn, learnt_tag, switch
from riata.kernels.sat.decisions import next_decision
from riata.kernels.sat.propagation import assign, backtrack, propagate, settle
from riata.kernels.sat.store import (
    ALWAYS_OPEN,
    CLAUSES_END,
    CLOSED,
    CONFLICTS,
    CONTRADICTION,
    DOMAIN_END,
    FOCUS,
    FOR_EVER,
    LEARNT,
    LEVEL,
    MOST_LEARNT,
    NONE,
    PROPAGATED,
    QUERIES,
    QUEUE_END,
    TEMPORARIES,
    TRAIL_END,
    VALIDITY,
    WASTE,
    Solver,
    collect,
    delete,
    has_room,
    store,
)

SATISFIABLE, UNSATISFIABLE, UNDECIDED = range(3)
_RESTART_CONFLICTS = 64


@subroutine
def unfocus(s: Solver) -> None:
    if s.count[FOCUS] == NONE:
        return
    _end_query(s)
    for k in range(s.count[DOMAIN_END]):
        s.values[2 * s.domain[k]] = s.values[2 * s.domain[k] + 1] = CLOSED * (k >= s.count[ALWAYS_OPEN])
    s.count[DOMAIN_END], s.count[FOCUS], s.count[CONTRADICTION] = s.count[ALWAYS_OPEN], NONE, NONE
    s.count[TRAIL_END] = s.count[PROPAGATED] = s.count[QUEUE_END] = 0


@subroutine
def keep_open(s: Solver, literals: Array, size: int) -> None:
    """Put these literals' cones into every later domain."""
    unfocus(s)
    _open(s, literals, size)
    s.count[ALWAYS_OPEN] = s.count[DOMAIN_END]


@subroutine
def focus(s: Solver, frame: int, literals: Array, size: int) -> None:
    """From now on the clauses of this frame and higher hold, and queries are about these literals' cones."""
    unfocus(s)
    _open(s, literals, size)
    s.count[FOCUS] = frame
    s.values[switch(s)] = s.values[switch(s) ^ 1] = 0
    for k in range(s.count[DOMAIN_END]):
        literal = 2 * np.int64(s.domain[k])
        positive, negative = s.unit_frames[literal], s.unit_frames[literal + 1]
        if max(positive, negative) >= frame:
            s.validities[literal >> 1] = max(positive, negative)
            assign(s, literal + (negative > positive), np.int64(NONE))
            if min(positive, negative) >= frame:
                s.count[CONTRADICTION] = min(positive, negative)
    settle(s)


@subroutine
def solve(s: Solver, assumptions: Array, assumed: int, clause: Array, size: int, conflicts: int) -> int:
    """Whether the assumptions, and the clause if its size is not zero, can hold. All lie in the domain.

    A model stays in `values`. After a refutation, see `has_failed`; it holds up to frame `count[VALIDITY]`.
    The query is UNDECIDED after so many conflicts, on `stop`, or without `has_room`.
    """
    _end_query(s)
    s.count[QUERIES] += 1
    _tidy(s)
    if s.stop[0] or not has_room(s):
        return UNDECIDED
    own = np.int64(size > 0)
    if own and s.count[CONTRADICTION] == NONE:
        _add_own_clause(s, clause, size)
    last = s.count[CONFLICTS] + conflicts
    restart, restarts, luby = s.count[CONFLICTS] + _RESTART_CONFLICTS, 1, 1
    while True:
        if not s.count[LEVEL]:
            if s.count[CONTRADICTION] == NONE:
                settle(s)
            if s.count[CONTRADICTION] != NONE:
                s.count[VALIDITY] = s.count[CONTRADICTION]
                return UNSATISFIABLE
        conflict = propagate(s)
        if conflict != NONE:
            if s.count[CONFLICTS] >= last or s.stop[0] or not has_room(s):
                return UNDECIDED
            s.count[CONFLICTS] += 1
            learn(s, conflict)
            continue
        if s.count[CONFLICTS] >= restart:
            restarts, luby = (restarts + 1, 1) if restarts & -restarts == luby else (restarts, 2 * luby)
            restart = s.count[CONFLICTS] + luby * _RESTART_CONFLICTS
            backtrack(s, np.int64(0))
            _tidy(s)
        level = s.count[LEVEL]
        if level < own + assumed:
            literal = switch(s) if level < own else np.int64(assumptions[level - own])
            if s.values[literal] < 0:
                find_failed(s, literal)
                return UNSATISFIABLE
        else:
            literal = next_decision(s)
            if literal == NONE:
                return SATISFIABLE
        s.count[LEVEL], s.level_starts[level + 1] = level + 1, s.count[TRAIL_END]
        if not s.values[literal]:
            assign(s, literal, np.int64(NONE))


@subroutine
def has_failed(s: Solver, assumption: int) -> bool:
    """Whether the last refutation needed it."""
    return s.failed[assumption] == s.count[QUERIES]


@subroutine
def _open(s: Solver, literals: Array, size: int) -> None:
    done = end = s.count[DOMAIN_END]
    source, start, stop, shift = literals, np.int64(0), size, 1
    while True:
        for k in range(start, stop):
            variable = source[k] >> shift
            s.domain[end] = variable
            end += s.values[2 * variable] >> 1
            s.values[2 * variable] = s.values[2 * variable + 1] = 0
        if done == end:
            break
        source, shift = s.operands, 0
        start, stop = s.operand_starts[s.domain[done]], s.operand_starts[s.domain[done] + 1]
        done += 1
    s.count[DOMAIN_END] = end


@subroutine
def _add_own_clause(s: Solver, clause: Array, size: int) -> None:
    s.learnt[0] = switch(s) ^ 1
    for k in range(size):
        s.learnt[k + 1] = clause[k]
        if s.values[clause[k]] >= 0:
            s.learnt[k + 1], s.learnt[1] = s.learnt[1], clause[k]
    s.temporaries[0], s.count[TEMPORARIES] = (
        store(s, s.learnt, size + 1, np.int64(FOR_EVER), learnt_tag(s)),
        1,
    )
    if s.values[s.learnt[1]] < 0:
        assign(s, switch(s) ^ 1, np.int64(s.temporaries[0]))


@subroutine
def _end_query(s: Solver) -> None:
    backtrack(s, np.int64(0))
    for k in range(s.count[TEMPORARIES]):
        delete(s, np.int64(s.temporaries[k]))
    s.count[TEMPORARIES] = 0
    if s.values[switch(s)] < 0:  # no clause has the switch itself, so nothing else rests on its value
        s.values[switch(s)] = s.values[switch(s) ^ 1] = 0
        end = s.count[TRAIL_END] - 1
        place = end
        while s.trail[place] != switch(s) ^ 1:
            place -= 1
        s.trail[place] = s.trail[end]
        s.count[TRAIL_END] = s.count[PROPAGATED] = end


@subroutine
def _tidy(s: Solver) -> None:
    is_due = s.count[LEARNT] > s.count[MOST_LEARNT]
    if is_due:
        forget(s)
    if is_due or 2 * s.count[WASTE] > s.count[CLAUSES_END] + 4096:
        collect(s)
