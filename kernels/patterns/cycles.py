"""Accepting cycles in the explored part of a product, and a lasso round one of them.

The test is OWCTY (Fisler and others 2001; Černá and Pelánek 2003): keep the vertices that an accepting edge
leads to, drop those left without a predecessor, and repeat until nothing changes. Each kept vertex then has a
link to a predecessor. The links along other edges form a forest, so every cycle of links is accepting.
"""

from __future__ import annotations

from riata.kernels.atomics import atomic_add
from riata.kernels.compilation import inlined, subroutine
from riata.kernels.graphs.steps import LOW_HALF, Int32s, Int64s, wide
from riata.kernels.patterns.layout import (
    DEGREE,
    HOLDS,
    LASSO_SIZE,
    LASSO_START,
    LINK,
    LOOP,
    MARKS,
    MOST_VERTICES,
    OUTCOME,
    PARENT,
    UNDECIDED,
    VIOLATED,
)
from riata.kernels.patterns.product import (
    CANDIDATE,
    NEAREST,
    REACH,
    SECOND_TAIL,
    SEED,
    TRIM,
    Product,
    depth_of,
    stamp,
    sweep,
)
from riata.kernels.patterns.team import Team, agreed, assign, effort_of, fetch_add, fetch_max, synchronize

_FIRST_RANK = MOST_VERTICES
"""Of the links along other edges. A link along an accepting edge has the depth of its source, and so wins."""


@inlined
def _spread(team: Team, product: Product, mode: int, head: int, effort: int) -> tuple[int, int]:
    """Sweep the second queue from `head`, level by level, until it runs out.

    Returns where it ends and the effort left. If that is negative, it may have been cut short.
    """
    rank = _FIRST_RANK
    while True:
        tail = agreed(team, product.counters, SECOND_TAIL)
        if head == tail or effort < 0:
            return tail, effort
        sweep(team, product, mode, head, tail, 0, rank)
        effort -= effort_of(team, tail - head)
        head, rank = tail, rank + 1


@subroutine
def _reach(team: Team, product: Product, first: int, last: int, head: int, effort: int) -> tuple[int, int]:
    """Link the candidates that accepting edges from `queue[first:last]` lead to. Queue them at `head`."""
    assign(team, product.counters, SECOND_TAIL, head)
    sweep(team, product, SEED, first, last, 0, 0)
    return _spread(team, product, REACH, head, effort)


@inlined
def find_cycle(
    team: Team, product: Product, first: int, last: int, core: int, effort: int
) -> tuple[int, int]:
    """Test the vertices from `core` up in `queue[first:last]`. Returns the outcome and the effort left."""
    counters, marks, queue = product.counters, product.marks, product.queue
    second, kept = len(marks) // MARKS, -1
    while True:
        for position in range(first + team.lane, last, team.lanes):
            at = MARKS * wide(queue[position])
            marks[at + LINK] = CANDIDATE if at >= MARKS * core and (kept < 0 or marks[at + DEGREE]) else 0
            marks[at + DEGREE] = 0
        reached, effort = _reach(team, product, first, last, second, effort - (last - first))
        for position in range(second + team.lane, reached, team.lanes):
            if not marks[MARKS * wide(queue[position]) + DEGREE]:
                queue[fetch_add(team, counters, SECOND_TAIL, 1)] = queue[position]
        trimmed, effort = _spread(team, product, TRIM, reached, effort)
        if effort < 0:
            return UNDECIDED, effort
        remaining = (reached - second) - (trimmed - reached)
        if remaining == 0:
            return HOLDS, effort
        if remaining == kept:
            return VIOLATED, effort
        kept = remaining


@inlined
def _linked(marks: Int64s, vertex: int) -> int:
    return marks[MARKS * vertex + LINK] & LOW_HALF


@inlined
def _accepting_source(marks: Int64s, vertex: int) -> int:
    """On the cycle that the links from `vertex` run into, the nearest source of an accepting edge."""
    while marks[MARKS * vertex + DEGREE]:
        marks[MARKS * vertex + DEGREE] = 0
        vertex = _linked(marks, vertex)
    best, member = marks[MARKS * vertex + LINK], _linked(marks, vertex)
    while member != vertex:
        best, member = max(best, marks[MARKS * member + LINK]), _linked(marks, member)
    return best & LOW_HALF


@inlined
def shorten_cycle(team: Team, product: Product, first: int, last: int, effort: int) -> int:
    """After a violation, a vertex whose links are its shortest cycle that starts with an accepting edge.

    It is -1 if the effort runs out.
    """
    counters, marks, queue = product.counters, product.marks, product.queue
    second = len(marks) // MARKS
    for position in range(first + team.lane, last, team.lanes):
        vertex = wide(queue[position])
        if marks[MARKS * vertex + LINK]:
            fetch_max(team, counters, NEAREST, stamp(depth_of(marks, vertex), vertex))
    synchronize(team)
    if team.lane == 0:
        queue[second] = _accepting_source(marks, counters[NEAREST] & LOW_HALF)
    synchronize(team)
    for position in range(first + team.lane, last, team.lanes):
        at = MARKS * wide(queue[position])
        marks[at + LINK] = min(marks[at + LINK], CANDIDATE)
    _, effort = _reach(team, product, second, second + 1, second + 1, effort)
    return wide(queue[second]) if effort >= 0 else -1


@subroutine
def write_lasso(
    marks: Int64s, vertex: int, states: int, fields: Int64s, lassos: Int32s, used: Int64s
) -> None:
    """A shortest path to the cycle of links through `vertex`, and the cycle, if there is room."""
    entry, member, size = vertex, _linked(marks, vertex), 1
    while member != vertex:
        if depth_of(marks, member) < depth_of(marks, entry):
            entry = member
        member, size = _linked(marks, member), size + 1
    loop = depth_of(marks, entry)
    size += loop
    start = atomic_add(used, 0, size)
    if start + size <= len(lassos):
        for position in range(size - 1, -1, -1):
            entry = marks[MARKS * entry + (LINK if position >= loop else PARENT)] & LOW_HALF
            lassos[start + position] = entry % states
        fields[OUTCOME], fields[LASSO_START], fields[LASSO_SIZE], fields[LOOP] = VIOLATED, start, size, loop
