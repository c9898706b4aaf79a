import math
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest

from riata.errors import InputError, InternalError, LimitReached
from riata.runtime.deadline import Deadline
from riata.runtime.supervisor import Worker
from riata.runtime.worker import Job
from riata.server.app import create_app
from riata.server.pool import Abandoned, Overloaded, Pool
from riata.server.settings import Settings
from riata.system.limits import BDD_LEVELS

PID = Job("os:getpid", ())
MEMORY = 100 * 2**20


def job(name, *arguments):
    return Job(f"tests.server.jobs:{name}", arguments)


@pytest.fixture(scope="module")
def pool():
    with closing(Pool(1, 32, MEMORY, PID)) as started:
        yield started


@pytest.mark.parametrize(
    ("name", "seconds", "reason"),
    [
        ("spin_holding_the_gil", 0.3, "time limit"),
        ("compile_then_spin", 0.3, "time limit"),
        ("hoard", 60, "memory limit"),
        ("crash", 60, r"died: it ended with signal 11 \(Segm"),
    ],
)
def test_a_runaway_costs_its_worker_and_not_the_query_behind_it(pool, name, seconds, reason):
    before = pool.run(PID, 60)
    with pytest.raises(LimitReached, match=reason):
        pool.run(job(name), seconds)
    assert pool.run(PID, 60) != before
    assert not psutil.pid_exists(before)


def test_what_a_job_sends_ahead_outlives_its_worker(pool):
    kept = []
    with pytest.raises(LimitReached, match="died: it was killed"):
        pool.run(job("send_then_die", "holds"), 60, keep=kept.append)
    assert kept == ["holds"]


def test_a_worker_killed_while_idle_costs_no_query(pool):
    before = pool.run(PID, 60)
    os.kill(before, signal.SIGKILL)
    assert pool.run(PID, 60) != before


def test_compiling_is_reported_and_does_not_count_against_the_limit(pool, eventually):
    with ThreadPoolExecutor(1) as client:
        answer = client.submit(pool.run, job("compile_for", 1.5), 0.7)
        eventually(lambda: pool.health()["compiling"] == 1)
    assert answer.result() == "compiled"


def test_the_clock_stands_still_without_a_break_while_a_worker_compiles(tmp_path):
    worker, deadline, elapsed = Worker(), Deadline(), []

    def watch():
        if worker.is_loading:
            elapsed.append(deadline.elapsed)
        if len(elapsed) == 4:
            (tmp_path / "done").touch()

    worker.run(job("compile_until", tmp_path / "done"), deadline, math.inf, watch=watch)
    worker.kill()
    assert len(set(elapsed[1:4])) == 1  # The first watch may have begun before the news came.
    assert deadline.elapsed > elapsed[3]


@pytest.mark.provokes_fault
def test_errors_keep_their_position_and_their_worker(pool):
    before = pool.run(PID, 60)
    with pytest.raises(InputError) as refused:
        pool.run(job("refuse"), 60)
    assert (refused.value.line, refused.value.column, refused.value.source) == (2, 2, "model")
    with pytest.raises(InternalError, match="ValueError"):
        pool.run(Job("math:sqrt", (-1,)), 60)
    assert pool.run(PID, 60) == before


def test_work_that_nobody_waits_for_is_ended(pool):
    pool.run(PID, 60)
    with pytest.raises(Abandoned):
        pool.run(job("spin_holding_the_gil"), 60, abandoned=lambda: True)


def test_queries_wait_while_warming_and_a_full_queue_answers_503(tmp_path, eventually):
    with closing(Pool(1, 32, MEMORY, job("wait_for", tmp_path / "warm"))) as pool:

        def query(number):
            with pool.admission():
                return pool.run(Job("operator:neg", (number,)), 5)

        client = create_app(Settings(), pool).test_client()
        with ThreadPoolExecutor(33) as clients:
            try:
                answers = clients.map(query, range(33))
                eventually(lambda: pool.health()["queued"] == 33)
                refused = client.post("/api/check", json={"model": "0", "formula": "p"})
                health, page = client.get("/health"), client.get("/")
            finally:
                (tmp_path / "warm").touch()
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "2")
        assert "queue is full" in refused.json["error"]
        assert (health.status_code, health.json["status"], page.status_code) == (200, "warming", 200)
        assert list(answers) == [-number for number in range(33)]
        assert pool.health()["status"] == "ok"


def test_closing_ends_a_busy_worker_and_tells_its_client(eventually):
    with ThreadPoolExecutor(1) as client, closing(Pool(1, 1, MEMORY, PID)) as pool:
        worker = pool.run(PID, 60)
        answer = client.submit(pool.run, job("spin_holding_the_gil"), 600)
        eventually(lambda: pool.health()["busy"])
    with pytest.raises(Overloaded, match="stopping"):
        answer.result()
    assert not psutil.pid_exists(worker)


def test_workers_that_cannot_start_are_reported():
    with closing(Pool(3, 1, MEMORY, job("die"))) as pool:
        with pytest.raises(Overloaded, match="no worker can start"):
            pool.run(PID, 60)
        assert create_app(Settings(), pool).test_client().get("/health").status_code == 503


def test_a_worker_has_the_stack_for_the_deepest_bdd():
    worker = Worker()
    try:
        assert worker.run(job("deep_bdd", BDD_LEVELS), Deadline(), math.inf)
    finally:
        worker.kill()
