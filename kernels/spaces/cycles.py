"""Fair cycles in an explored state space, where a transition's label is a set of acceptance marks.

A component is accepting if the edges inside it carry every mark between them. A cycle goes by shortest
paths from one missing mark to the next, and back (Clarke, Grumberg, McMillan and Zhao 1995).
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from riata.errors import InternalError
from riata.kernels.atomics import atomic_min, atomic_or, prefetch
from riata.kernels.compilation import Array, inlined
from riata.kernels.graphs.bfs import BLOCKED, UNREACHED, Search, path_to_goal, reach, start_at
from riata.kernels.graphs.components import components_unless_acyclic
from riata.kernels.graphs.frontier import Frontier
from riata.kernels.graphs.machine import Machine
from riata.kernels.graphs.preimages import reversed_graph
from riata.kernels.graphs.steps import NONE, Graph, Int32s, Int64s, step, wide
from riata.kernels.spaces.store import Transitions

MOST_MARKS = 30
VERTEX_BYTES = 56
"""What the search for components and cycles needs at most, beside two copies of the transitions."""
_INSIDE = 1 << MOST_MARKS
"""A mark that every edge has, so that a component without edges is not accepting."""
_FORESIGHT = 32


class Marked(NamedTuple):
    graph: Graph
    labels: Int32s
    members: Int32s
    """For each vertex, the member that names its component."""
    gathered: Int32s
    """For each such member, the marks inside its component."""
    wanted: int


class Cycle(NamedTuple):
    """From the least state on any accepting cycle. The transition that leaves a state must have its marks."""

    states: list[int]
    marks: list[int]


@step
def _place_degree(vertex: int, degrees: Int32s, indptr: Int64s) -> None:
    indptr[vertex + 1] = degrees[vertex]


@inlined
def _marks_inside(vertex: int, marked: Marked) -> int:
    (indptr, indices), marks = marked.graph, 0
    for edge in range(indptr[vertex], indptr[vertex + 1]):
        if edge + _FORESIGHT < len(indices):
            prefetch(marked.members, indices[edge + _FORESIGHT])
        if marked.members[indices[edge]] == marked.members[vertex]:
            marks |= wide(marked.labels[edge]) | _INSIDE
    return marks


@step
def _gather_marks(vertex: int, marked: Marked) -> None:
    if marked.gathered[marked.members[vertex]] != marked.wanted:
        marks = _marks_inside(vertex, marked)
        if marks & ~wide(marked.gathered[marked.members[vertex]]):
            atomic_or(marked.gathered, marked.members[vertex], marks)


@step
def _find_accepting(vertex: int, marked: Marked, least: Int64s) -> None:
    if vertex < least[0] and marked.gathered[marked.members[vertex]] == marked.wanted:
        atomic_min(least, 0, vertex)


@step
def _aim(vertex: int, entry: int, needed: int, marked: Marked, search: Search) -> None:
    inside = marked.members[vertex] == marked.members[entry]
    search.records[vertex] = UNREACHED if inside else BLOCKED
    search.goals[vertex] = (
        inside and _marks_inside(vertex, marked) & needed != 0 if needed else vertex == entry
    )


@step
def _take_marks(_: int, vertex: int, needed: int, marked: Marked, taken: Int64s) -> None:
    """Needed marks that one edge inside the component has."""
    (indptr, indices), marks = marked.graph, 0
    for edge in range(indptr[vertex], indptr[vertex + 1]):
        offered = (wide(marked.labels[edge]) | _INSIDE) & needed
        if marked.members[indices[edge]] == marked.members[vertex] and offered & marks == marks:
            marks = offered
    taken[0] = marks


@step
def _set_out(_: int, vertex: int, marks: int, marked: Marked, frontier: Frontier, search: Search) -> None:
    """Start a search at the ends of all the vertex's edges that have these marks."""
    indptr, indices = marked.graph
    for edge in range(indptr[vertex], indptr[vertex + 1]):
        if (wide(marked.labels[edge]) | _INSIDE) & marks == marks:
            start_at(indices[edge], frontier, search)


@step
def _start(_: int, vertex: int, frontier: Frontier, search: Search) -> None:
    start_at(vertex, frontier, search)


@step
def _aim_backwards(vertex: int, marked: Marked, sources: Int32s, entry: int) -> None:
    sources[vertex] = vertex if marked.gathered[marked.members[vertex]] == marked.wanted else entry


@step
def _find_unreached(vertex: int, records: Int64s, least: Int64s) -> None:
    if records[vertex] == UNREACHED:
        atomic_min(least, 0, vertex)


def all_marks(marks: int) -> int:
    return _INSIDE | (1 << marks) - 1


def graph_of(machine: Machine, transitions: Transitions, expanded: int, states: int) -> Graph:
    """The transitions of the first `expanded` states, among so many states."""
    indptr = machine.full(states + 1, 0, np.int64)
    machine.run(_place_degree, expanded, transitions.degrees, indptr)
    return Graph(indptr, transitions.targets[: machine.accumulate(indptr)])


def accepting_components(
    machine: Machine, graph: Graph, labels: Array, marks: int
) -> tuple[Marked, int] | None:
    """The components with their marks and the least state in an accepting one, unless there is none."""
    if not len(graph.indices) or (members := components_unless_acyclic(machine, graph)) is None:
        return None
    wanted, least = all_marks(marks), machine.full(1, NONE, np.int64)
    marked = Marked(graph, labels, members, machine.full(len(members), 0, np.int32), wanted)
    machine.run(_gather_marks, len(members), marked)
    machine.run(_find_accepting, len(members), marked, least)
    return None if (entry := machine.read(least, 0)) == NONE else (marked, entry)


def accepting_cycle(machine: Machine, marked: Marked, entry: int) -> Cycle:
    vertices, taken = len(marked.members), machine.empty(1, np.int64)
    search = Search(marked.graph, machine.empty(vertices, np.int64), machine.empty(vertices, np.bool_))
    states: list[int] = []
    marks: list[int] = []
    needed = marked.wanted & ~_INSIDE or _INSIDE
    while needed:
        frontier = machine.frontier(vertices)
        if states:
            machine.run(_take_marks, 1, states[-1], needed, marked, taken)
            marks[-1] = machine.read(taken, 0)
            needed &= ~marks[-1]
        machine.run(_aim, vertices, entry, needed, marked, search)
        if states:
            machine.run(_set_out, 1, states[-1], marks[-1], marked, frontier, search)
        else:
            machine.run(_start, 1, entry, frontier, search)
        if (path := path_to_goal(machine, frontier, search)) is None:
            raise InternalError("an accepting component had no accepting cycle")
        states += machine.download(path).tolist()
        marks += [0] * len(path)
    return Cycle(states[:-1], [each & ~_INSIDE for each in marks[:-1]])


def first_unfair(machine: Machine, marked: Marked, entry: int, states: int) -> int | None:
    """The least of the first `states` states from which no accepting component can be reached."""
    sources, least = machine.empty(len(marked.members), np.int32), machine.full(1, NONE, np.int64)
    machine.run(_aim_backwards, len(sources), marked, sources, entry)
    records, _ = reach(machine, reversed_graph(machine, marked.graph), sources)
    machine.run(_find_unreached, states, records, least)
    return None if (found := machine.read(least, 0)) == NONE else found
