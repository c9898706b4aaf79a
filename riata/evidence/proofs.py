"""Checks a `Proof` by induction, with a SAT solver that the search for it did not use.

Clauses that state a constant or an equivalence go first, in the order of the nodes. Once one is assumed or
proved at a step, the later node takes the earlier one's value there, as in SAT sweeping (Kuehlmann 2004).
Nothing is substituted before it is known, so every value is that of the circuit as given.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from riata.circuits.aig import FALSE, TRUE, Aig
from riata.circuits.evidence import Clauses, Proof
from riata.errors import InternalError
from riata.evidence.prover import TOP, Frame, Prover, equal
from riata.runtime.deadline import Deadline


def check_proof(proof: Proof, deadline: Deadline) -> None:
    """Raises `InternalError` unless the proof is valid, and `LimitReached` if the time is up first."""
    literals = proof.clauses.literals
    in_range = ((literals >= 0) & (literals < 2 * proof.aig.nodes)).all()
    if proof.depth < 1 or len(proof.aig.bad) != 1 or not in_range:
        raise InternalError("a proof is malformed")
    if not base_holds(proof, deadline):
        raise InternalError("the base case of a proof fails")
    if not step_holds(proof, deadline):
        raise InternalError("the inductive step of a proof fails")


def base_holds(proof: Proof, deadline: Deadline) -> bool:
    """Whether the first `depth` steps of every path are good."""
    good = _Good(proof)
    with Prover(deadline) as prover:
        frame = _reset_frame(prover, proof.aig)
        for step in range(proof.depth):
            frame = frame.successor() if step else frame
            if not good.at(frame, prover.prove):
                return False
    return True


def step_holds(proof: Proof, deadline: Deadline) -> bool:
    """Whether the step after any `depth` good ones is good."""
    good = _Good(proof)
    with Prover(deadline) as prover:
        frame = Frame(prover, proof.aig)
        for _ in range(proof.depth):
            good.at(frame, prover.assume)
            frame = frame.successor()
        return good.at(frame, prover.prove)


def _reset_frame(prover: Prover, aig: Aig) -> Frame:
    frame = Frame(prover, aig)
    resets = list(zip(aig.latch_literals.tolist(), aig.reset.tolist(), strict=True))
    for latch, reset in resets:
        if reset in (FALSE, TRUE):
            frame[latch] = frame[reset]
    for latch, reset in resets:
        if reset not in (FALSE, TRUE, latch):
            prover.assume(equal(frame[latch], frame[reset]))
    return frame


def split_equivalences(clauses: Clauses) -> tuple[list[tuple[int, int]], list[list[int]]]:
    """Pairs of equal literals, the later one first and in its order, and the other clauses."""
    listed, pairs, others = list(clauses), set[tuple[int, int]](), []
    binary = {(max(clause), min(clause)) for clause in listed if len(clause) == 2}
    for clause in listed:
        if len(clause) == 1:
            pairs.add((clause[0], TRUE))
        elif len(clause) == 2 and (max(clause) ^ 1, min(clause) ^ 1) in binary:
            later = max(clause)
            pairs.add((later & ~1, min(clause) ^ 1 ^ (later & 1)))
        else:
            others.append(clause)
    return sorted(pairs), others


class _Good:
    """What makes a step good."""

    def __init__(self, proof: Proof) -> None:
        self._constraints = proof.aig.constraints.tolist()
        self._pairs, self._clauses = split_equivalences(proof.clauses)
        self._clauses.append([int(proof.aig.bad[0]) ^ 1])

    def at(self, frame: Frame, state: Callable[[Iterable[Sequence[int]]], bool]) -> bool:
        """Assume the constraints at the step, and then assume or prove that it is good."""
        frame.prover.assume([frame[constraint]] for constraint in self._constraints)
        for later, earlier in self._pairs:
            if not state(equal(frame[later], frame[earlier])):
                return False
            frame[later] = frame[earlier]
        return state([frame[literal] for literal in clause] or [-TOP] for clause in self._clauses)
