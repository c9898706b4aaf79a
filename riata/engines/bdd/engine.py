"""`bdd`: the verdict, and warnings of what makes it say less than it seems to."""

from __future__ import annotations

from collections.abc import Iterator

from riata.engines import notices
from riata.engines.bdd.checker import Checker
from riata.engines.bdd.machine import machine_for
from riata.engines.protocol import Outcome, SystemProblem
from riata.logic.formula import FormulaBuilder
from riata.options import Options
from riata.runtime.deadline import Deadline
from riata.system.definitions import is_total


def decide(problem: SystemProblem, options: Options, deadline: Deadline) -> Outcome:
    with machine_for(problem, options, deadline) as machine:
        trace = (checker := Checker(machine, problem, options)).violation()
        return Outcome(trace is None, trace, details=checker.details())


def decide_backwards(problem: SystemProblem, options: Options, deadline: Deadline) -> Outcome:
    with machine_for(problem, options, deadline) as machine:
        trace = Checker(machine, problem, options, forwards=False).violation()
        return Outcome(trace is None, trace, "bdd", stage="backwards")


def find_warnings(problem: SystemProblem, options: Options, deadline: Deadline, holds: bool) -> list[str]:
    """A job of its own, since it may need all reachable states where the verdict did not."""
    with machine_for(problem, options, deadline) as machine:
        return notices.until_a_limit(_warnings(Checker(machine, problem, options), problem, holds))


def _warnings(checker: Checker, problem: SystemProblem, holds: bool) -> Iterator[str]:
    machine, system, on_paths = checker.machine, problem.system, problem.logic != "INVAR"
    space = machine.space
    if not machine.initial.satisfiable():
        yield notices.NO_INITIAL_STATE
        return
    if (holds or on_paths) and machine.dead_ends.satisfiable():
        count = space.count(machine.dead_ends, machine.relation.states)
        yield notices.dead_end(system.variables, space.values(machine.dead_ends), count, on_paths)
    if not holds:
        return
    may_be_unfair = on_paths and (machine.justice or not is_total(system))
    unfair = machine.initial & ~checker.fair() if may_be_unfair else space.false
    builder, obeys_compassion = FormulaBuilder(), system.compassion and problem.logic == "LTL"
    if unfair == machine.initial or (
        obeys_compassion and not checker.ltl(builder.build(builder.constant(False)))
    ):
        yield notices.NO_FAIR_PATH
        return
    if unfair.satisfiable():
        yield notices.unfair_start(system.variables, space.values(unfair))
    for text, trigger in problem.triggers:
        if not (
            (checker.fair() if on_paths else machine.search.complete()) & space.of(trigger)
        ).satisfiable():
            yield notices.idle_trigger(text)
