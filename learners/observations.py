"""All that the learners for circuits know of a problem: features, a graph, and what the probes found."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

HORIZONS = (0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0)
"""Seconds. A learner of times gives the probability that each engine has finished by each of these."""


class JoinedGraph(NamedTuple):
    """The formula's graph and the reduced circuit, joined at the atoms. Node 0 is the property."""

    nodes: NDArray[np.float32]
    """By node and feature."""
    edges: NDArray[np.int32]
    """Two rows: sources and targets."""
    kinds: NDArray[np.int32]
    """By edge."""


@dataclass(frozen=True)
class Observation:
    features: NDArray[np.float32]
    """All are finite."""
    graph: JoinedGraph | None
    source: str
    """As in `CircuitView`."""
    is_liveness: bool
    has_bug: bool
    """Simulation or bounded search found a violation."""
    settled: bool | None
    """Whether the property holds, if some probe came to an end. Its evidence is not checked."""
    candidates: tuple[str, ...]
    seconds: float
    """What making the circuit and probing it took."""
