"""The reductions of liveness to safety. No check of a proof covers them, so they face brute force here."""

import os
import random
from collections import Counter

import networkx as nx
import pytest

from riata.circuits.builder import Builder
from riata.engines.circuits import bmc, liveness
from riata.engines.circuits.k_liveness import counting_rounds
from riata.engines.circuits.reduction import cone
from riata.engines.circuits.stabilising import Stabilised, stabilising_constraints
from riata.engines.protocol import CircuitProblem
from riata.evidence.proofs import check_proof
from riata.options import Options
from riata.runtime.deadline import Deadline
from tests.circuits.random_circuits import holds, random_circuit, reachable, refutes
from tests.circuits.test_bmc import counter

SEEDS = range(200 * int(os.environ.get("RIATA_FUZZ_ROUNDS", "1")))


def settling(seed):
    """Latches that only rise or fall while others let them, with up to three justice literals, or none."""
    rng, builder = random.Random(seed), Builder()
    latches = [builder.latch(rng.choice([0, 0, 1, None])) for _ in range(rng.randint(2, 5))]
    pool = [builder.input(), *latches]

    def pick():
        return rng.choice(pool) ^ rng.getrandbits(1)

    def gate():
        return rng.choice([builder.both, builder.either, builder.same])(pick(), pick())

    for latch in latches:
        monotone = rng.choice([builder.both, builder.either])(latch, gate())
        builder.next[latch] = rng.choice([monotone, builder.choose(pick(), monotone, gate()), gate()])
    justice = [rng.choice([pick, gate])() for _ in range(rng.randint(0, 3))]
    constraints = [builder.either(pick(), gate()) for _ in range(rng.randint(0, 2))]
    return builder.finish(justice=[justice[:2]], fairness=justice[2:], constraints=constraints)


def circuit(seed):
    return settling(seed) if seed % 2 else random_circuit(seed, justice=True, reset_functions=seed % 4 == 0)


def decide(aig, engine=liveness.decide):
    return engine(CircuitProblem(aig), Options(), Deadline(60))


def test_stabilising_constraints_hold_on_every_fair_cycle():
    seen = Counter()
    for seed in SEEDS:
        aig = circuit(seed)
        (steady, true), graph = stabilising_constraints(aig, Deadline()), reachable(aig)
        for part in nx.strongly_connected_components(graph):
            is_fair = all(any(step[k] for step in part) for k in (*aig.justice[0], *aig.fairness))
            if is_fair and graph.subgraph(part).number_of_edges():
                assert all(step[literal] for step in part for literal in true), seed
                assert all(len({step[k] for step in part}) == 1 for k in aig.latch_literals[steady]), seed
                seen.update(steady=len(steady), true=len(true))
    assert min(seen["steady"], seen["true"]) > 30


def test_each_reduction_agrees_with_brute_force(monkeypatch):
    monkeypatch.setattr(liveness, "_FIRST_ROUNDS", 2)
    seen = Counter()
    for seed in SEEDS:
        aig = circuit(seed)
        expected, influence = holds(aig), cone(aig)
        outcome = liveness.LivenessToSafety(influence).advance(Deadline(), 60)
        assert outcome.holds == expected, seed
        assert expected or refutes(aig, outcome.evidence), seed
        counting = liveness.KLiveness(influence.aig)
        monitors = (counting.advance(Deadline(), 60) for _ in range(3 if expected else 1))
        counted = next(filter(None, monitors), None)
        assert (counted is not None) == expected, seed
        if expected:
            for proved in (outcome, counted):
                check_proof(proved.proof, Deadline())
        seen[counted and counted.stage] += 1
    assert seen.keys() >= {None, "0-liveness", "1-liveness"}
    assert len(SEEDS) / 4 < seen[None] < len(SEEDS) * 3 / 4


def test_rounds_are_counted_exactly():
    """The justice literal is true at three steps, and the path then goes on for ever."""
    builder, stage = Builder(), 0
    for _ in range(3):
        builder.next[latch := builder.latch(1)] = stage
        stage = latch
    derived = counting_rounds(builder.finish(justice=[[stage]]), Stabilised([], []), 4)
    assert [holds(derived.with_bad(bad)) for bad in derived.bad] == [False, False, False, True, True]


def test_a_wide_counter_that_must_not_wrap_needs_few_rounds():
    builder, bits = counter(24)
    aig = builder.finish(justice=[[2]], constraints=[builder.all(bits) ^ 1])
    assert liveness.KLiveness(aig).advance(Deadline(), 60).stage == "0-liveness"


def test_more_rounds_than_the_first_monitor_counts(monkeypatch):
    monkeypatch.setattr(liveness, "stabilising_constraints", lambda *_: Stabilised([], []))
    builder, bits = counter(6)
    method = liveness.KLiveness(builder.finish(justice=[[2]], constraints=[builder.all(bits) ^ 1]))
    outcome = method.advance(Deadline(), 60) or method.advance(Deadline(), 60)
    assert outcome.stage == "63-liveness"
    check_proof(outcome.proof, Deadline())


@pytest.mark.parametrize("is_cut_short", [False, True])
def test_an_empty_justice_set_asks_for_any_infinite_path(is_cut_short):
    builder, bits = counter(3)
    aig = builder.finish(justice=[[]], constraints=[2, builder.all(bits) ^ 1][: 1 + is_cut_short])
    outcome = decide(aig)
    assert outcome.holds == is_cut_short
    assert is_cut_short or refutes(aig, outcome.evidence)


@pytest.mark.parametrize("engine", [liveness.decide, bmc.find_lasso])
def test_a_lasso_closes_on_latches_outside_the_cone_too(engine):
    builder, _ = counter(7)
    aig = builder.finish(justice=[[2]])
    lasso = decide(aig, engine).evidence
    assert refutes(aig, lasso)
    assert len(lasso.inputs) >= 128
