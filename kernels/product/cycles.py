"""A short accepting cycle through a vertex (Clarke, Grumberg, McMillan and Zhao 1995).

Each leg is a shortest path, inside the component, to an edge with a mark that is still needed. The last
leg is a shortest path back. The shortest accepting cycle itself is NP-hard to find.
"""

from __future__ import annotations

import numpy as np

from riata.errors import InternalError
from riata.kernels.compilation import Array, inlined
from riata.kernels.graphs.bfs import BLOCKED, UNREACHED, Search, path_to_goal, start_at
from riata.kernels.graphs.frontier import Frontier
from riata.kernels.graphs.machine import Machine
from riata.kernels.graphs.steps import LOW_HALF, Int64s, Words, step, wide
from riata.kernels.product.acceptance import Components, marks_inside, stays_inside
from riata.kernels.product.layout import ALL_MARKS, has_letter, marks_of


@inlined
def _has_needed_mark(vertex: int, needed: Words, components: Components) -> bool:
    for word in range(len(needed)):
        if needed[word] and marks_inside(vertex, word, components) & needed[word]:
            return True
    return False


@step
def _aim(
    vertex: int, entry: int, homeward: int, needed: Words, search: Search, components: Components
) -> None:
    inside = components.members[vertex] == components.members[entry]
    search.records[vertex] = UNREACHED if inside else BLOCKED
    search.goals[vertex] = (
        vertex == entry if homeward else inside and _has_needed_mark(vertex, needed, components)
    )


@step
def _take_marks(_: int, vertex: int, needed: Words, taken: Words, components: Components) -> None:
    """Move from `needed` to `taken` the marks of one transition that stays inside and has some of them."""
    core, (graph, letters, automaton, _visited) = components.core, components.exploration
    source, state = core.keys[vertex] >> 32, core.keys[vertex] & LOW_HALF
    edge, degree = core.graph.indptr[vertex], graph.indptr[state + 1] - graph.indptr[state]
    gained = False
    for transition in range(automaton.first_transitions[source], automaton.first_leaving[source]):
        if has_letter(automaton, automaton.guards[transition], letters[state]):
            if not gained and stays_inside(vertex, edge, degree, components):
                for word in range(len(needed)):
                    taken[word] = marks_of(automaton, transition, letters[state], word) & needed[word]
                    needed[word] ^= taken[word]
                    gained |= taken[word] != 0
            edge += degree


@step
def _set_out(
    _: int, vertex: int, taken: Words, frontier: Frontier, search: Search, components: Components
) -> None:
    """Start a search at the ends of all the vertex's edges that have the marks `taken`."""
    core, (graph, letters, automaton, _visited) = components.core, components.exploration
    source, state = core.keys[vertex] >> 32, core.keys[vertex] & LOW_HALF
    edge, degree = core.graph.indptr[vertex], graph.indptr[state + 1] - graph.indptr[state]
    for transition in range(automaton.first_transitions[source], automaton.first_leaving[source]):
        if has_letter(automaton, automaton.guards[transition], letters[state]):
            missing = 0
            for word in range(len(taken)):
                missing |= wide(taken[word]) & ~marks_of(automaton, transition, letters[state], word)
            for offset in range(0 if missing else degree):
                start_at(core.graph.indices[edge + offset], frontier, search)
            edge += degree


@step
def _start(_: int, vertex: int, frontier: Frontier, search: Search) -> None:
    start_at(vertex, frontier, search)


@step
def _project(position: int, path: Int64s, keys: Int64s) -> None:
    path[position] = keys[path[position]] & LOW_HALF


def accepting_cycle(machine: Machine, entry: int, components: Components) -> Array:
    """The model states on an accepting cycle that starts at the core's vertex `entry`."""
    graph, words = components.core.graph, components.exploration.automaton.mark_words
    vertices = len(graph.indptr) - 1
    search = Search(graph, machine.empty(vertices, np.int64), machine.empty(vertices, np.bool_))
    needed, taken = machine.full(words, ALL_MARKS, np.uint32), machine.empty(words, np.uint32)
    legs: list[Array] = []
    here, homeward = entry, False
    while not homeward:
        if legs:
            machine.run(_take_marks, 1, here, needed, taken, components)
            homeward = not machine.download(needed).any()
        machine.run(_aim, vertices, entry, int(homeward), needed, search, components)
        frontier = machine.frontier(vertices)
        if legs:
            machine.run(_set_out, 1, here, taken, frontier, search, components)
        else:
            machine.run(_start, 1, here, frontier, search)
        path = path_to_goal(machine, frontier, search)
        if path is None:
            raise InternalError("an accepting component had no accepting cycle")
        here = machine.read(path, len(path) - 1)
        machine.run(_project, len(path), path, components.core.keys)
        legs.append(machine.download(path))
    return np.concatenate(legs)[:-1]
