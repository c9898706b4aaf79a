"""Gradient-boosted trees (XGBoost, Chen and Guestrin 2016) on either feature set."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import xgboost

from riata.kernels.compilation import Array
from riata.learners import features
from riata.learners.course import Course
from riata.learners.datasets import Example
from riata.learners.problems import Problem, canonical
from riata.options import Options
from riata.runtime.deadline import Deadline

_EXTRACTORS = {
    "xgboost-structural": (features.STRUCTURAL, features.structural_features),
    "xgboost-probing": (features.PROBING, features.probing_features),
}
_PARAMETERS = {"objective": "binary:logistic", "max_depth": 6, "eta": 0.08}
"""Rows are not sampled: XGBoost would draw others after resuming from a checkpoint."""
_PATIENCE = 40
_ROUNDS_BETWEEN_CHECKPOINTS = 50


def inputs(learner: str) -> Sequence[str]:
    return _EXTRACTORS[learner][0]


class Scorer:
    """Raises `ValueError` for parameters that are not this learner's."""

    def __init__(self, learner: str, parameters: bytes) -> None:
        self._learner = learner
        self._booster = xgboost.Booster({"nthread": 1}, model_file=bytearray(parameters))
        if self._booster.num_features() != len(inputs(learner)):
            raise ValueError("the trees take another number of features")

    def __call__(self, problems: Sequence[Problem], options: Options, deadline: Deadline) -> Array:
        rows = _feature_rows(self._learner, problems, options, deadline)
        return self._booster.inplace_predict(rows, predict_type="margin", validate_features=False)


def fit(learner: str, course: Course) -> bytes:
    """Boost until the validation loss stops falling, and return the best round's trees."""
    course.report(f"{learner}: computing features")
    train, validation = (_matrix(learner, examples) for examples in (course.train, course.validation))
    saved = course.restore(learner)
    settings = _PARAMETERS | {"nthread": course.settings.threads}
    booster = xgboost.Booster(settings, [train, validation], bytearray(saved) if saved else None)
    best_loss, best_rounds = float(booster.attr("loss") or "inf"), int(booster.attr("rounds") or 0)
    done = booster.num_boosted_rounds()
    while done < min(course.settings.rounds, best_rounds + _PATIENCE):
        booster.update(train, done)
        done += 1
        if (loss := float(booster.eval(validation).rpartition(":")[2])) < best_loss:
            best_loss, best_rounds = loss, done
            booster.set_attr(loss=repr(loss), rounds=str(done))
        if done % _ROUNDS_BETWEEN_CHECKPOINTS == 0:
            course.checkpoint(learner, bytes(booster.save_raw()))
            course.report(f"{learner}: round {done}, validation loss {loss:.4f}")
    return bytes(booster[:best_rounds].save_raw())


def _matrix(learner: str, examples: Sequence[Example]) -> xgboost.DMatrix:
    rows = _feature_rows(learner, [example.problem for example in examples], Options(), Deadline())
    return xgboost.DMatrix(rows, label=[example.holds for example in examples], nthread=1)


def _feature_rows(learner: str, problems: Sequence[Problem], options: Options, deadline: Deadline) -> Array:
    names, extract = _EXTRACTORS[learner]
    rows = np.empty((len(problems), len(names)), np.float32)
    for row, problem in zip(rows, problems, strict=True):
        row[:] = extract(canonical(*problem, options), options)
        deadline.check()
    return rows
