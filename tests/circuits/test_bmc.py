"""Bounded model checking and k-induction on circuits, against brute force."""

import random
import subprocess
import sys
from collections import Counter
from itertools import islice

import networkx as nx
import pytest

from riata.circuits.builder import Builder
from riata.engines.circuits import bmc, paths, waypoints
from riata.engines.circuits.cells import cells
from riata.engines.protocol import CircuitProblem
from riata.errors import LimitReached
from riata.options import Options
from riata.runtime.deadline import Deadline
from tests.circuits.random_circuits import holds, proves, random_circuit, reachable, refutes


def run(engine, aig, bound=None, seconds=60):
    return engine(CircuitProblem(aig), Options(bound=bound), Deadline(seconds))


def counter(width):
    """A builder with a counter that an input enables, and its bits."""
    builder = Builder()
    carry, bits = builder.input(), [builder.latch() for _ in range(width)]
    for bit in bits:
        builder.next[bit], carry = builder.same(bit, carry ^ 1), builder.both(bit, carry)
    return builder, bits


def multiplexed(seed):
    """A circuit rich in multiplexers and wide gates, whose operands are often constant or related."""
    rng, builder = random.Random(seed), Builder()
    latches = [builder.latch(rng.choice([0, 1, None])) for _ in range(4)]
    pool = [builder.input(), builder.input(), *latches]

    def some(count):
        return [rng.choice(pool) ^ rng.getrandbits(1) for _ in range(count)]

    for _ in range(8):
        gates = [
            lambda: builder.choose(*some(3)),
            lambda: builder.same(*some(2)),
            lambda: builder.all(some(3)),
        ]
        pool.append(rng.choice(gates)())
    builder.next.update(zip(latches, some(4), strict=True))
    return builder.finish(bad=[builder.all(some(4))], constraints=[builder.any(some(3))])


def shortest_counterexample(aig):
    graph, state = reachable(aig), slice(2 * aig.first_latch, 2 * aig.first_gate, 2)
    starts = [step for step in graph if step[state] == tuple(step[k] for k in aig.reset)]
    layers = enumerate(nx.bfs_layers(graph, starts), 1)
    return next(steps for steps, layer in layers if any(step[aig.bad[0]] for step in layer))


@pytest.mark.parametrize("engine", [bmc.decide, bmc.decide_by_induction])
def test_safety_agrees_with_brute_force(engine):
    seen = Counter()
    for seed in range(200):
        aig = multiplexed(seed) if seed % 2 else random_circuit(seed, reset_functions=seed % 4 == 0)
        try:
            outcome = run(engine, aig, bound=33)
        except LimitReached:
            assert holds(aig), seed
            continue
        assert outcome.holds == holds(aig), seed
        if outcome.holds:
            assert proves(outcome.proof), seed
        else:
            assert refutes(aig, outcome.evidence), seed
            assert len(outcome.evidence.inputs) == shortest_counterexample(aig), seed
        seen[outcome.stage] += 1
    assert seen.keys() >= {"depth 0", "depth 1", "depth 2", "1-induction", "2-induction"}


def test_lassos_agree_with_brute_force():
    found = 0
    for seed in range(200):
        aig = random_circuit(seed, justice=True, reset_functions=seed % 4 == 0)
        if holds(aig):
            with pytest.raises(LimitReached, match="bound of 8"):
                run(bmc.find_lasso, aig, bound=8)
        else:
            assert refutes(aig, run(bmc.find_lasso, aig).evidence), seed
            found += 1
    assert 40 < found < 160


def test_leaps_find_only_real_paths_that_end_at_their_first_bad_state():
    found = 0
    for seed in range(100):
        aig = multiplexed(seed)
        leaps = paths.leaps(aig, cells(aig), paths.PathSearch(aig, cells(aig), 10))
        if path := next(filter(None, islice(leaps, 30)), None):
            assert refutes(aig, path), seed
            prefixes = [path._replace(inputs=path.inputs[:steps]) for steps in range(1, len(path.inputs))]
            assert not any(refutes(aig, prefix) for prefix in prefixes), seed
            found += 1
    assert found > 20


def test_a_leap_passes_depths_that_are_hard_to_rule_out(monkeypatch):
    """One of 16 flags is set in each step, so fewer steps than flags pose the pigeonhole problem."""
    monkeypatch.setattr(paths, "CONFLICTS_A_SLICE", 200)
    builder = Builder()
    address, flags = [builder.input() for _ in range(4)], [builder.latch() for _ in range(16)]
    for number, flag in enumerate(flags):
        is_chosen = builder.all(bit ^ (number >> place & 1) for place, bit in enumerate(address))
        builder.next[flag] = builder.either(flag, is_chosen)
    aig = builder.finish(bad=[builder.all(flags)])
    assert refutes(aig, run(bmc.decide, aig).evidence)


def test_waypoints_find_only_real_lassos():
    for seed in range(60):
        aig = random_circuit(seed, justice=True)
        lasso = next(filter(None, islice(waypoints.lassos(aig, Deadline()), 40)), None)
        assert refutes(aig, lasso) if lasso else holds(aig), seed


def test_waypoints_lead_far_past_their_horizon():
    """A token passes a station only if a constraint on many inputs is met, and stays at the last one."""
    builder = Builder()
    moves, stations = builder.input(), [builder.latch(int(number == 0)) for number in range(100)]
    for earlier, station in zip([0, *stations], stations, strict=False):
        builder.next[station] = builder.choose(moves, earlier, station)
    guesses = [builder.same(builder.input(), station) for station in stations]
    aig = builder.finish(
        justice=[stations[-1:]], constraints=[*guesses, builder.both(moves, stations[-1]) ^ 1]
    )
    lasso = next(filter(None, islice(waypoints.lassos(aig, Deadline()), 300)))
    assert refutes(aig, lasso)
    assert lasso.loop >= 99


def test_the_bound_is_the_number_of_moves():
    builder, bits = counter(6)
    aig = builder.finish(bad=[builder.all(bits)])
    assert run(bmc.decide, aig, bound=63).stage == run(bmc.decide, aig).stage == "depth 63"
    with pytest.raises(LimitReached, match="bound of 62 steps"):
        run(bmc.decide, aig, bound=62)


def test_constraints_bind_only_up_to_the_bad_step():
    """Every path dies just after its bad state, inside a window of several depths."""
    builder, bits = counter(5)
    dead = builder.latch()
    builder.next[dead] = bad = builder.all(bits)
    aig = builder.finish(bad=[bad], constraints=[dead ^ 1, 2])
    path = run(bmc.decide, aig).evidence
    assert refutes(aig, path)
    assert len(path.inputs) == 32


@pytest.mark.parametrize("length", [1, 7, 20])
def test_induction_goes_as_deep_as_a_pipeline(length):
    builder, stage = Builder(), 0
    for _ in range(length):
        builder.next[latch := builder.latch()] = stage
        stage = latch
    aig = builder.finish(bad=[stage])
    assert length <= run(bmc.decide_by_induction, aig).proof.depth <= length * 4 / 3 + 1
    assert run(bmc.decide, aig, bound=length - 1).proof.depth == length


def test_an_endless_search_ends_at_the_deadline():
    builder, bits = counter(40)
    with pytest.raises(LimitReached, match="time limit"):
        run(bmc.decide, builder.finish(bad=[builder.all(bits)]), seconds=0.05)


def test_it_starts_without_numba():
    code = "import sys, riata.engines.circuits.bmc; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
