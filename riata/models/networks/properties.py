"""The things that are checked of a network."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from riata.kernels.compilation import Array
from riata.logic.formula import Formula
from riata.models.model import Property
from riata.models.networks.fluents import Fluent
from riata.results import Step

Meaning = Fluent | frozenset[str]
"""What an atom says: a fluent is true, or the last action was one of a set."""

DEADLOCK = Property(text="no deadlock", logic="deadlock", length=0)
SAFETY = Property(text="ERROR is unreachable", logic="safety", length=0)


@dataclass(frozen=True, kw_only=True)
class Assertion(Property):
    formula: Formula
    meanings: Mapping[str, Meaning]
    """Of the formula's atoms."""
    projection: tuple[Formula, str] | None = None
    """If `formula` is `projected` from the one that was written: that one, and the atom of its alphabet."""

    @property
    def mentioned(self) -> frozenset[str]:
        sets = [m.initiating | m.terminating if isinstance(m, Fluent) else m for m in self.meanings.values()]
        return frozenset().union(*sets)

    def word(self, steps: Sequence[Step]) -> Array:
        """The truth of each of the formula's atoms (columns) at each step of a trace (rows)."""
        word = np.zeros((len(steps), len(self.formula.atoms)), np.bool_)
        for column, atom in enumerate(self.formula.atoms):
            meaning = self.meanings[atom]
            if isinstance(meaning, Fluent):
                word[:, column] = [atom in (step.fluents or ()) for step in steps]
            else:
                word[:, column] = [step.action in meaning for step in steps]
        return word


@dataclass(frozen=True, kw_only=True)
class Progress(Property):
    """Each terminal set of states has one of the actions, or else none of the condition's."""

    actions: frozenset[str] | None
    """None asks for every action of the alphabet."""
    condition: frozenset[str] | None = None

    @property
    def mentioned(self) -> frozenset[str]:
        return (self.actions or frozenset()) | (self.condition or frozenset())


DEFAULT_PROGRESS = Progress(name="default", text="every action", logic="progress", length=0, actions=None)
