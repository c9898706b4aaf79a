"""The cone of influence changes no verdict, and traces still show the whole model."""

import random
import re
from pathlib import Path

import pytest

import riata
from riata.portfolio import systems
from riata.system.cone import cone_of, whole
from riata.system.definitions import is_total
from riata.system.propositions import atom_terms
from scripts.peers import nusmv
from tests.smv import random_models as generate

ASSIGNMENTS = [
    "ASSIGN init(k) := 0; next(k) := (k + 1) mod 3;",
    "ASSIGN next(k) := a ? {0, 2} : k;",
    "INIT k = 1 TRANS next(k) = x mod 3",
    "ASSIGN k := x > 2 ? 2 : 0;",
    "",
]
FOLLOWERS = [
    "ASSIGN next(o) := next(k) = 1 xor j;",
    "ASSIGN o := k = 0 & b;",
    "INIT o TRANS next(o) <-> !o",
    "",
]
CONSTRAINTS = [
    "INVAR k < 2",
    "INVAR o | k = 1",
    "TRANS k < 2",
    "TRANS next(k) > k | o",
    "TRANS next(k) = k + 1",
    "TRANS next(k) = 0",
    "TRANS next(o) = o",
    "INIT k > 5",
    "INIT k = 2",
    "INIT o & a",
    "FAIRNESS k = 1",
    "FAIRNESS o & j",
    "JUSTICE k = 2 & !o",
    "COMPASSION (k = 0, o)",
]


def with_outside_logic(rng, constraints):
    """No specification reads k, o, j, f or far."""
    lines = [
        generate.program(rng, compassion=False),
        "IVAR j : boolean; FROZENVAR f : 1..2; VAR k : 0..2; o : boolean;",
    ]
    lines += [
        "far : 0..4; ASSIGN next(far) := (far + f + toint(o)) mod 5;",
        rng.choice(ASSIGNMENTS),
        rng.choice(FOLLOWERS),
    ]
    return "\n".join(
        [*lines, *rng.sample(constraints, rng.randrange(3)), generate.specifications(rng, 4, bounds=False)]
    )


def kept(model, formula):
    atoms = atom_terms(model.parse_property(formula, riata.Options()).formula)
    return "".join(model.system.variables[number].name for number in cone_of(model.system, atoms).variables)


@pytest.mark.parametrize("seed", range(40))
def test_no_verdict_changes(smv, seed, monkeypatch):
    text = with_outside_logic(random.Random(seed), CONSTRAINTS)
    model = smv(text)
    assert "far" not in kept(model, "a")
    reduced = {
        engine: riata.check_all(model, engine=engine, bound=8) for engine in ("bdd", "bmc", "explicit")
    }
    monkeypatch.setattr(systems, "cone_for", lambda problem: whole(problem.system))
    expected = [result.verdict for result in riata.check_all(smv(text), engine="bdd")]
    assert [result.verdict for result in reduced["bdd"]] == expected
    states = {variable.name for variable in model.system.variables if not variable.is_input}
    for results in reduced.values():
        for result, verdict in zip(results, expected, strict=True):
            assert result.verdict in (verdict, "unknown")
            assert all(states <= step.values.keys() for step in getattr(result.counterexample, "steps", ()))


@pytest.mark.skipif(not nusmv.available(), reason=nusmv.MISSING)
@pytest.mark.parametrize("seed", range(100, 130))
def test_nusmv_without_a_cone_agrees(smv, seed):
    text = with_outside_logic(random.Random(seed), CONSTRAINTS[:-1])
    assert [result.holds for result in riata.check_all(smv(text))] == nusmv.check_text(text, 60).verdicts


@pytest.mark.parametrize(
    ("text", "variables", "total"),
    [
        ("ASSIGN next(a) := b; next(b) := !b; next(c) := a; d := c;", "ab", True),
        ("ASSIGN init(a) := d; d := c;", "acd", True),
        ("INIT c & !d & x = 2 TRANS next(c) = a & (next(d) <-> next(c))", "a", True),
        ("INIT c | d", "acd", True),
        ("ASSIGN next(c) := d; FAIRNESS c", "acd", True),
        ("INVAR x < y", "axy", False),
        ("TRANS next(x) = y + 1", "axy", False),
        ("TRANS next(c) = !next(d) & next(d) = next(c)", "acd", False),
        ("TRANS next(c) = !next(c)", "ac", False),
        ("ASSIGN next(c) := d; TRANS next(c) = !d", "acd", False),
        ("ASSIGN c := d; TRANS next(c) = b", "abcd", False),
        ("TRANS c", "ac", False),
        ("TRANS FALSE", "a", False),
    ],
)
def test_only_what_can_always_move_is_dropped(smv, text, variables, total):
    model = smv(text)
    assert (kept(model, "G a"), is_total(model.system)) == (variables, total)


def test_a_loop_is_unrolled_until_the_whole_model_repeats(smv):
    model = smv(
        "MODULE main VAR a : boolean; n : 0..6; ASSIGN next(a) := !a; init(n) := 0; next(n) := (n + 1) mod 7;"
    )
    trace = riata.check(model, "F G a").counterexample
    assert (len(trace.steps), trace.loop) == (14, 0)
    assert [step.values["n"] for step in trace.steps] == [*range(7)] * 2


@pytest.mark.parametrize(
    "counter",
    ["word[64]; ASSIGN next(n) := n + 0ud64_1;", "integer; ASSIGN init(n) := 2; next(n) := n * n;"],
)
def test_a_counter_that_never_repeats_costs_only_the_loop(smv, counter, monkeypatch):
    monkeypatch.setattr("riata.system.lifting.MOST_STEPS", 100)
    result = riata.check(
        smv(f"MODULE main VAR a : boolean; ASSIGN next(a) := !a; VAR n : {counter}"), "F G a"
    )
    assert (result.verdict, result.exact, result.counterexample.loop) == ("violated", True, None)
    start = int(re.search(r"repeat from step (\d+)", result.warnings[0])[1])
    first, *_, last = (step.values for step in result.counterexample.steps[start:])
    assert first["a"] == last["a"] and first["n"] < last["n"]


def test_the_memory_of_a_fifo_does_not_matter_to_its_count():
    (result,) = riata.check_all(Path(__file__).parents[1] / "data/fifo32x16.smv", stats=True, timeout=60)
    assert result.holds
    assert result.details["state_bits"] == 15


def test_closing_a_loop_never_costs_the_verdict(smv, monkeypatch):
    monkeypatch.setattr("riata.system.lifting.MOST_STEPS", 10**12)
    monkeypatch.setattr("riata.system.lifting._MOST_EVALUATIONS", 10**15)
    model = smv("MODULE main VAR a : boolean; n : word[64]; ASSIGN next(a) := a; next(n) := n + 0ud64_1;")
    assert riata.check(model, "F a", timeout=2).verdict == "violated"


def test_numbers_outside_the_cone_that_explode_are_named(smv):
    counters = "init(c) := 0; next(c) := min(c + 1, 40); init(n) := 2; next(n) := n * n;"
    model = smv(f"MODULE main VAR c : 0..40; n : integer; ASSIGN {counters} INVARSPEC c < 5 INVARSPEC c < 40")
    shown, too_large = riata.check_all(model)
    assert shown.counterexample.steps[-1].values == {"c": 5, "n": 2**32}
    assert "too large" in too_large.reason
