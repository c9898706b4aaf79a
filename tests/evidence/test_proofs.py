import random
from collections import Counter

import pytest

from riata.circuits.builder import Builder
from riata.circuits.evidence import Clauses, Proof
from riata.errors import InternalError, LimitReached
from riata.evidence.proofs import base_holds, check_proof, step_holds
from riata.runtime.deadline import Deadline
from tests.evidence.circuits import Steps, random_aig, random_clauses


def shift_register(length, reset=0):
    builder, source = Builder(), 0
    for _ in range(length):
        latch = builder.latch(reset)
        builder.next[latch], source = source, latch
    return builder.finish(bad=[source])


def test_the_check_agrees_with_enumeration():
    rng, answers = random.Random(1), Counter()
    for _ in range(600):
        steps = Steps(random_aig(rng))
        proof = Proof(steps.aig, Clauses.of(random_clauses(rng, steps)), rng.choice([1, 1, 2, 3]))
        answer = base_holds(proof, Deadline()), step_holds(proof, Deadline())
        assert all(answer) == steps.is_valid(proof)
        answers[answer] += 1
    assert len(answers) == 4
    assert min(answers.values()) > 10


def test_a_shift_register_needs_its_length_as_the_depth():
    aig = shift_register(100)
    assert step_holds(Proof(aig, Clauses.of(), 100), Deadline())
    assert not step_holds(Proof(aig, Clauses.of(), 99), Deadline())


@pytest.mark.provokes_fault
@pytest.mark.parametrize(
    ("reset", "clauses", "depth", "message"),
    [
        (None, [[3]], 1, "base case"),
        (0, [[]], 1, "base case"),
        (0, [], 1, "inductive step"),
        (0, [[3]], 0, "malformed"),
        (0, [[-1]], 1, "malformed"),
        (0, [[6]], 1, "malformed"),
    ],
)
def test_a_wrong_proof_is_a_fault(reset, clauses, depth, message):
    check_proof(Proof(shift_register(2), Clauses.of([[3]])), Deadline())
    with pytest.raises(InternalError, match=message):
        check_proof(Proof(shift_register(2, reset), Clauses.of(clauses), depth), Deadline())


def test_the_check_keeps_to_its_deadline():
    with pytest.raises(LimitReached):
        check_proof(Proof(shift_register(2), Clauses.of()), Deadline(0))
