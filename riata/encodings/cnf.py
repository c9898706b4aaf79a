"""Circuits as clauses (Tseitin 1968), and a SAT solver that keeps to a deadline."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence

from pysat.solvers import Cadical195

from riata.encodings.circuit.gates import ZERO, Circuit
from riata.runtime.deadline import Deadline


def signed(literal: int, numbers: Mapping[int, int]) -> int:
    """The solver's literal, given the solver's variable for each node."""
    return -numbers[literal >> 1] if literal & 1 else numbers[literal >> 1]


def definitions(circuit: Circuit, nodes: Iterable[int], numbers: Mapping[int, int]) -> Iterator[list[int]]:
    """Clauses that make each node's variable equal to the node."""
    for node in nodes:
        out, gate = numbers[node], circuit.gates[node]
        if node == 0:
            yield [-out]
        elif gate:
            test, then = signed(gate[0], numbers), signed(gate[1], numbers)
            yield [out, -test, -then]
            if gate[2] == ZERO:
                yield from ([-out, test], [-out, then])
            else:
                otherwise = signed(gate[2], numbers)
                yield from ([-out, -test, then], [-out, test, otherwise], [out, test, -otherwise])


class Sat(Cadical195):
    conflicts_a_slice = 5000

    def satisfiable(self, assumptions: Sequence[int], deadline: Deadline) -> bool:
        """CaDiCaL cannot be interrupted, so it runs in slices and keeps what it has learnt."""
        while True:
            deadline.check()
            self.conf_budget(self.conflicts_a_slice)
            if (answer := self.solve_limited(assumptions)) is not None:
                return bool(answer)

    def true_variables(self) -> set[int]:
        return {literal for literal in self.get_model() if literal > 0}
