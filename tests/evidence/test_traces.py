import csv
import json
import random
import subprocess
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

import riata
from riata.circuits.aig import literals
from riata.frontends.aiger import serialise
from tests.evidence.circuits import random_aig
from tests.evidence.waveforms import read_vcd

EXAMPLES = Path(__file__).parents[2] / "examples"
COUNTER = EXAMPLES / "counter.aag"
TYPES = """
MODULE cell
VAR on : array 0..1 of boolean;
ASSIGN init(on[0]) := TRUE; init(on[1]) := FALSE; next(on[0]) := on[1]; next(on[1]) := on[0];
MODULE main
IVAR go : boolean;
VAR c : cell; n : -2..1; mode : {idle, busy}; w : signed word[3]; step : boolean;
DEFINE low := n < 0;
ASSIGN
  init(n) := -2; next(n) := go & n < 1 ? n + 1 : n;
  init(mode) := idle; next(mode) := busy;
  init(w) := 0sd3_0; next(w) := w - 0sd3_1;
  step := TRUE;
INVARSPEC n < 0
"""
MEMORY = """1 sort bitvec 1\n2 sort bitvec 8\n3 sort array 2 2\n4 state 3 mem\n5 zero 2\n6 init 3 4 5
7 constd 2 200\n8 constd 2 7\n9 write 3 4 7 8\n10 next 3 4 9\n11 read 2 4 7 seen\n12 eq 1 11 8\n13 bad 12
"""


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return {column[0]: list(column[1:]) for column in zip(*csv.reader(file), strict=True)}


def saved(model, path, *formulas, **options):
    (result,) = riata.check_all(model, formulas or None, trace=path, **options)
    return result.counterexample, (read_vcd if path.suffix == ".vcd" else read_csv)(path)


def test_every_type_of_variable_is_saved(tmp_path):
    model = riata.load({"format": "smv", "text": TYPES})
    assert saved(model, tmp_path / "trace.vcd")[1] == {
        "top.go": [1, 1, "x"],
        "top.c.on": [1, 2, 1],
        "top.n": [2**32 - 2, 2**32 - 1, 0],
        "top.mode": ["idle", "busy", "busy"],
        "top.w": [0, 7, 6],
        "top.step": [1, 1, 1],
        "top.low": [1, 1, 0],
    }
    columns = saved(model, tmp_path / "trace.csv")[1]
    assert [columns[name] for name in ("step#", "go", "n", "c.on[1]", "loop")] == [
        ["0", "1", "2"],
        ["1", "1", ""],
        ["-2", "-1", "0"],
        ["0", "1", "0"],
        ["0", "0", "0"],
    ]


def test_a_memory_is_saved_cell_by_cell(tmp_path):
    (model := tmp_path / "memory.btor2").write_text(MEMORY)
    waves = saved(model, tmp_path / "trace.vcd")[1]
    assert waves == {"top.mem[200]": [0, 7], "top.mem[*]": [0, 0], "top.seen": [0, 7]}


def test_the_loop_is_marked(tmp_path):
    trace, waves = saved(COUNTER, tmp_path / "trace.vcd", property="keeps_wrapping")
    assert waves["trace.loop"] == [int(step >= trace.loop) for step in range(len(trace.steps))]
    assert waves["top.count"] == [
        step.values["count[0]"] + 2 * step.values["count[1]"] for step in trace.steps
    ]
    assert waves["top.full"] == [int(count == 3) for count in waves["top.count"]]


def test_any_name_stays_a_name(tmp_path):
    names = ["=1+1", "two words\n$end", "@café[", "-x"]
    states = dict(zip(names, [["state"], ["a..b"], ["$end"], ["x[", "bit[0]"]], strict=True))
    model = riata.Kripke.from_edges(
        4,
        [(0, 1), (1, 2), (2, 3), (3, 3)],
        [0],
        {atom: [atom in each for each in states.values()] for these in states.values() for atom in these},
        names=names,
    )
    columns = saved(model, tmp_path / "trace.csv", "G F state")[1]
    assert columns["state"] == ["'=1+1", "two words\n$end", "'@café[", "'-x"]
    assert (columns["state#"], columns["loop"]) == (["1", "0", "0", "0"], ["0", "0", "0", "1"])
    waves = saved(model, tmp_path / "trace.vcd", "G F state")[1]
    assert (len(waves), waves["top.state"][0], waves["top.a._.b"]) == (7, "=1+1", [0, 1, 0, 0])


