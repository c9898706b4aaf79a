"""The table's signals and the files that the page offers, without a server between."""

import base64
import json
import pickle
import subprocess
import zlib
from dataclasses import asdict
from pathlib import Path

import pytest

import riata
from riata import limits
from riata.errors import InputError, LimitReached
from riata.runtime.deadline import Deadline
from riata.server.queries import Evidence, Selection, TraceFile, read
from riata.server.settings import Settings
from riata.server.tasks import evidence, table
from riata.server.tasks.explaining import explain
from riata.witnesses import packing
from riata.witnesses.questions import Questions
from tests.evidence.waveforms import read_vcd

EXAMPLES = Path(__file__).parents[2] / "examples"
FORMATS = {".aag": "aiger", ".lts": "fsp"}
MOVES = """MODULE main
IVAR go : boolean;
VAR n : 0..2; w : signed word[64];
DEFINE twice := 2 * n; moving := go & n < 2; rise := next(n) - n; ratio := 2 / n;
  near := {n, 7}; pair := [n, 5]; below := w - 0sd64_1;
ASSIGN init(n) := 0; next(n) := go ? (n + 1) mod 3 : n; w := -0sd64_9007199254740993;
"""
REALS = """MODULE main VAR r : real; DEFINE half := r / 2;
ASSIGN init(r) := -1; next(r) := half; INVARSPEC r < -0.3"""
AND_GATE = "aag 3 1 1 2 1\n2\n4 2\n6\n5\n6 2 4\ni0 go\nl0 went\no0 both\no1 idle\n"


def example(name):
    path = EXAMPLES / name
    return {"format": FORMATS.get(path.suffix, path.suffix[1:]), "text": path.read_text()}


def smv(text):
    return {"format": "smv", "text": text}


def ask(task, kind, settings=None, **members):
    query, settings = read(json.dumps(members).encode(), kind), settings or Settings()
    return json.loads(json.dumps(task(query, query.options(settings), settings)))


def download(answer, extension, **query):
    found = ask(evidence.trace_file, TraceFile, run=answer["evidence"]["run"], extension=extension, **query)
    return base64.b64decode(found["base64"])


def definitions(answer):
    return {row["name"]: row["values"] for row in answer["signals"]["definitions"]}


def test_a_definition_has_a_value_only_where_the_trace_gives_it_one():
    answer = ask(explain, Selection, model=smv(MOVES), formula="twice < 4", logic="invar")
    assert definitions(answer) == {
        "twice": [0, 2, 4],
        "moving": [True, True, None],
        "rise": [1, 1, None],
        "ratio": [None, 2, 1],
        "near": ["{0, 7}", "{1, 7}", "{2, 7}"],
        "pair[0]": [0, 1, 2],
        "pair[1]": [5, 5, 5],
        "below": [-(2**53) - 2] * 3,
    }
    assert answer["signals"]["inputs"] == ["go"]
    assert set(answer["signals"]["mentioned"]) == {"n", "twice", "pair[0]"}
    lasso = ask(explain, Selection, model=smv(MOVES), formula="F !go")
    assert definitions(lasso)["rise"] == [1, 1, -2]


def test_an_output_has_no_value_where_its_input_has_none():
    model = {"format": "aiger", "text": AND_GATE}
    answer = ask(explain, Selection, model=model, formula="!went", logic="invar")
    found = definitions(answer)
    assert (found["both"], found["idle"]) == ([False, None], [True, False])


def test_a_circuit_s_own_properties_name_only_the_signals_that_they_read():
    model = {"format": "aiger", "text": "aag 4 2 1 0 1 1 0 1\n2\n4\n6 2\n6\n2\n6\n8\n8 7 4\nl0 went\n"}
    bad, justice = (ask(explain, Selection, model=model, index=index) for index in (0, 1))
    assert set(bad["signals"]["mentioned"]) == {"went", "b0"}
    assert set(justice["signals"]["mentioned"]) == {"went", "i1", "b0"}
    rows, steps = justice["timeline"]["rows"], [step["values"] for step in justice["trace"]["steps"]]
    assert rows[-1]["truth"] == "".join("FT"[step["i1"] and not step["went"]] for step in steps)
    assert ask(explain, Selection, model=model, formula=rows[0]["text"])["result"]["verdict"] == "violated"


