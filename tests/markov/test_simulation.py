import json
import random

import numpy as np
import pytest
from scipy import stats

import riata
from riata.engines.markov import intervals, monitor
from riata.kernels.simulation import cpu
from riata.kernels.simulation.sampling import Sampler, sample_path
from riata.markov import estimate, markov_chain, simulate, violation_curve
from scripts.measuring import ROOT
from tests.markov.oracles import as_tree, progress, random_chain, random_formula

LIGHT, NO_SKIP = ROOT / "examples/traffic_light.json", "G(green -> X yellow)"
COIN = markov_chain({"h": ["h", "t"], "t": ["h", "t"]})


def test_a_run_stops_just_where_progression_gives_false():
    rng, violated = random.Random(0), 0
    for seed in range(400):
        model, text = random_chain(rng, rng.randint(1, 6)), random_formula(rng, rng.randint(1, 14))
        formula, run = riata.parse(text), simulate(model, text, 12, seed=seed)
        residuals = [as_tree(formula)]
        for step in run.steps:
            residuals.append(progress(residuals[-1], [atom in step.labels for atom in formula.atoms]))
        assert False not in residuals[1:-1] and run.violated == (residuals[-1] is False), text
        assert run.satisfied_at == (residuals.index(True, 1) - 1 if residuals[-1] is True else None), text
        assert run.violated or len(run.steps) == 13
        assert estimate(model, text, 12, runs=1, seed=seed).violations == run.violated, text
        violated += run.violated
    assert violated > 100


def test_a_run_without_a_seed_reports_one_that_repeats_it():
    run = simulate(COIN, steps=200)
    assert (
        simulate(COIN, steps=200, seed=run.seed).steps
        == run.steps
        != simulate(COIN, steps=200, seed=run.seed + 1).steps
    )


@pytest.mark.parametrize(
    "weights", [[1], [0.8, 0.2], [0.001, 0.3, 0.099, 0.6], [1 / 7] * 7, np.arange(1, 41) / 820]
)
def test_successors_are_drawn_with_their_probabilities_and_independently(weights):
    states = len(weights)
    rows = np.arange(states + 1) * states, np.tile(np.arange(states), states), np.tile(weights, states) * 1.0
    path = sample_path(Sampler.of(*rows, np.array([0])), 5, 0, 2_000_000)[1:]
    pairs = np.bincount(path[::2] * states + path[1::2], minlength=states**2)
    expected = np.outer(weights, weights).ravel() * 1_000_000
    assert ((pairs - expected) ** 2 / expected).sum() <= stats.chi2.isf(1e-4, states**2)


def test_intervals_cover_the_exact_value_as_often_as_they_claim():
    light = riata.load(LIGHT)
    exact = violation_curve(light, NO_SKIP, 7).violation_probability
    found = [
        estimate(light, NO_SKIP, 7, runs=2000, confidence=0.8, seed=seed).interval for seed in range(500)
    ]
    assert 0.76 < np.mean([low <= exact <= high for low, high in found]) < 0.87


def test_estimates_agree_with_exact_figures_on_random_problems():
    rng = random.Random(3)
    for seed in range(200):
        model, text = random_chain(rng, rng.randint(2, 9)), random_formula(rng, rng.randint(3, 14))
        low, high = estimate(model, text, 6, runs=5000, confidence=1 - 1e-6, seed=seed).interval
        assert low <= violation_curve(model, text, 6).violation_probability <= high, text


@pytest.mark.parametrize(("error", "confidence"), [(0.2, 0.5), (0.05, 0.95), (0.02, 0.999)])
def test_the_interval_is_within_the_error_for_every_count(error, confidence):
    runs = estimate(COIN, "X h", 1, error=error, confidence=confidence).runs
    for hits in range(runs + 1):
        low, high = intervals.clopper_pearson(hits, runs, confidence)
        assert hits / runs - error <= low <= hits / runs <= high <= hits / runs + error


def test_a_seed_gives_one_result_on_any_number_of_threads(monkeypatch):
    counts = set()
    for threads in (1, 2, 7):
        monkeypatch.setattr(cpu, "cpu_threads", lambda threads=threads: threads)
        counts.add(estimate(COIN, "G(h -> F<=6 t)", 100, runs=50_000, seed=4).violations)
    assert len(counts) == 1 and 0 < counts.pop() < 50_000


def test_a_full_monitor_changes_no_result(monkeypatch):
    formula = "G<=20 (h & X h -> F<=3 t)"
    expected = estimate(COIN, formula, 30, runs=20_000, seed=1).violations
    monkeypatch.setattr(monitor, "_DIAGRAM_ENTRY_BYTES", 10**12)
    monkeypatch.setattr("riata.logic.monotone.ENTRIES_BETWEEN_REPORTS", 200)
    assert estimate(COIN, formula, 30, runs=20_000, seed=1).violations == expected


def test_a_formula_with_exponentially_many_residuals_is_estimated():
    low, high = estimate(
        COIN, f"X G<=0 (h -> {'X ' * 40} h) & G(h -> {'X ' * 40} (h | t))", 50, seed=1
    ).interval
    assert low < 0.25 < high


def test_the_time_limit_ends_a_long_estimate():
    with pytest.raises(riata.LimitReached, match="time limit"):
        estimate(COIN, "G F h", 10**5, runs=10**9, timeout=0.2)


def test_cuda_gives_the_cpus_count(in_simulator):
    pytest.importorskip("numba_cuda", reason="the cuda extra is not installed")
    arguments = "simulate", LIGHT, "-f", NO_SKIP, "--steps", 9, "--runs", 400, "--seed", 2**63 - 1, "--json"
    answer = json.loads(in_simulator("-m", "riata", *arguments, "--device", "cuda"))
    assert answer["device"] == "cuda"
    assert answer["violations"] == estimate(LIGHT, NO_SKIP, 9, runs=400, seed=2**63 - 1).violations
