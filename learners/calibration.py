"""Platt scaling (Platt 1999): a line, fitted on held-out problems, from a learner's score to log-odds."""

from __future__ import annotations

import msgspec
import numpy as np

from riata.kernels.compilation import Array

_SUREST_LOG_ODDS = 9.0
"""No validation split can vouch for more, and a prediction should never read as certain."""
SUREST = 1 / (1 + float(np.exp(-_SUREST_LOG_ODDS)))
_PRIOR_SLOPE, _PRIOR_FAMILIES = 0.5, 10


class Calibration(msgspec.Struct, frozen=True):
    slope: float = 1.0
    intercept: float = 0.0

    def probabilities(self, scores: Array) -> Array:
        log_odds = self.slope * np.asarray(scores, np.float64) + self.intercept
        return 1 / (1 + np.exp(-log_odds.clip(-_SUREST_LOG_ODDS, _SUREST_LOG_ODDS)))


def calibrate(
    scores: Array, holds: Array, weights: Array | None = None, slopes: tuple[float, float | None] = (0, None)
) -> Calibration:
    """Platt's softened targets keep the slope finite when the scores separate the classes."""
    from scipy.optimize import minimize

    positives, negatives = int(holds.sum()), int((~holds).sum())
    targets = np.where(holds, (positives + 1) / (positives + 2), 1 / (negatives + 2))

    def loss(line: Array) -> float:
        log_odds = line[0] * scores.astype(np.float64) + line[1]
        return float(np.average(np.logaddexp(0, log_odds) - targets * log_odds, weights=weights))

    slope, intercept = minimize(loss, [1.0, 0.0], bounds=[slopes, (None, None)]).x
    return Calibration(round(float(slope), 5), round(float(intercept), 5))


def calibrate_by_families(
    scores: Array, holds: Array, weights: Array, is_held_out: Array, families: int
) -> Calibration:
    """Held-out families say how far to trust the scores, but are too few to say how often properties hold.

    So they give only the slope, which leans on a prior if they are few. All problems give the intercept.
    """
    fitted = calibrate(scores[is_held_out], holds[is_held_out], weights[is_held_out], (0, 1)).slope
    slope = (families * fitted + _PRIOR_FAMILIES * _PRIOR_SLOPE) / (families + _PRIOR_FAMILIES)
    return calibrate(scores, holds, weights, (slope, slope))


def log_loss(probabilities: Array, holds: Array) -> float:
    return float(-np.log(np.where(holds, probabilities, 1 - probabilities)).mean())


def masked_log_loss(probabilities: Array, targets: Array) -> float:
    """Over the targets that are not NaN, of which there must be one."""
    known = ~np.isnan(targets)
    return log_loss(probabilities[known], targets[known] > 0.5)
