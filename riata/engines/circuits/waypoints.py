"""Finds deep lassos by many short bounded searches, each from the state where the last one ended.

Each search asks for a lasso, and failing that, for a state where some latch has a value that it has not had
lately: a waypoint, as in semi-formal verification (Ho and others 2000). Unlike random simulation, this meets
the constraints at every step, as the tableau of a temporal formula needs.
"""

from __future__ import annotations

from collections.abc import Generator, Iterator
from dataclasses import replace
from itertools import count

import numpy as np
from numpy.typing import NDArray

from riata.circuits.aig import TRUE, Aig
from riata.circuits.evidence import Stimulus
from riata.engines.circuits.cells import cells
from riata.engines.circuits.liveness_to_safety import LoopMonitor
from riata.engines.circuits.stabilising import stabilising_constraints
from riata.engines.circuits.unrolling import Unrolling
from riata.runtime.deadline import Deadline

_HORIZONS = (6, 10, 16)
_CONFLICTS_A_LASSO = 100
_QUERIES = ((1, 100), (4, 100), (16, 100), (None, 2000))
"""Tried in turn for a waypoint: among how many new values it may choose, and within how many conflicts."""
_TOURS_A_WALK = 8
_STUCK_BELOW = 0.6
"""A walk goes back after a tour that changes less than this share of the latches that its best tour did."""
_STABILISING_SECONDS = 0.25


def lassos(aig: Aig, deadline: Deadline) -> Iterator[Stimulus | None]:
    """Yields None after each short search that finds none. The circuit has plain resets."""
    true = stabilising_constraints(aig, deadline.within(_STABILISING_SECONDS)).true
    loops, random = (
        LoopMonitor(replace(aig, reset=aig.latch_literals), guesses_state=True),
        np.random.default_rng(0),
    )
    cover = cells(loops.aig)
    for number in count():
        rounds, place = divmod(number, len(_HORIZONS))
        walk = _Walk(
            aig, Unrolling(loops.aig, cover, from_reset=True), np.array(true, int) - 2 * aig.first_latch
        )
        for _ in range(_HORIZONS[place] + rounds + 1):
            walk.grow(loops.aig)
            yield None
        best = 1
        for _ in range(_TOURS_A_WALK):
            changed = yield from walk.tour(loops, random)
            if changed < _STUCK_BELOW * (best := max(best, changed)):
                walk.go_back(random)


class _Walk:
    """Here a value of a latch is twice the latch's number, plus one for false."""

    def __init__(self, aig: Aig, unrolling: Unrolling, wanted: NDArray[np.int_]) -> None:
        """`wanted` are values that every fair path ends with. The walk keeps those that it has."""
        self._unrolling, self._latches, self._wanted = unrolling, aig.latches, wanted
        self._states = [(2 * np.arange(aig.latches) + 1 - aig.reset)[aig.reset <= TRUE]]
        self._copies: list[list[int]] = []
        """By step and value."""
        self._closes_lasso: list[int] = []
        self._parts: list[Stimulus] = []

    def grow(self, monitored: Aig) -> None:
        unrolling, first = self._unrolling, 2 * monitored.first_latch
        unrolling.require(unrolling.grow())
        self._closes_lasso.append(unrolling.at_last_step(monitored.bad[0]))
        self._copies.append([*map(unrolling.at_last_step, range(first, first + 2 * self._latches))])
        for literal in self._copies[-1]:
            unrolling.encode(literal)

    def tour(self, loops: LoopMonitor, random: np.random.Generator) -> Generator[Stimulus | None, None, int]:
        """Go on until no value that is new to this tour is in reach. Return how many latches changed."""
        unrolling, copies = self._unrolling, np.array(self._copies, int)
        is_seen = np.zeros(2 * self._latches, bool)
        is_seen[self._states[-1]] = True
        while True:
            given = copies[0, self._states[-1]].tolist()
            if unrolling.solve(self._closes_lasso, _CONFLICTS_A_LASSO, given):
                yield self._after_stem(loops.lasso(unrolling.solution(self._closes_lasso)))
            yield None
            new = copies[-1, random.permutation(np.flatnonzero(~is_seen))].tolist()
            kept = np.intersect1d(self._wanted, self._states[-1])
            options = [kept] if self._parts else [self._wanted, kept]
            if not any(self._find_waypoint(given + copies[-1, values].tolist(), new) for values in options):
                return int(is_seen.sum()) - self._latches
            values = unrolling.values()
            self._parts.append(loops.stem(unrolling.path(values, len(copies))))
            self._states.append(np.flatnonzero(values[copies[-1]]))
            is_seen |= values[copies].any(axis=0)

    def go_back(self, random: np.random.Generator) -> None:
        kept = random.integers(len(self._states))
        del self._parts[kept:], self._states[kept + 1 :]

    def _find_waypoint(self, given: list[int], new: list[int]) -> bool:
        return any(self._unrolling.solve(new[:most], conflicts, given) for most, conflicts in _QUERIES)

    def _after_stem(self, lasso: Stimulus) -> Stimulus:
        parts = [*self._parts, lasso]
        inputs = np.concatenate([part.inputs for part in parts])
        return Stimulus(parts[0].initial, inputs, len(inputs) - len(lasso.inputs) + (lasso.loop or 0))
