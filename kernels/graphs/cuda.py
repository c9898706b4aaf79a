"""A GPU as a `Machine`. Arrays stay on the device, and the host reads back only a few counters.

A step becomes a grid-stride kernel. A traversal becomes two kernels, which read the bounds of the level
from device memory, so the host can queue several levels before it looks: one expands a wide level on the
whole grid, and one, a single block, closes it and runs on through narrow levels with a barrier between
them. Nothing relies on an order among blocks, or on the lanes of a warp keeping in step.
"""

from __future__ import annotations

import functools
from typing import Any

import numba
import numpy as np

from riata.kernels.compilation import Array, inlined
from riata.kernels.gpu import SIMULATED, Kernel, cuda, cuda_kernel, device_array, synchronize, to_device
from riata.kernels.graphs.frontier import (
    END,
    HEAD,
    LEVEL,
    MOST_ITEMS,
    MOST_LEVELS,
    RUNNING,
    Frontier,
    Traversal,
    close_level,
)
from riata.kernels.graphs.machine import Machine, TooDeep
from riata.kernels.graphs.steps import LOW_HALF, NONE, Int64s, Step, step
from riata.kernels.signatures import annotated_types
from riata.runtime.deadline import Deadline

# The simulator gets small sizes, so that small inputs take every path.
_BLOCK_BITS = 2 if SIMULATED else 9
_NARROW = 6 if SIMULATED else 2048
_LEVELS_PER_LAUNCH = 16 if SIMULATED else 4096
_CHUNK = 4 if SIMULATED else 32
_WIDE_THREADS = 2**19
_LANE_BITS = 5
_HUB_DEGREE = 2 if SIMULATED else 16
_MOST_QUEUED_LEVELS = 16
_HEAD, _WIDTH, _LEVEL, _LAST_WITH_HUB = range(4)


@cuda_kernel("void(int64[::1], int64, int64)")
def _resume(counters: Int64s, items: int, levels: int) -> None:
    counters[RUNNING], counters[MOST_ITEMS], counters[MOST_LEVELS] = 1, items, levels


def _fill(array: Array, value: int) -> None:
    for index in range(cuda.grid(1), len(array), cuda.gridsize(1)):
        array[index] = value


_FILL = {
    np.dtype(name): cuda_kernel(f"void({name}[::1], int64)")(_fill) for name in ("int32", "uint32", "int64")
}


@step
def _sum_chunk(chunk: int, values: Int64s, sums: Int64s) -> None:
    total = 0
    for index in range(chunk * _CHUNK, min((chunk + 1) * _CHUNK, len(values))):
        total += values[index]
    sums[chunk] = total


@step
def _accumulate_chunk(chunk: int, values: Int64s, sums: Int64s) -> None:
    total = sums[chunk - 1] if chunk else 0
    for index in range(chunk * _CHUNK, min((chunk + 1) * _CHUNK, len(values))):
        total += values[index]
        values[index] = total


@functools.cache
def step_kernel(body: Step) -> Kernel:
    def kernel(items: int, arguments: tuple[Any, ...]) -> None:
        for item in range(cuda.grid(1), items, cuda.gridsize(1)):
            body(item, *arguments)

    kernel.__name__ = kernel.__qualname__ = f"{body.__name__}_kernel"
    return Kernel(kernel, numba.void(numba.int64, numba.types.Tuple(annotated_types(body)[1:])))


@inlined
def _post_level(counters: Int64s, posted: Int64s) -> None:
    """One thread reads the counters for its block. The width is `NONE` if the traversal has stopped."""
    head = counters[HEAD]
    posted[_HEAD], posted[_LEVEL] = head, counters[LEVEL]
    posted[_WIDTH] = counters[END] - head if counters[RUNNING] else NONE


