"""`ic3` on systems: against the BDD and explicit engines, and on the corners of the encoding."""

import random
from dataclasses import replace
from pathlib import Path

import pytest

import riata
from riata.engines import notices
from riata.engines.protocol import SystemProblem
from riata.frontends.aiger import serialise
from riata.portfolio import checking, system_as_circuit, systems
from riata.portfolio.model_as_circuit import circuit_of
from riata.runtime.deadline import Deadline
from tests.smv import random_models as generate

EXAMPLES = Path(__file__).parents[2] / "examples"
COUNTING = "ASSIGN init(x) := 0; next(x) := (x + 1) mod 4; "


def check(model, engine):
    """One property at a time, so that few workers start."""
    return riata.check_all(model, engine=engine, jobs=1)


def verdicts(model, engine):
    return [result.holds if result.exact else None for result in check(model, engine)]


def problem_of(model):
    (prop,) = model.properties(riata.Options())
    return SystemProblem(model.system, prop.formula, prop.logic, prop.triggers)


@pytest.mark.parametrize("seed", range(8))
def test_ic3_agrees_with_bdd_and_the_explicit_engine(smv, seed):
    rng = random.Random(seed)
    program = generate.irregular_program if seed % 4 else generate.program
    model = smv(program(rng) + generate.linear_specifications(rng))
    expected = verdicts(model, engine="bdd")
    assert None not in expected
    assert verdicts(model, engine="ic3") == verdicts(model, engine="explicit") == expected


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        (COUNTING + "TRANS x < 2 INVARSPEC x < 2", False),
        (COUNTING + "TRANS x < 2 INVARSPEC x < 3", True),
        (COUNTING + "TRANS x < 2 INVARSPEC next(x) < 3", True),
        (COUNTING + "TRANS x < 2 LTLSPEC G x < 2", True),
        (COUNTING + "IVAR i : boolean; INVAR x < 3 INVARSPEC x < 2 | i", True),
        (COUNTING + "IVAR i : boolean; INVAR x < 3 INVARSPEC x < 1 | i", False),
        (COUNTING + "FAIRNESS FALSE INVARSPEC x < 3", False),
        ("FROZENVAR e : {p, q, r}; INIT e != p & e != q & e != r INVARSPEC FALSE", True),
        ("FROZENVAR n : 0..2; INIT n > 2 INVARSPEC FALSE", True),
        ("FROZENVAR n : 3..5; INVARSPEC n in 3..5", True),
        ("ASSIGN x := {1, 2}; next(y) := next(x); init(y) := x; INVARSPEC x = y", True),
        ("INIT a INIT !a INVARSPEC FALSE", True),
        ("COMPASSION (a, b) LTLSPEC G F a -> G F b", True),
        ("COMPASSION (a, b) FAIRNESS a CTLSPEC AG AF b", False),
        (COUNTING + "LTLSPEC G F x = 0 & G (x = 1 -> X x = 2) & G x < 4 & F G a", False),
    ],
)
def test_dead_ends_initial_states_and_fairness(smv, text, holds):
    assert verdicts(smv(text), engine="ic3") == [holds]


def test_definitions_leave_no_constraint(smv):
    model = smv(COUNTING + "init(y) := x; next(y) := {0, x}; a := y = 1; INIT !b INVARSPEC a -> x != 1")
    aig, symbols, *_ = circuit_of(model, model.properties(riata.Options()), riata.Options(), Deadline())
    assert (len(aig.constraints), aig.reset.tolist()) == (0, [0] * 5)
    assert list(symbols.latches.values()) == ["b", "x[0]", "x[1]", "y[0]", "y[1]"]
    assert list(symbols.inputs.values()) == ["next(b)", "c", "d", "choice(y)"]


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("INIT a & !a INVARSPEC b", notices.NO_INITIAL_STATE),
        ("ASSIGN init(a) := FALSE; next(a) := a; FAIRNESS a LTLSPEC G b", notices.NO_FAIR_PATH),
        ("ASSIGN init(a) := FALSE; next(a) := a; LTLSPEC G (a -> F b)", notices.idle_trigger("a")),
        ("LTLSPEC G (a -> F a)", None),
    ],
)
def test_vacuity_is_found_with_bdds_and_without(smv, text, warning):
    expected, problem = [warning] if warning else [], problem_of(model := smv(text))
    assert list(check(model, "ic3")[0].warnings) == expected
    found = system_as_circuit.vacuity_warnings(
        problem, systems.cone_for(problem), riata.Options(), Deadline()
    )
    assert list(found) == expected


def test_dead_ends_are_named_or_said_to_be_unsearched(smv, monkeypatch):
    model = smv(COUNTING + "TRANS x < 2 | a LTLSPEC G F x = 0")
    assert "dead end at" in check(model, "ic3")[0].warnings[0]
    monkeypatch.setattr(systems, "_LEAST_WARNING_SECONDS", 1e-9)
    assert list(check(model, "ic3")[0].warnings) == [notices.UNSEARCHED]


def test_ic3_waits_beside_bdds_and_hardware_goes_to_the_circuit_engines(smv):
    def plan(problem):
        return systems.schedule(problem, systems.cone_for(problem), riata.Options())

    problem = problem_of(smv("INVARSPEC a"))
    first, *others = plan(problem).members
    assert (first.method, [run.delay > 0 for run in others if run.method == "ic3"]) == ("bdd", [True])
    assert plan(replace(problem, is_hardware=True)).steps[0].method == systems.ON_CIRCUIT
    assert "ic3" not in [run.method for run in plan(problem_of(smv("CTLSPEC AG EF a"))).members]


@pytest.mark.parametrize(
    ("model", "place"),
    [
        ("mutex.smv", 0),
        ("mutex.lts", 0),
        ("stack.btor2", 1),
        ("microwave.json", "G (heat -> X (heat | !start))"),
    ],
)
def test_a_proof_to_certify_is_about_the_converted_circuit(model, place):
    model, options = riata.load(EXAMPLES / model), riata.Options(certify=True)
    prop = (
        model.parse_property(place, options) if isinstance(place, str) else model.properties(options)[place]
    )
    proof = checking._solve(model, prop, options, "ic3", Deadline()).proof
    assert serialise(proof.aig) == serialise(circuit_of(model, [prop], options, Deadline()).aig)


def test_certifying_refutes_too_and_takes_no_liveness(smv):
    model = smv(COUNTING + "LTLSPEC G (x = 1 -> X x = 3) LTLSPEC G F x = 0")
    refuted, live = riata.check_all(model, engine="ic3", certify=True, jobs=1)
    assert ([step.values["x"] for step in refuted.counterexample.steps][:3], live.reason) == (
        [0, 1, 2],
        notices.NO_CERTIFICATE,
    )
    stops = {"format": "fsp", "text": "P = (a -> STOP)."}
    (deadlock,) = riata.check_all(stops, property="deadlock", engine="ic3", certify=True)
    assert [step.action for step in deadlock.counterexample.steps] == ["a"]
