"""Refinements of the model, stored as blocks of the workspace.

A refinement for a subformula is a graph whose nodes each stand for a model state and carry a truth value.
A node may have pending eventualities; a run is fair if none is pending for ever. The invariant is that every
path of the model has a fair run on which the truth values are right. Without a budget it has no other.

Nodes are ordered by state. Edges are stored as predecessor lists, also ordered by state.
"""

from __future__ import annotations

from typing import NamedTuple

from riata.kernels.compilation import Array, subroutine
from riata.kernels.compositional.problem import LabelledGraph
from riata.kernels.compositional.workspace import take, take_filled

NODES, EVENTUALITIES, HEADER = 0, 1, 2
MOST_EVENTUALITIES = 61


class Refinement(NamedTuple):
    """Views of one block. A label is the truth value in bit 0, then a bit for each pending eventuality."""

    header: Array
    first: Array
    """The nodes of state `s` are `first[s]` up to `first[s + 1]`."""
    state: Array
    label: Array
    start: Array
    """The predecessors of node `n` are `predecessors[start[n]:start[n + 1]]`."""
    predecessors: Array


@subroutine
def size_without_edges(states: int, nodes: int) -> int:
    return HEADER + states + 3 * nodes + 2


@subroutine
def block_size(graph: Refinement) -> int:
    return size_without_edges(len(graph.first) - 1, len(graph.state)) + graph.start[len(graph.state)]


@subroutine
def view(block: Array, states: int) -> Refinement:
    """The refinement at the start of `block`, whose header gives its number of nodes."""
    nodes = block[NODES]
    header, block = take(block, HEADER)
    first, block = take(block, states + 1)
    state, block = take(block, nodes)
    label, block = take(block, nodes)
    start, block = take(block, nodes + 1)
    return Refinement(header, first, state, label, start, block)


@subroutine
def lift_model(model: LabelledGraph, free: Array) -> int:
    """Write the model as its own refinement, without repeated edges. Return the block's size."""
    states = len(model.indptr) - 1
    free[NODES], free[EVENTUALITIES] = states, 0
    graph = view(free, states)
    last_source, _ = take_filled(graph.predecessors[len(model.indices) :], states, -1)
    for state in range(states):
        graph.first[state], graph.state[state], graph.label[state] = state, state, 0
    for source in range(states):
        for edge in range(model.indptr[source], model.indptr[source + 1]):
            target = model.indices[edge]
            graph.label[target] += last_source[target] != source
            last_source[target] = source
    graph.first[states], graph.start[0] = states, 0
    for state in range(states):
        graph.start[state + 1] = graph.start[state] + graph.label[state]
        last_source[state] = -1
    for source in range(states):
        for edge in range(model.indptr[source], model.indptr[source + 1]):
            target = model.indices[edge]
            if last_source[target] != source:
                graph.predecessors[graph.start[target + 1] - graph.label[target]] = source
                graph.label[target] -= 1
                last_source[target] = source
    return block_size(graph)
