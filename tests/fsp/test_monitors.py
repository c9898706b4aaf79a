"""`constraint` and `ltl_property`: processes that a safety formula defines."""

import random
from itertools import product

import pytest

import riata
from riata.frontends.fsp import limits
from riata.logic.polarity import is_safety
from riata.options import Options
from riata.runtime.deadline import Deadline
from tests.fsp.helpers import actions, alphabet, counts, load, results, verdict
from tests.fsp.test_random import FLUENT, letters_of, random_formula, truth, written

DESK = "DESK = (ask -> (grant -> DESK | deny -> DESK)).\n"
USERS = """
USER = (enter -> exit -> USER).
fluent IN[i:1..3] = <u[i].enter, u[i].exit>
assert BOTH(I=1, J=2) = (IN[I] && IN[J])
constraint APART(I=1, J=2) = []!BOTH(I, J)
ltl_property SAFE(I=1, J=2) = []!BOTH(I, J)
"""


@pytest.mark.parametrize(
    ("text", "target", "expected"),
    [
        (DESK + "constraint KIND = [](ask -> X grant) ||S = (DESK || KIND).", None, (3, 3)),
        (DESK + "constraint KIND = [](ask -> X grant) + {deny} ||S = (DESK || KIND).", None, (2, 2)),
        (DESK + "constraint KIND = [](ask -> X grant)", None, (2, 3)),
        (DESK + "constraint KIND = [](ask -> X grant)", "KIND", (2, 3)),
        (DESK + "ltl_property KIND = [](ask -> X grant)", "KIND", (2, 4)),
        (DESK + "constraint KIND = []!deny ||S = x[1..2]:(DESK || KIND).", None, (4, 8)),
        (DESK + "constraint KIND = []!deny ||S = (x[1..2]:DESK || x[1..2]::KIND).", None, (4, 8)),
        (DESK + "constraint KIND = []!no ||S = (DESK || KIND/{deny/no}).", None, (2, 2)),
        (USERS, "APART(2, 3)", (3, 10)),
        (USERS + "||S = (u[1..3]:USER || APART || APART(1, 3) || APART(2, 3)).", None, (4, 6)),
        (USERS + "minimal ||S = SAFE.", None, (3, 12)),
        # Once b has happened nothing is asked, so the fluent's values are one state.
        ("fluent F = <a, c> constraint C = (!F W b)", None, (2, 5)),
        ("constraint C = (<>r -> (!p U r))", None, (3, 5)),
        ("constraint C = ((a U b) || []a) + {c}", None, (2, 5)),
    ],
)
def test_counts_are_those_of_the_minimal_deterministic_process(text, target, expected):
    assert counts(text, target) == expected


def test_a_constraint_blocks_where_an_ltl_property_fails():
    text = USERS + "||FREE = (u[1..2]:USER || SAFE). ||HELD = (u[1..2]:USER || SAFE || APART)."
    failed = results(text, "FREE")["safety"]
    assert sorted(actions(failed)) == ["u.1.enter", "u.2.enter"]
    assert failed.details["error_in"] == ["SAFE(1,2)"]
    held = results(text, "HELD")
    assert held["safety"].verdict.value == held["deadlock"].verdict.value == "holds"
    assert "SAFE" not in held


def test_an_ltl_property_that_no_composite_uses_is_checked_on_the_target():
    text = DESK + (
        "ltl_property SEEN = [](ask -> X grant) + {deny} ltl_property UNSEEN = [](deny -> X !deny) + {ask}"
        " ltl_property TWICE = [](deny -> X !deny) ltl_property LIVE = <>never constraint KIND = []!deny"
    )
    found = results(text)
    verdicts = {name: result.verdict.value for name, result in found.items() if result.logic == "FLTL"}
    assert verdicts == {"SEEN": "violated", "UNSEEN": "holds", "TWICE": "violated", "LIVE": "violated"}
    assert actions(found["TWICE"]) == ["ask", "deny", "ask", "deny"]
    assert verdict(text, "KIND") == "violated"
    assert "SEEN" not in results(text, "SEEN")


def test_vacuity_speaks_of_an_ltl_property_as_it_was_written():
    text = DESK + "ltl_property A = [](deny -> X !grant) + {ask} ltl_property B = [](stop -> X ask)"
    found = results(text, explain=True)
    assert not found["A"].warnings
    assert "'stop' never occurs where it would matter, so 'X ask' is" in found["B"].warnings[-1]


