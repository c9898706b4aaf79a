"""Refinements of a Markov chain, after Courcoubetis and Yannakakis (1995).

A refinement splits each state into nodes. A node is an event of positive probability: a set of the paths
from that state, all with the node's label. Up to probability zero, the nodes of a state partition its
paths. Putting a transition in front of a node's paths gives paths of one node, its predecessor, so a
refinement is a deterministic automaton that reads paths backwards, and is minimised as one.

The nodes over a bottom component of the chain are all recurrent, and reach each other. So given one node
of positive probability over each bottom component, its *anchor*, the nodes of positive probability are
just the anchors' ancestors. No number is needed to find them.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from riata.engines.markov.chain import Adjacency, Chain
from riata.errors import LimitReached
from riata.kernels.compilation import Array
from riata.kernels.markov import refinements
from riata.kernels.markov.grouping import group_by
from riata.runtime.deadline import Deadline

T = TypeVar("T")

_NODE_BYTES, _SLOT_BYTES = 96, 8  # the peak while a product is built and merged
_MOST_NODES = 2**30
_MERGE_PASSES, _FREE_MERGE_EFFORT = 50, 10**7
_BRIEF_WORK = 10**6


@dataclass(frozen=True, eq=False)
class Refinement:
    """Nodes in order of their states, each with a row of predecessors as in `kernels.markov.refinements`."""

    graph: Adjacency
    state: Array
    labels: Array
    anchors: Array
    moves_made: int
    """How much of the generic path (`riata.engines.markov.splitting`) the anchors have followed."""

    @property
    def nodes(self) -> int:
        return len(self.state)

    @property
    def slots(self) -> int:
        return len(self.graph[1])


@dataclass(frozen=True, eq=False)
class Product:
    """Triples of a left node, a right node and a memory. The first triples are the anchors."""

    graph: Adjacency
    state: Array
    left: Array
    right: Array
    memory: Array


class Refiner:
    """Builds refinements of one chain within limits of time and memory."""

    def __init__(self, chain: Chain, memory_bytes: int, deadline: Deadline) -> None:
        self.chain, self.deadline = chain, deadline
        self.free_bytes = memory_bytes
        self.unsplit_states = np.arange(chain.states, dtype=np.int32)

    def product(
        self, left: Refinement, right: Refinement, letters: Array, table: Array, memories: Array
    ) -> Product:
        """The ancestors of the anchors, paired and given these `memories`, under a backward transducer."""
        anchors = np.stack([left.anchors, right.anchors, memories], axis=1)
        nodes, slots = 2 * max(left.nodes, right.nodes), 2 * max(left.slots, right.slots) + 1
        while True:
            share = min(1, self.free_bytes / (_NODE_BYTES * nodes + _SLOT_BYTES * slots), _MOST_NODES / nodes)
            room = int(share * nodes), int(share * slots)
            if room[0] >= len(anchors) and (
                found := self._explore(left, right, letters, table, anchors, room)
            ):
                return found
            if share < 1:
                raise LimitReached(f"state splitting passed the memory limit at {max(0, room[0]):,} nodes")
            nodes, slots = 4 * nodes, 4 * slots

    def _explore(
        self,
        left: Refinement,
        right: Refinement,
        letters: Array,
        table: Array,
        anchors: Array,
        room: tuple[int, int],
    ) -> Product | None:
        triples = np.empty((room[0], 3), np.int32)
        triples[: len(anchors)] = anchors
        starts, predecessors = np.empty(room[0] + 1, np.int64), np.empty(room[1], np.int32)
        buckets = np.zeros(2 << room[0].bit_length(), np.int32)
        given = left.graph, right.graph, letters, table, len(anchors)
        count = self._run(
            sum(room), refinements.explore_product, *given, triples, (starts, predecessors), buckets
        )
        if count == refinements.OUT_OF_ROOM:
            return None
        graph = starts[: count + 1], predecessors[: starts[count]]
        return Product(graph, left.state[triples[:count, refinements.LEFT_NODE]], *triples[:count].T)

    def merge(
        self, product: Product | Refinement, labels: Array, anchors: Array, moves_made: int
    ) -> Refinement:
        """Label the nodes, and merge those of equal state, label and classes of predecessors."""
        first, order = group_by(product.state, self.chain.states)
        by_state = labels[order[first[:-1]]]
        if np.array_equal(by_state[product.state], labels):
            return Refinement(
                self.chain.reversed, self.unsplit_states, by_state, product.state[anchors], moves_made
            )
        classes = self._classes(product.graph, (first, order), labels)
        kept = order[classes[order] == order]
        numbers = np.empty(len(labels), np.int32)
        numbers[kept] = np.arange(len(kept))
        numbers = numbers[classes]
        starts = np.zeros(len(kept) + 1, np.int64)
        np.cumsum(product.graph[0][kept + 1] - product.graph[0][kept], out=starts[1:])
        graph = starts, np.empty(starts[-1], np.int32)
        refinements.copy_rows(product.graph, kept, numbers, graph)
        return Refinement(graph, product.state[kept], labels[kept], numbers[anchors], moves_made)

    def _classes(self, graph: Adjacency, groups: Adjacency, labels: Array) -> Array:
        chain, size = self.chain, len(labels) + len(graph[1])
        classes = labels.astype(np.int32)
        widest = int(np.diff(groups[0]).max())
        ones = np.ones((2, chain.states), np.int32)
        scratch = (
            self.unsplit_states.copy(),
            *ones,
            np.empty(4 * widest, np.int32),
            np.empty(widest, np.int32),
        )
        # Moore's algorithm is quadratic on a long counter, where there is little to merge anyway.
        effort = _MERGE_PASSES * size + _FREE_MERGE_EFFORT
        arguments = (chain.indptr, chain.indices), graph, groups, classes, scratch, effort
        merged = self._run(10 * size, refinements.coarsest_classes, *arguments)
        return classes if merged else np.arange(len(labels), dtype=np.int32)

    def _run(self, size: int, kernel: Callable[..., T], *arguments: Any) -> T:
        if size > _BRIEF_WORK:
            return self.deadline.supervise(kernel, *arguments)
        return kernel(*arguments, np.zeros(1, np.int32))
