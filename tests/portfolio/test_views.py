"""A problem's circuit, decided by IC3, against the engines for the problem's own form."""

import os
import random
from pathlib import Path

import pytest

import riata
from riata.engines.protocol import CircuitProblem
from riata.errors import LimitReached
from riata.models.unconstrained import Unconstrained
from riata.portfolio import checking, circuits
from riata.portfolio.problem_as_circuit import view_of
from riata.runtime.deadline import Deadline
from tests.fsp.test_random import FLUENT, random_formula, written
from tests.oracles import random_text
from tests.smv import random_models

ROUNDS = 16 * int(os.environ.get("RIATA_FUZZ_ROUNDS", 1))
PHILOSOPHERS = (Path(__file__).parents[2] / "examples" / "philosophers.lts").read_text()
TOGGLE = "MODULE main VAR p : boolean; q : boolean; ASSIGN init(p) := FALSE; next(p) := p | q; "


def load(format, text):
    return riata.load({"format": format, "text": text})


def viewed(model, prop=0, **options):
    """Of a formula, or of the model's property with this number."""
    options = riata.Options(**options)
    prop = model.parse_property(prop, options) if isinstance(prop, str) else model.properties(options)[prop]
    return view_of(model, prop, options, Deadline(60))


def has_path(view):
    assert len(view.aig.bad) + len(view.aig.justice) == 1
    outcome = circuits.solve(CircuitProblem(view.aig), "ic3", riata.Options(), Deadline(60))
    assert outcome.holds is not None
    return not outcome.holds


def compared(model, props, engine="exact", **options):
    """The verdicts that faithful views confirm."""
    options, verdicts = riata.Options(engine=engine, **options), []
    for prop in props:
        view, result = (
            view_of(model, prop, options, Deadline(60)),
            checking.check(model, prop, options, Deadline(60)),
        )
        assert len(view.atoms) == (len(view.formula.atoms) if view.formula else 0)
        assert all(0 <= literal < 2 * view.aig.nodes for atom in view.atoms for literal in atom)
        if view.is_faithful:
            assert result.exact and has_path(view) != result.holds, prop.text
            verdicts.append(result.holds)
        elif result.exact and not result.holds and not view.is_inverted and prop.logic == "progress":
            assert has_path(view), prop.text
    return verdicts


def random_fsp(rng):
    """With nondeterminism, ERROR, END, and hiding, priority and relabelling inside a composite."""
    ends, text = rng.choice([[], ["END"], ["END", "STOP"], ["ERROR"]]), ""
    for name in "PQR":
        actions, targets = rng.sample("abcde", 3), [*(2 * [f"{name}{n}" for n in range(3)]), *ends]
        rows = [
            " | ".join(f"{rng.choice(actions)} -> {rng.choice(targets)}" for _ in range(rng.randint(1, 4)))
            for _ in range(3)
        ]
        text += f"{name} = {name}0, " + ", ".join(f"{name}{n} = ({row})" for n, row in enumerate(rows))
        text += rng.choice([". ", ". ", r" \{e}. "])
    extras = ["", r"\{d}", "<< {a}", r">> {b, d} \{b}"]
    renaming = rng.choice(["", "/{a/b}", "/{a/c, b/c}"])
    text += f"{rng.choice(['', '', 'minimal '])}||I = (P || Q) {rng.choice(extras)}. "
    text += f"||S = (I {renaming} || R) {rng.choice(extras)}. "
    return text + FLUENT + " progress A = {a} progress B = if {b} then {c}"


def test_networks():
    rng, verdicts, options = random.Random(1), [], riata.Options(default_progress=True)
    for _ in range(ROUNDS):
        model = load("fsp", random_fsp(rng))
        formulas = [model.parse_property(written(random_formula(rng, 3)), options) for _ in range(2)]
        verdicts += compared(model, [*model.properties(options), *formulas], fair_choice=rng.random() < 0.3)
    assert min(map(verdicts.count, (True, False))) > 10


