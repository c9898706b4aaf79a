"""Many formulas on one SMV or FSP model, against the engines that check one at a time."""

import os
import pickle
import random
import re
import threading

import pytest

import riata
from riata.batch import pipeline
from riata.batch.file_to_file import check_file
from riata.batch.job import Job, Pickled
from riata.engines import patterns
from riata.errors import InputError
from riata.frontends.fsp.templates import Templates as FspTemplates
from riata.frontends.smv.templates import Templates
from riata.options import Options
from riata.portfolio import listed_system
from riata.system.propositions import atom_terms

ROUNDS = int(os.environ.get("RIATA_FUZZ_ROUNDS", 1))
PROGRAM = """MODULE main
IVAR go : boolean; pick : 0..2; one : {only};
VAR x : 0..3; st : {I, W, M}; b : boolean; fixed : {k};
DEFINE busy := st != I; moves := go & pick != 0; never := x > 3 | b & !b;
ASSIGN init(x) := {0, 1}; init(st) := I;
  next(x) := case moves : (x + 1) mod 4; pick = 2 : 0; TRUE : x; esac;
  next(st) := case st = I & go : W; st = W & x = 2 : M; st = M : {M, I}; TRUE : st; esac;
  next(b) := b xor (st = M);
"""
CONSTRAINTS = {
    "plain": "",
    "dead ends": "TRANS !(x = 3 & st = M & b)",
    "justice": "FAIRNESS x = 2 FAIRNESS !busy",
    "justice of inputs": "FAIRNESS moves",
    "much justice": "FAIRNESS x = 0 FAIRNESS x = 1 FAIRNESS x = 2 FAIRNESS x = 3 FAIRNESS b",
    "compassion": "COMPASSION (st = W, st = M) JUSTICE x != 3",
    "an unfair start": "TRANS x = 1 & st = I -> next(x) = 1 & next(st) = I FAIRNESS x = 0",
    "no fair path": "FAIRNESS never",
}
LEAVES = ["b", "busy", "never", "x = 2", "(x < 2)", "st = M", "st in {I, W}", "(x + 1 > 3)", "fixed = k"]
SHAPES = {
    "ltl": ["G ({} -> F {})", "G F {}", "F G {}", "{} U ({} & !({}))", "G ({} -> X {})", "G [0,2] {} | X {}"],
    "ctl": [
        "AG ({} -> AF {})",
        "AG EF {}",
        "EG {}",
        "A [{} U {}]",
        "AF AG {}",
        "AG ({} | {})",
        "EBF 0..2 {}",
    ],
    "invar": ["{} -> {}", "!({} & {})", "{} | {} | {}"],
}
SHAPES["ltl"] += ["G ({} -> O {})", "G ({} -> F {}) & G F {} -> " + "X F " * 9 + "{}"]


def smv(text):
    return riata.load({"format": "smv", "text": text})


def instances(rng, shapes, leaves, count):
    return [rng.choice(shapes).format(*rng.choices(leaves, k=4)) for _ in range(count)]


def kinds(warnings):
    """A state is described by the variables that were looked at."""
    return [re.sub(r"(dead end at|the initial state) .*", r"\1", warning) for warning in warnings]


@pytest.mark.parametrize("constraints", CONSTRAINTS)
def test_listed_states_give_the_verdicts_and_warnings_of_bdds(constraints):
    rng, model = random.Random(constraints), smv(PROGRAM + CONSTRAINTS[constraints])
    for logic, shapes in SHAPES.items():
        formulas = instances(rng, shapes, LEAVES, 14 * ROUNDS)
        if logic == "ltl":
            formulas[:0] = instances(rng, ["G ({} -> F moves)", "G (moves & {} -> X {})"], LEAVES, 16)
        results = list(riata.check_many([(model, text) for text in formulas], logic=logic))
        for text, result in zip(formulas, results, strict=True):
            expected = riata.check(model, text, logic=logic, engine="bdd")
            assert (result.verdict, result.exact, result.length) == (expected.verdict, True, expected.length)
            assert kinds(result.warnings) == kinds(expected.warnings), text
            if logic == "invar" and not result.holds:
                assert len(result.counterexample.steps) == len(expected.counterexample.steps)
            if not result.holds:
                assert {"x", "st", "b", "fixed"} <= set(result.counterexample.steps[0].values)
        if constraints != "no fair path" and (logic, constraints) != ("ctl", "justice of inputs"):
            assert sum(result.engine == "explicit" for result in results) > len(results) / 2


