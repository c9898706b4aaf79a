"""The moves of a finite system in CaDiCaL.

The circuit is a function of the state and the choices, so only a constraint can refuse a wish. The wishes
settle every choice, so a seed gives the same run whatever the solver has learnt.
"""

from __future__ import annotations

from collections.abc import Sequence
from random import Random

from riata.encodings.circuit import vectors
from riata.encodings.circuit.codes import code_of
from riata.encodings.circuit.gates import ONE, ZERO, Bit
from riata.encodings.circuit.moves import Moves, Reader
from riata.encodings.circuit.vectors import Vector
from riata.encodings.cnf import Sat, definitions, signed
from riata.runtime.deadline import Deadline
from riata.simulation.solver import MoveSolver, Values
from riata.system.terms import NEXT
from riata.system.transition_system import System


class SatMoveSolver(MoveSolver):
    def __init__(self, system: System, at_start: bool) -> None:
        moves = Moves(system, at_start)
        self._circuit, self._on_move, self._terms = moves.circuit, moves.before, system.terms
        self._on_arrival = Reader(system, moves.circuit, lambda number, _: moves.before.bits(number, True))
        self._on_next_move = Reader(system, moves.circuit, self._next_bits)
        self._solver, self._numbers, self._model = Sat(), dict[int, int](), list[int]()
        self._codes = [code_of(variable) for variable in system.variables]
        self._state = {
            number: self._encoded(moves.before.bits(number))
            for number, variable in enumerate(system.variables)
            if not (variable.is_input or at_start)
        }
        self._found = {
            number: self._encoded(self._on_arrival.bits(number))
            for number, variable in enumerate(system.variables)
            if not (variable.is_input and at_start)
        }
        self._choices, required = [], [ONE, moves.is_move]
        for number, leaves in moves.chosen.items():
            table, type = moves.before.code(number).table, moves.before.variable(number).type
            size = type.high - type.low + 1 if table is None else len(table)
            self._choices.append((self._encoded(leaves), size))
            required.append(moves.circuit.less([*leaves, ZERO], vectors.constant(size)))
        self._solver.append_formula([[literal] for literal in self._encoded(required)])

    def leaving(self, state: Values) -> list[int]:
        return [
            literal if bit else -literal
            for number, literals in self._state.items()
            for literal, bit in zip(literals, self._codes[number].encode(state[number]), strict=True)
        ]

    def meeting(self, term: int) -> int:
        reader = self._on_move if self._terms[term].uses & NEXT else self._on_arrival
        return self._encoded([reader.value(term)])[0]

    def allowing(self, term: int) -> int:
        return self._encoded([self._on_next_move.value(term)])[0]

    def other_than(self, values: Values, variables: Sequence[int]) -> int:
        guard = self._numbers[-len(self._numbers)] = len(self._numbers) + 1  # it stands for no node
        differences = [
            -literal if bit else literal
            for number in variables
            for literal, bit in zip(
                self._found[number], self._codes[number].encode(values[number]), strict=True
            )
        ]
        self._solver.add_clause([-guard, *differences])
        return guard

    def wishes(self, random: Random) -> list[int]:
        wishes = []
        for leaves, size in random.sample(self._choices, len(self._choices)):
            index = random.randrange(size)
            wishes += [leaf if index >> place & 1 else -leaf for place, leaf in enumerate(leaves)]
        return wishes

    def solve(self, assumptions: Sequence[int], deadline: Deadline) -> bool:
        if found := self._solver.satisfiable(assumptions, deadline):
            self._model = self._solver.get_model()
        return found

    def holds(self, literal: int) -> bool:
        """The solver has no value for a variable that it was never told of."""
        return abs(literal) <= len(self._model) and self._model[abs(literal) - 1] == literal

    def solution(self) -> Values:
        return tuple(
            code.decode([*map(self.holds, self._found[number])]) if number in self._found else None
            for number, code in enumerate(self._codes)
        )

    def _next_bits(self, number: int, _: bool) -> Vector:
        if not self._on_arrival.variable(number).is_input:
            return self._on_arrival.bits(number)
        return [self._circuit.leaf(Bit(~number, place)) for place in range(self._codes[number].width)]

    def _encoded(self, literals: Sequence[int]) -> list[int]:
        """The solver's literals for the circuit's."""
        nodes = self._circuit.cone(literals, self._numbers)
        self._numbers |= {node: number for number, node in enumerate(nodes, len(self._numbers) + 1)}
        self._solver.append_formula(definitions(self._circuit, nodes, self._numbers))
        return [signed(literal, self._numbers) for literal in literals]
