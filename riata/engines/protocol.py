"""What an engine is given, and what it returns.

An engine is a function `(problem, options, deadline) -> Outcome`, which may raise `LimitReached`.
`riata.registry` says which problems it takes. It never replays, reports or falls back by itself.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

from riata.logic.formula import Formula
from riata.logic.unrolling import unroll_bounds
from riata.results import Prediction

if TYPE_CHECKING:
    from riata.circuits.aig import Aig
    from riata.circuits.evidence import Proof
    from riata.models.kripke import Kripke
    from riata.models.model import Property
    from riata.models.networks.model import NetworkModel
    from riata.system.transition_system import System


@dataclass(frozen=True)
class GraphProblem:
    """The evidence is a `Path`."""

    form: ClassVar[str] = "graph"
    kripke: Kripke
    formula: Formula
    logic: str = "LTL"

    @cached_property
    def plain(self) -> tuple[Kripke, Formula]:
        """The same problem with no dead ends and no bounds."""
        return self.kripke.total, unroll_bounds(self.formula)


@dataclass(frozen=True)
class SystemProblem:
    """The evidence is a `Trace`. Atoms, triggers and hints are terms of the system."""

    form: ClassVar[str] = "system"
    system: System
    formula: Formula
    logic: str
    triggers: Sequence[tuple[str, int]] = ()
    hints: Sequence[int] = ()
    kept: dict[str, Any] = field(default_factory=dict)
    """What an engine keeps for the next problem on the same system."""
    shared: dict[str, Any] = field(default_factory=dict)
    """The same, among all cones of influence of one model."""
    is_hardware: bool = False
    """The model came as a circuit, so the engines for circuits go first."""
    is_in_file: bool = False
    """The property is a bad state or a justice property of the circuit's file, and no user's formula."""


@dataclass(frozen=True)
class CircuitProblem:
    """The circuit has one property: a bad literal, or else a justice set. The evidence is a `Stimulus`."""

    form: ClassVar[str] = "circuit"
    aig: Aig

    @property
    def logic(self) -> str:
        return "justice" if self.aig.justice else "bad"


@dataclass(frozen=True)
class WordProblem:
    """Whether an LTL formula is true on every word. The evidence is a `Word`."""

    form: ClassVar[str] = "unconstrained"
    formula: Formula


@dataclass(frozen=True)
class NetworkProblem:
    """The evidence is a `Run`."""

    form: ClassVar[str] = "network"
    model: NetworkModel
    prop: Property

    @property
    def logic(self) -> str:
        return self.prop.logic


@dataclass(frozen=True)
class Outcome:
    holds: bool | None
    """True only from a complete method, False only with evidence, and otherwise None."""
    evidence: Any = None
    engine: str | None = None
    """The portfolio fills this in, unless the engine chose among several."""
    device: str = "cpu"
    stage: str | None = None
    reason: str | None = None
    """Why it is undecided."""
    prediction: Prediction | None = None
    warnings: Sequence[str] = ()
    details: Mapping[str, Any] = field(default_factory=dict)
    proof: Proof | None = None
    """From an engine for circuits. For a justice property it is about the safety problem that implies it."""
