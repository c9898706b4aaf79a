"""Copies of a circuit at steps 0, 1, 2 and so on, in CaDiCaL.

The copies form one combinational circuit, in which constants are propagated and equal cells are shared. A
cell gets its clauses only when a query depends on it.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from riata.circuits.aig import FALSE, TRUE, Aig
from riata.circuits.evidence import Stimulus
from riata.encodings.cnf import Sat
from riata.engines.circuits.cells import Cell
from riata.runtime.deadline import polling

CONFLICTS_A_SLICE = 2000
_CHOICE = -1
"""Starts the definition of a multiplexer. A conjunction's is just its operands, and a leaf's is empty."""


class Unrolling:
    """Its literals are like a circuit's: FALSE, TRUE, and twice a node plus one if it is negated."""

    def __init__(self, aig: Aig, cells: Sequence[Cell], *, from_reset: bool) -> None:
        self._aig, self._cells, self._solver = aig, cells, Sat()
        self._definitions: list[tuple[int, ...]] = [()]
        self._shared: dict[tuple[int, ...], int] = {}
        self._signed, self._variables = [-1, 1], 1
        """By literal: the solver's, or 0 while it has no clauses."""
        self._solver.add_clause([1])
        self._copies = [FALSE, TRUE] * aig.nodes
        """By literal of the circuit: its copy at the last step."""
        self._resets: list[int] = aig.reset.tolist() if from_reset else aig.latch_literals.tolist()
        self._initial = [reset if reset <= TRUE else self._node(()) for reset in self._resets]
        self._state = self._initial
        self._free = [literal >> 1 for literal in self._initial if literal > TRUE]
        self._first_inputs: list[int] = []
        self._asked: Sequence[int] = ()
        self._activation = -1

    def grow(self) -> int:
        """Add a step. Return the literal that says that it meets the constraints."""
        aig, copies, first_input = self._aig, self._copies, len(self._signed)
        self._first_inputs.append(first_input)
        self._definitions += [()] * aig.inputs
        self._signed += [0, 0] * aig.inputs
        self._free += range(first_input >> 1, len(self._definitions))
        copies[2 : 2 * aig.first_latch] = range(first_input, len(self._signed))
        copies[2 * aig.first_latch : 2 * aig.first_gate : 2] = self._state
        copies[2 * aig.first_latch + 1 : 2 * aig.first_gate : 2] = [literal ^ 1 for literal in self._state]
        choose, conjoin, copy_of = self._choose, self.all, copies.__getitem__
        for literal, is_choice, operands in polling(self._cells):
            copy = choose(*map(copy_of, operands)) if is_choice else conjoin(map(copy_of, operands))
            copies[literal], copies[literal + 1] = copy, copy ^ 1
        conditions = [*map(copy_of, aig.constraints.tolist())]
        if len(self._first_inputs) == 1:
            resets = map(copy_of, self._resets)
            conditions += [choose(a, b, b ^ 1) for a, b in zip(self._initial, resets, strict=True)]
        self._state = [*map(copy_of, aig.next.tolist())]
        return conjoin(conditions)

    def at_last_step(self, literal: int) -> int:
        """The copy of a latch, a next state or a property's literal."""
        return self._copies[literal]

    def all(self, parts: Iterable[int]) -> int:
        operands = set(parts)
        if FALSE in operands:
            return FALSE
        operands.discard(TRUE)
        if len(operands) < 2:
            return operands.pop() if operands else TRUE
        for operand in operands:
            if operand ^ 1 in operands:
                return FALSE
        definition = tuple(sorted(operands))
        return self._shared.get(definition) or self._define(definition)

    def require(self, literal: int) -> None:
        self._solver.add_clause([self.encode(literal)])

    def solve(self, targets: Sequence[int], conflicts: int, given: Iterable[int] = ()) -> bool | None:
        """Whether a target can be true with all that is given, or None if so many conflicts do not tell."""
        if not any(targets):
            return False
        if targets != self._asked:
            clause = [*map(self.encode, targets)]
            self._solver.add_clause([-self._activation])
            self._asked, self._activation = targets, self.encode(self._node(()))
            self._solver.add_clause([-self._activation, *clause])
        assumptions = [*map(self.encode, given), self._activation]
        self._solver.conf_budget(conflicts)
        answer: bool | None = self._solver.solve_limited(assumptions)
        return answer

    def solution(self, targets: Sequence[int]) -> Stimulus:
        """The path just found, up to the first step whose target it makes true."""
        values = self.values()
        return self.path(values, 1 + int(np.flatnonzero(values[list(targets)])[0]))

    def choices(self) -> list[int]:
        """The literals of inputs and free latches that settle the solution just found."""
        values = self.values().tolist()
        return [2 * node + 1 - values[2 * node] for node in self._free]

    def path(self, values: NDArray[np.uint8], steps: int) -> Stimulus:
        inputs = np.add.outer(self._first_inputs[:steps], 2 * np.arange(self._aig.inputs))
        return Stimulus(values[self._initial], values[inputs])

    def values(self) -> NDArray[np.uint8]:
        """By literal, in the solution just found. Those that were never encoded are all 0."""
        true = np.zeros(2 * self._variables + 1, np.uint8)
        true[self._solver.get_model()] = 1  # negative literals index from the end
        return true[self._signed]

    def _choose(self, condition: int, then: int, otherwise: int) -> int:
        if condition & 1:
            condition, then, otherwise = condition ^ 1, otherwise, then
        if condition == FALSE or then == otherwise:
            return otherwise
        if then <= TRUE or then >> 1 == condition >> 1:
            negated = int(then in (TRUE, condition))
            return self.all((condition ^ 1, otherwise ^ negated)) ^ negated
        if otherwise <= TRUE or otherwise >> 1 == condition >> 1:
            negated = int(otherwise in (TRUE, condition ^ 1))
            return self.all((condition, then ^ negated)) ^ negated
        negated = then & 1
        then, otherwise = then ^ negated, otherwise ^ negated
        if then ^ 1 == otherwise and condition > then:
            condition, then, otherwise = then, condition, condition ^ 1
        definition = (_CHOICE, condition, then, otherwise)
        return (self._shared.get(definition) or self._define(definition)) ^ negated

    def _define(self, definition: tuple[int, ...]) -> int:
        literal = self._shared[definition] = self._node(definition)
        return literal

    def _node(self, definition: tuple[int, ...]) -> int:
        self._definitions.append(definition)
        self._signed += (0, 0)
        return len(self._signed) - 2

    def encode(self, root: int) -> int:
        """The solver's literal, once everything that it depends on has its clauses."""
        signed, definitions, add = self._signed, self._definitions, self._solver.add_clause
        if signed[root]:
            return signed[root]
        new, pending = set[int](), [root]
        for literal in pending:
            if literal > TRUE and not signed[literal] and (node := literal >> 1) not in new:
                new.add(node)
                pending += definitions[node]
        for out, node in polling(enumerate(sorted(new), self._variables + 1)):
            signed[2 * node], signed[2 * node + 1] = out, -out
            if not (definition := definitions[node]):
                continue
            if definition[0] == _CHOICE:
                condition, then, otherwise = (
                    signed[definition[1]],
                    signed[definition[2]],
                    signed[definition[3]],
                )
                add([-out, -condition, then])
                add([out, -condition, -then])
                add([-out, condition, otherwise])
                add([out, condition, -otherwise])
            else:
                clause = [out]
                for operand in definition:
                    add([-out, signed[operand]])
                    clause.append(-signed[operand])
                add(clause)
        self._variables += len(new)
        return signed[root]
