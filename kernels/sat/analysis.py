"""Learning from a conflict (Marques-Silva and Sakallah 1999), and the assumptions that a refutation needs.

What is derived holds up to the lowest frame among the clauses that it came from.
"""

from __future__ import annotations

from numba import int64

from riata.kernels.compilation import subroutine
from riata.kernels.pointers import offset
from riata.kernels.sat.decisions import bump
from riata.kernels.sat.propagation import assign, backtrack
from riata.kernels.sat.store import (
    CLAUSES_END,
    CONFLICTS,
    DEFINITION,
    DELETED,
    FOR_EVER,
    FRAME,
    HEADER,
    LEARNT,
    LEVEL,
    MOST_LEARNT,
    NONE,
    QUERIES,
    SIZE,
    TAG,
    TEMPORARIES,
    TRAIL_END,
    VALIDITY,
    VARIABLES,
    Solver,
    delete,
    store,
)


@subroutine
def switch(s: Solver) -> int:
    """The literal that is assumed for a query's own clause. What is learnt from that has its negation."""
    return 2 * s.counters[VARIABLES] - 2


@subroutine
def learnt_tag(s: Solver) -> int:
    return DEFINITION - 1 - (s.counters[CONFLICTS] & 2**30 - 1)


@subroutine
def learn(s: Solver, conflict: int) -> None:
    """Add the clause of the first unique implication point, jump back, and assign what it implies."""
    size, analysed, pending, frame = int64(1), 0, 0, int64(FOR_EVER)
    place, pivot = s.counters[TRAIL_END], int64(NONE)
    while pivot == NONE or pending:
        clause = offset(s.clauses, conflict)
        frame = min(frame, clause[FRAME])
        if clause[TAG] < DEFINITION:
            clause[TAG] = learnt_tag(s)
        for k in range(HEADER, HEADER + clause[SIZE]):
            variable = clause[k] >> 1
            if not s.levels[variable]:
                frame = min(frame, s.validities[variable])
            elif not s.seen[variable]:
                s.seen[variable], s.analysed[analysed] = 1, variable
                analysed += 1
                if s.levels[variable] == s.counters[LEVEL]:
                    pending += 1
                else:
                    s.learnt[size] = clause[k]
                    size += 1
        place -= 1
        while not s.seen[s.trail[place] >> 1]:
            place -= 1
        pivot, pending = int64(s.trail[place]), pending - 1
        conflict = int64(s.reasons[pivot >> 1])
    s.learnt[0], kept, level = pivot ^ 1, int64(1), int64(0)
    for k in range(1, size):
        literal = s.learnt[k]
        implied_up_to = _implied_up_to(s, literal >> 1)
        if implied_up_to != DELETED:
            frame = min(frame, implied_up_to)
            continue
        s.learnt[kept] = literal
        if s.levels[literal >> 1] > level:
            s.learnt[kept], s.learnt[1], level = s.learnt[1], literal, int64(s.levels[literal >> 1])
        kept += 1
    is_temporary = s.seen[switch(s) >> 1]
    for k in range(analysed - 1, -1, -1):
        s.seen[s.analysed[k]] = 0
        bump(s, int64(s.analysed[k]))
    backtrack(s, level)
    reason = int64(NONE)
    if kept > 1:
        reason = store(s, s.learnt, kept, frame, learnt_tag(s))
        s.counters[LEARNT] += not is_temporary
        s.temporaries[s.counters[TEMPORARIES]] = reason
        s.counters[TEMPORARIES] += is_temporary
    else:
        s.validities[pivot >> 1] = frame
        s.unit_frames[pivot ^ 1] = DELETED if is_temporary else max(frame, s.unit_frames[pivot ^ 1])
    assign(s, pivot ^ 1, reason)


@subroutine
def _implied_up_to(s: Solver, variable: int) -> int:
    """The frame up to which the rest of the learnt clause makes this variable needless, or DELETED."""
    if s.reasons[variable] == NONE:
        return DELETED
    clause = offset(s.clauses, s.reasons[variable])
    frame = clause[FRAME]
    for k in range(HEADER, HEADER + clause[SIZE]):
        if not s.levels[clause[k] >> 1]:
            frame = min(frame, s.validities[clause[k] >> 1])
        elif not s.seen[clause[k] >> 1]:
            return DELETED
    return frame


@subroutine
def find_failed(s: Solver, assumption: int) -> None:
    """Mark this false assumption, and those that made it so."""
    s.failed[assumption], frame = s.counters[QUERIES], int64(FOR_EVER)
    s.analysed[0], s.seen[assumption >> 1], done, found = assumption >> 1, 1, 0, 1
    while done < found:
        variable = s.analysed[done]
        done += 1
        if not s.levels[variable]:
            frame = min(frame, s.validities[variable])
        elif s.reasons[variable] == NONE:
            s.failed[2 * variable + (s.values[2 * variable] < 0)] = s.counters[QUERIES]
        else:
            clause = offset(s.clauses, s.reasons[variable])
            frame = min(frame, clause[FRAME])
            for k in range(HEADER, HEADER + clause[SIZE]):
                s.analysed[found] = clause[k] >> 1
                found += 1 - s.seen[clause[k] >> 1]
                s.seen[clause[k] >> 1] = 1
    for k in range(found):
        s.seen[s.analysed[k]] = 0
    s.counters[VALIDITY] = frame


@subroutine
def forget(s: Solver) -> None:
    """Delete the learnt clauses that were last used before the average one. Only at level 0."""
    total, count = 0, 0
    for deleting in range(2):
        place, temporaries = int64(0), 0
        while place < s.counters[CLAUSES_END]:
            clause = offset(s.clauses, place)
            if temporaries < s.counters[TEMPORARIES] and s.temporaries[temporaries] == place:
                temporaries += 1
            elif clause[TAG] < DEFINITION and clause[FRAME] != DELETED:
                if not deleting:
                    total, count = total + clause[TAG], count + 1
                elif clause[TAG] * count >= total:
                    delete(s, place)
            place += HEADER + clause[SIZE]
    s.counters[MOST_LEARNT] += 20
