"""The sections of scripts/gpu_report.py. Each module has a function `run(scale)` that yields `Check`s.

Between them the checks must launch every kernel at the emulated scale, in a few seconds for each section. At
the real scale a section has about forty seconds, compiling included.
"""

from collections.abc import Callable
from enum import Enum
from typing import Any, NamedTuple, TypeVar

import numpy as np

T = TypeVar("T")


class Scale(Enum):
    """What stands for the GPU, and so how large an input can be."""

    SIMULATED, EMULATED, REAL = range(3)

    def pick(self, simulated: T, emulated: T, real: T) -> T:
        return (simulated, emulated, real)[self.value]


def equal(expected: Any, found: Any) -> bool:
    """Compares arrays and plain values, and tuples and lists of them."""
    if isinstance(expected, tuple | list) and isinstance(found, tuple | list):
        return len(expected) == len(found) and all(map(equal, expected, found))
    return bool(np.array_equal(expected, found))


class Check(NamedTuple):
    """One kernel on one input. The report calls `work("cpu")` and `work("cuda")`, perhaps several times."""

    kernel: str
    input: str
    work: Callable[[str], Any]
    agree: Callable[[Any, Any], bool] = equal
    """Takes the CPU's answer, then the GPU's."""
    target: str = ""
    """The ratio of the times that is aimed at."""
    edges: int = 0
    """If given, the emulator's report has `visits_per_edge`."""


def visits_per_edge(accesses: int, edges: int) -> float:
    """A visit is four accesses to global memory: enough to read an edge's two ends, and a value at each."""
    return accesses / 4 / edges
