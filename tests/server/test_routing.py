import time

import pytest

import riata
from riata.engines.protocol import Outcome
from riata.errors import UnavailableError
from riata.portfolio import checking, routing
from riata.results import Prediction, Verdict

DIGITS = "0000100100101110110122124303243"


def of_length(length):
    return "X " * (length - 1) + "true"


class Engines:
    """Stands in for the engines, so that each way through the routing can be chosen and seen."""

    def __init__(self):
        self.calls = []
        self.exact = lambda deadline: Outcome(True, engine="explicit")
        guess = Outcome(None, engine="gnn", prediction=Prediction("gnn", 0.2))
        self.approximate = lambda deadline: guess

    def __call__(self, model, prop, options, name, deadline):
        self.calls.append((name, deadline.seconds))
        return getattr(self, name)(deadline)

    @property
    def order(self):
        return [engine for engine, _ in self.calls]


@pytest.fixture
def engines(monkeypatch):
    monkeypatch.setattr(checking, "_solve", stand_in := Engines())
    return stand_in


def run_out(deadline):
    time.sleep(deadline.remaining + 0.001)
    return Outcome(None, reason="the time limit was reached")


def check(length, **options):
    return riata.check(DIGITS, of_length(length), engine="auto", **options)


def test_up_to_the_length_no_learner_runs(engines):
    result = check(100)
    assert (result.route, result.holds, result.prediction, engines.order) == ("exact", True, None, ["exact"])


def test_above_it_the_exact_engine_briefly_follows_and_overrules_the_learner(engines):
    result = check(101)
    assert engines.order == ["approximate", "exact"]
    assert engines.calls[1][1] == 0.25
    assert (result.route, result.holds, result.prediction.verdict) == ("approximate", True, Verdict.VIOLATED)


def test_an_unsettled_prediction_is_not_exact(engines):
    engines.exact = run_out
    result = check(11, exact_length=10, settle_seconds=0.01)
    assert (result.route, result.verdict, result.exact) == ("approximate", Verdict.VIOLATED, False)
    assert result.reason == "above length 10 the exact engine gets a brief try, not the time limit"


def test_settling_can_be_turned_off(engines):
    assert not check(101, settle_seconds=0).exact
    assert engines.order == ["approximate"]


def test_only_the_time_limit_brings_a_learner_to_a_short_formula(engines):
    engines.exact = lambda deadline: Outcome(None, reason="the memory limit was reached")
    assert check(5, timeout=60).prediction is None
    engines.exact = run_out
    result = check(5, timeout=0.01)
    assert (result.route, result.exact, result.prediction.learner) == ("exact", False, "gnn")
    assert engines.calls[-1] == ("approximate", routing.PREDICTION_SECONDS)


def unavailable(deadline):
    raise UnavailableError("no learner is installed")


@pytest.mark.parametrize("failure", [unavailable, lambda deadline: Outcome(None, reason="too many states")])
def test_without_a_prediction_the_exact_engine_gets_the_time(engines, failure):
    engines.approximate = failure
    result = check(101, timeout=60)
    assert (result.route, result.holds) == ("exact", True)
    assert [seconds for _, seconds in engines.calls] == [pytest.approx(30, abs=5), 60]


def test_ctl_is_never_predicted(engines):
    assert riata.check(DIGITS, "AX " * 60 + "p", engine="auto", logic="ctl").route == "exact"
    assert engines.order == ["exact"]
