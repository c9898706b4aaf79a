"""What a breadth-first search has found so far, and the memory that it may take."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from riata.errors import LimitReached
from riata.kernels.compilation import Array

MOST_SLOTS = 2**31
_FULLEST = 0.7


class Batch(NamedTuple):
    """The transitions of a run of states, one state after another."""

    degrees: Array
    actions: Array
    targets: Array


class Store:
    """States are numbered in the order of their discovery. Those below `expanded` have been followed."""

    def __init__(self, words: int) -> None:
        self.states = np.zeros((1, words), np.int64)
        self.parents = np.zeros(1, np.int32)
        self.count = 1
        self.expanded = 0
        self.slots = 1
        """The size of the hash table that suits these arrays; each device keeps its own table."""
        self.memory_bytes = 0
        self.other_bytes = 0
        """Memory in use that counts against the limit: the tables, and transitions that are kept."""

    @property
    def words(self) -> int:
        return self.states.shape[1]

    def reserve(self, more: int) -> None:
        """Make room for `more` states and their keys in waiting, or raise `LimitReached`."""
        slots = self.slots
        while _FULLEST * slots < self.count + more + 1:
            slots *= 2
        capacity, state_bytes = int(_FULLEST * slots), 8 * self.words + 4
        needed = self.other_bytes + 8 * slots + (capacity + more) * state_bytes
        if slots > MOST_SLOTS:
            raise LimitReached(f"the search can number no more than the {self.count:,} states that it found")
        if needed > self.memory_bytes:
            limit = f"{self.memory_bytes / 2**30:.3g} GiB"
            raise LimitReached(f"the memory limit of {limit} was reached after {self.count:,} states")
        if slots > self.slots:
            states, parents = np.empty((capacity, self.words), np.int64), np.empty(capacity, np.int32)
            states[: self.count], parents[: self.count] = (
                self.states[: self.count],
                self.parents[: self.count],
            )
            self.states, self.parents, self.slots = states, parents, slots
