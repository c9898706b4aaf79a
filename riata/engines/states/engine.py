"""The verdict, by a search for a bad state or for a fair cycle (Vardi and Wolper 1986), and its warnings."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from riata.engines import notices
from riata.engines.protocol import Outcome, SystemProblem
from riata.engines.questions import never, question_of
from riata.engines.states.observers import on_states
from riata.engines.states.space import Space
from riata.kernels.spaces.store import TooManyChoices
from riata.options import Options
from riata.runtime.deadline import Deadline
from riata.system.definitions import is_total
from riata.system.terms import FALSE, TRUE
from riata.system.transition_system import Trace


class _DeadEnds(NamedTuple):
    number: int
    first: list[Any]


def decide(problem: SystemProblem, options: Options, deadline: Deadline) -> Outcome:
    try:
        space, trace = _violation(problem, options, deadline)
    except TooManyChoices as limit:
        return Outcome(None, stage=notices.TOO_MANY_CHOICES, reason=str(limit))
    if space is None:
        return Outcome(True, stage="true by its form")
    if trace is None:
        return Outcome(True, device=space.search.device, details={"states": space.search.states})
    steps = [step[: len(problem.system.variables)] for step in trace.steps]
    return Outcome(False, Trace(steps, trace.loop), device=space.search.device)


def _violation(
    problem: SystemProblem, options: Options, deadline: Deadline
) -> tuple[Space | None, Trace | None]:
    (invariant, product, settled), terms = question_of(problem, few_states=True), problem.system.terms
    if invariant:  # this search needs no room for transitions
        if invariant[1] == TRUE:
            return None, None
        system, condition = on_states(*invariant)
        space = Space(system, options, deadline, terms.negation(condition))
        trace = space.path_to_error()
        if trace is None and system is problem.system:
            _note_dead_ends(problem, space)
        if trace is None or product is None or settled is not None:
            return space, trace
        del space
    assert product is not None
    space = Space(product, options, deadline, FALSE if settled is None else settled, with_cycles=True)
    return space, space.violation()


def find_warnings(problem: SystemProblem, options: Options, deadline: Deadline, holds: bool) -> list[str]:
    """A job of its own, since it may need all reachable states where the verdict did not."""
    return notices.until_a_limit(_warnings(problem, options, deadline, holds))


def _warnings(problem: SystemProblem, options: Options, deadline: Deadline, holds: bool) -> Iterator[str]:
    system, on_paths = problem.system, problem.logic != "INVAR"
    may_be_unfair = holds and on_paths and bool(system.fairness or not is_total(system))
    space = Space(system, options, deadline, with_cycles=may_be_unfair)
    if not space.search.initial:
        yield notices.NO_INITIAL_STATE
        return
    if (holds or on_paths) and not is_total(system):
        if "dead ends" not in problem.kept:
            space.path_to_error()
            _note_dead_ends(problem, space)
        if (dead_ends := problem.kept["dead ends"]).number:
            yield notices.dead_end(system.variables, dead_ends.first, dead_ends.number, on_paths)
    if may_be_unfair:
        if _never(problem, TRUE, options, deadline):
            yield notices.NO_FAIR_PATH
            return
        if (state := space.unfair_initial_state()) is not None:
            yield notices.unfair_start(system.variables, space.values(state)[: len(system.variables)])
    del space
    for text, trigger in problem.triggers if holds else ():
        if _never(problem, trigger, options, deadline):
            yield notices.idle_trigger(text)


def _note_dead_ends(problem: SystemProblem, complete: Space) -> None:
    runs = complete.search.dead_ends
    first = complete.values(runs[0][0])[: len(problem.system.variables)] if runs else []
    problem.kept["dead ends"] = _DeadEnds(sum(map(len, runs)), first)


def _never(problem: SystemProblem, term: int, options: Options, deadline: Deadline) -> bool:
    """Whether the term is false on all paths that the problem's logic counts."""
    return _violation(replace(problem, formula=never(term, problem.logic)), options, deadline)[1] is None
