"""Trimming from both ends, then forward-backward search from many pivots at once.

Each vertex learns the highest pivot that reaches it, and the highest that it reaches, as in ECL-SCC
(Alabandi, Sands, Biros and Burtscher 2023). Where these are the same, the vertex is in that pivot's
component, and an edge whose ends disagree is on no cycle. Only a vertex that has learnt something is
expanded, so one pivot costs two breadth-first searches, and k pivots about ln k times that.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from riata.kernels.atomics import atomic_max
from riata.kernels.compilation import inlined
from riata.kernels.graphs.frontier import END, HEAD, LEVEL, Frontier, Traversal, append, push
from riata.kernels.graphs.reductions.remainder import BACKWARD, FORWARD, NO_PART, Remainder, priority
from riata.kernels.graphs.steps import LOW_HALF, Graph, Int32s, Int64s, step, wide
from riata.kernels.graphs.trimming import remove_freed

MOST_UPDATES = 4
"""For each vertex, on average. A search that needs more is given up."""
_TRIMMED = 2**31 - 1


class Spread(NamedTuple):
    graph: Graph
    highest: Int32s
    """The rank of the highest pivot that is known to reach each vertex, or 0."""


@inlined
def _expand(item: int, lane: int, lanes: int, level: int, frontier: Frontier, spread: Spread) -> None:
    (indptr, indices), highest = spread
    rank, vertex = item >> 32, item & LOW_HALF
    if highest[vertex] == rank:
        edge, end = indptr[vertex] + lane, indptr[vertex + 1]
        while edge < end:
            target = indices[edge]
            if highest[target] < rank and atomic_max(highest, target, rank) < rank:
                push(frontier, rank << 32 | target)
            edge += lanes


@inlined
def _foresee(item: int, spread: Spread) -> None:
    """The CPU has Tarjan's algorithm."""


SPREADING = Traversal(_expand, _foresee)


@step
def _elect(vertex: int, salt: int, forward: Int32s, backward: Int32s, pivots: Int64s) -> None:
    """Turn what trimming left awaited into ranks. Each pivot is the best of the vertices in its bucket."""
    is_trimmed = forward[vertex] <= 0 or backward[vertex] <= 0
    forward[vertex] = backward[vertex] = _TRIMMED if is_trimmed else 0
    if not is_trimmed:
        bucket, claim = priority(vertex, -salt) % len(pivots), priority(vertex, salt) << 32 | vertex
        if claim > pivots[bucket]:
            atomic_max(pivots, bucket, claim)


@step
def _start(bucket: int, pivots: Int64s, frontier: Frontier, highest: Int32s) -> None:
    if pivots[bucket] >= 0:
        vertex = pivots[bucket] & LOW_HALF
        highest[vertex] = bucket + 1
        append(frontier, (bucket + 1) << 32 | vertex)


@step
def _settle(
    vertex: int,
    finished: int,
    forward: Int32s,
    backward: Int32s,
    pivots: Int64s,
    parts: Int64s,
    members: Int32s,
) -> None:
    """Unless both searches have `finished`, their ranks separate nothing."""
    above, below = wide(forward[vertex]), wide(backward[vertex])
    if above == _TRIMMED:
        parts[vertex] = NO_PART
    elif not finished:
        parts[vertex] = 0
    elif above == below and above:
        parts[vertex], members[vertex] = NO_PART, pivots[above - 1] & LOW_HALF
    else:
        parts[vertex] = above << 32 | below


def search_from_pivots(remainder: Remainder, count: int, levels: int) -> int:
    """Trim, settle components of some of `count` pivots, and split the rest. Returns the unused `levels`."""
    machine, vertices = remainder.machine, remainder.vertices
    (graph, out_degrees), (reverse, in_degrees) = remainder.rows(FORWARD), remainder.rows(BACKWARD)
    spreads = Spread(graph, in_degrees), Spread(reverse, out_degrees)
    for spread in spreads:
        levels -= remove_freed(machine, *spread, levels // 2)[LEVEL]
    pivots = machine.full(count, -1, np.int64)
    machine.run(_elect, vertices, remainder.fresh_salt(), in_degrees, out_degrees, pivots)
    for spread in spreads:
        frontier = machine.frontier(vertices * min(count, MOST_UPDATES))
        machine.run(_start, count, pivots, frontier, spread.highest)
        counters = machine.traverse(SPREADING, frontier, spread, levels=levels)
        levels -= counters[LEVEL]
        del frontier
        if not (finished := counters[HEAD] == counters[END]):
            break
    parts = machine.empty(vertices, np.int64)
    machine.run(_settle, vertices, int(finished), in_degrees, out_degrees, pivots, parts, remainder.members)
    remainder.split(parts)
    return levels
