"""Growing the trees that read circuits. There are few problems, so the trees are shallow and many."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import numpy as np
import xgboost

from riata.kernels.compilation import Array
from riata.learners.boosted.circuit_scoring import feature_rows, inputs
from riata.learners.boosted.training import grow
from riata.learners.cards import predicts_times
from riata.learners.course import Course
from riata.learners.tasks import Task

_DEFAULTS = {"max_depth": 4, "eta": 0.04, "min_child_weight": 1.0, "colsample_bynode": 0.3, "patience": 100}
_EASY_WEIGHT = 0.2
"""Of a problem that a probe or the portfolio settles at once."""


def fit(learner: str, course: Course) -> bytes:
    parameters = course.settings.with_defaults(_DEFAULTS)
    if predicts_times(learner):  # an engine that has finished stays so
        parameters["monotone_constraints"] = (0,) * (len(inputs(learner)) - 1) + (1,)
    return grow(
        learner, course, parameters, _matrix(learner, course.train), _matrix(learner, course.validation)
    )


def _matrix(learner: str, tasks: Sequence[Task]) -> xgboost.DMatrix:
    rows = feature_rows(learner, [task.observation for task in tasks])
    if not predicts_times(learner):
        return xgboost.DMatrix(rows, [task.holds for task in tasks], weight=_weights(tasks), nthread=1)
    labels = np.stack([task.finished for task in tasks]).ravel()
    weights, known = _weights(tasks).repeat(len(labels) // len(tasks)), ~np.isnan(labels)
    return xgboost.DMatrix(rows[known], labels[known], weight=weights[known], nthread=1)


def _weights(tasks: Sequence[Task]) -> Array:
    """Relatives say much the same, so a family weighs as the root of its size."""
    groups = [(task.family, task.is_hard and task.observation.settled is None) for task in tasks]
    sizes = Counter(groups)
    weights = np.array([(1 if group[1] else _EASY_WEIGHT) / np.sqrt(sizes[group]) for group in groups])
    return weights / weights.mean()
