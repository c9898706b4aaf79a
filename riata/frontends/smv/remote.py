"""Runs symbolic work in another process, so that it can always be stopped.

One call into a BDD library or a solver can run for hours and cannot be interrupted. A worker gets the
chance to stop by itself, which keeps its BDDs for the next property, and is otherwise killed: at the
time limit, at the memory limit, and on Ctrl-C. Idle workers are reused.
"""

from __future__ import annotations

import atexit
import contextlib
import os
import pickle
import queue
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, TypeVar

import psutil

from riata.errors import LimitReached
from riata.frontends.smv.session import Session, memory_limit
from riata.frontends.smv.worker import Request
from riata.runtime.deadline import Deadline, clock
from riata.system.terms import Terms
from riata.system.transition_system import System

P = ParamSpec("P")
T = TypeVar("T")
_WATCH_SECONDS = 0.05
_GRACE_SECONDS = 0.2
_MOST_IDLE = 4
_IDLE_BYTES = 2**28
_UNFINISHED = ("started", "progress")


class _Worker:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "riata.frontends.smv.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,
        )
        self.replies: queue.SimpleQueue[tuple[str, Any]] = queue.SimpleQueue()
        self.owner: object = None
        self.memory_bytes = self.terms_sent = self.base_bytes = 0
        self.has_answered = False
        threading.Thread(target=self._listen, daemon=True).start()

    def send(self, request: Request) -> None:
        assert self.process.stdin is not None
        self.has_answered = False
        with contextlib.suppress(OSError):  # the listener reports a worker that has ended
            pickle.dump(pickle.dumps(request), self.process.stdin)
            self.process.stdin.flush()

    def resident_bytes(self) -> int:
        try:
            return int(psutil.Process(self.process.pid).memory_info().rss)
        except psutil.Error:
            return 0

    def is_over_memory(self) -> bool:
        return self.resident_bytes() - self.base_bytes > self.memory_bytes

    def kill(self) -> None:
        assert self.process.stdin is not None
        self.process.kill()
        self.process.wait()
        with contextlib.suppress(OSError):
            self.process.stdin.close()

    def _listen(self) -> None:
        assert self.process.stdout is not None
        with self.process.stdout, contextlib.suppress(EOFError, pickle.UnpicklingError):
            while True:
                reply = pickle.load(self.process.stdout)
                self.has_answered = reply[0] not in _UNFINISHED
                self.replies.put(reply)
        self.has_answered = True
        cause = "the solver's process ended early, most likely for lack of memory"
        self.replies.put(("fatal", LimitReached(cause)))


_idle: list[_Worker] = []


def _claim(wanted: Callable[[_Worker], bool]) -> _Worker | None:
    """`list.remove` is atomic, and a lock could deadlock in a finaliser."""
    for worker in filter(wanted, _idle[::-1]):
        with contextlib.suppress(ValueError):
            _idle.remove(worker)
            if worker.process.poll() is None:
                return worker
    return None


def _retire(wanted: Callable[[_Worker], bool] = lambda _: True) -> None:
    while worker := _claim(wanted):
        worker.kill()


atexit.register(_retire)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)


class Remote:
    """A model's side of the conversation. The caller makes one call at a time."""

    def __init__(self, terms: Terms, system: System) -> None:
        self.terms, self.system = terms, system
        self.meanwhile: Callable[[Callable[[], bool]], None] | None = None
        """Called often during a call, with a test of whether the worker needs attention.

        The worker goes on in the meantime. An exception ends it, and the call.
        """
        self._token = token = object()
        weakref.finalize(self, _retire, lambda worker: worker.owner is token and _is_large(worker))

    def call(
        self,
        memory_bytes: int,
        deadline: Deadline,
        task: Callable[Concatenate[Session, P], T],
        /,
        *arguments: P.args,
        **_: P.kwargs,
    ) -> T:
        """The result of `task(session, *arguments)`, where `task` is a module's function."""
        deadline.check()
        worker = self._worker(memory_bytes)
        try:
            kind, content = self._converse(worker, memory_bytes, deadline, task, arguments)
        except BaseException:
            worker.kill()
            raise
        if kind == "fatal" or len(_idle) >= _MOST_IDLE:
            worker.kill()
        else:
            _idle.append(worker)
        if kind == "result":
            return content
        deadline.check()
        raise content

    def _worker(self, memory_bytes: int) -> _Worker:
        if worker := _claim(
            lambda worker: worker.owner is self._token and worker.memory_bytes == memory_bytes
        ):
            return worker
        _retire(lambda worker: worker.owner is self._token and _is_large(worker))
        with clock.paused():
            worker = _claim(lambda worker: not _is_large(worker)) or _Worker()
        worker.owner, worker.memory_bytes, worker.terms_sent = self._token, memory_bytes, 0
        return worker

    def _converse(
        self, worker: _Worker, memory_bytes: int, deadline: Deadline, task: Any, arguments: tuple[Any, ...]
    ) -> tuple[str, Any]:
        system, new_terms = None if worker.terms_sent else self.system, self.terms[worker.terms_sent :]
        worker.terms_sent = len(self.terms)
        with clock.paused():  # starting a worker and importing a solver is loading code
            worker.send(Request(system, new_terms, memory_bytes, deadline.remaining, task, arguments))
            kind, content = worker.replies.get()
        worker.base_bytes = worker.base_bytes or worker.resident_bytes()
        grace: Deadline | None = None
        while kind in _UNFINISHED:
            if kind == "progress":
                deadline.report(content)
            if deadline.expired and (grace := grace or Deadline(_GRACE_SECONDS)).expired:
                deadline.check()
            if self.meanwhile and not worker.has_answered:
                self.meanwhile(lambda: worker.has_answered or worker.is_over_memory())
            try:
                kind, content = worker.replies.get(timeout=_WATCH_SECONDS)
            except queue.Empty:
                kind = "started"
                if worker.is_over_memory():
                    raise memory_limit(memory_bytes) from None
        return kind, content


def _is_large(worker: _Worker) -> bool:
    return worker.resident_bytes() > _IDLE_BYTES