@functools.cache
def traversal_kernels(traversal: Traversal) -> tuple[Kernel, Kernel]:
    """Only `close_level` writes the counters that say what to expand, and no expansion runs beside it."""
    expand = traversal.expand

    def wide(lane_bits: int, frontier: Frontier, context: Any) -> None:
        posted = cuda.shared.array(3, np.int64)
        if cuda.threadIdx.x == 0:
            _post_level(frontier.counters, posted)
        cuda.syncthreads()
        head, width, level, lanes = posted[_HEAD], posted[_WIDTH], posted[_LEVEL], 1 << lane_bits
        if width != NONE:
            for task in range(cuda.grid(1), width << lane_bits, cuda.gridsize(1)):
                item = frontier.queue[head + (task >> lane_bits)]
                expand(item, task & (lanes - 1), lanes, level, frontier, context)

    def narrow(typical_lane_bits: int, frontier: Frontier, context: Any) -> None:
        counters, indptr, thread = frontier.counters, context.graph.indptr, cuda.threadIdx.x
        posted = cuda.shared.array(4, np.int64)
        if thread == 0:
            posted[_LAST_WITH_HUB] = -1
            if counters[RUNNING]:
                close_level(frontier)
        for _ in range(_LEVELS_PER_LAUNCH):
            if thread == 0:
                _post_level(counters, posted)
            cuda.syncthreads()
            head, width, level = posted[_HEAD], posted[_WIDTH], posted[_LEVEL]
            if width > _NARROW:
                break
            # Hubs wait for a second pass, in which they get all the lanes that the level leaves.
            lane_bits, hub_degree = typical_lane_bits, _HUB_DEGREE << typical_lane_bits
            for for_hubs in range(2):
                lanes = 1 << lane_bits
                for task in range(thread, width << lane_bits, 1 << _BLOCK_BITS):
                    item = frontier.queue[head + (task >> lane_bits)]
                    vertex = item & LOW_HALF
                    if (indptr[vertex + 1] - indptr[vertex] > hub_degree) == (for_hubs == 1):
                        expand(item, task & (lanes - 1), lanes, level, frontier, context)
                    elif not for_hubs:
                        posted[_LAST_WITH_HUB] = level
                cuda.syncthreads()
                if posted[_LAST_WITH_HUB] != level:
                    break
                while lane_bits < _LANE_BITS or width << lane_bits <= 1 << (_BLOCK_BITS - 1):
                    lane_bits += 1
            if thread == 0:
                close_level(frontier)

    signature = numba.void(numba.int64, *annotated_types(expand)[-2:])
    return Kernel(wide, signature), Kernel(narrow, signature)


class Gpu(Machine):
    device = "cuda"
    worth_sharing = 4 if SIMULATED else 64
    serial_levels = 3 if SIMULATED else 1024

    def __init__(self, deadline: Deadline, most_levels: int = NONE) -> None:
        """`most_levels` is for all traversals together."""
        super().__init__(deadline)
        self._levels_left = most_levels

    def empty(self, size: int | tuple[int, int], dtype: Any) -> Array:
        return device_array(size, dtype)

    def full(self, size: int, value: int, dtype: Any) -> Array:
        array = self.empty(size, dtype)
        _FILL[np.dtype(dtype)].over(size, array, value)
        return array

    def upload(self, array: Array) -> Array:
        return to_device(array)

    def download(self, array: Any) -> Array:
        return array.copy_to_host()

    def run(self, step: Step, items: int, *arguments: Any) -> None:
        self.deadline.check()
        if items:
            step_kernel(step).over(items, items, arguments)
        if items == 1:  # a lone thread is slow, and a queue of such launches would outlast the deadline
            synchronize()

    def accumulate(self, values: Int64s) -> int:
        layers = [values]
        while len(layers[-1]) > 1:
            layers.append(self.empty(-(-len(layers[-1]) // _CHUNK), np.int64))
            self.run(_sum_chunk, len(layers[-1]), *layers[-2:])
        for layer in reversed(range(len(layers) - 1)):
            self.run(_accumulate_chunk, len(layers[layer + 1]), layers[layer], layers[layer + 1])
        return self.read(layers[-1], 0)

    def traverse(
        self, traversal: Traversal, frontier: Frontier, context: Any, items: int = NONE, levels: int = NONE
    ) -> list[int]:
        wide, narrow = traversal_kernels(traversal)
        # Neighbouring threads share a vertex of typical degree, and so read neighbouring edges.
        degree = max(1, len(context.graph.indices) // len(context.graph.indptr))
        lane_bits = min(degree.bit_length() - 1, _LANE_BITS)
        threads = min(len(frontier.queue) << lane_bits, _WIDE_THREADS)
        _resume.launch(1, 1, frontier.counters, items, levels)
        queued = 1
        # A traversal that goes on after a pause has paid for its levels so far.
        paid = max(self.read(frontier.counters, LEVEL), 0) if items != NONE else 0
        while True:
            self.deadline.check()
            for _ in range(queued):
                wide.over(threads, lane_bits, frontier, context)
                narrow.launch(1, 1 << _BLOCK_BITS, lane_bits, frontier, context)
            counters: list[int] = self.download(frontier.counters).tolist()
            self._levels_left -= counters[LEVEL] - paid
            paid = counters[LEVEL]
            if not counters[RUNNING]:
                return counters
            if self._levels_left < 0:
                raise TooDeep
            is_wide = counters[END] - counters[HEAD] > _NARROW
            queued = min(2 * queued, _MOST_QUEUED_LEVELS) if is_wide else 1
