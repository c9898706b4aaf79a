"""What is said of invariants and CTL is true, and claims of the run only what it shows."""

import random
import re

import numpy as np
import pytest

import riata
from riata.explanation import counterexamples
from riata.system.transition_system import show
from scripts.peers import nusmv
from tests.explicit.generators import random_ctl, random_model
from tests.explicit.test_ctl import by_definition
from tests.oracles import true_on
from tests.smv import random_models

FACT = re.compile(r"`([^`]+)` is (true|false)")
SUMS = """MODULE main IVAR i : boolean; VAR x : 0..9; y : 0..9; t : array 0..1 of 0..9;
DEFINE total := x + y; small := total < 10; ok := x = 0 | small;
ASSIGN init(x) := 0; init(y) := 0; next(x) := (x + 1) mod 10; next(y) := x; t[0] := x; t[1] := y;"""


def explained(model, text=None, logic="ctl", **choices):
    """The counterexample and its timeline, or None if the property holds."""
    options = riata.Options(logic=logic, **choices)
    prop = model.parse_property(text, options) if text else model.properties(options)[0]
    if not (trace := riata.api.check_property(model, prop, options).counterexample):
        return None
    if model.form == "system":
        return trace, counterexamples.on_system(model, prop, trace, options)
    states = np.array([list(map(model.name, range(model.states))).index(step.state) for step in trace.steps])
    return trace, counterexamples.on_graph(model, prop, states, trace.loop, options)


def sentences(*arguments, **choices):
    return [cause["text"] for cause in explained(*arguments, **choices)[1]["causes"]]


def smv(text):
    return riata.load({"format": "smv", "text": text})


def test_an_invariant_is_followed_through_defines_to_the_values():
    assert sentences(smv(SUMS), "ok & y != 9", "invar") == [
        "`ok & y != 9` is false at step 6",
        "`ok` is false at step 6",
        "`x = 0 | small` is false at step 6",
        "`small` is false at step 6, where `x = 0` is false",
        "`total < 10` is false at step 6, where `total` = 11, `x` = 6 and `y` = 5",
    ]


@pytest.mark.parametrize(
    ("text", "ending"),
    [
        (
            "y != 0 -> x / y < 2",
            "`x / y < 2` is false at step 2, where `y != 0` is true, `x` = 2 and `y` = 1",
        ),
        ("t[x mod 2] < 2", "`t[x mod 2] < 2` is false at step 2, where `x` = 2 and `t[0]` = 2"),
        (
            "(i ? next(x) : y) < 3",
            "`(i ? next(x) : y) < 3` is false at step 2, where `i` = TRUE and `next(x)` = 3",
        ),
    ],
)
def test_only_the_values_that_matter_are_given(text, ending):
    assert sentences(smv(SUMS), text, "invar")[-1] == ending


def test_a_term_without_a_value_is_neither_true_nor_false():
    rows = explained(smv(SUMS), "G (y = 0 | x / y < 2)", "ltl")[1]["rows"]
    assert rows[-1]["truth"].startswith("??F")


def test_a_wide_number_keeps_its_expression_whole():
    """Alone, the product would wrap at 32 bits."""
    model = smv("MODULE main VAR x : 0..3; ASSIGN x := 3;")
    (sentence,) = sentences(model, "x * 1000000000 < 0 | x > 5000000000", "invar")
    assert sentence.endswith("is false at step 0, where `x` = 3")


def test_values_in_a_later_turn_of_the_loop():
    model = smv("MODULE main VAR x : 0..1; ASSIGN init(x) := 0; next(x) := 1 - x;")
    last = sentences(model, "X[3] x = 0 & F Y[5] x = 0", "ltl")[-1]
    assert last == "`x = 0` is false at step 3, where `x` = 1"


BTOR2 = "1 sort bitvec 1\n2 sort array 1 1\n3 state 2 mem\n4 input 1 at\n5 read 1 3 4 out\n6 and 1 4 5\n"


@pytest.mark.parametrize("engine", ["exact", "bdd"])
@pytest.mark.parametrize(
    ("format", "text", "ending"),
    [
        (
            "aiger",
            "aag 3 1 1 0 1 1\n2\n4 1\n6\n6 2 4\nl0 on\nb0 oops\n",
            "1, where `i0` = TRUE and `on` = TRUE",
        ),
        ("btor2", f"{BTOR2}7 bad 6\n", "0, where `at` = TRUE, `out` = TRUE and `mem[1]` = 1"),
    ],
)
def test_a_bad_state_has_the_values_that_settle_it(format, text, ending, engine):
    last = sentences(riata.load({"format": format, "text": text}), engine=engine)[-1]
    assert last == f"`{'oops' if format == 'aiger' else 'b0'}` is true at step {ending}"


FORK = {
    "states": {"s": [], "r": ["req"], "w": [], "a": ["ack"]},
    "initial": ["s"],
    "transitions": [["s", "r"], ["r", "w"], ["r", "a"], ["w", "w"], ["a", "s"]],
}


