"""A transition relation kept as a conjunction of clusters, with early quantification.

Neighbouring conjuncts are merged up to a size, and the clusters are then ordered so that each lets many
variables be quantified and brings in few (Ranjan, Aziz, Brayton, Plessier and Pixley 1995).
"""

from __future__ import annotations

import copy
import math
from collections.abc import Sequence
from functools import reduce
from itertools import accumulate
from operator import or_

from oxidd.util import BooleanOperator

from riata.encodings.bdd.space import Bdd, Part, Space

_CLUSTER_NODES = 2500
_MOST_ORDERED = 300
Schedule = list[tuple[Bdd, Bdd]]


def clustered(space: Space, parts: Sequence[Part]) -> list[Part]:
    def place(part: Part) -> int:
        return (part.support & space.states << 1 or part.support).bit_length()

    clusters: list[Part] = []
    for part in sorted(parts, key=place, reverse=True):
        space.tick(part.bdd)
        if clusters and max(part.bdd.node_count(), clusters[-1].bdd.node_count()) <= _CLUSTER_NODES:
            merged = clusters[-1].bdd & part.bdd
            if merged.node_count() <= _CLUSTER_NODES:
                clusters[-1] = Part(merged, clusters[-1].support | part.support)
                continue
        clusters.append(part)
    return clusters or [Part(space.true, 0)]


class Relation:
    """`states` are the state's indices. A guard is a condition on a move: state, inputs and next state."""

    def __init__(self, space: Space, clusters: Sequence[Part], states: int) -> None:
        self.space, self.clusters, self.states = space, clusters, states
        self._guard = space.true
        self._forwards = self._schedule(states | space.inputs)
        self._backwards = self._schedule(states << 1 | space.inputs)

    def restricted(self, guard: Bdd) -> Relation:
        """Only the moves that meet the guard."""
        view = copy.copy(self)
        view._guard = self._guard & guard
        return view

    def image(self, sources: Bdd) -> Bdd:
        return self.space.to_current(self._product(sources, self._forwards))

    def preimage(self, targets: Bdd) -> Bdd:
        """It may hold unreachable states and unused codes, which the caller cuts away."""
        return self._product(self.space.to_next(targets), self._backwards)

    def moves(self, sources: Bdd, targets: Bdd) -> Bdd:
        """The moves, with their inputs, between two small sets."""
        return reduce(
            Bdd.__and__, (c.bdd for c in self.clusters), sources & self.space.to_next(targets) & self._guard
        )

    def pairs(self, sources: Bdd, hidden: int, most_nodes: float = math.inf) -> Bdd | None:
        """All moves from the sources without the `hidden` indices, or None if that BDD grows too large."""
        for cluster, finished in self._schedule(hidden):
            self.space.tick(sources, cluster)
            sources = sources.apply_exists(BooleanOperator.AND, cluster, finished)
            if sources.node_count() > most_nodes:
                return None
        return sources

    def pick(self, states: Bdd) -> Bdd:
        """One state of a set that is not empty."""
        return self.space.cube(self.states, self.space.assignment(states))

    def _product(self, product: Bdd, schedule: Schedule) -> Bdd:
        product &= self._guard
        for cluster, finished in schedule:
            self.space.tick(product, cluster)
            product = product.apply_exists(BooleanOperator.AND, cluster, finished)
        return product

    def _schedule(self, quantified: int) -> Schedule:
        """Each cluster, with the variables that no later one mentions."""
        ordered = (
            _greedy_order(self.clusters, quantified) if len(self.clusters) <= _MOST_ORDERED else self.clusters
        )
        later = [*accumulate((cluster.support for cluster in reversed(ordered)), or_, initial=0)][-2::-1]
        schedule = []
        for cluster, needed in zip(ordered, later, strict=True):
            schedule.append((cluster.bdd, self.space.cube(quantified & ~needed)))
            quantified &= needed
        return schedule


def _greedy_order(clusters: Sequence[Part], quantified: int) -> list[Part]:
    remaining, ordered, present = list(clusters), [], quantified
    while remaining:
        once = twice = 0
        for cluster in remaining:
            twice |= once & cluster.support
            once |= cluster.support
        alone = quantified & ~twice
        gains = [2 * (c.support & alone).bit_count() - (c.support & ~present).bit_count() for c in remaining]
        ordered.append(remaining.pop(gains.index(max(gains))))
        present |= ordered[-1].support
    return ordered
