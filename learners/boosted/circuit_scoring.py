"""The trees' predictions from the features of a circuit and its probes.

One set of trees gives all times: it reads the features with an engine and a horizon after them, so what it
learns of one engine or horizon serves the others.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from riata.kernels.compilation import Array
from riata.learners.boosted.trees import Trees
from riata.learners.cards import predicts_times
from riata.learners.observations import HORIZONS, Observation
from riata.learners.probes import FEATURES
from riata.options import Options
from riata.portfolio.candidates import CANDIDATES
from riata.runtime.deadline import Deadline

_QUESTIONS = np.array(
    [[*engine, seconds] for engine in np.eye(len(CANDIDATES)) for seconds in HORIZONS], np.float32
)


def inputs(learner: str) -> Sequence[str]:
    return [*FEATURES, *CANDIDATES, "horizon"] if predicts_times(learner) else FEATURES


def feature_rows(learner: str, observations: Sequence[Observation]) -> Array:
    """For times, a row for each observation, candidate and horizon, in that order."""
    rows = np.array([each.features for each in observations], np.float32).reshape(-1, len(FEATURES))
    if not predicts_times(learner):
        return rows
    return np.hstack([rows.repeat(len(_QUESTIONS), axis=0), np.tile(_QUESTIONS, (len(rows), 1))])


class Scorer(Trees):
    def __init__(self, learner: str, parameters: bytes) -> None:
        super().__init__(parameters, len(inputs(learner)))
        self._learner = learner

    def __call__(self, observations: Sequence[Observation], options: Options, deadline: Deadline) -> Array:
        scores = self.log_odds(feature_rows(self._learner, observations), options.device)
        return scores.reshape(-1, len(CANDIDATES), len(HORIZONS)) if predicts_times(self._learner) else scores
