"""Reading under a time limit. A short text can take long: ranges unfold, and SMV's reader runs a solver."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from riata.errors import LimitReached
from riata.runtime.deadline import Deadline

T = TypeVar("T")
_FREE_SECONDS = 0.5
"""So that a very short limit is left whole for the check of a small model."""


def read_in_time(read: Callable[[], T], timeout: float | None, is_shared: bool = False) -> tuple[T, float]:
    """What `read` returns, and the seconds that count as spent of the limit of the work that follows.

    Reading that `is_shared` changes a model that others hold, so it is not left running at the limit.
    """
    if timeout is None:
        return read(), 0.0
    deadline = Deadline(timeout, spent=-_FREE_SECONDS)
    try:
        with deadline.enforced():
            value = read() if is_shared else deadline.abandoning(read)
    except LimitReached:
        if deadline.expired:
            raise LimitReached(f"{deadline.limit()} while the input was being read") from None
        raise
    return value, max(0.0, deadline.elapsed)
