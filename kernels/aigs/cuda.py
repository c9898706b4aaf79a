"""Random runs on a GPU. A thread has a column, and neighbours' words lie side by side."""

from __future__ import annotations

import warnings

import numpy as np

from riata.kernels.aigs import walks
from riata.kernels.aigs.cpu import Hit, run_lengths, shortest_hit
from riata.kernels.aigs.layout import Circuit
from riata.kernels.aigs.walks import AGE, advance, column_words, ticks_within
from riata.kernels.compilation import Array
from riata.kernels.gpu import SIMULATED, cuda, cuda_kernel, device_array, free_bytes, to_device
from riata.kernels.simulation import sampling

_MOST_COLUMNS = 8 if SIMULATED else 2**16
_EFFORT_PER_STRETCH = 2**10 if SIMULATED else 2**18

if SIMULATED:  # it computes with NumPy's scalars, which warn when the generator wraps round
    warnings.filterwarnings(
        "ignore", "overflow encountered", RuntimeWarning, f"{sampling.__name__}|{walks.__name__}"
    )


class CudaColumns:
    """Makes the same runs as `CpuColumns`. Without a `count`, it has as many as suit the GPU's memory."""

    def __init__(self, circuit: Circuit, seed: int, count: int | None = None) -> None:
        words = column_words(circuit)
        self._count = count or max(1, min(_MOST_COLUMNS, free_bytes() // (32 * words)))
        self._circuit = [to_device(part) if isinstance(part, np.ndarray) else part for part in circuit]
        self._seed, self._lengths, self._tick = seed, to_device(run_lengths(circuit)), 0
        self._columns, self._status = (device_array((rows, self._count), np.int64) for rows in (words, -AGE))
        self.stretch = ticks_within(circuit, _EFFORT_PER_STRETCH)
        """Nothing can stop a launch, so it should have no more ticks than these."""

    def advance(self, ticks: int) -> Hit | None:
        first, self._tick = self._tick, self._tick + ticks
        arrays = self._lengths, self._columns, self._status
        _advance_columns.over(self._count, *self._circuit, self._seed, first, self._tick, *arrays)
        return shortest_hit(self._status.copy_to_host())


@cuda_kernel(
    "void(int64, int32[::1], int32[::1], int32[:, ::1], int32[::1], int32[::1], int64,"
    " int64, int64, int64, int64[::1], int64[:, ::1], int64[:, ::1])"
)
def _advance_columns(
    inputs: int,
    following: Array,
    reset: Array,
    gates: Array,
    constraints: Array,
    cone: Array,
    bad: int,
    seed: int,
    first: int,
    end: int,
    lengths: Array,
    columns: Array,
    status: Array,
) -> None:
    circuit = Circuit(inputs, following, reset, gates, constraints, cone, bad)
    for number in range(cuda.grid(1), columns.shape[1], cuda.gridsize(1)):
        column = columns[:, number]
        if first == 0:
            for word in range(len(column)):
                column[word] = 0
        advance(circuit, column, seed, number, lengths[number % len(lengths)], end)
        for word in range(AGE, 0):
            status[word, number] = column[word]
