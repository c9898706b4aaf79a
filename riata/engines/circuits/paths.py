"""Bounded searches for a path to a bad state (Biere, Cimatti, Clarke and Zhu 1999), in short slices.

To rule out the depths just short of a bug often takes far longer than to find the bug with steps to spare
(Rintanen 2004). So one search takes the depths in order, and another leaps ahead of it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import count

from riata.circuits.aig import TRUE, Aig
from riata.circuits.evidence import Stimulus
from riata.engines.circuits.cells import Cell
from riata.engines.circuits.unrolling import CONFLICTS_A_SLICE, Unrolling

_LEAP = 1.6
_LEAPS_A_ROUND = 5


class PathSearch:
    """Asks about a window of depths at once, which widens as the search deepens."""

    def __init__(self, aig: Aig, cover: Sequence[Cell], most_steps: float) -> None:
        self._unrolling, self.most_steps = Unrolling(aig, cover, from_reset=True), most_steps
        self._bad, self._allowed = int(aig.bad[0]), [TRUE]
        """By number of steps: that so many meet the constraints."""
        self._targets: list[int] = []
        """By step: that a path ends there in a bad state."""
        self.cleared = 0
        """No path of so many steps, or fewer, is a counterexample."""
        self.has_stalled = False
        """Some query has taken more than a slice."""

    @property
    def is_over(self) -> bool:
        return self.cleared >= self.most_steps

    def advance(self) -> Stimulus | None:
        unrolling, targets = self._unrolling, self._targets
        if len(targets) < min(self.most_steps, self.cleared + 1 + self.cleared // 8):
            self._allowed.append(unrolling.all([self._allowed[-1], unrolling.grow()]))
            targets.append(unrolling.all([self._allowed[-1], unrolling.at_last_step(self._bad)]))
            return None
        unrolling.require(self._allowed[self.cleared + 1])
        found = unrolling.solve(targets[self.cleared :], CONFLICTS_A_SLICE)
        if found:
            return self._shortest()
        if found is None:
            self.has_stalled = True
        else:
            for target in targets[self.cleared :]:
                unrolling.require(target ^ 1)
            self.cleared = len(targets)
        return None

    def _shortest(self) -> Stimulus:
        """Or one that is nearly so, where a shorter one is hard to find."""
        unrolling = self._unrolling
        while True:
            path = unrolling.solution(self._targets)
            sooner = self._targets[self.cleared : len(path.inputs) - 1]
            if not unrolling.solve(sooner, CONFLICTS_A_SLICE):
                return path


def leaps(aig: Aig, cover: Sequence[Cell], behind: PathSearch) -> Iterator[Stimulus | None]:
    """Yields None after each slice that finds no path. Each round gives its depths more slices."""
    for slices in count(1):
        steps = behind.cleared + 2
        for _ in range(_LEAPS_A_ROUND):
            steps = int(min(behind.most_steps, _LEAP * max(steps, behind.cleared + 2)))
            yield from _leap(aig, cover, steps, slices)


def _leap(aig: Aig, cover: Sequence[Cell], steps: int, slices: int) -> Iterator[Stimulus | None]:
    """The solver is new, since the phases that it saved at a depth with no path mislead it."""
    unrolling, targets = Unrolling(aig, cover, from_reset=True), []
    for _ in range(steps):
        unrolling.require(unrolling.grow())
        targets.append(unrolling.at_last_step(aig.bad[0]))
        yield None
    for _ in range(slices):
        if found := unrolling.solve(targets[-1:], CONFLICTS_A_SLICE):
            # The path may meet a bad state sooner, which shows once all the targets have clauses.
            unrolling.solve(targets, CONFLICTS_A_SLICE, unrolling.choices())
        yield unrolling.solution(targets) if found else None
        if found is False:
            break
