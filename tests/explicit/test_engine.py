import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import riata
from riata.evidence.lassos import holds_on_lasso
from riata.kernels.graphs import cpu
from riata.kernels.product import emptiness
from riata.kernels.product.visited import hashed_bitmap
from scripts.peers.spot import Spot
from tests.explicit.generators import random_ltl, random_model, single_run

ROOT = Path(__file__).parents[2]
FAULTS = json.loads((ROOT / "tests/data/reported-faults.json").read_text())
BLINKER = riata.Kripke([0, 1, 2], [1, 0], [0], {"p": [True, False]})


def check(model, formula, **options):
    return riata.check(model, formula, engine="explicit", **options)


def holds(model, formula, **options):
    result = check(model, formula, **options)
    assert result.exact, (formula, result.reason)
    return result.holds


def path_of(result):
    return [int(step.state) for step in result.counterexample.steps], result.counterexample.loop


def random_problems(seed, count, most_states=12):
    rng = np.random.default_rng(seed)
    for _ in range(count):
        yield random_model(rng, rng.integers(1, most_states)), random_ltl(rng, rng.integers(1, 16))


def large_model(states, seed=0):
    rng = np.random.default_rng(seed)
    labels = {atom: rng.random(states) < share for atom, share in (("p", 0.3), ("q", 0.5), ("rare", 0))}
    labels["rare"][rng.integers(states, size=5)] = True
    return riata.Kripke(np.arange(states + 1) * 3, rng.integers(0, states, 3 * states), [0], labels)


@pytest.mark.parametrize("family", ["operators", "paper-25"])
def test_the_corpus(family, problems):
    assert [
        row["id"] for row in problems(family) if holds(row["model"], row["formula"]) != row["holds"]
    ] == []


@pytest.mark.parametrize("case", [case for case in FAULTS if "model" in case], ids=lambda case: case["id"])
def test_faults_reported_in_other_checkers(case):
    if case["expected"] == "error":
        with pytest.raises(riata.InputError):
            check(case["model"], case["formula"])
    else:
        assert holds(case["model"], case["formula"]) == (case["expected"] == "holds")


def test_the_digit_string_examples():
    model = "0000100100101110110122124303243"
    assert holds(model, "!X((!F((!p&q|r)U(p|!q|r)))U(F(p&q&!r)))")
    assert not holds(model, "X!((F(G!(!p|!q&r)))U((p&q|r)U(!p|q&r)))")


@pytest.mark.parametrize("seed", range(3))
def test_on_a_single_run_either_a_formula_or_its_negation_holds(seed):
    rng = np.random.default_rng(seed)
    for _ in range(200):
        model, text = single_run(rng, rng.integers(1, 9)), random_ltl(rng, rng.integers(1, 20))
        formula = riata.parse(text)
        expected = holds_on_lasso(formula, model.valuation(formula.atoms), model.indices[-1])
        assert (holds(model, text), holds(model, f"!({text})")) == (expected, not expected), text


@pytest.mark.skipif(not Spot.available(), reason="scripts/install_peers has not been run")
def test_verdicts_agree_with_spot():
    with Spot() as spot:
        for model, text in random_problems(1, 300):
            assert holds(model, text) == spot.check(model, riata.parse(text), 60)[0], text


def test_a_hashed_bitmap_changes_no_verdict(monkeypatch):
    expected = [holds(*problem) for problem in random_problems(2, 150, 100)]
    monkeypatch.setattr(emptiness, "whole_bitmap", lambda machine, *_: hashed_bitmap(machine, 1024))
    assert [holds(*problem) for problem in random_problems(2, 150, 100)] == expected


def test_testing_a_growing_product_changes_no_verdict(monkeypatch):
    expected = [holds(*problem) for problem in random_problems(3, 150, 300)]
    monkeypatch.setattr(emptiness, "FIRST_TEST", 1)
    assert [holds(*problem) for problem in random_problems(3, 150, 300)] == expected


