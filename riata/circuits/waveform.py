"""The steps of a circuit's counterexample. They may hold millions of values, so they stay in arrays."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from riata.results import Step


class Waveform(Sequence[Step]):
    def __init__(self, names: Sequence[str], values: NDArray[np.uint8]) -> None:
        self.names = names
        """Of the inputs, then the latches. No two are equal."""
        self.values = values
        """By step and name."""

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return Waveform(self.names, self.values[index])
        return Step(values=dict(zip(self.names, self.values[index].astype(np.bool_).tolist(), strict=True)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and len(self) == len(other) and list(self) == list(other)

    def __repr__(self) -> str:
        return f"<{len(self):,} steps of {len(self.names):,} signals>"
