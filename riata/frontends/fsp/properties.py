"""The things that are checked of an FSP process, besides deadlock and safety."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from riata.frontends.fsp import syntax
from riata.frontends.fsp.declarations import Declarations
from riata.frontends.fsp.fluents import Fluent
from riata.kernels.compilation import Array
from riata.logic.formula import Formula
from riata.models.model import Property
from riata.models.notices import listing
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


def declared_progress(declarations: Declarations) -> list[Progress]:
    evaluator, found = declarations.evaluator, []
    for progress in declarations.all(syntax.Progress):
        for name, scope in evaluator.instances(progress.name, progress.ranges, {}):
            actions = evaluator.actions(progress.actions, scope)
            text, condition = set_text(actions), None
            if progress.condition:
                triggers = evaluator.actions(progress.condition, scope)
                text, condition = f"if {set_text(triggers)} then {text}", frozenset(triggers)
            found.append(
                Progress(
                    name=name,
                    text=text,
                    logic="progress",
                    length=0,
                    actions=frozenset(actions),
                    condition=condition,
                )
            )
    return found


def set_text(actions: list[str]) -> str:
    return f"{{{listing(actions, len(actions))}}}"
