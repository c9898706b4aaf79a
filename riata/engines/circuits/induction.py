"""The step case of k-induction (Sheeran, Singh and Stålmarck 2000), in short slices.

It has no simple-path constraints, because a `Proof` cannot state them.
"""

from __future__ import annotations

from collections.abc import Sequence

from riata.circuits.aig import FALSE, Aig
from riata.engines.circuits.cells import Cell
from riata.engines.circuits.unrolling import CONFLICTS_A_SLICE, Unrolling


class InductiveStep:
    """Looks for a depth such that no bad step follows so many good ones. Any greater one serves too."""

    def __init__(self, aig: Aig, cover: Sequence[Cell], most_depth: float) -> None:
        self._unrolling, self._most_depth = Unrolling(aig, cover, from_reset=False), most_depth
        self._bad, self._steps, self._target = int(aig.bad[0]), 0, FALSE
        self.depth, self.is_proved = 1, False

    @property
    def is_over(self) -> bool:
        return self.is_proved or self.depth > self._most_depth

    def advance(self) -> None:
        unrolling = self._unrolling
        if self._steps <= self.depth:
            unrolling.require(self._target ^ 1)
            unrolling.require(unrolling.grow())
            self._steps, self._target = self._steps + 1, unrolling.at_last_step(self._bad)
        elif found := unrolling.solve([self._target], CONFLICTS_A_SLICE):
            self.depth += 1 + int(min(self.depth // 3, max(0, self._most_depth - self.depth - 1)))
        else:
            self.is_proved = found is False
