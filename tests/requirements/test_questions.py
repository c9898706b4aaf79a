"""Verdicts, witnesses, conflicts and findings, judged by evaluators and by Spot."""

import json
import sys
import tracemalloc
from functools import reduce
from itertools import product
from pathlib import Path
from random import Random

import numpy as np
import pytest

import riata
from riata.errors import LimitReached
from riata.portfolio import checking
from riata.requirements import solver
from riata.requirements.answers import Satisfiability
from riata.requirements.runs import Run
from riata.results import Counterexample, Result, Step
from scripts.peers.spot import Spot
from tests.oracles import random_text, true_on

ROUNDS = 8
EXAMPLES = Path(__file__).parents[2] / "examples"


def holds_on(text, witness):
    return true_on(text, [step.labels for step in witness.steps], witness.loop)


def conjunction(texts):
    return reduce(lambda left, right: f"({left} & {right})", texts, "true")


def has_witness(texts):
    answer = riata.sat(texts or "true")
    assert answer.exact and (not answer or all(holds_on(text, answer.witness) for text in texts))
    return bool(answer)


def random_set(seed):
    random = Random(seed)
    return [random_text(random, random.randint(2, 6), random.choice(["pq", "qr", "s"])) for _ in range(7)]


@pytest.fixture
def calls(monkeypatch):
    """The names in each call of the solver."""
    made, check = [], solver.Solver.check

    def counted(self, members, *rest):
        made.append([member.name for member in members])
        return check(self, members, *rest)

    monkeypatch.setattr(solver.Solver, "check", counted)
    return made


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_a_formula_or_its_negation_is_satisfiable(seed):
    text = random_text(Random(seed), 12)
    assert any([has_witness([text]), has_witness([f"! {text}"])])


def test_conflicts_are_minimal():
    sizes = []
    for texts in map(random_set, range(ROUNDS)):
        if answer := riata.sat(texts):
            assert holds_on(conjunction(texts), answer.witness) and answer.conflict is None
            continue
        conflict = [texts[number - 1] for number in answer.conflict]
        assert answer.minimal and not has_witness(conflict)
        assert all(has_witness(conflict[:n] + conflict[n + 1 :]) for n in range(len(conflict)))
        sizes.append(len(conflict))
    assert max(sizes) > 1


@pytest.mark.skipif(not Spot.available(), reason="scripts/install_peers has not been run")
def test_answers_agree_with_spot():
    labels = dict(zip("pqrs", np.array([*product([False, True], repeat=4)]).T, strict=True))
    every_run = riata.Kripke.from_matrix(np.ones((16, 16)), range(16), labels)
    with Spot() as spot:

        def implies(premises, text):
            return spot.check(every_run, riata.parse(f"{conjunction(premises)} -> {text}"), 60)[0]

        for seed in range(100, 100 + ROUNDS):
            texts = dict(zip("abcde", random_set(seed), strict=False))
            a, b = texts["a"], texts["b"]
            assert bool(riata.equivalent(a, b)) == (implies([a], b) and implies([b], a))
            answer = riata.sat(texts, explain=True)
            assert bool(answer) != implies(map(texts.get, answer.conflict or texts), "false")
            if answer:
                implied = {each["requirement"]: each for each in answer.implied}
                staying = [texts[n] for n in texts if not implied.get(n, {}).get("removable")]
                for name, text in texts.items():
                    assert (name in implied) == implies([texts[n] for n in texts if n != name], text)
                    assert name not in implied or implies(map(texts.get, implied[name]["by"]), text)
                    assert implies(staying, text)


def test_a_no_says_which_formula_is_true():
    strong, weak = "F G p", "G F p"
    for answer, side in [(riata.implies(weak, strong), "A"), (riata.equivalent(strong, weak), "B")]:
        assert (answer.verdict, answer.exact, answer.satisfied, bool(answer)) == ("no", True, side, False)
        assert holds_on(weak, answer.witness) and not holds_on(strong, answer.witness)
    assert riata.implies(strong, weak).verdict == riata.equivalent("O p", "true S p").verdict == "yes"
    assert riata.implies("p & !p", "q", explain=True).warnings == ["vacuous: A is true on no run"]


