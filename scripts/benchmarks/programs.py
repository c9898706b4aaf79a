"""Many formulas on one SMV or FSP program, beside the same batch on the program's states as `.npz`.

Both are timed from start to exit. Converting drops SMV's fairness constraints, so the verdicts are compared
on the program without them, which is timed too. FSP runs without fair choice, for the same reason.
"""

import json
import random
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import riata
from riata.logic.formula import Op
from scripts.measuring import CORPUS, RIATA, best_run, print_row

_SMV = {Op.NOT: "!{}", Op.NEXT: "(X {})", Op.EVENTUALLY: "(F {})", Op.ALWAYS: "(G {})", Op.AND: "({} & {})"}
_SMV |= {Op.OR: "({} | {})", Op.IMPLIES: "({} -> {})", Op.UNTIL: "({} U {})", Op.WEAK_UNTIL: "({} W {})"}
_FSP = _SMV | {Op.EVENTUALLY: "(<>{})", Op.ALWAYS: "([]{})", Op.AND: "({} && {})", Op.OR: "({} || {})"}
_CTL = ["AG (p0 -> AF p1)", "AG EF p0", "E [p0 U p1]", "AG (p0 -> EX p1)", "AF AG p0", "AG !(p0 & p1)"]
_PHILOSOPHERS = """const N = 4
PHIL = (sit -> right.get -> left.get -> eat -> left.put -> right.put -> arise -> PHIL).
FORK = (get -> put -> FORK).
||DINERS = forall [i:0..N-1] (phil[i]:PHIL || {phil[i].left, phil[((i-1)+N)%N].right}::FORK).
fluent Eating[i:0..N-1] = <phil[i].eat, phil[i].left.put>
fluent Seated[i:0..N-1] = <phil[i].sit, phil[i].arise>
"""
_PLACEHOLDER = re.compile(r"p(\d)")
_TARGET = 2


def run(quick: bool) -> None:
    print("\n### Many formulas on one program\n")
    if CORPUS is None:
        print("Left out: RIATA_CORPUS names no folder of public problems.")
        return
    scaling, rng, rows = Path(CORPUS, "scaling"), random.Random(), 100 if quick else 1000
    patterns = (scaling / "dwyer-patterns.txt").read_text().splitlines()
    mesi = subprocess.check_output([sys.executable, scaling / "mesi.py", "2", "2"], text=True)
    unfair = re.sub(r"(?m)^FAIRNESS.*", "", mesi)
    long = [_random_formula(rng, 60) for _ in range(rows)]
    works = [
        ("MESI, specification patterns", "m.smv", mesi, patterns, ()),
        ("MESI without fairness, specification patterns", "m.smv", unfair, patterns, ()),
        ("MESI, formulas of length 60", "m.smv", mesi, long, ()),
        ("MESI, CTL", "m.smv", mesi, _CTL, ("--logic", "ctl")),
        ("MESI, invariants", "m.smv", mesi, ["p0 & p1 -> p2", "!(p0 & p1)"], ("--logic", "invar")),
        (
            "Four philosophers, specification patterns",
            "m.lts",
            _PHILOSOPHERS,
            patterns,
            ("--no-fair-choice",),
        ),
    ]
    print_row(f"{rows:,} formulas", "Violated", "Program", ".npz", "Ratio", "Target", header=True)
    for work, name, text, shapes, flags in works:
        with tempfile.TemporaryDirectory() as scratch:
            (program := Path(scratch, name)).write_text(text)
            listed = program.with_suffix(".npz")
            subprocess.run([*RIATA, "convert", program, listed], check=True, capture_output=True)
            atoms, is_smv = riata.load(listed).atoms, program.suffix == ".smv"
            drawn = [(rng.choice(shapes), rng.choices(atoms, k=10)) for _ in range(rows)]
            spelt = {shape: _spelt(shape, _SMV if is_smv else _FSP) for shape in shapes if shape not in _CTL}
            own = [(spelt.get(shape, shape), chosen) for shape, chosen in drawn]
            ours, verdicts = _batch(program, own, _in_smv if is_smv else _in_fsp, flags)
            theirs, expected = _batch(listed, drawn, '"{}"'.format, flags)
        # Fairness can only make an LTL formula true, and no invariant.
        is_fair = text == mesi and "invar" not in flags
        if any(
            a != b and not (is_fair and (a or "ctl" in flags))
            for a, b in zip(verdicts, expected, strict=True)
        ):
            raise RuntimeError(f"{work}: the verdicts differ")
        figures = f"{ours:.2f} s", f"{theirs:.2f} s", f"{ours / theirs:.2f}"
        print_row(work, f"{verdicts.count(False) / rows:.0%}", *figures, _TARGET if is_smv else "-")


def _batch(
    model: Path, drawn: list[tuple[str, list[str]]], spell: Callable[[str], str], flags: tuple[str, ...]
) -> tuple[float, list[bool]]:
    source, results = model.with_name("problems.jsonl"), model.with_name("results.jsonl")
    with source.open("w") as file:
        for shape, atoms in drawn:
            formula = _PLACEHOLDER.sub(lambda match, atoms=atoms: spell(atoms[int(match[1])]), shape)
            print(json.dumps({"model": model.name, "formula": formula}), file=file)
    seconds = best_run([*RIATA, "batch", source, "-o", results, "--device", "cpu", *flags]).seconds
    records = list(map(json.loads, results.read_text().splitlines()))
    if len(records) != len(drawn) or not all(record.get("exact") for record in records):
        raise RuntimeError("some rows have no exact result")
    return seconds, [record["verdict"] == "holds" for record in records]


def _spelt(shape: str, operators: dict[Op, str]) -> str:
    formula, texts = riata.parse(shape), list[str]()
    for node in formula.nodes:
        operands = [texts[operand] for operand in node.operands]
        texts.append(operators[node.op].format(*operands) if operands else formula.atoms[node.left])
    return texts[-1]


def _random_formula(rng: random.Random, length: int) -> str:
    if length == 1:
        return f"p{rng.randrange(10)}"
    if length == 2 or rng.random() < 0.45:
        return f"{rng.choice('!XFG')} ({_random_formula(rng, length - 1)})"
    left = rng.randrange(1, length - 1)
    sides = _random_formula(rng, left), _random_formula(rng, length - 1 - left)
    return f"({sides[0]}) {rng.choice(['&', '|', '->', 'U'])} ({sides[1]})"


def _in_smv(label: str) -> str:
    name, _, value = label.partition("=")
    is_word = name.endswith(("data", "mem", "last"))
    return f"({name} = {'0ud2_' * is_word}{value})" if value else name


def _in_fsp(label: str) -> str:
    return re.sub(r"\.(\d+)", r"[\1]", label)
