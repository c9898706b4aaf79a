"""One worker process, from both ends of its pipe.

The server watches from outside, so its limits also hold for code that never returns to Python. The
worker publishes how long its clock has stood still for compiling, and that time is not counted.
"""

from __future__ import annotations

import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from pkgutil import resolve_name
from typing import Any, NamedTuple

import psutil

from riata.errors import InputError, InternalError, LimitReached, RiataError, UnavailableError
from riata.runtime.deadline import clock

_WATCH_SECONDS = 0.05
_WORTH_STOPPING_SECONDS = 2.0
"""An abandoned job is left this long to end by itself, as a new worker costs about as much."""
_JOBS_BEGUN, _SECONDS_COMPILING, _IS_COMPILING = range(3)
_log = logging.getLogger(__name__)


class Job(NamedTuple):
    """A call of the function that `task` names, as `module:function`."""

    task: str
    arguments: tuple[Any, ...]


class Abandoned(Exception):
    """The client went away, so nobody waits for the answer."""


class NeverBegun(Exception):
    """The worker was dead before it took the job, which can therefore go to another."""


class Worker:
    """The server's handle on a worker. One thread at a time gives it jobs."""

    def __init__(self, warm_up: Job, memory_bytes: int) -> None:
        # OpenMP, which runs the kernels, does not survive a fork.
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        self._shared = context.RawArray("d", 3)
        self._process = context.Process(target=_serve, args=(far_end, self._shared, warm_up))
        self._process.start()
        far_end.close()
        self._watched = psutil.Process(self._process.pid)
        self._memory_bytes = memory_bytes
        self._warm_bytes = 0
        self.usable = True

    @property
    def is_compiling(self) -> bool:
        return bool(self._shared[_IS_COMPILING])

    def wait_until_warm(self) -> bool:
        """False if the process died first."""
        try:
            self._pipe.recv()
        except (EOFError, OSError):
            return False
        self._warm_bytes = self._grown_bytes()
        return True

    def wait_until_dead(self) -> None:
        wait([self._process.sentinel])
        self.usable = False
        self._process.join()

    def kill(self) -> None:
        self.usable = False
        for process in self._family():
            with suppress(psutil.Error):
                process.kill()

    def run(self, job: Job, seconds: float, abandoned: Callable[[], bool]) -> Any:
        """Return or raise what the job does. Past a limit, kill the worker and raise `LimitReached`."""
        begun = self._shared[_JOBS_BEGUN]
        try:
            self._pipe.send(job)
            was_long = self._watch(seconds, abandoned)
            value, error = self._pipe.recv()
        except (EOFError, OSError):
            self.kill()
            if self._shared[_JOBS_BEGUN] == begun:
                raise NeverBegun from None
            raise LimitReached("the worker process died, and is being replaced") from None
        if was_long and self._grown_bytes() > self._memory_bytes / 2:
            self.kill()  # What it has kept would count against the next query.
        if error is not None:
            raise error
        return value

    def _watch(self, seconds: float, abandoned: Callable[[], bool]) -> bool:
        """Wait for the reply, and say whether that took long enough to need watching."""
        started = self._work_clock()
        was_long = False
        while not self._pipe.poll(_WATCH_SECONDS):
            was_long = True
            elapsed = self._work_clock() - started
            cause: Exception
            if elapsed > seconds:
                cause = LimitReached(f"the work ran past its time limit, and was ended after {seconds:.3g} s")
            elif self._grown_bytes() > self._memory_bytes:
                cause = LimitReached(f"the memory limit of {self._memory_bytes / 2**30:.3g} GiB was reached")
            elif elapsed > _WORTH_STOPPING_SECONDS and abandoned():
                cause = Abandoned()
            else:
                continue
            self.kill()
            raise cause
        return was_long

    def _work_clock(self) -> float:
        return time.monotonic() - float(self._shared[_SECONDS_COMPILING])

    def _family(self) -> list[Any]:
        try:
            return [self._watched, *self._watched.children(recursive=True)]
        except psutil.Error:
            return []

    def _grown_bytes(self) -> int:
        total = 0
        for process in self._family():
            with suppress(psutil.Error):
                total += process.memory_info().rss
        return total - self._warm_bytes


def _serve(pipe: Connection, shared: Any, warm_up: Job) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the server, which ends its workers.
    threading.Thread(target=_keep_in_touch, args=(shared,), daemon=True).start()
    resolve_name(warm_up.task)(*warm_up.arguments)
    with suppress(EOFError, OSError):
        pipe.send("warm")
        while True:
            job = pipe.recv()
            shared[_JOBS_BEGUN] += 1
            pipe.send(_outcome(job))


def _keep_in_touch(shared: Any) -> None:
    """Publish the time spent compiling, and end with the server even if that was killed outright."""
    server = multiprocessing.parent_process()
    assert server is not None
    while not wait([server.sentinel], _WATCH_SECONDS):
        lost = time.monotonic() - clock.now()
        shared[_IS_COMPILING] = lost - shared[_SECONDS_COMPILING] > _WATCH_SECONDS / 2
        shared[_SECONDS_COMPILING] = lost
    os._exit(0)


def _outcome(job: Job) -> tuple[Any, RiataError | None]:
    """The job's value, or its error as one of the plain classes, which the server can always unpickle."""
    try:
        with clock.paused():
            task = resolve_name(job.task)
        return task(*job.arguments), None
    except InputError as error:
        return None, InputError(error.message, error.source, error.line, error.column, error.line_text)
    except UnavailableError as error:
        return None, UnavailableError(str(error))
    except LimitReached as error:
        return None, LimitReached(str(error))
    except MemoryError:
        return None, LimitReached("the machine's memory ran out")
    except Exception as error:
        _log.exception("%s failed", job.task)
        return None, InternalError(f"a fault in Riata ({type(error).__name__}); the server's log has more")
