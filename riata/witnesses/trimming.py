"""Leaves out of a proof what it does not need, since other checkers take time by a certificate's size.

The reductions state every equivalence of gates that they find, and many are of no use to the induction.
"""

from __future__ import annotations

from contextlib import suppress
from itertools import product

from riata.circuits.aig import FALSE, TRUE
from riata.circuits.evidence import Clauses, Proof
from riata.errors import LimitReached
from riata.evidence.proofs import split_equivalences, step_holds
from riata.evidence.prover import Frame, Prover
from riata.runtime.deadline import Deadline

_TRIAL_SECONDS = 2.0


def trimmed(proof: Proof, deadline: Deadline) -> Proof:
    """With the least depth that will do, and if possible with no equivalence of a gate."""
    first_gate = 2 * proof.aig.first_gate
    if proof.depth == 1 and not (proof.clauses.literals >= first_gate).any():
        return proof
    pairs, others = split_equivalences(proof.clauses)
    pairs = _not_by_structure(proof, pairs, deadline)
    whole, trial = _proof(proof, pairs, others), deadline.within(_TRIAL_SECONDS)
    over_latches = _proof(proof, [pair for pair in pairs if pair[0] < first_gate], others)
    with suppress(LimitReached):
        for depth, candidate in product(range(1, proof.depth + 1), (over_latches, whole)):
            if step_holds(candidate._replace(depth=depth), trial):
                return candidate._replace(depth=depth)
    return whole


def _not_by_structure(
    proof: Proof, pairs: list[tuple[int, int]], deadline: Deadline
) -> list[tuple[int, int]]:
    """The pairs that are not the same gate once earlier pairs are merged."""
    needed = []
    with Prover(deadline) as prover:
        frame = Frame(prover, proof.aig)
        for later, earlier in pairs:
            if frame[later] != frame[earlier]:
                needed.append((later, earlier))
                frame[later] = frame[earlier]
    return needed


def _proof(proof: Proof, pairs: list[tuple[int, int]], others: list[list[int]]) -> Proof:
    clauses = ([later ^ sign, earlier ^ sign ^ 1] for later, earlier in pairs for sign in (0, 1))
    stated = [clause[:1] if clause[1] == FALSE else clause for clause in clauses if clause[1] != TRUE]
    return proof._replace(clauses=Clauses.of(stated + others))