def test_hundreds_of_requirements_take_few_calls(calls):
    texts = [f"G (a{n} -> X b{n})" for n in range(200)] + [f"G (c{n} -> F c{n + 1})" for n in range(100)]
    texts[17], texts[150] = "G !c41", "F c40"
    assert riata.sat(texts).conflict == [18, 151, 241]
    assert len(calls) < 12 and max(map(len, calls)) < 10
    del texts[17]
    assert has_witness(texts)


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_checking_a_few_first_changes_no_verdict(monkeypatch, seed):
    random = Random(seed)
    texts = [f"G ({random.choice('pqrs')} -> {random_text(random, 3, 'pqrs')})" for _ in range(10)] + ["F p"]
    whole = has_witness(texts)
    monkeypatch.setattr(solver, "_FEW", 1)
    assert has_witness(texts) == whole


def test_rotation_finds_a_long_chain_with_few_calls(calls):
    chain = ["p0", *(f"G (p{n} -> F p{n + 1})" for n in range(20)), "G !p20"]
    answer = riata.sat(chain)
    assert answer.minimal and len(answer.conflict) == len(chain) and len(calls) < len(chain)


def test_one_requirement_takes_one_call(calls):
    answer = riata.sat("G p & F !p")
    assert (answer.conflict, answer.minimal, calls) == ([1], True, [[1]])


@pytest.fixture
def out_of_time_after(monkeypatch):
    def arrange(count):
        decide, left = solver.Solver.decide, iter(range(count))

        def limited(self, *arguments):
            if next(left, None) is None:
                self.deadline.seconds = 0
            return decide(self, *arguments)

        monkeypatch.setattr(solver.Solver, "decide", limited)

    return arrange


@pytest.mark.parametrize("count", [1, 2])
def test_a_conflict_that_is_cut_short_is_proved_and_says_so(out_of_time_after, count):
    out_of_time_after(count)
    answer = riata.sat(["G p", "p U q", "F !p", "p | q", "G (q -> p)"])
    assert (answer.verdict, answer.exact, answer.minimal) == ("unsatisfiable", True, False)
    assert {1, 3} <= set(answer.conflict) and "may not be minimal: the time limit" in answer.reason


def test_explaining_that_is_cut_short_says_so(out_of_time_after):
    out_of_time_after(1)
    answer = riata.sat(["G p", "F p"], explain=True)
    assert answer and answer.implied == [] and "stopped early: the time limit" in answer.warnings[0]
    assert len(answer.timelines) == 2


def test_timelines_end_with_the_time(monkeypatch, out_of_time_after):
    out_of_time_after(1)
    monkeypatch.setattr("riata.requirements.explaining._TIMELINE_SECONDS", 0)
    answer = riata.sat(["G p", "F p"], explain=True)
    assert answer.timelines == [] and "2 of 2 timelines are left out: the time limit" in answer.warnings[1]


@pytest.mark.parametrize(("flags", "conflict"), [(["-f", "F !p"], [1, 2, 3]), (["--explain"], None)])
def test_ctrl_c_after_the_verdict_prints_it(monkeypatch, cli, flags, conflict):
    decide, left = solver.Solver.decide, iter(range(1))

    def interrupted(self, *arguments):
        if next(left, None) is None:
            raise KeyboardInterrupt
        return decide(self, *arguments)

    monkeypatch.setattr(solver.Solver, "decide", interrupted)
    monkeypatch.setattr("os._exit", sys.exit)
    status, out, _ = cli("sat", "-f", "G p", "-f", "F p", *flags, "--json")
    answer = json.loads(out)
    assert (status, answer["exact"], answer["conflict"]) == (130, True, conflict) and not answer["minimal"]
    assert cli("sat", "-f", "p")[:2] == (130, "")


def test_timelines_have_the_steps_of_the_witness():
    for answer in (
        riata.sat(["G p", "F Y Y Y p"], explain=True),
        riata.implies("G p", "G !Y Y p", explain=True),
    ):
        steps, loop = len(answer.witness.steps), answer.witness.loop
        assert loop > 1 and all(step.labels == ("p",) for step in answer.witness.steps)
        assert [(len(each["rows"][0]["truth"]), each["loop"]) for each in answer.timelines] == [
            (steps, loop)
        ] * 2


def test_a_replay_keeps_few_rows():
    formula, run = riata.parse("X[2000] p"), Run({"p": np.ones(10_000, bool)}, 10_000, 0)
    tracemalloc.start()
    try:
        assert run.satisfies(formula) and tracemalloc.get_traced_memory()[1] < 2_000_000
    finally:
        tracemalloc.stop()


