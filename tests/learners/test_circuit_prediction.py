import shutil
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

import riata
from riata.learners import cards, novelty
from riata.learners.observations import Observation
from riata.learners.probes import FEATURES
from riata.learners.stored import best_learner

WIDE = {
    "format": "smv",
    "text": "MODULE main VAR n : unsigned word[40]; ASSIGN init(n) := 0ud40_0; next(n) := n + 0ud40_2;",
}
RING = {
    "format": "fsp",
    "text": "P(I=0) = (take[I] -> take[(I + 1) % 40] -> P). ||RING = forall [i:0..39] P(i).",
}


@pytest.fixture(autouse=True)
def no_listing(monkeypatch):
    monkeypatch.setattr("riata.portfolio.system_as_graph.listed", pytest.fail)


@pytest.mark.parametrize("formula, verdict", [("G n != 0ud40_5", "holds"), ("G n != 0ud40_6", "violated")])
def test_a_model_too_large_to_list_gets_a_guess_that_is_no_proof(engine, formula, verdict):
    result = riata.check(WIDE, formula, engine=engine)
    assert (result.verdict, result.prediction.learner) == (verdict, engine)
    assert not (result.exact or result.holds or result.counterexample)


def test_networks_circuits_and_requirements_get_a_guess():
    (deadlock,) = riata.check_all(RING, property="deadlock", engine="xgboost")
    (bad,) = riata.check_all({"format": "aiger", "text": "aag 2 1 1 0 0 1\n2\n4 2\n4\n"}, engine="xgboost")
    assert deadlock.prediction and bad.verdict == "violated" and not (deadlock.exact or bad.exact)
    answer = riata.sat(["G (p <-> X X !p)", "F G p"], engine="xgboost")
    assert answer.verdict == "unknown" and answer.prediction.probability_satisfiable < 0.5


def test_weights_without_a_learner_for_circuits_say_so(tmp_path):
    for path in cards.SHIPPED.glob("xgboost-probing.*"):
        shutil.copy(path, tmp_path)
    answer = riata.sat(["G p"], engine="xgboost", weights=str(tmp_path))
    assert answer.prediction is None and "no learner that reads circuits" in answer.reason


def observation(features, source="circuit"):
    return Observation(np.asarray(features, np.float32), None, source, False, False, None, (), 0.0)


def test_no_learner_overrules_a_probe():
    left_open = observation(np.zeros(len(FEATURES)))
    given = [replace(left_open, settled=settled) for settled in (False, None, True)]
    refuted, guess, proved = best_learner("xgboost", cards.SHIPPED, "circuit").probabilities(given)
    assert 0 < refuted < 0.001 < guess < 0.999 < proved < 1


@pytest.mark.parametrize(
    ("source", "settled", "stage", "warning"),
    [
        ("graph", True, "probe", "evidence is not checked"),
        ("graph", None, "unlike training", "no problem there was safety of a graph"),
        ("circuit", None, None, "often wrong"),
    ],
)
def test_a_guess_says_what_it_rests_on(monkeypatch, source, settled, stage, warning):
    usual = cards.read_card(cards.SHIPPED, "xgboost-circuit").trained_on.region.low
    seen = replace(observation(usual, source), settled=settled)
    monkeypatch.setattr("riata.learners.observing.observe", lambda *_, **__: seen)
    result = riata.check(WIDE, "G n != 0ud40_5", engine="xgboost")
    assert (result.stage, result.exact) == (stage, False) and warning in result.warnings[-1]


def test_novelty_is_measured_against_what_unseen_families_are_like():
    rng = np.random.default_rng(0)
    tasks = [SimpleNamespace(family=n % 5, observation=observation(rng.random(2))) for n in range(100)]
    region, names = novelty.range_of(tasks).region, ["latches", "gates"]
    assert novelty.differences(region, observation([1.1, 0.5]), names) == []
    (cause,) = novelty.differences(region, observation([0.5, 3]), names)
    assert cause == "its measure 'gates' is higher than any there"
    assert "'latches' is lower" in novelty.differences(region, observation([-3, 0.5]), names)[0]
    assert novelty.differences(region, observation([0.5, 0.5], "network"), names) == [
        "no problem there was safety of an FSP model"
    ]
