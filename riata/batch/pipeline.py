"""Runs a batch on executors, in bounded memory, and gives its records in the order of the rows.

Chunks of rows are screened on one executor. A row that screening leaves goes to a second executor by
itself, so that a hard problem uses up its time limit while later chunks go on.
"""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from queue import SimpleQueue
from typing import Any, NamedTuple

from riata import api
from riata.batch.job import Job, forget_models
from riata.batch.rows import BadRow, Problem, Record, Row
from riata.batch.screening import screen
from riata.errors import InputError, InternalError, LimitReached
from riata.kernels.batch.deciding import GPU_WORTHY_PROBLEMS
from riata.kernels.devices import choose_device, cpu_threads
from riata.models.kripke import Kripke
from riata.runtime.deadline import Deadline

_FIRST_CHUNK = 16
_CHUNK_LIMITS = {"cpu": (1024, 2**20), "cuda": (4 * GPU_WORTHY_PROBLEMS, 2**25)}
"""Rows and characters in one chunk."""
CHUNKS_AHEAD = {"cpu": 48, "cuda": 3}
_SINGLES_AHEAD = 2048
_one_at_a_time = threading.Lock()


class Demand(NamedTuple):
    """The chunks that keep all workers busy."""

    device: str
    """The one whose size of chunk suits them."""
    running: int
    """How many may be submitted and not yet screened."""
    ahead: int
    """How many may be read and not yet written."""


class Workers(NamedTuple):
    screening: Executor
    single: Executor
    demand: Callable[[bool], Demand]
    """Told whether the batch may use a GPU by now. Ask before each chunk: a cluster grows and shrinks."""
    cancel: threading.Event | None = None


@contextmanager
def local_workers() -> Iterator[Workers]:
    """Threads, since the kernels release the GIL. Leaving the block cancels what still runs."""
    count = cpu_threads()

    def demand(large: bool) -> Demand:
        device = choose_device("auto", large=large)
        return Demand(device, count + 1, max(CHUNKS_AHEAD[device], count + 1 if device == "cpu" else 0))

    workers = Workers(ThreadPoolExecutor(count), ThreadPoolExecutor(max(2, count)), demand, threading.Event())
    try:
        yield workers
    finally:
        assert workers.cancel is not None
        workers.cancel.set()
        for executor in (workers.screening, workers.single):
            executor.shutdown(wait=False, cancel_futures=True)
        forget_models()


def check_singly(line: int, problem: Problem, job: Job, cancel: threading.Event | None) -> Record:
    options = job.options
    try:
        model = job.load(problem.model)
        # Solvers, BDD managers and the CUDA simulator are not made for several threads.
        shares = isinstance(model, Kripke) and options.engine not in ("bdd", "bmc", "smt")
        with nullcontext() if shares and options.device != "cuda" else _one_at_a_time:
            prop = job.property_of(model, problem)
            result = api.check_property(model, prop, options, Deadline(options.timeout, None, cancel))
    except LimitReached as limit:
        (result,) = api.unread(
            [problem.formula] if isinstance(problem.formula, str) else None, options, limit
        )
    except (InputError, InternalError) as error:
        return BadRow(problem.id, line, str(error)).to_dict()
    return {"id": problem.id} | result.to_dict()


@dataclass
class _Chunk:
    lines: list[int]
    entries: list[Any] = field(default_factory=list)
    given: int = 0

    def take_finished(self) -> list[Record]:
        first = self.given
        while self.given < len(self.entries) and isinstance(self.entries[self.given], dict):
            self.given += 1
        return self.entries[first : self.given]


def run(
    rows: Iterable[Row], job: Job, workers: Workers, on_file: Callable[[Path], None] = lambda _: None
) -> Iterator[list[Record]]:
    """Yield runs of finished records. `on_file` hears of a model file before any record that rests on it."""
    source = iter(rows)
    window: deque[_Chunk] = deque()
    events: SimpleQueue[tuple[Future[Any], _Chunk, int | None]] = SimpleQueue()
    screenings = singles = read = 0

    def watch(future: Future[Any], chunk: _Chunk, index: int | None) -> None:
        future.add_done_callback(lambda done: events.put((done, chunk, index)))

    while True:
        while singles < _SINGLES_AHEAD:
            device, running, ahead = workers.demand(
                read >= GPU_WORTHY_PROBLEMS and job.options.device != "cpu"
            )
            if screenings >= running or len(window) >= ahead:
                break
            if not (chunk_rows := _next_chunk(source, read, device)):
                break
            read += len(chunk_rows)
            window.append(_Chunk([line for line, _ in chunk_rows]))
            watch(workers.screening.submit(screen, chunk_rows, job, workers.cancel), window[-1], None)
            screenings += 1
        if not window:
            return
        future, chunk, index = events.get()
        if index is not None:
            chunk.entries[index] = future.result()
            singles -= 1
        else:
            chunk.entries = future.result().entries
            screenings -= 1
            for path in future.result().files:
                on_file(path)
            for place, entry in enumerate(chunk.entries):
                if isinstance(entry, Problem):
                    single = workers.single.submit(
                        check_singly, chunk.lines[place], entry, job, workers.cancel
                    )
                    watch(single, chunk, place)
                    singles += 1
        while window and (finished := window[0].take_finished()):
            yield finished
            if window[0].given == len(window[0].lines):
                window.popleft()


def _next_chunk(source: Iterator[Row], read: int, device: str) -> list[Row]:
    """Chunks start small, for an early first result, and grow to what the device likes."""
    most_rows, room = _CHUNK_LIMITS[device]
    most_rows = min(most_rows, read + _FIRST_CHUNK)
    chunk = []
    for row in source:
        chunk.append(row)
        room -= len(row[1]) if isinstance(row[1], str) else _characters(row[1])
        if len(chunk) == most_rows or room < 0:
            break
    return chunk


def _characters(problem: Problem | BadRow) -> int:
    parts = (problem.model, problem.formula) if isinstance(problem, Problem) else ()
    return sum(len(part) for part in parts if isinstance(part, str | bytes))
