"""Short, fixed runs of the circuit engines, whose progress learners read (SATzilla; Xu and others 2008).

Each probe has a budget of counted work, never of time, so its result is the same on every machine and under
any load. Importing this package loads no Numba.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from riata.circuits.aig import Aig
from riata.learners.probes.measures import FEATURES
from riata.runtime.deadline import Deadline
from riata.runtime.loading import resolve

if TYPE_CHECKING:
    from riata.portfolio.problem_as_circuit import CircuitView

__all__ = ["ACTIVITY", "FEATURES", "PROBING", "Probed", "probe"]

PROBING = "riata.learners.probes.probing:probe"
ACTIVITY = ("true from reset", "toggles", "first change", "true from anywhere", "in lemmas")
"""All lie between 0 and 1. The first change is a logarithmic share of the run, and 1 if there was none."""


class Probed(NamedTuple):
    aig: Aig
    """The reduced circuit. It has plain resets, and its justice property includes the fairness."""
    atoms: list[list[int]]
    """The view's, as literals of `aig`. Those outside the property's cone of influence are left out."""
    activity: NDArray[np.float32]
    """By node of `aig` and column of `ACTIVITY`."""
    features: NDArray[np.float32]
    """As named in `FEATURES`. All are finite."""
    has_bug: bool
    """Simulation, the walk or bounded search met the circuit's property."""
    settled: bool | None
    """Whether no path meets it, if some probe came to an end. No evidence is checked."""


def probe(view: CircuitView, deadline: Deadline) -> Probed:
    """Raises `LimitReached` at the deadline, and never returns a part of the work."""
    probed: Probed = resolve(PROBING)(view, deadline)
    return probed
