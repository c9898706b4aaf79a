"""The portfolio for Kripke structures: the method that suits the sizes, and the other if it stalls.

Translation is exponential in the formula and the product linear in the model; splitting is gentle with
the formula and pays for every state at every operator. A long conjunction on a large model suits
neither as a whole, but holds just when each of its parts does.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from riata.engines.lassos import lasso
from riata.engines.protocol import GraphProblem, Outcome
from riata.errors import InputError
from riata.evidence.kleene import truth_on_path
from riata.kernels.operators import OPERATOR
from riata.logic.conjuncts import conjuncts
from riata.logic.formula import PAST, TEMPORAL, Op, applied, uses
from riata.models.kripke import Path
from riata.options import Options
from riata.portfolio.execution import Execution
from riata.portfolio.schedules import Run, TimeSliced
from riata.registry import ENGINES, find_engine, form_of
from riata.runtime.deadline import Deadline
from riata.runtime.loading import resolve

LARGE_MODEL = 20_000
"""Transitions."""
SHORT_ON_SMALL, SHORT_ON_LARGE = 4, 12
"""The most temporal operators for which the explicit engine, whose lassos are shortest, goes first."""

_IS_TEMPORAL = np.array([op in TEMPORAL for op in Op])
_FIRST_SLICE_SECONDS = 0.15
_SECONDS_PER_TRANSITION = 2e-6
_SECOND_CHOICE_WEIGHT = 0.5
_GROWTH = 16
Decide = Callable[[GraphProblem, Options, Deadline], Outcome]


def solve(problem: GraphProblem, name: str, options: Options, deadline: Deadline) -> Outcome:
    """With the engine of this name, or for `exact` with the schedule that suits the problem."""
    if problem.logic == "INVAR":
        return _invariant(problem, name, options, deadline)
    if name == "exact" and problem.logic == "LTL":
        return _exact(problem, options, deadline)
    name = "explicit" if name == "exact" else name
    if engine := find_engine(name, "graph", problem.logic):
        named = options if engine.is_exact else replace(options, engine=name)  # learners share a function
        outcome = _on_future_problem(resolve(engine.function), problem, named, deadline)
        return replace(outcome, engine=outcome.engine or name)
    if find_engine(name, "system", problem.logic) or form_of(name) == "circuit":
        return resolve("riata.portfolio.graph_as_system:solve")(problem, name, options, deadline)
    able = ", ".join(
        engine.name for engine in ENGINES if engine.is_offered and problem.logic in engine.logics
    )
    raise InputError(
        f"{name} does not check {problem.logic} on this kind of model; use exact, {able}", option="engine"
    )


def schedule(problem: GraphProblem, options: Options) -> TimeSliced:
    transitions = len(problem.kripke.indices)
    # Only the explicit engine uses a GPU for a single problem.
    short = SHORT_ON_LARGE if transitions >= LARGE_MODEL or options.device == "cuda" else SHORT_ON_SMALL
    first, second = ("explicit", "compositional")[:: 1 if _temporal_operators(problem) <= short else -1]
    runs = [Run(first), Run(second, weight=_SECOND_CHOICE_WEIGHT)]
    if uses(problem.formula, PAST):  # symbolic engines need not list all that the monitors remember
        runs += [Run("bmc"), Run("bdd")]
    return TimeSliced(runs, _FIRST_SLICE_SECONDS + _SECONDS_PER_TRANSITION * transitions, _GROWTH)


def _invariant(problem: GraphProblem, name: str, options: Options, deadline: Deadline) -> Outcome:
    """The counterexample ends in the first state that breaks it."""
    outcome = solve(
        GraphProblem(problem.kripke, applied(Op.ALWAYS, problem.formula)), name, options, deadline
    )
    if outcome.evidence is None:
        return outcome
    states = outcome.evidence.states
    truth = truth_on_path(problem.formula, problem.kripke.valuation(problem.formula.atoms, states), None)[-1]
    return replace(outcome, evidence=Path(states[: truth.argmin() + 1], None))


def _on_future_problem(
    decide: Decide, problem: GraphProblem, options: Options, deadline: Deadline
) -> Outcome:
    if not uses(problem.formula, PAST):
        return decide(problem, options, deadline)
    model, formula, origin = resolve("riata.engines.past:without_past")(
        problem.kripke, problem.formula, options, deadline
    )
    outcome = decide(GraphProblem(model, formula), options, deadline)
    path = outcome.evidence
    return outcome if path is None else replace(outcome, evidence=lasso(origin[path.states], path.loop))


def _exact(problem: GraphProblem, options: Options, deadline: Deadline) -> Outcome:
    whole, first = _slices(problem, options, deadline), None
    has_past = uses(problem.formula, PAST)  # each conjunct's monitors would multiply the states
    if not has_past and (
        len(problem.kripke.indices) < LARGE_MODEL or _temporal_operators(problem) <= SHORT_ON_SMALL
    ):
        first = next(whole)
        if first and (first.holds is not None or deadline.expired):
            return first
    if len(parts := conjuncts(problem.formula if has_past else problem.plain[1])) == 1:
        return first or next(filter(None, whole))
    each = [_slices(GraphProblem(problem.kripke.total, part), options, deadline) for part in parts]
    outcome = _all_hold(each)
    return outcome if outcome.holds is None else replace(outcome, stage=f"{len(parts)} conjuncts")


def _slices(problem: GraphProblem, options: Options, deadline: Deadline) -> Iterator[Outcome | None]:
    execution = Execution(lambda name, limit: solve(problem, name, options, limit))
    return execution.slices(schedule(problem, options), deadline)


def _all_hold(parts: list[Iterator[Outcome | None]]) -> Outcome:
    """Go round the parts, so that a hard one does not hide the violation of an easy one."""
    waiting, weakest = deque(parts), Outcome(True)
    while waiting:
        slices = waiting.popleft()
        if (outcome := next(slices)) is None:
            waiting.append(slices)
        elif outcome.holds is False:
            return outcome
        elif weakest.holds:
            weakest = outcome
    return weakest


def _temporal_operators(problem: GraphProblem) -> int:
    formula = problem.formula if uses(problem.formula, PAST) else problem.plain[1]
    return int(_IS_TEMPORAL[formula.array[:, OPERATOR]].sum())
