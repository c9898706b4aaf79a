"""Queries. `focus` picks a frame and a domain, and `solve` may then be called any number of times.

The domain holds the operands of each gate in it, so a model of it extends to the whole circuit. For that,
`keep_open` must have been called for each variable of a caller's clause, unless the clause is a unit. Callers
add and change clauses only while there is no focus.
"""

from __future__ import annotations

from numba import int64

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
    VISITS,
    VISITS_AN_ASSIGNMENT,
    WASTE,
    Solver,
    collect,
    delete,
    must_pause,
    store,
)

SATISFIABLE, UNSATISFIABLE, UNDECIDED = range(3)
NO_LIMIT = 2**60
"""On the conflicts of a query."""
_RESTART_CONFLICTS = 64
_VISITS_A_QUERY, _VISITS_A_CONFLICT = 100, 200


@subroutine
def unfocus(s: Solver) -> None:
    if s.counters[FOCUS] == NONE:
        return
    _end_query(s)
    for k in range(s.counters[DOMAIN_END]):
        s.values[2 * s.domain[k]] = s.values[2 * s.domain[k] + 1] = CLOSED * (k >= s.counters[ALWAYS_OPEN])
    s.counters[DOMAIN_END], s.counters[FOCUS], s.counters[CONTRADICTION] = s.counters[ALWAYS_OPEN], NONE, NONE
    s.counters[TRAIL_END] = s.counters[PROPAGATED] = s.counters[QUEUE_END] = 0


@subroutine
def keep_open(s: Solver, literals: Array, size: int) -> None:
    """Put these literals' cones into every later domain."""
    unfocus(s)
    _open(s, literals, size)
    s.counters[ALWAYS_OPEN] = s.counters[DOMAIN_END]


@subroutine
def focus(s: Solver, frame: int, literals: Array, size: int) -> None:
    """From now on the clauses of this frame and higher hold, and queries are about these literals' cones."""
    unfocus(s)
    _open(s, literals, size)
    s.counters[FOCUS] = frame
    s.values[switch(s)] = s.values[switch(s) ^ 1] = 0
    for k in range(s.counters[DOMAIN_END]):
        literal = 2 * int64(s.domain[k])
        positive, negative = s.unit_frames[literal], s.unit_frames[literal + 1]
        if max(positive, negative) >= frame:
            s.validities[literal >> 1] = max(positive, negative)
            assign(s, literal + (negative > positive), int64(NONE))
            if min(positive, negative) >= frame:
                s.counters[CONTRADICTION] = min(positive, negative)
    settle(s)
    s.counters[VISITS] += s.counters[DOMAIN_END] + VISITS_AN_ASSIGNMENT * s.counters[TRAIL_END]


@subroutine
def solve(s: Solver, assumptions: Array, assumed: int, clause: Array, size: int, conflicts: int) -> int:
    """Whether the assumptions, and the clause if its size is not zero, can hold. All lie in the domain.

    A model stays in `values`. After a refutation, see `has_failed`; it holds up to the frame in VALIDITY.
    The query is UNDECIDED after so many conflicts, or if the solver `must_pause`.
    """
    _end_query(s)
    s.counters[QUERIES] += 1
    s.counters[VISITS] += _VISITS_A_QUERY
    _tidy(s)
    if must_pause(s):
        return UNDECIDED
    own = int64(size > 0)
    if own and s.counters[CONTRADICTION] == NONE:
        _add_own_clause(s, clause, size)
    last = s.counters[CONFLICTS] + conflicts
    restart, restarts, luby = s.counters[CONFLICTS] + _RESTART_CONFLICTS, 1, 1
    while True:
        if not s.counters[LEVEL]:
            if s.counters[CONTRADICTION] == NONE:
                settle(s)
            if s.counters[CONTRADICTION] != NONE:
                s.counters[VALIDITY] = s.counters[CONTRADICTION]
                return UNSATISFIABLE
        conflict = propagate(s)
        if conflict != NONE:
            if s.counters[CONFLICTS] >= last or must_pause(s):
                return UNDECIDED
            s.counters[CONFLICTS] += 1
            s.counters[VISITS] += _VISITS_A_CONFLICT
            learn(s, conflict)
            continue
        if s.counters[CONFLICTS] >= restart:
            restarts, luby = (restarts + 1, 1) if restarts & -restarts == luby else (restarts, 2 * luby)
            restart = s.counters[CONFLICTS] + luby * _RESTART_CONFLICTS
            backtrack(s, int64(0))
            _tidy(s)
        level = s.counters[LEVEL]
        if level < own + assumed:
            literal = switch(s) if level < own else int64(assumptions[level - own])
            if s.values[literal] < 0:
                find_failed(s, literal)
                return UNSATISFIABLE
        else:
            literal = next_decision(s)
            if literal == NONE:
                return SATISFIABLE
        s.counters[LEVEL], s.level_starts[level + 1] = level + 1, s.counters[TRAIL_END]
        if not s.values[literal]:
            assign(s, literal, int64(NONE))


@subroutine
def has_failed(s: Solver, assumption: int) -> bool:
    """Whether the last refutation needed it."""
    return s.failed[assumption] == s.counters[QUERIES]


@subroutine
def _open(s: Solver, literals: Array, size: int) -> None:
    done = end = s.counters[DOMAIN_END]
    source, start, stop, shift = literals, int64(0), size, 1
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
    s.counters[DOMAIN_END] = end


@subroutine
def _add_own_clause(s: Solver, clause: Array, size: int) -> None:
    s.learnt[0] = switch(s) ^ 1
    for k in range(size):
        s.learnt[k + 1] = clause[k]
        if s.values[clause[k]] >= 0:
            s.learnt[k + 1], s.learnt[1] = s.learnt[1], clause[k]
    s.temporaries[0], s.counters[TEMPORARIES] = (
        store(s, s.learnt, size + 1, int64(FOR_EVER), learnt_tag(s)),
        1,
    )
    if s.values[s.learnt[1]] < 0:
        assign(s, switch(s) ^ 1, int64(s.temporaries[0]))


@subroutine
def _end_query(s: Solver) -> None:
    backtrack(s, int64(0))
    for k in range(s.counters[TEMPORARIES]):
        delete(s, int64(s.temporaries[k]))
    s.counters[TEMPORARIES] = 0
    if s.values[switch(s)] < 0:  # no clause has the switch itself, so nothing else rests on its value
        s.values[switch(s)] = s.values[switch(s) ^ 1] = 0
        end = s.counters[TRAIL_END] - 1
        place = end
        while s.trail[place] != switch(s) ^ 1:
            place -= 1
        s.trail[place] = s.trail[end]
        s.counters[TRAIL_END] = s.counters[PROPAGATED] = end


@subroutine
def _tidy(s: Solver) -> None:
    is_due = s.counters[LEARNT] > s.counters[MOST_LEARNT]
    if is_due:
        forget(s)
    if is_due or 2 * s.counters[WASTE] > s.counters[CLAUSES_END] + 4096:
        collect(s)
