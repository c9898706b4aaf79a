"""Traces, warnings, hints, bounds, limits and the way to Kripke structures, as a user meets them."""

import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import riata
from riata.evidence.replay import replay
from riata.runtime.deadline import Deadline
from riata.server.tasks import smv_view
from riata.system.transition_system import Trace
from scripts.peers.nusmv import problem_text

ROOT = Path(__file__).parents[2]
CYCLE = "MODULE main VAR x : 0..3; ASSIGN init(x) := 0; next(x) := (x + 1) mod 4;\n"
UNBOUNDED = "MODULE main VAR n : integer; ASSIGN init(n) := 0; next(n) := n + 1;\n"
HARD = """MODULE main VAR x : word[48]; y : word[48]; z : word[48];
INVARSPEC x * (y + z) = x * y + x * z + (x / (y | 0ud48_1)) * (y | 0ud48_1) + x mod (y | 0ud48_1) - x
INVARSPEC x = x"""


def column(result, name):
    return [step.values[name] for step in result.counterexample.steps]


def test_examples():
    def outcome(name):
        return [(result.verdict, result.engine) for result in riata.check_all(ROOT / f"examples/{name}.smv")]

    assert outcome("gcd") == [("holds", "bdd")]
    assert outcome("mutex") == [("holds", "bdd")] * 3 + [("violated", "bdd")]
    assert outcome("counter") == [("holds", "smt")] * 2
    unfair = (ROOT / "examples/mutex.smv").read_text().replace("FAIRNESS running", "")
    assert riata.check_all({"format": "smv", "text": unfair})[1].verdict == "violated"


def test_reported_faults(smv):
    cases = json.loads((ROOT / "tests/data/reported-faults.json").read_text())
    said = {
        "formula-and-negation-both-false": "mode = eco",
        "dead-end-hides-a-violation": "dead end at pc = jam: only infinite paths count",
        "trigger-never-happens": "door = forced is never true",
    }
    for case in filter(lambda case: "smv" in case, cases):
        result = riata.check(smv(case["smv"]), case["formula"], logic=case.get("logic", "LTL").lower())
        assert result.verdict == case["expected"]
        assert said.pop(case["id"]) in json.dumps(result.to_dict())
    assert not said


@pytest.mark.parametrize(
    ("formula", "states", "loop"),
    [
        ("AG x < 2", [0, 1, 2], None),
        ("AX AX x = 0", [0, 1, 2], None),
        ("AG (x = 1 -> AF x > 3)", [0, 1, 2, 3], 0),
        ("A [x < 1 U x = 3]", [0, 1], None),
        ("!E [x < 3 U x = 3]", [0, 1, 2, 3], None),
        ("AG (x = 2 -> EX x = 0)", [0, 1, 2], None),
        ("EF x > 3 & AX x = 0", [0, 1], None),
        ("EF x > 3", [0], None),
    ],
)
def test_a_ctl_failure_is_shown_as_far_as_one_path_can(smv, formula, states, loop):
    result = riata.check(smv(CYCLE), formula, logic="ctl")
    assert (column(result, "x"), result.counterexample.loop) == (states, loop)


