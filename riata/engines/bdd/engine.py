"""`bdd`: the verdict, and warnings of what makes it say less than it seems to."""

from __future__ import annotations

from collections.abc import Iterator

from riata.engines.bdd.checker import Checker
from riata.engines.bdd.machine import machine_for
from riata.engines.notices import NO_INITIAL_STATE, idle_trigger
from riata.engines.protocol import Outcome, SystemProblem
from riata.errors import LimitReached
from riata.logic.formula import FormulaBuilder
from riata.options import Options
from riata.runtime.deadline import Deadline
from riata.system.definitions import is_total
from riata.system.transition_system import describe_state, show_count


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
    found: list[str] = []
    with machine_for(problem, options, deadline) as machine:
        try:
            found.extend(_warnings(Checker(machine, problem, options), problem, holds))
        except LimitReached:
            if not found:
                raise
    return found


def _warnings(checker: Checker, problem: SystemProblem, holds: bool) -> Iterator[str]:
    machine, system, on_paths = checker.machine, problem.system, problem.logic != "INVAR"
    space = machine.space
    if not machine.initial.satisfiable():
        yield NO_INITIAL_STATE
        return
    if (holds or on_paths) and machine.dead_ends.satisfiable():
        others = space.count(machine.dead_ends, machine.relation.states) - 1
        state = (
            describe_state(system.variables, space.values(machine.dead_ends))
            if system.variables
            else "any state"
        )
        rule = (
            "only infinite paths count, so those into it are ignored" if on_paths else "it has no successor"
        )
        yield f"dead end at {state}{f' (and {show_count(others)} more)' * bool(others)}: {rule}"
    if not holds:
        return
    may_be_unfair = on_paths and (machine.justice or not is_total(system))
    unfair = machine.initial & ~checker.fair() if may_be_unfair else space.false
    builder, obeys_compassion = FormulaBuilder(), system.compassion and problem.logic == "LTL"
    if unfair == machine.initial or (
        obeys_compassion and not checker.ltl(builder.build(builder.constant(False)))
    ):
        yield "the model has no fair infinite path, so every CTL and LTL specification holds vacuously"
        return
    if unfair.satisfiable():
        state = describe_state(system.variables, space.values(unfair))
        yield f"the initial state {state} begins no fair infinite path, so it is not checked"
    for text, trigger in problem.triggers:
        if not (
            (checker.fair() if on_paths else machine.search.complete()) & space.of(trigger)
        ).satisfiable():
            yield idle_trigger(text)
