"""Who takes part in a comparison: the stored learners, plain rules, and learners of a user's own."""

from __future__ import annotations

import runpy
from collections.abc import Sequence
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from riata.errors import InputError
from riata.kernels.compilation import Array
from riata.learners.cards import Card
from riata.learners.features import evaluate_draw
from riata.learners.names import AIMED_LASSOS, EXACT, MAJORITY, PLAIN_LASSOS
from riata.learners.problems import Problem, canonical
from riata.learners.stored import best_learner, has_libraries, stored_names, weights_folder
from riata.options import Options


class Learner(Protocol):
    """All that `riata compare --learner` asks of a learner."""

    @property
    def name(self) -> str: ...

    def probabilities(self, problems: Sequence[Problem], /) -> ArrayLike:
        """For each (Kripke structure, formula), the probability that the formula holds."""


@dataclass(frozen=True)
class LassoRule:
    """No lasso found, so it holds. Nothing here is learned."""

    name: str
    draw: str

    def probabilities(self, problems: Sequence[Problem]) -> Array:
        options = Options()
        draws = (evaluate_draw(canonical(*problem, options), self.draw, options) for problem in problems)
        return np.array([truth[-1] == found for truth, found, _ in draws], np.float64)


PLAIN_RULE = LassoRule(PLAIN_LASSOS, "long random")
AIMED_RULE = LassoRule(AIMED_LASSOS, "aimed at a label")


@dataclass(frozen=True)
class Entrants:
    learners: Sequence[Learner]
    cards: Sequence[Card]
    notes: Sequence[str]


def enter(weights: str | None, own: Sequence[str]) -> Entrants:
    """`own` names objects or classes, as `module:name` or `file.py:name`. Loading them runs their code."""
    folder = weights_folder(weights)
    best_learner("approximate", folder)
    names = stored_names(folder)
    stored = [best_learner(name, folder) for name in names if has_libraries(name)]
    notes = [
        f"{name} was left out: in a checkout of Riata, pip install '.[gnn]' adds it"
        for name in names
        if not has_libraries(name)
    ]
    learners: list[Learner] = [*stored, *map(_load_own, own), PLAIN_RULE, AIMED_RULE]
    taken = [MAJORITY, EXACT, *(learner.name for learner in learners)]
    for name in taken:
        if taken.count(name) > 1:
            raise InputError(f"two learners are called {name!r}; give yours another name")
    return Entrants(learners, [learner.card for learner in stored], notes)


def _load_own(reference: str) -> Learner:
    place, _, name = reference.rpartition(":")
    if not place or not name:
        raise InputError(f"a learner is named as module:name or file.py:name, not {reference!r}")
    try:
        found = runpy.run_path(place)[name] if place.lower().endswith(".py") else resolve_name(reference)
        learner = found() if isinstance(found, type) else found
        is_learner = isinstance(getattr(learner, "name", None), str) and hasattr(learner, "probabilities")
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot load the learner: {type(error).__name__}: {error}", reference) from None
    if not is_learner:
        raise InputError("a learner has a `name` and a method `probabilities(problems)`", reference)
    return learner
