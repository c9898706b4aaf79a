"""What a graph algorithm needs of the hardware. Algorithms are written once, against `Machine`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np

from riata.kernels.compilation import Array
from riata.kernels.graphs.frontier import FRESH_COUNTERS, Frontier, Traversal
from riata.kernels.graphs.steps import NONE, Int64s, Step
from riata.runtime.deadline import Deadline


class TooDeep(Exception):
    """A GPU that was given a limit on levels has passed it. The CPU is better at such work."""


class Machine(ABC):
    """Holds arrays and runs steps on them, until the deadline raises `LimitReached`."""

    device: ClassVar[str]
    worth_sharing: ClassVar[int]
    """From this many items, a launch of their own costs less than leaving them to one thread."""
    serial_levels: ClassVar[int] = NONE
    """How many narrow levels one thread may go through between two looks at the deadline."""

    def __init__(self, deadline: Deadline) -> None:
        self.deadline = deadline

    @abstractmethod
    def empty(self, size: int | tuple[int, int], dtype: Any) -> Array: ...

    @abstractmethod
    def full(self, size: int, value: int, dtype: Any) -> Array: ...

    @abstractmethod
    def upload(self, array: Array) -> Array:
        """The host's array on this machine. It may or may not be a copy."""

    @abstractmethod
    def download(self, array: Array) -> Array:
        """This machine's array on the host. It may or may not be a copy."""

    @abstractmethod
    def run(self, step: Step, items: int, *arguments: Any) -> None:
        """Call `step(item, *arguments)` for every item below `items`."""

    @abstractmethod
    def accumulate(self, values: Int64s) -> int:
        """Replace each value by the sum up to and including it, and return the total."""

    @abstractmethod
    def traverse(
        self, traversal: Traversal, frontier: Frontier, context: Any, items: int = NONE, levels: int = NONE
    ) -> list[int]:
        """Expand levels until one is empty, something is found, or `items` or `levels` are passed.

        Returns the frontier's counters. After a stop at `items` or `levels`, another call goes on.
        """

    def frontier(self, capacity: int, *, keep_levels: bool = False) -> Frontier:
        """An empty frontier, to which steps `append` the first level."""
        counters = self.upload(np.array(FRESH_COUNTERS, np.int64))
        level_ends = self.empty(capacity + 1 if keep_levels else 0, np.int32)
        return Frontier(self.empty(capacity, np.int64), counters, level_ends, self.empty(0, np.int64))

    def upload_all(self, arrays: Any) -> Any:
        """A named tuple of arrays, integers and further such tuples, with each array uploaded."""
        if hasattr(arrays, "_make"):
            return arrays._make(map(self.upload_all, arrays))
        return arrays if isinstance(arrays, int) else self.upload(arrays)

    def read(self, array: Array, index: int) -> int:
        return int(self.download(array[index : index + 1])[0])
