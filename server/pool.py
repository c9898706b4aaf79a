"""Warm workers behind a bounded, first-come queue. Each worker has a thread that replaces it when it dies."""

from __future__ import annotations

import logging
import math
import queue
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from riata.errors import LimitReached, RiataError
from riata.runtime.deadline import Deadline
from riata.runtime.supervisor import WATCH_SECONDS, NeverBegun, Worker
from riata.runtime.worker import Job

_PATIENCE_SECONDS = 0.25
_WORTH_STOPPING_SECONDS = 2.0
"""An abandoned job is left this long to end by itself, as a new worker costs about as much."""
_FAILED_STARTS = 3
QUEUE_FULL = "the queue is full; try again shortly"
_STOPPING = "the service is stopping"
_log = logging.getLogger(__name__)


class Overloaded(Exception):
    """The service cannot take the request now. The text says why."""


class Abandoned(Exception):
    """The client went away, so nobody waits for the answer."""


class Pool:
    """`size` workers, each of which runs `warm_up` before it takes a job."""

    def __init__(self, size: int, queue_length: int, memory_bytes: int, warm_up: Job) -> None:
        self._size, self._queue_length = size, queue_length
        self._memory_bytes, self._warm_up = memory_bytes, warm_up
        self._lock = threading.Lock()
        self._started: set[Worker] = set()
        self._warm: set[Worker] = set()
        self._idle: list[Worker] = []
        self._waiting: deque[queue.SimpleQueue[Worker]] = deque()
        self._admitted = self._replaced = self._failed_starts = 0
        self._compiled, self._closed = threading.Event(), threading.Event()
        self._keepers = [threading.Thread(target=self._keep, args=(n == 0,)) for n in range(size)]
        for keeper in self._keepers:
            keeper.start()

    def close(self) -> None:
        """End the workers, busy or not."""
        with self._lock:
            self._closed.set()
            workers = list(self._started)
        self._compiled.set()
        for worker in workers:
            worker.kill()
        for keeper in self._keepers:
            keeper.join()

    def health(self) -> dict[str, Any]:
        with self._lock:
            ready = sum(worker.usable for worker in self._warm)
            return {
                "status": "ok" if ready else "failing" if self._is_failing() else "warming",
                "workers": self._size,
                "ready": ready,
                "busy": max(0, ready - len(self._idle)),
                "compiling": sum(worker.is_loading for worker in self._warm),
                "queued": len(self._waiting),
                "replaced": self._replaced,
            }

    @contextmanager
    def admission(self) -> Iterator[None]:
        """A place for one request, which may then run its jobs one after another."""
        with self._lock:
            if self._admitted >= self._size + self._queue_length:
                raise Overloaded(QUEUE_FULL)
            self._admitted += 1
        try:
            yield
        finally:
            with self._lock:
                self._admitted -= 1

    def run(
        self,
        job: Job,
        seconds: float,
        abandoned: Callable[[], bool] = lambda: False,
        charge: Callable[[float], None] = lambda _: None,
        keep: Callable[[Any], None] = lambda _: None,
    ) -> Any:
        """Run the job on the next free worker. Waiting for one does not count against `seconds`.

        `charge` is told the seconds that the job took, however it ends. `keep` gets what it sends ahead.
        """
        while True:
            worker = self._take(abandoned)
            deadline = Deadline(seconds)
            try:
                with suppress(NeverBegun):
                    return self._run_on(worker, job, deadline, abandoned, keep)
            except LimitReached:
                if self._closed.is_set():
                    raise Overloaded(_STOPPING) from None
                raise
            finally:
                charge(deadline.elapsed)
                self._offer(worker)

    def _run_on(
        self,
        worker: Worker,
        job: Job,
        deadline: Deadline,
        abandoned: Callable[[], bool],
        keep: Callable[[Any], None],
    ) -> Any:
        def watch() -> None:
            if deadline.elapsed > _WORTH_STOPPING_SECONDS and abandoned():
                raise Abandoned

        value = worker.run(job, deadline, self._memory_bytes, watch=watch, keep=keep)
        if deadline.elapsed > WATCH_SECONDS and worker.grown_bytes() > self._memory_bytes / 2:
            worker.kill()  # What it has kept would count against the next query.
        return value

    def _take(self, abandoned: Callable[[], bool]) -> Worker:
        ticket: queue.SimpleQueue[Worker] = queue.SimpleQueue()
        with self._lock:
            if self._idle:
                return self._idle.pop()  # The last one used, which may still hold this client's model.
            self._waiting.append(ticket)
        while True:
            with suppress(queue.Empty):
                return ticket.get(timeout=_PATIENCE_SECONDS)
            with self._lock:
                if ticket.empty() and (cause := self._reason_to_stop_waiting(abandoned)):
                    self._waiting.remove(ticket)
                    raise cause

    def _reason_to_stop_waiting(self, abandoned: Callable[[], bool]) -> Exception | None:
        if self._closed.is_set():
            return Overloaded(_STOPPING)
        if self._is_failing():
            return Overloaded("no worker can start; the server's log says why")
        return Abandoned() if abandoned() else None

    def _is_failing(self) -> bool:
        return not self._warm and self._failed_starts >= _FAILED_STARTS

    def _offer(self, worker: Worker) -> None:
        with self._lock:
            if worker.usable and self._waiting:
                self._waiting.popleft().put(worker)
            elif worker.usable:
                self._idle.append(worker)

    def _keep(self, goes_first: bool) -> None:
        # One worker compiles the kernels, and the others then find them in the cache.
        if not goes_first:
            self._compiled.wait()
        while not self._closed.is_set():
            try:
                served = self._see_through_one_life()
            except Exception:
                _log.exception("a worker could not be started")
                served = False
            self._compiled.set()
            with self._lock:
                self._replaced += served
                self._failed_starts += not served
            self._closed.wait(0 if served else min(self._failed_starts, 30))

    def _see_through_one_life(self) -> bool:
        """Start a worker and return when it is dead. False if it never got warm."""
        worker = Worker(has_children=True)
        with self._lock:
            self._started.add(worker)
            if self._closed.is_set():
                worker.kill()
        if warm := self._warm_up_on(worker):
            with self._lock:
                self._warm.add(worker)
                self._failed_starts = 0
            self._offer(worker)
            self._compiled.set()
        worker.wait_until_dead()
        with self._lock:
            self._started.discard(worker)
            self._warm.discard(worker)
            self._idle = [other for other in self._idle if other is not worker]
        return warm

    def _warm_up_on(self, worker: Worker) -> bool:
        try:
            worker.run(self._warm_up, Deadline(), math.inf)
        except RiataError as error:
            if not self._closed.is_set():
                _log.error("a worker could not warm up: %s", error)
            worker.kill()
            return False
        worker.count_memory_from_here()
        return True
