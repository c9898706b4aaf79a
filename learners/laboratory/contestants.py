"""Who takes part in a comparison, and how each is asked for its probabilities."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from riata.errors import InputError
from riata.kernels.compilation import Array
from riata.learners import cards
from riata.learners.features import evaluate_draw
from riata.learners.laboratory import own_learners
from riata.learners.laboratory.names import AIMED_LASSOS, EXACT, PLAIN_LASSOS, RULES
from riata.learners.laboratory.own_learners import Learner, Unlabelled, blamed
from riata.learners.laboratory.schedule_scores import BEST_FIXED, BUILT_IN, ORACLE
from riata.learners.problems import Problem, canonical
from riata.learners.stored import StoredLearner, best_learner, has_libraries, require_weights, weights_folder
from riata.learners.tasks import Task
from riata.options import Options
from riata.runtime.deadline import Deadline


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
    cards: Sequence[cards.Card]
    notes: Sequence[str]


def enter(weights: str | None, own: Sequence[str], has_circuits: bool) -> Entrants:
    """The stored learners that suit the data, and a user's own. Those alone stand beside the shipped ones."""
    folder, found = weights_folder(weights), [own_learners.load(reference) for reference in own]
    mine = [learner.restored(folder) for learner in found]
    has_mine = any(learner.saved_in(folder).is_dir() for learner in found)
    if has_mine and not any(cards.card_path(folder, name).exists() for name in cards.STORED):
        folder = cards.SHIPPED
    names = require_weights("approximate", folder)
    names = [name for name in names if cards.reads_circuits(name) == has_circuits]
    if not names and not (has_circuits and mine):
        require_weights("approximate", folder, "circuit" if has_circuits else "graph")
    stored = [best_learner(name, folder) for name in list(filter(has_libraries, names)) or names]
    notes = [
        f"{name} was left out: in a checkout of Riata, pip install '.[gnn]' adds it"
        for name in names
        if not has_libraries(name)
    ]
    require_distinct([learner.name for learner in (*stored, *mine)])
    return Entrants([*stored, *mine], [learner.card for learner in stored], notes)


def require_distinct(names: Sequence[str]) -> None:
    taken = [*RULES, EXACT, ORACLE, BEST_FIXED, BUILT_IN, *names]
    for name in taken:
        if taken.count(name) > 1:
            raise InputError(f"two learners are called {name!r}; give yours another name")


class Answer(NamedTuple):
    probabilities: Array
    """By problem, and from a learner of times also by candidate and horizon."""
    seconds: Array
    """By problem: its share of the processor time of a warm batch."""


def ask(learner: Learner, problems: Sequence[Any]) -> Answer:
    """`Task`s make one batch. `Example`s make one for each family, as their times differ by family."""
    if isinstance(problems[0], Task):
        is_stored = isinstance(learner, StoredLearner)
        return _timed(learner, [task.observation if is_stored else Unlabelled(task) for task in problems])
    families, answer = np.array([example.family for example in problems]), np.empty((2, len(problems)))
    for family in np.unique(families):
        members = np.flatnonzero(families == family).tolist()
        answer[:, members] = _timed(learner, [problems[number].problem for number in members])
    return Answer(*answer)


def _timed(learner: Learner, problems: Sequence[Any]) -> Answer:
    with blamed(learner.name):
        learner.probabilities(problems[:1])
        stopwatch = Stopwatch()
        answer: Any = learner.probabilities(problems)
        given = np.array(
            answer.tolist() if hasattr(answer, "tolist") else answer, np.float64
        )  # on any device
        seconds = stopwatch.seconds()
    has_shape = isinstance(learner, StoredLearner) or given.shape == (len(problems),)
    if not has_shape or not ((given >= 0) & (given <= 1)).all():
        raise InputError(f"the learner {learner.name!r} must give a probability from 0 to 1 for each problem")
    return Answer(given, np.full(len(problems), seconds / len(problems)))


class Stopwatch:
    """Processor time, which other programs do not inflate, or the clock that skips compiling if less."""

    def __init__(self) -> None:
        self._processor, self._work = time.process_time(), Deadline()

    def seconds(self) -> float:
        return min(time.process_time() - self._processor, self._work.elapsed)