@pytest.mark.parametrize("limit", ["_SECONDS", "MAX_DEFINED_VALUES"])
def test_too_many_definitions_cost_only_themselves(limit, monkeypatch):
    monkeypatch.setattr(table, limit, 0)
    answer = ask(explain, Selection, model=smv(MOVES), formula="n < 2", logic="invar")
    assert "the downloads have them" in answer["signals"]["note"]
    assert (answer["signals"]["inputs"], len(answer["trace"]["steps"])) == (["go"], 3)


@pytest.mark.parametrize(
    ("model", "formula", "index", "extensions"),
    [
        (example("traffic_light.json"), "G F yellow", 0, "vcd csv"),
        ({"format": "fsp", "text": "P = (send -> END | send -> b -> STOP)."}, None, 0, "vcd csv"),
        (example("traffic_light.lts"), "<>[]red", 0, "vcd csv"),
        (smv(MOVES), "F !go", 0, "vcd csv"),
        (smv(REALS), None, 0, "vcd csv"),
        (example("counter.aag"), None, 1, "vcd csv aiw"),
        (example("counter.aag"), "G !full", 0, "vcd csv"),
        (example("stack.btor2"), None, 0, "vcd csv wit"),
    ],
)
def test_a_download_is_what_the_command_writes_for_the_trace_shown(
    model, formula, index, extensions, tmp_path, monkeypatch
):
    found, check = [], riata.api.check_property
    monkeypatch.setattr(riata.api, "check_property", lambda *given: found.append(check(*given)) or found[0])
    query = {"model": model, "formula": formula, "index": index}
    answer = ask(explain, Selection, **query)
    assert answer["evidence"]["extensions"] == extensions.split()
    monkeypatch.setattr(riata.api, "check_property", lambda *_: found[0])
    for extension in extensions.split():
        path = tmp_path / f"trace.{extension}"
        riata.check_all(model, formula, property=index + 1, trace=path)
        assert download(answer, extension, **query) == path.read_bytes()


@pytest.mark.parametrize(
    ("name", "index", "extension", "checker"),
    [
        ("counter.aag", 1, "aiw", "aigsim"),
        ("counter.aag", 2, "aiw", "aigsim"),
        ("stack.btor2", 0, "wit", "btorsim"),
    ],
)
def test_other_tools_accept_a_witness(name, index, extension, checker, tmp_path, peer):
    query, path = {"model": example(name), "index": index}, tmp_path / f"trace.{extension}"
    path.write_bytes(download(ask(explain, Selection, **query), extension, **query))
    assert riata.verify(EXAMPLES / name, path, property=index + 1)
    assert subprocess.run([peer(checker), "-c", EXAMPLES / name, path], check=False).returncode == 0


def test_a_trace_too_long_to_show_is_saved_whole_within_the_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "LISTED_VALUES", 1)
    query = {"model": example("counter.aag"), "index": 1}
    answer = ask(explain, Selection, **query)
    assert (answer["result"]["counterexample"]["omitted_steps"], "trace" in answer) == (3, False)
    (path := tmp_path / "trace.vcd").write_bytes(download(answer, "vcd", **query))
    assert read_vcd(path)["top.count"] == [0, 1, 2, 3]
    monkeypatch.setattr(evidence, "MAX_FILE_BYTES", 50)
    with pytest.raises(LimitReached, match="limit of 50 bytes"):
        download(answer, "csv", **query)
    cramped = ask(explain, Selection, Settings(max_body=len(json.dumps(query))), **query)
    assert (cramped["result"]["verdict"], list(cramped["evidence"])) == ("violated", ["note"])


