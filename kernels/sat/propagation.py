"""The trail of assignments, and unit propagation. Clauses of frames below the focus are passed over."""

from __future__ import annotations

import numpy as np

from riata.kernels.compilation import subroutine
from riata.kernels.pointers import offset
from riata.kernels.sat.store import (
    ASSIGNMENTS,
    CONTRADICTION,
    CURSOR,
    DELETED,
    FOCUS,
    FRAME,
    HEADER,
    LEVEL,
    NONE,
    PROPAGATED,
    SIZE,
    TRAIL_END,
    Solver,
    watch,
)


@subroutine
def assign(s: Solver, literal: int, reason: int) -> None:
    s.values[literal], s.values[literal ^ 1] = 1, -1
    s.levels[literal >> 1], s.reasons[literal >> 1] = s.count[LEVEL], reason
    s.trail[s.count[TRAIL_END]] = literal
    s.count[TRAIL_END] += 1


@subroutine
def backtrack(s: Solver, level: int) -> None:
    if s.count[LEVEL] <= level:
        return
    start, cursor = np.int64(s.level_starts[level + 1]), s.count[CURSOR]
    for place in range(start, s.count[TRAIL_END]):
        literal = s.trail[place]
        s.values[literal] = s.values[literal ^ 1] = 0
        s.phases[literal >> 1] = literal & 1
        cursor = max(cursor, s.queue_places[literal >> 1])
    s.count[ASSIGNMENTS] += s.count[TRAIL_END] - start
    s.count[TRAIL_END] = s.count[PROPAGATED] = start
    s.count[LEVEL], s.count[CURSOR] = level, cursor


@subroutine
def propagate(s: Solver) -> int:
    """The place of a clause in conflict, or NONE."""
    values, watches, focus, conflict = s.values, s.watches, s.count[FOCUS], np.int64(NONE)
    head = s.count[PROPAGATED]
    while head < s.count[TRAIL_END] and conflict == NONE:
        false = s.trail[head] ^ 1
        head += 1
        own = offset(s.lists, 4 * false)
        read, end = np.int64(own[0]), np.int64(own[1])
        write = read
        while read < end:
            blocker, place = np.int64(watches[read]), np.int64(watches[read + 1])
            watches[write], watches[write + 1] = blocker, place
            read, write = read + 2, write + 2
            if values[blocker] > 0:
                continue
            if place < 0:
                place, other = ~place, blocker
            else:
                clause = offset(s.clauses, place)
                if clause[FRAME] < focus:
                    write -= 2 * (clause[FRAME] == DELETED)
                    continue
                other = clause[HEADER] ^ clause[HEADER + 1] ^ false
                watches[write - 2] = other
                if values[other] > 0:
                    continue
                k, last = HEADER + 2, HEADER + clause[SIZE]
                while k < last and values[clause[k]] < 0:
                    k += 1
                if k < last:
                    fresh = np.int64(clause[k])
                    clause[HEADER], clause[HEADER + 1], clause[k] = other, fresh, false
                    watch(s, fresh, other, place)
                    write -= 2
                    continue
            if values[other] < 0:
                conflict = place
                break
            assign(s, other, place)
        for k in range(end - read):
            watches[write + k] = watches[read + k]
        own[1] = write + end - read
    s.count[PROPAGATED] = head
    return conflict


@subroutine
def settle(s: Solver) -> None:
    """Propagate at level 0, and note the frame up to which each value, or a contradiction, follows."""
    start = s.count[PROPAGATED]
    conflict = propagate(s)
    for place in range(start, s.count[TRAIL_END]):
        variable = s.trail[place] >> 1
        if s.reasons[variable] != NONE:
            s.validities[variable] = _validity(s, np.int64(s.reasons[variable]), variable)
    if conflict != NONE:
        s.count[CONTRADICTION] = _validity(s, conflict, np.int64(NONE))


@subroutine
def _validity(s: Solver, place: int, implied: int) -> int:
    clause = offset(s.clauses, place)
    frame = clause[FRAME]
    for k in range(HEADER, HEADER + clause[SIZE]):
        if clause[k] >> 1 != implied:
            frame = min(frame, s.validities[clause[k] >> 1])
    return frame
