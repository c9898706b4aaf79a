"""Fluent LTL and progress: what positions are, and how ended runs, ERROR and fair choice count."""

import json

import pytest

import riata
from riata.evidence.replay import replay
from riata.models.networks.network import Move, Run
from riata.runtime.deadline import Deadline
from tests.fsp.helpers import actions, load, results, verdict

RING = """P = (a->b->P). fluent F = <a, b> fluent G = <b, a> initially 1
fluent E[i:1..2] = <{a, b}\\{a}, z> initially i-1 set S = {a, b} assert AT(N=1) = rigid(N-1)"""
COIN = "COIN = (toss->heads->COIN | toss->tails->COIN)."


@pytest.mark.parametrize("engine", ["exact", "explicit", "compositional"])
@pytest.mark.parametrize("fair_choice", [True, False])
def test_formulas_on_a_ring(engine, fair_choice):
    holding = [
        "a",
        "[](a -> F)",
        "[](b -> !F)",
        "[](F <-> !G)",
        "[]{a, b}",
        "[]S",
        "E[1..2]",
        "[]!zz",
        "AT(2)",
    ]
    holding += ["a || b -> zz", "b || a -> a", "exists[i:1..2] !E[i]", "X forall[i:1..2] E[i]", "a W zz || a"]
    holding += ["[]<>b", "rigid(1)"]
    failing = ["G", "<>zz", "true", "!E[1..2]", "b && a U zz", "<>[]X b", "AT", "rigid(-1)", "a U zz"]
    model, options = load(RING), {"engine": engine, "fair_choice": fair_choice}
    for result in riata.check_all(model, holding + failing, **options):
        assert (result.exact, result.holds) == (True, result.formula in holding), result


def test_a_result_describes_the_assert_as_written():
    result = results("P = (a->P). assert A = forall[i:1..9] [](a -> // why\n  X a) + {b}")["A"]
    assert (result.formula, result.logic, result.length) == ("forall[i:1..9] [](a -> X a)", "FLTL", 6)


def test_an_action_outside_the_alphabet_never_happens_and_gets_a_warning():
    result = riata.check(load("P = (door.open->P)."), "[]!door")
    assert result.holds
    assert "door.open" in result.warnings[0]
    assert "never happens" in results("P = (a->P). progress Z = {z}")["Z"].warnings[0]


def test_only_the_targets_own_hiding_is_seen_through():
    text = "P = (a->h->P). ||H = P\\{h}. ||OUTER = H. fluent F = <a, z> progress Q = {h}"
    for target, visible in (("H", True), ("OUTER", False)):
        assert riata.check(load(text, target), "[]<>h").holds is visible
        assert results(text, target)["Q"].holds is visible
    assert verdict(text, "[](a -> X(F && !a)) && [](a -> X X a)") == "holds"


def test_the_targets_own_priority_counts():
    assert verdict("Q = (a->Q | b->Q). ||S = Q<<{a}.", "[]<>b") == "violated"


def test_fair_choice():
    fair = riata.check(load(COIN), "[]<>heads")
    assert fair.holds
    assert "only under fair choice" in fair.warnings[0]
    assert not riata.check(load(COIN), "[]<>toss").warnings
    unfair = riata.check(load(COIN), "[]<>heads", fair_choice=False)
    assert actions(unfair)[unfair.counterexample.loop :] in (["toss", "tails"], ["tails", "toss"])
    assert verdict(COIN, "[]<>(heads && X X heads && X X X X tails)") == "holds"
    lost = riata.check(load(COIN), "<>[]!heads")
    assert set(lost.details["terminal_actions"]) == {"toss", "heads", "tails"}


@pytest.mark.parametrize("ending", ["END", "STOP"])
@pytest.mark.parametrize("fair_choice", [True, False])
def test_an_ended_run_goes_on_silently(ending, fair_choice):
    model = load(f"P = (a->b->{ending}). fluent F = <b, a>")
    formulas = ["<>[]F", "<>[]!b", "[]<>b", "[](b -> X b)"]
    found = riata.check_all(model, formulas, fair_choice=fair_choice)
    assert [result.holds for result in found] == [True, True, False, False]
    assert all("dead end" in result.warnings[-1] for result in found)
    assert (actions(found[2]), found[2].counterexample.loop) == (["a", "b", "tau"], 2)
    assert verdict("P = STOP + {a}. fluent F = <a, b> initially 1", "[](F && !a)") == "holds"


@pytest.mark.parametrize("fair_choice", [True, False])
def test_where_error_is_reachable_nothing_holds(fair_choice):
    text = "P = (a->b->ERROR | c->Q), Q = (d->Q). progress D = {d} progress C = {c}"
    formulas = {
        "[]!a": "violated",
        "[]!b": "unknown",
        "[]!z": "unknown",
        "<>c": "unknown",
        "[]<>c": "violated",
    }
    assert {formula: verdict(text, formula, fair_choice=fair_choice) for formula in formulas} == formulas
    found = results(text, fair_choice=fair_choice)
    assert (found["D"].verdict, found["C"].verdict) == ("unknown", "violated")
    assert "ERROR is reachable" in found["D"].reason


def test_a_cycle_beside_error_violates_only_without_fair_choice():
    text = "P = (a->P | b->ERROR)."
    assert [verdict(text, "<>b", fair_choice=fair) for fair in (True, False)] == ["unknown", "violated"]


