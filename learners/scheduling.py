"""From predicted times to a schedule: the shares of a core with the least expected penalised time.

SATzilla (Xu, Hutter, Hoos and Leyton-Brown 2008) picks one solver by its predicted time. Here every engine
keeps a share, as in algorithm portfolios (Gagliolo and Schmidhuber 2006), so a wrong prediction costs a
factor and not the answer. Engines are taken to finish independently.
"""

from __future__ import annotations

import functools
from collections.abc import Sequence
from itertools import product

import numpy as np

from riata.kernels.compilation import Array
from riata.learners.observations import HORIZONS
from riata.learners.observing import observation_of
from riata.learners.stored import best_learner, weights_folder
from riata.options import Options
from riata.portfolio.candidates import CANDIDATES
from riata.portfolio.problem_as_circuit import CircuitView
from riata.portfolio.schedules import Run
from riata.runtime.deadline import in_force

LIMIT_SECONDS, PENALTY = 10.0, 2
"""A run that passes the limit counts as this multiple of it (PAR2)."""
_WEIGHTS = (1.0, 0.5, 0.25)
"""Smaller ones lose more where the learner is wrong than they gain where it is right."""
_LEAST_WORK_SECONDS = 0.1
"""An engine with a small share starts once that has earned it so much time, which may spare its process."""
_TIMES = np.geomspace(0.05, LIMIT_SECONDS, 24)


def advise(view: CircuitView, candidates: tuple[str, ...], options: Options) -> list[Run]:
    """A worker's job."""
    learner = best_learner("approximate", weights_folder(options.weights), "schedule")
    observation = observation_of(view, candidates, learner.engine == "gnn")
    return runs_for(candidates, learner.probabilities([observation], options, in_force())[0])


def runs_for(candidates: Sequence[str], finished: Array) -> list[Run]:
    """`finished` has the probabilities for all of `CANDIDATES`, by horizon."""
    weights = weightings(len(candidates))
    work = (weights / weights.sum(axis=1, keepdims=True))[:, :, None] * _TIMES
    unfinished = np.ones((len(weights), len(_TIMES)))
    for place, name in enumerate(candidates):
        unfinished *= 1 - np.interp(work[:, place], [0, *HORIZONS], [0, *finished[CANDIDATES.index(name)]])
    expected = np.trapezoid(unfinished, _TIMES) + (PENALTY - 1) * LIMIT_SECONDS * unfinished[:, -1]
    return weighted_runs(candidates, weights[expected.argmin()])


@functools.cache
def weightings(engines: int) -> Array:
    """The choices, as rows. Some engine has the full weight."""
    return np.array([row for row in product(_WEIGHTS, repeat=engines) if max(row) == 1])


def weighted_runs(candidates: Sequence[str], weights: Array) -> list[Run]:
    """The heaviest comes first."""
    pairs = sorted(zip(candidates, weights.tolist(), strict=True), key=lambda pair: -pair[1])
    return [Run(name, weight=weight, delay=_LEAST_WORK_SECONDS * (1 / weight - 1)) for name, weight in pairs]
