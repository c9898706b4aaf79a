"""The time and memory that the translation of a formula may take."""

from __future__ import annotations

from riata.errors import LimitReached
from riata.runtime.deadline import Deadline

_OBJECT_BYTES = 600
_MEMBER_BYTES = 80
_WORK_PER_POLL = 512


class Budget:
    """Counts what is kept, at generous sizes for CPython's containers, and polls the deadline."""

    def __init__(self, deadline: Deadline, memory: int, letters: int) -> None:
        self.deadline = deadline
        self._memory = self._free = memory
        self._letter_set_bytes = 32 + letters // 7
        self._work_per_poll = max(1, _WORK_PER_POLL * 1000 // (1000 + letters))
        self._work = 0

    def work(self, steps: int) -> None:
        self._work += steps
        if self._work >= self._work_per_poll:
            self._work = 0
            self.deadline.check()

    def require(self, objects: int, letter_sets: int, members: int) -> int:
        """The bytes that so much takes. Raises `LimitReached` if they are not free."""
        size = objects * _OBJECT_BYTES + letter_sets * self._letter_set_bytes + members * _MEMBER_BYTES
        if size > self._free:
            raise LimitReached(
                f"the automaton needs more than the memory limit of {self._memory / 2**30:.3g} GiB"
            )
        return size

    def keep(self, objects: int, letter_sets: int, members: int) -> None:
        self._free -= self.require(objects, letter_sets, members)
        self.work(objects + members)
