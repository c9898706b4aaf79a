"""A Kripke structure for the engines that take systems: the state becomes the one variable."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from riata.engines.lassos import lasso
from riata.engines.protocol import GraphProblem, Outcome, SystemProblem
from riata.errors import LimitReached
from riata.kernels.compilation import Array
from riata.models.kripke import Kripke, Path
from riata.options import Options
from riata.portfolio.workers import run_engine
from riata.registry import find_engine
from riata.runtime.deadline import Deadline
from riata.system.cone import whole
from riata.system.propositions import with_atom_terms
from riata.system.terms import FALSE, TRUE
from riata.system.transition_system import System, Variable
from riata.system.types import BOOLEAN, interval

MOST_TRANSITIONS = 200_000


def solve(problem: GraphProblem, name: str, options: Options, deadline: Deadline) -> Outcome:
    model, engine = problem.kripke.total, find_engine(name, "system", problem.logic)
    assert engine is not None
    if len(model.indices) > MOST_TRANSITIONS:
        raise LimitReached(
            f"{name} takes at most {MOST_TRANSITIONS:,} listed transitions; use --engine explicit"
        )
    system = _system(model)
    truths = np.where(model.valuation(problem.formula.atoms), TRUE, FALSE).T.tolist()
    atoms = [system.terms.add("[]", [system.read(0), *column], BOOLEAN, 0) for column in truths]
    asked = SystemProblem(system, with_atom_terms(problem.formula, atoms), problem.logic)
    outcome = run_engine(engine, asked, whole(system), options, deadline)
    if outcome.evidence is None:
        return outcome
    states, loop = [state for (state,) in outcome.evidence.steps], outcome.evidence.loop
    if problem.logic == "LTL" and loop is None:
        loop = _close(model, states)
    return replace(
        outcome, evidence=Path(np.array(states), None) if loop is None else lasso(np.array(states), loop)
    )


def _system(model: Kripke) -> System:
    system = System(variables=[Variable("state", interval(0, model.states - 1))])
    terms, now, sets = system.terms, system.read(0), system.variables[0].type._replace(is_set=True)

    def one_of(states: Array) -> int:
        return terms.add("set", [terms.constant(state) for state in sorted(set(states.tolist()))], sets)

    successors = terms.add("[]", [now, *(one_of(model.successors(s)) for s in range(model.states))], sets, 0)
    system.initial.append(terms.add("assign", [now, one_of(model.initial)]))
    system.transition.append(terms.add("assign", [system.read(0, shifted=True), successors]))
    return system


def _close(model: Kripke, states: list[int]) -> int:
    """Extend a prefix that already refutes the formula until it can loop. Returns where it loops to."""
    places = {state: place for place, state in enumerate(states)}
    while True:
        successors = model.successors(states[-1]).tolist()
        if (visited := next((state for state in successors if state in places), None)) is not None:
            return places[visited]
        places[successors[0]] = len(states)
        states.append(successors[0])
