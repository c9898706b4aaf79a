"""Circuits as models: their properties, formulas and traces, through each way into Riata."""

import base64
import json
import pickle

import numpy as np
import pytest

import riata
from riata import Counterexample, InputError, Result, limits
from riata.circuits.waveform import Waveform
from riata.cli.report import trace_table
from riata.frontends.aiger import parse, serialise
from riata.models.circuits import CircuitModel
from tests.circuits.random_circuits import random_circuit, refutes, verdicts
from tests.conftest import ROOT

COUNTER = ROOT / "examples/counter.aag"
BINARY = serialise(*parse(COUNTER.read_bytes()))


def inline(text):
    return {"format": "aiger", "text": text}


def test_own_properties_come_in_order_and_need_no_terms(monkeypatch):
    monkeypatch.setattr("riata.models.circuits.CircuitSystem", None)
    results = riata.check_all(pickle.loads(pickle.dumps(riata.load(COUNTER))))
    assert [(each.name, each.formula, each.verdict) for each in results] == [
        ("wraps_early", "b0", "holds"),
        ("full", "b1", "violated"),
        ("keeps_wrapping", "j0", "violated"),
    ]
    last = results[1].counterexample.steps[-1].values
    assert (list(last), last["count[0]"], last["count[1]"]) == (
        ["enable", "count[0]", "count[1]", "wrapped"],
        1,
        1,
    )
    assert (
        Result.from_dict(json.loads(json.dumps(results[2].to_dict()))).counterexample
        == results[2].counterexample
    )


@pytest.mark.parametrize(("engine", "count"), [("bdd", 60), ("explicit", 6), ("smt", 6)])
def test_the_system_has_the_verdicts_of_the_circuit(engine, count):
    for seed in range(count):
        model = CircuitModel(aig := random_circuit(seed, justice=seed % 2, reset_functions=seed % 3 == 0))
        (result,), (expected,) = riata.check_all(model, engine=engine, bound=10), verdicts(aig)
        assert result.holds == expected or (engine == "smt" and expected and not result.exact), seed
        if not expected and (result.counterexample.loop is not None or not aig.justice):
            assert refutes(aig, model.stimulus(result.counterexample)), seed


def test_formulas_speak_of_signals_on_fair_paths():
    model = riata.load(COUNTER)
    formulas = ["G (wrapped -> !count[1])", "G F full", 'G ("count[0]" & i0 -> X !l0)', "G !b1"]
    assert [each.holds for each in riata.check_all(model, formulas, engine="bdd")] == [
        True,
        True,
        True,
        False,
    ]
    assert riata.check(model, "AG EF wrapped", logic="ctl", engine="bdd").holds
    for formula, options, message in [
        ("G wraped", {}, "column 3: no signal.* did you mean 'wrapped'"),
        ("count[0] & count[1] & )", {}, "column 23"),
        ("AG enable", {"logic": "ctl"}, "'enable' depends on an input"),
        ("G full", {"hint": "F enable"}, "no temporal operator"),
    ]:
        with pytest.raises(InputError, match=message):
            riata.check(model, formula, **options)


def test_equal_and_missing_names_lose_no_signal():
    model = riata.load(inline("aag 6 3 3 0 0\n2\n4\n6\n8 2\n10 4\n12 6\ni0 a\ni1 l1\nl0 a\nl2 !q r[0]\n"))
    assert model.names == ["a#i0", "l1#i1", "i2", "a#l0", "l1", "!q r[0]"]
    assert [model.signals.get(name) for name in ("a", "l1", "q", "r[0]", "l0")] == [None, 10, 13, 12, 8]


def test_explain_finds_constraints_that_allow_no_path():
    for constraint, count in ((0, 1), (3, 0)):
        model = inline(f"aag 1 1 0 0 0 1 1 1\n2\n2\n{constraint}\n1\n2\n")
        for result in riata.check_all(model, explain=True, timeout=60):
            assert result.holds and sum("vacuous" in warning for warning in result.warnings) == count


def test_a_formula_that_holds_for_want_of_infinite_paths_has_a_warning():
    model = inline("aag 1 0 1 0 0 1 1\n2 1\n3\n3\n")
    result = riata.check(model, "G !b0", engine="ic3")
    assert not riata.check_all(model)[0].holds
    assert result.holds and any("infinite path" in warning for warning in result.warnings)


def test_info_gives_the_sizes_even_where_it_cannot_count(cli, tmp_path):
    sizes = {"inputs": 1, "latches": 3, "gates": 10, "bad": 2, "constraints": 0, "justice": 1, "fairness": 1}
    counts = {"states": 5, "transitions": 10, "dead_ends": 0}
    assert json.loads(cli("info", COUNTER, "--json", "--timeout", 100)[1]) == counts | sizes
    (path := tmp_path / "wide.aig").write_bytes(b"aig 5000 5000 0 1 0\n2\n")
    status, out, err = cli("info", path, "--json")
    assert (status, json.loads(out)["states"], json.loads(out)["inputs"]) == (0, None, 5000)
    assert "--timeout" in err


def test_the_states_can_be_written_out(tmp_path):
    riata.convert(COUNTER, tmp_path / "counter.json")
    assert riata.info(tmp_path / "counter.json").states == 5
    assert riata.check(tmp_path / "counter.json", "G (full -> !wrapped)").holds


def test_rows_of_a_batch(cli, tmp_path):
    (tmp_path / "really binary.AAG").write_bytes(BINARY)
    (tmp_path / "cut.aig").write_bytes(BINARY[:50])
    rows = [
        {"model": "really binary.AAG", "property": "full"},
        {"model": {"format": "aiger", "base64": base64.encodebytes(BINARY).decode()}, "property": "b0"},
        {"model": inline("aag 1 1 0 1 0\n2\n2\n")},
        {"model": str(COUNTER), "formula": "G F full"},
        {"model": str(COUNTER)},
        {"model": "cut.aig"},
        {"model": {"format": "aiger", "base64": "aig é"}},
    ]
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    cli("batch", tmp_path / "rows.jsonl", "-o", tmp_path / "out.jsonl")
    results = list(map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines()))
    assert [each["verdict"] for each in results[:4]] == ["violated", "holds", "violated", "holds"]
    assert [(each["id"], each["part"]) for each in results[4:7]] == [(5, 1), (5, 2), (5, 3)]
    for result, message in zip(results[7:], ["cut.aig: at byte", "'base64'"], strict=True):
        assert message in result["error"]
    status, _, err = cli("batch", tmp_path / "rows.jsonl", "-o", model := tmp_path / "really binary.AAG")
    assert (status, "overwrite a circuit" in err, model.read_bytes()) == (2, True, BINARY)


def test_a_large_trace_is_abridged(monkeypatch):
    values = np.random.default_rng(0).integers(2, size=(5000, 300), dtype=np.uint8)
    trace = Counterexample(Waveform([f"l{n}" for n in range(300)], values), None)
    lines = trace_table(trace)
    assert len(lines) == 42 and max(map(len, lines)) < 200
    assert lines[1].endswith("and 292 more") and lines[-2].startswith("4999")
    assert "4,961 more steps; --trace" in lines[20]
    monkeypatch.setattr(limits, "LISTED_VALUES", 2999)
    assert (len(trace.to_dict()["steps"]), trace.to_dict()["omitted_steps"]) == (10, 4990)
