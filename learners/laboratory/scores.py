"""How good a list of probabilities is, given the true verdicts.

Probabilities may have a row for each seed. A figure is then the mean of the seeds' figures: what one run of
training can expect, and not what their ensemble would score.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from riata.kernels.compilation import Array

_Z_95 = 1.959964
_CALIBRATION_BINS = 10
_COVERAGES = np.arange(1, 11) / 10


def wilson_interval(successes: int, trials: int) -> tuple[float, float]:
    """The 95% score interval of a proportion (Wilson 1927)."""
    middle = successes + _Z_95**2 / 2
    reach = _Z_95 * math.sqrt(successes * (trials - successes) / trials + _Z_95**2 / 4)
    return max(0.0, (middle - reach) / (trials + _Z_95**2)), min(1.0, (middle + reach) / (trials + _Z_95**2))


def are_right(probabilities: Array, holds: Array) -> Array:
    """By seed and problem."""
    return (np.atleast_2d(probabilities) >= 0.5) == holds


def balanced_accuracy(right: Array, holds: Array) -> float | None:
    if holds.all() or not holds.any():
        return None
    return (float(right[..., ~holds].mean()) + float(right[..., holds].mean())) / 2


def score(probabilities: Array, holds: Array) -> dict[str, Any]:
    """A figure that needs a class of which there is no problem is None."""
    seeds, right = np.atleast_2d(probabilities), are_right(probabilities, holds)
    gaps = [
        row["problems"] * abs(row["predicted"] - row["observed"])
        for given in seeds
        for row in reliability(given, holds)
    ]
    return {
        "problems": len(holds),
        "accuracy": float(right.mean()),
        "interval": wilson_interval(round(right.sum() / len(seeds)), len(holds)),
        "balanced_accuracy": balanced_accuracy(right, holds),
        "wrong_holds": mean_count(~right & ~holds),
        "wrong_holds_rate": None if holds.all() else 1 - float(right[:, ~holds].mean()),
        "calibration_error": sum(gaps) / seeds.size,
        "brier_score": float(((seeds - holds) ** 2).mean()),
    }


def mean_count(marked: Array) -> float:
    """How many problems are marked, in the mean over seeds. A whole number stays one."""
    count = int(marked.sum()) / len(marked)
    return int(count) if count.is_integer() else round(count, 2)


def spread(probabilities: Array, holds: Array) -> dict[str, Any] | None:
    """Balanced accuracy by seed, and its sample standard deviation."""
    values = [balanced_accuracy(right, holds) for right in are_right(probabilities, holds)]
    if len(values) < 2 or None in values:
        return None
    return {"balanced_accuracy": values, "deviation": float(np.array(values).std(ddof=1))}


def reliability(probabilities: Array, holds: Array) -> list[dict[str, Any]]:
    """For each tenth of the scale: the mean probability given, and the share of problems that held."""
    seeds = np.atleast_2d(probabilities)
    bins = np.minimum((seeds * _CALIBRATION_BINS).astype(int), _CALIBRATION_BINS - 1)
    members = [bins == number for number in np.unique(bins)]
    return [
        {
            "problems": mean_count(inside),
            "predicted": float(seeds[inside].mean()),
            "observed": float(np.broadcast_to(holds, seeds.shape)[inside].mean()),
        }
        for inside in members
    ]


def risk_coverage(probabilities: Array, holds: Array) -> list[dict[str, float]]:
    """The error rate of a learner that answers only its surest problems (El-Yaniv and Wiener 2010).

    Problems of which it is equally sure count in proportion, so their order does not matter.
    """
    answered, risks = _COVERAGES * len(holds), []
    for given, right in zip(np.atleast_2d(probabilities), are_right(probabilities, holds), strict=True):
        _, level = np.unique(-np.abs(given - 0.5).round(12), return_inverse=True)
        counts, errors = (np.append(0, np.bincount(level, weights).cumsum()) for weights in (None, ~right))
        risks.append(np.interp(answered, counts, errors) / answered)
    return [
        {"coverage": float(coverage), "risk": float(risk)}
        for coverage, risk in zip(_COVERAGES, np.mean(risks, axis=0), strict=True)
    ]
