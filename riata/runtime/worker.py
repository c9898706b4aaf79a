"""A worker process from the inside: it runs one job after another, and ends when its parent does.

Requests come on standard input and replies go to standard output, both pickled.
`supervisor` is the other end.
"""

from __future__ import annotations

import logging
import os
import pickle
import queue
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextvars import ContextVar, copy_context
from typing import IO, Any, NamedTuple

from riata.errors import InputError, InternalError, LimitReached, UnavailableError
from riata.runtime.deadline import Deadline, WorkClock, clock
from riata.runtime.loading import resolve

BEGUN, LOADING, PROGRESS, PART, RESULT, ERROR, OUT_OF_MEMORY = range(7)
"""The kinds of reply. The last three end a job."""
CANCEL = b""
"""In place of a pickled job: the present one is to stop."""

_STACK_BYTES = 2**28
"""OxiDD recurses once for each level of a BDD, and overflows the usual 8 MiB at about 100,000."""
_POLL_SECONDS = 0.05
_REPORT_SECONDS = 0.2
_PR_SET_PDEATHSIG = 1
_log = logging.getLogger("riata")
Send = Callable[[int, Any], None]
_send: ContextVar[Send] = ContextVar("send", default=lambda *_: None)


class Job(NamedTuple):
    """A call of the function that `task` names, as `module:function`."""

    task: str
    arguments: tuple[Any, ...]
    needs: tuple[str, ...] = ()
    """Other functions to import before the job's time starts."""


def send_ahead(part: Any) -> None:
    """Give the supervisor a part of the job's value now, so that it has it however the job ends."""
    _send.get()(PART, part)


def serve() -> None:
    _end_with_parent()
    _send.set(send := _sender(os.fdopen(os.dup(1), "wb")))
    os.dup2(2, 1)  # what a solver prints must not reach the replies
    requests: queue.SimpleQueue[tuple[bytes, threading.Event]] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(sys.stdin.buffer, requests), daemon=True).start()
    threading.Thread(target=_publish_loading, args=(clock.own(), send), daemon=True).start()
    usual = threading.stack_size(_STACK_BYTES)
    runner = threading.Thread(target=copy_context().run, args=(_run_jobs, requests, send), daemon=True)
    runner.start()
    threading.stack_size(usual)
    runner.join()
    sys.exit(1)


def _run_jobs(requests: queue.SimpleQueue[tuple[bytes, threading.Event]], send: Send) -> None:
    """A job's deadline `in_force` ends when the supervisor cancels the job, and passes progress on."""
    reported = 0.0

    def report(activity: str) -> None:
        nonlocal reported
        if time.monotonic() - reported > _REPORT_SECONDS:
            reported = time.monotonic()
            send(PROGRESS, activity)

    while True:
        pickled, cancel = requests.get()
        with Deadline(None, report, cancel).enforced():
            send(*_outcome(pickled, send))


def _end_with_parent() -> None:
    """A worker that is suspended, or in a call that holds the GIL, cannot see that its input has closed."""
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def _sender(replies: IO[bytes]) -> Send:
    lock = threading.Lock()

    def send(kind: int, content: Any) -> None:
        pickled = pickle.dumps((kind, content))
        try:
            with lock:
                replies.write(pickled)
                replies.flush()
        except OSError:
            os._exit(0)

    return send


def _listen(stream: IO[bytes], requests: queue.SimpleQueue[tuple[bytes, threading.Event]]) -> None:
    cancel = threading.Event()
    try:
        while True:
            if (request := pickle.load(stream)) == CANCEL:
                cancel.set()
            else:
                requests.put((request, cancel := threading.Event()))
    finally:
        os._exit(0)


def _publish_loading(jobs_clock: WorkClock, send: Send) -> None:
    """Polling spares short pauses a message. The end is sent at once, as the job may then hold the GIL."""
    published, lock = False, threading.Lock()

    def publish() -> None:
        nonlocal published
        with lock:
            if jobs_clock.is_paused != published:
                published = not published
                send(LOADING, published)

    jobs_clock.on_resume = publish
    while True:
        time.sleep(_POLL_SECONDS)
        publish()


def _outcome(pickled: bytes, send: Send) -> tuple[int, Any]:
    """The job's value, or its error as one of the plain classes, which the parent can always unpickle."""
    try:
        job: Job = pickle.loads(pickled)
        task, *_ = map(resolve, (job.task, *job.needs))
        send(BEGUN, None)
        return RESULT, task(*job.arguments)
    except InputError as error:
        return ERROR, InputError(
            error.message, error.source, error.line, error.column, error.line_text, error.option
        )
    except UnavailableError as error:
        return ERROR, UnavailableError(str(error))
    except LimitReached as error:
        return ERROR, LimitReached(str(error))
    except InternalError as error:
        return ERROR, error
    except MemoryError:
        return OUT_OF_MEMORY, None
    except Exception as error:
        _log.exception("a job of a worker process failed")
        place = traceback.extract_tb(error.__traceback__)[-1]
        return ERROR, InternalError(f"{type(error).__name__} in {place.name}, line {place.lineno}")
