"""Monitored runs on the CPU's cores. A core takes a few runs in lockstep, so that their loads overlap."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from riata.kernels.compilation import Array, compiled
from riata.kernels.devices import cpu_threads
from riata.kernels.markov.monitors import SATISFIED, START
from riata.kernels.simulation.sampling import Sampler, draw, stream_of
from riata.runtime.cores import HelperThreads

_LANES = 32
_STEPS_WORTH_A_THREAD = 10**5


def in_threads(work: Callable[[Array], Array], runs: Array, steps: int) -> Array:
    """`work(runs)`, with the runs shared out among the cores. Each run takes about `steps`."""
    threads = min(cpu_threads(), len(runs), 1 + len(runs) * steps // _STEPS_WORTH_A_THREAD)
    if threads <= 1:
        return work(runs)
    with HelperThreads(threads) as pool:
        return np.concatenate(list(pool.map(work, np.array_split(runs, threads))))


class CpuRunner:
    """Makes runs of one chain, in which the monitor reads `letters[state]` at each state."""

    def __init__(self, sampler: Sampler, letters: Array) -> None:
        self._sampler, self._letters = sampler, letters
        self.least_batch, self.steps_per_batch = 4 * cpu_threads(), 2**25 * cpu_threads()

    def final_rows(self, table: Array, seed: int, steps: int, runs: Array) -> Array:
        """For each numbered run, the monitor's row after `steps` transitions, or a missing entry."""

        def work(some: Array) -> Array:
            rows = np.empty(len(some), np.int32)
            lanes = np.empty(_LANES, np.uint64), *np.empty((3, _LANES), np.int64)
            _run_in_lanes(*self._sampler, self._letters, table, seed, steps, some, rows, lanes)
            return rows

        return in_threads(work, runs, steps)


@compiled(allocates=False)
def _run_in_lanes(
    indptr: Array,
    cells: Array,
    bits: int,
    letters: Array,
    table: Array,
    seed: int,
    steps: int,
    runs: Array,
    final_rows: Array,
    lanes: tuple[Array, ...],
) -> None:
    streams, states, rows, places = lanes
    for first in range(0, len(runs), _LANES):
        live = min(_LANES, len(runs) - first)
        for new in range(live):
            streams[new], places[new] = stream_of(seed, runs[first + new]), first + new
            states[new], rows[new] = len(letters), START
        step = 0
        while live:
            for back in range(live - 1, -1, -1):
                lane = np.uint64(back)
                state = states[lane] = draw(indptr, cells, bits, streams[lane], step, states[lane])
                row = rows[lane] = table[np.uint64(rows[lane]), np.uint64(letters[np.uint64(state)])]
                if row <= SATISFIED or step == steps:
                    final_rows[places[lane]] = row
                    live -= 1
                    streams[lane], places[lane] = streams[live], places[live]
                    states[lane], rows[lane] = states[live], rows[live]
            step += 1
