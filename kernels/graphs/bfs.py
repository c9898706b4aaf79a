"""Frontier breadth-first search.

A vertex's record holds its distance in the high half and its parent in the low half. Threads race with
an atomic minimum, so the least parent wins and every machine finds the same paths.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from riata.kernels.atomics import atomic_min, prefetch
from riata.kernels.compilation import Array, inlined
from riata.kernels.graphs.frontier import FOUND, LEVEL, Frontier, Traversal, append, push
from riata.kernels.graphs.machine import Machine
from riata.kernels.graphs.steps import LOW_HALF, NONE, Booleans, Graph, Int32s, Int64s, step

UNREACHED = NONE
BLOCKED = -1


class Search(NamedTuple):
    graph: Graph
    records: Int64s
    goals: Booleans
    """The search ends with the first level that has one of these. It may be empty."""


@inlined
def _reach(vertex: int, record: int, frontier: Frontier, search: Search) -> bool:
    if search.records[vertex] <= record or atomic_min(search.records, vertex, record) != UNREACHED:
        return False
    if len(search.goals) and search.goals[vertex]:
        atomic_min(frontier.counters, FOUND, vertex)
    return True


@inlined
def start_at(vertex: int, frontier: Frontier, search: Search) -> None:
    if _reach(vertex, 0, frontier, search):
        append(frontier, vertex)


@inlined
def _expand(vertex: int, lane: int, lanes: int, level: int, frontier: Frontier, search: Search) -> None:
    indptr, indices = search.graph
    record = (level + 1) << 32 | vertex
    edge, end = indptr[vertex] + lane, indptr[vertex + 1]
    while edge < end:
        if _reach(indices[edge], record, frontier, search):
            push(frontier, indices[edge])
        edge += lanes


@inlined
def _foresee(vertex: int, search: Search) -> None:
    indptr, indices = search.graph
    for edge in range(indptr[vertex], indptr[vertex + 1]):
        prefetch(search.records, indices[edge])


BFS = Traversal(_expand, _foresee)


@step
def _start(number: int, sources: Int32s, frontier: Frontier, search: Search) -> None:
    start_at(sources[number], frontier, search)


@step
def _read_distance(vertex: int, records: Int64s, distances: Int32s) -> None:
    distances[vertex] = -1 if records[vertex] == UNREACHED else records[vertex] >> 32


@step
def _follow_parents(_: int, records: Int64s, goal: int, path: Int64s) -> None:
    for position in range(len(path) - 1, -1, -1):
        path[position] = goal
        goal = records[goal] & LOW_HALF


def reach(machine: Machine, graph: Graph, sources: Int32s, levels: int = NONE) -> tuple[Int64s, list[int]]:
    """The records and the frontier's counters after a search of at most so many levels."""
    vertices = len(graph.indptr) - 1
    search = Search(graph, machine.full(vertices, UNREACHED, np.int64), machine.empty(0, np.bool_))
    frontier = machine.frontier(vertices)
    machine.run(_start, len(sources), sources, frontier, search)
    return search.records, machine.traverse(BFS, frontier, search, levels=levels)


def distances(machine: Machine, graph: Graph, sources: Int32s) -> Array:
    """The number of edges from the nearest source to each vertex, or -1."""
    records, _ = reach(machine, graph, sources)
    found = machine.empty(len(records), np.int32)
    machine.run(_read_distance, len(records), records, found)
    return found


def path_to_goal(machine: Machine, frontier: Frontier, search: Search) -> Array | None:
    """A shortest path from a vertex given to `start_at` to the least of the nearest goals."""
    counters = machine.traverse(BFS, frontier, search)
    if counters[FOUND] == NONE:
        return None
    path = machine.empty(counters[LEVEL] + 1, np.int64)
    machine.run(_follow_parents, 1, search.records, counters[FOUND], path)
    return path
