"""`--property`, `--jobs`, `--junit` and `--main`; verdicts as they arrive, and after Ctrl-C."""

import json
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from xml.etree import ElementTree

import psutil
import pytest

import riata
from tests.smv.test_checking import HARD

EXAMPLES = Path(__file__).parents[2] / "examples"
NAMED = """MODULE main VAR x : 0..3; ASSIGN init(x) := 0; next(x) := (x + 1) mod 4;
INVARSPEC NAME safe_low := x >= 0
INVARSPEC NAME safe_high := x < 3
LTLSPEC G F x = 0
SPEC NAME cell[1] := AG EF x = 1
PSLSPEC always {x < 4; x < 4}
"""
OTHER_TOP = "MODULE top VAR a : boolean; ASSIGN init(a) := TRUE; next(a) := a; INVARSPEC a"


@pytest.fixture
def named(tmp_path):
    (tmp_path / "named.smv").write_text(NAMED)
    return tmp_path / "named.smv"


@pytest.mark.parametrize(
    ("patterns", "names", "status"),
    [
        (["safe_low"], ["safe_low"], 0),
        (["safe_*"], ["safe_low", "safe_high"], 1),
        (["cell[1]", "3", "1", "safe_low"], ["safe_low", None, "cell[1]"], 0),
    ],
)
def test_properties_are_picked_by_name_number_or_glob(cli, named, patterns, names, status):
    code, out, _ = cli("check", named, "--json", *(f"--property={pattern}" for pattern in patterns))
    assert (code, [result["name"] for result in json.loads(out)["results"]]) == (status, names)
    assert [result.name for result in riata.check_all(named, property=patterns)] == names


@pytest.mark.parametrize(
    ("pattern", "advice"), [("safe_lw", "did you mean safe_low"), ("6", "1 to 5"), ("0", "1 to 5")]
)
def test_a_pattern_that_picks_nothing_is_bad_input(cli, named, pattern, advice):
    status, out, err = cli("check", named, "--property", "1", "--property", pattern)
    assert (status, out, advice in err) == (2, "", True)


def test_the_standing_checks_of_fsp_go_by_their_kind():
    assert [r.logic for r in riata.check_all(EXAMPLES / "mutex.lts", property="deadlock")] == ["deadlock"]


def test_a_batch_row_takes_a_property(cli, named):
    rows = [{"model": named, "property": pattern} for pattern in ("safe_high", 3, "safe_*")]
    violated, holds, several = riata.check_many(rows)
    assert (violated.verdict, holds.formula, len(several)) == ("violated", "G F x = 0", 2)
    named.with_name("rows.csv").write_text("model,property\nnamed.smv,safe_low\n")
    assert json.loads(cli("batch", named.with_name("rows.csv"))[1])["name"] == "safe_low"


@pytest.mark.parametrize("model", ["mutex.smv", "mutex.lts", "traffic_light.lts"])
def test_jobs_change_no_verdict_and_no_order(model):
    def verdicts(jobs):
        return [(result.formula, result.verdict) for result in riata.check_all(EXAMPLES / model, jobs=jobs)]

    assert verdicts(1) == verdicts(2) == verdicts(5)


def test_whatever_ends_one_property_ends_the_call(monkeypatch):
    monkeypatch.setattr("riata.engines.explicit.decide", lambda *_: sys.exit(7))
    with pytest.raises(SystemExit):
        riata.check_all(EXAMPLES / "microwave.json", ["F heat", "G heat"], jobs=2)


def test_jobs_are_at_least_one(cli, named):
    assert cli("check", named, "--jobs", "0")[0] == 2


def test_junit(cli, named, tmp_path):
    status, out, _ = cli("check", named, "--junit", tmp_path / "report.xml")
    suite = ElementTree.parse(tmp_path / "report.xml").find("testsuite")
    assert (status, out.count("holds: ")) == (1, 3)
    assert [suite.get(key) for key in ("tests", "failures", "errors", "skipped")] == ["5", "1", "0", "1"]
    assert [case[0].tag for case in suite] == ["system-out", "failure", "system-out", "system-out", "skipped"]
    assert (suite[2].get("name"), "x = 3" in suite[1][0].text) == ("G F x = 0", True)


def test_names_stay_text_in_a_report(cli, tmp_path):
    (tmp_path / "m.json").write_text(
        '{"states": {"\\u0001<&": []}, "initial": ["\\u0001<&"], "transitions": []}'
    )
    cli("check", tmp_path / "m.json", "-f", 'F "]]><a>"', "--junit", tmp_path / "report.xml")
    case = ElementTree.parse(tmp_path / "report.xml").find(".//testcase")
    assert (case.get("name"), "\\x01<&" in case[0].text) == ('F "]]><a>"', True)


def test_a_report_that_cannot_be_saved_is_refused_at_once(cli, named):
    for path in (named, named.parent, named.parent / "missing/report.xml"):
        assert cli("check", named, "--junit", path)[:2] == (2, "")
    assert named.read_text() == NAMED


def test_main_names_the_top_module_wherever_a_model_is_loaded(cli, tmp_path):
    (path := tmp_path / "top.smv").write_text(OTHER_TOP)
    (tmp_path / "rows.jsonl").write_text('{"model": "top.smv", "formula": "G a"}')
    for command in (["check", path], ["info", path], ["convert", path, tmp_path / "top.json"]):
        status, _, err = cli(*command)
        assert (status, "--main names the top module, and there are top" in err) == (2, True)
        assert cli(*command, "--main", "top")[0] == 0
    assert json.loads(cli("batch", tmp_path / "rows.jsonl", "--main", "top")[1])["verdict"] == "holds"
    assert riata.check({"format": "smv", "text": OTHER_TOP, "main": "top"}, "G a").holds
    assert riata.check(path, "G a", main="top").holds
    assert next(riata.check_many([(path, "G a")], main="top")).holds
    assert "no MODULE other" in cli("check", path, "--main", "other")[2]


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
@pytest.mark.parametrize("as_json", [False, True])
def test_an_easy_verdict_overtakes_a_hard_one_and_survives_ctrl_c(tmp_path, as_json):
    (tmp_path / "hard.smv").write_text(HARD)
    arguments = ["check", "hard.smv", "--jobs", "2", "--junit", "report.xml", *["--json"] * as_json]
    with psutil.Popen(
        [sys.executable, "-m", "riata", *arguments], cwd=tmp_path, stdout=subprocess.PIPE, text=True
    ) as command:
        watchdog = threading.Timer(60, command.kill)
        watchdog.start()
        if as_json:
            while max((sum(worker.cpu_times()[:2]) for worker in command.children()), default=0) < 2:
                assert command.poll() is None
                time.sleep(0.05)
        else:
            assert command.stdout.readline() == "holds: x = x\n"
        command.send_signal(signal.SIGINT)
        out = command.stdout.read()
        watchdog.cancel()
        assert command.wait() == 130
    assert not as_json or [result["verdict"] for result in json.loads(out)["results"]] == ["unknown", "holds"]
    assert [case[0].tag for case in ElementTree.parse(tmp_path / "report.xml").iter("testcase")] == [
        "skipped",
        "system-out",
    ]
