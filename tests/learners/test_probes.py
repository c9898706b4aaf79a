"""The probes against brute force, and on circuits whose measures are known."""

import subprocess
import sys
import threading
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import riata
from riata.circuits.aig import FALSE, TRUE, literals
from riata.circuits.builder import Builder
from riata.errors import LimitReached
from riata.learners.observing import observation_of, observe
from riata.learners.probes import ACTIVITY, FEATURES, budget, probe
from riata.learners.probes.measures import log
from riata.options import Options
from riata.portfolio.problem_as_circuit import CircuitView, view_of
from riata.runtime.deadline import Deadline
from tests.circuits.random_circuits import holds, random_circuit, reachable

TOGGLE = {"format": "smv", "text": "MODULE main VAR p : boolean; ASSIGN init(p) := FALSE; next(p) := !p;"}


def probed(aig, **others):
    found = probe(CircuitView(aig, "circuit", **others), Deadline())
    assert found.features.dtype == found.activity.dtype == np.float32
    assert np.isfinite(found.features).all()
    assert found.activity.shape == (found.aig.nodes, len(ACTIVITY))
    assert ((found.activity >= 0) & (found.activity <= 1)).all()
    return found, dict(zip(FEATURES, found.features.tolist(), strict=True))


def counter(bits, target):
    """It counts every step, and is bad at the target."""
    builder, carry = Builder(), TRUE
    latches = [builder.latch() for _ in range(bits)]
    for latch in latches:
        builder.next[latch], carry = builder.same(latch, carry) ^ 1, builder.both(latch, carry)
    return builder.finish(bad=[builder.all(bit ^ 1 ^ target >> k & 1 for k, bit in enumerate(latches))])


def pigeons(holes):
    """Bad if more pigeons than holes each have their own, which no SAT solver refutes quickly."""
    builder = Builder()
    rows = [[builder.input() for _ in range(holes)] for _ in range(holes + 1)]
    apart = [
        builder.both(a, b) ^ 1
        for k, row in enumerate(rows)
        for other in rows[:k]
        for a, b in zip(row, other, strict=True)
    ]
    return builder.finish(bad=[builder.all([*map(builder.any, rows), *apart])])


@pytest.fixture
def short_runs(monkeypatch):
    monkeypatch.setattr(budget, "UNROLLED_STEPS", 40)
    monkeypatch.setattr(budget, "SNAPSHOT_WORDS", 200)
    monkeypatch.setattr(budget, "CONJECTURING", 1000)


@pytest.mark.parametrize("justice", [False, True])
def test_each_probe_agrees_with_brute_force(justice, short_runs):
    seen = Counter()
    for seed in range(60):
        aig = random_circuit(seed, justice=justice, reset_functions=seed % 3 == 0, twins=seed % 4 == 0)
        (found, features), verdict = probed(aig), holds(aig)
        assert (found.settled, found.has_bug, holds(found.aig)) == (verdict, not verdict, verdict), seed
        assert (features["ic3: proved"], features["bmc: found"]) == (verdict, not verdict), seed
        seen.update(
            name
            for name in ("induction: proved", "simulation: found", "liveness: walk found")
            if features[name]
        )
        seen[verdict] += 1
    expected = {"liveness: walk found"} if justice else {"induction: proved", "simulation: found"}
    assert {name for name, count in seen.items() if count > 7} == {True, False, *expected}


def test_atoms_keep_their_values(short_runs):
    kept = 0
    for seed in range(40):
        aig = replace(random_circuit(seed, reset_functions=seed % 2, twins=True), constraints=literals())
        atoms = [[literal] for literal in range(2, 2 * aig.nodes, 3)]
        found, _ = probed(aig, atoms=atoms)
        pairs = [(old[0], new[0]) for old, new in zip(atoms, found.atoms, strict=True) if new]
        before, after = (
            {tuple(step[pair[side]] for pair in pairs) for step in reachable(circuit)}
            for side, circuit in enumerate((aig, found.aig))
        )
        assert before == after, seed
        kept += sum(new > TRUE for _, new in pairs)
    assert kept > 40


@pytest.mark.parametrize(
    ("asked", "verdict"),
    [
        ({"bad": [FALSE]}, True),
        ({"bad": [TRUE]}, False),
        ({"bad": [TRUE], "constraints": [FALSE]}, True),
        ({"justice": [[]]}, False),
        ({"justice": [[FALSE]]}, True),
        ({"justice": [[TRUE]], "constraints": [FALSE]}, True),
    ],
)
def test_a_circuit_with_no_nodes(asked, verdict, short_runs):
    assert probed(Builder().finish(**asked))[0].settled is verdict


