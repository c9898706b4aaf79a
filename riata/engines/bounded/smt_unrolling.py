"""`smt`: an unrolling in Z3, on words, integers and reals as they are."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import z3

from riata.encodings.smt import Expression, SmtTerms, satisfiable
from riata.engines.bounded.search import search
from riata.engines.bounded.unrolling import Unrolling
from riata.engines.protocol import Outcome, SystemProblem
from riata.options import Options
from riata.runtime.deadline import Deadline
from riata.system.transition_system import System

_FOR_ARRAYS = ("simplify", "propagate-values", "solve-eqs", "simplify", "smt")
"""Substituting each step's arrays into the next gains more than solving incrementally does."""


def decide(problem: SystemProblem, options: Options, deadline: Deadline) -> Outcome:
    return search(SmtUnrolling, problem, options, deadline)


class SmtUnrolling(Unrolling):
    def __init__(self, system: System, watched: Sequence[int], deadline: Deadline) -> None:
        super().__init__(system, watched, deadline)
        self._smt = smt = SmtTerms(system.terms, system.variables)
        if any(variable.type.shape for variable in system.variables):
            self._solver = z3.Then(*_FOR_ARRAYS, ctx=smt.context).solver()
        else:
            self._solver = z3.Solver(ctx=smt.context)
        self._solver.set("model.compact", False)
        self._numbers = range(len(system.variables))
        self._true = z3.BoolVal(True, smt.context)
        self._domains = z3.And([self._true, *(smt.admits(n, smt.unknown(n, "var")) for n in self._numbers)])
        self._copies: dict[object, list[Expression]] = {}

    def add_variables(self, time: int) -> None:
        self._solver.add(self._timed(self._domains, time))

    def require(self, terms: Sequence[int], time: int) -> None:
        self._solver.add(self._timed(z3.And([self._true, *map(self._smt.value, terms)]), time))

    def at(self, term: int, time: int) -> Expression:
        return self._timed(self._smt.value(term), time)

    def fresh(self) -> Expression:
        return z3.FreshBool(ctx=self._smt.context)

    def negated(self, literal: Expression) -> Expression:
        return z3.Not(literal)

    def add_clause(self, literals: Sequence[Expression]) -> None:
        self._solver.add(z3.Or([z3.Not(self._true), *literals]))

    def same_state(self, one: int, other: int) -> Expression:
        return z3.And([self._true, *(self._copy(one)[n] == self._copy(other)[n] for n in self.state)])

    def require_different(self, one: int, other: int) -> None:
        self._solver.add(z3.Not(self.same_state(one, other)))

    def solve(self, assumptions: Sequence[Expression]) -> bool:
        return satisfiable(self._solver, assumptions, self.deadline)

    def values(self, time: int) -> list[Any]:
        model = self._solver.model()
        return [self._smt.decode(model, number, time) for number in self._numbers]

    def _copy(self, time: object) -> list[Expression]:
        if time not in self._copies:
            self._copies[time] = [self._smt.unknown(number, time) for number in self._numbers]
        return self._copies[time]

    def _timed(self, expression: Expression, time: int) -> Expression:
        pairs = list(
            zip(self._copy("var") + self._copy("next"), self._copy(time) + self._copy(time + 1), strict=True)
        )
        return z3.substitute(expression, *pairs) if pairs else expression
