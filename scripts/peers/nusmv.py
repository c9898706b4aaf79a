"""NuSMV 2.5.4, through pynusmv in a process of its own, as an oracle and a baseline."""

import re
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from riata.frontends.smv_export import smv_text
from riata.logic.formula import Formula, Op
from riata.logic.unrolling import unroll_bounds
from riata.models.kripke import Kripke
from scripts.measuring import PEERS

_PYTHON = PEERS / "nusmv/bin/python"
_RUNNER = Path(__file__).with_name("nusmv_runner.py")
_SPELLINGS = {
    Op.TRUE: "TRUE",
    Op.FALSE: "FALSE",
    Op.NOT: "!{0}",
    Op.NEXT: "(X {0})",
    Op.EVENTUALLY: "(F {0})",
    Op.ALWAYS: "(G {0})",
    Op.AND: "({0} & {1})",
    Op.OR: "({0} | {1})",
    Op.XOR: "({0} xor {1})",
    Op.IMPLIES: "({0} -> {1})",
    Op.IFF: "({0} <-> {1})",
    Op.UNTIL: "({0} U {1})",
    Op.RELEASE: "({0} V {1})",
    Op.WEAK_UNTIL: "({1} V ({0} | {1}))",
    Op.STRONG_RELEASE: "({1} U ({0} & {1}))",
}


class Answer(NamedTuple):
    verdicts: list[bool] | None
    """CTL, then LTL, then invariants, each in source order. None on an error or at the time limit."""
    states: float | None
    """The reachable states to six digits, if they were asked for."""
    seconds: float
    """Without start-up; the time limit if that was reached."""


def available() -> bool:
    return _PYTHON.exists()


def check_text(text: str, timeout: float, *, count: bool = False) -> Answer:
    """Check every specification of an SMV program, with NuSMV's default settings.

    `count` also counts the states, and makes no traces: this version fails on some that have inputs.
    """
    commands = ["check_property", "show_property"]
    if count:
        commands = ["unset counter_examples", *commands, "print_reachable_states"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "model.smv").write_text(text, encoding="utf-8")
        command = [_PYTHON, _RUNNER, "model.smv", *commands]
        with subprocess.Popen(
            command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, bufsize=0
        ) as process:
            try:
                process.stdout.readline()
                output = process.communicate(timeout=timeout)[0].decode(errors="replace")
            except subprocess.TimeoutExpired:
                return Answer(None, None, timeout)
            finally:
                process.kill()
    if not (seconds := re.search(r"^seconds (\S+)$", output, re.MULTILINE)):
        return Answer(None, None, 0.0)
    verdicts = re.findall(r"^ +\[(?:CTL|LTL|Invar) +(True|False) ", output, re.MULTILINE)
    states = re.search(r"reachable states: (\S+)", output)
    return Answer([verdict == "True" for verdict in verdicts], states and float(states[1]), float(seconds[1]))


def problem_text(kripke: Kripke, formula: Formula) -> str:
    """The structure as an SMV program with the formula as its one LTLSPEC."""
    formula = unroll_bounds(formula)
    names = [f"p{number}" for number in range(len(formula.atoms))]
    renamed = Kripke(kripke.indptr, kripke.indices, kripke.initial, kripke.valuation(formula.atoms), names)
    texts: list[str] = []
    for node in formula.nodes:
        operands = (texts[operand] for operand in node.operands)
        texts.append(names[node.left] if node.op is Op.ATOM else _SPELLINGS[node.op].format(*operands))
    return f"{smv_text(renamed)}LTLSPEC {texts[-1]}\n"


def check_ltl(kripke: Kripke, formula: Formula, timeout: float) -> tuple[bool | None, float]:
    """Whether the formula holds, or None if NuSMV gave no answer, and the seconds without start-up."""
    answer = check_text(problem_text(kripke, formula), timeout)
    return (answer.verdicts[0] if answer.verdicts else None), answer.seconds
