"""The accepting-cycle test: a component is accepting if the edges inside it carry every mark between them."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from riata.kernels.atomics import atomic_min, atomic_or, prefetch
from riata.kernels.compilation import inlined
from riata.kernels.graphs.frontier import Frontier
from riata.kernels.graphs.machine import Machine
from riata.kernels.graphs.steps import LOW_HALF, NONE, Int32s, Int64s, Words, step, wide
from riata.kernels.product.core import Core, vertex_of
from riata.kernels.product.exploration import Exploration
from riata.kernels.product.layout import ALL_MARKS, has_letter, marks_of

_POSITION, _KEY, _VERTEX = range(3)
_FORESIGHT = 32


class Components(NamedTuple):
    core: Core
    members: Int32s
    """For each vertex of the core, the member that names its component."""
    exploration: Exploration


class Entry(NamedTuple):
    """Where a shortest path first meets an accepting component."""

    key: int
    level: int
    vertex: int


@inlined
def stays_inside(vertex: int, first_edge: int, degree: int, components: Components) -> bool:
    """Whether one of `degree` edges from `first_edge` on ends in the vertex's component."""
    for edge in range(first_edge, first_edge + degree):
        if components.members[components.core.graph.indices[edge]] == components.members[vertex]:
            return True
    return False


@inlined
def marks_inside(vertex: int, word: int, components: Components) -> int:
    """One word of the marks on the vertex's edges that stay in its component."""
    core, (graph, letters, automaton, _) = components.core, components.exploration
    source, state = core.keys[vertex] >> 32, core.keys[vertex] & LOW_HALF
    edge, degree = core.graph.indptr[vertex], graph.indptr[state + 1] - graph.indptr[state]
    marks = 0
    for transition in range(automaton.first_transitions[source], automaton.first_leaving[source]):
        if has_letter(automaton, automaton.guards[transition], letters[state]):
            if stays_inside(vertex, edge, degree, components):
                marks |= marks_of(automaton, transition, letters[state], word)
            edge += degree
    return marks


@step
def _gather_marks(vertex: int, word: int, gathered: Words, components: Components) -> None:
    (indptr, indices), component = components.core.graph, components.members[vertex]
    if indptr[vertex + 1] + _FORESIGHT < len(indices):
        for edge in range(indptr[vertex], indptr[vertex + 1]):
            prefetch(components.members, indices[edge + _FORESIGHT])
    if gathered[component] != ALL_MARKS:
        marks = marks_inside(vertex, word, components)
        if marks & ~wide(gathered[component]):
            atomic_or(gathered, component, marks)


@step
def _judge(component: int, word: int, gathered: Words, passed: Int32s, least: Int64s) -> None:
    """`passed` counts the words in which a component has all marks."""
    if gathered[component] == ALL_MARKS and passed[component] == word:
        passed[component] = word + 1
        if least[_VERTEX] != word:
            least[_VERTEX] = word
    gathered[component] = 0


@step
def _find_accepting(
    offset: int, start: int, queue: Int64s, passed: Int32s, least: Int64s, components: Components
) -> None:
    key, (_, _, automaton, visited) = queue[start + offset], components.exploration
    if key >> 32 < automaton.core_states and (start + offset < least[_POSITION] or key < least[_KEY]):
        vertex = vertex_of(key, components.core, visited)
        if passed[components.members[vertex]] == automaton.mark_words:
            atomic_min(least, _POSITION, start + offset)
            atomic_min(least, _KEY, key)


@step
def _number_entry(_: int, least: Int64s, components: Components) -> None:
    least[_VERTEX] = vertex_of(least[_KEY], components.core, components.exploration.visited)


def nearest_entry(machine: Machine, components: Components, frontier: Frontier, levels: int) -> Entry | None:
    """The least of the nearest vertices in accepting components, or None if no component is accepting."""
    vertices = len(components.core.keys)
    gathered, passed = machine.full(vertices, 0, np.uint32), machine.full(vertices, 0, np.int32)
    least = machine.full(3, NONE, np.int64)
    for word in range(components.exploration.automaton.mark_words):
        machine.run(_gather_marks, vertices, word, gathered, components)
        machine.run(_judge, vertices, word, gathered, passed, least)
        if machine.read(least, _VERTEX) != word:
            return None
    ends = machine.download(frontier.level_ends[:levels])
    machine.run(_find_accepting, int(ends[-1]), 0, frontier.queue, passed, least, components)
    level = int(ends.searchsorted(machine.read(least, _POSITION), "right"))
    start, least = int(ends[level - 1]) if level else 0, machine.full(3, NONE, np.int64)
    machine.run(_find_accepting, int(ends[level]) - start, start, frontier.queue, passed, least, components)
    machine.run(_number_entry, 1, least, components)
    _, key, vertex = machine.download(least).tolist()
    return Entry(key, level, vertex)
