"""Time limits, for Python loops and for compiled ones.

Time spent compiling or loading code does not count, so the first check after an install gets as much
time as every later one. Each thread has a clock of its own for that, which it shares only with the
threads that help it. Compiled code cannot read a clock or see Ctrl-C: `Deadline.supervise` runs it
beside a watcher that raises a flag for it to poll. General code that is seldom slow, such as the passes
over a formula, is given no deadline and polls the one that is in force.
"""

from __future__ import annotations

import copy
import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar, copy_context
from itertools import chain, islice
from typing import Any, TypeVar

from riata.errors import LimitReached

T = TypeVar("T")
_WATCH_SECONDS = 0.05
POLL_EVERY = 4096
"""Steps of a Python loop that does little in each."""


class WorkClock:
    """A monotonic clock that stands still while code is being compiled or imported."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._pauses = 0
        self._paused_at = 0.0
        self._lost = 0.0
        self.on_resume: Callable[[], None] = lambda: None

    @property
    def is_paused(self) -> bool:
        return self._pauses > 0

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
        self.on_resume()

    @contextmanager
    def paused(self) -> Iterator[None]:
        self.pause()
        try:
            yield
        finally:
            self.resume()


class _ThreadClocks:
    """The calling thread's clock. A helper thread shares it by running in a copy of the context."""

    def __init__(self) -> None:
        self._own: ContextVar[WorkClock] = ContextVar("clock")

    def own(self) -> WorkClock:
        return self._own.get(None) or self.detach()

    def detach(self) -> WorkClock:
        """From now on, this thread's pauses extend no deadline that exists already."""
        self._own.set(fresh := WorkClock())
        return fresh

    def now(self) -> float:
        return self.own().now()

    def paused(self) -> AbstractContextManager[None]:
        return self.own().paused()


clock = _ThreadClocks()


class Deadline:
    """The time left for one piece of work, and where it reports progress. Setting `cancel` ends it early."""

    def __init__(
        self,
        seconds: float | None = None,
        progress: Callable[[str], None] | None = None,
        cancel: threading.Event | None = None,
        *,
        spent: float = 0.0,
    ) -> None:
        self._cancels: tuple[threading.Event, ...] = () if cancel is None else (cancel,)
        self.seconds = math.inf if seconds is None else seconds
        self._progress = progress
        self._clock = clock.own()
        self._started = self._clock.now() - spent

    @property
    def elapsed(self) -> float:
        return self._clock.now() - self._started

    @property
    def remaining(self) -> float:
        return max(0.0, self.seconds - self.elapsed)

    @property
    def expired(self) -> bool:
        return self.elapsed >= self.seconds or any(map(threading.Event.is_set, self._cancels))

    def check(self) -> None:
        """Raise `LimitReached` if the time is up."""
        if self.expired:
            raise self.limit()

    def sleep(self, seconds: float) -> None:
        """Wait, or raise `LimitReached` if the time is up first."""
        while not self.expired and seconds > 0:
            time.sleep(min(seconds, _WATCH_SECONDS))
            seconds -= _WATCH_SECONDS
        self.check()

    def within(self, seconds: float, cancel: threading.Event | None = None) -> Deadline:
        """A deadline that ends after `seconds` or on `cancel`, or with this one if that is sooner."""
        inner = self.renewed(min(seconds, self.remaining))
        inner._cancels += () if cancel is None else (cancel,)
        return inner

    def renewed(self, seconds: float) -> Deadline:
        """A deadline that ends after `seconds`, even past this one, and is cancelled with it."""
        later = copy.copy(self)
        later.seconds, later._started = seconds, self._clock.now()
        return later

    def observed(self, observer: Callable[[str], None]) -> Deadline:
        """The same deadline, whose progress goes to the observer too."""

        def report(activity: str) -> None:
            observer(activity)
            self.report(activity)

        same = copy.copy(self)
        same._progress = report
        return same

    @contextmanager
    def enforced(self) -> Iterator[None]:
        """Make this the deadline `in_force` for the calling thread and its helpers."""
        token = _in_force.set(self)
        try:
            yield
        finally:
            _in_force.reset(token)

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
        import numpy as np  # not at the top, as a worker process starts sooner without it

        self.check()
        stop = np.zeros(1, np.int32)
        try:
            outcome = self._wait_for(work, *arguments, stop)
            in_time = outcome.done()
        finally:
            stop[0] = 1
        if not in_time:
            wait([outcome])
            raise self.limit()
        return outcome.result()

    def abandoning(self, work: Callable[[], T]) -> T:
        """Return `work()`, or raise `LimitReached` when the time is up and leave the work to end by itself.

        That suits only work which changes nothing shared, and which is short or polls now and then.
        """
        if self.seconds == math.inf:
            return work()
        if not (outcome := self._wait_for(work)).done():
            raise self.limit()
        return outcome.result()

    def limit(self) -> LimitReached:
        """The error that says that the time is up."""
        return LimitReached(f"the time limit of {self.seconds:.3g} s was reached")

    def _wait_for(self, work: Callable[..., T], *arguments: Any) -> Future[T]:
        outcome: Future[T] = Future()

        def run() -> None:
            try:
                outcome.set_result(work(*arguments))
            except BaseException as error:
                outcome.set_exception(error)

        threading.Thread(target=copy_context().run, args=(run,), daemon=True).start()
        while not outcome.done() and not self.expired:
            wait([outcome], min(self.remaining, _WATCH_SECONDS))
        return outcome


_in_force: ContextVar[Deadline] = ContextVar("deadline")


def in_force() -> Deadline:
    """The deadline of the work that the calling thread does, or an endless one."""
    return _in_force.get(None) or Deadline()


@contextmanager
def own_limit(seconds: float, reason: str) -> Iterator[Deadline]:
    """A deadline within the one in force. The user did not set it, so `reason` stands for its message."""
    deadline = in_force().within(seconds)
    try:
        yield deadline
    except LimitReached:
        if deadline.expired:
            raise LimitReached(reason) from None
        raise


def polling(items: Iterable[T]) -> Iterator[T]:
    """The items, for a loop that is to stop at the deadline in force. It reads ahead of the loop."""
    return chain.from_iterable(_stretches(iter(items)))


def _stretches(items: Iterator[T]) -> Iterator[list[T]]:
    while len(stretch := list(islice(items, POLL_EVERY))) == POLL_EVERY:
        yield stretch
        in_force().check()
    yield stretch