@pytest.mark.parametrize("text", ["G !rare", "G (rare -> F q)", "G F rare -> F G p", "G F (q | X !q)"])
def test_the_number_of_threads_changes_neither_verdict_nor_lasso(text, monkeypatch):
    model, answers = large_model(200_000), []
    for threads in (1, 2, 4):
        monkeypatch.setattr(cpu, "cpu_threads", lambda threads=threads: threads)
        result = check(model, text)
        assert result.exact
        answers.append(result.counterexample)
    assert answers[0] == answers[1] == answers[2]


def test_the_output_is_the_same_under_any_hash_seed():
    program = (
        "from tests.explicit.test_engine import *\n"
        "print([check(*problem).counterexample for problem in random_problems(4, 60)])"
    )
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", program], env=os.environ | {"PYTHONHASHSEED": seed}, cwd=ROOT
        )
        for seed in ("1", "2")
    }
    assert len(outputs) == 1


def test_the_prefix_and_the_cycle_take_short_cuts():
    ring = [(state, (state + 1) % 50) for state in range(50)]
    stuck = [(state, 50 + (state + 1) % 50) for state in range(49, 100)]
    edges = [*ring, *stuck, (2, 70), (72, 70)]
    model = riata.Kripke.from_edges(100, edges, [0], {"p": np.arange(100) < 50})
    assert path_of(check(model, "G F p")) == ([0, 1, 2, 70, 71, 72], 3)
    assert path_of(check(model, "G p")) == ([0, 1, 2, 70, 71, 72], 3)


def test_a_near_violation_does_not_wait_for_the_whole_product():
    model, reports = large_model(1_000_000), []
    model.indices[0], model.labels[0] = 0, (True, False, False)
    assert path_of(check(model, "G (p -> F q)", progress=reports.append)) == ([0], 0)
    assert 0 < int("".join(filter(str.isdigit, reports[-1]))) < 250_000


def test_lassos_in_a_large_model_are_short():
    model = large_model(200_000)
    for text in ("G !rare", "G (p -> F q)", "G F rare -> F G p"):
        assert len(check(model, text).counterexample.steps) < 50


@pytest.mark.parametrize("marks", [31, 32, 33, 100])
def test_any_number_of_acceptance_sets(marks):
    atoms = [f"p{number}" for number in range(marks)]
    spokes = [edge for state in range(1, marks + 1) for edge in ((0, state), (state, 0))]
    labels = np.eye(marks + 1, marks, -1, dtype=bool)
    text = " | ".join(f"F G !{atom}" for atom in atoms)
    states, loop = path_of(check(riata.Kripke.from_edges(marks + 1, spokes, [0], labels, atoms), text))
    assert (len(states), loop) == (2 * marks, 0)
    for trap in (1, marks):
        edges = [(trap, trap) if edge == (trap, 0) else edge for edge in spokes]
        assert holds(riata.Kripke.from_edges(marks + 1, edges, [0], labels, atoms), text)


def test_depth_costs_no_stack():
    assert holds(BLINKER, "X " * 5000 + "p")
    assert not holds(BLINKER, "X " * 5001 + "p")
    assert holds(BLINKER, "(" * 20_000 + "G F p" + ")" * 20_000)
    assert holds(BLINKER, "!" * 20_000 + "G F " * 5000 + "p")
    assert not holds(BLINKER, "(X p & " * 20_000 + "p" + ")" * 20_000)


def test_a_sparse_product_needs_no_whole_bitmap():
    states = 100_000
    ring = riata.Kripke(
        np.arange(states + 1), (np.arange(states) + 1) % states, [0], {"p": np.arange(states) == 999}
    )
    assert holds(ring, "X " * 999 + "p", memory=0.02)
    assert not holds(ring, "X " * 998 + "p", memory=0.02)


@pytest.mark.parametrize(
    ("limit", "reason"),
    [({"memory": 0.0005}, "memory"), ({"memory": 0.015}, "memory"), ({"timeout": 1e-3}, "time")],
)
def test_limits_give_unknown(limit, reason):
    states = np.arange(300_000)
    sinking = riata.Kripke(np.arange(300_001), np.maximum(states - 1, 0), states, {"p": states > 0})
    result = check(sinking, "F G !p", **limit)
    assert result.verdict == "unknown"
    assert f"{reason} limit" in result.reason
