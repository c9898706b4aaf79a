"""What a breadth-first search has found so far, and the memory that it may take."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from riata.errors import LimitReached
from riata.kernels.compilation import Array

MOST_SLOTS = 2**31
NO_PARENT = -1
_FULLEST = 0.7


class TooManyChoices(LimitReached):
    """It was the transitions of a few states, and not the states, that filled the memory."""


class Transitions(NamedTuple):
    """Those of a run of states, one state after another."""

    degrees: Array
    labels: Array
    targets: Array


class Batch(NamedTuple):
    """What expanding a run of states has shown. Its transitions are lent, and lie on the device."""

    transitions: Transitions
    dead_ends: Array
    failing: int | None
    """The first state with a transition into the error state."""


class Store:
    """States are numbered in the order of their discovery. Those below `expanded` have been followed.

    The arrays lie on one device, and the explorer for that device grows them.
    """

    def __init__(self, initial: Array) -> None:
        self.states: Any = initial
        self.parents: Any = np.full(len(initial), NO_PARENT, np.int32)
        self.count = len(initial)
        self.expanded = 0
        self.slots = 1
        """The size of the hash table that suits these arrays; each explorer keeps its own table."""
        self.memory_bytes = 0
        self.other_bytes = 0
        """Memory in use that counts against the limit: the tables, and transitions that are kept."""

    @property
    def words(self) -> int:
        return int(self.states.shape[1])

    @property
    def bytes(self) -> int:
        return self.other_bytes + self.count * (8 * self.words + 4) + 8 * self.slots

    def size_for(self, more: int) -> tuple[int, int]:
        """The slots and the rows that `more` states need, with their keys in waiting; or `LimitReached`."""
        slots = self.slots
        while _FULLEST * slots < self.count + more + 1:
            slots *= 2
        capacity, state_bytes = int(_FULLEST * slots), 8 * self.words + 4
        if self.other_bytes + 8 * slots + (capacity + more) * state_bytes > self.memory_bytes:
            raise self._out_of_memory(TooManyChoices if more > self.count else LimitReached)
        if slots > MOST_SLOTS:
            raise LimitReached(f"the search can number no more than the {self.count:,} states that it found")
        return slots, capacity

    def require(self, more_bytes: int) -> None:
        if self.bytes + more_bytes > self.memory_bytes:
            raise self._out_of_memory(LimitReached)

    def _out_of_memory(self, kind: type[LimitReached]) -> LimitReached:
        limit = f"{self.memory_bytes / 2**30:.3g} GiB"
        return kind(f"the memory limit of {limit} was reached after {self.count:,} states")
