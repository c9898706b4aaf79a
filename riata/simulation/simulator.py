"""A run of a transition system that grows step by step. The evidence checker sees each step first."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random
from typing import Any, Literal, NamedTuple

from riata.errors import InputError, InternalError
from riata.evidence.systems import path_fault
from riata.models.systems import SystemModel
from riata.runtime.deadline import Deadline
from riata.runtime.loading import resolve
from riata.simulation.solver import MoveSolver, Values
from riata.system.interpreter import Interpreter
from riata.system.terms import INPUT, NEXT, conjuncts
from riata.system.transition_system import Trace, show

MOST_LISTED = 20
Obstacle = Literal["deadlock", "constraint", "no initial state"]


class Successors(NamedTuple):
    listed: list[Values]
    more_states: bool
    more_inputs: bool
    """Each state is listed with one of the inputs that lead to it, and there may be others."""


class Simulator:
    """A constraint speaks of a step's inputs and the state after it. With `next` it is read as TRANS is."""

    def __init__(self, model: SystemModel) -> None:
        self.model, self.system = model, model.system
        self.steps: list[Values] = []
        """Each state, with the inputs that led to it."""
        self._state = [
            number for number, variable in enumerate(self.system.variables) if not variable.is_input
        ]
        self._solvers: dict[bool, MoveSolver] = {}
        terms, constraints = self.system.terms, self.system.transition if model.sizes() else []
        self._assumed = terms.join(
            "&", (t for t in conjuncts(terms, constraints) if not terms[t].uses & NEXT)
        )
        """A circuit's constraints. A random run that did not look ahead to them would seldom get far."""

    def successors(self, constraint: str | None, deadline: Deadline) -> Successors:
        """Some of the steps that can come next, which before the first are the initial states."""
        solver, given = self._asking(constraint)
        variables = range(len(self.system.variables)) if self.steps else self._state
        found, more_inputs = solver.some(given, self._state, MOST_LISTED + 1, deadline), False
        if len(variables) > len(self._state):
            moves = (
                found
                if len(found) > MOST_LISTED
                else solver.some(given, variables, MOST_LISTED + 1, deadline)
            )
            more_inputs = len(moves) > MOST_LISTED
            found = found if more_inputs else moves
        listed = sorted(found[:MOST_LISTED], key=lambda values: [*map(_rank, values)])
        for values in listed:
            self._require_step(values, constraint, deadline)
        return Successors(listed, len(found) > MOST_LISTED, more_inputs)

    def wander(self, steps: int, constraint: str | None, random: Random, deadline: Deadline) -> bool:
        """Take random steps, and say whether all of them could be taken."""
        for _ in range(steps):
            solver, given = self._asking(constraint)
            if (values := solver.draw(given, random, deadline, [solver.allowing(self._assumed)])) is None:
                return False
            self._require_step(values, constraint, deadline)
            self.steps.append(values)
        return True

    def obstacle(self, constraint: str | None, deadline: Deadline) -> Obstacle | None:
        """Why no step can come next."""
        solver, given = self._asking(constraint)
        if solver.solve(given, deadline):
            return None
        if constraint and solver.solve(self._asking(None)[1], deadline):
            return "constraint"
        return "deadlock" if self.steps else "no initial state"

    def applies(self, constraint: str) -> bool:
        """No step leads to an initial state, so inputs and `next` say nothing about one."""
        return bool(self.steps) or not self.system.terms[self.model.hint(constraint, "constraint")].uses & (
            INPUT | NEXT
        )

    def resume(self, steps: Sequence[Values], deadline: Deadline) -> None:
        """Go on from an earlier run."""
        if steps and path_fault(self.system, self.trace(steps), deadline):
            raise InputError("the run so far is not a path of this model; start again")
        self.steps = list(steps)

    def trace(self, steps: Sequence[Values]) -> Trace:
        """In a trace, inputs stand in the step that they leave."""
        variables, none = self.system.variables, [None] * len(self.system.variables)
        moves = zip(steps, [*steps[1:], none], strict=False)
        return Trace(
            [[(then if v.is_input else now)[n] for n, v in enumerate(variables)] for now, then in moves]
        )

    def _asking(self, constraint: str | None) -> tuple[MoveSolver, list[Any]]:
        if (at_start := not self.steps) not in self._solvers:
            kind = "sat_solver:SatMoveSolver" if self.system.is_finite else "smt_solver:SmtMoveSolver"
            self._solvers[at_start] = resolve(f"riata.simulation.{kind}")(self.system, at_start)
        solver = self._solvers[at_start]
        given = [] if at_start else solver.leaving(self.steps[-1])
        return solver, [*given, solver.meeting(self._term(constraint))] if constraint else given

    def _term(self, constraint: str) -> int:
        if not self.applies(constraint):
            raise InputError(
                "no step leads to an initial state, so its constraint has no inputs or next", "constraint"
            )
        return self.model.hint(constraint, "constraint")

    def _require_step(self, values: Values, constraint: str | None, deadline: Deadline) -> None:
        trace = self.trace([*self.steps[-1:], values])
        if fault := path_fault(self.system, trace, deadline, from_start=not self.steps):
            raise InternalError(f"a simulated step {fault}")
        if constraint:
            terms, term = self.system.terms, self._term(constraint)
            read = trace.steps if terms[term].uses & NEXT else [values]
            if Interpreter(terms, self.system.variables, [term]).evaluate(*read)[term] is not True:
                raise InternalError("a simulated step did not meet its constraint")


def _rank(value: Any) -> tuple[Any, str]:
    return (value, "") if isinstance(value, int) else (0, show(value))
