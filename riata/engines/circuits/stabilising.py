"""Stabilising constraints (Claessen and Sörensson 2012): what is true from some step on, on every fair path.

Two rules find them, and each may assume those found so far, since finitely many hold together in the end.
A latch that can no longer rise, or no longer fall, changes at most once more, and is steady after that.
If one value of a steady latch rules out a justice literal, a fair path ends with the other value.
"""

from __future__ import annotations

import math
from contextlib import suppress
from typing import NamedTuple

from riata.circuits.aig import Aig
from riata.engines.circuits.cells import cells
from riata.engines.circuits.unrolling import Unrolling
from riata.errors import LimitReached
from riata.runtime.deadline import Deadline

_CONFLICTS_A_QUERY = 200


class Stabilised(NamedTuple):
    steady: list[int]
    """Latches that keep their values in the end, by number."""
    true: list[int]
    """Literals of latches that stay true in the end."""


def stabilising_constraints(aig: Aig, deadline: Deadline, most_work: float = math.inf) -> Stabilised:
    """Those that are found by the deadline. A query counts as much work as there are nodes."""
    found = Stabilised([], [])
    with suppress(LimitReached):
        steps = _TwoSteps(aig, deadline, most_work)
        while steps.extend(found):
            pass
    return found


class _TwoSteps:
    """Any two steps in a row, late on a fair path."""

    def __init__(self, aig: Aig, deadline: Deadline, most_work: float) -> None:
        self._queries_left = most_work / aig.nodes
        self._unrolling = unrolling = Unrolling(aig, cells(aig), from_reset=False)
        self._latches, self._deadline = aig.latch_literals.tolist(), deadline
        unrolling.require(unrolling.grow())
        self._justice = [*map(unrolling.at_last_step, [*aig.justice[0], *aig.fairness])]
        self._states = [[*map(unrolling.at_last_step, each)] for each in (aig.latch_literals, aig.next)]
        unrolling.require(unrolling.grow())
        self._states.append([*map(unrolling.at_last_step, aig.next)])

    def extend(self, found: Stabilised) -> bool:
        """Try both rules on every latch. Return whether that gave anything new."""
        unrolling, known = self._unrolling, len(found.steady) + len(found.true)
        steady, true = set(found.steady), set(found.true)
        for number, (latch, *values) in enumerate(zip(self._latches, *self._states, strict=True)):
            changes = [(values[0] ^ 1, values[1]), (values[0], values[1] ^ 1)]
            if number not in steady:
                if not any(self._is_impossible(*change) for change in changes):
                    continue
                found.steady.append(number)
                for change in [*changes, (values[1] ^ 1, values[2]), (values[1], values[2] ^ 1)]:
                    unrolling.require(unrolling.all(change) ^ 1)
            if true.isdisjoint((latch, latch ^ 1)):
                for sign in (0, 1):
                    if any(self._is_impossible(values[0] ^ sign ^ 1, each) for each in self._justice):
                        found.true.append(latch ^ sign)
                        unrolling.require(values[0] ^ sign)
                        break
        return len(found.steady) + len(found.true) > known

    def _is_impossible(self, *together: int) -> bool:
        self._deadline.check()
        self._queries_left -= 1
        if self._queries_left < 0:
            raise LimitReached("the work for stabilising constraints is spent")
        return self._unrolling.solve([self._unrolling.all(together)], _CONFLICTS_A_QUERY) is False
