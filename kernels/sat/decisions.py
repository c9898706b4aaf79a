"""Which variable to decide: the one that was last in a conflict (Biere and Fröhlich 2015).

The queue holds only the domain. Most refutations need no decision, so it is made when first needed, by a
bucket sort on the logarithm of each variable's age.
"""

from __future__ import annotations

from numba import int64
from numba.cpython.unsafe.numbers import leading_zeros

from riata.kernels.compilation import subroutine
from riata.kernels.pointers import offset
from riata.kernels.sat.store import CONFLICTS, CURSOR, DOMAIN_END, NONE, QUEUE_END, VARIABLES, Solver

BUCKETS = 66


@subroutine
def bump(s: Solver, variable: int) -> None:
    """For an assigned variable."""
    s.bumped_at[variable], end = s.counters[CONFLICTS], s.counters[QUEUE_END]
    if end == 2 * s.counters[VARIABLES]:
        s.counters[QUEUE_END] = 0
    elif end:
        s.queue[end], s.queue_places[variable], s.counters[QUEUE_END] = variable, end, end + 1


@subroutine
def next_decision(s: Solver) -> int:
    """A literal, or NONE if the whole domain is assigned."""
    if not s.counters[QUEUE_END]:
        _sort_domain(s)
    cursor = min(s.counters[CURSOR], s.counters[QUEUE_END] - 1)
    while cursor >= 0 and s.values[2 * s.queue[cursor]]:
        cursor -= 1
    s.counters[CURSOR] = cursor
    return 2 * s.queue[cursor] + s.phases[s.queue[cursor]] if cursor >= 0 else NONE


@subroutine
def _sort_domain(s: Solver) -> None:
    starts, size = offset(s.queue, 2 * s.counters[VARIABLES]), s.counters[DOMAIN_END]
    for bucket in range(BUCKETS):
        starts[bucket] = 0
    for k in range(size):
        starts[_bucket(s, int64(s.domain[k])) + 1] += 1
    for bucket in range(1, BUCKETS):
        starts[bucket] += starts[bucket - 1]
    for k in range(size):
        variable = int64(s.domain[k])
        bucket = _bucket(s, variable)
        s.queue[starts[bucket]], s.queue_places[variable] = variable, starts[bucket]
        starts[bucket] += 1
    s.counters[QUEUE_END], s.counters[CURSOR] = size, size - 1


@subroutine
def _bucket(s: Solver, variable: int) -> int:
    return leading_zeros(s.counters[CONFLICTS] - s.bumped_at[variable])
