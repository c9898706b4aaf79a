"""One behavioural suite, for every engine of the table on every form of model that it can take."""

from itertools import pairwise

import pytest

import riata
from riata.registry import ENGINE_NAMES, LEARNERS

EDGES = {"idle": ["idle", "wait"], "wait": ["busy"], "busy": ["idle", "done"], "done": ["done"]}
MODELS = {
    "kripke": {
        "states": {state: [state] for state in EDGES},
        "initial": ["idle"],
        "transitions": [[source, target] for source, targets in EDGES.items() for target in targets],
    },
    "smv": {
        "format": "smv",
        "text": """MODULE main VAR s : {i, w, b, d}; unread : 0..2;
            ASSIGN init(s) := i; next(s) := case s = i : {i, w}; s = w : b; s = b : {i, d}; TRUE : d; esac;
            next(unread) := (unread + 1) mod 3;
            DEFINE idle := s = i; wait := s = w; busy := s = b; done := s = d;""",
    },
    "fsp": {
        "format": "fsp",
        "text": "P = (idle->I), I = (idle->I | wait->busy->B), B = (idle->I | done->D), D = (done->D).",
    },
}
SAFE = {"G (wait -> X busy)": True, "G (done -> X done)": True, "G !done": False, "G (busy -> X idle)": False}
LIVE = {"G (wait -> F busy)": True, "F wait": False, "idle U wait": False, "F G idle": False}
BRANCHING = {
    "AG EF done": True,
    "AG EF idle": False,
    "EG idle": True,
    "AF done": False,
    "AG (wait -> AX busy)": True,
}
EXACT = [name for name in ENGINE_NAMES if name not in LEARNERS]
BOUNDED = ("bmc", "smt")


def check(form, formula, engine, **options):
    formula = formula.replace("G", "[]").replace("F", "<>") if form == "fsp" else formula
    return riata.check(MODELS[form], formula, engine=engine, fair_choice=False, bound=8, **options)


def require_a_run(trace):
    names = {state[0]: state for state in EDGES}
    states = [step.state or step.action or names[step.values["s"]] for step in trace.steps]
    closed = states if trace.loop is None else [*states, states[trace.loop]]
    assert states[0] == "idle"
    assert all(target in EDGES[source] for source, target in pairwise(closed))


@pytest.mark.parametrize("form", MODELS)
@pytest.mark.parametrize("engine", EXACT)
def test_ltl(form, engine):
    for formula, holds in (SAFE | LIVE).items():
        result = check(form, formula, engine)
        if engine in BOUNDED and holds and formula in LIVE:
            assert (result.verdict, result.exact, "bound" in result.reason) == ("unknown", False, True)
        else:
            assert (result.exact, result.holds, result.counterexample is None) == (True, holds, holds), (
                formula
            )
        if not holds:
            require_a_run(result.counterexample)


@pytest.mark.parametrize("form", ["kripke", "smv"])
@pytest.mark.parametrize("engine", EXACT)
def test_ctl_is_decided_or_refused_with_a_way_out(form, engine):
    is_complete = engine in ("exact", "auto", "bdd") or (form, engine) == ("kripke", "explicit")
    for formula, holds in BRANCHING.items():
        if form == "kripke" and not is_complete and engine != "ic3":
            with pytest.raises(riata.InputError, match=r"use exact, explicit, bdd$"):
                check(form, formula, engine, logic="ctl")
        elif is_complete or "E" not in formula:
            result = check(form, formula, engine, logic="ctl")
            assert (result.exact, result.holds) == (True, holds), formula
            assert holds or "fails_in_initial_state" in result.details
        else:
            assert "--engine bdd" in check(form, formula, engine, logic="ctl").reason


@pytest.mark.parametrize("form", MODELS)
@pytest.mark.parametrize("engine", LEARNERS)
def test_a_learner_only_predicts(form, engine):
    result = check(form, "G !done", engine)
    assert (result.exact, result.holds, result.counterexample) == (False, False, None)
    assert result.verdict is result.prediction.verdict


@pytest.mark.parametrize("form", MODELS)
@pytest.mark.parametrize("engine", [name for name in ENGINE_NAMES if name != "auto"])
def test_a_time_limit_is_no_verdict(form, engine):
    result = check(form, "G (wait -> X busy)", engine, timeout=1e-9)
    assert (result.verdict, result.exact, "time limit" in result.reason) == ("unknown", False, True)
