"""The solver's arrays, and its clauses with their two watched literals (Moskewicz and others 2001).

Compiled code allocates nothing. When room runs short a query is left undecided, and Python calls `grown`.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numba import int64

from riata.kernels.compilation import Array, compiled, inlined, subroutine
from riata.kernels.pointers import offset, pointers
from riata.kernels.sat.cnf import END, Definitions

FOR_EVER, DELETED = 2**31 - 1, -1
"""Frames of a clause."""
SIZE, FRAME, TAG, HEADER = range(4)
"""A clause's words. Its literals start at HEADER."""
DEFINITION = -1
"""A tag. One from zero up is the caller's handle. One below marks a learnt clause, and is lower if newer."""
CLOSED = 2
"""The value of both literals of a variable outside the domain, which so satisfies every clause."""
NONE = -1

(
    VARIABLES,
    CAPACITY,
    CLAUSES_END,
    WATCHES_END,
    WASTE,
    LEARNT,
    MOST_LEARNT,
    TRAIL_END,
    PROPAGATED,
    LEVEL,
    DOMAIN_END,
    ALWAYS_OPEN,
    QUEUE_END,
    CURSOR,
    FOCUS,
    CONTRADICTION,
    VALIDITY,
    TEMPORARIES,
    QUERIES,
    CONFLICTS,
    ASSIGNMENTS,
    VISITS,
    MOST_WORK,
    COUNTERS,
) = range(24)
"""Places in `Solver.counters`. VISITS are to variables, outside the search itself."""
VISITS_AN_ASSIGNMENT = 4


class Solver(NamedTuple):
    counters: Array
    stop: Array
    """The flag of `Deadline.supervise`."""
    operand_starts: Array
    operands: Array
    clauses: Array
    places: Array
    """By handle: where its clause is."""
    unit_frames: Array
    """By literal: the frame up to which it is known to hold, or DELETED."""
    lists: Array
    """By literal: the start, end and limit of its watches, and one spare word."""
    watches: Array
    """Pairs of a literal that may satisfy a clause, and the clause's place, inverted if binary for ever."""
    values: Array
    """By literal: 1, -1, 0 if unassigned, or CLOSED."""
    levels: Array
    reasons: Array
    validities: Array
    """By variable at level 0: the frame up to which its value follows."""
    phases: Array
    trail: Array
    level_starts: Array
    domain: Array
    bumped_at: Array
    queue: Array
    queue_places: Array
    seen: Array
    analysed: Array
    learnt: Array
    temporaries: Array
    failed: Array
    """By literal: the number of the last query whose refutation needed it as an assumption."""


def new_solver(cnf: Definitions, handles: int = 0) -> Solver:
    """One more variable than the definitions have switches on a query's own clause."""
    n = cnf.variables + 1
    kinds = {"values": np.int8, "phases": np.int8, "seen": np.int8, "bumped_at": np.int64, "failed": np.int64}
    sizes = {"unit_frames": 2, "lists": 8, "values": 2, "failed": 2, "queue": 10, "level_starts": 4}
    arrays = {
        name: np.zeros(sizes.get(name, 1) * (n + 8), kinds.get(name, np.int32)) for name in Solver._fields
    }
    solver = Solver(**arrays)._replace(
        counters=np.zeros(COUNTERS, np.int64),
        stop=np.zeros(1, np.int32),
        operand_starts=np.append(cnf.operand_starts, cnf.operand_starts[-1]),
        operands=cnf.operands,
        places=np.zeros(handles, np.int32),
    )
    solver.counters[[VARIABLES, MOST_LEARNT, FOCUS, CONTRADICTION]] = n, 1000, NONE, NONE
    solver.counters[MOST_WORK] = 2**62
    solver.values[:], solver.phases[:], solver.unit_frames[:] = CLOSED, 1, DELETED
    solver.unit_frames[1] = FOR_EVER
    solver = _with_capacity(solver, 4 * len(cnf.cubes) + 16 * n + 2**14)
    _define(solver, cnf.starts, cnf.cubes)
    return solver


def grown(solver: Solver) -> Solver:
    """The same solver, with twice the room for clauses if they fill half of it."""
    if 2 * solver.counters[CLAUSES_END] < solver.counters[CAPACITY]:
        return solver
    larger = _with_capacity(solver, 2 * int(solver.counters[CAPACITY]))
    for name, end in (("clauses", CLAUSES_END), ("watches", WATCHES_END)):
        getattr(larger, name)[: solver.counters[end]] = getattr(solver, name)[: solver.counters[end]]
    return larger


