"""A counterexample that fails its replay reaches the user as a fault in Riata, wherever it arises."""

import json
from xml.etree import ElementTree

import numpy as np
import pytest

import riata
from riata.batch import screening
from riata.engines import explicit
from riata.engines.ctl import checker
from riata.engines.protocol import Outcome
from riata.kernels.compositional.solver import LASSO_SIZE, LOOP, OUTCOME, VIOLATED
from riata.models.kripke import Path
from riata.portfolio import systems
from riata.runtime.loading import resolve
from riata.server.queries import Batch, read
from riata.server.service import Session
from riata.server.settings import Settings
from riata.system.transition_system import Trace

pytestmark = pytest.mark.provokes_fault
DIGITS = "0000100100101110110122124303243"
FAULT = "fault in Riata"


@pytest.fixture
def wrong_about_q(monkeypatch):
    """The explicit engine refutes every formula with q in it, by a path that satisfies `F q`."""
    decide, lasso = explicit.decide, Outcome(False, Path(np.array([0, 1]), 0))
    monkeypatch.setattr(
        explicit, "decide", lambda p, *rest: lasso if "q" in p.formula.atoms else decide(p, *rest)
    )


@pytest.mark.parametrize(
    ("formula", "evidence"),
    [
        ("F q", ([0, 1], 0)),
        ("false", ([0, 2], 1)),
        ("false", ([1, 2], 0)),
        ("F p", ([0, 1], None)),
        ("false", None),
    ],
)
def test_a_false_counterexample_never_leaves(monkeypatch, formula, evidence):
    path = evidence and Path(np.array(evidence[0]), evidence[1])
    monkeypatch.setattr(explicit, "decide", lambda *_: Outcome(False, path))
    with pytest.raises(riata.InternalError, match=FAULT):
        riata.check(DIGITS, formula)


@pytest.mark.parametrize("formula", ["AG !r", "EF q"])
def test_a_ctl_path_is_replayed_too(monkeypatch, formula):
    monkeypatch.setattr(checker, "decide", lambda *_: Outcome(False, Path(np.array([0, 1]), 0)))
    with pytest.raises(riata.InternalError, match="did not refute"):
        riata.check(DIGITS, formula, logic="ctl")


def test_a_trace_of_a_cone_is_replayed_on_the_whole_model(monkeypatch):
    model = {
        "format": "smv",
        "text": "MODULE main VAR a : boolean; n : 0..3; ASSIGN next(n) := (n + 1) mod 4;",
    }
    monkeypatch.setattr(systems, "lifted", lambda *_: Trace([[False, 0]], 0))
    with pytest.raises(riata.InternalError, match="not a path"):
        riata.check(model, "F a")


def test_the_command_names_the_fault(wrong_about_q, cli, tmp_path):
    report = tmp_path / "report.xml"
    status, out, err = cli("check", DIGITS, "-f", "true", "-f", "F q", "--jobs", "1", "--junit", report)
    assert (status, out.count("holds: "), "unknown" in out, FAULT in err) == (3, 1, False, True)
    assert FAULT in ElementTree.parse(report).find(".//error").get("message")


def test_the_search_for_vacuity_hides_none(monkeypatch):
    decide = explicit.decide
    monkeypatch.setattr(
        explicit, "decide", lambda p, *rest: decide(p, *rest) if p.formula.atoms[1:] else Outcome(False)
    )
    with pytest.raises(riata.InternalError):
        riata.check(DIGITS, "F q | F p", explain=True)


def test_a_batch_goes_on(wrong_about_q):
    broken, fine = riata.check_many([(DIGITS, "F q"), (DIGITS, "F p")], engine="explicit")
    assert (broken.verdict, FAULT in broken.error, fine.verdict) == ("error", True, "violated")


def test_a_packed_batch_retries_nothing_in_silence(monkeypatch):
    decide_batch = screening.decide_batch

    def damaged(*arguments, **keywords):
        answers, on_gpu = decide_batch(*arguments, **keywords)
        assert answers.fields[0, OUTCOME] == VIOLATED
        answers.fields[0, LASSO_SIZE], answers.fields[0, LOOP] = 1, 0
        return answers, on_gpu

    monkeypatch.setattr(screening, "decide_batch", damaged)
    broken, fine = riata.check_many([(DIGITS, "F p"), (DIGITS, "F q")])
    assert (broken.verdict, broken.line, FAULT in broken.error, fine.holds) == ("error", 1, True, True)


def test_the_service_goes_on(wrong_about_q):
    class InThisProcess:
        def run(self, job, *_):
            return resolve(job.task)(*job.arguments)

    body = {"problems": [{"model": DIGITS, "formula": formula} for formula in ("F q", "F p")]}
    broken, fine = Session(InThisProcess(), Settings(), bool).check_batch(
        read(json.dumps(body).encode(), Batch)
    )
    assert (broken["verdict"], FAULT in broken["error"], fine["verdict"]) == ("error", True, "violated")