@pytest.mark.parametrize(
    ("text", "ending"),
    [
        ("AG (req -> AF ack)", "`ack` is false from step 1 on, for ever"),
        (
            "AG EF ack",
            "`EF ack` is false at step 2: no path from that state meets `ack`, which one run cannot show",
        ),
        ("EG req", "`req` is false at step 0"),
        ("EX ack & AG !req", "`req` is true at step 1"),
        (
            "!AX req",
            "`AX req` is true at step 0: every path from that state meets `req` at its next step, which",
        ),
    ],
)
def test_the_chain_for_ctl_goes_as_far_as_the_run_does(text, ending):
    assert sentences(riata.load(FORK), text)[-1].startswith(ending)


def test_without_time_for_other_paths_only_the_run_is_explained(monkeypatch):
    monkeypatch.setattr(counterexamples, "LABELLING_SECONDS", 0)
    _, found = explained(riata.load(FORK), "AG (req -> AF ack) & EF ack")
    assert "only this run" in found["caveat"]
    assert found["causes"][-1]["text"] == "`ack` is false from step 1 on, for ever"
    assert [cause["row"] for cause in explained(riata.load(FORK), "!AX req")[1]["causes"]] == [0]


def test_what_no_path_does_is_said_with_its_count():
    assert (
        "no path from that state keeps `x < 3` true 0 to 3 steps ahead"
        in sentences(smv(SUMS), "EBG 0..3 x < 3")[0]
    )


@pytest.mark.parametrize(
    ("text", "logic"), [("G (x = 1 -> F x > 3)", "ltl"), ("AG (x = 1 -> AF x > 3)", "ctl")]
)
def test_a_run_in_which_only_the_cone_repeats(text, logic):
    model = smv("""MODULE main VAR x : 0..3; clock : unsigned word[64];
        ASSIGN init(x) := 0; next(x) := (x + 1) mod 4;
        init(clock) := 0ud64_0; next(clock) := clock + 0ud64_1;""")
    trace, found = explained(model, text, logic)
    assert trace.loop is None and found["loop"] is None
    assert found["causes"][-1]["text"] == "`x > 3` is false from step 1 on, for ever"
    (row,) = (row for row in found["rows"] if row["text"] == "x = 1")
    assert row["truth"] == "".join("FT"[step.values["x"] == 1] for step in trace.steps)


def test_ctl_on_random_structures_agrees_with_the_definitions():
    rng, followed = np.random.default_rng(7), 0
    for _ in range(120):
        model = random_model(rng, int(rng.integers(2, 7)), least_degree=1)
        if not (answer := explained(model, random_ctl(rng, 3))):
            continue
        trace, found = answer
        states = [int(step.state.lstrip("s")) for step in trace.steps]

        def truth(text, model=model, states=states):
            formula = riata.parse(text, model.atoms, "ctl")
            return by_definition(model, formula, formula.root)[states]

        for row in found["rows"]:
            assert "…" in row["text"] or row["truth"] == "".join("FT"[int(t)] for t in truth(row["text"]))
        for cause in found["causes"]:
            for text, value in FACT.findall(cause["text"]):
                assert "…" in text or (truth(text)[cause["steps"]] == (value == "true")).all()
        for cause in found["causes"][:-1]:
            followed += is_shown(found["rows"], cause, trace.loop)
    assert followed > 20


def is_shown(rows, cause, loop):
    """Where the chain goes on from a quantifier, the rest of the run must give its operator that value."""
    row, step = rows[cause["row"]], cause["steps"][0]
    operands = [each for each in rows if each["parent"] == cause["row"]]
    text = row["text"]
    for operand, name in zip(operands, "pq", strict=False):
        text = text.replace(f"({operand['text']})", "@", 1) if f"({operand['text']})" in text else text
        text = text.replace("@", name) if "@" in text else text.replace(operand["text"], name, 1)
    if not (path := re.fullmatch(r"[AE]([XFG](?:<=\d)? p|\(p \S+ q\))", text)):
        return False
    steps = range(len(row["truth"]))
    word = [
        [name for each, name in zip(operands, "pq", strict=False) if each["truth"][n] == "T"] for n in steps
    ]
    goes_on = [word[loop:]] if loop is not None else [[[]], [["p"]], [["q"]], [["p", "q"]]]
    for rest in goes_on:
        assert true_on(path[1], word[step:] + rest, len(word) - step) == (row["truth"][step] == "T")
    return True


@pytest.mark.skipif(not nusmv.available(), reason="NuSMV is not installed")
def test_smv_under_fairness_agrees_with_nusmv():
    rng, compared = random.Random(8), 0
    while compared < 6:
        text = random_models.program(rng, compassion=False)
        if "FAIRNESS" not in text or not (answer := explained(smv(text), random_models.ctl(rng, 3))):
            continue
        trace, found = answer
        claims = [
            f"SPEC AG ({state(step)} -> {'!' * (truth == 'F')}({row['text']}))"
            for row in found["rows"]
            for step, truth in zip(trace.steps, row["truth"], strict=True)
            if "…" not in row["text"]
        ]
        assert "caveat" not in found
        assert nusmv.check_text("\n".join([text, *claims]), 60).verdicts == [True] * len(claims)
        compared += 1


def state(step):
    values = {name: show(step.values[name]) for name in "abxe"} | {"w": f"0ud2_{step.values['w']}"}
    return " & ".join(f"{name} = {value}" for name, value in values.items())
