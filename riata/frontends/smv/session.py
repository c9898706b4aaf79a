"""What a task in the worker process is given: the model, its limits, and what earlier tasks built."""

from __future__ import annotations

from typing import Any

from riata.errors import LimitReached
from riata.runtime.deadline import Deadline
from riata.system.terms import Term
from riata.system.transition_system import System


class Session:
    def __init__(self, system: System, memory_bytes: int) -> None:
        self.system, self.memory_bytes = system, memory_bytes
        self.terms: list[Term] = []
        self.deadline = Deadline()
        self.machine: Any = None
        """The model's BDDs, once a task has needed them."""


def memory_limit(memory_bytes: int) -> LimitReached:
    return LimitReached(f"the memory limit of {memory_bytes / 2**30:.3g} GiB was reached")
