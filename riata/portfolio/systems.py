"""The portfolio for transition systems. Every engine gets the property's cone of influence.

BDDs are the rule, with bounded search and backward BDDs beside them. Unbounded types need SMT. A long
LTL formula costs BDDs a state bit for each operator, so on a small model the engines for graphs go first.
"""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from riata.engines.notices import NOT_LINEAR, UNSEARCHED
from riata.engines.protocol import Outcome, SystemProblem
from riata.errors import LimitReached
from riata.logic.conjuncts import conjuncts
from riata.logic.formula import TEMPORAL
from riata.logic.fragments import ctl_as_ltl, is_true_by_form
from riata.logic.unrolling import unroll_bounds
from riata.options import Options
from riata.portfolio.execution import Execution
from riata.portfolio.schedules import InTurn, Run, Schedule, SideBySide
from riata.portfolio.workers import call, run_engine
from riata.registry import find_engine, form_of
from riata.runtime.deadline import Deadline
from riata.runtime.loading import resolve
from riata.system.cone import Cone, cone_of, is_finite
from riata.system.definitions import is_total
from riata.system.lifting import lifted
from riata.system.propositions import atom_terms
from riata.system.transition_system import System, describe_state

ON_GRAPH = "on the graph"
"""The method that writes the states out, and runs the schedule for graphs."""
_LONG_FORMULA = 14
"""Temporal operators in one conjunct."""
_SIDE_WEIGHT = 0.25
_BMC_SECONDS, _BMC_BOUND = 60.0, 200
"""Beside BDDs, bounded search goes deeper than it does alone, unless `--bound` is given."""
_BACKWARDS_DELAY_SECONDS = 1.0
_PATIENCE_SECONDS = 0.3
"""For BDDs, so that an easy problem gets the same engine and the same trace every time."""
_LEAST_WARNING_SECONDS = 1.0
"""Warnings get as long as the verdict took, or this."""


def solve(problem: SystemProblem, name: str, options: Options, deadline: Deadline) -> Outcome:
    """With the engine of this name, or for `exact` with the schedule that suits the problem."""
    system, cone, stopwatch = problem.system, cone_for(problem), Deadline()
    plan = schedule(problem, cone, options) if name == "exact" else Run(name)
    if isinstance(plan, SideBySide) and options.bound is None:
        options = replace(options, bound=_BMC_BOUND)
    outcome = Execution(partial(_run, problem, cone, options)).run(plan, deadline)
    if outcome.holds is not None and _wants_warnings(problem, cone, name, outcome):
        limit = deadline.within(max(_LEAST_WARNING_SECONDS, stopwatch.elapsed))
        outcome = replace(
            outcome, warnings=[*outcome.warnings, *_warnings(problem, cone, outcome, options, limit)]
        )
    if outcome.evidence is None:
        return outcome
    trace, warnings, details = lifted(system, cone, outcome.evidence, deadline), [*outcome.warnings], {}
    if trace.repeating is not None:
        warnings.append(
            f"the run goes on for ever: the variables that matter repeat from step {trace.loop}, "
            "but the others take too long to repeat, so the trace ends after one round"
        )
    if problem.logic == "CTL":
        details["fails_in_initial_state"] = describe_state(system.variables, trace.steps[0])
    return replace(outcome, evidence=trace, warnings=warnings, details={**details, **outcome.details})


def cone_for(problem: SystemProblem) -> Cone:
    return cone_of(problem.system, _roots(problem), with_fairness=problem.logic != "INVAR")


def schedule(problem: SystemProblem, cone: Cone, options: Options) -> Schedule:
    system = problem.system
    if not is_finite(system, cone, _roots(problem)):
        return Run("smt")
    if options.stats:
        return Run("bdd")
    first: Schedule = Run("bdd")
    is_guided = options.hint or options.hints == "auto"
    if problem.logic == "LTL" and not is_guided and (options.device == "cuda" or _is_long(problem)):
        first = InTurn([Run(ON_GRAPH), first])
    others = [Run("bmc", _BMC_SECONDS, weight=_SIDE_WEIGHT)] * _is_linear(problem)
    others += [Run("bdd backwards", weight=_SIDE_WEIGHT, delay=_BACKWARDS_DELAY_SECONDS)] * (not is_guided)
    return SideBySide([first, *others], _PATIENCE_SECONDS)


def require_finite(system: System, cone: Cone) -> None:
    for variable in map(system.variables.__getitem__, cone.variables):
        if variable.type.unbounded:
            raise LimitReached(
                f"{variable.name} is unbounded, so only checking with --engine smt takes this model"
            )


def _run(problem: SystemProblem, cone: Cone, options: Options, name: str, deadline: Deadline) -> Outcome:
    if name == ON_GRAPH or form_of(name) == "graph":
        require_finite(problem.system, cone)
        on_graph = resolve("riata.portfolio.system_as_graph:solve")
        return on_graph(problem, cone, "exact" if name == ON_GRAPH else name, options, deadline)
    engine = find_engine(name, "system", problem.logic)
    if not (engine := engine or (find_engine(name, "system", "LTL") if _is_linear(problem) else None)):
        raise LimitReached(NOT_LINEAR)
    if not engine.takes_unbounded:
        require_finite(problem.system, cone)
    return run_engine(engine, problem, cone, options, deadline)


def _wants_warnings(problem: SystemProblem, cone: Cone, name: str, outcome: Outcome) -> bool:
    """Of BDDs, which alone find dead ends and unfair states. Bounded search has the other warnings too."""
    if name == "bmc" or outcome.engine == "smt":
        return False
    if not is_total(problem.system):
        return bool(outcome.holds) or problem.logic != "INVAR"
    return bool(outcome.holds and (outcome.engine != "bmc" or cone.justice or cone.compassion))


def _warnings(
    problem: SystemProblem, cone: Cone, outcome: Outcome, options: Options, limit: Deadline
) -> list[str]:
    try:
        return call(
            "bdd", "riata.engines.bdd.engine:find_warnings", problem, cone, options, limit, outcome.holds
        )
    except LimitReached:
        return [UNSEARCHED] * bool(
            outcome.holds and problem.logic != "INVAR" and not is_total(problem.system)
        )


def _roots(problem: SystemProblem) -> list[int]:
    return [*atom_terms(problem.formula), *(term for _, term in problem.triggers), *problem.hints]


def _is_linear(problem: SystemProblem) -> bool:
    formula = problem.formula
    return (
        problem.logic != "CTL" or is_true_by_form(formula) or ctl_as_ltl(unroll_bounds(formula)) is not None
    )


def _is_long(problem: SystemProblem) -> bool:
    parts = conjuncts(unroll_bounds(problem.formula))
    return any(sum(node.op in TEMPORAL for node in part.nodes) > _LONG_FORMULA for part in parts)
