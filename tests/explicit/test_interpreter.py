"""The graph kernels as plain Python give what their machine code gives."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import riata
from riata.kernels.graphs.interpreter import Interpreter

CTL = ["AG (p -> AF q)", "E[p U EG !q]", "AG EF r", "A[p U q] | EX r", "AF<=3 q", "EG<=2 p"]


@pytest.mark.filterwarnings("error::RuntimeWarning")  # NumPy's scalars warn where they overflow
def test_answers_and_traces_are_the_same(problems, monkeypatch):
    rows = problems("operators")[:150]
    questions = [(row["model"], row["formula"], "ltl") for row in rows]
    questions += [(row["model"], CTL[number % len(CTL)], "ctl") for number, row in enumerate(rows[:60])]

    def answers():
        results = (
            riata.check(model, text, logic=logic, engine="explicit") for model, text, logic in questions
        )
        return [replace(result, seconds=0) for result in results]

    compiled = answers()
    monkeypatch.setattr(Interpreter, "seconds_left", 1000.0)
    assert answers() == compiled
    assert [result.holds for result in compiled[: len(rows)]] == [row["holds"] for row in rows]
    assert Interpreter.seconds_left < 1000


def test_the_first_example_needs_no_code_for_products():
    program = """
import riata
from riata.kernels.compilation import ENTRY_POINTS
assert not riata.check("examples/microwave.json", "G (start -> F heat)").holds
print(*(kernel.py_func.__module__ for kernel in ENTRY_POINTS if kernel.signatures))
"""
    used = subprocess.check_output([sys.executable, "-c", program], cwd=Path(__file__).parents[2], text=True)
    assert "logic.grammar" in used
    assert not [name for name in ("steps", "frontier", "compositional") if name in used]
