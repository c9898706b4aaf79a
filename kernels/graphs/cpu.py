"""The CPU as a `Machine`: compiled loops that release the GIL, run in slices on a pool of threads.

One compiled loop thus serves small and large work, the deadline is polled between slices, and a small
check starts no thread.
"""

from __future__ import annotations

import functools
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

import numpy as np

from riata.kernels.compilation import Array
from riata.kernels.devices import cpu_threads
from riata.kernels.graphs.frontier import (
    END,
    HEAD,
    MOST_ITEMS,
    MOST_LEVELS,
    RUNNING,
    Frontier,
    Traversal,
    cpu_advance,
)
from riata.kernels.graphs.machine import Machine
from riata.kernels.graphs.steps import NONE, Int64s, Step, cpu_loop
from riata.runtime.cores import all_cores

SMALLEST_SLICE = 2**13
_LARGEST_SLICE = 2**18
_SLICES_PER_THREAD = 4
_BUFFERED_ITEMS = 512


@functools.cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process, because a forked child inherits no threads."""
    return ThreadPoolExecutor(all_cores(), thread_name_prefix="riata")


class Cpu(Machine):
    device = "cpu"
    worth_sharing = 2 * SMALLEST_SLICE

    def empty(self, size: int | tuple[int, int], dtype: Any) -> Array:
        return np.empty(size, dtype)

    def full(self, size: int, value: int, dtype: Any) -> Array:
        # Zeroed pages cost nothing until they are touched.
        return np.full(size, value, dtype) if value else np.zeros(size, dtype)

    def upload(self, array: Array) -> Array:
        return array

    def download(self, array: Array) -> Array:
        return array

    def run(self, step: Step, items: int, *arguments: Any) -> None:
        loop = self.form_of(cpu_loop, step, items)
        self._in_slices(0, items, lambda start, stop: loop(start, stop, arguments))

    def accumulate(self, values: Int64s) -> int:
        return int(values.cumsum(out=values)[-1])

    def traverse(
        self, traversal: Traversal, frontier: Frontier, context: Any, items: int = NONE, levels: int = NONE
    ) -> list[int]:
        loop, counters = self.form_of(cpu_advance, traversal, len(frontier.queue)), frontier.counters

        def advance(start: int, stop: int, narrow: int = 0) -> None:
            loop(start, stop, narrow, frontier._replace(buffer=np.zeros(_BUFFERED_ITEMS, np.int64)), context)

        counters[RUNNING], counters[MOST_ITEMS], counters[MOST_LEVELS] = 1, items, levels
        while counters[RUNNING]:
            self._in_slices(int(counters[HEAD]), int(counters[END]), advance)
            advance(0, 0, 2 * SMALLEST_SLICE)
        return list(counters.tolist())

    def form_of(self, make_loop: Callable[[Any], Any], body: Any, items: int) -> Callable[..., None]:
        loop: Callable[..., None] = make_loop(body)
        return loop

    def _in_slices(self, start: int, stop: int, work: Callable[[int, int], None]) -> None:
        self.deadline.check()
        if stop - start < 2 * SMALLEST_SLICE:
            if start < stop:
                work(start, stop)
            return
        threads = min(cpu_threads(), (stop - start) // SMALLEST_SLICE)
        size = min(max((stop - start) // (threads * _SLICES_PER_THREAD), SMALLEST_SLICE), _LARGEST_SLICE)
        firsts = list(range(start, stop, size))[::-1]

        def take_slices() -> None:
            while not self.deadline.expired:
                try:
                    first = firsts.pop()
                except IndexError:
                    return
                work(first, min(first + size, stop))

        work(start, start)  # compiles on this thread, where Ctrl-C is heard
        helpers = [_pool(os.getpid()).submit(take_slices) for _ in range(threads - 1)]
        try:
            take_slices()
        finally:
            firsts.clear()
            started = [helper for helper in helpers if not helper.cancel()]
            wait(started)
        for helper in started:
            helper.result()
        self.deadline.check()
