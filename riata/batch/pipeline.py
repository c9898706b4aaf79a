"""Runs a batch on executors, in bounded memory, and gives its records in the order of the rows.

Chunks of rows are screened on one executor. A row that screening leaves goes to a second executor by
itself, so that a hard problem uses up its time limit while later chunks go on.
"""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from queue import SimpleQueue
from statistics import median
from typing import Any, NamedTuple

import numpy as np

from riata.batch.blocks import BlockReader
from riata.batch.job import Job, forget_models
from riata.batch.rows import Lines, Problem, Record, Row
from riata.batch.stages import check_singly, screen_chunk
from riata.kernels.batch.deciding import GPU_WORTHY_PROBLEMS
from riata.kernels.devices import choose_device, cpu_threads, repays_gpu

FIRST_CHUNK = 16
_PACE_CHUNKS = 9
_CHUNK_LIMITS = {"cpu": (2048, 2**22), "cuda": (2 * GPU_WORTHY_PROBLEMS, 2**25)}
"""Rows and characters in one chunk."""
CHUNKS_AHEAD = {"cpu": 24, "cuda": 3}
_MOST_GPU_CHUNKS = 16
"""Each takes up to some 300 MB while it is screened."""
_SINGLES_AHEAD = 2048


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
    repays_gpu: Callable[[float], bool] = lambda _: True
    """Told how many seconds one core would still spend in the engine."""


@contextmanager
def local_workers() -> Iterator[Workers]:
    """Threads, since the kernels release the GIL. Leaving the block cancels what still runs."""
    count = cpu_threads()
    # glibc keeps freed memory up to twice the largest block that it has freed, if that is under 32 MiB. With
    # less, each chunk's arrays would be fresh pages, whose faults take a twentieth of a batch's time.
    np.empty(31 * 2**20, np.uint8)

    def demand(large: bool) -> Demand:
        if choose_device("auto", large=large) == "cpu":
            return Demand("cpu", count + 1, max(CHUNKS_AHEAD["cpu"], count + 1))
        # While one chunk is on the GPU, the other cores parse, replay and write theirs.
        chunks = min(max(CHUNKS_AHEAD["cuda"], count + 1), _MOST_GPU_CHUNKS)
        return Demand("cuda", chunks, chunks)

    workers = Workers(
        ThreadPoolExecutor(count),
        ThreadPoolExecutor(max(2, count)),
        demand,
        threading.Event(),
        lambda seconds: repays_gpu(seconds / count, package="batch"),
    )
    try:
        yield workers
    finally:
        assert workers.cancel is not None
        workers.cancel.set()
        for executor in (workers.screening, workers.single):
            executor.shutdown(wait=False, cancel_futures=True)
        forget_models()


@dataclass
class _Chunk:
    rows: int
    entries: list[Any] = field(default_factory=list)
    given: int = 0

    def take_finished(self) -> list[Record | Lines]:
        finished: list[Record | Lines] = []
        while self.given < len(self.entries) and not isinstance(entry := self.entries[self.given], Problem):
            finished += entry if type(entry) is list else [entry]
            self.given += 1
        return finished


class RowReader:
    """Rows from Python, taken as those of a file are."""

    def __init__(self, rows: Iterable[Row]) -> None:
        self._rows = iter(rows)

    def take(self, most_rows: int, most_characters: int) -> list[Row]:
        chunk = []
        for row in self._rows:
            chunk.append(row)
            parts: Any = (row[1].model, row[1].formula) if isinstance(row[1], Problem) else (row[1],)
            most_characters -= sum(len(part) for part in parts if type(part) in (str, bytes))
            if len(chunk) == most_rows or most_characters < 0:
                break
        return chunk

    def rows_left(self) -> None:
        return None


def run(
    source: BlockReader | RowReader,
    job: Job,
    workers: Workers,
    on_file: Callable[[Path], None] = lambda _: None,
) -> Iterator[list[Any]]:
    """Yield runs of finished records, and of `Lines` if the source is a file. A run has whole rows.

    `on_file` hears of a model file before any record that rests on it.
    """
    window: deque[_Chunk] = deque()
    events: SimpleQueue[tuple[Future[Any], _Chunk, int | None]] = SimpleQueue()
    screenings = singles = read = 0
    pace: deque[float] = deque(maxlen=_PACE_CHUNKS)
    is_large = False

    def watch(future: Future[Any], chunk: _Chunk, index: int | None) -> None:
        future.add_done_callback(lambda done: events.put((done, chunk, index)))

    while True:
        while singles < _SINGLES_AHEAD:
            if not is_large and read >= GPU_WORTHY_PROBLEMS and job.options.device != "cpu":
                # A stream of unknown length is taken to be half over. The median ignores loading the kernels.
                left = read if (estimate := source.rows_left()) is None else estimate
                is_large = job.options.device == "cuda" or workers.repays_gpu(left * median(pace or [0.0]))
            device, running, ahead = workers.demand(is_large)
            if screenings >= running or len(window) >= ahead:
                break
            # Chunks start small, for an early first result, and grow to what the device likes.
            most_rows, most_characters = _CHUNK_LIMITS[device]
            if not (rows := source.take(min(most_rows, read + FIRST_CHUNK), most_characters)):
                break
            read += len(rows)
            window.append(_Chunk(len(rows)))
            watch(workers.screening.submit(screen_chunk, rows, job, workers.cancel), window[-1], None)
            screenings += 1
        if not window:
            return
        future, chunk, index = events.get()
        if index is not None:
            chunk.entries[index] = future.result()
            singles -= 1
        else:
            screening = future.result()
            chunk.entries = screening.entries
            pace.append(screening.engine_seconds / chunk.rows)
            screenings -= 1
            for path in screening.files:
                on_file(path)
            for place, entry in enumerate(chunk.entries):
                if isinstance(entry, Problem):
                    single = workers.single.submit(
                        check_singly, screening.lines[place], entry, job, workers.cancel
                    )
                    watch(single, chunk, place)
                    singles += 1
        while window and (finished := window[0].take_finished()):
            yield finished
            if window[0].given == len(window[0].entries):
                window.popleft()