def _with_capacity(solver: Solver, capacity: int) -> Solver:
    """Lists that double cannot outgrow this room for watches, and most of it is never touched."""
    room = 8 * capacity + 32 * int(solver.counters[VARIABLES])
    if room >= 2**31:
        raise MemoryError
    solver.counters[CAPACITY] = capacity
    return solver._replace(
        clauses=np.empty(capacity, np.int32),
        watches=np.empty(room, np.int32),
        temporaries=np.resize(solver.temporaries, capacity // (HEADER + 2)),
    )


@compiled(allocates=False)
def _define(solver: Solver, starts: Array, cubes: Array) -> None:
    s = pointers(solver)
    for literal in range(len(starts) - 1):
        s.learnt[0], size = literal, int64(1)
        for place in range(starts[literal], starts[literal + 1]):
            if cubes[place] != END:
                s.learnt[size] = cubes[place] ^ 1
                size += 1
            else:
                store(s, s.learnt, size, FOR_EVER, DEFINITION)
                size = 1
    collect(s)


@subroutine
def has_room(s: Solver) -> bool:
    """For one more clause of the solver's, and a few of the caller's."""
    return s.counters[CLAUSES_END] + 4 * (s.counters[VARIABLES] + HEADER) < s.counters[CAPACITY]


@subroutine
def work_done(s: Solver) -> int:
    """A measure of time that is the same on every machine. Queries are left undecided beyond MOST_WORK."""
    return s.counters[VISITS] + VISITS_AN_ASSIGNMENT * s.counters[ASSIGNMENTS]


@subroutine
def must_pause(s: Solver) -> bool:
    return s.stop[0] != 0 or work_done(s) > s.counters[MOST_WORK] or not has_room(s)


@subroutine
def store(s: Solver, literals: Array, size: int, frame: int, tag: int) -> int:
    """Add a clause of distinct variables, watch its first two literals, and return its place."""
    place = s.counters[CLAUSES_END]
    clause = offset(s.clauses, place)
    clause[SIZE], clause[FRAME], clause[TAG] = size, frame, tag
    for k in range(size):
        clause[HEADER + k] = literals[k]
    s.counters[CLAUSES_END] += HEADER + size
    if tag >= 0:
        s.places[tag] = place
    if size == 1:
        s.unit_frames[literals[0]] = max(s.unit_frames[literals[0]], frame)
    else:
        _watch_both(s, place)
    return place


@subroutine
def delete(s: Solver, place: int) -> None:
    """Its watches go when they are next visited. What a unit clause said stays known."""
    s.counters[WASTE] += HEADER + s.clauses[place + SIZE]
    s.clauses[place + FRAME] = DELETED


@inlined
def watch(s: Solver, literal: int, blocker: int, reference: int) -> None:
    own = offset(s.lists, 4 * literal)
    if own[1] == own[2]:
        start, size = s.counters[WATCHES_END], own[1] - own[0]
        for k in range(size):
            s.watches[start + k] = s.watches[own[0] + k]
        own[0], own[1], own[2] = start, start + size, start + 2 * size + 4
        s.counters[WATCHES_END] = own[2]
    s.watches[own[1]], s.watches[own[1] + 1] = blocker, reference
    own[1] += 2


@subroutine
def _watch_both(s: Solver, place: int) -> None:
    clause = offset(s.clauses, place)
    reference = ~place if clause[SIZE] == 2 and clause[TAG] == DEFINITION else place
    for k in range(2):
        watch(s, int64(clause[HEADER + k]), int64(clause[HEADER + 1 - k]), reference)


@subroutine
def collect(s: Solver) -> None:
    """Close the gaps that deleted clauses have left, and lay the watches out afresh. Only at level 0."""
    for literal in range(2 * s.counters[VARIABLES]):
        s.lists[4 * literal + 3] = 0
    place, end, temporaries = 0, 0, 0
    s.counters[LEARNT] = 0
    while place < s.counters[CLAUSES_END]:
        length = HEADER + s.clauses[place + SIZE]
        if s.clauses[place + FRAME] != DELETED:
            if temporaries < s.counters[TEMPORARIES] and s.temporaries[temporaries] == place:
                s.temporaries[temporaries] = end
                temporaries += 1
            for k in range(length):
                s.clauses[end + k] = s.clauses[place + k]
            if s.clauses[end + TAG] >= 0:
                s.places[s.clauses[end + TAG]] = end
            s.counters[LEARNT] += s.clauses[end + TAG] < DEFINITION
            for k in range(2 if length > HEADER + 1 else 0):
                s.lists[4 * s.clauses[end + HEADER + k] + 3] += 2
            end += length
        place += length
    s.counters[CLAUSES_END], s.counters[WASTE], top = end, 0, 0
    for literal in range(2 * s.counters[VARIABLES]):
        own = offset(s.lists, 4 * literal)
        own[0] = own[1] = top
        top = own[2] = top + own[3] + 2
    s.counters[WATCHES_END], place = top, 0
    while place < end:
        if s.clauses[place + SIZE] > 1:
            _watch_both(s, place)
        place += HEADER + s.clauses[place + SIZE]
