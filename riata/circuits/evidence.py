"""What refutes a property of a circuit, and what proves one. `riata.evidence` checks both."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from riata.circuits.aig import Aig, Literals, literals


class Stimulus(NamedTuple):
    """A path, as the values (0 or 1) that settle it. A finite one ends in a bad state."""

    initial: NDArray[np.uint8]
    """By latch."""
    inputs: NDArray[np.uint8]
    """By step and input. There is at least one step."""
    loop: int | None = None
    """The state after the last step is that of this step."""


@dataclass(frozen=True, eq=False)
class Clauses:
    """Clause k is `literals[starts[k] : starts[k + 1]]`."""

    literals: Literals
    starts: NDArray[np.int64]

    @classmethod
    def of(cls, clauses: Iterable[Sequence[int]] = ()) -> Clauses:
        listed = list(clauses)
        return cls(literals(chain.from_iterable(listed)), np.cumsum([0, *map(len, listed)], dtype=np.int64))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __iter__(self) -> Iterator[list[int]]:
        flat = self.literals.tolist()
        return (flat[start:end] for start, end in pairwise(self.starts.tolist()))

    def __add__(self, other: Clauses) -> Clauses:
        starts = np.concatenate([self.starts, other.starts[1:] + len(self.literals)])
        return Clauses(np.concatenate([self.literals, other.literals]), starts)


class Proof(NamedTuple):
    """That the circuit's one bad literal is never true, by induction over `depth` steps.

    Call a step good if it meets the clauses and is not bad. The first `depth` steps of every path are good.
    And from any state, a step that follows `depth` good ones is good, if all of them meet the constraints.
    """

    aig: Aig
    clauses: Clauses
    """Over any of the circuit's nodes. The check is quickest if each follows easily from earlier ones."""
    depth: int = 1
