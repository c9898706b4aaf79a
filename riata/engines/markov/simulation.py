"""Random runs that stop at a violation: one to watch, or many to count (statistical model checking).

Many runs go through a monitor's table. A run that meets a missing entry is followed here, which fills
the table for the others. Once that has cost as much as it could save, such runs are evaluated directly.
"""

from __future__ import annotations

from bisect import bisect_left
from contextlib import suppress
from functools import partial

import numpy as np

from riata.engines.markov.chain import Chain
from riata.engines.markov.monitor import Monitor, MonitorTooLarge
from riata.kernels.compilation import Array
from riata.kernels.markov.monitors import MISSING, VIOLATED
from riata.kernels.simulation import prefixes
from riata.kernels.simulation.cpu import in_threads
from riata.kernels.simulation.sampling import Sampler, sample_path
from riata.kernels.simulation.selection import Runner
from riata.logic.formula import Formula
from riata.models.kripke import Path
from riata.runtime.deadline import Deadline

_FIRST_BATCH = 256
_EVALUATIONS_PER_ENTRY = 5000
"""How many nodes the direct kernel evaluates in the time that an entry of the monitor takes."""


class Simulation:
    """The runs of one chain for one seed. Each has a number, and `steps` transitions."""

    def __init__(
        self, chain: Chain, formula: Formula, steps: int, seed: int, memory_bytes: int, deadline: Deadline
    ) -> None:
        self._chain, self._formula, self._steps, self._seed = chain, formula, steps, seed
        self._memory_bytes, self._deadline = memory_bytes, deadline
        self._sampler = Sampler.of(chain.indptr, chain.indices, chain.probabilities, chain.initial)
        self._valuation = chain.valuation(formula.atoms)

    def first_run(self) -> tuple[list[int], Path | None, int | None]:
        """Run 0 in the model's states, evidence if it ends in a violation, and the step that made it safe."""

        def value(steps: int) -> int:
            return int(self._values(steps, np.zeros(1, np.int64))[0])

        final, settled_at = value(self._steps), None
        if final != prefixes.UNKNOWN:
            settled_at = bisect_left(range(self._steps), True, key=lambda steps: value(steps) == final)
        evidence = None
        path = sample_path(self._sampler, self._seed, 0, self._steps).tolist()
        if final == prefixes.FALSE and settled_at is not None:
            path, settled_at = path[: settled_at + 1], None
            evidence = self._continued(path)
        return self._chain.origin[path].tolist(), evidence, settled_at

    def count_violations(self, runs: int, device: str) -> tuple[int, str]:
        """How many of the runs 0 to `runs - 1` are violations, and the device that made the last of them."""
        most_entries = runs * self._steps * self._formula.length // _EVALUATIONS_PER_ENTRY
        monitor = Monitor(self._chain, self._formula, self._memory_bytes, self._deadline, most_entries)
        runner = Runner(self._sampler, monitor.letters, self._steps, device, self._deadline)
        done = violations = 0
        while done < runs:
            self._deadline.report(f"{done:,} of {runs:,} runs")
            size = min(max(_FIRST_BATCH, 32 * done), runner.next_batch(runs - done), runs - done)
            violations += self._count_batch(monitor, runner, np.arange(done, done + size))
            done += size
        return violations, runner.device

    def _count_batch(self, monitor: Monitor, runner: Runner, runs: Array) -> int:
        violations, followed = 0, 2
        while len(runs):
            self._deadline.check()
            rows = runner.final_rows(monitor.table, self._seed, runs)
            violations += int(np.count_nonzero(rows == VIOLATED))
            runs, followed = runs[rows == MISSING], 2 * followed
            if monitor.is_full:
                break
            with suppress(MonitorTooLarge):
                for run in runs[:followed].tolist():
                    monitor.follow(sample_path(self._sampler, self._seed, run, self._steps))
        if len(runs):
            violations += int(np.count_nonzero(self._values(self._steps, runs) == prefixes.FALSE))
        return violations

    def _values(self, steps: int, runs: Array) -> Array:
        """The formula's value on the first `steps` transitions of each run, without a monitor."""
        evaluate = partial(
            prefixes.values_of_runs, self._sampler, self._formula.array, self._valuation, self._seed, steps
        )
        cost = steps * self._formula.length
        return self._deadline.supervise(lambda stop: in_threads(partial(evaluate, stop=stop), runs, cost))

    def _continued(self, path: list[int]) -> Path:
        """Every continuation of a violation refutes the formula, so any lasso that starts with it will do."""
        chain, state = self._chain, path[-1]
        onward: dict[int, int] = {}
        while state not in onward:
            onward[state] = len(path) - 1 + len(onward)
            state = int(chain.indices[chain.indptr[state]])
        return Path(chain.origin[[*path[:-1], *onward]], onward[state])
