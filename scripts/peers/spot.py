"""Spot as an oracle and a baseline. It is under the GPL, so it runs as another process."""

from __future__ import annotations

import json
import select
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

from riata.logic.formula import PAST, Formula, FormulaBuilder, Op
from riata.logic.printer import format_formula
from riata.logic.unrolling import STEPS, unroll_bounds
from riata.models.kripke import Kripke
from scripts.measuring import PEERS, run_limited

_PYTHON = PEERS / "spot/bin/python"
_WORKER = Path(__file__).with_name("spot_worker.py")
_COUNTING = {
    ("ltlfilt", "--satisfiable", "--count"): 0.7,
    ("ltl2tgba", "--low", "--any", "--stats=%[a]c"): 1,
}
"""Commands that print 0 for `unsatisfiable`, and the share of the time by which each ends.

In Spot 2.16 the first accepts a few unsatisfiable formulas; docs/benchmarks.md has one.
"""


class Spot:
    """A warm Spot process, for use in a `with` statement. It keeps the last model that it was given."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[str] | None = None
        self._loaded: tuple[Kripke, set[str]] | None = None
        self._names: dict[str, str] = {}

    @staticmethod
    def available() -> bool:
        return _PYTHON.exists()

    def __enter__(self) -> Spot:
        return self

    def __exit__(self, *_: object) -> None:
        if self._process is not None:
            self._process.kill()
            self._process.communicate()
        self._process = self._loaded = None

    def check(
        self, model: Kripke, formula: Formula, timeout: float | None = None
    ) -> tuple[bool | None, float]:
        """Whether the formula holds, and the seconds that Spot took to translate and to intersect.

        The answer is None if Spot gave up or ran out of time.
        """
        if self._loaded is None or self._loaded[0] is not model or not self._loaded[1] >= set(formula.atoms):
            self._load(model, formula.atoms)
        renamed = unroll_bounds(formula)
        text = format_formula(Formula(renamed.array, tuple(self._names[atom] for atom in renamed.atoms)))
        start = time.perf_counter()
        answer = self._ask({"formula": text}, timeout)
        return (None, time.perf_counter() - start) if answer is None else tuple(answer)

    def holds_as_written(self, model: Kripke, text: str) -> bool | None:
        """Spot itself reads the text, whose atoms are `a0`, `a1` and so on for the model's labels."""
        if self._loaded is None or self._loaded[0] is not model:
            self._load(model, ())
        answer = self._ask({"formula": text}, None)
        return answer and answer[0]

    def _load(self, model: Kripke, asked: tuple[str, ...]) -> None:
        atoms = list(dict.fromkeys([*model.atoms, *asked]))
        self._names = {atom: f"a{column}" for column, atom in enumerate(atoms)}
        self._loaded = model, set(atoms)
        rows = {"indptr": model.total.indptr, "indices": model.total.indices}
        with tempfile.NamedTemporaryFile(suffix=".npz") as file:
            np.savez(file.name, initial=model.initial, labels=model.valuation(atoms), **rows)
            self._ask({"model": file.name}, None)
        if self._process is None:
            raise RuntimeError("Spot ended while it read the model")

    def _ask(self, request: dict[str, str], timeout: float | None) -> Any:
        if self._process is None:
            # Without -I, this folder would be on the path and this file would hide Spot itself.
            command = [str(_PYTHON), "-I", str(_WORKER)]
            self._process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
            )
        assert self._process.stdout is not None
        print(json.dumps(request), file=self._process.stdin, flush=True)
        if select.select([self._process.stdout], [], [], timeout)[0] and (
            line := self._process.stdout.readline()
        ):
            return json.loads(line)
        self.__exit__()
        return None


def satisfiable(formula: Formula, seconds: float) -> tuple[bool | None, float]:
    """The verdict of Spot's own test, or else of its quickest translation, and the seconds of both."""
    formula = _without_past(unroll_bounds(formula))
    formula = Formula(formula.array, tuple(f"a{number}" for number in range(len(formula.atoms))))
    with tempfile.NamedTemporaryFile("w") as file:
        print(format_formula(formula, bracketed=True), file=file, flush=True)
        total = 0.0
        for (program, *flags), share in _COUNTING.items():
            command = [_PYTHON.with_name(program), *flags, "-F", file.name]
            taken, output = run_limited(command, share * seconds - total, cap_memory=True)
            total += taken
            if output:
                return int(output) > 0, total
    return None, total


def _without_past(formula: Formula) -> Formula:
    """An equisatisfiable formula, since Spot has no past operators: a new atom remembers each last value."""
    sharing, builder = FormulaBuilder(), FormulaBuilder()
    formula = sharing.build(sharing.include(formula))  # equal subformulas need only one atom
    add, copies, definitions = builder.add, list[int](), list[int]()
    for number, node in enumerate(formula.nodes):
        if node.op not in PAST:
            copies.append(builder.copy_node(formula, node, copies))
            continue
        *left, remembered = (copies[operand] for operand in node.operands)
        value = memory = builder.atom(f"(memory {number})")
        is_weak = STEPS.get(node.op, node.op) is Op.WEAK_YESTERDAY
        if node.op in STEPS:
            outer, inner = (Op.AND, Op.OR) if is_weak else (Op.OR, Op.AND)
            value = remembered = add(outer, remembered, builder.join(inner, [*left, memory]))
        definitions += [memory if is_weak else add(Op.NOT, memory)]
        definitions += [add(Op.ALWAYS, add(Op.IFF, add(Op.NEXT, memory), remembered))]
        copies.append(value)
    return builder.build(builder.join(Op.AND, [copies[-1], *definitions]))