def test_a_network_saves_its_actions(tmp_path):
    trace, waves = saved(EXAMPLES / "mutex.lts", tmp_path / "trace.vcd", property="MUTEX_N")
    assert waves["top.action"] == [step.action for step in trace.steps] != []
    assert saved({"format": "fsp", "text": "P = STOP."}, tmp_path / "trace.csv", property="deadlock")[1] == {
        "step": [],
        "action": [],
        "loop": [],
    }


@pytest.mark.parametrize(
    ("name", "chosen", "converting"),
    [
        ("counter.aag", [], None),
        ("counter.aag", ["--property", "keeps_wrapping"], None),
        ("mutex.smv", ["-f", "G a.state != critical"], []),
        ("mutex.smv", [], ["--property", "*"]),
    ],
)
def test_aigsim_accepts_a_trace(name, chosen, converting, cli, tmp_path, peer):
    model, trace = EXAMPLES / name, tmp_path / "trace.aiw"
    assert cli("check", model, *chosen, "--trace", trace)[0] == 1
    assert cli("verify", model, trace, *chosen)[0] == 0
    if converting is not None:
        source, model = model, tmp_path / "model.aig"
        assert cli("convert", source, model, *chosen, *converting)[0] == 0
    assert subprocess.run([peer("aigsim"), "-c", model, trace], check=False).returncode == 0


def test_aigsim_agrees_on_random_traces(tmp_path, peer):
    rng, answers, model, trace = random.Random(5), Counter(), tmp_path / "model.aig", tmp_path / "trace.aiw"
    for _ in range(150):
        aig = random_aig(rng, inputs=rng.randrange(3), latches=2, gates=3)
        aig = replace(aig, justice=(literals([rng.randrange(2, 2 * aig.nodes)]),))
        rows = ["".join(rng.choices("01xxxx", k=aig.latches))]
        rows += ["".join(rng.choices("011x", k=aig.inputs)) for _ in range(rng.randint(1, 4))]
        model.write_bytes(serialise(aig))
        trace.write_text("\n".join(["1", name := rng.choice(["b0", "j0", "b0j0"]), *rows, ".\n"]))
        theirs = subprocess.run([peer("aigsim"), "-c", model, trace], check=False, capture_output=True)
        assert riata.verify(model, trace).valid == (theirs.returncode == 0)
        answers[name, theirs.returncode == 0] += 1
    assert len(answers) == 6


@pytest.mark.parametrize(
    ("text", "status", "message"),
    [
        ("1\nb1\n000\n1\n1\n1\n0\n.\n", 0, "refutes full"),
        (
            "\ufeffc a comment\r\n0\r\nb0\r\n.\r\n\r\n1\r\nb1\r\nxxx \r\n1\r\n1\r\n1\r\nx\r\n.",
            0,
            "refutes full",
        ),
        ("1\nb1\n000\n1\n1\n0\n0\n.\n", 1, "none of its 4 steps is bad"),
        ("1\nb1\n110\n0\n.\n", 1, "reset value"),
        ("1\nb0b1\n000\n1\n1\n1\n0\n.\n", 1, "does not refute wraps_early"),
        ("1\nb2\n000\n1\n.\n", 1, "no property b2"),
        ("1\nb1\n00\n1\n.\n", 1, "the model has 3"),
        ("1\nb1\n000\n1\n11\n.\n", 1, "step 1 has 2 inputs"),
        ("1\nb1\n000\n.\n", 1, "no step"),
        ("0\nb0\n.\n", 1, "no trace"),
        ("1\nb1\n000\n1\n1\n1\n0\n", 2, "line 7: the file is cut off"),
        ("1\nb1\n000\n1\n2\n.\n", 2, "line 5, column 1"),
        ("1\n000\n1\n.\n", 2, "line 2"),
        ("sat\nb1\n.\n", 2, "line 1"),
        ("", 2, "empty"),
    ],
)
def test_verify_says_what_is_wrong_with_a_trace(text, status, message, cli, tmp_path):
    (trace := tmp_path / "trace.aiw").write_bytes(text.encode())
    found, out, err = cli("verify", COUNTER, trace)
    assert (found, message in out + err) == (status, True)


