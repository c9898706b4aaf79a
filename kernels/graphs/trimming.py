"""Trimming: remove each vertex once enough of its predecessors are gone (Kahn 1962).

If a vertex waits for all its predecessors, what stays is on a cycle or behind one. On the reversed graph
the same traversal computes the least fixpoints of CTL.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from riata.errors import LimitReached
from riata.kernels.atomics import atomic_add, prefetch
from riata.kernels.compilation import inlined
from riata.kernels.graphs.frontier import TAIL, Frontier, Traversal, append, push
from riata.kernels.graphs.machine import Machine
from riata.kernels.graphs.steps import NONE, Graph, Int32s, step

_FORESIGHT = 16
_MOST_EDGES = 2**31 - 1


class Trimming(NamedTuple):
    graph: Graph
    awaited: Int32s
    """How many more edges into each vertex must go before it does."""


@inlined
def _expand(vertex: int, lane: int, lanes: int, level: int, frontier: Frontier, trimming: Trimming) -> None:
    indptr, indices = trimming.graph
    edge, end = indptr[vertex] + lane, indptr[vertex + 1]
    while edge < end:
        target = indices[edge]
        if trimming.awaited[target] > 0 and atomic_add(trimming.awaited, target, -1) == 1:
            push(frontier, target)
        edge += lanes


@inlined
def _foresee(vertex: int, trimming: Trimming) -> None:
    indptr, indices = trimming.graph
    for edge in range(indptr[vertex], indptr[vertex + 1]):
        prefetch(trimming.awaited, indices[edge])


TRIMMING = Traversal(_expand, _foresee)


@step
def _count_edge(edge: int, indices: Int32s, degrees: Int32s) -> None:
    if edge + _FORESIGHT < len(indices):
        prefetch(degrees, indices[edge + _FORESIGHT])
    atomic_add(degrees, indices[edge], 1)


@step
def _start(vertex: int, awaited: Int32s, frontier: Frontier) -> None:
    if awaited[vertex] == 0:
        append(frontier, vertex)


@step
def stand_alone(vertex: int, members: Int32s) -> None:
    """As a vertex does that trimming removes."""
    members[vertex] = vertex


def in_degrees(machine: Machine, graph: Graph) -> Int32s:
    if len(graph.indices) > _MOST_EDGES:
        raise LimitReached(f"trimming counts at most {_MOST_EDGES:,} edges")
    degrees = machine.full(len(graph.indptr) - 1, 0, np.int32)
    machine.run(_count_edge, len(graph.indices), graph.indices, degrees)
    return degrees


def trim(machine: Machine, graph: Graph, awaited: Int32s, rounds: int = NONE) -> int:
    """Remove the vertices that await nothing, and then for `rounds` rounds those that this frees.

    Afterwards `awaited` is positive just for the vertices that stay. Returns their number.
    """
    return len(awaited) - remove_freed(machine, graph, awaited, rounds)[TAIL]


def remove_freed(machine: Machine, graph: Graph, awaited: Int32s, rounds: int) -> list[int]:
    """As `trim`, but returns the frontier's counters."""
    frontier = machine.frontier(len(awaited))
    machine.run(_start, len(awaited), awaited, frontier)
    return machine.traverse(TRIMMING, frontier, Trimming(graph, awaited), levels=rounds)
