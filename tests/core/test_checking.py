import json
import subprocess
import sys
import time
from decimal import Decimal
from pathlib import Path

import pytest

import riata
from riata.deadline import Deadline, clock
from riata.kernels.devices import cuda_available

DIGITS = "0000100100101110110122124303243"
TRUE = "!X((!F((!p&q|r)U(p|!q|r)))U(F(p&q&!r)))"
FALSE = "X!((F(G!(!p|!q&r)))U((p&q|r)U(!p|q&r)))"
FAULTS = json.loads((Path(__file__).parents[1] / "data/reported-faults.json").read_text())


def test_exit_statuses_and_text(cli):
    assert cli("check", DIGITS, "-f", TRUE)[0] == 0
    status, out, _ = cli("check", DIGITS, "-f", TRUE, "-f", FALSE)
    assert status == 1
    assert out.startswith("holds: ") and "\nviolated: " in out and "+->" in out
    status, out, err = cli("check", DIGITS, "-f", TRUE, "-f", "G (")
    assert (status, out) == (2, "") and "formula 2, line 1, column 4" in err
    assert cli("check", DIGITS, "-f", FALSE, "--timeout", "1e-9")[0] == 3
    for flags in ([], ["-f", ""], ["-f", "p", "--engine", "best"], ["-f", "p", "--timeout", "nan"]):
        assert cli("check", DIGITS, *flags)[0] == 2


def test_json_is_the_typed_result(cli):
    (row,) = json.loads(cli("check", DIGITS, "-f", "F p", "--json")[1])["results"]
    assert row["counterexample"] == {
        "steps": [{"state": "0", "labels": []}, {"state": "1", "labels": ["q"]}],
        "loop": 0,
    }
    assert riata.Result.from_dict(row).to_dict() == row
    assert riata.check(DIGITS, "F p").to_dict() | {"seconds": row["seconds"]} == row


@pytest.mark.parametrize("engine", ["exact", "compositional"])
@pytest.mark.parametrize("case", [case for case in FAULTS if "model" in case], ids=lambda case: case["id"])
def test_reported_faults(case, engine):
    if case["expected"] == "error":
        with pytest.raises(riata.InputError):
            riata.check(case["model"], case["formula"], engine=engine)
    else:
        result = riata.check(case["model"], case["formula"], engine=engine)
        assert (result.verdict, result.exact) == (case["expected"], True)


def test_warnings_name_dead_ends_and_the_nearest_label():
    model = {"states": {"a": ["request"], "b": ["grant"]}, "initial": ["a"], "transitions": [["a", "b"]]}
    atom, dead_end = riata.check(model, "G !reqest").warnings
    assert "'reqest'" in atom and "'request'" in atom and "dead end at b" in dead_end


def test_names_cannot_steer_the_terminal(cli, tmp_path):
    (tmp_path / "m.json").write_text(
        '{"states": {"\\u001b[2J": []}, "initial": ["\\u001b[2J"], "transitions": []}'
    )
    out = cli("check", tmp_path / "m.json", "-f", "false")[1]
    assert "\x1b" not in out and "\\x1b[2J" in out


def test_cuda_without_a_gpu_is_bad_input(cli):
    if cuda_available():
        pytest.skip("this machine has a GPU")
    status, _, err = cli("check", DIGITS, "-f", "p", "--device", "cuda")
    assert status == 2 and "no CUDA GPU" in err


def test_a_plain_check_imports_nothing_heavy():
    heavy = {"torch", "xgboost", "flask", "lark", "z3", "pysat", "oxidd", "numba.cuda"}
    program = f"import riata, sys; riata.check_all({DIGITS!r}, ['F p', {TRUE!r}]); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stdout
    assert "riata.api" in loaded and not heavy & set(loaded.split())


def test_a_deadline_stops_supervised_work_but_not_while_paused():
    def spin(stop):
        while not stop[0]:
            time.sleep(0.001)

    with pytest.raises(riata.LimitReached):
        Deadline(0.01).supervise(spin)
    with clock.paused():
        deadline = Deadline(0.001)
        time.sleep(0.01)
        assert not deadline.expired


def test_info_prints_a_count_of_any_size(cli, tmp_path):
    (tmp_path / "m.smv").write_text("MODULE main VAR w : array 0..229 of word[64];")
    counts = json.loads(cli("info", tmp_path / "m.smv", "--json")[1], parse_int=Decimal)
    assert counts["states"] == 2 ** (230 * 64)


def test_functions_take_the_keywords_of_load(tmp_path):
    two_states = "100010" + "0110"
    assert riata.check(two_states, "G (p -> X q)", states=2).holds
    assert riata.info(two_states, states=2).states == 2
    riata.convert(two_states, tmp_path / "two.json", states=2)
    assert riata.load(tmp_path / "two.json").states == 2
    processes = {"format": "fsp", "text": "P = (a -> b -> P). Q = (a -> Q)."}
    assert [riata.info(processes, target=name).states for name in "PQ"] == [2, 1]


def test_an_engine_that_does_not_fit_names_exact_ones_that_do():
    process = {"format": "fsp", "text": "P = (a -> P)."}
    with pytest.raises(riata.InputError, match=r"use exact, explicit, compositional$"):
        riata.check_all(process, engine="bdd")
