"""Smaller circuits with the same verdicts, and the way back for their evidence."""

from __future__ import annotations

from riata.circuits.aig import Aig
from riata.engines.circuits.reduction.lifting import Reduction
from riata.engines.circuits.reduction.structure import cone
from riata.runtime.deadline import Deadline, clock

__all__ = ["Reduction", "cone", "reduce"]


def reduce(aig: Aig, deadline: Deadline, *, certify: bool = False) -> Reduction:
    """The cone, with constant and equal nodes merged. At the deadline it returns the stages that are done."""
    with clock.paused():
        from riata.engines.circuits.reduction.merging import with_nodes_merged  # it imports Numba

    return with_nodes_merged(cone(aig), deadline, certify)
