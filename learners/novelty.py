"""Whether a problem is unlike anything in training, so that a learner's calibration says nothing about it.

Training spans a range of each feature, and a problem's excess is how far it lies outside, in widths of those
ranges. Unseen families often lie a little outside. So the threshold is an excess that is rare among training
problems when each is measured against the other families.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from riata.kernels.compilation import Array
from riata.learners.cards import Region, TrainingRange
from riata.learners.observations import Observation

if TYPE_CHECKING:
    from riata.learners.tasks import Task

_USUAL_SHARE, _LEAST_THRESHOLD = 0.98, 0.25
_NAMED_FEATURES = 3
_SOURCES = {"circuit": "a circuit", "system": "an SMV model", "network": "an FSP model", "graph": "a graph"}


def range_of(tasks: Sequence[Task]) -> TrainingRange:
    rows = np.stack([task.observation.features for task in tasks]).astype(np.float64)
    families = np.array([task.family for task in tasks])
    excesses = np.zeros(len(rows))
    for family in np.unique(families):
        if len(others := rows[families != family]):
            own = families == family
            excesses[own] = _excess(rows[own], others.min(axis=0), others.max(axis=0)).sum(axis=1)
    region = Region(
        kinds=tuple(sorted({_kind(task.observation) for task in tasks})),
        low=tuple(rows.min(axis=0).round(4).tolist()),
        high=tuple(rows.max(axis=0).round(4).tolist()),
        most_excess=round(max(float(np.quantile(excesses, _USUAL_SHARE)), _LEAST_THRESHOLD), 4),
    )
    return TrainingRange(region=region)


def differences(region: Region, observation: Observation, names: Sequence[str]) -> list[str]:
    """How the problem is unlike training, if it is. `names` are those of the features."""
    if _kind(observation) not in region.kinds:
        return [f"no problem there was {_kind(observation)}"]
    values = observation.features
    excess = _excess(values, np.array(region.low), np.array(region.high))
    if excess.sum() <= region.most_excess:
        return []
    # Most features are logarithms, so their values would mislead.
    return [
        f"its measure '{names[n]}' is {'higher' if values[n] > region.high[n] else 'lower'} than any there"
        for n in np.argsort(-excess)[:_NAMED_FEATURES]
        if excess[n] > excess.max() / 4
    ]


def _excess(rows: Array, low: Array, high: Array) -> Array:
    return np.maximum(np.maximum(low - rows, rows - high), 0) / np.where(high > low, high - low, 1)


def _kind(observation: Observation) -> str:
    subject = _SOURCES.get(observation.source, "a set of requirements")
    if observation.source == "requirements":
        return subject
    return f"{'liveness' if observation.is_liveness else 'safety'} of {subject}"
