"""Reductions keep every verdict, and their evidence holds of the original circuit."""

import pickle

import networkx as nx
import numpy as np
import pytest

from riata.circuits.aig import FALSE, TRUE
from riata.circuits.builder import Builder
from riata.circuits.evidence import Clauses, Proof, Stimulus
from riata.engines.circuits.reduction import cone, lifting, reduce
from riata.errors import LimitReached
from riata.runtime.deadline import Deadline
from tests.circuits.random_circuits import proves, random_circuit, reachable, refutes, verdicts

both_reductions = pytest.mark.parametrize(
    "reduced", [cone, lambda aig: reduce(aig, Deadline())], ids=["cone", "reduce"]
)


def _stimulus(aig, graph, goal, loop=()):
    """A path to a goal, and on through the steps of `loop`."""
    state = slice(2 * aig.first_latch, 2 * aig.first_gate, 2)
    starts = [step for step in graph if step[state] == tuple(step[literal] for literal in aig.reset)]
    path = nx.multi_source_dijkstra(graph, starts, goal)[1]
    steps = np.array([*path, *loop], np.uint8)
    return Stimulus(steps[0, state], steps[:, 2 : 2 * aig.first_latch : 2], len(path) if loop else None)


def _strongest_proof(aig, graph):
    """One clause against each valuation of inputs and latches that no path has."""
    size = aig.first_gate - 1
    seen = {step[2 : 2 * aig.first_gate : 2] for step in graph}
    others = (bits for bits in np.ndindex(*[2] * size) if bits not in seen)
    return Proof(aig, Clauses.of([2 * node + bit for node, bit in enumerate(bits, 1)] for bits in others))


@both_reductions
def test_safety_evidence_is_lifted(reduced):
    proved = smaller = 0
    for seed in range(200):
        aig = random_circuit(seed, reset_functions=seed % 3 == 0, twins=seed % 2 == 0)
        reduction = pickle.loads(pickle.dumps(reduced(aig)))
        small, graph = reduction.aig, reachable(reduction.aig)
        assert not small.has_reset_functions, seed
        smaller += small.latches < aig.latches
        if goal := next((step for step in graph if step[small.bad[0]]), None):
            assert refutes(aig, reduction.stimulus(_stimulus(small, graph, goal))), seed
        else:
            proof = reduction.proof(_strongest_proof(small, graph))
            assert proves(proof) and verdicts(aig) == [True], seed
            assert proof.aig is reduction.original or aig.has_reset_functions
            proved += 1
    assert 40 < proved < 160 and smaller > 40


@both_reductions
@pytest.mark.parametrize("justice", [False, True])
def test_every_property_keeps_its_verdict(reduced, justice):
    for seed in range(60):
        aig = random_circuit(seed, justice=justice, reset_functions=seed % 3 == 0, twins=True, properties=3)
        assert verdicts(reduced(aig).aig) == verdicts(aig), seed


def _beside_a_counter(bits):
    """A justice property that any path refutes, and a counter that it does not read."""
    builder = Builder()
    toggle, carry = builder.latch(), TRUE
    builder.next[toggle] = toggle ^ 1
    for _ in range(bits):
        bit = builder.latch()
        builder.next[bit], carry = builder.same(bit, carry) ^ 1, builder.both(bit, carry)
    builder.next[builder.latch(TRUE)] = FALSE
    return builder.finish(justice=[[toggle]])


_TWO_STEPS = Stimulus(np.zeros(1, np.uint8), np.zeros((2, 0), np.uint8), 0)


def test_a_lasso_is_unrolled_until_the_dropped_latches_repeat():
    aig = _beside_a_counter(4)
    lifted = cone(aig).stimulus(_TWO_STEPS)
    assert refutes(aig, lifted) and (lifted.loop, len(lifted.inputs)) == (2, 18)


def test_a_lasso_is_not_unrolled_for_ever(monkeypatch):
    monkeypatch.setattr(lifting, "LIFTED_LASSO_STEPS", 100)
    with pytest.raises(LimitReached, match="do not repeat within 100 steps"):
        cone(_beside_a_counter(40)).stimulus(_TWO_STEPS)
