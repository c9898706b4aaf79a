"""Looking backwards along edges: the reversed graph, and the vertices with a successor in a set."""

from __future__ import annotations

import numpy as np

from riata.kernels.atomics import atomic_add, prefetch
from riata.kernels.graphs.machine import Machine
from riata.kernels.graphs.steps import Booleans, Graph, Int32s, Int64s, step
from riata.kernels.graphs.trimming import in_degrees

_FORESIGHT = 16


@step
def _place_degree(vertex: int, degrees: Int32s, indptr: Int64s) -> None:
    """One row late, so that `indptr[v + 1]` sums to the start of row `v`. Filling moves it to the end."""
    indptr[vertex + 2] = degrees[vertex]


@step
def _reverse_edges(vertex: int, graph: Graph, reverse: Graph) -> None:
    indptr, indices = graph
    for edge in range(indptr[vertex], indptr[vertex + 1]):
        if edge + 2 * _FORESIGHT < len(indices):
            prefetch(reverse.indptr, indices[edge + 2 * _FORESIGHT] + 1)
            prefetch(reverse.indices, reverse.indptr[indices[edge + _FORESIGHT] + 1])
        reverse.indices[atomic_add(reverse.indptr, indices[edge] + 1, 1)] = vertex


@step
def _look_ahead(vertex: int, graph: Graph, members: Booleans, found: Booleans) -> None:
    edge, end = graph.indptr[vertex], graph.indptr[vertex + 1]
    while edge < end and not members[graph.indices[edge]]:
        edge += 1
    found[vertex] = edge < end


def empty_rows(machine: Machine, degrees: Int32s, edges: int) -> Graph:
    """A graph to be filled: `indptr[v + 1]` is where the next edge of `v` goes."""
    graph = Graph(machine.full(len(degrees) + 1, 0, np.int64), machine.empty(edges, np.int32))
    machine.run(_place_degree, max(len(degrees) - 1, 0), degrees, graph.indptr)
    machine.accumulate(graph.indptr)
    return graph


def reversed_graph(machine: Machine, graph: Graph) -> Graph:
    """The order within its rows depends on the threads."""
    reverse = empty_rows(machine, in_degrees(machine, graph), len(graph.indices))
    machine.run(_reverse_edges, len(graph.indptr) - 1, graph, reverse)
    return reverse


def preimage(machine: Machine, graph: Graph, members: Booleans) -> Booleans:
    found = machine.empty(len(members), np.bool_)
    machine.run(_look_ahead, len(members), graph, members, found)
    return found
