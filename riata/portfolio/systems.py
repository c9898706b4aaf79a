"""The portfolio for transition systems. Every engine gets the property's cone of influence.

BDDs are the rule, with bounded search, IC3, backward BDDs and explicit search beside them. Unbounded types
need SMT, and hardware goes to the schedule for circuits. A long LTL formula costs a state bit for each
operator, so on a small model engines for graphs go first.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from functools import partial

from riata.engines.notices import NOT_LINEAR, TOO_MANY_CHOICES, UNSEARCHED
from riata.engines.protocol import Outcome, SystemProblem
from riata.errors import LimitReached
from riata.logic.conjuncts import conjuncts
from riata.logic.formula import TEMPORAL
from riata.logic.fragments import is_linear
from riata.logic.unrolling import unroll_bounds
from riata.options import Options
from riata.portfolio.execution import Execution
from riata.portfolio.schedules import Advised, Adviser, InTurn, Run, Schedule, SideBySide
from riata.portfolio.workers import LISTED, call, run_engine
from riata.registry import find_engine
from riata.runtime.deadline import Deadline
from riata.runtime.loading import resolve
from riata.system.cone import Cone, cone_of, is_finite, whole
from riata.system.definitions import is_total
from riata.system.lifting import lifted
from riata.system.propositions import atom_terms
from riata.system.transition_system import System, describe_state

ON_GRAPH = "on the graph"
"""The method that writes the states out, and runs the schedule for graphs."""
ON_CIRCUIT = "on the circuit"
"""The method that runs the schedule for circuits."""
_AS_CIRCUIT = "riata.portfolio.system_as_circuit"
_EXPLICIT_ON_GRAPH = "explicit on the graph"
_ON_GRAPH_WITH = {ON_GRAPH: "exact", _EXPLICIT_ON_GRAPH: "explicit"}
_LONG_FORMULA = 14
"""Temporal operators in one conjunct."""
_SIDE_WEIGHT = 0.25
_IC3_WEIGHT = 0.5
_SIDE_SECONDS = 60.0
"""For a method that might go on for ever after the BDDs have given up."""
BMC_BOUND = 200
"""Beside BDDs, bounded search goes deeper than it does alone, unless `--bound` is given."""
_SIDE_DELAY_SECONDS = 1.0
_PATIENCE_SECONDS = 0.3
"""For BDDs, so that an easy problem gets the same engine and the same trace every time."""
_FINDS_WARNINGS = {
    "bdd": "riata.engines.bdd.engine:find_warnings",
    "explicit": "riata.engines.states.engine:find_warnings",
}
_LEAST_WARNING_SECONDS = 1.0
"""Warnings get as long as the verdict took, or this. After IC3 they get just this."""


def solve(
    problem: SystemProblem, name: str, options: Options, deadline: Deadline, adviser: Adviser | None = None
) -> Outcome:
    """With the engine of this name, or for `exact` with the schedule that suits the problem."""
    system, stopwatch = problem.system, Deadline()
    if name == "exact" and system in LISTED and may_use_listing(options):
        kept: Outcome | None = resolve("riata.portfolio.on_listed_system:solve")(problem, options, deadline)
        if kept:
            return kept
    cone = whole(system) if options.certify else cone_for(problem)
    plan = schedule(problem, cone, options) if name == "exact" else _alone(name, problem)
    if name == "exact" and isinstance(plan, SideBySide) and options.bound is None:
        options = replace(options, bound=BMC_BOUND)
    if isinstance(plan, SideBySide) and system in LISTED:  # in a batch, patience would be most of the time
        plan = plan._replace(patience=0.0)
    if adviser and isinstance(plan, SideBySide) and plan.members[0] == Run("bdd"):
        plan = Advised(plan, adviser)
    execution = Execution(partial(_run, problem, cone, options))
    outcome = execution.run(plan, deadline)
    if outcome.holds is not None and _wants_warnings(problem, cone, name, outcome):
        method = next((each.method for each in execution.attempts if each.outcome is outcome), name)
        seconds = _LEAST_WARNING_SECONDS
        if not _takes_circuit(method, problem, options):
            seconds = max(seconds, stopwatch.elapsed)
        if isinstance(plan, Advised) and not is_total(system):  # BDDs missed their head start on dead ends
            seconds += _SIDE_DELAY_SECONDS
        found = _warnings(method, problem, outcome, options, seconds, deadline)
        outcome = replace(outcome, warnings=[*outcome.warnings, *found])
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


def may_use_listing(options: Options) -> bool:
    """These options ask something of particular engines."""
    return not (options.hint or options.hints == "auto" or options.stats or options.certify)


def cone_for(problem: SystemProblem) -> Cone:
    return cone_of(problem.system, _roots(problem), with_fairness=problem.logic != "INVAR")


def schedule(problem: SystemProblem, cone: Cone, options: Options) -> Schedule:
    system = problem.system
    if options.certify:
        return Run(ON_CIRCUIT)
    if not is_finite(system, cone, _roots(problem)):
        return Run("smt")
    if options.stats:
        return Run("bdd")
    first: Schedule = Run("bdd")
    is_guided = options.hint or options.hints == "auto"
    others = [Run("bmc", _SIDE_SECONDS, weight=_SIDE_WEIGHT)] * _is_linear(problem)
    if is_guided:
        return SideBySide([first, *others], _PATIENCE_SECONDS)
    if problem.is_hardware and _is_linear(problem):
        if any(system.variables[number].type.shape for number in cone.variables):
            return SideBySide([Run(ON_CIRCUIT), Run("smt", delay=_SIDE_DELAY_SECONDS)])
        return InTurn([Run(ON_CIRCUIT), Run("smt")])
    others.append(Run("bdd backwards", weight=_SIDE_WEIGHT, delay=_SIDE_DELAY_SECONDS))
    others += [Run("ic3", weight=_IC3_WEIGHT, delay=_SIDE_DELAY_SECONDS)] * _is_linear(problem)
    if problem.logic == "LTL" and _is_long(problem):
        first = InTurn([Run(ON_GRAPH), first])
    elif _is_linear(problem) and options.device == "cuda":
        first = InTurn([Run("explicit", _SIDE_SECONDS), first])
    elif _is_linear(problem):
        others.append(Run("explicit", _SIDE_SECONDS, weight=_SIDE_WEIGHT, delay=_SIDE_DELAY_SECONDS))
    return SideBySide([first, *others], _PATIENCE_SECONDS)


def _alone(name: str, problem: SystemProblem) -> Schedule:
    """BDDs write a small model out for `explicit` if the formula is long, or a step has too many choices."""
    if name != "explicit":
        return Run(name)
    if problem.logic == "LTL" and _is_long(problem):
        return InTurn([Run(_EXPLICIT_ON_GRAPH), Run(name)])
    on_graph = Run(
        _EXPLICIT_ON_GRAPH,
        when=lambda attempts: attempts[0].outcome.stage == TOO_MANY_CHOICES,
        stands_by=True,
    )
    return SideBySide([Run(name), on_graph])


def require_finite(system: System, cone: Cone) -> None:
    for variable in map(system.variables.__getitem__, cone.variables):
        if variable.type.unbounded:
            size = "too large to write out" if variable.type.shape else "unbounded"
            raise LimitReached(
                f"{variable.name} is {size}, so only checking with --engine smt takes this model"
            )


def _run(problem: SystemProblem, cone: Cone, options: Options, name: str, deadline: Deadline) -> Outcome:
    if _takes_circuit(name, problem, options):
        require_finite(problem.system, cone)
        engine_name = "exact" if name == ON_CIRCUIT else name
        if options.certify:
            return resolve(f"{_AS_CIRCUIT}:solve_whole")(problem, engine_name, options, deadline)
        return resolve(f"{_AS_CIRCUIT}:solve")(problem, cone, engine_name, options, deadline)
    if not find_engine(name, "system", "LTL"):
        require_finite(problem.system, cone)
        on_graph = resolve("riata.portfolio.system_as_graph:solve")
        return on_graph(problem, cone, _ON_GRAPH_WITH.get(name, name), options, deadline)
    engine = find_engine(name, "system", problem.logic)
    if not (engine := engine or (find_engine(name, "system", "LTL") if _is_linear(problem) else None)):
        raise LimitReached(NOT_LINEAR)
    if not engine.takes_unbounded:
        require_finite(problem.system, cone)
    return run_engine(engine, problem, cone, options, deadline)


def _takes_circuit(name: str, problem: SystemProblem, options: Options) -> bool:
    if name == ON_CIRCUIT or options.certify:
        return True
    is_for_systems = find_engine(name, "system", "LTL") and not problem.is_hardware
    return bool(find_engine(name, "circuit", "bad")) and not is_for_systems


def _wants_warnings(problem: SystemProblem, cone: Cone, name: str, outcome: Outcome) -> bool:
    """Bounded search finds no dead ends or unfair states, but has the other warnings itself."""
    if name == "bmc" or outcome.engine == "smt":
        return False
    if problem.is_hardware and outcome.engine != "bdd":  # a formula ignores paths that a bad state counts
        is_open = bool(outcome.holds) and not problem.is_in_file
        return is_open and bool(cone.justice or not is_total(problem.system))
    if not is_total(problem.system):
        return bool(outcome.holds) or problem.logic != "INVAR"
    return bool(outcome.holds and (outcome.engine != "bmc" or cone.justice or cone.compassion))


def _warnings(
    method: str,
    problem: SystemProblem,
    outcome: Outcome,
    options: Options,
    seconds: float,
    deadline: Deadline,
) -> list[str]:
    engine, cone, found = method if method in _FINDS_WARNINGS else "bdd", cone_for(problem), list[str]()
    with suppress(LimitReached):
        limit = deadline.within(seconds)
        return call(engine, _FINDS_WARNINGS[engine], problem, cone, options, limit, outcome.holds)
    if outcome.holds and _takes_circuit(method, problem, options):
        with suppress(LimitReached):
            plain, limit = replace(options, certify=False), deadline.within(seconds)
            found.extend(resolve(f"{_AS_CIRCUIT}:vacuity_warnings")(problem, cone, plain, limit))
    is_open = outcome.holds and problem.logic != "INVAR" and not is_total(problem.system)
    return [*found, *[UNSEARCHED] * bool(is_open)]


def _roots(problem: SystemProblem) -> list[int]:
    return [*atom_terms(problem.formula), *(term for _, term in problem.triggers), *problem.hints]


def _is_linear(problem: SystemProblem) -> bool:
    return is_linear(problem.formula, problem.logic)


def _is_long(problem: SystemProblem) -> bool:
    parts = conjuncts(unroll_bounds(problem.formula))
    return any(sum(node.op in TEMPORAL for node in part.nodes) > _LONG_FORMULA for part in parts)