def test_past_operators_are_checked_on_the_listed_states():
    model = smv(PROGRAM + "FAIRNESS x = 2")
    formulas = ["G (st = M -> O st = W)", "G (st = M -> Y st = W)", "F (x = 2 & Y x = 1)", "G H busy"] * 2
    results = list(riata.check_many([(model, text) for text in formulas]))
    assert [result.holds for result in results] == [True, False, True, False] * 2
    assert listed_system.kept(model.system, ("LTL", ()))


@pytest.mark.parametrize(
    ("name", "head", "row"),
    [
        ("p.csv", "model,formula\n", "m.smv,G x<{}\n"),
        ("p.jsonl", "\n", '{{"model":"m.smv","formula":"G x<{}"}}\n'),
    ],
)
def test_the_listing_begins_before_the_first_chunk(tmp_path, monkeypatch, name, head, row):
    (tmp_path / "m.smv").write_text(PROGRAM)
    (source := tmp_path / name).write_text(head + "".join(map(row.format, range(8))))
    begun, listed, run = threading.Event(), listed_system._listed, pipeline.run
    monkeypatch.setattr(listed_system, "_listed", lambda *given: begun.set() or listed(*given))
    monkeypatch.setattr(pipeline, "run", lambda *given: run(*given) if begun.wait(30) else ())
    summary = check_file(source, tmp_path / "results.jsonl", Job(Options(), folder=tmp_path))
    assert str(summary).endswith("4 hold, 4 violated")


def test_a_model_that_is_too_large_to_list_is_left_to_its_bdds(monkeypatch):
    monkeypatch.setattr(listed_system, "MOST", (5, 1000))
    model = smv(PROGRAM)
    results = list(riata.check_many([(model, f"G x != {n}") for n in range(8)]))
    assert [result.holds for result in results] == [False] * 4 + [True] * 4
    assert "explicit" not in {result.engine for result in results}


@pytest.mark.provokes_fault
@pytest.mark.parametrize("fault", ["move", "justice"])
def test_a_wrong_lasso_is_reported_as_a_fault(monkeypatch, fault):
    if fault == "move":
        monkeypatch.setattr(listed_system._Values, "fill", _without_inputs(listed_system._Values.fill))
    else:
        monkeypatch.setattr(patterns.Checker, "__init__", _without_justice(patterns.Checker.__init__))
    model = smv(PROGRAM + "FAIRNESS x = 2")
    results = list(riata.check_many([(model, "G F st = I")] * 8 if fault == "move" else [(model, "F b")] * 8))
    assert all(re.search("not a path|not fair", result.error) for result in results)


def _without_inputs(fill):
    def broken(self, step, row):
        fill(self, step, row)
        step[0] = False

    return broken


def _without_justice(start):
    return lambda self, model, justice: start(self, model)


def test_templates_parse_as_the_model_does():
    rng, model, options = (
        random.Random(1),
        smv(PROGRAM + "VAR w : word[2]; a : array 0..1 of boolean;"),
        Options(),
    )
    leaves = [*LEAVES, "x", "w = 0ud2_1", "a[1]", "a[x]", "b = busy", "x-1", "x - 1 = 0", "next(b)", "TRUE"]
    leaves += ["go", "M", "typo", "(b)", "b ? busy : b", "2 = x", "b -- c", "x = 1 = b", "6 / x = 2"]
    shapes = [
        "!{} U {}",
        "G({} -> F{})",
        "G ({} & {} -> !{})",
        "{}->{}",
        "{} <-> X ! {}",
        "({}) = {}",
        "{} W {}",
    ]
    templates, parse_property, parsed_whole = Templates(model), model.parse_property, []
    model.parse_property = lambda text, options: parsed_whole.append(text) or parse_property(text, options)

    def outcome(parse, text):
        try:
            prop = parse(text, options)
        except InputError as error:
            return str(error)
        return prop.text, prop.length, prop.triggers, prop.formula.nodes, atom_terms(prop.formula)

    texts = instances(rng, shapes, leaves, 600 * ROUNDS) + instances(rng, SHAPES["ltl"][:5], LEAVES, 200)
    for text in texts:
        assert outcome(templates.parse, text) == outcome(parse_property, text), text
    assert len(set(texts[-100:]) & set(parsed_whole)) < 20


