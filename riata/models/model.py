"""What every kind of model offers to the rest of Riata."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from riata.options import Options
from riata.results import ModelInfo
from riata.runtime.deadline import Deadline

if TYPE_CHECKING:
    from riata.logic.formula import Formula
    from riata.models.kripke import Kripke


@dataclass(frozen=True, kw_only=True)
class Property:
    """Something to check. A front end subclasses this to carry what its engines need."""

    text: str
    logic: str
    length: int
    name: str | None = None
    formula: Formula | None = None


@dataclass(frozen=True, kw_only=True)
class Reading:
    """What a format's reader is told besides the text."""

    source: str | None = None
    """The name to give in errors."""
    states: int | None = None
    """The number of states in a digit string."""
    target: str | None = None
    """The FSP process to use."""


class Model(ABC):
    """A finite-state system. Methods raise `InputError` for bad input and `LimitReached` at a limit."""

    kind: ClassVar[str]
    """The key under which `riata.dispatch` lists this model's engines."""

    def properties(self, options: Options) -> Sequence[Property]:
        """The properties written in the model, in order."""
        return ()

    @abstractmethod
    def parse_property(self, text: str, options: Options) -> Property:
        """A formula in this model's own grammar."""

    def warnings(self, prop: Property) -> Sequence[str]:
        """What is worth saying whichever engine runs, and costs no search to find."""
        return ()

    @abstractmethod
    def info(self, options: Options, deadline: Deadline) -> ModelInfo:
        """Count the reachable part."""

    @abstractmethod
    def to_kripke(self, options: Options, deadline: Deadline) -> Kripke:
        """The model's states written out, for `riata convert` and for pictures."""

    @abstractmethod
    def ltl_problem(self, prop: Property, options: Options, deadline: Deadline) -> tuple[Kripke, Formula]:
        """A Kripke structure and an LTL formula that holds on it just when the property holds here.

        Raises `LimitReached`, with the reason, for a property that has no such form.
        """