@pytest.mark.parametrize(
    ("extra", "steps", "loop", "fault"),
    [
        ("LTLSPEC G x < 3", [1, 2, 3, 0], 0, "not a path"),
        ("LTLSPEC G x < 3", [0, 1, 2, 3], 1, "not a path"),
        ("LTLSPEC G x < 3", [0, 4], 1, "out of its type"),
        ("LTLSPEC G (x = 0 -> Z x = 3)", [0, 1, 2, 3], 0, "did not refute"),
        ("LTLSPEC G x < 3", [0, 1], None, "did not refute"),
        ("FAIRNESS x > 3 LTLSPEC G x < 3", [0, 1, 2, 3], 0, "not fair"),
        ("COMPASSION (x = 1, x > 3) LTLSPEC G x < 3", [0, 1, 2, 3], 0, "not fair"),
        ("TRANS x < 3 LTLSPEC G x < 1", [0, 1], None, "not known to go on"),
        ("SPEC EF x = 1", [0, 1], None, "did not refute"),
    ],
)
@pytest.mark.provokes_fault
def test_replay_rejects_what_is_no_counterexample(smv, extra, steps, loop, fault):
    model = smv(CYCLE + extra)
    asked = model.properties(riata.Options())[0]
    with pytest.raises(riata.InternalError, match=fault):
        replay(model, asked, Trace([[x] for x in steps], loop), riata.Options(), Deadline())


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("FAIRNESS FALSE LTLSPEC a", "no fair infinite path"),
        ("COMPASSION (TRUE, FALSE) LTLSPEC a", "no fair infinite path"),
        ("INIT FALSE INVARSPEC a", "no initial state"),
        ("ASSIGN next(a) := a; FAIRNESS a SPEC a", "a = FALSE"),
        ("COMPASSION (a, b) SPEC AG EF a", "ignores COMPASSION"),
    ],
)
def test_warnings(smv, text, warning):
    (result,) = riata.check_all(smv(text))
    assert result.holds
    assert warning in " ".join(result.warnings)


def test_a_healthy_model_has_no_warning(smv):
    assert riata.check(smv(CYCLE), "G (x = 1 -> F x = 2)").warnings == ()


def test_derived_hints_keep_bdds_small():
    def largest(hints):
        (result,) = riata.check_all(ROOT / "examples/gcd.smv", hints=hints, stats=True)
        assert result.holds
        return max(row["nodes"] for row in result.details["iterations"])

    assert 2 * largest("auto") < largest("none")


def test_unusable_hints_are_refused(smv):
    with pytest.raises(riata.InputError, match="ACTL or ECTL"):
        riata.check(smv(""), "AG EF a", logic="ctl", hint=["b"], hint_mode="global")
    with pytest.raises(riata.InputError, match="hint, line 1, column 5: z is undefined"):
        riata.check(smv(""), "G a", hint=["b & z"])


@pytest.mark.parametrize("engine", ["bmc", "smt"])
def test_bounded_engines(smv, engine):
    def check(text, **options):
        return riata.check_all(smv(text), engine=engine, **options)[0]

    assert check(CYCLE + "INVARSPEC x < 3", bound=2).verdict == "unknown"
    assert column(check(CYCLE + "INVARSPEC x < 3", bound=3), "x") == [0, 1, 2, 3]
    assert check(CYCLE + "LTLSPEC G F x = 0").verdict == "unknown"
    assert check(CYCLE + "LTLSPEC F G x = 0").counterexample.loop == 0
    assert check(CYCLE + "LTLSPEC G (x = 1 -> X x = 2)").holds
    assert "--engine bdd" in check(CYCLE + "SPEC AG EF x = 0").reason
    assert check(CYCLE + "TRANS x < 3 LTLSPEC G x < 1", bound=6).verdict == "unknown"
    stuck = "MODULE main VAR x : 0..3; INIT x = 0 TRANS next(x) = x | (x = 2 & next(x) = 3) INVARSPEC x != 3"
    assert check(stuck).holds  # only on simple paths


def test_unbounded_models(smv):
    result = riata.check(smv(UNBOUNDED), "G n < 3")
    assert (result.engine, column(result, "n"), result.counterexample.loop) == ("smt", [0, 1, 2, 3], None)
    assert "--engine smt" in riata.check(smv(UNBOUNDED), "G n < 3", engine="bdd").reason
    with pytest.raises(riata.LimitReached, match="n is unbounded"):
        riata.info(smv(UNBOUNDED))


@pytest.mark.parametrize("engine", ["bdd", "bmc", "smt"])
def test_a_time_limit_ends_one_property_only(smv, engine):
    hard, easy = riata.check_all(smv(HARD), engine=engine, timeout=0.7)
    assert "time limit" in hard.reason
    assert easy.holds


