"""Choosing the `Machine` for a piece of work, and going back to the CPU when a GPU turns out not to suit it.

`auto` sets the time that the CPU's cores would take against what a GPU costs: its start, and a wait for
every level of a traversal, however narrow.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

from riata.errors import GpuMemoryError, InputError
from riata.kernels.devices import choose_device, cpu_threads, gpu_overhead, might_repay_gpu, repays_gpu
from riata.kernels.graphs.cpu import Cpu
from riata.kernels.graphs.frontier import END, FOUND, HEAD, LEVEL, TAIL, Frontier, Traversal
from riata.kernels.graphs.interpreter import MOST_EDGES, Interpreter
from riata.kernels.graphs.machine import Machine, TooDeep
from riata.kernels.graphs.steps import NONE
from riata.options import CHOICES
from riata.runtime.deadline import Deadline, clock

T = TypeVar("T")

EDGE_SECONDS = 1e-8
"""What one pass over an edge takes one core, at the least."""
LEVEL_SECONDS = 2e-5
"""What a GPU is assumed to spend on a level of a traversal, besides its edges."""
_PASSES_PER_PRODUCT_EDGE = 2
_EXPECTED_GROWTH = 3
_PACKAGE = "graphs"


class Forecast(NamedTuple):
    """Of work whose size is known beforehand."""

    edges: int
    passes: float = 1
    levels: Callable[[], float] = lambda: 0
    """In all its traversals. It is asked only if the size alone would repay a GPU."""
    most_threads: int = NONE

    @property
    def cpu_seconds(self) -> float:
        return self.edges * self.passes * EDGE_SECONDS / min(cpu_threads(), self.most_threads)


def select_machine(device: str, edges: int, deadline: Deadline) -> Machine:
    """By size alone, for one pass over the edges, and with no way back."""
    if device not in CHOICES["device"]:
        raise InputError(f"device {device!r} is not one of {', '.join(CHOICES['device'])}")
    large = device == "auto" and repays_gpu(Forecast(edges).cpu_seconds, package=_PACKAGE)
    if choose_device(device, large=large) == "cuda":
        return _gpu(deadline, NONE)
    return Interpreter(deadline) if 0 < edges <= MOST_EDGES else Cpu(deadline)


def on_best_machine(work: Callable[[Machine], T], device: str, forecast: Forecast, deadline: Deadline) -> T:
    """`work(machine)`. Under `auto` the CPU does it afresh if a GPU fills up, or meets too many levels."""
    if device != "auto":
        return work(select_machine(device, forecast.edges, deadline))
    seconds = forecast.cpu_seconds
    if might_repay_gpu(seconds, 0, _PACKAGE) and repays_gpu(
        seconds, forecast.levels() * LEVEL_SECONDS, _PACKAGE
    ):
        with suppress(GpuMemoryError, TooDeep):
            return work(_gpu(deadline, int(seconds / 2 / LEVEL_SECONDS)))
    return work(select_machine("cpu", forecast.edges, deadline))


def exploring_on_best_machine(
    work: Callable[[Machine], T], device: str, least_edges: int, most_edges: int, deadline: Deadline
) -> T:
    """As `on_best_machine`, for a search that may end at any moment, and that pauses as it grows.

    Under `auto` it starts on the CPU. A GPU takes over only when the CPU has spent as long as the GPU's start
    will take, so an early answer never waits for CUDA.
    """
    if device != "auto" or most_edges <= MOST_EDGES:
        return work(select_machine(device, most_edges, deadline))
    try:
        return work(_CpuUntilOutgrown(deadline, least_edges, most_edges))
    except _Outgrown as outgrown:
        (seconds,) = outgrown.args
    with suppress(GpuMemoryError, TooDeep):
        return work(_gpu(deadline, int(seconds / 2 / LEVEL_SECONDS)))
    return work(Cpu(deadline))


class _Outgrown(Exception):
    """Holds the seconds that the CPU is expected to take in all."""


class _CpuUntilOutgrown(Cpu):
    def __init__(self, deadline: Deadline, least_edges: int, most_edges: int) -> None:
        super().__init__(deadline)
        self._least_edges, self._most_edges = least_edges, most_edges

    def traverse(
        self, traversal: Traversal, frontier: Frontier, context: Any, items: int = NONE, levels: int = NONE
    ) -> list[int]:
        counters = super().traverse(traversal, frontier, context, items, levels)
        width = counters[END] - counters[HEAD]
        if width and counters[FOUND] == NONE and items < counters[TAIL] <= len(frontier.queue):
            degree = len(context.graph.indices) / (len(context.graph.indptr) - 1)
            self._consider_gpu(counters[TAIL] * degree, width * degree, counters[LEVEL])
        return counters

    def _consider_gpu(self, done: float, in_level: float, levels: int) -> None:
        """The first two arguments count edges."""
        expected = min(max(self._least_edges, _EXPECTED_GROWTH * done), self._most_edges)
        spent, whole = (
            Forecast(int(edges), _PASSES_PER_PRODUCT_EDGE).cpu_seconds for edges in (done, expected)
        )
        waits = (levels + max(expected - done, 0) / in_level) * LEVEL_SECONDS
        if spent >= gpu_overhead(_PACKAGE) and repays_gpu(whole, spent + waits, _PACKAGE):
            raise _Outgrown(whole)


def _gpu(deadline: Deadline, most_levels: int) -> Machine:
    with clock.paused():
        from riata.kernels.graphs.cuda import Gpu

    return Gpu(deadline, most_levels)
