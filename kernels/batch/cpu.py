"""A batch on the CPU: threads claim a few problems at a time, each with a workspace of its own."""

from __future__ import annotations

import numpy as np

from riata.kernels.atomics import atomic_add
from riata.kernels.batch.layout import Answers, Batch, problem_at, record_answer
from riata.kernels.compilation import Array, compiled
from riata.kernels.compositional.solver import solve_on_cpu
from riata.runtime.cores import HelperThreads

WORKSPACE = 2**21
_CLAIM = 16


@compiled(allocates=False)
def _decide_claimed(
    batch: Batch, problems: Array, claimed: Array, settings: Array, work: Array, stop: Array, answers: Answers
) -> None:
    while True:
        first = atomic_add(claimed, 0, _CLAIM)
        if first >= len(problems):
            return
        for problem in problems[first : first + _CLAIM]:
            nodes, model = problem_at(batch, problem)
            solve_on_cpu(nodes, model, settings, work, stop)
            record_answer(work, answers, problem)


def decide_on_cpu(batch: Batch, problems: Array, settings: Array, answers: Answers, threads: int) -> None:
    """Fill in the answers of the numbered problems, as far as the effort in `settings` allows."""
    claimed, never_stop = np.zeros(1, np.int64), np.zeros(1, np.int32)

    def run(_: int) -> None:
        _decide_claimed(
            batch, problems, claimed, settings, np.empty(WORKSPACE, np.int64), never_stop, answers
        )

    if threads == 1:
        run(0)
    else:
        with HelperThreads(threads) as pool:
            list(pool.map(run, range(threads)))
