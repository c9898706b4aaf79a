"""Incremental bounded model checking and k-induction. These tasks run in the worker process.

Lassos use the linear encoding of Biere, Heljanko, Junttila, Latvala and Schuppan (2006). Induction adds
simple-path constraints only when a solution repeats a state (Eén and Sörensson 2003). Each method is a
generator that yields None for each depth at which it found nothing.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import count, islice, repeat
from typing import NamedTuple

from riata.engines.bounded.unrolling import SPARE, Unrolling
from riata.engines.symbolic.findings import NO_INITIAL_STATE, Finding, idle_trigger
from riata.errors import LimitReached
from riata.frontends.smv.session import Session
from riata.system.terms import INPUT, NEXT
from riata.system.transition_system import System, Trace

Solver = Callable[[Session, System, Sequence[int]], Unrolling]
_TRIGGER_DEPTH = 4
_TRIGGER_SECONDS = 1.0


class Question(NamedTuple):
    invariant: tuple[System, int] | None
    """If this term is an invariant of this system, the specification holds."""
    product: System | None = None
    """Its fair lassos are the violations. Without it, any path that breaks the invariant is one."""
    settled: int | None = None
    """A path of the product that gets here is a violation too, as it is known to go on fairly."""
    idle_triggers: Sequence[tuple[str, int]] = ()
    """Each trigger's text, and its negation."""


def decide(session: Session, solver: Solver, question: Question, bound: int) -> Finding:
    proofs = _induction(session, solver, *question.invariant) if question.invariant else repeat(None)
    lassos = (
        _lassos(session, solver, question.product, question.settled) if question.product else repeat(None)
    )
    for depth in range(bound + 1):
        session.deadline.report(f"searching at depth {depth} of {bound}")
        if (proof := next(proofs)) and proof.holds:
            return proof._replace(warnings=_warnings(session, solver, question))
        if found := next(lassos) if question.product else proof:
            return found
        proofs = repeat(None) if proof else proofs
    further = "raise --bound" if not session.system.is_finite else "raise --bound, or use --engine bdd"
    return Finding(None, reason=f"no counterexample and no proof up to the bound of {bound} steps; {further}")


def _induction(session: Session, solver: Solver, system: System, invariant: int) -> Iterator[Finding | None]:
    base, step = solver(session, system, [invariant]), solver(session, system, [invariant])
    ahead = int(bool(session.terms[invariant].uses & (INPUT | NEXT)))
    for depth in count():
        for unrolling in (base, step):
            while unrolling.depth < depth + ahead:
                unrolling.grow()
        base.require(system.initial if depth == 0 else (), 0)
        if base.solve([base.negated(base.at(invariant, depth))]):
            yield Finding(False, _finite_trace(base), f"depth {base.depth}")
        elif not _has_simple_path(step, invariant, depth):
            yield Finding(True, stage=f"{depth}-induction")
        else:
            for unrolling in (base, step):
                unrolling.require([invariant], depth)
            yield None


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
    session: Session, solver: Solver, product: System, settled: int | None
) -> Iterator[Finding | None]:
    unrolling = solver(session, product, [] if settled is None else [settled])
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
            yield Finding(False, _lasso_trace(unrolling), f"depth {time + 1}")
        elif settled is not None and unrolling.solve([unrolling.at(settled, time + 1)]):
            yield Finding(False, _finite_trace(unrolling), f"depth {time + 1}")
        else:
            yield None


def _finite_trace(unrolling: Unrolling) -> Trace:
    variables = unrolling.session.system.variables
    steps = [unrolling.values(time)[: len(variables)] for time in range(unrolling.depth + 1)]
    steps[-1] = [
        None if variable.is_input else value for variable, value in zip(variables, steps[-1], strict=True)
    ]
    return Trace(steps)


def _lasso_trace(unrolling: Unrolling) -> Trace:
    """The loop goes back to the first copy of the last state, so it holds all that the solver's loop did."""
    steps = [unrolling.values(time) for time in range(unrolling.depth + 1)]
    states = [[values[number] for number in unrolling.state] for values in steps]
    shown = len(unrolling.session.system.variables)
    return Trace([values[:shown] for values in steps[:-1]], states.index(states[-1]))


def _warnings(session: Session, solver: Solver, question: Question) -> list[str]:
    """The verdict is already known, so these get only a short time."""
    found: list[str] = []
    session.deadline = session.deadline.within(_TRIGGER_SECONDS)
    with suppress(LimitReached):
        start = solver(session, session.system, [])
        start.grow()
        start.require(session.system.initial, 0)
        if not start.solve([]):
            return [NO_INITIAL_STATE]
        for text, negation in question.idle_triggers:
            proofs = islice(_induction(session, solver, session.system, negation), _TRIGGER_DEPTH)
            if (proof := next(filter(None, proofs), None)) and proof.holds:
                found.append(idle_trigger(text))
    return found