def test_a_trace_must_refute_the_chosen_property(cli, tmp_path):
    (trace := tmp_path / "trace.aiw").write_text("1\nb1\n000\n1\n1\n1\n0\n.\n")
    status, out, _ = cli("verify", COUNTER, trace, "--property", "wraps_early", "--json")
    assert (status, json.loads(out)["reason"]) == (1, "it has no trace for wraps_early")


def test_a_btor2_witness_is_saved_and_verified(cli, tmp_path):
    (model := tmp_path / "memory.btor2").write_text(MEMORY)
    trace = tmp_path / "trace.wit"
    assert cli("check", model, "--trace", trace)[0] == 1
    assert cli("verify", model, trace)[0] == 0
    assert cli("verify", COUNTER, trace)[0] == 2
    trace.write_text(trace.read_text().replace("@1\n", ""))
    assert cli("verify", model, trace)[0] == 1


@pytest.mark.parametrize(
    ("name", "message"), [("trace.wit", "only a BTOR2 model"), ("trace.txt", ".vcd .csv")]
)
def test_a_trace_that_cannot_be_saved_is_refused(name, message, cli, tmp_path):
    status, out, err = cli("check", COUNTER, "--trace", tmp_path / name)
    assert (status, out, message in err) == (2, "", True)


def test_no_earlier_trace_outlives_a_proof(cli, tmp_path):
    (trace := tmp_path / "trace.vcd").write_text("earlier")
    status, _, err = cli("check", COUNTER, "--property", "wraps_early", "--trace", trace)
    assert (status, "no trace was written" in err, trace.exists()) == (0, True, False)


def test_the_verdict_outlives_a_trace_with_no_form_in_aiger(tmp_path):
    with pytest.warns(UserWarning, match="cannot be written as AIGER"):
        result = riata.check(
            EXAMPLES / "mutex.smv", "AG EX a.state = critical", logic="ctl", trace=tmp_path / "t.aiw"
        )
    assert (result.verdict, list(tmp_path.iterdir())) == ("violated", [])


def test_properties_with_one_text_keep_their_own_traces(tmp_path):
    text = "MODULE main VAR p : boolean; ASSIGN init(p) := TRUE; FAIRNESS p LTLSPEC p INVARSPEC p"
    model, trace = {"format": "smv", "text": text}, tmp_path / "t.aiw"
    assert [result.holds for result in riata.check_all(model, trace=trace)] == [True, False]
    assert trace.read_text().startswith("1\nb0\n")
    assert riata.verify(model, trace).valid


def test_an_aiw_of_an_infinite_model_is_refused_before_the_search(tmp_path):
    (trace := tmp_path / "t.aiw").write_text("earlier")
    with pytest.raises(riata.InputError, match="x is unbounded"):
        riata.check_all(
            {"format": "smv", "text": "MODULE main VAR x : integer; INVARSPEC x < 3"}, trace=trace
        )
    assert trace.read_text() == "earlier"


def test_a_trace_spares_the_report_under_any_spelling(cli, tmp_path):
    (tmp_path / "folder").mkdir()
    report = tmp_path / "folder" / ".." / "t.csv"
    status, _, err = cli("check", COUNTER, "--trace", tmp_path / "t.csv", "--junit", report)
    assert (status, "would overwrite" in err) == (2, True)
