"""The core of a product, written out as a graph: the part in which an accepting cycle can lie.

Its vertices are the reached ones whose automaton state is in an accepting component of the automaton, and
its edges are those that stay in that component. A vertex's number is its rank in the bitmap. Its edges
come transition by transition, each time one for every successor of the model state, so marks need no room.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from riata.kernels.atomics import prefetch
from riata.kernels.compilation import inlined
from riata.kernels.graphs.machine import Machine
from riata.kernels.graphs.steps import LOW_HALF, Graph, Int64s, step, wide
from riata.kernels.product.exploration import Exploration
from riata.kernels.product.layout import has_letter, key_of
from riata.kernels.product.visited import Visited, bit_of, count_bits, first_key_of, word_of

# With what trimming, the search for components and the search for a cycle need at most at one time.
_VERTEX_BYTES, _EDGE_BYTES = 52, 8
_FORESIGHT = 32


class Core(NamedTuple):
    graph: Graph
    """It has one more vertex, without edges, which stands for all that are not yet explored."""
    keys: Int64s
    ranks: Int64s
    """How many vertices of the core come before each word of the bitmap."""


@inlined
def vertex_of(key: int, core: Core, visited: Visited) -> int:
    """The number of a key whose automaton state is in the core."""
    word = word_of(visited, key, False)
    if word < 0 or not visited.words[word] & bit_of(key):
        return len(core.keys)
    return core.ranks[word] + count_bits(wide(visited.words[word]) & (bit_of(key) - 1))


@step
def _count_vertices(word: int, core_states: int, visited: Visited, ranks: Int64s) -> None:
    bits = wide(visited.words[word])
    if bits and first_key_of(visited, word) >> 32 < core_states:
        ranks[word + 1] = count_bits(bits)


@step
def _list_vertices(word: int, ranks: Int64s, keys: Int64s, degrees: Int64s, exploration: Exploration) -> None:
    indptr, automaton = exploration.graph.indptr, exploration.automaton
    if ranks[word] == ranks[word + 1]:
        return
    bits, first_key = wide(exploration.visited.words[word]), first_key_of(exploration.visited, word)
    for vertex in range(ranks[word], ranks[word + 1]):
        key = keys[vertex] = first_key + count_bits((bits - 1) & ~bits)
        bits &= bits - 1
        source, state, enabled = key >> 32, key & LOW_HALF, 0
        for transition in range(automaton.first_transitions[source], automaton.first_leaving[source]):
            enabled += has_letter(automaton, automaton.guards[transition], exploration.letters[state])
        degrees[vertex + 1] = enabled * (indptr[state + 1] - indptr[state])


@step
def _list_edges(vertex: int, core: Core, exploration: Exploration) -> None:
    (indptr, indices), automaton = exploration.graph, exploration.automaton
    source, state = core.keys[vertex] >> 32, core.keys[vertex] & LOW_HALF
    written = core.graph.indptr[vertex]
    row = source * exploration.visited.row_words
    for edge in range(indptr[state] + _FORESIGHT, min(indptr[state + 1] + _FORESIGHT, len(indices))):
        prefetch(exploration.visited.words, row + (indices[edge] >> 5))
        prefetch(core.ranks, row + (indices[edge] >> 5))
    for transition in range(automaton.first_transitions[source], automaton.first_leaving[source]):
        if has_letter(automaton, automaton.guards[transition], exploration.letters[state]):
            for edge in range(indptr[state], indptr[state + 1]):
                successor = key_of(automaton.targets[transition], indices[edge])
                core.graph.indices[written] = vertex_of(successor, core, exploration.visited)
                written += 1


def build_core(machine: Machine, exploration: Exploration, require: Callable[[int], None]) -> Core | None:
    """The core, or None if it has no edge. `require` is told the bytes that it is about to take."""
    visited, core_states = exploration.visited, exploration.automaton.core_states
    words = len(visited.tags) or core_states * visited.row_words
    require(8 * words)
    ranks = machine.full(words + 1, 0, np.int64)
    machine.run(_count_vertices, words, core_states, visited, ranks)
    vertices = machine.accumulate(ranks)
    if not vertices:
        return None
    require(8 * words + _VERTEX_BYTES * vertices)
    keys, indptr = machine.empty(vertices, np.int64), machine.full(vertices + 2, 0, np.int64)
    machine.run(_list_vertices, words, ranks, keys, indptr, exploration)
    edges = machine.accumulate(indptr)
    if not edges:
        return None
    require(8 * words + _VERTEX_BYTES * vertices + _EDGE_BYTES * edges)
    core = Core(Graph(indptr, machine.empty(edges, np.int32)), keys, ranks)
    machine.run(_list_edges, vertices, core, exploration)
    return core
