"""What schedules would take on one core, worked out from each engine's time alone.

An engine that was stopped counts as one that never finishes. A learned schedule is charged for the first
slice and for its probes, and the others for nothing.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

import numpy as np

from riata.kernels.compilation import Array
from riata.learners.scheduling import LIMIT_SECONDS, PENALTY, runs_for, weighted_runs, weightings
from riata.learners.tasks import Task
from riata.learners.timing import PORTFOLIO, Timed
from riata.portfolio.candidates import CANDIDATES
from riata.portfolio.schedules import FIRST_SLICE_SECONDS, Run

ORACLE, BEST_FIXED, BUILT_IN = "oracle", "best fixed", "built-in schedule"
_SCORING_SECONDS = 0.02
"""For the learner itself and the choice of shares."""


def is_timed(task: Task) -> bool:
    return PORTFOLIO in task.runs and len(_engines(task)) > 1


def score_schedules(
    train: Sequence[Task], test: Sequence[Task], learned: Mapping[str, Array]
) -> dict[str, Array]:
    """Penalised seconds for each test problem, which must be timed. `learned` has each learner's predictions.

    The oracle takes the quickest of the engines and the built-in schedule. The best fixed schedule is that
    which did best on training problems with the same engines: the built-in one, or any choice of shares.
    """
    fixed = {engines: _best_fixed(engines, train) for engines in set(map(_engines, test))}
    seconds = {
        ORACLE: [min(map(_alone, task.runs.values())) for task in test],
        BEST_FIXED: [_under(fixed[_engines(task)], task) for task in test],
        BUILT_IN: [_under(None, task) for task in test],
    }
    costs = [FIRST_SLICE_SECONDS + task.observation.seconds + _SCORING_SECONDS for task in test]
    for name, predictions in learned.items():
        pairs = zip(test, predictions, strict=True)
        free = [_under(runs_for(_engines(task), finished), task) for task, finished in pairs]
        seconds[name] = [cost + time for cost, time in zip(costs, free, strict=True)]
        seconds[f"{name}, if it cost nothing"] = free
    return {name: _penalised(times) for name, times in seconds.items()}


def shared_time(runs: Sequence[Run], timed: Mapping[str, Timed]) -> float:
    """When the first of these runs decides, if those that have started share a core by their weights."""
    left = {run: math.inf if (alone := timed[run.method]).end == "stopped" else alone.seconds for run in runs}
    now = 0.0
    while left:
        running = [run for run in left if run.delay <= now]
        total = sum(run.weight for run in running)
        ends = {run: now + left[run] * total / run.weight for run in running}
        later = min([*ends.values(), *(run.delay for run in left if run.delay > now)])
        if later == math.inf or any(
            end == later and timed[run.method].end == "decided" for run, end in ends.items()
        ):
            return later
        for run in running:
            left[run] -= (later - now) * run.weight / total
        left, now = {run: rest for run, rest in left.items() if ends.get(run) != later}, later
    return math.inf


def _best_fixed(engines: tuple[str, ...], train: Sequence[Task]) -> Sequence[Run] | None:
    alike = [task for task in train if _engines(task) == engines and is_timed(task)]
    choices = [
        None,
        *([Run(name)] for name in engines),
        *(weighted_runs(engines, row) for row in weightings(len(engines))),
    ]
    return min(choices, key=lambda runs: _penalised([_under(runs, task) for task in alike]).sum())


def _under(runs: Sequence[Run] | None, task: Task) -> float:
    """None is the built-in schedule."""
    return _alone(task.runs[PORTFOLIO]) if runs is None else shared_time(runs, task.runs)


def _alone(run: Timed) -> float:
    return run.seconds if run.end == "decided" else math.inf


def _engines(task: Task) -> tuple[str, ...]:
    return tuple(name for name in CANDIDATES if name in task.runs)


def _penalised(seconds: Sequence[float]) -> Array:
    return np.where(np.less_equal(seconds, LIMIT_SECONDS), seconds, PENALTY * LIMIT_SECONDS)
