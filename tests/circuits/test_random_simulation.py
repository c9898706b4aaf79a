"""Random simulation finds real counterexamples, and never says that a property holds."""

import numpy as np
import pytest

from riata.circuits.aig import TRUE
from riata.circuits.builder import Builder
from riata.engines.circuits import simulation
from riata.engines.protocol import CircuitProblem
from riata.errors import LimitReached
from riata.kernels.aigs.cpu import CpuColumns
from riata.kernels.aigs.layout import Circuit
from riata.options import Options
from riata.runtime.deadline import Deadline
from scripts.gpu_checks.circuits import counter_and_lock
from tests.circuits.random_circuits import holds, random_circuit, refutes


def _found(aig, seconds=60):
    outcome = simulation.decide(CircuitProblem(aig), Options(device="cpu"), Deadline(seconds))
    assert outcome.holds is False and refutes(aig, outcome.evidence)
    return outcome.evidence


def _counter(builder, bits, enable):
    counter = [builder.latch() for _ in range(bits)]
    for bit in counter:
        builder.next[bit], enable = builder.same(bit, enable) ^ 1, builder.both(bit, enable)
    return counter


def test_it_hits_just_the_circuits_that_are_unsafe(monkeypatch):
    monkeypatch.setattr("riata.kernels.aigs.cpu._EFFORT_PER_STRETCH", 1000)
    safe = 0
    for seed in range(300):
        aig = random_circuit(seed, reset_functions=seed % 4 == 0)
        if not holds(aig):
            _found(aig)
        elif not aig.has_reset_functions:
            circuit = Circuit.of(aig.inputs, aig.next, aig.reset, aig.gates, aig.constraints, aig.bad[0])
            assert CpuColumns(circuit, seed).advance(100) is None, seed
            safe += 1
    assert 30 < safe < 200


def test_a_deep_bug_is_found_past_a_reset_input():
    builder = Builder()
    reset, counter = builder.input(), _counter(builder, 14, builder.input())
    for bit in counter:
        builder.next[bit] = builder.both(builder.next[bit], reset ^ 1)
    assert len(_found(builder.finish(bad=[counter[-1]])).inputs) > 2**13


def test_a_constraint_is_met_that_random_inputs_would_never_meet():
    builder = Builder()
    counter = _counter(builder, 4, TRUE)
    agreed = builder.all(builder.same(builder.input(), counter[k % 4] ^ (k % 3 == 0)) for k in range(64))
    _found(builder.finish(bad=[builder.all(counter)], constraints=[agreed]))


def test_a_step_into_a_dead_end_is_taken_back():
    builder = Builder()
    counter, trapped = _counter(builder, 7, TRUE), builder.latch()
    builder.next[trapped] = builder.same(builder.same(builder.input(), builder.input()), counter[0])
    _found(builder.finish(bad=[builder.all(counter)], constraints=[trapped ^ 1]))


def test_the_same_run_is_found_each_time():
    first, second = (_found(counter_and_lock(3, 10)) for _ in range(2))
    assert np.array_equal(first.inputs, second.inputs) and np.array_equal(first.initial, second.initial)


def test_it_stops_at_the_deadline():
    builder = Builder()
    with pytest.raises(LimitReached, match="time limit"):
        _found(builder.finish(bad=[builder.latch()]), seconds=0.02)
