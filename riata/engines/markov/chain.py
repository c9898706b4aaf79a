"""A Kripke structure as a clean Markov chain: the form that every algorithm of this package takes."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from riata.kernels.compilation import Array
from riata.kernels.graphs import bfs_distances, strong_components
from riata.kernels.markov.grouping import group_by
from riata.models.kripke import Kripke

Adjacency = tuple[Array, Array]
TRANSIENT = -1


@dataclass(frozen=True, eq=False)
class Chain:
    """The states that a run may visit, renumbered, with distinct transitions of positive weight.

    A transition's probability is its weight over the sum of its row's. Solvers take the weights as they
    are, since a division would round away a rare transition beside a likely one.
    """

    model: Kripke
    origin: Array
    """The model's number for each state."""
    depth: Array
    """The least number of steps from an initial state."""
    indptr: Array
    indices: Array
    weights: Array

    @classmethod
    def of(cls, model: Kripke) -> Chain:
        """Without probabilities, each distinct successor is equally likely."""
        sources, targets, weights = _distinct_transitions(model.total)
        depth = bfs_distances(_row_starts(sources, model.states), targets, model.initial, device="cpu")
        origin = np.flatnonzero(depth >= 0)
        if len(origin) < model.states:
            numbers, kept = np.cumsum(depth >= 0, dtype=np.int32) - 1, depth[sources] >= 0
            sources, targets, weights = numbers[sources[kept]], numbers[targets[kept]], weights[kept]
        return cls(model, origin, depth[origin], _row_starts(sources, len(origin)), targets, weights)

    @property
    def states(self) -> int:
        return len(self.origin)

    @cached_property
    def initial(self) -> Array:
        return np.flatnonzero(self.depth == 0).astype(np.int32)

    @cached_property
    def sources(self) -> Array:
        return np.repeat(np.arange(self.states, dtype=np.int32), np.diff(self.indptr))

    @cached_property
    def probabilities(self) -> Array:
        return self.weights / np.add.reduceat(self.weights, self.indptr[:-1])[self.sources]

    @cached_property
    def incoming(self) -> Adjacency:
        """For each state, the numbers of the transitions into it."""
        return group_by(self.indices, self.states)

    @cached_property
    def reversed(self) -> Adjacency:
        """For each state, the sources of those transitions."""
        return self.incoming[0], self.sources[self.incoming[1]]

    @cached_property
    def bottom_component(self) -> Array:
        """For each state the number of its bottom component, or `TRANSIENT`."""
        labels = strong_components(self.indptr, self.indices, device="cpu")
        is_bottom = np.bincount(labels) > 0
        source_labels = labels[self.sources]
        is_bottom[source_labels[source_labels != labels[self.indices]]] = False
        return np.where(is_bottom, np.cumsum(is_bottom) - 1, TRANSIENT).astype(np.int32)[labels]

    @cached_property
    def entrances(self) -> Array:
        """For each bottom component, a state of it that is nearest to an initial state."""
        recurrent = np.flatnonzero(self.bottom_component != TRANSIENT)
        ranks = np.full(self.bottom_component.max() + 1, np.iinfo(np.int64).max)
        nearest_first = self.depth[recurrent].astype(np.int64) * self.states + recurrent
        np.minimum.at(ranks, self.bottom_component[recurrent], nearest_first)
        return (ranks % self.states).astype(np.int32)

    def valuation(self, atoms: tuple[str, ...]) -> Array:
        return self.model.valuation(atoms)[self.origin]


def _row_starts(sources: Array, states: int) -> Array:
    return np.concatenate([[0], np.cumsum(np.bincount(sources, minlength=states))])


def _distinct_transitions(model: Kripke) -> tuple[Array, Array, Array]:
    sources, targets = model.sources(), model.indices
    weights = np.ones(len(targets)) if model.probabilities is None else model.probabilities
    pairs = sources.astype(np.int64) * model.states + targets
    if not (pairs[1:] > pairs[:-1]).all():
        order = np.argsort(pairs, kind="stable")
        firsts = np.flatnonzero(np.diff(pairs[order], prepend=-1))
        merge = np.maximum if model.probabilities is None else np.add
        sources, targets = sources[order[firsts]], targets[order[firsts]]
        weights = merge.reduceat(weights[order], firsts)
    possible = weights > 0
    return sources[possible], targets[possible], weights[possible]
