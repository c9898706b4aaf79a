"""What learners answered on held-out problems, and the figures that both kinds of data share."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from riata.kernels.compilation import Array
from riata.learners.laboratory.contestants import Answer
from riata.learners.laboratory.labelled import Entry
from riata.learners.laboratory.names import RULES
from riata.learners.laboratory.scores import are_right, reliability, risk_coverage, score, spread
from riata.learners.laboratory.significance import Bootstrap, interval, paired


class Trial(NamedTuple):
    """One fold."""

    train: Sequence[Entry]
    """With the validation split. It is empty if the training data is not at hand."""
    test: Sequence[Entry]
    answers: Mapping[str, Sequence[Answer]]
    """By learner and seed."""


@dataclass(frozen=True)
class Pool:
    """The verdicts of all folds together."""

    entries: Sequence[Entry]
    holds: Array
    given: Mapping[str, Array]
    """By learner, seed and problem."""
    seconds: Mapping[str, Array]
    """By learner and problem."""

    @classmethod
    def of(cls, trials: Sequence[Trial]) -> Pool:
        entries, given, seconds = [entry for trial in trials for entry in trial.test], {}, {}
        for name, (first, *_) in trials[0].answers.items():
            if first.probabilities.ndim == 1:
                joined = np.concatenate([np.array(trial.answers[name]) for trial in trials], axis=2)
                given[name], seconds[name] = joined[:, 0], joined[:, 1].mean(axis=0)
        return cls(entries, np.array([entry.problem.holds for entry in entries]), given, seconds)

    def only(self, chosen: Array) -> Pool:
        return Pool(
            [self.entries[number] for number in np.flatnonzero(chosen).tolist()],
            self.holds[chosen],
            {name: given[:, chosen] for name, given in self.given.items()},
            {name: seconds[chosen] for name, seconds in self.seconds.items()},
        )

    def table(self) -> dict[str, Any]:
        return {
            "problems": len(self.holds),
            "holds_share": float(self.holds.mean()),
            "learners": {
                name: score(given, self.holds) | {"seconds": float(self.seconds[name].mean())}
                for name, given in self.given.items()
            },
        }

    def table_with_statistics(self, *, is_paired: bool) -> dict[str, Any]:
        relatives = np.array([entry.relatives for entry in self.entries])
        table, bootstrap = self.table(), Bootstrap(relatives)
        for name, given in self.given.items():
            draws = bootstrap.balanced_accuracies(are_right(given, self.holds), self.holds)
            table["learners"][name] |= {
                "balanced_interval": interval(draws),
                "seeds": spread(given, self.holds),
            }
        tests = [
            {"first": first, "second": second}
            | paired(self.given[first], self.given[second], self.holds, bootstrap)
            for first, second in combinations(self.given, 2)
            if is_paired and first not in RULES
        ]
        return table | {"families": len(set(relatives)), "resampled": bootstrap.unit, "paired": tests}

    def curves(self) -> dict[str, Any]:
        return {
            "reliability": {name: reliability(given, self.holds) for name, given in self.given.items()},
            "risk_coverage": {name: risk_coverage(given, self.holds) for name, given in self.given.items()},
        }


def family_names(entries: Sequence[Entry], sources: int) -> Array:
    """Where there are several sources, a family of a data set is named after the set too."""
    prefixes = (f"{entry.source.name}/" if entry.split and sources > 1 else "" for entry in entries)
    return np.array([prefix + entry.problem.family for prefix, entry in zip(prefixes, entries, strict=True)])


def unlearned(probabilities: Any) -> list[Answer]:
    """The answer of a rule that takes no time."""
    return [Answer(np.array(probabilities, np.float64), np.zeros(len(probabilities)))]


def exact_figures(seconds: Sequence[float], agreements: Sequence[bool | None]) -> dict[str, Any]:
    """An agreement with the label is None where the engine did not decide."""
    return {
        "seconds": float(np.mean(seconds)),
        "median_seconds": float(np.median(seconds)),
        "undecided": agreements.count(None),
        "disagreements": agreements.count(False),
    }
