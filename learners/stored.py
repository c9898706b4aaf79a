"""Finds and loads the learners that have weights in a folder. Libraries are imported on first use."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from riata.errors import InputError, UnavailableError
from riata.kernels.compilation import Array
from riata.learners import cards
from riata.learners.calibration import SUREST
from riata.options import Options
from riata.runtime.deadline import Deadline, clock

_MODULES = {
    (False, False): "boosted.",
    (False, True): "boosted.circuit_",
    (True, False): "gnn.",
    (True, True): "circuit_gnn.",
}
"""How their names begin, by whether the learner is a network and whether it reads circuits."""
_HANDICAPS = {"gnn-circuit": 1.1, "gnn-schedule": 1.1}
"""Factors on the validation loss. These import torch, which takes seconds, so they must be clearly better."""
_JOBS = {"graph": "read Kripke structures", "circuit": "read circuits", "schedule": "predict times"}


@dataclass(frozen=True)
class StoredLearner:
    card: cards.Card
    folder: Path
    score: Callable[[Sequence[Any], Options, Deadline], Array]

    @property
    def name(self) -> str:
        return self.card.learner

    @property
    def engine(self) -> str:
        return self.name.partition("-")[0]

    def probabilities(
        self,
        problems: Sequence[Any],
        options: Options | None = None,
        deadline: Deadline | None = None,
    ) -> Array:
        """By pair of model and formula, or by `Observation`; of times also by candidate and horizon."""
        scores = self.score(problems, options or Options(), deadline or Deadline())
        if np.isnan(scores).any():
            raise cards.damaged(cards.card_path(self.folder, self.name), "they give no number")
        probabilities = self.card.calibration.probabilities(scores)
        if cards.job_of(self.name) == "circuit":  # No learner overrules a probe that came to an end.
            for place, observation in enumerate(problems):
                if observation.settled is not None:
                    probabilities[place] = SUREST if observation.settled else 1 - SUREST
        return probabilities


def weights_folder(weights: str | None) -> Path:
    return cards.SHIPPED if weights is None else Path(weights)


def has_libraries(learner: str) -> bool:
    return not learner.startswith("gnn") or all(
        find_spec(library) for library in ("torch", "torch_geometric")
    )


def implementation(learner: str, part: str) -> ModuleType:
    """The module with the learner's `scoring` (`inputs`, `Scorer`) or its `training` (`fit`)."""
    if not has_libraries(learner):
        raise UnavailableError(
            "the GNN needs torch and torch-geometric: in a checkout of Riata, pip install '.[gnn]', "
            "or use xgboost"
        )
    is_network = learner.startswith("gnn")
    if not is_network and part == "training":
        _require_xgboost()
    return import_module(f"riata.learners.{_MODULES[is_network, cards.reads_circuits(learner)]}{part}")


def _require_xgboost() -> None:
    try:
        import_module("xgboost")
    except (ImportError, ValueError) as error:  # the second is its own, when OpenMP's library is missing
        cause = " ".join(str(error).split())[:300]
        raise UnavailableError(
            "training trees needs XGBoost: pip install xgboost, or the much smaller xgboost-cpu; "
            f"on macOS also brew install libomp ({cause})"
        ) from None


def stored_names(folder: Path) -> list[str]:
    return [learner for learner in cards.STORED if cards.card_path(folder, learner).is_file()]


def meant_by(engine: str, folder: Path, job: str | None = None) -> list[str]:
    """The stored learners that `engine` may mean: those for a job as in `cards.job_of`, or for any."""
    names = [name for name in stored_names(folder) if engine == "approximate" or name.startswith(engine)]
    return [name for name in names if job in (None, cards.job_of(name))]


def require_weights(engine: str, folder: Path, job: str | None = None) -> list[str]:
    """`meant_by`, of which there must be one."""
    if not (names := meant_by(engine, folder, job)):
        wanted = "" if engine == "approximate" else f" for {engine}"
        if job and meant_by(engine, folder):
            wanted += f" that {_JOBS[job]}"
        raise InputError(
            f"there are no weights{wanted} here; riata train writes them", str(folder), option="engine"
        )
    return names


def best_learner(engine: str, folder: Path, job: str | None = None) -> StoredLearner:
    """Of the learners for the job that `engine` may mean, the one with the least validation loss.

    The job is by default that which the name says. A learner stays loaded until a card in the folder changes.
    """
    names = require_weights(engine, folder, job or cards.job_of(engine))
    stamps = tuple(cards.card_path(folder, name).stat().st_mtime_ns for name in names)
    with clock.paused():
        return _best_learner(folder.absolute(), tuple(names), stamps)


@functools.lru_cache(maxsize=8)
def _best_learner(folder: Path, names: tuple[str, ...], _stamps: tuple[int, ...]) -> StoredLearner:
    usable = [cards.read_card(folder, name) for name in list(filter(has_libraries, names)) or names]
    card = min(usable, key=lambda card: card.validation_loss * _HANDICAPS.get(card.learner, 1))
    scoring = implementation(card.learner, "scoring")
    parameters = cards.read_parameters(folder, card, scoring.inputs(card.learner))
    try:
        return StoredLearner(card, folder, scoring.Scorer(card.learner, parameters))
    except ValueError as error:
        raise cards.damaged(cards.card_path(folder, card.learner), str(error).partition("\n")[0]) from None
