"""`bmc`: an unrolling in CaDiCaL. The clauses of one step are made once, and renumbered for each time."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count
from typing import Any

from riata.encodings.circuit.blasting import Blaster
from riata.encodings.circuit.gates import Bit
from riata.encodings.cnf import Sat, definitions, signed
from riata.engines.bounded.search import search
from riata.engines.bounded.unrolling import Unrolling
from riata.engines.protocol import Outcome, SystemProblem
from riata.options import Options
from riata.runtime.deadline import Deadline
from riata.system.transition_system import System


def decide(problem: SystemProblem, options: Options, deadline: Deadline) -> Outcome:
    return search(SatUnrolling, problem, options, deadline)


class SatUnrolling(Unrolling):
    def __init__(self, system: System, watched: Sequence[int], deadline: Deadline) -> None:
        super().__init__(system, watched, deadline)
        self._blaster = blaster = Blaster(system.terms, system.variables)
        self._domains = [blaster.domain(number) for number in range(len(system.variables))]
        terms = [*system.initial, *system.invariant, *system.transition, *system.justice, *watched]
        nodes = blaster.circuit.cone([*map(blaster.value, terms), *self._domains])
        self._places = {node: place for place, node in enumerate(nodes, 1)}
        self._template = list(definitions(blaster.circuit, nodes, self._places))
        self._solver, self._numbers = Sat(), count(1)
        self._bits: dict[tuple[int, int], list[int]] = {}
        self._frames: list[list[int]] = []
        """By time: the solver's literal for each of the template's. Negative ones index from the end."""
        self._true: set[int] = set()

    def add_variables(self, time: int) -> None:
        leaves = self._blaster.circuit.leaves
        numbers = [
            self._leaf(leaves[node], time) if node in leaves else self.fresh() for node in self._places
        ]
        frame = [0, *numbers, *(-number for number in reversed(numbers))]
        self._frames.append(frame)
        for clause in self._template:
            self._solver.add_clause([frame[literal] for literal in clause])
        for domain in self._domains:
            self.add_clause([frame[signed(domain, self._places)]])

    def at(self, term: int, time: int) -> int:
        return self._frames[time][signed(self._blaster.value(term), self._places)]

    def fresh(self) -> int:
        return next(self._numbers)

    def negated(self, literal: int) -> int:
        return -literal

    def add_clause(self, literals: Sequence[int]) -> None:
        self._solver.add_clause(literals)

    def same_state(self, one: int, other: int) -> int:
        same = self.fresh()
        for a, b in self._paired_bits(one, other):
            self._solver.append_formula([[-same, -a, b], [-same, a, -b]])
        return same

    def require_different(self, one: int, other: int) -> None:
        differences = [(self.fresh(), a, b) for a, b in self._paired_bits(one, other)]
        for differs, a, b in differences:
            self._solver.append_formula([[-differs, a, b], [-differs, -a, -b]])
        self.add_clause([differs for differs, _, _ in differences])

    def solve(self, assumptions: Sequence[int]) -> bool:
        if found := self._solver.satisfiable(assumptions, self.deadline):
            self._true = self._solver.true_variables()
        return found

    def values(self, time: int) -> list[Any]:
        bits = (
            [bit in self._true for bit in self._variable(n, time)] for n in range(len(self.system.variables))
        )
        return [self._blaster.code(number).decode(spelled) for number, spelled in enumerate(bits)]

    def _variable(self, number: int, time: int) -> list[int]:
        if (number, time) not in self._bits:
            self._bits[number, time] = [self.fresh() for _ in range(self._blaster.code(number).width)]
        return self._bits[number, time]

    def _leaf(self, bit: Bit, time: int) -> int:
        return self._variable(bit.variable, time + bit.shifted)[bit.position]

    def _paired_bits(self, one: int, other: int) -> list[tuple[int, int]]:
        return [
            pair
            for n in self.state
            for pair in zip(self._variable(n, one), self._variable(n, other), strict=True)
        ]
