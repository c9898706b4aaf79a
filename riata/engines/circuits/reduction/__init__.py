"""Smaller circuits with the same verdicts, and the way back for their evidence."""

from __future__ import annotations

from riata.circuits.aig import Aig
from riata.engines.circuits.reduction.lifting import Reduction
from riata.engines.circuits.reduction.structure import cone
from riata.runtime.deadline import Deadline

__all__ = ["Reduction", "cone", "reduce"]


def reduce(aig: Aig, deadline: Deadline) -> Reduction:
    deadline.check()
    return cone(aig)
