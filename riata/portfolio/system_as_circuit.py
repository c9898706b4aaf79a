"""A system's linear property for the engines that take circuits.

Conjuncts are decided one by one, as each has a smaller tableau than all together. A question of safety goes
first where there is one: only if a finite path leaves the answer open is a fair cycle looked for.
"""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from riata.encodings.aig import Encoding, encode
from riata.engines import notices
from riata.engines.protocol import CircuitProblem, Outcome, SystemProblem
from riata.engines.questions import Question, never, question_of
from riata.errors import LimitReached
from riata.logic.conjuncts import conjuncts
from riata.logic.formula import Formula, FormulaBuilder, Op
from riata.logic.fragments import invariant_of, is_linear
from riata.logic.unrolling import unroll_bounds
from riata.options import Options
from riata.portfolio import circuits
from riata.portfolio.execution import Execution
from riata.portfolio.schedules import Run
from riata.portfolio.whole_circuit import WholeCircuit
from riata.portfolio.workers import call
from riata.runtime.deadline import Deadline
from riata.system.cone import Cone, Extract
from riata.system.definitions import is_total
from riata.system.propositions import atom_terms, with_atom_terms
from riata.system.terms import TRUE
from riata.system.transition_system import Trace

_MOST_PARTS = 8
_FIRST_SLICE_SECONDS, _GROWTH = 4.0, 2


class _Goal(NamedTuple):
    encoding: Encoding
    is_exact: bool
    """Otherwise it can only prove the property."""


def solve(problem: SystemProblem, cone: Cone, name: str, options: Options, deadline: Deadline) -> Outcome:
    """A trace has values for the cone's variables only."""
    if not is_linear(problem.formula, problem.logic):
        raise LimitReached(notices.NOT_LINEAR)
    waiting, seconds, weakest = deque(_parts(problem)), _FIRST_SLICE_SECONDS, Outcome(True)
    while waiting:  # in time slices, so that a hard part does not hide the violation of an easy one
        part = replace(problem, formula=waiting.popleft(), triggers=(), hints=())
        execution = Execution(partial(_decide, part, cone, options))
        outcome = execution.run(Run(name, seconds if waiting else math.inf), deadline)
        if outcome.holds is False:
            return outcome
        if outcome.holds is None and execution.attempts[0].timed_out:
            deadline.check()
            waiting.append(part.formula)
            seconds *= _GROWTH
        elif weakest.holds:
            weakest = outcome
    return weakest


def solve_whole(problem: SystemProblem, name: str, options: Options, deadline: Deadline) -> Outcome:
    """On the circuit that `convert` writes for this property, which the proof is then about."""
    if is_linear(problem.formula, problem.logic):
        circuit = WholeCircuit(problem.system)
        if (question := circuit.question(problem.formula, problem.logic)).is_safety:
            return _run(circuit.encode([question]), len(problem.system.variables), name, options, deadline)
    raise LimitReached(notices.NO_CERTIFICATE)


def vacuity_warnings(
    problem: SystemProblem, cone: Cone, options: Options, deadline: Deadline
) -> Iterator[str]:
    """For a property that holds. Each is proved, so they end where the time does."""

    def is_never(term: int, logic: str) -> bool:
        asked = replace(problem, formula=never(term, logic), logic=logic)
        if (outcome := solve(asked, cone, "ic3", options, deadline)).holds is None:
            raise LimitReached(outcome.reason)
        return outcome.holds

    may_be_unfair = problem.logic != "INVAR" and (problem.system.fairness or not is_total(problem.system))
    if is_never(TRUE, "INVAR"):
        yield notices.NO_INITIAL_STATE
    elif may_be_unfair and is_never(TRUE, problem.logic):
        yield notices.NO_FAIR_PATH
    else:
        yield from (notices.idle_trigger(text) for text, term in problem.triggers if is_never(term, "INVAR"))


def _parts(problem: SystemProblem) -> list[Formula]:
    """The invariants among the conjuncts stay together, since they help to prove each other."""
    parts = [problem.formula] if problem.logic == "INVAR" else conjuncts(unroll_bounds(problem.formula))
    others = [part for part in parts if invariant_of(part) is None]
    if not others or len(parts) == 1 or not all(is_linear(part, problem.logic) for part in parts):
        return [problem.formula]
    groups = [[part for part in parts if invariant_of(part) is not None]]
    groups += [others[first::_MOST_PARTS] for first in range(_MOST_PARTS)]
    builder = FormulaBuilder()
    return [builder.build(builder.join(Op.AND, map(builder.include, group))) for group in groups if group]


def _decide(problem: SystemProblem, cone: Cone, options: Options, name: str, deadline: Deadline) -> Outcome:
    for wants_cycle in (False, True):
        deadline.report("making a circuit of the model")
        if problem.is_hardware:  # no other engine runs yet, and a worker would take longer to start
            extract = Extract(problem.system.terms, problem.system.variables, cone)
            formula = with_atom_terms(problem.formula, extract.include(atom_terms(problem.formula)))
            goal = _goal(
                SystemProblem(extract.system, formula, problem.logic), options, deadline, wants_cycle
            )
        else:
            goal = call("ic3", f"{__name__}:_goal", problem, cone, options, deadline, wants_cycle)
        outcome = _run(goal.encoding, len(cone.variables), name, options, deadline)
        if outcome.holds is not False or goal.is_exact:
            break
    return replace(outcome, proof=None)


def _goal(problem: SystemProblem, options: Options, deadline: Deadline, wants_cycle: bool) -> _Goal:
    question = question_of(problem, few_monitors=True)
    wants_cycle = wants_cycle or question.invariant is None
    return _Goal(encoded(question, wants_cycle), wants_cycle or question.is_safety)


def encoded(
    question: Question, wants_cycle: bool, watched: Sequence[int] = (), options: Options | None = None
) -> Encoding:
    """With a justice property for the question's product, or else a bad state for its invariant."""
    if wants_cycle:
        assert question.product is not None
        product = question.product
        return encode(
            replace(product, justice=[]), justice=[product.justice], watched=watched, options=options
        )
    assert question.invariant is not None
    system, invariant = question.invariant
    return encode(system, [system.terms.negation(invariant)], watched=watched, options=options)


def _run(encoding: Encoding, shown: int, name: str, options: Options, deadline: Deadline) -> Outcome:
    """A trace has values for the first `shown` variables."""
    outcome = circuits.solve(CircuitProblem(encoding.aig), name, options, deadline)
    if outcome.evidence is None:
        return outcome
    with deadline.renewed(max(deadline.remaining, 1.0)).enforced():
        steps, loop, _ = encoding.trace(outcome.evidence)
    return replace(outcome, evidence=Trace([step[:shown] for step in steps], loop))