NETWORK = """
P = (a -> b -> P | c -> Q), Q = (d -> P | e -> Q | f -> {end}).
R = (a -> g -> R | d -> R).
||S = (P || R).
fluent Busy = <a, b>
fluent Away = <c, d> initially 1
"""


@pytest.mark.parametrize(
    ("end", "fair_choice"), [("P", True), ("STOP", False), ("STOP", True), ("ERROR", True)]
)
def test_formulas_on_one_network_get_the_verdicts_of_single_checks(end, fair_choice):
    model = riata.load({"format": "fsp", "text": NETWORK.format(end=end)})
    shapes = ["[]({} -> <>{})", "[]!({} && {})", "[]<>{}", "{} W {}", "[]({} -> X {})", "<>{}"]
    leaves = ["a", "b", "{a, c}", "Busy", "Away", "!Away", "e", "typo"]
    formulas = instances(random.Random(end), shapes, leaves, 24 * ROUNDS)
    results = riata.check_many([(model, text) for text in formulas], fair_choice=fair_choice)
    for text, result in zip(formulas, results, strict=True):
        expected = riata.check(model, text, fair_choice=fair_choice)
        assert (result.verdict, result.exact) == (expected.verdict, expected.exact), text
        assert list(result.warnings) == list(expected.warnings)
        assert all(step.action for step in (result.counterexample.steps if result.counterexample else ()))
    assert bool(model.kept["listed"]) == (end != "ERROR")


def test_templates_of_a_network_parse_as_the_model_does():
    text = NETWORK.format(end="P") + "set Some = {a, e}\nassert Often = []<>a\nassert Just = a"
    model, options = riata.load({"format": "fsp", "text": text}), Options()
    leaves = ["a", "b", "p1", "a[1]", "a.1", "{a, c}", "{c,a}", "{a}.b", "Busy", "Some", "Often", "Just", "X"]
    leaves += ["Typo", "a[1..2]", "rigid(1)", "forall [i:0..1] a[i]", "Busy(a)", "a b", "a /* b */", "Xa"]
    shapes = ["[]({} -> <>{})", "!{} W {}", "{}&&X{}", "{} U {} || {}", "[]{}<->{}"]
    templates = FspTemplates(model)

    def outcome(parse, text):
        try:
            return parse(text, options)
        except InputError as error:
            return str(error)

    for text in instances(random.Random(2), shapes, leaves + leaves[:9], 200 * ROUNDS):
        assert outcome(templates.parse, text) == outcome(model.parse_property, text), text


def test_formulas_do_not_fill_the_models_table_of_terms(tmp_path, monkeypatch):
    monkeypatch.setattr("riata.batch.job._TERMS_ADDED", 3)
    (path := tmp_path / "m.smv").write_text(PROGRAM)
    first = (job := Job(Options())).load(path)
    assert job.load(path) is first
    first.parse_property("G (x + 7 = 8 | b)", job.options)
    job.load(path)
    assert job.load(path) is not first


def test_a_model_that_is_sent_to_a_cluster_is_read_once_by_each_worker():
    sent, job = Pickled(pickle.dumps(smv(PROGRAM))), Job(Options())
    first, second = (job.load(pickle.loads(pickle.dumps(sent))) for _ in range(2))
    assert first is second and first.kind == "smv"
