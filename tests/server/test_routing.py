import time

import pytest

import riata
from riata.engines.notices import ERROR_IS_REACHABLE, UNFAMILIAR
from riata.engines.protocol import Outcome
from riata.errors import InputError, InternalError, UnavailableError
from riata.learners import circuit_prediction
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
        self.approximate = self.listed = lambda deadline: guess

    def __call__(self, model, prop, options, name, deadline):
        name = "listed" if name == routing.ON_STATES else name
        self.calls.append((name, deadline.seconds))
        return getattr(self, name)(deadline)

    @property
    def order(self):
        return [engine for engine, _ in self.calls]


@pytest.fixture
def engines(monkeypatch):
    monkeypatch.setattr(checking, "outcome_of", stand_in := Engines())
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
    assert engines.order == ["listed", "exact"]
    assert engines.calls[1][1] == 0.25
    assert (result.route, result.holds, result.prediction.verdict) == ("approximate", True, Verdict.VIOLATED)


def test_an_unsettled_prediction_is_not_exact(engines):
    engines.exact = run_out
    result = check(11, exact_length=10, settle_seconds=0.01)
    assert (result.route, result.verdict, result.exact) == ("approximate", Verdict.VIOLATED, False)
    assert result.reason == "above length 10 the exact engine gets a brief try, not the time limit"


def test_settling_can_be_turned_off(engines):
    assert not check(101, settle_seconds=0).exact
    assert engines.order == ["listed"]


def out_of_memory(deadline):
    return Outcome(None, reason="out of memory", warnings=["a dead end"])


def test_any_limit_brings_a_learner_to_a_short_formula(engines):
    engines.exact = out_of_memory
    result = check(5, timeout=60)
    assert (result.verdict, result.exact, result.reason) == (Verdict.VIOLATED, False, "out of memory")
    assert "a dead end" in result.warnings
    engines.exact = run_out
    result = check(5, timeout=0.01)
    assert (result.route, result.exact, result.prediction.learner) == ("exact", False, "gnn")
    assert engines.calls[-1] == ("approximate", routing.PREDICTION_SECONDS)


def unavailable(deadline):
    raise UnavailableError("no learner is installed")


@pytest.mark.parametrize("failure", [unavailable, lambda deadline: Outcome(None, reason="too many states")])
def test_without_a_prediction_the_exact_engine_gets_the_time(engines, failure):
    engines.listed = failure
    result = check(101, timeout=60)
    assert (result.route, result.holds) == ("exact", True)
    assert [seconds for _, seconds in engines.calls] == [pytest.approx(30, abs=5), 60]


def test_a_long_formula_on_a_large_model_is_predicted_last(engines):
    engines.listed, engines.exact = unavailable, out_of_memory
    result = check(101)
    assert engines.order == ["listed", "exact", "approximate"]
    assert (result.route, result.prediction.learner, result.reason) == ("exact", "gnn", "out of memory")


def test_ctl_is_predicted_last_whatever_its_length(engines):
    engines.exact = out_of_memory
    result = riata.check(DIGITS, "AX " * 120 + "p", engine="auto", logic="ctl")
    assert (result.route, result.exact, engines.order) == ("exact", False, ["exact", "approximate"])


def test_a_model_that_reaches_error_gets_no_guess(engines):
    engines.exact = lambda deadline: Outcome(None, reason=ERROR_IS_REACHABLE)
    assert (check(5).verdict, engines.order) == (Verdict.UNKNOWN, ["exact"])


@pytest.mark.provokes_fault
def test_a_fault_in_a_probe_is_not_hidden(engines):
    def faulty(deadline):
        raise InternalError("one probe proved the property that another refuted")

    engines.exact, engines.approximate = out_of_memory, faulty
    with pytest.raises(InternalError, match="one probe"):
        check(5)


@pytest.mark.parametrize(
    ("chance", "word"), [(0.25, "violated"), (0.4, "unsure"), (0.67, "unsure"), (0.75, "holds")]
)
def test_a_guess_near_one_half_names_no_verdict(engines, cli, chance, word):
    engines.exact = out_of_memory
    engines.approximate = lambda deadline: Outcome(None, prediction=Prediction("gnn", chance))
    status, out, _ = cli("check", DIGITS, "-f", "G p", "--engine", "auto")
    assert status == 3 and out.startswith(f"predicted, not proved, {word}: G p") and f"{chance:.1%}" in out


def damaged(deadline):
    raise InputError("these weights are damaged", "/weights/gnn.json")


def unfamiliar(deadline):
    return Outcome(None, stage=UNFAMILIAR, prediction=Prediction("gnn", 0.99), warnings=["it is unlike any"])


@pytest.mark.parametrize(
    ("learner", "ending"),
    [
        (unfamiliar, "; there is no prediction: it is unlike any"),
        (unavailable, "; there is no prediction: no learner is installed"),
        (damaged, "; there is no prediction: these weights are damaged"),
        (run_out, "; there is no prediction: the learner ran out of time"),
        (out_of_memory, ""),
    ],
)
def test_an_unknown_with_no_guess_says_why(engines, monkeypatch, learner, ending):
    monkeypatch.setattr(routing, "PREDICTION_SECONDS", 0.01)
    engines.exact, engines.approximate = out_of_memory, learner
    result = check(5, timeout=0.05)
    assert (result.verdict, result.prediction, result.stage) == (Verdict.UNKNOWN, None, None)
    assert result.reason == "out of memory" + ending


def test_a_guess_leaves_no_evidence_and_passes_no_test(engines, cli, tmp_path):
    engines.exact = out_of_memory
    trace, report = tmp_path / "trace.csv", tmp_path / "report.xml"
    flags = ["--engine", "auto", "--schedule", "fixed", "--explain", "--trace", trace, "--junit", report]
    status, out, _ = cli("check", DIGITS, "-f", "G p", *flags)
    assert (status, trace.exists()) == (3, False) and out.startswith("predicted, not proved, violated")
    assert '<skipped message="only a prediction; out of memory"' in report.read_text()


@pytest.mark.parametrize(
    ("bits", "formula", "logic", "route", "learner"),
    [
        (2, of_length(101), "ltl", "approximate", "xgboost"),
        (32, of_length(101), "ltl", "exact", "from the circuit"),
        (2, "AG EF x = 0ud2_0", "ctl", "exact", "from the circuit"),
    ],
    ids=["small", "large", "branching"],
)
def test_only_a_model_that_is_listed_loses_the_time_limit(monkeypatch, bits, formula, logic, route, learner):
    solve, limits = checking._solve, []

    def unless_exact(model, prop, options, name, deadline):
        if name != "exact":
            return solve(model, prop, options, name, deadline)
        limits.append(deadline.seconds)
        return out_of_memory(deadline)

    guess = Outcome(None, prediction=Prediction("from the circuit", 0.7))
    monkeypatch.setattr(checking, "_solve", unless_exact)
    monkeypatch.setattr(circuit_prediction, "meant_by", lambda *_: ["a learner"])
    monkeypatch.setattr(circuit_prediction, "_from_circuit", lambda *_: guess)
    model = {"format": "smv", "text": f"MODULE main VAR x : unsigned word[{bits}];"}
    formula = formula.replace("true", f"x = 0ud{bits}_0")
    result = riata.check(model, formula, engine="auto", logic=logic, timeout=60)
    assert (result.route, result.prediction.learner) == (route, learner)
    assert limits == [60 if route == "exact" else 0.25]
