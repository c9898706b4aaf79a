"""An and-inverter graph as a transition system, for formulas and for the engines that take terms."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from riata.circuits.aig import Aig
from riata.errors import LimitReached
from riata.system import limits
from riata.system.terms import FALSE, TRUE
from riata.system.transition_system import System, Variable
from riata.system.types import BOOLEAN

_TERMS_A_NODE = 3


class CircuitSystem:
    """The variables are the inputs, then the latches. Constraints restrict the move that leaves a step.

    An initial state cannot depend on an input, so one that a reset function reads is a free state variable.
    """

    def __init__(self, aig: Aig, names: Sequence[str]) -> None:
        if aig.nodes > (most := limits.TERMS // _TERMS_A_NODE):
            raise LimitReached(
                f"the circuit has {aig.nodes:,} nodes; past {most:,} only its own properties are checked, "
                "and only by the engines for circuits"
            )
        at_reset = _read_by_resets(aig)
        variables = [
            Variable(name, BOOLEAN, node < aig.first_latch and node not in at_reset)
            for node, name in enumerate(names, 1)
        ]
        self.system = system = System(variables=variables)
        terms = system.terms
        self._nodes = [FALSE, *map(system.read, range(len(variables)))]
        for operands in aig.gates.tolist():
            self._nodes.append(terms.add("&", self.terms(operands)))
        latches = zip(
            range(aig.first_latch, aig.first_gate), aig.next.tolist(), aig.reset.tolist(), strict=True
        )
        for node, following, reset in latches:
            system.transition.append(terms.logic("=", system.read(node - 1, True), self.term(following)))
            if reset != 2 * node:
                system.initial.append(terms.logic("=", self._nodes[node], self.term(reset)))
        system.transition += self.terms(aig.constraints.tolist())
        system.justice += self.terms(aig.fairness.tolist())

    def term(self, literal: int) -> int:
        term = self._nodes[literal >> 1]
        if not literal & 1:
            return term
        return TRUE if term == FALSE else self.system.terms.negation(term)

    def terms(self, literals: Iterable[int]) -> list[int]:
        return [self.term(literal) for literal in literals]


def _read_by_resets(aig: Aig) -> set[int]:
    pending, found = np.unique(aig.reset >> 1).tolist(), set[int]()
    while pending:
        if (node := pending.pop()) not in found:
            found.add(node)
            if node >= aig.first_gate:
                pending += (aig.gates[node - aig.first_gate] >> 1).tolist()
    return found
