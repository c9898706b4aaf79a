"""A sequential and-inverter graph, numbered as in a binary AIGER file (Biere, Heljanko and Wieringa 2011).

A literal is twice a node's number, plus one if it is negated. Node 0 is the constant false. The inputs
follow, then the latches, then the gates, each after its operands.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

Literals = NDArray[np.int32]
FALSE, TRUE = 0, 1


def literals(values: Iterable[int] = ()) -> Literals:
    return np.fromiter(values, np.int32)


@dataclass(frozen=True, eq=False)
class Aig:
    """A path starts in a reset state, and meets every constraint at every step, its last one included."""

    inputs: int
    next: Literals
    """By latch: its value in the next step."""
    reset: Literals
    """By latch: FALSE, TRUE, its own literal if it is uninitialised, or else a reset function's literal."""
    gates: Literals
    """A row of two operands for each gate."""
    bad: Literals = field(default_factory=literals)
    """Each is a property: no finite path ends where it is true."""
    constraints: Literals = field(default_factory=literals)
    justice: tuple[Literals, ...] = ()
    """Each is a property: no infinite path meets all its literals, and all of `fairness`, again and again."""
    fairness: Literals = field(default_factory=literals)

    @property
    def latches(self) -> int:
        return len(self.next)

    @property
    def first_latch(self) -> int:
        return 1 + self.inputs

    @property
    def first_gate(self) -> int:
        return 1 + self.inputs + self.latches

    @property
    def nodes(self) -> int:
        return self.first_gate + len(self.gates)

    @property
    def latch_literals(self) -> Literals:
        return 2 * np.arange(self.first_latch, self.first_gate, dtype=np.int32)

    @property
    def has_reset_functions(self) -> bool:
        return bool(((self.reset > TRUE) & (self.reset != self.latch_literals)).any())

    def with_bad(self, literal: int) -> Aig:
        """The same circuit with this as its only property."""
        return replace(self, bad=literals([literal]), justice=(), fairness=literals())

    def with_justice(self, recurring: Literals) -> Aig:
        """The same circuit with this as its only property, which takes in the fairness constraints."""
        justice = (np.concatenate([recurring, self.fairness]),)
        return replace(self, bad=literals(), justice=justice, fairness=literals())