def test_a_memory_limit_gives_unknown(smv):
    hard, easy = riata.check_all(smv(HARD), engine="bdd", memory=0.02)
    assert "memory limit" in hard.reason
    assert easy.holds


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
@pytest.mark.parametrize("ending", ["SIGINT", "SIGKILL"])
def test_no_worker_outlives_the_command(tmp_path, ending):
    (tmp_path / "hard.smv").write_text(HARD)
    with psutil.Popen(
        [sys.executable, "-m", "riata", "check", tmp_path / "hard.smv"], stderr=subprocess.DEVNULL
    ) as command:
        while not any(sum(worker.cpu_times()[:2]) > 1.5 for worker in command.children()):
            assert command.poll() is None
            time.sleep(0.05)
        workers = command.children()
        command.send_signal(getattr(signal, ending))
        assert command.wait(20) != 0
    _, alive = psutil.wait_procs(workers, timeout=3)
    assert all(worker.status() == psutil.STATUS_ZOMBIE for worker in alive)


def test_long_formulas_go_to_the_kripke_engines(smv, problems):
    for row in problems("paper-500")[:10]:
        (result,) = riata.check_all(smv(problem_text(riata.load(row["model"]), riata.parse(row["formula"]))))
        assert (result.exact, result.holds, result.engine) == (True, row["holds"], "compositional")


def test_convert_keeps_states_and_labels(tmp_path):
    model = riata.load(ROOT / "examples/mutex.smv")
    riata.convert(model, tmp_path / "mutex.json")
    kripke = riata.load(tmp_path / "mutex.json")
    assert riata.info(kripke) == riata.info(model)
    assert riata.check(
        kripke, 'G !("a.state=critical" & "b.state=critical") & G ("a.flag" xor "a.state=idle")'
    ).holds
    result = riata.check_all(model)[3]
    assert {model.state_name(step.values) for step in result.counterexample.steps} <= set(kripke.names)
    options = riata.Options()
    rows = smv_view.timeline(model, model.properties(options)[3], result.counterexample, options)["rows"]
    assert rows[-1]["text"] == "a.state = critical"
    assert "T" not in rows[-1]["truth"][result.counterexample.loop :]


def test_command_line(cli, tmp_path):
    (tmp_path / "m.SMV").write_bytes(
        b"\xef\xbb\xbf-- caf\xe9\r\n" + CYCLE.replace("\n", "\r\n").encode() + b"SPEC AG x < 1"
    )
    status, out, _ = cli("check", tmp_path / "m.SMV", "--stats")
    assert status == 1
    assert "x = 1" in out
    assert "nodes" in out
    status, _, err = cli("check", tmp_path / "m.SMV", "-f", "G y = 1")
    assert status == 2
    assert "column 3: y is undefined" in err


def test_a_large_enumeration_is_checked_for_range_once(smv):
    names = [f"s{k}" for k in range(1500)]
    arms = "".join(
        f"s = {name} : {{{name}, {later}}};" for name, later in zip(names, names[1:] + names[:1], strict=True)
    )
    model = smv(f"MODULE main VAR s : {{{', '.join(names)}}}; ASSIGN next(s) := case {arms} esac;")
    assert not any(term.value for term in model.system.terms if term.op == "assign")
    assert riata.info(model).transitions == 3000


def test_a_chain_costs_one_pass_of_the_fair_cycle_search(smv):
    model = smv("MODULE main VAR x : 0..199; ASSIGN init(x) := 0; next(x) := (x + 1) mod 200;")
    result = riata.check(model, "G F x = 0", stats=True)
    assert result.holds
    assert len(result.details["iterations"]) < 2000


def test_messages_take_a_count_of_thousands_of_digits(smv):
    model = smv("MODULE main VAR w : array 0..229 of word[64]; TRANS FALSE")
    assert riata.info(model).states == 2 ** (230 * 64)
    reads_all = f"G ({' & '.join(f'w[{k}] = w[{k}]' for k in range(230))})"
    assert any("e+4431 more" in warning for warning in riata.check(model, reads_all, engine="bdd").warnings)
    free = smv("MODULE main VAR w : array 0..229 of word[64];")
    assert "e+4431 states" in riata.check(free, reads_all, engine="compositional").reason
