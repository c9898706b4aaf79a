"""The reachable part of a product, by frontier breadth-first search, and shortest paths into it.

No parents are stored. A path is found backwards, by looking through each level for the least
predecessor, which makes it the same on every machine and for any number of threads.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from riata.kernels.atomics import atomic_min, atomic_or, prefetch
from riata.kernels.compilation import Array, inlined
from riata.kernels.graphs.frontier import FOUND, TAIL, Frontier, Traversal, append, push
from riata.kernels.graphs.machine import Machine
from riata.kernels.graphs.steps import LOW_HALF, NONE, Graph, Int32s, Int64s, step
from riata.kernels.product.layout import Automaton, has_letter, key_of
from riata.kernels.product.visited import Visited, bit_of, word_of


class Exploration(NamedTuple):
    """A `Product` with the vertices reached so far. Reaching the automaton's sink ends the search."""

    graph: Graph
    letters: Int32s
    automaton: Automaton
    visited: Visited


@inlined
def _reach(key: int, frontier: Frontier, exploration: Exploration) -> bool:
    visited = exploration.visited
    # A hash table has more slots than the queue has places, so it fills up only after an overflow.
    if len(visited.tags) and frontier.counters[TAIL] > len(frontier.queue):
        return False
    word, bit = word_of(visited, key, True), bit_of(key)
    if word < 0 or visited.words[word] & bit or atomic_or(visited.words, word, bit) & bit:
        return False
    if key >> 32 == exploration.automaton.sink and key < frontier.counters[FOUND]:
        atomic_min(frontier.counters, FOUND, key)
    return True


@inlined
def _expand(
    key: int, lane: int, lanes: int, level: int, frontier: Frontier, exploration: Exploration
) -> None:
    (indptr, indices), automaton = exploration.graph, exploration.automaton
    source, state = key >> 32, key & LOW_HALF
    letter, first_edge, end = exploration.letters[state], indptr[state] + lane, indptr[state + 1]
    for transition in range(automaton.first_transitions[source], automaton.first_transitions[source + 1]):
        if has_letter(automaton, automaton.guards[transition], letter):
            edge, target = first_edge, automaton.targets[transition]
            while edge < end:
                successor = key_of(target, indices[edge])
                if _reach(successor, frontier, exploration):
                    push(frontier, successor)
                edge += lanes


@inlined
def _foresee(key: int, exploration: Exploration) -> None:
    (indptr, indices), state = exploration.graph, key & LOW_HALF
    prefetch(exploration.letters, state)
    # Most transitions that are taken are loops.
    row = (key >> 32) * exploration.visited.row_words
    for edge in range(indptr[state], indptr[state + 1]):
        prefetch(exploration.visited.words, row + (indices[edge] >> 5))


EXPLORATION = Traversal(_expand, _foresee)


@step
def start_exploring(number: int, states: Int32s, frontier: Frontier, exploration: Exploration) -> None:
    key = key_of(exploration.automaton.initial, states[number])
    if _reach(key, frontier, exploration):
        append(frontier, key)


@inlined
def _has_edge(key: int, successor: int, exploration: Exploration) -> bool:
    (indptr, indices), automaton = exploration.graph, exploration.automaton
    source, state = key >> 32, key & LOW_HALF
    for transition in range(automaton.first_transitions[source], automaton.first_transitions[source + 1]):
        if automaton.targets[transition] == successor >> 32 and has_letter(
            automaton, automaton.guards[transition], exploration.letters[state]
        ):
            for edge in range(indptr[state], indptr[state + 1]):
                if indices[edge] == successor & LOW_HALF:
                    return True
    return False


@inlined
def level_start(frontier: Frontier, level: int) -> int:
    return frontier.level_ends[level - 1] if level else 0


@step
def _retrace(
    lane: int, lanes: int, first: int, last: int, path: Int64s, frontier: Frontier, exploration: Exploration
) -> None:
    """Fill `path[first:last]` from its end. More than one level takes a single lane."""
    for level in range(last - 1, first - 1, -1):
        for position in range(level_start(frontier, level) + lane, frontier.level_ends[level], lanes):
            key = frontier.queue[position]
            if key < path[level] and _has_edge(key, path[level + 1], exploration):
                atomic_min(path, level, key)


def path_to(machine: Machine, key: int, level: int, frontier: Frontier, exploration: Exploration) -> Array:
    """The model states on a shortest path to the vertex `key`, which is on `level`, without the last."""
    widths = np.diff(machine.download(frontier.level_ends[: level + 1]), prepend=0)[:level]
    path = np.full(level + 1, NONE, np.int64)
    path[level] = key
    path = machine.upload(path)

    def retrace(first: int, last: int, lanes: int) -> None:
        for end in range(last, first, -machine.serial_levels):
            start = max(first, end - machine.serial_levels)
            machine.run(_retrace, lanes, lanes, start, end, path, frontier, exploration)

    last = level
    for wide in reversed(np.flatnonzero(widths >= machine.worth_sharing).tolist()):
        retrace(wide + 1, last, 1)
        retrace(wide, wide + 1, int(widths[wide]))
        last = wide
    retrace(0, last, 1)
    return machine.download(path)[:level] & LOW_HALF
