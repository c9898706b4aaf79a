"""`ic3` for a justice property, by two reductions to safety that take turns.

k-liveness gives most proofs sooner, but cannot refute. Liveness-to-safety does both, and doubles the latches.
A proof is about the derived circuit.
"""

from __future__ import annotations

from contextlib import suppress

from riata.circuits.aig import Aig
from riata.circuits.evidence import Proof, Stimulus
from riata.engines.circuits.ic3 import Ic3
from riata.engines.circuits.k_liveness import counting_rounds
from riata.engines.circuits.liveness_to_safety import LoopMonitor
from riata.engines.circuits.reduction import Reduction, cone, reduce
from riata.engines.circuits.stabilising import stabilising_constraints
from riata.engines.protocol import CircuitProblem, Outcome
from riata.errors import LimitReached
from riata.options import Options
from riata.runtime.deadline import Deadline

_FIRST_ROUNDS, _ROUNDS_GROWTH = 32, 4
_STABILISING_SECONDS = 1.0
_K_LIVENESS_SLICE, _TO_SAFETY_SLICE = 0.3, 0.1
"""In seconds."""


def decide(problem: CircuitProblem, options: Options, deadline: Deadline) -> Outcome:
    influence = cone(problem.aig)
    counting, looping = KLiveness(influence.aig), LivenessToSafety(influence)
    outcome = None
    while outcome is None:
        outcome = counting.advance(deadline, _K_LIVENESS_SLICE) or looping.advance(deadline, _TO_SAFETY_SLICE)
    return outcome


class _Safety:
    """IC3 on a derived circuit, after its reductions. It goes on where its last time slice ended."""

    def __init__(self, aig: Aig, deadline: Deadline) -> None:
        self._reduction = reduce(aig, deadline)
        self._ic3 = Ic3(self._reduction.aig)

    def solve(self, number: int, deadline: Deadline, time_slice: Deadline) -> Stimulus | Proof | None:
        reduced = self._reduction.aig
        deadline.check()
        with suppress(LimitReached):
            found = self._ic3.solve(bad := int(reduced.bad[number]), time_slice)
            if isinstance(found, Stimulus):
                return self._reduction.stimulus(found)
            return self._reduction.proof(Proof(reduced.with_bad(bad), found))
        return None


class KLiveness:
    def __init__(self, aig: Aig) -> None:
        self._aig, self._rounds, self._most = aig, 0, _FIRST_ROUNDS
        self._safety: _Safety | None = None

    def advance(self, deadline: Deadline, seconds: float) -> Outcome | None:
        if self._safety is None:
            limit = deadline.within(_STABILISING_SECONDS * self._most / _FIRST_ROUNDS)
            stabilised = stabilising_constraints(self._aig, limit)
            self._safety = _Safety(counting_rounds(self._aig, stabilised, self._most), deadline)
        time_slice = deadline.within(seconds)
        while found := self._safety.solve(self._rounds, deadline, time_slice):
            if isinstance(found, Proof):
                return Outcome(True, stage=f"{self._rounds}-liveness", proof=found)
            self._rounds += 1
            if self._rounds > self._most:
                self._most, self._safety = self._most * _ROUNDS_GROWTH, None
                break
        return None


class LivenessToSafety:
    def __init__(self, influence: Reduction) -> None:
        self._influence, self._loops = influence, LoopMonitor(influence.aig, guesses_state=False)
        self._safety: _Safety | None = None

    def advance(self, deadline: Deadline, seconds: float) -> Outcome | None:
        self._safety = self._safety or _Safety(self._loops.aig, deadline)
        found = self._safety.solve(0, deadline, deadline.within(seconds))
        if isinstance(found, Stimulus):
            return Outcome(
                False, self._influence.stimulus(self._loops.lasso(found)), stage="liveness to safety"
            )
        return found and Outcome(True, stage="liveness to safety", proof=found)
