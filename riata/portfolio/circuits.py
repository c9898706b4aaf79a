"""The portfolio for circuits: IC3 behind the reductions, with simulation and bounded search beside it."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING, NamedTuple

from riata.engines.protocol import CircuitProblem, Outcome
from riata.errors import LimitReached
from riata.options import Options
from riata.portfolio import circuit_workers
from riata.portfolio.execution import Execution
from riata.portfolio.schedules import Advised, Adviser, InTurn, Run, Schedule, SideBySide
from riata.registry import find_engine
from riata.runtime.deadline import Deadline

if TYPE_CHECKING:
    from riata.engines.circuits.reduction import Reduction

_WATCH_SECONDS = 0.05


class _Method(NamedTuple):
    engine: str
    worker: str
    """Methods that follow one another share a process, which has loaded their libraries."""
    is_reduced: bool = False
    """Otherwise it starts at once, on the cone of influence."""


_METHODS = {
    "ic3 on the cone": _Method("ic3", "ic3 on circuits"),
    "first simulation": _Method("simulation", "ic3 on circuits"),
    "ic3": _Method("ic3", "ic3 on circuits", is_reduced=True),
    "walk": _Method("walk", "ic3 on circuits"),
    "ic3 with CTGs": _Method("ic3 with CTGs", "ic3 with CTGs", is_reduced=True),
    "induction": _Method("induction", "bmc on circuits"),
    "reduced bmc": _Method("bmc", "bmc on circuits", is_reduced=True),
}
_BEFORE_REDUCING_SECONDS = 0.25
"""For IC3, and again for simulation. Most easy problems end there, with a proof that is quick to check."""
_BOUNDED_SEARCHES = InTurn([Run("bmc", 1.0), Run("induction", 1.5), Run("reduced bmc")])
_SECOND_STRATEGY = Run("ic3 with CTGs", weight=0.4, delay=4.0)
_LONG_SIMULATION = Run("simulation", 600.0, weight=0.1, delay=10.0)
_DEEP_PROOF_PATIENCE = 6.0
"""Seconds. Other checkers can take minutes on a certificate by k-induction, so IC3 gets time to give one."""
_HEAD_START_SECONDS = 0.05
"""For bounded search, so that an easy problem gets a shortest trace."""


def solve(
    problem: CircuitProblem, name: str, options: Options, deadline: Deadline, adviser: Adviser | None = None
) -> Outcome:
    """With the engine of this name, or for `exact` with the schedule. A proof in the outcome is checked."""
    plan = schedule(problem, options) if name == "exact" else _alone(name, problem)
    plan = Advised(plan, adviser) if adviser else plan
    return Execution(_Runner(problem, options, deadline).run).run(plan, deadline)


def schedule(problem: CircuitProblem, options: Options) -> Schedule:
    """IC3 is the first member, so that the clock stands still while its kernels are compiled."""
    if problem.logic == "justice":
        return SideBySide([Run("ic3", delay=_HEAD_START_SECONDS), Run("bmc")])
    before_reducing = [
        Run("ic3 on the cone", _HEAD_START_SECONDS + _BEFORE_REDUCING_SECONDS, delay=_HEAD_START_SECONDS),
        Run("first simulation", _BEFORE_REDUCING_SECONDS),
    ]
    members: list[Schedule] = [
        InTurn([*before_reducing, Run("ic3")]),
        _BOUNDED_SEARCHES,
        _SECOND_STRATEGY,
        Run("simulation") if options.device == "cuda" else _LONG_SIMULATION,
    ]
    return SideBySide(members, _DEEP_PROOF_PATIENCE * options.certify, _is_deep_proof)


def _is_deep_proof(outcome: Outcome) -> bool:
    return outcome.proof is not None and outcome.proof.depth > 1


def _alone(name: str, problem: CircuitProblem) -> Schedule:
    if (name, problem.logic) == ("ic3", "bad"):
        return InTurn([Run("ic3 on the cone", _BEFORE_REDUCING_SECONDS), Run("ic3")])
    return Run(name)


class _Runner:
    """The methods on one problem, which is reduced once for all of them."""

    def __init__(self, problem: CircuitProblem, options: Options, deadline: Deadline) -> None:
        self._problem, self._options, self._deadline = problem, options, deadline
        self._reduction: Reduction | None = None
        self._reducing = threading.Lock()

    def run(self, name: str, deadline: Deadline) -> Outcome:
        problem, method = self._problem, _METHODS.get(name, _Method(name, f"{name} on circuits"))
        if not (engine := find_engine(method.engine, "circuit", problem.logic)):
            raise LimitReached(f"{method.engine} does not take a circuit's {problem.logic} property")
        # Liveness engines add a monitor first, and reduce what that makes.
        reduction = (
            self._reduced(method.worker, deadline) if method.is_reduced and problem.logic == "bad" else None
        )
        aig, options = problem.aig, self._options
        outcome = circuit_workers.run_engine(method.worker, engine, aig, reduction, options, deadline)
        if outcome.holds:  # the check may outlast the method's own time slice
            limit = deadline.renewed(self._deadline.remaining)
            circuit_workers.check_proof(method.worker, aig, outcome.proof, options, limit)
        return outcome

    def _reduced(self, worker: str, deadline: Deadline) -> Reduction:
        while not self._reducing.acquire(timeout=_WATCH_SECONDS):
            deadline.check()
        try:
            if self._reduction is None:
                self._reduction = circuit_workers.reduce(worker, self._problem.aig, self._options, deadline)
            return self._reduction
        finally:
            self._reducing.release()
