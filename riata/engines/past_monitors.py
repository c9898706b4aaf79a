"""Deterministic monitors for past operators: what each must remember of the steps so far.

With operands that do not look ahead, that is a bit or a count (Havelund and Roşu 2002). Otherwise the
operator's value still depends on steps to come, and the monitor remembers what is left to show of it, as a
residual of formula progression.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from riata.errors import LimitReached
from riata.kernels.compilation import Array
from riata.kernels.product.letters import find_letters
from riata.logic.formula import Formula, FormulaBuilder
from riata.logic.monotone import FALSE
from riata.logic.progression import Progression
from riata.runtime.deadline import Deadline

_MOST_ENTRIES, _MOST_DIAGRAM_ENTRIES = 1_000_000, 2_000_000


class Monitor(NamedTuple):
    """It starts with memory 0, and takes `table[memory, letters[state]]` along when it leaves a state."""

    table: Array
    letters: Array


def yesterday(operand: Array) -> Monitor:
    """Memory 1: the operand was true one step ago."""
    return Monitor(np.array([[0, 1], [0, 1]], np.int32), operand.astype(np.int32))


def since(left: Array, right: Array, bound: int | None) -> Monitor:
    """A memory other than 0: the operator is true now if its left operand is. With a bound it counts down."""
    memories = np.arange(2 if bound is None else bound + 1, dtype=np.int32)
    kept = memories if bound is None else np.maximum(memories - 1, 0)
    table = np.column_stack([np.zeros_like(memories), kept, np.full_like(memories, memories[-1])])
    return Monitor(table, np.where(right, 2, left).astype(np.int32))


class ResidualMonitor:
    """For `Y b` or `a S b` over future formulas. `operands` is `b` or `a & b`; `valuation` has its atoms."""

    def __init__(self, operands: Formula, is_since: bool, valuation: Array, deadline: Deadline) -> None:
        self._operands, self._deadline = operands, deadline
        self._progression = progression = Progression(operands, self._note_growth)
        letters, examples = find_letters(valuation, list(range(valuation.shape[1])), deadline)
        alphabet = [row.tobytes() for row in valuation[examples]]
        top, numbers, rows = operands.nodes[operands.root], {FALSE: 0}, []
        self._residuals = [FALSE]
        for residual in self._residuals:
            self._require(len(self._residuals) * len(alphabet) <= _MOST_ENTRIES)
            now = progression.unfolded(top.left, top.right, residual) if is_since else progression.start
            following = [progression.step(now, letter) for letter in alphabet]
            for fresh in following:
                if numbers.setdefault(fresh, len(numbers)) == len(self._residuals):
                    self._residuals.append(fresh)
            rows.append([numbers[each] for each in following])
        self.monitor = Monitor(np.array(rows, np.int32), letters)

    def meanings(self, memories: list[int], builder: FormulaBuilder) -> list[int]:
        """For each memory, the formula that holds now just when the operand, or the `S`, held a step ago."""
        residuals = [self._residuals[memory] for memory in memories]
        return self._progression.as_nodes(residuals, builder, builder.copies(self._operands))

    def _note_growth(self, entries: int) -> None:
        self._require(entries <= _MOST_DIAGRAM_ENTRIES)

    def _require(self, fits: bool) -> None:
        self._deadline.check()
        if not fits:
            raise LimitReached("a past operator over future ones has too much to remember")
