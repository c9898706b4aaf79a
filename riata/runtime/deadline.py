"""Time limits, for Python loops and for compiled ones.

Time spent compiling or loading code does not count, so the first check after an install gets as much
time as every later one. Compiled code cannot read a clock or see Ctrl-C: `Deadline.supervise` runs it
beside a watcher that raises a flag for it to poll.
"""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np

from riata.errors import LimitReached

T = TypeVar("T")
_WATCH_SECONDS = 0.05


class WorkClock:
    """A monotonic clock that stands still while code is being compiled or imported."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._pauses = 0
        self._paused_at = 0.0
        self._lost = 0.0

    def now(self) -> float:
        with self._lock:
            return (self._paused_at if self._pauses else time.monotonic()) - self._lost

    def pause(self) -> None:
        with self._lock:
            if not self._pauses:
                self._paused_at = time.monotonic()
            self._pauses += 1

    def resume(self) -> None:
        with self._lock:
            self._pauses -= 1
            if not self._pauses:
                self._lost += time.monotonic() - self._paused_at

    @contextmanager
    def paused(self) -> Iterator[None]:
        self.pause()
        try:
            yield
        finally:
            self.resume()


clock = WorkClock()


class Deadline:
    """The time left for one piece of work, and where it reports progress. Setting `cancel` ends it early."""

    def __init__(
        self,
        seconds: float | None = None,
        progress: Callable[[str], None] | None = None,
        cancel: threading.Event | None = None,
    ) -> None:
        self._cancel = cancel
        self.seconds = math.inf if seconds is None else seconds
        self._progress = progress
        self._started = clock.now()

    @property
    def elapsed(self) -> float:
        return clock.now() - self._started

    @property
    def remaining(self) -> float:
        return max(0.0, self.seconds - self.elapsed)

    @property
    def expired(self) -> bool:
        return self.elapsed >= self.seconds or (self._cancel is not None and self._cancel.is_set())

    def check(self) -> None:
        """Raise `LimitReached` if the time is up."""
        if self.expired:
            raise self._time_is_up()

    def within(self, seconds: float) -> Deadline:
        """A deadline that ends after `seconds`, or with this one if that is sooner."""
        return Deadline(min(seconds, self.remaining), self._progress, self._cancel)

    def report(self, activity: str) -> None:
        """Tell whoever shows progress what the work is doing now."""
        if self._progress is not None:
            self._progress(activity)

    def supervise(self, work: Callable[..., T], *arguments: Any) -> T:
        """Return `work(*arguments, stop)`, or raise `LimitReached` if the time ran out first.

        `stop` is an array of one int32 that turns non-zero when the time is up or the user interrupts.
        The work releases the GIL, polls it with `kernels.atomics.stop_requested`, and may then return
        anything: what interrupted work returns is thrown away.
        """
        self.check()
        stop = np.zeros(1, np.int32)
        returned: list[T] = []
        raised: list[BaseException] = []

        def run() -> None:
            try:
                returned.append(work(*arguments, stop))
            except BaseException as error:
                raised.append(error)

        worker = threading.Thread(target=run, daemon=True)
        worker.start()
        try:
            while worker.is_alive() and not self.expired:
                worker.join(min(self.remaining, _WATCH_SECONDS))
            in_time = not worker.is_alive()
        finally:
            stop[0] = 1
        if not in_time:
            worker.join()
            raise self._time_is_up()
        if raised:
            raise raised[0]
        return returned[0]

    def _time_is_up(self) -> LimitReached:
        return LimitReached(f"the time limit of {self.seconds:.3g} s was reached")
