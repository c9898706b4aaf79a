"""Growing the trees that read circuits.

Free trees learn to recognise the few families that they see, and do worse than chance on others. So those for
verdicts are stumps, on measures whose meaning says which way they must point.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import xgboost

from riata.kernels.compilation import Array
from riata.learners.boosted.circuit_scoring import feature_rows, inputs
from riata.learners.boosted.training import grow
from riata.learners.cards import predicts_times
from riata.learners.course import Course
from riata.learners.probes import FEATURES
from riata.learners.tasks import Task

_FOR_VERDICTS = {
    "colsample_bynode": 0.3,
    "max_depth": 1,
    "eta": 0.05,
    "min_child_weight": 5.0,
    "all_features": False,
    "trees": 150,  # stopping early would follow the share of verdicts in a few held-out families
}
_FOR_TIMES = {"colsample_bynode": 0.3, "patience": 100, "max_depth": 5, "eta": 0.08, "min_child_weight": 20.0}
_FOR_HOLDS = (
    *("simulation: weakest exclusion", "simulation: border twins", "simulation: stuck gates"),
    *("ic3: top lemmas", "ic3: invariant lemmas", "ic3: obligation distance", "ic3: frames trend"),
    *("liveness: last round", "liveness: walk died", "reduction: equal gates", "any state: decay"),
    "bmc: conflicts",
)
_AGAINST_HOLDS = (
    *("simulation: new states", "simulation: last change", "simulation: late changes"),
    *("simulation: border change", "simulation: border rarity", "liveness: walk steps", "liveness: rounds"),
    *("ic3: false lemmas", "ic3: false top lemmas", "ic3: least delta share", "ic3: obligation size"),
)
_DIRECTIONS = dict.fromkeys(_FOR_HOLDS, 1) | dict.fromkeys(_AGAINST_HOLDS, -1) | {"problem: is liveness": 0}
_EASY_WEIGHT, _SETTLED_WEIGHT = 0.2, 0.001
"""The trees are not asked about what the probes settle, but a small data set may have nothing else."""
_QUESTION_WEIGHT = 10
"""So many times more often than a feature, a split may ask about the engine or the horizon."""


def fit(learner: str, course: Course) -> bytes:
    if predicts_times(learner):
        parameters = course.settings.with_defaults(_FOR_TIMES)
        directions = [0] * (len(inputs(learner)) - 1) + [1]  # an engine that has finished stays so
        train, validation = (_times(learner, tasks) for tasks in (course.train, course.validation))
    else:
        parameters = course.settings.with_defaults(_FOR_VERDICTS)
        directions, takes_all = (
            [_DIRECTIONS.get(name, 0) for name in FEATURES],
            parameters.pop("all_features"),
        )
        is_used = np.array([takes_all or name in _DIRECTIONS for name in FEATURES])
        train = validation = _verdicts(learner, course.train, is_used)
        parameters["patience"] = rounds = min(course.settings.rounds, parameters.pop("trees"))
        course = replace(course, settings=replace(course.settings, rounds=rounds))
    return grow(learner, course, parameters | {"monotone_constraints": tuple(directions)}, train, validation)


def _verdicts(learner: str, tasks: Sequence[Task], is_used: Array) -> xgboost.DMatrix:
    """No tree splits on a column of zeros."""
    rows = feature_rows(learner, [task.observation for task in tasks]) * is_used
    worth = [
        _SETTLED_WEIGHT if task.observation.settled is not None else 1 if task.is_hard else _EASY_WEIGHT
        for task in tasks
    ]
    weights = _by_family([(task.family, task.holds, each) for task, each in zip(tasks, worth, strict=True)])
    worth = [each * task.importance for task, each in zip(tasks, worth, strict=True)]
    weights *= np.divide(worth, np.average(weights, weights=worth) * max(worth))
    return xgboost.DMatrix(rows, [task.holds for task in tasks], weight=weights, nthread=1)


def _times(learner: str, tasks: Sequence[Task]) -> xgboost.DMatrix:
    rows = feature_rows(learner, [task.observation for task in tasks])
    labels = np.stack([task.finished for task in tasks]).ravel()
    weights, known = (
        _by_family([task.family for task in tasks]).repeat(len(labels) // len(tasks)),
        ~np.isnan(labels),
    )
    chances = np.where(np.arange(rows.shape[1]) < len(FEATURES), 1.0, _QUESTION_WEIGHT)
    return xgboost.DMatrix(
        rows[known], labels[known], weight=weights[known], feature_weights=chances, nthread=1
    )


def _by_family(groups: Sequence[object]) -> Array:
    """Relatives say much the same, so a group weighs as the root of its size. The mean weight is 1."""
    sizes = Counter(groups)
    weights = 1 / np.sqrt([sizes[group] for group in groups])
    return weights / weights.mean()
