"""Growing the trees, with whichever build of XGBoost is installed."""

from __future__ import annotations

from collections.abc import Sequence

import xgboost

from riata.learners.boosted.scoring import feature_rows
from riata.learners.course import Course
from riata.learners.datasets import Example
from riata.options import Options
from riata.runtime.deadline import Deadline

_PARAMETERS = {"objective": "binary:logistic", "max_depth": 6, "eta": 0.08}
"""Rows are not sampled: XGBoost would draw others after resuming from a checkpoint."""
_PATIENCE = 40
_ROUNDS_BETWEEN_CHECKPOINTS = 50


def fit(learner: str, course: Course) -> bytes:
    """Boost until the validation loss stops falling, and return the best round's trees."""
    course.report(f"{learner}: computing features")
    train, validation = (_matrix(learner, examples) for examples in (course.train, course.validation))
    saved = course.restore(learner)
    settings = _PARAMETERS | {"nthread": course.settings.threads, "device": _device(learner, course)}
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


def _device(learner: str, course: Course) -> str:
    """A GPU only if asked for, as it grows other trees from the same seed."""
    if course.settings.device != "cuda":
        return "cpu"
    if xgboost.build_info()["USE_CUDA"]:
        return "cuda"
    course.report(f"{learner}: this build of XGBoost has no GPU code, so it trains on the CPU")
    return "cpu"


def _matrix(learner: str, examples: Sequence[Example]) -> xgboost.DMatrix:
    rows = feature_rows(learner, [example.problem for example in examples], Options(), Deadline())
    return xgboost.DMatrix(rows, label=[example.holds for example in examples], nthread=1)
