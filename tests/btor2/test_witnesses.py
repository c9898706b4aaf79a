"""Witnesses: what is written passes `riata verify` and btorsim, and what is damaged does not."""

import subprocess

import pytest

import riata
from riata.evidence.circuits import InvalidTrace
from riata.frontends.btor2 import simulation, witness
from riata.runtime.deadline import Deadline
from tests.btor2.designs import COUNTER, load

MEMORY = """\
1 sort bitvec 1
2 sort bitvec 32
3 sort array 2 2
4 input 2 address
5 state 3 memory
6 zero 2
7 state 3 copy
8 init 3 7 6
9 read 2 5 4
10 write 3 7 4 9
11 next 3 7 10
12 next 3 5 5
13 constd 2 4000000000
14 read 2 7 13
15 constd 2 77
16 eq 1 14 15
17 state 2 free
18 eq 1 17 13
19 and 1 16 18
20 bad 19
21 state 3 unread
22 next 3 21 10
23 neq 1 7 21
24 and 1 23 16
25 bad 24
"""
SAFETY = "sat\nb0\n#0\n@0\n0 1 enable@0\n@1\n0 1 enable@1\n@2\n0 1 enable@2\n.\n"
LASSO = "sat\nj0\n@0\n0 1\n@1\n0 1\n@2\n0 0\n.\n"


def verify(model, text):
    for each in witness.read(text, model):
        simulation.check(model, each, Deadline())


def written(model, **options):
    (result,) = riata.check_all(model, property="b0", timeout=60, **options)
    return result, witness.write(model, model.written[0], result.counterexample)


def test_an_array_too_large_to_write_out():
    model = load(MEMORY)
    result, text = written(model)
    first, last = (step.values for step in result.counterexample.steps)
    assert (result.engine, first["address"], last["free"]) == ("smt", 4_000_000_000, 4_000_000_000)
    assert (first["copy[4000000000]"], last["copy[4000000000]"], last["copy[*]"]) == (0, 77, 0)
    verify(model, text)
    with pytest.raises(InvalidTrace, match="none of its 2 steps"):
        verify(model, text.replace(f"{77:032b}", f"{78:032b}"))
    assert riata.check_all(model, property="b1")[0].holds
    assert "memory is too large to write out" in riata.check_all(model, engine="bdd")[0].reason


@pytest.mark.parametrize(("width", "engine"), [(32, "smt"), (9, "smt"), (6, "bmc"), (3, "bdd")])
def test_btorsim_accepts_a_witness(width, engine, peer, tmp_path):
    text = MEMORY.replace("32", str(width)).replace("4000000000", "5").replace("77", "6")
    (tmp_path / "m.btor2").write_text(text)
    (tmp_path / "m.wit").write_text(written(load(text), engine=engine)[1])
    subprocess.run([peer("btorsim"), "-c", "m.btor2", "m.wit"], cwd=tmp_path, check=True)


def test_a_witness_is_what_btormc_would_write():
    assert written(load(COUNTER), engine="bdd")[1] == SAFETY


@pytest.mark.parametrize(
    ("more", "text", "fault"),
    [
        ("", SAFETY, None),
        ("", SAFETY.replace("#0\n", "; repeats init\n#0\n0 000\n").replace(".\n", "@3\n.\n"), None),
        ("", SAFETY.replace("1 enable@2", "0"), "none of its 3 steps is the bad state b0"),
        ("", SAFETY.replace("@2\n0 1 enable@2\n", ""), "none of its 2 steps"),
        ("", "sat\nb0\n#0\n0 010\n@0\n0 1\n.\n", "top.count is not what its init says"),
        ("", "sat\nb0\n@0\n#1\n0 010\n@1\n0 1\n.\n", "top.count is not what its next says"),
        ("14 constraint -11\n", SAFETY, "step 2 breaks constraint 0"),
        ("14 bad -3\n", SAFETY.replace("b0", "b0 b1"), "the bad state b1"),
        ("14 justice 1 11\n", LASSO, None),
        ("14 justice 1 11\n", LASSO.replace("0 0", "0 1"), "is not an earlier one"),
        ("14 justice 2 11 3\n", LASSO, "never meets j0's condition 1"),
        ("14 justice 1 11\n15 fair 3\n", LASSO, "never meets fairness constraint 0"),
        ("14 justice 1 11\n15 constraint 3\n", LASSO, "step 2 breaks constraint 0"),
    ],
)
def test_only_a_refutation_is_valid(more, text, fault):
    if fault is None:
        verify(load(COUNTER + more), text)
    else:
        with pytest.raises(InvalidTrace, match=fault):
            verify(load(COUNTER + more), text)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (".\n", "", "line 9, column 13: the file is cut off"),
        ("sat", "unsat", "line 1, column 1: expected a line that says sat"),
        ("sat\nb0\n", "", "line 1, column 1: this trace names no bad state"),
        ("b0", "b1", "line 2, column 1: expected a property of the model"),
        ("@1\n", "@5\n", "line 6, column 1: expected #1 or @1"),
        ("0 1 enable@1", "1 1", "line 7, column 1: the model has only 1 inputs"),
        ("0 1 enable@1", "0 11", "line 7, column 3: expected 1 bits for enable"),
        ("0 1 enable@1", "0 1\n0 0", "line 8, column 3: enable already has another value"),
    ],
)
def test_a_malformed_witness_has_its_position(old, new, message):
    with pytest.raises(riata.InputError, match=message):
        witness.read(SAFETY.replace(old, new, 1), load(COUNTER))
