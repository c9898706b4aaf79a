"""Intervals and paired tests.

Relatives are not independent, so the bootstrap draws whole families (the cluster bootstrap; Field and Welsh
2007), and gives percentile intervals. McNemar's exact test (1947) takes problems as independent.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from riata.kernels.compilation import Array
from riata.learners.laboratory.scores import are_right, balanced_accuracy, mean_count

_DRAWS = 2000
FEWEST_FAMILIES = 5
"""Fewer give too few distinct draws for an interval, so problems are drawn in their place."""
_MOST_UNITS = 2000
"""More independent units than this are merged at random, which keeps the variance and bounds the memory."""


class Bootstrap:
    """The same draws serve every learner, which makes their differences paired."""

    def __init__(self, families: Array) -> None:
        names, members = np.unique(families, return_inverse=True)
        self.unit = "families" if len(names) >= FEWEST_FAMILIES else "problems"
        members = members if self.unit == "families" else np.arange(len(families))
        rng, units = np.random.default_rng(0), int(members.max()) + 1
        self._members = rng.permutation(units)[members] % _MOST_UNITS
        units = min(units, _MOST_UNITS)
        self._counts = rng.multinomial(units, np.full(units, 1 / units), _DRAWS).astype(np.float64)

    def sums(self, values: Array) -> Array:
        """By draw, the sum of the values of the problems drawn."""
        return self._counts @ np.bincount(self._members, values, self._counts.shape[1])

    def balanced_accuracies(self, right: Array, holds: Array) -> Array:
        """By draw, but for those that lack one of the verdicts."""
        sizes = np.array([self.sums(kind) for kind in (holds, ~holds)])
        hits = np.array([self.sums(right.mean(axis=0) * kind) for kind in (holds, ~holds)])
        has_both = sizes.all(axis=0)
        return (hits[:, has_both] / sizes[:, has_both]).mean(axis=0)


def interval(draws: Array) -> list[float] | None:
    return np.quantile(draws, [0.025, 0.975]).tolist() if len(draws) else None


def mcnemar(only_first: int, only_second: int) -> float:
    """The two-sided p-value, from the counts of problems that only one of two learners gets right."""
    from scipy.special import bdtr

    return min(1.0, 2 * float(bdtr(min(only_first, only_second), only_first + only_second, 0.5)))


def paired(first: Array, second: Array, holds: Array, bootstrap: Bootstrap) -> dict[str, Any]:
    """Is the first learner better than the second? McNemar's p-value is the largest over the seeds."""
    one, other = np.broadcast_arrays(are_right(first, holds), are_right(second, holds))
    only_first, only_second = one & ~other, other & ~one
    gain = one.astype(np.float64) - other
    draws = bootstrap.balanced_accuracies(gain, holds).round(12)
    tail = min(int((draws <= 0).sum()), int((draws >= 0).sum()))
    return {
        "difference": balanced_accuracy(gain, holds),
        "interval": interval(draws),
        "bootstrap_p": min(1.0, 2 * (tail + 1) / (len(draws) + 1)) if len(draws) else None,
        "only_first_right": mean_count(only_first),
        "only_second_right": mean_count(only_second),
        "mcnemar_p": max(map(mcnemar, only_first.sum(axis=1).tolist(), only_second.sum(axis=1).tolist())),
    }
