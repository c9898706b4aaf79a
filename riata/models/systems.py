"""Models that are a typed transition system, as an SMV program is."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from riata.logic.formula import Formula
from riata.logic.parts import Parts
from riata.models.model import Model, Property
from riata.results import CircuitSizes
from riata.system.transition_system import System, state_name


@dataclass(frozen=True, kw_only=True)
class SystemProperty(Property):
    """The atoms of its formula are terms. It has no formula if it is of a kind that Riata does not check.

    LTL and CTL speak of fair infinite paths, and INVAR of all reachable states and moves.
    """

    triggers: tuple[tuple[str, int], ...] = ()
    """The text and term of each `p` in `G (p -> ...)`. If it never holds, that part is vacuous."""
    ends_in_move: bool = False
    """Its finite counterexamples are shown without the state that their last move leads to."""


@dataclass(frozen=True, kw_only=True)
class DelayProperty(SystemProperty):
    """Asks for the least or the greatest number of steps from one condition to another."""

    ends: Formula
    """The conjunction of the two conditions, in CTL."""
    is_maximum: bool
    logic: str = "COMPUTE"
    why_unchecked: str = "COMPUTE asks for a number"


class SystemModel(Model):
    form = "system"

    def __init__(self, system: System) -> None:
        self.system = system

    @abstractmethod
    def hint(self, text: str, role: str = "hint") -> int:
        """The term of a condition on a move, for guided search or simulation. Errors call it a `role`."""

    @abstractmethod
    def parts(self, prop: Property, deep: bool = False) -> Parts | None:
        """The property as it is shown, if it can be. Any formula over the same atoms can be checked.

        `deep` gives that up, and also opens definitions and the guards of terms that may have no value.
        """

    def sizes(self) -> CircuitSizes | None:
        """Of a circuit. `info` gives them, and then spends little time on counting states."""
        return None

    def labels(self) -> dict[str, int]:
        """Named conditions on states, which label the states when they are written out."""
        return {}

    def waveform_terms(self) -> dict[str, int]:
        """The named terms that a saved trace shows beside the variables."""
        return self.labels()

    def definitions(self) -> list[str]:
        """The names of the model's expressions, among which are the labels."""
        return []

    def state_name(self, values: Mapping[str, Any]) -> str:
        """The name that `to_kripke` gives to the state of a trace's step."""
        return state_name({v.name: values[v.name] for v in self.system.variables if not v.is_input})
