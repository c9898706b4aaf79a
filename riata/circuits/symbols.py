"""What a circuit's file says besides its logic."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from riata.circuits.aig import Literals, literals

KINDS = {
    "i": "inputs",
    "l": "latches",
    "o": "outputs",
    "b": "bad",
    "c": "constraints",
    "j": "justice",
    "f": "fairness",
}
"""AIGER's letter for each table of names."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Symbols:
    """Names go by position. Any may be missing, and two may be equal."""

    inputs: Mapping[int, str] = field(default_factory=dict)
    latches: Mapping[int, str] = field(default_factory=dict)
    outputs: Mapping[int, str] = field(default_factory=dict)
    bad: Mapping[int, str] = field(default_factory=dict)
    constraints: Mapping[int, str] = field(default_factory=dict)
    justice: Mapping[int, str] = field(default_factory=dict)
    fairness: Mapping[int, str] = field(default_factory=dict)
    output_literals: Literals = field(default_factory=literals)
    """Outputs are only named signals. Those that stand for bad states are `Aig.bad`, and not here."""
    comments: Sequence[str] = ()
    file_literals: Literals | None = None
    """By node: its literal in the file, if an ASCII file numbers the nodes in another way."""
