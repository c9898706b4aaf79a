"""Deadlines that belong to one check, and cores that its workers share."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context

import psutil
import pytest

import riata
from riata.deadline import Deadline, clock
from riata.kernels.devices import cpu_threads
from riata.runtime import cores
from riata.runtime.pool import run_job
from riata.runtime.supervisor import Worker
from riata.runtime.worker import Job


def test_another_thread_that_compiles_extends_no_deadline():
    paused, done = threading.Event(), threading.Event()

    def compile_for_long():
        with clock.paused():
            paused.set()
            done.wait(60)

    with ThreadPoolExecutor(1) as other:
        other.submit(compile_for_long)
        paused.wait()
        deadline = Deadline(0.01)
        time.sleep(0.02)
        expired = deadline.expired
        done.set()
    assert expired


def test_a_helper_that_compiles_extends_its_own():
    def compile_briefly(*_):
        with clock.paused():
            time.sleep(0.6)

    deadline = Deadline(0.5)
    deadline.supervise(compile_briefly)
    with cores.HelperThreads(1) as helpers:
        helpers.submit(compile_briefly).result()
    assert not deadline.expired


def test_claims_take_turns_by_their_weight(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(cores.time, "monotonic", lambda: now[0])
    shared = cores.Cores(1)
    heavy, token = shared.claim(), cores.weight.set(0.25)
    light, turns = shared.claim(), []
    cores.weight.reset(token)
    for _ in range(1000):
        assert heavy.granted.is_set() != light.granted.is_set()
        turns.append(light.granted.is_set())
        now[0] += 0.05
        shared.rotate()
    assert not turns[0] and 150 < sum(turns) < 250
    shared.release(heavy)
    assert light.granted.is_set()


def test_one_core_runs_one_worker_at_a_time():
    owner, shared, cancel = riata.Options(), cores.Cores(1), threading.Event()

    def spin(kind):
        job = Job("tests.server.jobs:spin_holding_the_gil", ())
        with cores.sharing(shared), pytest.raises(riata.LimitReached):
            run_job(kind, owner, None, lambda _: job, 2**30, Deadline(60, None, cancel))

    before, stopped = set(psutil.Process().children()), set()
    with ThreadPoolExecutor(2) as threads:
        spinning, limit = [threads.submit(spin, kind) for kind in ("one", "other")], Deadline(30)
        while len(stopped) < 2 and not limit.expired:
            workers = set(psutil.Process().children()) - before
            stopped |= {worker for worker in workers if worker.status() == psutil.STATUS_STOPPED}
            time.sleep(0.01)
        cancel.set()
    assert [each.result() for each in spinning] == [None, None]
    assert len(stopped) == 2 and not any(worker.is_running() for worker in stopped)


def test_a_cancelled_job_is_killed_while_the_clock_that_it_shares_stands_still():
    """The next job of its kind pauses that clock until the cancelled one has ended."""
    worker, cancel = Worker(), threading.Event()
    job, deadline = Job("tests.server.jobs:spin_holding_the_gil", ()), Deadline(None, None, cancel)
    with ThreadPoolExecutor(1) as thread, clock.paused():
        try:
            loser = thread.submit(copy_context().run, worker.run, job, deadline, 2**30, 0.1)
            cancel.set()
            assert isinstance(loser.exception(30), riata.LimitReached)
        finally:
            worker.kill()


def test_jobs_limit_the_threads_of_kernels():
    with cores.sharing(cores.Cores(1)):
        assert cpu_threads() == 1


def test_a_worker_is_no_fork_and_outlives_the_thread_that_asked_for_it():
    with ThreadPoolExecutor(1) as thread:
        worker = thread.submit(Worker).result()
    try:
        modules = worker.run(Job("builtins:eval", ("list(__import__('sys').modules)",)), Deadline(60), 2**30)
    finally:
        worker.kill()
    assert "riata.runtime.worker" in modules and "pytest" not in modules


@pytest.mark.provokes_fault
def test_a_worker_that_missed_a_job_is_not_used_again():
    worker = Worker()
    with pytest.raises(riata.InternalError, match="ModuleNotFoundError"):
        worker.run(Job("os:getpid", (), ("no_such_module:f",)), Deadline(60), 2**30)
    assert not worker.usable
