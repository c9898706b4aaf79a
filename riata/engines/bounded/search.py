"""Incremental bounded model checking and k-induction.

Lassos use the linear encoding of Biere, Heljanko, Junttila, Latvala and Schuppan (2006). Induction adds
simple-path constraints only when a solution repeats a state (Eén and Sörensson 2003). Each method is a
generator that yields None for each depth at which it found nothing.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count, islice, repeat

from riata.engines.bounded.unrolling import SPARE, Unrolling
from riata.engines.notices import NO_INITIAL_STATE, idle_trigger
from riata.engines.protocol import Outcome, SystemProblem
from riata.engines.questions import question_of
from riata.errors import LimitReached
from riata.options import Options
from riata.runtime.deadline import Deadline
from riata.system.terms import INPUT, NEXT
from riata.system.transition_system import System, Trace

Solver = Callable[[System, Sequence[int], Deadline], Unrolling]
DEFAULT_BOUND = 30
_HEAD_START_SECONDS = 0.5
"""For the step case, so that an easy problem gets the same trace every time."""
_TRIGGER_DEPTH = 4
_TRIGGER_SECONDS = 1.0


def search(solver: Solver, problem: SystemProblem, options: Options, deadline: Deadline) -> Outcome:
    question, shown = question_of(problem), problem.system
    bound = DEFAULT_BOUND if options.bound is None else options.bound
    proofs = _induction(solver, *question.invariant, deadline, bound) if question.invariant else repeat(None)
    lassos = (
        _lassos(solver, question.product, question.settled, deadline) if question.product else repeat(None)
    )
    for depth in range(bound + 1):
        deadline.report(f"searching at depth {depth} of {bound}")
        if (proof := next(proofs)) and proof.holds:
            return replace(proof, warnings=_warnings(solver, problem, deadline.within(_TRIGGER_SECONDS)))
        if found := next(lassos) if question.product else proof:
            steps, loop, _ = found.evidence
            return replace(found, evidence=Trace([step[: len(shown.variables)] for step in steps], loop))
        proofs = repeat(None) if proof else proofs
    further = "raise --bound, or use --engine bdd" if shown.is_finite else "raise --bound"
    return Outcome(None, reason=f"no counterexample and no proof up to the bound of {bound} steps; {further}")


def _induction(
    solver: Solver, system: System, invariant: int, deadline: Deadline, bound: int = 0
) -> Iterator[Outcome | None]:
    """The step case is often far harder, so up to `bound` the base case runs ahead for half of the time."""
    base, step = solver(system, [invariant], deadline), solver(system, [invariant], deadline)
    ahead = int(bool(system.terms[invariant].uses & (INPUT | NEXT)))
    checked, owed = 0, -_HEAD_START_SECONDS
    for depth in count():
        started = deadline.elapsed
        while checked <= depth or (checked <= bound and deadline.elapsed - started < owed):
            _grow(base, checked + ahead)
            base.require(system.initial if checked == 0 else (), 0)
            if base.solve([base.negated(base.at(invariant, checked))]):
                yield Outcome(False, _finite_trace(base), stage=f"depth {base.depth}")
                return
            base.require([invariant], checked)
            checked += 1
        halfway = deadline.elapsed
        _grow(step, depth + ahead)
        if not _has_simple_path(step, invariant, depth):
            yield Outcome(True, stage=f"{depth}-induction")
            return
        step.require([invariant], depth)
        owed += (deadline.elapsed - halfway) - (halfway - started)
        yield None


def _grow(unrolling: Unrolling, depth: int) -> None:
    while unrolling.depth < depth:
        unrolling.grow()


def _has_simple_path(step: Unrolling, invariant: int, depth: int) -> bool:
    """Whether distinct states can keep the invariant up to `depth` and break it there."""
    while step.solve([step.negated(step.at(invariant, depth))]):
        first_times: dict[tuple[object, ...], int] = {}
        states = [tuple(map(step.values(time).__getitem__, step.state)) for time in range(depth + 1)]
        repeats = [
            (first, t) for t, state in enumerate(states) if (first := first_times.setdefault(state, t)) < t
        ]
        if not repeats:
            return True
        for times in repeats:
            step.require_different(*times)
    return False


def _lassos(
    solver: Solver, product: System, settled: int | None, deadline: Deadline
) -> Iterator[Outcome | None]:
    unrolling = solver(product, [] if settled is None else [settled], deadline)
    unrolling.grow()
    unrolling.require(product.initial, 0)
    negated, never = unrolling.negated, unrolling.fresh()
    unrolling.add_clause([negated(never)])
    in_loop, met = never, [never] * len(product.justice)
    yield None
    for time in count():
        unrolling.grow()
        was_in_loop, in_loop = in_loop, unrolling.fresh()
        unrolling.add_clause([negated(in_loop), was_in_loop, unrolling.same_state(time, SPARE)])
        for place, constraint in enumerate(product.justice):
            was_met, met[place] = met[place], unrolling.fresh()
            for now in (in_loop, unrolling.at(constraint, time)):
                unrolling.add_clause([negated(met[place]), was_met, now])
        if unrolling.solve([in_loop, *met, unrolling.same_state(time + 1, SPARE)]):
            yield Outcome(False, _lasso_trace(unrolling), stage=f"depth {time + 1}")
        elif settled is not None and unrolling.solve([unrolling.at(settled, time + 1)]):
            yield Outcome(False, _finite_trace(unrolling), stage=f"depth {time + 1}")
        else:
            yield None


def _finite_trace(unrolling: Unrolling) -> Trace:
    steps = [unrolling.values(time) for time in range(unrolling.depth + 1)]
    return unrolling.system.cut(Trace(steps), len(steps))


def _lasso_trace(unrolling: Unrolling) -> Trace:
    """The loop goes back to the first copy of the last state, so it holds all that the solver's loop did."""
    steps = [unrolling.values(time) for time in range(unrolling.depth + 1)]
    states = [[values[number] for number in unrolling.state] for values in steps]
    return Trace(steps[:-1], states.index(states[-1]))


def _warnings(solver: Solver, problem: SystemProblem, deadline: Deadline) -> list[str]:
    """The verdict is already known, so these get only a short time."""
    system, found = problem.system, list[str]()
    with suppress(LimitReached):
        start = solver(system, [], deadline)
        start.grow()
        start.require(system.initial, 0)
        if not start.solve([]):
            return [NO_INITIAL_STATE]
        for text, trigger in problem.triggers:
            proofs = islice(
                _induction(solver, system, system.terms.negation(trigger), deadline), _TRIGGER_DEPTH
            )
            if (proof := next(filter(None, proofs), None)) and proof.holds:
                found.append(idle_trigger(text))
    return found
