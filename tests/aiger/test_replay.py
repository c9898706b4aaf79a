"""The replay of a stimulus, against brute force."""

from collections import Counter

import numpy as np
import pytest

from riata import InternalError, Options, load
from riata.circuits.evidence import Stimulus
from riata.evidence import gates
from riata.evidence.circuits import InvalidTrace, refuting_run
from riata.evidence.replay import replay
from riata.runtime.deadline import Deadline
from tests.circuits.random_circuits import random_circuit, refutes
from tests.conftest import ROOT


def run_or_none(aig, stimulus):
    try:
        return refuting_run(aig, stimulus, Deadline())
    except InvalidTrace:
        return None


@pytest.mark.parametrize("justice", [False, True])
def test_random_stimuli_are_judged_as_brute_force_does(justice):
    rng, judged = np.random.default_rng(0), Counter()
    for seed in range(100):
        aig = random_circuit(seed, justice=justice, reset_functions=seed % 2)
        for _ in range(8):
            initial = rng.integers(2, size=aig.latches, dtype=np.uint8)
            initial = np.where((aig.reset < 2) & (rng.random() < 0.9), aig.reset, initial).astype(np.uint8)
            inputs = rng.integers(2, size=(rng.integers(1, 5), aig.inputs), dtype=np.uint8)
            run = run_or_none(aig, Stimulus(initial, inputs))
            if justice:
                lassos = [Stimulus(initial, inputs, loop) for loop in range(len(inputs))]
                valid = [lasso.loop for lasso in lassos if refutes(aig, lasso)]
                assert [lasso.loop for lasso in lassos if run_or_none(aig, lasso)] == valid
                assert ([run.loop] if run else []) == valid[:1]
            else:
                valid = [n for n in range(1, len(inputs) + 1) if refutes(aig, Stimulus(initial, inputs[:n]))]
                assert ([len(run.values)] if run else []) == valid[:1]
            judged[bool(valid)] += 1
    assert min(judged[True], judged[False]) > 40


def test_the_compiled_simulator_and_its_slices_agree_with_the_interpreted_one(monkeypatch):
    rng, cases = np.random.default_rng(0), []
    for aig in map(random_circuit, range(20)):
        initial, inputs = (rng.integers(2, size=n, dtype=np.uint8) for n in (aig.latches, (30, aig.inputs)))
        cases.append((aig, Stimulus(initial, inputs), np.arange(2 * aig.nodes, dtype=np.int32), Deadline()))
    expected = [gates.simulate(*case).tolist() for case in cases]
    monkeypatch.setattr(gates, "INTERPRETED_NODES", 0)
    monkeypatch.setattr(gates, "_NODES_BETWEEN_POLLS", 200)
    assert [gates.simulate(*case).tolist() for case in cases] == expected


@pytest.mark.provokes_fault
@pytest.mark.parametrize(
    ("number", "initial", "inputs", "message"),
    [
        (1, [1, 1, 0], [[0]], "latch 0 does not start at its reset value"),
        (1, [0, 0, 0], [[1]] * 3, "none of its 3 steps is bad"),
        (1, [0, 0, 0], [[3]] * 4, "other than 0 and 1"),
        (1, [0, 0], [[1]] * 4, "needs 3 latches"),
        (2, [0, 0, 0], [[1]] * 5, "had no loop"),
    ],
)
def test_a_wrong_stimulus_is_a_fault(number, initial, inputs, message):
    model, options = load(ROOT / "examples/counter.aag"), Options()
    stimulus = Stimulus(np.array(initial, np.uint8), np.array(inputs, np.uint8))
    with pytest.raises(InternalError, match=message):
        replay(model, model.properties(options)[number], stimulus, options, Deadline())
