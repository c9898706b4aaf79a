"""Correspondence finds just the equalities that are inductive together, and gives up soundly."""

import itertools
import threading

import numpy as np
import pytest

from riata.circuits.aig import FALSE, TRUE
from riata.circuits.builder import Builder
from riata.circuits.evidence import Clauses, Proof
from riata.engines.circuits.reduction import cone, merging, reduce
from riata.evidence.proofs import check_proof
from riata.kernels.aigs.correspondence import Correspondence
from riata.kernels.aigs.layout import Circuit
from riata.runtime.deadline import Deadline
from tests.circuits.random_circuits import evaluate, random_circuit


def _largest_inductive_classes(aig, depth):
    """By brute force: for each node, the first literal that it equals."""
    states, inputs = (list(itertools.product((0, 1), repeat=n)) for n in (aig.latches, aig.inputs))
    steps = {state: {evaluate(aig, state, each) for each in inputs} for state in states}

    def classes(some):
        columns = list(zip(*some, strict=True))
        return [columns.index(column) for column in columns[::2]]

    def after(some):
        legal = (step for step in some if all(step[literal] for literal in aig.constraints))
        return {later for step in legal for later in steps[tuple(step[literal] for literal in aig.next)]}

    every = set().union(*steps.values())
    seen = early = {
        s for s in every if all(s[a] == s[b] for a, b in zip(aig.latch_literals, aig.reset, strict=True))
    }
    for _ in range(depth - 1):
        seen = seen | (early := after(early))
    while True:
        found, late = classes(seen), every
        for _ in range(depth):
            late = after(step for step in late if list(step[::2]) == [step[literal] for literal in found])
        if classes(seen := seen | late) == found:
            return found


def _proves_itself(aig):
    reduction = reduce(aig, Deadline())
    if reduction.aig.bad[0] == FALSE:
        check_proof(reduction.proof(Proof(reduction.aig, Clauses.of())), Deadline())
    return reduction.aig.bad[0] == FALSE


def _counter(builder, bits, enable, flipped=0):
    counter = [builder.latch(flipped) ^ flipped for _ in range(bits)]
    for bit in counter:
        builder.next[bit ^ flipped] = builder.same(bit, enable) ^ 1 ^ flipped
        enable = builder.both(bit, enable)
    return counter


def _delayed(builder, literal, steps):
    for _ in range(steps):
        latch = builder.latch()
        builder.next[latch], literal = literal, latch
    return literal


def _two_counters():
    builder = Builder()
    enable = builder.input()
    counters = (_counter(builder, 24, enable, flipped) for flipped in (0, 1))
    return builder.finish(bad=[builder.all(map(builder.same, *counters)) ^ 1])


@pytest.mark.parametrize("depth", [1, 2])
def test_the_classes_are_those_of_brute_force(depth, monkeypatch):
    monkeypatch.setattr("riata.kernels.aigs.classes._MOST_STEPS", 1)  # leaves the work to the solver
    for seed in range(200):
        aig = random_circuit(seed, twins=seed % 2 == 0)
        circuit = Circuit.of(aig.inputs, aig.next, aig.reset, aig.gates, aig.constraints, FALSE)
        found = Correspondence(circuit, aig.nodes, 10**9, np.zeros(1, np.int32)).representatives(depth)
        assert found.tolist() == _largest_inductive_classes(aig, depth), seed


def test_opposite_counters_are_merged_though_simulation_never_sets_their_high_bits():
    assert _proves_itself(_two_counters())


@pytest.mark.parametrize("in_first_step", [False, True])
def test_a_rare_event_is_not_taken_for_a_constant(in_first_step):
    builder = Builder()
    first = builder.latch(TRUE)
    builder.next[first] = FALSE
    key = builder.all(builder.input() ^ (k % 3 == 0) for k in range(60))
    assert not _proves_itself(builder.finish(bad=[builder.both(key, first ^ (not in_first_step))]))


def test_a_constraint_makes_latches_equal_and_is_kept():
    builder = Builder()
    left, right, first, second = builder.input(), builder.input(), builder.latch(), builder.latch()
    builder.next[first], builder.next[second] = left, right
    aig = builder.finish(bad=[builder.same(first, second) ^ 1], constraints=[builder.same(left, right)])
    assert _proves_itself(aig) and len(reduce(aig, Deadline()).aig.constraints) == 1


def test_retimed_logic_needs_a_deeper_induction():
    builder = Builder()
    left, right = builder.input(), builder.input()
    early = _delayed(builder, builder.both(left, right), 2)
    late = builder.both(_delayed(builder, left, 2), _delayed(builder, right, 2))
    aig = builder.finish(bad=[builder.same(early, late) ^ 1])
    assert _proves_itself(aig) and reduce(aig, Deadline()).depth == 2


def test_a_stage_that_runs_out_of_work_changes_nothing(monkeypatch):
    for name in ("_LATCH_WORK", "_SIGNAL_WORK", "_DEEPER_WORK"):
        monkeypatch.setattr(merging, name, 1)
    assert reduce(_two_counters(), Deadline()).aig.latches == 48


@pytest.mark.parametrize(("work", "latches"), [(10**6, 0), (60, 9)])
def test_ternary_simulation_alone_finds_constants_if_it_settles(monkeypatch, work, latches):
    monkeypatch.setattr(Correspondence, "representatives", lambda *_: None)
    monkeypatch.setattr(merging, "_TERNARY_WORK", work)
    builder = Builder()
    stuck, moving = builder.latch(TRUE), builder.input()
    builder.next[stuck] = builder.either(stuck, moving)
    aig = builder.finish(bad=[builder.both(stuck ^ 1, _delayed(builder, moving, 8))])
    assert reduce(aig, Deadline()).aig.latches == latches


def test_past_the_deadline_the_cone_is_returned():
    (cancel := threading.Event()).set()
    assert reduce(_two_counters(), Deadline(cancel=cancel)).aig.nodes == cone(_two_counters()).aig.nodes
