"""Under `exact`, bounded search and backward BDDs run beside the forward BDD search."""

import pytest

import riata
from riata.engines.notices import UNSEARCHED

MULTIPLIER = """MODULE main VAR x : word[24]; y : word[24]; z : word[24]; n : 0..3;
ASSIGN init(n) := 0; next(n) := n = 0 ? 1 : 2; init(z) := 0ud24_0; next(z) := x * y;
"""
COUNTER = "MODULE main VAR x : 0..199; ASSIGN init(x) := 0; next(x) := (x + 1) mod 200;"


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize(("formula", "holds"), [("G z != 0ud24_6", False), ("G (n != 3 | z = x)", True)])
def test_bmc_answers_where_bdds_stall(smv, formula, holds, jobs):
    result = riata.check(smv(MULTIPLIER), formula, jobs=jobs, timeout=60)
    assert (result.exact, result.holds, result.engine) == (True, holds, "bmc")


def test_a_long_formula_does_not_keep_bmc_waiting(smv):
    result = riata.check(smv(MULTIPLIER), f"G (z = 0ud24_6 -> {'X ' * 20} n = 3)", timeout=60)
    assert (result.verdict, result.engine) == ("violated", "bmc")


@pytest.mark.parametrize(("logic", "formula"), [("ltl", "G F x = 0"), ("ctl", "AG EF x = 0")])
def test_bdds_go_on_where_bmc_cannot_tell(smv, logic, formula):
    result = riata.check(smv(COUNTER), formula, logic=logic)
    assert (result.holds, result.engine) == (True, "bdd")


def test_a_property_that_needs_no_reachable_states_is_checked_backwards(smv):
    endless = "MODULE main VAR w : word[60]; ASSIGN init(w) := 0ud60_0; next(w) := w + 0ud60_1;"
    result = riata.check(smv(endless), "AG EF w[1:0] = 0ud2_3", logic="ctl", timeout=60)
    assert (result.holds, result.engine, result.stage) == (True, "bdd", "backwards")


@pytest.mark.parametrize("engine", ["exact", "bdd"])
def test_a_verdict_does_not_wait_for_the_search_for_dead_ends(smv, engine):
    model = smv("MODULE main VAR w : word[60]; INIT w = 0ud60_0 TRANS next(w) = w + 0ud60_1 & next(w) > w")
    result = riata.check(model, "AG (EX TRUE | w = 0ud60_0)", logic="ctl", engine=engine, timeout=60)
    assert (result.holds, result.warnings) == (True, (UNSEARCHED,))


def test_a_verdict_outlives_a_worker_that_dies_looking_for_warnings(smv, monkeypatch):
    def killed(*_):
        raise riata.LimitReached("the memory limit was reached")

    monkeypatch.setattr("riata.portfolio.systems.call", killed)
    result = riata.check(smv("TRANS next(x) > x | a"), "AG EF TRUE", logic="ctl", engine="bdd")
    assert (result.holds, result.warnings) == (True, (UNSEARCHED,))