def test_a_counter_has_the_measures_that_arithmetic_gives():
    found, features = probed(counter(5, 20))
    assert features["bmc: first open depth"] == pytest.approx(log(20))
    assert features["circuit: latches"] == pytest.approx(log(5))
    assert features["circuit: largest component"] == pytest.approx(1 / 5)
    assert features["simulation: found"] == features["simulation: legal"] == 1
    activity = dict(zip(ACTIVITY, found.activity[1:6].T, strict=True))
    assert activity["toggles"] == pytest.approx([1, 1 / 2, 1 / 4, 1 / 8, 1 / 16], abs=0.03)
    assert activity["first change"] == pytest.approx(np.log([2, 3, 5, 9, 17]) / np.log(4097))


def test_a_deep_bug_is_left_open_and_its_runs_are_still_new():
    found, features = probed(counter(40, 2**40 - 1))
    assert (found.settled, found.has_bug) == (None, False)
    assert features["simulation: stuck latches"] == pytest.approx(28 / 40)
    assert features["simulation: last change"] > 0.9
    assert features["simulation: goals met"] == pytest.approx(12 / 40)
    assert features["ic3: plausible obligations"] == 0


def test_simulation_tells_an_invariant_from_a_rare_event():
    builder = Builder()
    choice, other = builder.input(), builder.input()
    left, right = builder.latch(), builder.latch()
    builder.next[left], builder.next[right] = builder.both(choice, other), builder.both(choice ^ 1, other)
    _, excluded = probed(builder.finish(bad=[builder.both(left, right)]))
    _, rare = probed(counter(13, 2**13 - 1))
    assert (excluded["simulation: exclusions"], rare["simulation: exclusions"]) == (1, 0)
    assert excluded["ic3: false lemmas"] == 0 < probed(counter(6, 60))[1]["ic3: false lemmas"]


def test_hard_queries_end_with_the_budget_and_in_the_same_way():
    (first, features), (second, _) = probed(pigeons(12)), probed(pigeons(12))
    assert first.settled is None
    assert features["bmc: stalled"] > 0.9
    assert features["ic3: work"] == pytest.approx(log(budget.IC3))
    assert np.array_equal(first.features, second.features)
    assert np.array_equal(first.activity, second.activity)


def test_a_huge_circuit_is_only_simulated(monkeypatch):
    monkeypatch.setattr(budget, "MOST_NODES", 10)
    found, features = probed(counter(5, 20))
    assert found.has_bug
    assert features["reduction: skipped"] == 1
    assert not any(value for name, value in features.items() if name.startswith(("bmc", "ic3")))


def test_the_deadline_gives_no_part_of_an_observation():
    (cancel := threading.Event()).set()
    with pytest.raises(LimitReached):
        probe(CircuitView(counter(5, 20), "circuit"), Deadline(cancel=cancel))


@pytest.mark.parametrize(("is_inverted", "finding"), [(False, -1), (True, 1)])
def test_an_unfaithful_view_settles_nothing(is_inverted, finding):
    view = CircuitView(counter(3, 5), "system", is_faithful=False, is_inverted=is_inverted)
    observation = observation_of(view, (), with_graph=False)
    assert (observation.settled, observation.has_bug, observation.graph) == (None, False, None)
    assert observation.features[FEATURES.index("problem: finding")] == finding


def test_a_worker_sees_what_this_process_does():
    model, options = riata.load(TOGGLE), Options()
    prop = model.parse_property("G F p & F G p", options)
    there = observe(model, prop, options, Deadline(300))
    here = observation_of(view_of(model, prop, options, Deadline()), (), with_graph=True)
    assert (there.settled, there.has_bug, there.is_liveness, there.source) == (False, True, True, "system")
    assert "bdd" in there.candidates
    assert 0 < there.seconds < 5
    assert dict(zip(FEATURES, there.features, strict=True)) == dict(zip(FEATURES, here.features, strict=True))
    assert np.array_equal(there.graph.nodes, here.graph.nodes)
    assert there.features[FEATURES.index("formula: eventualities")] == 0.5


def test_the_parent_needs_no_numba():
    code = "import sys, riata.learners.observing; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
