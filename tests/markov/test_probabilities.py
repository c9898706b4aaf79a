import random
from fractions import Fraction

import numpy as np
import psutil
import pytest

import riata
from riata.engines.markov.chain import Chain
from riata.engines.markov.exact import by_splitting
from riata.markov import markov_chain, probability, violation_curve
from riata.runtime.deadline import Deadline
from scripts.benchmarks.markov import grid_walk
from scripts.measuring import ROOT
from scripts.peers import storm
from tests.markov.oracles import exact_probability, random_chain, random_formula, violation_chances

LIGHT, NO_SKIP = ROOT / "examples/traffic_light.json", "G(green -> X yellow)"
H, T = 0.3, 0.7
TOSS = {"h": H, "t": T}
COIN = markov_chain({"h": TOSS, "t": TOSS})


def ruin(total, up, start):
    moves = {money: {money + 1: up, money - 1: 1 - up} for money in range(1, total)}
    return markov_chain(moves, start, {total: "rich"})


def test_the_traffic_light_is_violated_fails_surely_and_survives_k_greens_with_a_power():
    assert riata.check(LIGHT, NO_SKIP).verdict == "violated"
    answer = probability(LIGHT, NO_SKIP)
    assert (answer.probability, answer.on_graph, answer.warnings) == (0, True, ())
    greens_left = [(steps + 2) // 3 for steps in range(101)]
    assert violation_curve(LIGHT, NO_SKIP, 100).curve == pytest.approx(
        [1 - 0.8**k for k in greens_left], abs=1e-12
    )


@pytest.mark.parametrize(("total", "up", "start"), [(10, 0.4, 3), (100, 0.51, 20), (1000, 0.4, 300)])
def test_gamblers_ruin(total, up, start):
    odds = (1 - up) / up
    expected = (odds**start - 1) / (odds**total - 1)
    assert probability(ruin(total, up, start), "F rich").probability == pytest.approx(
        expected, rel=1e-9, abs=0
    )


@pytest.mark.parametrize("face", ["one", "two", "three", "four", "five", "six"])
def test_knuth_and_yaos_die(face):
    assert probability(ROOT / "examples/die.tra", f"!done U {face}").probability == pytest.approx(
        1 / 6, abs=1e-12
    )


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("X X h", H),
        ("X(h U (t & X t))", T),
        ("X(!(h & X h) U (t & X t))", T * T * (1 + H) / (1 - H * T)),
        ("G F (h & X h & X X t) & X(t U (h & X h))", H),
        ("F G h | X (h <-> X h)", H * H + T * T),
        ("X G<=40 t | F G h", T**41),
        ("X F<=3 h & G F t", 1 - T**4),
        ("X (t U<=2 h)", H * (1 + T + T * T)),
        ("X " * 60 + "h", H),
    ],
)
def test_coins_under_nested_formulas(formula, expected):
    assert probability(COIN, formula).probability == pytest.approx(expected, rel=1e-9, abs=0)


@pytest.mark.parametrize("length", [20, 45, 60, 400])
def test_a_chain_that_takes_exponentially_long_to_be_absorbed(length):
    """Haddad and Monmege's example. Iteration stops near 0, and from length 55 a factorisation fails too."""
    moves = {0: {1: 0.7, -1: 0.3}}
    moves |= {side * n: {side * (n + 1): 0.4, 0: 0.6} for n in range(1, length) for side in (1, -1)}
    answer = probability(markov_chain(moves, 0, {length: "goal"}), "F goal")
    assert answer.probability == pytest.approx(0.7, abs=1e-12)


def test_a_long_fair_walk():
    assert probability(ruin(20_000, 0.5, 6000), "F rich").probability == pytest.approx(0.3, abs=1e-12)


@pytest.mark.parametrize("rare", [1e-9, 1e-17, 1e-200])
def test_rare_exits_beside_a_cycle_of_probability_nearly_one(rare):
    loop = markov_chain({"a": {"a": 1 - 4 * rare, "win": rare, "lose": 3 * rare}})
    cycle = markov_chain({"a": {"b": 1 - 4 * rare, "win": rare, "lose": 3 * rare}, "b": {"a": 1}})
    for chain in (loop, cycle):
        assert probability(chain, "F win").probability == pytest.approx(0.25, abs=1e-12)


def test_a_wide_graph_is_solved_by_iteration():
    states, rng = 6000, np.random.default_rng(0)
    targets = rng.integers(states, size=(states, 4))
    targets[1:40] = np.arange(1, 40)[:, None]
    labels = {"even": np.arange(states) % 2 == 0}
    chain, reports = riata.Kripke(np.arange(states + 1) * 4, targets.ravel(), [0], labels), []
    parts = [
        probability(chain, f"F G {atom}", progress=reports.append).probability for atom in ("even", "!even")
    ]
    assert sum(parts) == pytest.approx(1, abs=1e-12) and min(parts) > 0.2
    assert any("iteration" in report for report in reports) and not any(
        "factoris" in report for report in reports
    )


