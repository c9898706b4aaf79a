"""The trees' predictions on Kripke structures."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from riata.kernels.compilation import Array
from riata.learners import features
from riata.learners.boosted.trees import Trees
from riata.learners.problems import Problem, canonical
from riata.options import Options
from riata.runtime.deadline import Deadline

_EXTRACTORS = {
    "xgboost-structural": (features.STRUCTURAL, features.structural_features),
    "xgboost-probing": (features.PROBING, features.probing_features),
}


def inputs(learner: str) -> Sequence[str]:
    return _EXTRACTORS[learner][0]


class Scorer(Trees):
    def __init__(self, learner: str, parameters: bytes) -> None:
        super().__init__(parameters, len(inputs(learner)))
        self._learner = learner

    def __call__(self, problems: Sequence[Problem], options: Options, deadline: Deadline) -> Array:
        return self.log_odds(feature_rows(self._learner, problems, options, deadline), options.device)


def feature_rows(learner: str, problems: Sequence[Problem], options: Options, deadline: Deadline) -> Array:
    names, extract = _EXTRACTORS[learner]
    rows = np.empty((len(problems), len(names)), np.float32)
    for row, problem in zip(rows, problems, strict=True):
        row[:] = extract(canonical(*problem, options), options)
        deadline.check()
    return rows
