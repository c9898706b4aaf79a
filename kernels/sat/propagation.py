"""The trail of assignments, and unit propagation. Clauses of frames below the focus are passed over."""

from __future__ import annotations

from numba import int64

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
    s.levels[literal >> 1], s.reasons[literal >> 1] = s.counters[LEVEL], reason
    s.trail[s.counters[TRAIL_END]] = literal
    s.counters[TRAIL_END] += 1


@subroutine
def backtrack(s: Solver, level: int) -> None:
    if s.counters[LEVEL] <= level:
        return
    start, cursor = int64(s.level_starts[level + 1]), s.counters[CURSOR]
    for place in range(start, s.counters[TRAIL_END]):
        literal = s.trail[place]
        s.values[literal] = s.values[literal ^ 1] = 0
        s.phases[literal >> 1] = literal & 1
        cursor = max(cursor, s.queue_places[literal >> 1])
    s.counters[ASSIGNMENTS] += s.counters[TRAIL_END] - start
    s.counters[TRAIL_END] = s.counters[PROPAGATED] = start
    s.counters[LEVEL], s.counters[CURSOR] = level, cursor


@subroutine
def propagate(s: Solver) -> int:
    """The place of a clause in conflict, or NONE."""
    values, watches, focus, conflict = s.values, s.watches, s.counters[FOCUS], int64(NONE)
    head = s.counters[PROPAGATED]
    while head < s.counters[TRAIL_END] and conflict == NONE:
        false = s.trail[head] ^ 1
        head += 1
        own = offset(s.lists, 4 * false)
        read, end = int64(own[0]), int64(own[1])
        write = read
        while read < end:
            blocker, place = int64(watches[read]), int64(watches[read + 1])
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
                    fresh = int64(clause[k])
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
    s.counters[PROPAGATED] = head
    return conflict


@subroutine
def settle(s: Solver) -> None:
    """Propagate at level 0, and note the frame up to which each value, or a contradiction, follows."""
    start = s.counters[PROPAGATED]
    conflict = propagate(s)
    for place in range(start, s.counters[TRAIL_END]):
        variable = s.trail[place] >> 1
        if s.reasons[variable] != NONE:
            s.validities[variable] = _validity(s, int64(s.reasons[variable]), variable)
    if conflict != NONE:
        s.counters[CONTRADICTION] = _validity(s, conflict, int64(NONE))


@subroutine
def _validity(s: Solver, place: int, implied: int) -> int:
    clause = offset(s.clauses, place)
    frame = clause[FRAME]
    for k in range(HEADER, HEADER + clause[SIZE]):
        if clause[k] >> 1 != implied:
            frame = min(frame, s.validities[clause[k] >> 1])
    return frame