@pytest.mark.parametrize(
    ("text", "starves"),
    [("P = (a -> P | b -> P).", False), ("P = (a -> P | b -> Q), Q = (b -> Q).", True)],
)
def test_actions_are_chosen_fairly(text, starves):
    model = load("fsp", text + " progress A = {a}")
    for view in viewed(model, -1), viewed(model, "[]<> a"):
        assert (view.is_faithful, has_path(view)) == (False, starves)
    assert has_path(viewed(model, "[]<> a", fair_choice=False))


def test_an_assertion_ignores_runs_into_error():
    model = load("fsp", "P = (a -> P | b -> ERROR).")
    assert [has_path(viewed(model, formula)) for formula in ("[] !b", "[] !a")] == [False, True]


def test_a_nested_composite_is_not_composed():
    text = PHILOSOPHERS.replace("N = 5", "N = 40") + r"||HIDDEN = TABLE \{phil[0]}. "
    view = viewed(load("fsp", text + "||BOTH = (a:HIDDEN || b:HIDDEN)."))
    assert view.is_faithful and view.aig.latches == 2 * 40 * (3 + 1)
    assert not viewed(load("fsp", text + "minimal ||LEAST = HIDDEN. ||ONE = (a:LEAST).")).is_faithful


def test_systems():
    rng, verdicts = random.Random(2), []
    for _ in range(ROUNDS // 4):
        model = load("smv", random_models.program(rng) + random_models.specifications(rng, 2))
        verdicts += compared(model, model.properties(riata.Options()), "bdd")
    assert min(map(verdicts.count, (True, False))) > 3


def test_requirements():
    rng, model = random.Random(3), Unconstrained()
    texts = ["true", "false", "p | !p", "G p & F q", *(random_text(rng, 12) for _ in range(ROUNDS // 2))]
    props = [model.parse_property(text, riata.Options()) for text in texts]
    assert set(compared(model, props, "bdd")) == {True, False}


@pytest.mark.parametrize(
    ("formula", "is_inverted", "found"),
    [
        ("AF AG p", False, True),
        ("AG (q -> AF AG p)", False, False),
        ("EF p", True, True),
        ("AG EF !p & EX p", True, False),
    ],
)
def test_branching_ctl_is_read_on_one_path(formula, is_inverted, found):
    view = viewed(load("smv", f"{TOGGLE} CTLSPEC {formula}"))
    assert (view.is_faithful, view.is_inverted, has_path(view)) == (False, is_inverted, found)


def test_an_invariant_is_a_bad_state_on_its_cone():
    view = viewed(load("smv", TOGGLE + "VAR n : 0..7; ASSIGN next(n) := (n + 1) mod 8; INVARSPEC !p"))
    assert (view.aig.latches, view.aig.bad.tolist()) == (1, view.aig.latch_literals.tolist())
    assert view.atoms[0][0] >> 1 == view.aig.first_latch


def test_hardware_has_a_formula_only_if_the_user_gave_one():
    aiger = load("aiger", "aag 2 1 1 0 0 1\n2\n4 2\n4\n")
    btor2 = load("btor2", "1 sort bitvec 1\n2 state 1 s\n3 zero 1\n4 init 1 2 3\n5 next 1 2 2\n6 bad 2\n")
    views = viewed(aiger), viewed(btor2), viewed(aiger, "G (i0 -> X l0)")
    assert [(view.formula is None, has_path(view)) for view in views] == [
        (True, True),
        (True, False),
        (False, False),
    ]


def test_a_kripke_structure():
    model = riata.Kripke([0, 1, 3], [1, 0, 1], [0], {"p": [False, True]})
    assert [has_path(viewed(model, formula)) for formula in ("G F p", "F G p")] == [False, True]


def test_limits_give_their_reason():
    with pytest.raises(LimitReached, match="n is unbounded"):
        viewed(load("smv", "MODULE main VAR n : integer; INVARSPEC n > 0"))
    product = load("smv", "MODULE main VAR a : word[64]; b : word[64]; INVARSPEC a * b != a")
    for model in product, load("fsp", PHILOSOPHERS.replace("N = 5", "N = 100")):
        with pytest.raises(LimitReached, match="memory limit"):
            viewed(model, memory=0.001)
        with pytest.raises(LimitReached, match="time limit"):
            view_of(model, model.properties(riata.Options())[0], riata.Options(), Deadline(0))
