"""On random designs with arrays, constraints and fairness, every engine agrees with a plain search."""

import math

import pytest

import riata
from riata.engines.bounded import search
from riata.engines.bounded.sat_unrolling import decide
from riata.engines.protocol import SystemProblem
from riata.frontends.btor2 import simulation, witness
from riata.options import Options
from riata.runtime.deadline import Deadline
from tests.btor2.designs import COUNTER, RandomDesign, load

SEEDS = range(8)


@pytest.mark.parametrize("engine", ["exact", "bdd", "explicit", "smt"])
def test_engines_agree_with_a_plain_search(engine):
    verdicts = set()
    for seed in SEEDS:
        design = RandomDesign(seed)
        model, (lengths, has_fair_path, _) = load(design.text), design.answers()
        results = riata.check_all(model, engine=engine, bound=8, jobs=1)
        for prop, result, expected in zip(model.written, results, [*lengths, has_fair_path], strict=True):
            verdicts.add((prop.logic, result.verdict))
            if not result.exact and engine == "smt" and prop.logic == "LTL" and not expected:
                continue
            assert result.verdict == ("violated" if expected else "holds"), (seed, prop.text)
            if expected:
                (written,) = witness.read(witness.write(model, prop, result.counterexample), model)
                simulation.check(model, written, Deadline())
            if expected and prop.logic == "INVAR" and engine != "exact":
                assert len(result.counterexample.steps) == expected, (seed, prop.text)
    assert verdicts >= {("INVAR", "holds"), ("INVAR", "violated"), ("LTL", "violated")}


def test_info_counts_the_states_without_the_inputs():
    for design in map(RandomDesign, SEEDS):
        assert riata.info(load(design.text), timeout=60).states == design.answers()[2]


def test_a_base_case_that_runs_ahead_changes_no_answer(monkeypatch):
    step_cases, has_simple_path = [], search._has_simple_path
    monkeypatch.setattr(search, "_HEAD_START_SECONDS", -math.inf)
    monkeypatch.setattr(search, "_has_simple_path", lambda *a: step_cases.append(a) or has_simple_path(*a))
    for design in [*map(RandomDesign, SEEDS), None]:
        model, lengths = (load(design.text), design.answers()[0]) if design else (load(COUNTER), [3])
        for prop, length in zip(model.written, lengths, strict=False):
            step_cases.clear()
            outcome = decide(SystemProblem(model.system, prop.formula, "INVAR"), Options(bound=8), Deadline())
            assert outcome.holds == (length is None) == bool(step_cases)
            assert outcome.holds or len(outcome.evidence.steps) == length + 1