def test_no_time_gives_unknown(out_of_time_after):
    out_of_time_after(0)
    for answer in riata.sat("p"), riata.equivalent("p", "p"):
        assert (answer.verdict, answer.exact, bool(answer)) == ("unknown", False, False)
        assert "time limit" in answer.reason


@pytest.mark.parametrize(("limit", "verdict"), [(solver.SliceEnded, "yes"), (LimitReached, "unknown")])
def test_an_undecided_direction_is_tried_again_or_leaves_equivalence_unknown(monkeypatch, limit, verdict):
    decide, failures = solver.Solver.decide, [limit("too hard")]

    def failing_once(self, *arguments):
        if failures:
            raise failures.pop()
        return decide(self, *arguments)

    monkeypatch.setattr(solver.Solver, "decide", failing_once)
    assert riata.equivalent("p", "!!p").verdict == verdict


@pytest.mark.provokes_fault
def test_a_witness_for_a_conflict_is_a_fault(monkeypatch):
    check, wrong = checking.check, [Result.proved("ic3")]
    monkeypatch.setattr(checking, "check", lambda *given: wrong.pop() if wrong else check(*given))
    with pytest.raises(riata.InternalError):
        riata.sat(["G !p", "G !q"])


def test_explain_names_implied_requirements_and_impossible_triggers():
    texts = {"a": "G (p -> F q)", "b": "G (!p | F q)", "off": "G !r", "idle": "G (r -> X p) & G (p -> X s)"}
    answer = riata.sat(texts | {"empty": "t | !t", "late": "G (q -> G (r & p -> t))"}, explain=True)
    assert [tuple(each.values()) for each in answer.implied] == [
        ("a", ["b"], False),
        ("b", ["a"], True),
        ("empty", [], True),
        ("late", ["off"], True),
    ]
    assert [tuple(each.values()) for each in answer.impossible_triggers] == [
        ("idle", "r", ["off"]),
        ("late", "r & p", ["off"]),
    ]
    assert len(answer.warnings) == len(answer.timelines) == 6
    assert {each["rows"][0]["truth"][0] for each in answer.timelines} == {"T"}


def test_json_has_every_step_of_a_long_witness():
    steps = [Step(labels=("p", 'é"')), Step(labels=())] * 5_000
    answer = Satisfiability(verdict="satisfiable", engine="bmc", witness=Counterexample(steps, 3))
    assert json.loads(answer.to_json()) == answer.to_dict()
    assert answer.to_dict()["witness"] == answer.witness.to_dict()


def test_the_commands(cli):
    status, out, _ = cli("sat", EXAMPLES / "door_mended.ltl")
    assert status == 0 and out.startswith("satisfiable: the 5 requirements")
    status, out, _ = cli("sat", EXAMPLES / "door.ltl", "--json", "--jobs", 1, "--timeout", 60)
    expected = {"verdict": "unsatisfiable", "exact": True, "witness": None, "prediction": None}
    assert status == 1 and json.loads(out).items() >= expected.items()
    assert json.loads(out)["conflict"] == ["closes", "loading"]
    status, out, _ = cli("sat", "-f", '"\x1b[2J": G p', "-f", "F q", "-f", "F !p")
    assert status == 1 and "\\x1b[2J    G p\n  formula 3  F !p" in out
    status, out, _ = cli("sat", "-f", "p & Y true | X (q & Y p)", "--explain")
    assert status == 0 and "then back to step" in out and "formula 1, at step" in out
    status, out, _ = cli("equivalent", "G p", "F p")
    assert status == 1 and "B is true and A is false on this run" in out
    assert cli("implies", "G p", "F p", "--engine", "auto")[0] == 0
    status, out, _ = cli("sat", "-f", "p & G (p -> X p) & F !p", "--engine", "bmc", "--bound", 3)
    assert status == 3 and out.startswith("unknown")
    for arguments, message in [
        (["sat"], "no requirements"),
        (["sat", "-f", "spec.ltl"], "where a formula belongs"),
        (["equivalent", "old.ltl", "new.ltl"], "where a formula belongs"),
        (["sat", "-f", "p", "--engine", "compositional"], "needs a model"),
        (["implies", "p", "q", "--engine", "compositional"], "needs a model"),
        (["implies", "p", "q &"], "B, line 1, column 4"),
    ]:
        status, _, err = cli(*arguments)
        assert status == 2 and message in err
