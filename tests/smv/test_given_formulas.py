"""W, R, M, counted operators and invariants in formulas that are given for a model."""

import random

import pytest

import riata
from riata.frontends.smv_export import smv_text

COUNTER = "ASSIGN init(x) := 0; next(x) := (x + 1) mod 4;\n"
DESIGN = "1 sort bitvec 2\n2 zero 1\n3 state 1 x\n4 init 1 3 2\n5 inc 1 3\n6 next 1 3 5\n"
ON_COUNTER = {
    "x < 2 W x = 2": True,
    "x <= 3 W FALSE": True,
    "x = 2 R x < 3": True,
    "x = 2 M x < 2": False,
    "FALSE M TRUE": False,
    "x < 1 W x = 1 & x = 0": True,
    "X[3] x = 3": True,
    "F[2..3] x = 1": False,
    "G[1:3] x > 0": True,
    "x < 3 U[3,3] x = 3": True,
    "x > 0 U[3,3] x = 3": False,
    "F>=2 x = 1": True,
    "F<=2 x = 3": False,
    "G<3 x < 3": True,
    "G (x = 3 -> Y[2] x = 1 & O<=3 x = 0)": True,
    "F [2,+oo) x = 0": True,
}


def verdicts(model, formulas, **options):
    results = riata.check_all(model, formulas, jobs=1, **options)
    return {result.formula: result.holds for result in results if result.exact}


def test_ltl_on_smv_and_btor2(smv):
    for model in (smv(COUNTER), {"format": "btor2", "text": DESIGN}):
        assert verdicts(model, ON_COUNTER, engine="bdd") == ON_COUNTER


def test_ctl(smv):
    expected = {"A [x < 4 W FALSE]": True, "E [a R b]": False, "E [x = 2 M x < 3]": True, "AX[2] x = 2": True}
    expected |= {"AF<=2 x = 3": False, "EG[1..2] a": True, "A [x < 3 U[3,3] x = 3]": True}
    assert verdicts(smv(COUNTER), expected, logic="ctl") == expected


def formula(rng, depth, atoms, is_ctl):
    if not depth:
        return rng.choice(atoms)
    left, right = (formula(rng, rng.randrange(depth), atoms, is_ctl) for _ in range(2))
    op, quantifier = rng.choice("XFGURWM" + "YZOHST" * (not is_ctl)), rng.choice("AE") * is_ctl
    counts = ["[2]"] if op in "XYZ" else ["<=2", "<2", "[..1]"]
    counts += ["[1..2]", "[2:3]", "[1,1]", ">=2", ">0", "[1..]", "[2]"] * (op in "FGUROHST")
    op += rng.choice(["", *counts])
    if op[0] in "XFGYZOH":
        return f"({quantifier}{op} {rng.choice(['', '!'])}{left})"
    return f"({quantifier}[{left} {op} {right}])" if is_ctl else f"({left} {op} {right})"


@pytest.mark.parametrize("logic", ["ltl", "ctl"])
def test_a_kripke_structure_and_its_program_agree(logic):
    rng = random.Random(1)
    edges = [(0, 1), (1, 2), (1, 3), (2, 0), (3, 4), (4, 4), (4, 1)]
    kripke = riata.Kripke.from_edges(5, edges, [0], {"p": [1, 1, 0, 0, 1], "q": [0, 1, 1, 1, 0]})
    formulas = [formula(rng, 3, "pq", logic == "ctl") for _ in range(40)]
    found = verdicts({"format": "smv", "text": smv_text(kripke)}, formulas, logic=logic, engine="bdd")
    assert found == verdicts(kripke, formulas, logic=logic)
    assert set(found.values()) == {True, False}


def test_the_models_names_come_first(smv):
    model = smv("MODULE m VAR W : boolean; MODULE main VAR p : m; s : {M, I}; R : boolean;")
    assert riata.check(model, "G (s = M & R -> (p.W W !p.W))").holds
    with pytest.raises(riata.InputError, match=r"M is a name in this model, so write a M b as b U"):
        riata.check(model, "R M p.W")


def test_a_file_has_nusmvs_grammar(smv):
    for text in ("LTLSPEC a W b", "LTLSPEC X[2] a", "LTLSPEC F<=2 a", "SPEC A [a U [1,2] b]"):
        with pytest.raises(riata.InputError, match="line 2"):
            smv(text)


@pytest.mark.parametrize(
    ("text", "column", "message"),
    [
        ("X[1..2] a", 2, "takes one number"),
        ("a W[1..2] b", 4, "upper bound only"),
        ("F[3..2] a", 2, "no step"),
        ("F<=9999999 a", 4, "whole number"),
        ("F<=2e1 = x", 4, "put a space"),
        ("G W", 3, "W is undefined"),
        ("a W", 4, "expected a name"),
    ],
)
def test_faults_have_their_place(smv, text, column, message):
    with pytest.raises(riata.InputError, match=message) as raised:
        riata.check(smv(""), text)
    assert raised.value.column == column


def test_an_invariant_looks_at_dead_ends_too(smv):
    model = smv("INIT x = 0 TRANS x = 0 & next(x) < 2")
    assert riata.check(model, "G x = 0").holds
    result = riata.check(model, "x = 0", logic="invar")
    assert (result.logic, result.verdict, len(result.counterexample.steps)) == ("INVAR", "violated", 2)
    with pytest.raises(riata.InputError, match="--logic ltl"):
        riata.check(model, "G x = 0", logic="invar")


def test_a_wrong_count_names_the_operator_as_written(smv):
    with pytest.raises(riata.InputError, match="as in a W<=3 b"):
        riata.check(smv(""), "A [a W[1,2] b]", logic="ctl")