def test_fluents_are_right_in_every_round_of_a_loop():
    result = riata.check(load("P = (a->b->P). fluent SEEN = <b, z>"), "<>z")
    steps = [(step.action, list(step.fluents)) for step in result.counterexample.steps]
    assert (steps, result.counterexample.loop) == ([("a", []), ("b", ["SEEN"]), ("a", ["SEEN"])], 1)


def test_progress():
    text = """P = (go->Q | stay->R), Q = (idle->Q | work->ask->rest->Q), R = (x.y->R).
    progress EITHER = {ask, x.y} progress PREFIX = {ask, x} progress ONE[a:{ask, go}] = {[a], x.y}
    progress IF = if {ask} then {x.y} progress IDLY = if {go} then {z}"""
    found = results(text, default_progress=True)
    holding = {name for name, result in found.items() if result.logic == "progress" and result.holds}
    assert holding == {"EITHER", "ONE.ask", "IDLY"}
    assert (actions(found["PREFIX"]), found["PREFIX"].counterexample.loop) == (["stay", "x.y"], 1)
    assert actions(found["IF"]) == ["go", "work", "ask", "rest"]
    assert set(found["default"].details["starved_actions"]) == {"go", "stay", "x.y"}
    assert "default" not in results(text)
    assert results(COIN, default_progress=True)["default"].holds
    ended = results("P = (a->END). progress A = {a}")["A"]
    assert (actions(ended), ended.counterexample.loop) == (["a"], None)


def test_a_converted_model_gives_the_same_verdicts(cli, tmp_path):
    (tmp_path / "m.lts").write_text(COIN + " fluent LUCKY = <heads, tails> initially 1 Q = (a->ERROR).")
    assert cli("convert", tmp_path / "m.lts", tmp_path / "m.json", "--target", "COIN")[0] == 0
    formulas = ["toss & LUCKY", "G(tails -> !LUCKY & X toss)", "G F heads"]
    assert [result.holds for result in riata.check_all(tmp_path / "m.json", formulas)] == [True, True, False]
    assert cli("convert", tmp_path / "m.lts", tmp_path / "q.json")[0] == 0
    assert riata.check(tmp_path / "q.json", "a & G ERROR").holds


def test_the_command_line(cli, tmp_path):
    (tmp_path / "m.lts").write_text(COIN + " assert A = []<>heads")
    assert cli("check", tmp_path / "m.lts")[0] == 0
    status, out, _ = cli("check", tmp_path / "m.lts", "--no-fair-choice", "--default-progress", "--json")
    rows = json.loads(out)["results"]
    assert (status, [row["logic"] for row in rows]) == (1, ["deadlock", "safety", "progress", "FLTL"])
    assert rows[-1]["counterexample"]["steps"][0] == {"action": "toss", "fluents": []}
    assert cli("check", tmp_path / "m.lts", "-f", "AG toss", "--logic", "ctl")[0] == 2


def test_only_what_plain_ltl_can_say_has_an_ltl_form():
    def problem(text, formula=None, **settings):
        model, options = load(text), riata.Options(**settings)
        prop = model.parse_property(formula, options) if formula else model.properties(options)[0]
        return model.ltl_problem(prop, options, Deadline())

    assert problem(COIN, "[]<>heads", fair_choice=False)[0].states == 4
    assert problem(COIN, "[](heads -> X toss)")[1].atoms == ("heads", "toss")
    for arguments, reason in [
        ((COIN,), "deadlock"),
        ((COIN, "<>heads"), "fair"),
        (("P = ERROR.", "[]a"), "ERROR"),
    ]:
        with pytest.raises(riata.LimitReached, match=reason):
            problem(*arguments)


@pytest.mark.provokes_fault
def test_false_traces_do_not_pass_the_replay():
    model, options = (
        load("A = (a->b->A). B = (b->B | c->B). ||S = (A || B)>>{a}. progress C = {c}"),
        riata.Options(),
    )
    a, b, c = (model.network(options, Deadline()).alphabet.index(name) for name in "abc")
    deadlock, safety, progress = model.properties(options)

    def replayed(prop, *run):
        prop = model.parse_property(prop, options) if isinstance(prop, str) else prop
        return replay(model, prop, Run(*run), options, Deadline())

    stay = Move(c, (0, 0))
    assert replayed("<>a", [], [stay]).loop == 0
    for move in (Move(a, (1, 0)), Move(b, (0, 0)), Move(c, (1, 0)), Move(0, (0, 0))):
        with pytest.raises(riata.InternalError, match="not a run"):
            replayed("[]a", [move])
    wrong = [
        ("[]c", [stay]),
        ("[]c", [], [stay]),
        ("<>a", [stay]),
        (progress, [], [stay]),
        (progress, [stay]),
    ]
    for arguments in [*wrong, (deadlock, [stay]), (safety, [stay])]:
        with pytest.raises(riata.InternalError, match=r"did not (refute|end in)"):
            replayed(*arguments)


def test_either_procedure_answers_when_the_other_gives_up(monkeypatch):
    def give_up(*_):
        raise riata.LimitReached("too large")

    with monkeypatch.context() as patch:
        patch.setattr("riata.portfolio.graphs.solve", give_up)
        result = riata.check(load(COIN), "[]<>heads")
        assert result.holds
        assert "not decided" in result.warnings[0]
    monkeypatch.setattr("riata.engines.markov.fair_choice.decide", give_up)
    formulas = {"[]<>toss": "holds", "[]<>heads": "unknown", "toss U heads": "violated"}
    assert {formula: verdict(COIN, formula) for formula in formulas} == formulas
