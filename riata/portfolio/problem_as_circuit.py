"""Any problem as one circuit with one property, for the learners. No state is listed, and nothing is proved."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from riata.circuits.aig import Aig
from riata.errors import LimitReached
from riata.logic.formula import Formula
from riata.models.circuits import CircuitModel, CircuitProperty
from riata.models.model import Model, Property
from riata.options import Options
from riata.runtime.deadline import Deadline

SOURCES = ("circuit", "system", "network", "requirements", "graph")


class CircuitView(NamedTuple):
    aig: Aig
    """It has one bad state or one justice property, and a path that meets it is a violation."""
    source: str
    """One of `SOURCES`."""
    formula: Formula | None = None
    atoms: Sequence[Sequence[int]] = ()
    """By atom of the formula: the literals of the circuit that it stands for or reads."""
    is_faithful: bool = True
    """Otherwise the circuit's property only resembles the problem's, as a linear reading of CTL does."""


def view_of(model: Model, prop: Property, options: Options, deadline: Deadline) -> CircuitView:
    """Raises `LimitReached`, with the reason, for a problem that has no circuit."""
    if isinstance(model, CircuitModel) and isinstance(prop, CircuitProperty):
        return CircuitView(model.circuit_for(prop), "circuit")
    raise LimitReached("the problem has no circuit")