def test_the_words_stay_free_as_names():
    text = "P = (ltl_property -> x.ltl_property -> P). assert A = []<>ltl_property\nltl_property B = []!b"
    assert alphabet(text) == {"ltl_property", "x.ltl_property"}
    assert {"A", "B"} <= set(results(text))
    assert counts("C = (a -> b -> C). constraint C = []!a constraint UNUSED = <>NOTHING ||S = C.") == (2, 2)


def test_a_monitor_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "EXPANSION", 20_000)
    with pytest.raises(riata.InputError, match="limit"):
        load("fluent F[i:1..30] = <on[i], off[i]> constraint C = []!forall[i:1..30] F[i]")


def survives(formula, letters, position=0, weak=True):
    """The weak reading of a formula on a truncated run (Eisner and others 2003). Negation swaps it."""
    if position == len(letters):
        return weak
    operator, *operands = formula
    if not operands:
        return operator in letters[position]

    def at(part, later=0, same=True):
        return survives(part, letters, position + later, weak == same)

    left, right = operands[0], operands[-1]
    return {
        "!": lambda: not at(left, same=False),
        "X": lambda: at(left, 1),
        "[]": lambda: at(left) and at(formula, 1),
        "<>": lambda: at(left) or at(formula, 1),
        "&&": lambda: at(left) and at(right),
        "||": lambda: at(left) or at(right),
        "->": lambda: not at(left, same=False) or at(right),
        "<->": lambda: at(("->", left, right)) and at(("->", right, left)),
    }.get(operator, lambda: at(right) or (at(left) and at(formula, 1)))()


def process_of(text):
    """The target of each action, for each state."""
    system = load(text).observed(Options(device="cpu"), Deadline(None))
    rows = [system.row(state) for state in range(system.states)]
    assert system.is_deterministic()
    return [{system.alphabet[action]: target for action, target in row} for row in rows]


def allows(process, run, state=0):
    for action in run:
        state = None if state is None else process[state].get(action)
    return state is not None


def test_a_constraint_allows_just_the_runs_of_its_formula():
    rng, accepted = random.Random(5), 0
    runs = list(product("abc", repeat=4))
    for _ in range(150):
        formula = random_formula(rng, 3)
        try:
            process = process_of(f"{FLUENT} constraint C = {written(formula)} + {{a, b, c}}")
        except riata.InputError as error:
            assert "must be a safety formula" in str(error)
            continue
        accepted += 1
        for run in runs:
            assert allows(process, run) == survives(formula, letters_of(run)), (written(formula), run)
        for run in rng.sample(runs, 20):
            stem, cycle = run[:1], run[1 : rng.randint(2, 4)]
            lasso = letters_of(stem + 2 * cycle)  # the fluent has settled after one round
            for_ever = allows(process, stem + (len(process) + 1) * cycle)
            assert for_ever == truth(formula, lasso, 1 + len(cycle))[0], (written(formula), stem, cycle)
    assert 60 < accepted < 130


def test_an_ltl_property_gets_one_verdict_whether_it_is_composed_or_not():
    rng, seen = random.Random(6), []
    while len(seen) < 60:
        formula = random_formula(rng, 3)
        stem, cycle = rng.choices("abcd", k=rng.randint(1, 3)), rng.choices("abcd", k=rng.randint(1, 3))
        text = f"P = ({' -> '.join(stem)} -> Q), Q = ({' -> '.join(cycle)} -> Q) + {{a, b, c}}. {FLUENT}"
        text += f" ltl_property A = {written(formula)} + {{a, b, c}} assert PLAIN = {written(formula)}"
        model = load(text)
        if is_safety(model.parse_property("PLAIN", Options()).formula):
            run = [action for action in stem + 8 * cycle if action != "d"]
            expected = "holds" if survives(formula, letters_of(run)) else "violated"
            (composed,) = riata.check_all(load(f"{text} ||S = (P || A)."), property=["2"])
            assert composed.logic == "safety"
            assert composed.verdict.value == riata.check(model, "A").verdict.value == expected, text
            seen.append(expected)
    assert 15 < seen.count("holds") < 45
