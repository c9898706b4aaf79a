"""Growing the trees, with whichever build of XGBoost is installed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import xgboost

from riata.errors import InputError
from riata.kernels.devices import choose_device
from riata.learners.boosted.scoring import feature_rows
from riata.learners.course import Course
from riata.learners.datasets import Example
from riata.options import Options
from riata.runtime.deadline import Deadline

_DEFAULTS = {"max_depth": 6, "eta": 0.08, "min_child_weight": 1.0, "colsample_bynode": 1.0, "patience": 40}
_ROUNDS_BETWEEN_CHECKPOINTS = 50


def fit(learner: str, course: Course) -> bytes:
    parameters = course.settings.with_defaults(_DEFAULTS)
    course.report(f"{learner}: computing features")
    return grow(
        learner, course, parameters, _matrix(learner, course.train), _matrix(learner, course.validation)
    )


def grow(
    learner: str,
    course: Course,
    parameters: Mapping[str, Any],
    train: xgboost.DMatrix,
    validation: xgboost.DMatrix,
) -> bytes:
    """Boost until the validation loss has not fallen for `patience` rounds, and return the best trees."""
    settings = {"objective": "binary:logistic", "nthread": course.settings.threads, **parameters}
    # A seed for each round, so that a resumed run draws what an unbroken one does.
    settings |= {"device": _device(learner, course), "seed": course.settings.seed, "seed_per_iteration": True}
    patience, saved = settings.pop("patience"), course.restore(learner)
    booster = xgboost.Booster(settings, [train, validation], bytearray(saved) if saved else None)
    try:
        booster.save_config()  # makes XGBoost check the values
    except xgboost.core.XGBoostError as error:
        raise InputError("XGBoost refuses the settings: " + str(error).partition("\n")[0]) from None
    best_loss, best_rounds = float(booster.attr("loss") or "inf"), int(booster.attr("rounds") or 0)
    done = booster.num_boosted_rounds()
    while done < min(course.settings.rounds, best_rounds + patience):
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
    """A GPU grows other trees from the same seed."""
    if course.settings.device == "cpu":
        return "cpu"
    if xgboost.build_info()["USE_CUDA"]:
        return "cuda" if course.settings.device == "cuda" else choose_device("auto", large=True)
    if course.settings.device == "cuda":
        course.report(f"{learner}: this build of XGBoost has no GPU code, so it trains on the CPU")
    return "cpu"


def _matrix(learner: str, examples: Sequence[Example]) -> xgboost.DMatrix:
    rows = feature_rows(learner, [example.problem for example in examples], Options(), Deadline())
    return xgboost.DMatrix(rows, label=[example.holds for example in examples], nthread=1)
