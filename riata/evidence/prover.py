"""Time frames of a circuit in CaDiCaL, for checking proofs. The search shares none of this code.

A value is a literal of the solver. Gates are hashed by their operands' values and get their clauses
(Tseitin 1968) when first asked for, so logic that is equal by structure, or not needed, costs no search.
"""

from __future__ import annotations

import math
import threading
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from pysat.solvers import Cadical195

from riata.circuits.aig import Aig
from riata.runtime.deadline import POLL_EVERY, Deadline

T = TypeVar("T")
TOP = 1
"""The value that is always true."""
_CONFLICTS_A_SLICE = 5000


class Prover(Cadical195):
    """What has been assumed, and what follows from it."""

    def __init__(self, deadline: Deadline) -> None:
        super().__init__()
        self.configure({"inprocessing": 0, "lucky": 0})  # they cost more than thousands of easy queries do
        self.add_clause([TOP])
        self._deadline = deadline
        self._variables = TOP
        self._gates: dict[tuple[int, int], int] = {}

    def fresh(self) -> int:
        self._variables += 1
        if not self._variables % POLL_EVERY:
            self._deadline.check()
        return self._variables

    def both(self, left: int, right: int) -> int:
        if left == -TOP or right == -TOP or left == -right:
            return -TOP
        if left in (TOP, right):
            return right
        if right == TOP:
            return left
        operands = (left, right) if left < right else (right, left)
        if not (gate := self._gates.get(operands)):
            gate = self._gates[operands] = self.fresh()
            self.add_clause((-gate, left))
            self.add_clause((-gate, right))
            self.add_clause((gate, -left, -right))
        return gate

    def assume(self, clauses: Iterable[Sequence[int]]) -> bool:
        """Always true, so that it can stand in for `prove`."""
        for clause in clauses:
            if TOP not in clause:
                self.add_clause(clause)
        return True

    def prove(self, clauses: Iterable[Sequence[int]]) -> bool:
        """Whether they all follow. Each is kept, to help with later ones."""
        for clause in clauses:
            if TOP not in clause:
                if self._satisfiable([-value for value in clause]):
                    return False
                self.add_clause(clause)
        return True

    def _satisfiable(self, assumptions: Sequence[int]) -> bool:
        answer = None
        while answer is None:  # in slices, as CaDiCaL cannot be interrupted
            self._deadline.check()
            self.conf_budget(_CONFLICTS_A_SLICE)
            answer = self.solve_limited(assumptions)
        return bool(answer)


def interruptibly(work: Callable[[Deadline], T], deadline: Deadline) -> T:
    """Work with a prover in another thread, as on the main one the solver would take Ctrl-C for itself."""
    cancel = threading.Event()
    try:
        return deadline.supervise(lambda _: work(deadline.within(math.inf, cancel)))
    finally:
        cancel.set()


def equal(left: int, right: int) -> list[list[int]]:
    """The clauses that say so."""
    return [] if left == right else [[-left, right], [left, -right]]


class Frame:
    """The values of a circuit's literals at one step. With no step before it, the latches are free."""

    def __init__(self, prover: Prover, aig: Aig, before: Frame | None = None) -> None:
        self.prover, self.aig, self._before = prover, aig, before
        self._operands: list[int] = before._operands if before else aig.gates.ravel().tolist()
        self._values = [-TOP, TOP] + [0] * (2 * aig.nodes - 2)
        self._pending: list[int] = []

    def successor(self) -> Frame:
        return Frame(self.prover, self.aig, self)

    def __setitem__(self, literal: int, value: int) -> None:
        self._values[literal], self._values[literal ^ 1] = value, -value

    def __getitem__(self, literal: int) -> int:
        if not self._values[literal]:
            self._pending.append(literal & ~1)
            frames = [self]
            while frames:
                if earlier := frames[-1]._encode_pending():
                    frames.append(earlier)
                else:
                    frames.pop()
        return self._values[literal]

    def _encode_pending(self) -> Frame | None:
        """Returns the step before, if a literal has to be encoded there first."""
        values, operands, pending, before = self._values, self._operands, self._pending, self._before
        first_latch, first_gate, both = 2 * self.aig.first_latch, 2 * self.aig.first_gate, self.prover.both
        while pending:
            top = pending[-1]
            if top >= first_gate:
                left, right = operands[top - first_gate], operands[top - first_gate + 1]
                if values[left] == -TOP or values[right] == -TOP:
                    value = -TOP
                elif values[left] and values[right]:
                    value = both(values[left], values[right])
                else:
                    pending.append((left if values[right] else right) & ~1)
                    continue
            elif top < first_latch or before is None:
                value = self.prover.fresh()
            elif not (value := before._values[source := int(self.aig.next[(top - first_latch) >> 1])]):
                before._pending.append(source & ~1)
                return before
            values[top], values[top + 1] = value, -value
            pending.pop()
        return None
