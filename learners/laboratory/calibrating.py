"""Which problems calibrate each kind of learner, and give its validation loss."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from riata.kernels.compilation import Array
from riata.learners.calibration import (
    Calibration,
    calibrate,
    calibrate_by_families,
    log_loss,
    masked_log_loss,
)
from riata.learners.course import Course
from riata.learners.tasks import Task

_MOST_PROBLEMS, _FEWEST_OF_A_VERDICT = 2400, 10
Score = Callable[[Sequence[Any]], Array]


def that_matter(split: Sequence[Any], seed: int) -> list[Any]:
    """A sample. A guess at a task matters only if it is hard and the probes leave it open."""
    problems = [split[number] for number in np.random.default_rng(seed).permutation(len(split))]
    hard = [task for task in problems if isinstance(task, Task) and task.is_hard]
    for part in ([task for task in hard if task.observation.settled is None], hard):
        holding = sum(bool(task.holds) for task in part)
        if min(holding, len(part) - holding) >= _FEWEST_OF_A_VERDICT:
            return part[:_MOST_PROBLEMS]
    return problems[:_MOST_PROBLEMS]


def _on_graphs(score: Score, course: Course) -> tuple[Calibration, float]:
    examples = that_matter(course.validation, course.settings.seed)
    scores, holds = score([each.problem for each in examples]), np.array([each.holds for each in examples])
    calibration = calibrate(scores, holds)
    return calibration, log_loss(calibration.probabilities(scores), holds)


def _on_circuits(score: Score, course: Course) -> tuple[Calibration, float]:
    train, validation = (
        that_matter(part, course.settings.seed) for part in (course.train, course.validation)
    )
    tasks: list[Task] = [*train, *validation]
    scores, holds = score([task.observation for task in tasks]), np.array([task.holds for task in tasks])
    sizes = Counter((task.family, task.importance) for task in tasks)
    weights = np.array([task.importance / np.sqrt(sizes[task.family, task.importance]) for task in tasks])
    is_held_out = np.arange(len(tasks)) >= len(train)
    calibration = calibrate_by_families(
        scores, holds, weights, is_held_out, len({task.family for task in validation})
    )
    return calibration, log_loss(calibration.probabilities(scores[is_held_out]), holds[is_held_out])


def _of_times(score: Score, course: Course) -> tuple[Calibration, float]:
    """They stay as they are."""
    probabilities = Calibration().probabilities(score([task.observation for task in course.validation]))
    return Calibration(), masked_log_loss(
        probabilities, np.stack([task.finished for task in course.validation])
    )


BY_JOB = {"graph": _on_graphs, "circuit": _on_circuits, "schedule": _of_times}
