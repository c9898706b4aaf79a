"""The cores that the properties and engines of one check share (`--jobs`).

Each busy worker process holds a claim. With more claims than cores, those run that have lately had the
least time for their weight, as in a decay-usage scheduler. The others are suspended, and lose no work.
"""

from __future__ import annotations

import math
import os
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import Any, TypeVar

from riata.runtime.deadline import Deadline, clock

T = TypeVar("T")
_WATCH_SECONDS = 0.05
_USAGE_SECONDS = 1.0
"""The time in which past usage fades by a factor of e."""

weight: ContextVar[float] = ContextVar("weight", default=1.0)
"""Of the claims that this thread makes."""
_shared: ContextVar[Cores] = ContextVar("cores")


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Claim:
    def __init__(self) -> None:
        self.weight = weight.get()
        # A light claim starts as if it had had its share, so that quick heavy ones need not wait for it.
        self.usage = 0.0 if self.weight >= 1 else self.weight
        self.granted = threading.Event()
        self.on_change: Callable[[bool], None] | None = None


class Cores:
    def __init__(self, count: int | None = None) -> None:
        self.count = count or all_cores()
        self.properties = 1
        """How many are being checked side by side."""
        self._claims: list[Claim] = []
        self._lock = threading.Lock()
        self._shared_at = time.monotonic()

    @property
    def threads(self) -> int:
        """How many the kernels of one property may use."""
        return max(1, self.count // max(1, self.properties))

    def claim(self) -> Claim:
        claim = Claim()
        with self._lock:
            self._age()
            self._claims.append(claim)
            self._grant()
        return claim

    def attach(self, claim: Claim, on_change: Callable[[bool], None]) -> None:
        """Have `on_change` told whenever the claim gets or loses its core."""
        with self._lock:
            if claim.on_change is None and not claim.granted.is_set():
                on_change(False)
            claim.on_change = on_change

    def release(self, claim: Claim) -> None:
        """Give up a claim, if that is still to do. Its process runs freely from now on."""
        with self._lock:
            if claim in self._claims:
                self._claims.remove(claim)
                _switch(claim, True)
                self._grant()

    def rotate(self) -> None:
        """Let the claims take turns. Whoever holds one calls this often."""
        with self._lock:
            self._age()
            self._grant()

    def _age(self) -> None:
        now = time.monotonic()
        kept, self._shared_at = math.exp((self._shared_at - now) / _USAGE_SECONDS), now
        for claim in self._claims:
            claim.usage = kept * claim.usage + (1 - kept) * claim.granted.is_set()

    def _grant(self) -> None:
        for rank, claim in enumerate(sorted(self._claims, key=lambda claim: claim.usage / claim.weight)):
            _switch(claim, rank < self.count)


def _switch(claim: Claim, running: bool) -> None:
    if claim.granted.is_set() != running:
        (claim.granted.set if running else claim.granted.clear)()
        if claim.on_change:
            claim.on_change(running)


def shared_cores() -> Cores:
    """Those of the check that this thread works for, or else all."""
    return _shared.get(None) or Cores()


@contextmanager
def sharing(cores: Cores) -> Iterator[None]:
    token = _shared.set(cores)
    try:
        yield
    finally:
        _shared.reset(token)


@contextmanager
def holding(lock: threading.RLock, deadline: Deadline) -> Iterator[None]:
    """Do work that all properties wait for, with all the cores. Waiting for the lock does not count."""
    with clock.paused():
        while not lock.acquire(timeout=_WATCH_SECONDS):
            deadline.check()
    try:
        with sharing(Cores(shared_cores().count)):
            yield
    finally:
        lock.release()


class HelperThreads(ThreadPoolExecutor):
    """Threads that work under the clock and the cores of whoever gives them the work."""

    def submit(self, work: Callable[..., T], /, *arguments: Any, **keywords: Any) -> Future[T]:
        return super().submit(copy_context().run, work, *arguments, **keywords)
