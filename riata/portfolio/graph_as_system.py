"""A Kripke structure for the engines that take systems: the state becomes the one variable."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from riata.engines.lassos import lasso
from riata.engines.protocol import GraphProblem, Outcome, SystemProblem
from riata.errors import LimitReached
from riata.kernels.compilation import Array
from riata.logic.formula import Formula
from riata.models.kripke import Kripke, Path
from riata.options import Options
from riata.portfolio.workers import run_engine
from riata.registry import find_engine
from riata.runtime.deadline import Deadline
from riata.runtime.loading import resolve
from riata.system.cone import whole
from riata.system.propositions import with_atom_terms
from riata.system.terms import FALSE, TRUE
from riata.system.transition_system import System, Variable
from riata.system.types import BOOLEAN, interval

MOST_TRANSITIONS = 200_000


class Graphs:
    """A system that runs some Kripke structures side by side, each in a variable of its own."""

    def __init__(self) -> None:
        self.system, self._models = System(), list[Kripke]()

    def formula_on(self, model: Kripke, formula: Formula) -> Formula:
        """With terms for its atoms."""
        state, truths = self.state_of(model), np.where(model.valuation(formula.atoms), TRUE, FALSE)
        atoms = [self.system.terms.add("[]", [state, *column], BOOLEAN, 0) for column in truths.T.tolist()]
        return with_atom_terms(formula, atoms)

    def state_of(self, model: Kripke) -> int:
        """The term of its variable."""
        known = [number for number, other in enumerate(self._models) if other is model]
        return self.system.read(known[0] if known else self._add(model))

    def _add(self, model: Kripke) -> int:
        system, number, total = self.system, len(self._models), model.total
        if len(total.indices) > MOST_TRANSITIONS:
            raise LimitReached(
                f"symbolic engines and AIGER take at most {MOST_TRANSITIONS:,} listed transitions; "
                "check this model with --engine explicit"
            )
        self._models.append(model)
        system.variables.append(Variable(f"state{number or ''}", type := interval(0, total.states - 1)))
        terms, now, sets = system.terms, system.read(number), type._replace(is_set=True)

        def one_of(states: Array) -> int:
            return terms.add("set", [terms.constant(state) for state in sorted(set(states.tolist()))], sets)

        successors = terms.add(
            "[]", [now, *(one_of(total.successors(s)) for s in range(total.states))], sets, 0
        )
        system.initial.append(terms.add("assign", [now, one_of(total.initial)]))
        system.transition.append(terms.add("assign", [system.read(number, shifted=True), successors]))
        return number


def solve(problem: GraphProblem, name: str, options: Options, deadline: Deadline) -> Outcome:
    model, graphs = problem.kripke.total, Graphs()
    asked = SystemProblem(graphs.system, graphs.formula_on(model, problem.formula), problem.logic)
    if engine := find_engine(name, "system", problem.logic):
        outcome = run_engine(engine, asked, whole(graphs.system), options, deadline)
    else:
        on_circuit = resolve("riata.portfolio.system_as_circuit:solve")
        outcome = on_circuit(asked, whole(graphs.system), name, options, deadline)
    if outcome.evidence is None:
        return outcome
    states, loop = [state for (state,) in outcome.evidence.steps], outcome.evidence.loop
    if problem.logic == "LTL" and loop is None:
        loop = _close(model, states)
    return replace(
        outcome, evidence=Path(np.array(states), None) if loop is None else lasso(np.array(states), loop)
    )


def _close(model: Kripke, states: list[int]) -> int:
    """Extend a prefix that already refutes the formula until it can loop. Returns where it loops to."""
    places = {state: place for place, state in enumerate(states)}
    while True:
        successors = model.successors(states[-1]).tolist()
        if (visited := next((state for state in successors if state in places), None)) is not None:
            return places[visited]
        places[successors[0]] = len(states)
        states.append(successors[0])
