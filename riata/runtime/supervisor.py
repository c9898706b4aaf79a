"""Starts worker processes, and holds each job to its limits from outside.

One call into a BDD library or a solver can run for hours and cannot be interrupted, so only a process
can always be stopped. A worker is a fresh interpreter and never a fork, which neither CUDA nor threads
would survive. The solvers (`pool`) and the web service differ only in who gets which worker.
"""

from __future__ import annotations

import atexit
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from typing import Any

import psutil

from riata.errors import LimitReached
from riata.runtime.deadline import Deadline, WorkClock, clock
from riata.runtime.memory import family, memory_limit, resident_bytes
from riata.runtime.worker import BEGUN, CANCEL, ERROR, LOADING, OUT_OF_MEMORY, PART, PROGRESS, RESULT, Job

WATCH_SECONDS = 0.05
_DIED = -1
_COMMAND = ["-P", "-c", "from riata.runtime.worker import serve; serve()"]
_living: set[Worker] = set()


class NeverBegun(LimitReached):
    """The worker was dead before it took the job, which can therefore go to another."""


class Worker:
    """One thread at a time gives it jobs. `has_children` counts the memory of its own workers too."""

    def __init__(self, has_children: bool = False) -> None:
        self.usable, self.is_loading = True, False
        self._has_children, self._base_bytes = has_children, 0
        self._replies: queue.SimpleQueue[tuple[int, Any]] = queue.SimpleQueue()
        started: Future[subprocess.Popen[bytes]] = Future()
        self._listener = threading.Thread(target=self._start_and_listen, args=(started,), daemon=True)
        self._listener.start()
        self._process = started.result()
        _living.add(self)

    def run(
        self,
        job: Job,
        deadline: Deadline,
        memory_bytes: float,
        grace: float = 0.0,
        watch: Callable[[], None] = lambda: None,
        keep: Callable[[Any], None] = lambda _: None,
    ) -> Any:
        """Return or raise what the job does, or raise `LimitReached`.

        At the deadline the job gets `grace` seconds to stop by itself, which keeps what the worker has
        built. Otherwise the worker is killed, as it is at the memory limit, on Ctrl-C, and if `watch`
        raises. The caller's clock stands still while the worker starts, compiles or imports.
        `keep` gets what the job sends ahead.
        """
        try:
            with ExitStack() as pauses:
                kind, content = self._converse(job, deadline, memory_bytes, grace, watch, keep, pauses)
        except BaseException:
            self.kill()
            raise
        if kind == RESULT:
            return content
        if isinstance(content, LimitReached):
            deadline.check()  # a cancelled job does not know the limit
        raise content

    def grown_bytes(self) -> int:
        return resident_bytes(family(self._process.pid, self._has_children)) - self._base_bytes

    def count_memory_from_here(self) -> None:
        self._base_bytes += self.grown_bytes()

    def set_running(self, running: bool) -> None:
        for process in family(self._process.pid, False) if self.usable else ():
            with suppress(psutil.Error):
                (process.resume if running else process.suspend)()

    def kill(self) -> None:
        if self.usable:
            self.usable = False
            for process in family(self._process.pid, self._has_children):
                with suppress(psutil.Error):
                    process.kill()
        self._process.wait()

    def wait_until_dead(self) -> None:
        self._listener.join()

    def _converse(
        self,
        job: Job,
        deadline: Deadline,
        memory_bytes: float,
        grace: float,
        watch: Callable[[], None],
        keep: Callable[[Any], None],
        pauses: ExitStack,
    ) -> tuple[int, Any]:
        own_clock, has_begun, is_paused, kill_at = clock.own(), False, False, None
        # The grace has its own clock, as the next job may pause the shared one until this one has ended.
        grace_clock = WorkClock()
        with own_clock.paused():
            self._send(pickle.dumps(job))
        watch_at = time.monotonic() + WATCH_SECONDS
        while True:
            # One unbroken pause, as the watch can be slow, and a supervisor above hears of every end.
            if is_paused != (self.is_loading or not has_begun):
                pauses.close()
                if is_paused := not is_paused:
                    pauses.enter_context(own_clock.paused())
                    pauses.enter_context(grace_clock.paused())
            try:
                kind, content = self._replies.get(timeout=max(0, watch_at - time.monotonic()))
            except queue.Empty:
                kind, content = LOADING, None
            if kind == ERROR and not has_begun:
                raise content  # the worker has missed what the job would have told it, so it must go
            if kind in (RESULT, ERROR):
                return kind, content
            if kind == OUT_OF_MEMORY:
                raise memory_limit(memory_bytes)
            if kind == _DIED:
                cause = f"the worker process died: {_cause_of_death(self._process.wait())}"
                raise LimitReached(cause) if has_begun else NeverBegun(cause)
            if kind == PROGRESS:
                deadline.report(content)
            if kind == PART:
                keep(content)
            if kind == BEGUN:
                has_begun = True
                if not self._base_bytes:
                    self.count_memory_from_here()
            if time.monotonic() < watch_at:
                continue
            watch()
            if has_begun and self.grown_bytes() > memory_bytes:
                raise memory_limit(memory_bytes)
            watch_at = time.monotonic() + WATCH_SECONDS
            if kill_at is None and deadline.expired:
                self._send(CANCEL)
                kill_at = grace_clock.now() + grace
            if kill_at is not None and grace_clock.now() >= kill_at:
                raise deadline.limit()

    def _send(self, request: bytes) -> None:
        assert self._process.stdin is not None
        with suppress(OSError, ValueError):  # the listener reports a worker that has ended
            pickle.dump(request, self._process.stdin)
            self._process.stdin.flush()

    def _start_and_listen(self, started: Future[subprocess.Popen[bytes]]) -> None:
        # Linux ends the worker with the thread that started it, so that must be one which outlives it.
        try:
            process = subprocess.Popen(
                [sys.executable, *_COMMAND],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env={"OPENBLAS_NUM_THREADS": "1", **os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
                process_group=0,  # Ctrl-C goes to the parent alone
            )
        except OSError as error:
            started.set_exception(LimitReached(f"no worker process could be started: {error}"))
            return
        started.set_result(process)
        assert process.stdout is not None
        try:
            with suppress(OSError), process, suppress(EOFError, pickle.UnpicklingError):
                while True:
                    kind, content = pickle.load(process.stdout)
                    if kind == LOADING:
                        self.is_loading = content
                    self._replies.put((kind, content))
        finally:
            self.usable = self.is_loading = False
            _living.discard(self)
            self._replies.put((_DIED, None))


def _cause_of_death(status: int) -> str:
    if status >= 0:
        return f"it exited with status {status}"
    if -status == signal.SIGKILL:
        return "it was killed, by someone or by the system for lack of memory"
    return f"it ended with signal {-status} ({signal.strsignal(-status)})"


def end_all_workers() -> None:
    for worker in list(_living):
        worker.kill()


def _disown() -> None:
    for worker in _living:
        worker.usable = False
    _living.clear()


atexit.register(end_all_workers)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown)
