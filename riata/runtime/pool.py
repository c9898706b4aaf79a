"""Workers for the solvers: started on demand, and kept for the next job of the same kind.

A worker remembers what it has built for its last owner, such as a model's BDDs, so that owner gets it
again if it can.
"""

from __future__ import annotations

import os
import threading
import time
import weakref
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from riata.errors import RiataError
from riata.runtime.cores import all_cores, shared_cores
from riata.runtime.deadline import Deadline, clock
from riata.runtime.supervisor import WATCH_SECONDS, Worker
from riata.runtime.worker import Job

_LEAST_GRACE_SECONDS, _MOST_GRACE_SECONDS = 0.2, 1.0
_GRACE_SHARE = 0.1
"""Of the time that a worker has spent for its owner, all of which a kill would lose."""
_LEAST_KEPT = 6
"""Idle workers. A schedule has about so many engines, and the next property needs them all again."""
_LARGE_BYTES = 2**28
"""A worker that has grown by more serves no other owner, as that would count against the next."""


@dataclass(eq=False)
class Lease:
    """A worker, and what it was last used for."""

    worker: Worker
    kind: str
    owner: Callable[[], object] = lambda: None
    memory_bytes: int = 0
    notes: dict[Hashable, Any] = field(default_factory=dict)
    """The owner's record of what the worker holds."""
    seconds: float = 0.0
    deadline: Deadline | None = None
    """Of the present job; None while the worker is idle."""

    @property
    def is_large(self) -> bool:
        return self.worker.grown_bytes() > _LARGE_BYTES


_leases: list[Lease] = []
_changed = threading.Condition()
_owners: weakref.WeakSet[Any] = weakref.WeakSet()


def run_job(
    kind: str,
    owner: object,
    topic: Hashable,
    job_for: Callable[[dict[Hashable, Any]], Job],
    memory_bytes: int,
    deadline: Deadline,
) -> Any:
    """Run `job_for(notes)` on one of the shared cores, best on a worker whose notes have the `topic`."""
    cores = shared_cores()
    claim = cores.claim()

    def watch(worker: Worker | None = None) -> None:
        if worker:  # only once it has the job, as sending to a suspended worker could block
            cores.attach(claim, worker.set_running)
        if deadline.expired:
            cores.release(claim)  # a suspended job could not stop by itself
        cores.rotate()

    try:
        while not claim.granted.wait(WATCH_SECONDS):
            watch()
        lease = _take(kind, owner, topic, memory_bytes, deadline)
        grace = min(max(_LEAST_GRACE_SECONDS, _GRACE_SHARE * lease.seconds), _MOST_GRACE_SECONDS)
        started = time.monotonic()
        try:
            job = job_for(lease.notes)
            lease.notes[topic] = True
            return lease.worker.run(job, deadline, memory_bytes, grace, partial(watch, lease.worker))
        finally:
            cores.release(claim)
            lease.seconds += time.monotonic() - started
            _give_back(lease)
    finally:
        cores.release(claim)


def start_ahead(kind: str, *needs: str) -> None:
    """Have a worker start and import these functions, while the caller is busy with its own imports."""

    def start() -> None:
        with suppress(RiataError):  # the first real job will say what is wrong
            run_job(kind, start, None, lambda _: Job("builtins:int", (), needs), 2**30, Deadline())

    threading.Thread(target=start, daemon=True).start()


def _take(kind: str, owner: object, topic: Hashable, memory_bytes: int, deadline: Deadline) -> Lease:
    def is_own(lease: Lease) -> bool:
        return lease.owner() is owner and lease.memory_bytes == memory_bytes

    with clock.paused(), _changed:
        while True:
            deadline.check()
            _leases[:] = [lease for lease in _leases if lease.worker.usable]
            alike = [lease for lease in reversed(_leases) if lease.kind == kind]
            idle = [lease for lease in alike if not lease.deadline and (is_own(lease) or not lease.is_large)]
            # A job that was cancelled ends sooner than a new worker starts.
            if idle or not any(lease.deadline and lease.deadline.expired for lease in alike):
                break
            _changed.wait(WATCH_SECONDS)
        if idle:
            lease = max(idle, key=lambda lease: (is_own(lease), topic in lease.notes))
        else:
            _leases.append(lease := Lease(Worker(), kind))
        if not is_own(lease):
            lease.owner, lease.memory_bytes, lease.notes, lease.seconds = (
                weakref.ref(owner),
                memory_bytes,
                {},
                0,
            )
        if owner not in _owners:
            _owners.add(owner)
            weakref.finalize(owner, _end_large_orphans)
        lease.deadline = deadline
        return lease


def _give_back(lease: Lease) -> None:
    with _changed:
        lease.deadline = None
        if lease in _leases:
            _leases.remove(lease)
            _leases.append(lease)
        idle = [other for other in _leases if not other.deadline and other.worker.usable]
        for surplus in idle[: -max(_LEAST_KEPT, 2 * all_cores())]:
            surplus.worker.kill()
        _changed.notify_all()


def _end_large_orphans() -> None:
    """It takes no lock, which could deadlock in a finaliser. Nobody else may take these workers."""
    for lease in list(_leases):
        if not lease.deadline and lease.owner() is None and lease.is_large:
            lease.worker.kill()


def _forget() -> None:
    global _changed
    _leases.clear()
    _changed = threading.Condition()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget)
