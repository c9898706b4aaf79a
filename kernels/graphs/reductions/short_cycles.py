"""Merging the vertices of short cycles, which lets trimming and contraction go on through small components.

Each vertex looks for a way back to itself through vertices of lower priority, so one member finds each cycle.
The search has a fixed depth and width, and a sample first shows whether it is worth making.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from riata.kernels.atomics import atomic_add
from riata.kernels.compilation import inlined
from riata.kernels.graphs.reductions.remainder import FORWARD, Remainder, priority
from riata.kernels.graphs.steps import Graph, Int32s, Int64s, step, wide

_WIDTH = 4
_SAMPLES = 256
_LEAST_YIELD = 16
"""One sampled vertex in so many must find a cycle."""
_UNMERGED = -1

_Search = Callable[[int, int, int, Graph, Int32s], bool]


@inlined
def _in_no_steps(vertex: int, start: int, salt: int, graph: Graph, leaders: Int32s) -> bool:
    return False


def _one_step_more(search: _Search) -> _Search:
    """Recursion to a fixed depth, unrolled because a step has no stack."""

    @inlined
    def leads_back(vertex: int, start: int, salt: int, graph: Graph, leaders: Int32s) -> bool:
        first = graph.indptr[vertex]
        for edge in range(first, min(first + _WIDTH, graph.indptr[vertex + 1])):
            target = wide(graph.indices[edge])
            if target == start or (
                priority(target, salt) < priority(start, salt) and search(target, start, salt, graph, leaders)
            ):
                if vertex != start:
                    leaders[vertex] = start
                return True
        return False

    return leads_back


_in_four_steps = _one_step_more(_one_step_more(_one_step_more(_one_step_more(_in_no_steps))))


@step
def _find_cycle(number: int, salt: int, graph: Graph, leaders: Int32s, found: Int64s) -> None:
    """With a counter in `found`, the vertices are a random sample."""
    vertex = priority(number, -salt) % len(leaders) if len(found) else number
    if _in_four_steps(vertex, vertex, salt, graph, leaders) and len(found):
        atomic_add(found, 0, 1)


@step
def _find_image(vertex: int, leaders: Int32s, images: Int64s) -> None:
    """Priorities rise from leader to leader, so there is a last one."""
    image, leader = vertex, wide(leaders[vertex])
    while leader != _UNMERGED:
        image, leader = leader, wide(leaders[leader])
    images[vertex] = image


@step
def _follow_image(vertex: int, images: Int64s, members: Int32s) -> None:
    if images[vertex] != vertex:
        members[vertex] = members[images[vertex]]


def merge_short_cycles(remainder: Remainder) -> None:
    if not remainder.size:
        return
    machine, vertices, salt = remainder.machine, remainder.vertices, remainder.fresh_salt()
    graph, _ = remainder.rows(FORWARD)
    leaders, found = machine.full(vertices, _UNMERGED, np.int32), machine.full(1, 0, np.int64)
    samples = min(vertices, _SAMPLES)
    machine.run(_find_cycle, samples, salt, graph, leaders, found)
    if machine.read(found, 0) * _LEAST_YIELD < samples:
        return
    machine.run(_find_cycle, vertices, salt, graph, leaders, machine.empty(0, np.int64))
    images = machine.empty(vertices, np.int64)
    machine.run(_find_image, vertices, leaders, images)
    remainder.merge(images)
    remainder.restorers.append(lambda: machine.run(_follow_image, vertices, images, remainder.members))
