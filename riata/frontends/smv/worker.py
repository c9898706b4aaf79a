"""The process in which BDD, SAT and SMT work runs. `remote` starts it and talks to it.

It keeps what it has built for the last model that it was given, and ends when its input is closed.
"""

from __future__ import annotations

import os
import pickle
import queue
import sys
import threading
import time
import traceback
from collections.abc import Callable
from typing import IO, Any, NamedTuple

from riata.errors import InternalError, LimitReached, RiataError
from riata.frontends.smv.session import Session, memory_limit
from riata.runtime.deadline import Deadline
from riata.system.terms import Term
from riata.system.transition_system import System

_REPORT_SECONDS = 0.2


class Request(NamedTuple):
    system: System | None
    """None to go on with the last model."""
    new_terms: list[Term]
    memory_bytes: int
    seconds: float
    task: Callable[..., Any]
    arguments: tuple[Any, ...]


def serve() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a solver prints must not reach the replies
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(sys.stdin.buffer, requests), daemon=True).start()
    reported = 0.0

    def send(kind: str, content: Any = None) -> None:
        try:
            pickle.dump((kind, content), replies)
            replies.flush()
        except OSError:
            os._exit(0)

    def report(activity: str) -> None:
        nonlocal reported
        if time.monotonic() - reported > _REPORT_SECONDS:
            reported = time.monotonic()
            send("progress", activity)

    session = Session(System(), 0)
    while True:
        request: Request = pickle.loads(requests.get())  # this imports the task's module
        send("started")
        if request.system is not None:
            session.machine = None  # it refers back to its session, and would wait for the collector
            session = Session(request.system, request.memory_bytes)
        session.terms += request.new_terms
        session.deadline = Deadline(request.seconds, report)
        send(*_perform(session, request))


def _perform(session: Session, request: Request) -> tuple[str, Any]:
    try:
        return "result", request.task(session, *request.arguments)
    except MemoryError:
        return "fatal", memory_limit(session.memory_bytes)
    except RiataError as error:
        return "error" if isinstance(error, LimitReached) else "fatal", error
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        return "fatal", InternalError(f"{error!r} in {place.name}, line {place.lineno}")


def _listen(stream: IO[bytes], requests: queue.SimpleQueue[bytes]) -> None:
    try:
        while True:
            requests.put(pickle.load(stream))
    finally:
        os._exit(0)


if __name__ == "__main__":
    serve()
