"""What the questions do with a learner's guess. A stand-in gives it, so that its meaning can be followed."""

import json

import pytest

import riata
from riata.engines.notices import UNFAMILIAR
from riata.engines.protocol import Outcome
from riata.errors import LimitReached
from riata.portfolio import checking
from riata.registry import LEARNERS
from riata.results import Prediction

_outcome_of = checking.outcome_of


class Learner:
    """Right, and 90% sure. The exact engine gives up once it has answered `proofs` times."""

    def __init__(self):
        self.proofs, self.guesses, self.stage = 0, 0, None

    def __call__(self, model, prop, options, name, deadline):
        if name not in LEARNERS:
            if (proofs := self.proofs) == 0:
                raise LimitReached("out of memory")
            self.proofs = proofs - 1
            return _outcome_of(model, prop, options, name, deadline)
        self.guesses += 1
        guess = Prediction("gnn", 0.9 if _outcome_of(model, prop, options, "exact", deadline).holds else 0.1)
        warnings = ["it is unlike any"] * bool(self.stage)
        return Outcome(None, engine="gnn", prediction=guess, stage=self.stage, warnings=warnings)


@pytest.fixture
def learner(monkeypatch):
    monkeypatch.setattr(checking, "outcome_of", stand_in := Learner())
    return stand_in


@pytest.mark.parametrize(("engine", "reason"), [("auto", "out of memory"), ("gnn", None)])
@pytest.mark.parametrize(("requirements", "chance"), [(["p", "q"], 0.9), (["p", "q", "!p"], 0.1)])
def test_a_guess_is_no_verdict(learner, engine, reason, requirements, chance):
    answer = riata.sat(requirements, engine=engine, explain=True)
    assert answer.to_dict()["prediction"] == {"learner": "gnn", "probability_satisfiable": chance}
    assert (answer.verdict, answer.exact, bool(answer), answer.reason) == ("unknown", False, False, reason)
    assert (answer.conflict, answer.witness, answer.implied, learner.guesses) == (None, None, None, 1)


@pytest.mark.parametrize(
    ("question", "a", "b", "proofs", "chance"),
    [
        ("implies", "p & q", "p", 0, 0.9),
        ("implies", "p", "p & q", 0, 0.1),
        ("equivalent", "p & q", "p", 0, 0.1),
        ("equivalent", "p", "p & q", 0, 0.1),
        ("equivalent", "p & q", "p", 1, 0.1),
        ("equivalent", "p", "!!p", 1, 0.9),
    ],
)
def test_a_comparison_has_the_chance_of_yes(learner, question, a, b, proofs, chance):
    learner.proofs = proofs
    answer = getattr(riata, question)(a, b, engine="auto")
    assert (answer.verdict, answer.prediction, learner.guesses) == ("unknown", Prediction("gnn", chance), 1)


def test_no_learner_has_a_say_in_a_conflict_or_an_explanation(learner):
    learner.proofs = 1
    answer = riata.sat(["p", "q", "!p"], engine="auto")
    assert (answer.verdict, answer.conflict, answer.minimal) == ("unsatisfiable", [1, 2, 3], False)
    learner.proofs = 1
    assert riata.sat(["p", "p | q"], engine="auto", explain=True)
    assert riata.sat("p").reason == "out of memory"
    assert learner.guesses == 0


def test_auto_withholds_an_unfamiliar_guess_and_a_named_learner_warns(learner):
    learner.stage = UNFAMILIAR
    answer = riata.sat("p", engine="auto")
    assert answer.prediction is None and answer.reason.endswith("no prediction: it is unlike any")
    answer = riata.sat("p", engine="gnn")
    assert answer.prediction and answer.warnings == ["it is unlike any"]


def test_the_commands_say_that_it_is_a_guess(learner, cli):
    status, out, _ = cli("sat", "-f", "p", "-f", "q", "--engine", "auto", "--schedule", "fixed")
    assert status == 3 and out.startswith("unknown") and "they can all hold at 90.0%" in out
    status, out, _ = cli("implies", "p", "q", "--engine", "gnn")
    assert status == 3 and "only a prediction: gnn puts the chance that A implies B at 10.0%" in out


@pytest.mark.parametrize("results", ["results.jsonl", "results.csv"])
def test_a_batch_counts_guesses_and_resumes_with_another_schedule(learner, cli, tmp_path, results):
    rows = [{"question": "sat", "formula": "p"}, {"question": "implies", "a": "p", "b": "q"}]
    (problems := tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    for more in ([], ["--resume", "--schedule", "fixed"]):
        status, _, err = cli("batch", problems, "-o", tmp_path / results, "--engine", "auto", *more)
        assert status == 0 and err.strip().endswith(": 2 only predicted")
    guesses = [answer.prediction for answer in riata.check_many(rows, engine="gnn")]
    assert guesses == [riata.SatisfiabilityPrediction("gnn", 0.9), Prediction("gnn", 0.1)]
