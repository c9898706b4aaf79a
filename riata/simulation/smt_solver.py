"""The moves of a system with unbounded integers, reals or large arrays, in Z3."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

import z3

from riata.encodings.smt import Expression, SmtTerms, satisfiable
from riata.runtime.deadline import Deadline
from riata.simulation.solver import MoveSolver, Values
from riata.system.definitions import definitions
from riata.system.terms import NEXT
from riata.system.transition_system import System

_SPREAD = 100
"""An unbounded number is wished to be this near to zero."""


class SmtMoveSolver(MoveSolver):
    def __init__(self, system: System, at_start: bool) -> None:
        self._system, self._smt = system, SmtTerms(system.terms, system.variables)
        smt, variables = self._smt, list(enumerate(system.variables))
        self._times = {
            n: "var" if v.is_input else "next" for n, v in variables if not (v.is_input and at_start)
        }
        self._shifts = [
            (smt.unknown(n, "var"), smt.unknown(n, "next")) for n, v in variables if not v.is_input
        ]
        self._solver = z3.Solver(ctx=smt.context)
        self._solver.set("model.compact", False)
        self._solver.add([smt.admits(number, self._found(number)) for number in self._times])
        self._solver.add([*map(self.meeting, [*system.invariant, *system.initial * at_start])])
        self._solver.add([] if at_start else [*map(smt.value, system.transition)])
        found = definitions(system)
        layers = found.at_start if at_start else found.in_moves
        settled = {
            each.variable for layer in layers for each in layer if not system.terms[each.value].type.is_set
        }
        self._open = [number for number in self._times if number not in settled]

    def leaving(self, state: Values) -> list[Expression]:
        numbers = (number for number, time in self._times.items() if time == "next")
        return [
            self._smt.unknown(number, "var") == self._constant(number, state[number]) for number in numbers
        ]

    def meeting(self, term: int) -> Expression:
        value = self._smt.value(term)
        return value if self._system.terms[term].uses & NEXT else z3.substitute(value, *self._shifts)

    def allowing(self, term: int) -> Expression:
        smt, numbers = self._smt, range(len(self._system.variables))
        return z3.substitute(
            smt.value(term), *((smt.unknown(n, "var"), smt.unknown(n, "next")) for n in numbers)
        )

    def other_than(self, values: Values, variables: Sequence[int]) -> Expression:
        differences = (self._found(number) != self._constant(number, values[number]) for number in variables)
        return z3.Or([z3.BoolVal(False, self._smt.context), *differences])

    def wishes(self, random: Random) -> list[Expression]:
        return [wish for n in random.sample(self._open, len(self._open)) for wish in self._wishes(n, random)]

    def solve(self, assumptions: Sequence[Expression], deadline: Deadline) -> bool:
        if found := satisfiable(self._solver, assumptions, deadline):
            self._model = self._solver.model()
        return found

    def holds(self, literal: Expression) -> bool:
        return bool(z3.is_true(self._model.eval(literal, model_completion=True)))

    def solution(self) -> Values:
        return tuple(
            self._smt.decode(self._model, number, self._times[number]) if number in self._times else None
            for number in range(len(self._system.variables))
        )

    def _wishes(self, number: int, random: Random) -> Iterator[Expression]:
        """A number that cannot have the value should at least lie on a random side of some other."""
        variable, found = self._system.variables[number], self._found(number)
        type = variable.type
        if variable.values or type.kind == "boolean":
            members = variable.values or (False, True)
            for member in random.sample(members, min(len(members), _SPREAD)):
                yield found == self._constant(number, member)
        elif type.shape:
            yield found == z3.K(
                found.domain(), z3.BitVecVal(random.getrandbits(type.shape[1]), found.range())
            )
        else:
            low, high = (-_SPREAD, _SPREAD) if type.unbounded else (type.low, type.high)
            yield found == random.randint(low, high)
            yield (
                found <= random.randint(low, high)
                if random.random() < 0.5
                else found >= random.randint(low, high)
            )

    def _found(self, number: int) -> Expression:
        return self._smt.unknown(number, self._times[number])

    def _constant(self, number: int, value: Any) -> Expression:
        return self._smt.constant(value, self._system.variables[number].type)
