"""On random models every engine gives the same verdicts, with and without hints, and so does NuSMV."""

import random
import re

import numpy as np
import pytest

import riata
from riata.learners.families import random_problem
from scripts.peers import nusmv
from tests.smv import random_models as generate


def verdicts(model, formulas=None, **options):
    results = riata.check_all(model, formulas, **options)
    return [result.holds if result.exact else None for result in results]


def compassion_as_premise(text):
    """NuSMV misses some fair paths under COMPASSION, but finds them when the formula asks."""
    if not (pair := re.search(r"COMPASSION \((\(.*?\)), (\(.*\))\)", text)):
        return text
    return text.replace(pair[0], "").replace("LTLSPEC", f"LTLSPEC (G F {pair[1]} -> G F {pair[2]}) ->")


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("engine", ["bmc", "smt", "explicit", "compositional"], scope="module")
def test_engines_agree(smv, engine, seed):
    """One engine at a time, since the pool does not keep workers for all of them."""
    rng = random.Random(seed)
    model = smv(generate.program(rng) + generate.specifications(rng, 6))
    expected = verdicts(model, engine="bdd")
    assert None not in expected
    found = verdicts(model, engine=engine, bound=4 if engine == "smt" else 12)
    assert all(verdict in (None, known) for verdict, known in zip(found, expected, strict=True))
    assert any(verdict is not None for verdict in found)


@pytest.mark.parametrize("seed", range(20))
def test_hints_change_no_verdict(smv, seed):
    rng = random.Random(seed)
    text, hints = generate.program(rng), [generate.condition(rng, True, True) for _ in range(3)]
    mixed = text + generate.specifications(rng, 8)
    one_sided = text + "".join(f"SPEC {generate.ctl(rng, 3, quantifier)}\n" for quantifier in "AE" * 5)
    one_sided += "".join(f"LTLSPEC {generate.ltl(rng, 3)}\n" for _ in range(3))
    for program, mode in ((mixed, "local"), (one_sided, "global")):
        expected = verdicts(smv(program), engine="bdd")
        assert None not in expected
        assert verdicts(smv(program), engine="bdd", hint=hints, hint_mode=mode) == expected


@pytest.mark.skipif(not nusmv.available(), reason="NuSMV is not installed")
@pytest.mark.parametrize("seed", [*range(100, 110), 1025, 1047, 2024, 2033])
def test_nusmv_agrees(smv, seed):
    rng = random.Random(seed)
    text = generate.program(rng) + generate.specifications(rng, 8, bounds=False)
    answer, model = nusmv.check_text(compassion_as_premise(text), 60, count=True), smv(text)
    assert riata.info(model).states == pytest.approx(answer.states, rel=1e-5)
    assert verdicts(model) == answer.verdicts


@pytest.mark.parametrize("seed", range(15))
def test_symbolic_engines_on_kripke_structures(seed):
    kripke, formula = random_problem("operators", np.random.default_rng(seed), length=9, states=7)
    expected = riata.check(kripke, formula, engine="compositional").holds
    for engine in ("bdd", "bmc", "smt"):
        result = riata.check(kripke, formula, engine=engine, bound=10)
        assert result.holds == expected if result.exact else (expected and engine != "bdd")
        assert expected or (result.counterexample.loop is not None and result.counterexample.steps[0].state)


@pytest.mark.parametrize("seed", range(10))
def test_bdd_checks_ctl_on_kripke_structures(seed):
    kripke, _ = random_problem("mixed", np.random.default_rng(seed), length=5, states=6)
    formulas = ["AG EF p", "A[p U q]", "E[p R q]", "A[p W r]", "E[q M r]", "EF<=2 (p & AX q)", "AG<=1 EG r"]
    assert verdicts(kripke, formulas, logic="ctl", engine="bdd") == verdicts(kripke, formulas, logic="ctl")
