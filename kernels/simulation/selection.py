"""Choosing the device for each batch of runs. A run is the same on either, so they can take turns.

How soon runs end is not known beforehand. So `auto` starts on the CPU, and times it.
"""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np

from riata.errors import GpuMemoryError
from riata.kernels.compilation import Array
from riata.kernels.devices import repays_gpu
from riata.kernels.simulation.cpu import CpuRunner
from riata.kernels.simulation.sampling import Sampler
from riata.runtime.deadline import Deadline, clock

if TYPE_CHECKING:
    from riata.kernels.simulation.cuda import CudaRunner

LEAST_TIMED_SECONDS = 0.01
"""A shorter batch is mostly overhead."""
STEP_SECONDS = 1e-6
"""What a GPU is assumed to spend on a step of one run, which waits for memory several times."""
_LARGEST_BATCH = 2**22


class Runner:
    """Makes runs of `steps` transitions on the device that was `requested`."""

    def __init__(
        self, sampler: Sampler, letters: Array, steps: int, requested: str, deadline: Deadline
    ) -> None:
        self._sampler, self._letters, self._steps, self._deadline = sampler, letters, steps, deadline
        self._is_automatic = self._may_move = requested == "auto"
        self._runner: CpuRunner | CudaRunner = (
            self._on_gpu() if requested == "cuda" else CpuRunner(sampler, letters)
        )
        self._seconds_per_run, self._most_timed = 0.0, 0

    @property
    def device(self) -> str:
        return "cpu" if isinstance(self._runner, CpuRunner) else "cuda"

    def next_batch(self, runs_left: int) -> int:
        """Settle on a device, and return the most runs that it should be given at once."""
        cpu_seconds = self._seconds_per_run * runs_left
        if self._may_move and repays_gpu(cpu_seconds, self._steps * STEP_SECONDS, "simulation"):
            self._may_move = False
            with suppress(GpuMemoryError):
                self._runner = self._on_gpu()
        runner = self._runner
        return min(_LARGEST_BATCH, max(runner.least_batch, runner.steps_per_batch // (self._steps + 1)))

    def final_rows(self, table: Array, seed: int, runs: Array) -> Array:
        started = clock.now()
        try:
            rows = self._runner.final_rows(table, seed, self._steps, runs)
        except GpuMemoryError:
            if not self._is_automatic:
                raise
            self._runner = CpuRunner(self._sampler, self._letters)
            return self._in_batches(table, seed, runs)
        # The few runs that are made again, once the table has grown, are longer than the average.
        if (seconds := clock.now() - started) >= LEAST_TIMED_SECONDS and len(runs) >= self._most_timed:
            self._most_timed = len(runs)
            self._seconds_per_run = seconds / len(runs)
        return rows

    def _in_batches(self, table: Array, seed: int, runs: Array) -> Array:
        """A batch that was cut for a GPU would keep the CPU past its deadline."""
        size, rows = self.next_batch(0), []
        for first in range(0, len(runs), size):
            self._deadline.check()
            rows.append(self.final_rows(table, seed, runs[first : first + size]))
        return np.concatenate(rows)

    def _on_gpu(self) -> CudaRunner:
        with clock.paused():
            from riata.kernels.simulation.cuda import CudaRunner

        return CudaRunner(self._sampler, self._letters, self._deadline)
