"""Formula progression as a table for kernels. It is filled on demand, as most residuals never occur."""

from __future__ import annotations

import math
from functools import cached_property

import numpy as np

from riata.engines.markov.chain import Chain
from riata.errors import LimitReached
from riata.kernels.compilation import Array
from riata.kernels.markov.monitors import MISSING, SATISFIED, START, VIOLATED
from riata.logic.formula import Formula
from riata.logic.monotone import FALSE, TRUE
from riata.logic.progression import Progression
from riata.runtime.deadline import Deadline

_DIAGRAM_ENTRY_BYTES = 400
_STEPS_PER_ENTRY = 10
_STRETCH = 4096


class MonitorTooLarge(LimitReached):
    """The table stays valid as far as it goes, and another method may take over."""


class Monitor:
    """The table of `riata.kernels.markov.monitors`, which reads `letters[state]` at each state.

    `most_entries` bounds the work of filling it, counted in entries of the residuals' decision diagrams.
    """

    def __init__(
        self,
        chain: Chain,
        formula: Formula,
        memory_bytes: int,
        deadline: Deadline,
        most_entries: float = math.inf,
    ) -> None:
        self._formula, self._memory_bytes, self._deadline = formula, memory_bytes, deadline
        self._entries, self._most_entries = 0, most_entries
        self.is_full = False
        self.letters, self._alphabet = _distinct_rows(chain.valuation(formula.atoms))
        self.table = np.full((START + 1, len(self._alphabet)), MISSING, np.int32)
        self.table[VIOLATED], self.table[SATISFIED] = VIOLATED, SATISFIED
        self._rows = {FALSE: VIOLATED, TRUE: SATISFIED}
        self._residuals: dict[int, int] = {}

    @cached_property
    def _progression(self) -> Progression:
        return Progression(self._formula, self._note_growth)

    def step(self, row: int, letter: int) -> int:
        """The entry of the table, which is computed if it is missing."""
        following = self.table.item(row, letter)
        if following < 0:
            residual = self._progression.start if row == START else self._residuals[row]
            following = self._row(self._progression.step(residual, self._alphabet[letter].tobytes()))
            self.table[row, letter] = following
        return following

    def follow(self, path: Array) -> None:
        """Compute the entries that a run through these states needs."""
        row = START
        for first in range(0, len(path), _STRETCH):
            letters = self.letters[path[first : first + _STRETCH]].tolist()
            for letter in letters:
                row = self.step(row, letter)
                if row <= SATISFIED:
                    return
            self._most_entries -= len(letters) / _STEPS_PER_ENTRY
            self._deadline.check()

    def _row(self, residual: int) -> int:
        if residual not in self._rows:
            row = START + 1 + len(self._residuals)
            if row == len(self.table):
                self._require_room(3 * self.table.nbytes)
                self.table = np.concatenate([self.table, np.full_like(self.table, MISSING)])
            self._rows[residual], self._residuals[row] = row, residual
        return self._rows[residual]

    def _note_growth(self, entries: int) -> None:
        self._entries = entries
        self._require_room(self.table.nbytes)

    def _require_room(self, table_bytes: int) -> None:
        self._deadline.check()
        used_bytes = table_bytes + self._entries * _DIAGRAM_ENTRY_BYTES
        if used_bytes > self._memory_bytes or self._entries > max(0, self._most_entries):
            self.is_full = True
            raise MonitorTooLarge(
                f"progressing the formula passed the memory limit at {len(self._rows):,} residuals; "
                "`riata simulate --error` estimates the figure for any formula"
            )


def _distinct_rows(valuation: Array) -> tuple[Array, Array]:
    """A number for each row, and the rows by number. Sorting bytes is far quicker than sorting rows."""
    numbers = np.zeros(len(valuation), np.int64)
    for column in np.packbits(valuation, axis=1).T:
        numbers = np.unique(256 * numbers + column, return_inverse=True)[1]
    examples = np.empty(numbers.max() + 1, np.int64)
    examples[numbers] = np.arange(len(numbers))
    return numbers.astype(np.int32), valuation[examples]
