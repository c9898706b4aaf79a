"""A witness as a column of values for each atom, on which any formula can be evaluated."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from riata.evidence.kleene import TRUE, truth_at_start
from riata.logic.formula import Formula
from riata.requirements.answers import each_step
from riata.results import Counterexample
from riata.runtime.deadline import in_force, polling


@dataclass(frozen=True)
class Run:
    """A lasso. An atom with no column is false throughout."""

    columns: Mapping[str, NDArray[Any]]
    length: int
    loop: int

    @classmethod
    def of(cls, witness: Counterexample) -> Run:
        letters: dict[tuple[str, ...], int] = {}
        numbers = np.array(
            each_step(witness, lambda step: letters.setdefault(tuple(step.labels or ()), len(letters)))
        )
        truth: dict[str, NDArray[Any]] = defaultdict(lambda: np.zeros(len(letters), np.bool_))
        for letter, number in polling(letters.items()):
            for label in letter:
                truth[label][number] = True
        columns = {label: column[numbers] for label, column in truth.items()}
        assert witness.loop is not None
        return cls(columns, len(witness.steps), witness.loop)

    def word(self, formula: Formula) -> NDArray[Any]:
        word = np.zeros((self.length, len(formula.atoms)), np.bool_)
        for number, atom in enumerate(formula.atoms):
            word[:, number] = self.columns.get(atom, False)
        return word

    def satisfies(self, formula: Formula) -> bool:
        return truth_at_start(formula, self.word(formula), self.loop, in_force()) == TRUE

    def variants(self, atom: str) -> Iterator[Run]:
        """The same run with this atom always true, and with it always false."""
        for value in (True, False):
            yield replace(self, columns={**self.columns, atom: np.full(self.length, value)})
