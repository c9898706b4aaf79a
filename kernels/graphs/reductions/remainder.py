"""The part of a graph whose components are still unknown, as a compact list of edges without loops.

Each reduction replaces the list by a shorter one, and leaves a function that turns the components of the
smaller graph into those of the larger. So no later work is spent on what has been settled.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from riata.kernels.atomics import atomic_add, compare_and_swap
from riata.kernels.compilation import inlined
from riata.kernels.graphs.machine import Machine
from riata.kernels.graphs.preimages import empty_rows
from riata.kernels.graphs.steps import LOW_HALF, Graph, Int32s, Int64s, Step, step, wide
from riata.kernels.graphs.trimming import stand_alone

FORWARD, BACKWARD = range(2)
NO_PART = -1
"""The part of a vertex that is to lose all its edges."""

_MASK = 2**31 - 1
_MIXER = 0x4F1BBCDD


@inlined
def priority(vertex: int, salt: int) -> int:
    """A permutation of 31 bits that looks random, so that no numbering of the vertices is slow."""
    mixed = ((wide(vertex) + salt * 0x9E3779) & _MASK) * _MIXER & _MASK
    mixed = (mixed ^ (mixed >> 16)) * _MIXER & _MASK
    return mixed ^ (mixed >> 15)


@inlined
def ends(edge: int, direction: int) -> tuple[int, int]:
    """The source and the target of a listed edge, in the graph or in its reverse."""
    high, low = edge >> 32, edge & LOW_HALF
    return (high, low) if direction == FORWARD else (low, high)


@inlined
def add_edge(source: int, target: int, direction: int, edges: Int64s, counts: Int64s, counter: int) -> None:
    if source != target:
        high, low = (source, target) if direction == FORWARD else (target, source)
        edges[atomic_add(counts, counter, 1)] = high << 32 | low


@inlined
def is_repeat(source: int, target: int, seen: Int64s) -> bool:
    """Spots most parallel edges: those whose slot in `seen`, zero at first, no other edge has taken."""
    edge = source << 32 | target
    return source != target and compare_and_swap(seen, priority(source, target) % len(seen), 0, edge) == edge


@step
def _list_row(vertex: int, graph: Graph, awaited: Int32s, edges: Int64s, count: Int64s) -> None:
    if awaited[vertex] > 0:
        for edge in range(graph.indptr[vertex], graph.indptr[vertex + 1]):
            add_edge(vertex, wide(graph.indices[edge]), FORWARD, edges, count, 0)


@step
def _keep_inner(number: int, edges: Int64s, parts: Int64s, kept: Int64s, count: Int64s) -> None:
    source, target = ends(edges[number], FORWARD)
    if parts[source] != NO_PART and parts[source] == parts[target]:
        add_edge(source, target, FORWARD, kept, count, 0)


@step
def _move_ends(number: int, edges: Int64s, images: Int64s, seen: Int64s, kept: Int64s, count: Int64s) -> None:
    source, target = ends(edges[number], FORWARD)
    source, target = images[source], images[target]
    if not (len(seen) and is_repeat(source, target, seen)):
        add_edge(source, target, FORWARD, kept, count, 0)


@step
def _mark_ends(number: int, edges: Int64s, numbers: Int64s) -> None:
    source, target = ends(edges[number], FORWARD)
    numbers[source + 1] = numbers[target + 1] = 1


@step
def _list_old_numbers(vertex: int, numbers: Int64s, old_numbers: Int32s) -> None:
    if numbers[vertex] != numbers[vertex + 1]:
        old_numbers[numbers[vertex]] = vertex


@step
def _restore_number(vertex: int, old_numbers: Int32s, members: Int32s, old_members: Int32s) -> None:
    old_members[old_numbers[vertex]] = old_numbers[members[vertex]]


@step
def _count_source(number: int, edges: Int64s, direction: int, degrees: Int32s) -> None:
    atomic_add(degrees, ends(edges[number], direction)[0], 1)


@step
def _place_in_row(number: int, edges: Int64s, direction: int, graph: Graph) -> None:
    source, target = ends(edges[number], direction)
    graph.indices[atomic_add(graph.indptr, source + 1, 1)] = target


class Remainder:
    """Starts with the edges that leave the vertices which trimming has left with a positive `awaited`."""

    def __init__(self, machine: Machine, graph: Graph, awaited: Int32s) -> None:
        self.machine = machine
        self.members = self._alone(len(awaited))
        """For each vertex, the member that names its component. That is itself until more is known."""
        self.restorers: list[Callable[[], None]] = []
        self._salt = 0
        self.edges, count = machine.empty(len(graph.indices), np.int64), machine.full(1, 0, np.int64)
        machine.run(_list_row, len(awaited), graph, awaited, self.edges, count)
        self.size = machine.read(count, 0)
        """How many of `edges` are in use."""
        self._size_when_numbered = max(len(graph.indices), len(awaited))

    @property
    def vertices(self) -> int:
        return len(self.members)

    def fresh_salt(self) -> int:
        """A number greater than all before it, for new priorities."""
        self._salt += 1
        return self._salt

    def split(self, parts: Int64s) -> None:
        """Keep only the edges inside parts. No component may lie in two of them."""
        self._rewrite(_keep_inner, parts)

    def merge(self, images: Int64s) -> None:
        """Move the ends of each edge to their images, and drop most of the parallel edges that this makes."""
        self._rewrite(_move_ends, images, self.machine.full(self.size, 0, np.int64))

    def renumber(self, *, always: bool = False) -> None:
        """Forget the vertices without edges, if there may be many. The others keep their order."""
        if not self.size or (2 * self.size > self._size_when_numbered and not always):
            return
        machine, old_members = self.machine, self.members
        numbers = machine.full(self.vertices + 1, 0, np.int64)
        machine.run(_mark_ends, self.size, self.edges, numbers)
        old_numbers = machine.empty(machine.accumulate(numbers), np.int32)
        machine.run(_list_old_numbers, self.vertices, numbers, old_numbers)
        self._rewrite(_move_ends, numbers, machine.empty(0, np.int64))
        self.members, self._size_when_numbered = self._alone(len(old_numbers)), self.size

        def restore() -> None:
            machine.run(_restore_number, len(old_numbers), old_numbers, self.members, old_members)
            self.members = old_members

        self.restorers.append(restore)

    def rows(self, direction: int) -> tuple[Graph, Int32s]:
        """The edges, or their reverses, as a graph, and the length of each row."""
        degrees = self.machine.full(self.vertices, 0, np.int32)
        self.machine.run(_count_source, self.size, self.edges, direction, degrees)
        graph = empty_rows(self.machine, degrees, self.size)
        self.machine.run(_place_in_row, self.size, self.edges, direction, graph)
        return graph, degrees

    def restore(self) -> Int32s:
        """The components of the whole graph, once `members` has those of the remainder."""
        while self.restorers:
            self.restorers.pop()()
        return self.members

    def _alone(self, vertices: int) -> Int32s:
        members = self.machine.empty(vertices, np.int32)
        self.machine.run(stand_alone, vertices, members)
        return members

    def _rewrite(self, rule: Step, *tables: Int64s) -> None:
        kept, count = self.machine.empty(self.size, np.int64), self.machine.full(1, 0, np.int64)
        self.machine.run(rule, self.size, self.edges, *tables, kept, count)
        self.edges, self.size = kept, self.machine.read(count, 0)