@pytest.mark.provokes_fault
def test_a_run_that_comes_back_is_replayed():
    query = {"model": smv(MOVES), "formula": "n < 2", "logic": "invar"}
    answer = ask(explain, Selection, **query)
    run = zlib.decompress(base64.b64decode(answer["evidence"]["run"]))
    changed = [
        run.replace(b"[0,1,2]", b"[0,0,2]"),
        run.replace(b"true", b"1"),
        run[:-1],
        b"[]",
        b'{"run":[]}',
    ]
    assert run not in changed
    for text in [
        *(base64.b64encode(zlib.compress(each)).decode() for each in changed),
        "",
        "é",
        answer["evidence"]["run"][:-4],
    ]:
        with pytest.raises(InputError, match="does not refute"):
            download({"evidence": {"run": text}}, "csv", **query)
    for other in ({"formula": "n < 3"}, {"model": example("traffic_light.json"), "formula": "red"}):
        with pytest.raises(InputError, match="does not refute"):
            download(answer, "csv", **query | other)
    with pytest.raises(InputError, match="only as vcd, csv"):
        download(answer, "aiw", **query)


def test_a_run_is_refused_for_a_formula_that_no_path_could_refute():
    query = {"model": example("traffic_light.json"), "logic": "ctl"}
    answer = ask(explain, Selection, formula="EG green", **query)
    assert download(answer, "csv", formula="EG green", **query).startswith(b"step,")
    with pytest.raises(InputError, match="does not refute"):
        download(answer, "csv", formula="AG EF red", **query)


def test_a_run_is_not_unpacked_past_its_limit(monkeypatch):
    query = {"model": example("counter.aag"), "index": 1}
    answer = ask(explain, Selection, **query)
    monkeypatch.setattr(packing, "MAX_UNPACKED_BYTES", 10)
    with pytest.raises(LimitReached, match="limit of 10 bytes"):
        download(answer, "csv", **query)
    assert "limit of 10 bytes" in ask(explain, Selection, **query)["evidence"]["note"]


def test_evidence_is_no_part_of_a_results_value():
    trace = riata.check(EXAMPLES / "traffic_light.json", "G F yellow").counterexample
    assert list(json.loads(json.dumps(asdict(trace)))) == ["steps", "loop"]
    copied = pickle.loads(pickle.dumps(trace))
    assert (copied, copied.evidence, trace.evidence.loop) == (trace, None, trace.loop)


def test_a_certificate_is_offered_just_where_there_is_a_circuit_to_certify():
    cases = {
        "counter.aag": [None],
        "stack.btor2": [None],
        "mutex.smv": [None],
        "traffic_light.json": [
            "G !(red & green)",
            "G F red",
            "G (red -> X !red)",
            "red U green",
            "G (red -> O green)",
        ],
        "mutex.lts": [None],
    }
    seen = set()
    for name, formulas in cases.items():
        model, options = riata.load(EXAMPLES / name), riata.Options()
        for prop in (p for text in formulas for p in riata.api.properties(model, text, options)):
            circuit = Questions(model, [prop], True, options).safety_circuit(prop, Deadline())
            assert evidence.is_certifiable(model, prop) == bool(circuit), (name, prop.text)
            seen.add((name, bool(circuit)))
    assert len(seen) >= 8
    assert not ask(explain, Selection, model=smv(REALS), formula="TRUE", logic="invar")["certifiable"]


def test_a_certificate_comes_with_its_circuit(tmp_path):
    query = {"model": smv(MOVES), "formula": "twice != 3", "logic": "invar"}
    assert ask(explain, Selection, **query)["certifiable"]
    for name, content in ask(evidence.certificate, Evidence, **query).items():
        (tmp_path / f"{name}.aig").write_bytes(base64.b64decode(content))
    assert riata.verify(smv(MOVES), tmp_path / "certificate.aig", "twice != 3", logic="invar")
    assert riata.verify(tmp_path / "circuit.aig", tmp_path / "certificate.aig")
    with pytest.raises(InputError, match="as it is violated"):
        ask(evidence.certificate, Evidence, **query | {"formula": "n < 2"})
    with pytest.raises(InputError, match="cannot express it"):
        ask(evidence.certificate, Evidence, model=smv(MOVES), formula="G F n < 3 | F go")
