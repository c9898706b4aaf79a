"""NuSMV 2.7 as an oracle and a baseline: the program that RIATA_NUSMV names, or `NuSMV` on the PATH."""

import os
import re
import shutil
import subprocess
import tempfile
import threading
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from riata.frontends.smv_export import smv_text
from riata.logic.formula import Formula, Op
from riata.logic.unrolling import unroll_bounds
from riata.models.kripke import Kripke
from scripts.measuring import race, run_limited

PROGRAM = os.environ.get("RIATA_NUSMV") or shutil.which("NuSMV")
TUNED = ("-dynamic", "-coi", "-df")
"""Reordering, the cone of influence, and no reachable states: far faster on most hard files."""
MISSING = "NuSMV is left out: put it on the PATH, or name it in RIATA_NUSMV."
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
    Op.YESTERDAY: "(Y {0})",
    Op.WEAK_YESTERDAY: "(Z {0})",
    Op.ONCE: "(O {0})",
    Op.HISTORICALLY: "(H {0})",
    Op.SINCE: "({0} S {1})",
    Op.TRIGGERED: "({0} T {1})",
}
_BDDS = ("set dynamic_reorder", "set ltl_tableau_forward_search", "go", "check_ltlspec")
_SBMC = ("go_bmc", "check_ltlspec_sbmc_inc -c -N -k 1000000")


class Answer(NamedTuple):
    verdicts: list[bool] | None
    """CTL, LTL, invariants and then PSL, each in source order. None on an error or at the time limit."""
    states: float | None
    """The reachable states to six digits, if they were asked for."""
    seconds: float
    """From start to exit; the time limit if that was reached."""
    values: Sequence[str] = ()
    """Of each COMPUTE: a number, `infinity` or `undefined`."""


def available() -> bool:
    return PROGRAM is not None


def check_file(path: Path, timeout: float, flags: Sequence[str] = (), *, count: bool = False) -> Answer:
    """Check every specification, without making traces. `count` also counts the states."""
    commands = ["set on_failure_script_quits", "go", "check_property", "show_property"]
    with tempfile.NamedTemporaryFile("w") as script:
        print(
            *commands,
            *["print_reachable_states"] * count,
            "echo finished",
            "quit",
            sep="\n",
            file=script,
            flush=True,
        )
        seconds, output = run_limited(
            [PROGRAM, "-dcx", *flags, "-source", script.name, path], timeout, cap_memory=True
        )
    if not re.search(r"^finished", output or "", re.MULTILINE):
        return Answer(None, None, seconds)
    found = re.findall(r"^ +\[(CTL|LTL|Invar|PSL) +(True|False) ", output, re.MULTILINE)
    verdicts = [
        verdict == "True" for kind in ("CTL", "LTL", "Invar", "PSL") for own, verdict in found if own == kind
    ]
    states = re.search(r"reachable states: (\S+)", output)
    values = re.findall(r"^ +\[Quantitative +(\w+)", output.replace("Infinite", "infinity"), re.MULTILINE)
    return Answer(verdicts, states and float(states[1]), seconds, [value.lower() for value in values])


def check_text(text: str, timeout: float, flags: Sequence[str] = (), *, count: bool = False) -> Answer:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "model.smv")).write_text(text, encoding="utf-8")
        return check_file(path, timeout, flags, count=count)


def transcript(text: str, timeout: float, flags: Sequence[str] = ()) -> tuple[int, str]:
    """The exit status of a plain run, and all that it prints: traces, warnings and errors."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "model.smv")).write_text(text, encoding="utf-8")
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        done = subprocess.run([PROGRAM, *flags, path], text=True, timeout=timeout, check=False, **streams)
    return done.returncode, done.stdout


def problem_text(kripke: Kripke, formula: Formula) -> str:
    """The structure as an SMV program with the formula as its one LTLSPEC."""
    formula = unroll_bounds(formula)
    names = [f"p{number}" for number in range(len(formula.atoms))]
    renamed = Kripke(kripke.indptr, kripke.indices, kripke.initial, kripke.valuation(formula.atoms), names)
    return f"{smv_text(renamed)}LTLSPEC {_formula_text(formula, names)}\n"


def _formula_text(formula: Formula, names: Sequence[str]) -> str:
    texts: list[str] = []
    for node in formula.nodes:
        operands = (texts[operand] for operand in node.operands)
        texts.append(names[node.left] if node.op is Op.ATOM else _SPELLINGS[node.op].format(*operands))
    return texts[-1]


def check_ltl(kripke: Kripke, formula: Formula, timeout: float) -> tuple[bool | None, float]:
    """Whether the formula holds, or None if NuSMV gave no answer, and the seconds."""
    answer = check_text(problem_text(kripke, formula), timeout, TUNED)
    return (answer.verdicts[0] if answer.verdicts else None), answer.seconds


def satisfiable(formula: Formula, seconds: float) -> tuple[bool | None, float]:
    """Whether the negation fails on free variables, and the seconds that NuSMV took to say.

    One core has BDDs with reordering and the tableau's reachable states. The other has incremental
    simple bounded model checking with its completeness check, and without virtual unrolling, which is slow
    on nested past operators. The first answer counts.
    """
    formula = unroll_bounds(formula)
    names = [f"p{number}" for number in range(len(formula.atoms))]
    variables = "".join(f"VAR {name} : boolean;\n" for name in names)

    def run(commands: Sequence[str], answered: threading.Event) -> bool | None:
        with tempfile.NamedTemporaryFile("w") as script:
            print("set on_failure_script_quits", *commands, "quit", sep="\n", file=script, flush=True)
            command = [PROGRAM, "-dcx", "-source", script.name, model.name]
            output = run_limited(command, seconds, cap_memory=True, cancel=answered)[1]
        found = re.search(r"^-- specification .* is (true|false)$", output or "", re.MULTILINE)
        return found and found[1] == "false"

    with tempfile.NamedTemporaryFile("w") as model:
        print(f"MODULE main\n{variables}LTLSPEC !{_formula_text(formula, names)}", file=model, flush=True)
        start = time.perf_counter()
        verdicts = race(partial(run, _BDDS), partial(run, _SBMC))
        return next(iter(verdicts), None), min(seconds, time.perf_counter() - start)