def test_a_rounded_one_or_zero_is_not_called_exact():
    for formula, value in [("F<=3000 t", 1), ("G<=3000 h", 0), ("G<=3000 h & G F t", 0)]:
        answer = probability(COIN, formula)
        assert (answer.probability, answer.on_graph) == (value, False) and "rounded" in answer.summary


def test_a_far_bound_at_the_top():
    chain = markov_chain({"wait": {"wait": 0.9999, "done": 0.0001}})
    assert probability(chain, "F<=10000 done").probability == pytest.approx(1 - 0.9999**10000, abs=1e-11)


@pytest.mark.parametrize("seed", range(6))
def test_random_problems_match_the_textbook_algorithm_in_fractions(seed):
    rng, proper = random.Random(seed), 0
    for _ in range(100):
        model, text = random_chain(rng, rng.randint(1, 6)), random_formula(rng, rng.randint(1, 10))
        formula = riata.parse(text)
        expected = exact_probability(model, formula)
        answer, split = probability(model, text), by_splitting(Chain.of(model), formula, 2**30, Deadline())
        assert [answer.probability, split.value] == pytest.approx([float(expected)] * 2, abs=1e-12), text
        assert answer.on_graph == split.on_graph == (expected in (0, 1)), text
        proper += not answer.on_graph
    assert proper >= 5


def test_a_formula_and_its_negation_sum_to_one():
    rng, proper = random.Random(1), 0
    for _ in range(150):
        model, text = random_chain(rng, rng.randint(5, 30)), random_formula(rng, rng.randint(10, 80))
        value = probability(model, text).probability
        assert value + probability(model, f"!({text})").probability == pytest.approx(1, abs=1e-11), text
        proper += 0 < value < 1
    assert proper >= 20


def test_curves_match_progression_on_syntax_trees():
    rng, rising = random.Random(2), 0
    for _ in range(400):
        model, text = random_chain(rng, rng.randint(1, 5)), random_formula(rng, rng.randint(1, 12))
        expected, answer = violation_chances(model, riata.parse(text), 5), violation_curve(model, text, 5)
        assert answer.curve == pytest.approx([float(value) for value in expected], abs=1e-12), text
        assert answer.on_graph == (expected[-1] in (0, 1)), text
        assert [*range(*answer.uncertain)] == [n for n, chance in enumerate(expected) if 0 < chance < 1], text
        rising += expected[1] < expected[-1]
    assert rising >= 20


def test_progression_folds_constants_and_infers_nothing_more():
    assert violation_curve(COIN, "X h & X !h", 2).curve == (0, 1, 1)
    assert violation_curve(COIN, "F t & G !t", 2).curve == pytest.approx([0, T, 1 - H * H])
    never = violation_curve(COIN, "F nowhere", 50)
    assert never.violation_probability == 0 and "no proof" in never.warnings[-1]


def test_pending_deadlines_absorb_each_other():
    """Sets of pending deadlines would be 2^60 residuals."""
    assert violation_curve(COIN, "G(h -> F<=60 (h & t))", 100, memory=0.05).curve[59:61] == (0, 1)


def test_uniform_choices_count_a_repeated_successor_once_and_say_so():
    chain = markov_chain({"a": ["b", "b", "c"], "b": ["b"], "c": ["c"]}, ["a", "b"])
    answer = probability(chain, "F b")
    assert answer.probability == Fraction(3, 4)
    assert "uniform" in answer.warnings[0] and "equally likely" in answer.warnings[1]


def test_rows_that_nearly_sum_to_one_are_scaled():
    chain = markov_chain({"a": dict.fromkeys("abc", 0.333333)})
    assert probability(chain, "F b").probability == pytest.approx(0.5, abs=1e-14)
    assert probability(chain, "X b").probability == pytest.approx(1 / 3, abs=1e-14)


@pytest.mark.parametrize(("limit", "cause"), [({"memory": 0.002}, "memory"), ({"timeout": 0.2}, "time")])
@pytest.mark.parametrize("ask", [probability, violation_curve])
def test_limits_end_an_exponential_problem(ask, limit, cause):
    with pytest.raises(riata.LimitReached, match=cause):
        ask(COIN, f"G(h -> {'X ' * 40} t)", **limit)


@pytest.mark.skipif(not storm.available(), reason="Storm is not installed")
def test_storm_agrees_on_a_grid():
    grid = grid_walk(12)
    for formula, query in [("F goal", 'P=? [F "goal"]'), ("F<=30 goal", 'P=? [F<=30 "goal"]')]:
        expected = storm.probability(grid, query, 60).probability
        assert probability(grid, formula).probability == pytest.approx(expected, abs=1e-5)


def test_factorisations_give_their_memory_back():
    """SciPy frees the factors only in the thread that made them."""
    grid, process = grid_walk(121), psutil.Process()
    sizes = []
    for _ in range(12):
        assert probability(grid, "F goal").probability == pytest.approx(0.25, abs=1e-12)
        sizes.append(process.memory_info().rss)
    assert sizes[-1] - sizes[3] < 25 * 2**20
