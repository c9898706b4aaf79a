"""Learners of a user's own: what they must offer, and how they are loaded, trained and saved."""

from __future__ import annotations

import copy
import hashlib
import inspect
import random
import re
import runpy
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from riata.errors import InputError, RiataError
from riata.files import file_errors, located, read_bytes
from riata.learners.course import Course
from riata.learners.observations import Observation
from riata.learners.tasks import Task
from riata.models.model import Model, Property


class Learner(Protocol):
    """All that `riata compare --learner` asks of a learner."""

    @property
    def name(self) -> str: ...

    def probabilities(self, problems: Sequence[Any], /) -> ArrayLike:
        """For each (Kripke structure, formula), or each `Unlabelled`, the probability that it holds."""


class TrainableLearner(Learner, Protocol):
    """For `riata train` it also needs `save(folder)`, and for `riata compare --weights` `load(folder)`."""

    def fit(self, train: Sequence[Any], validation: Sequence[Any], seed: int, /, **parameters: Any) -> object:
        """The problems are `Example`s or `Task`s. If it has a parameter `device`, that is `cpu` or `cuda`."""


class Unlabelled:
    """A task without its verdict and times, which a learner must not read when it is tested."""

    def __init__(self, task: Task) -> None:
        self._task = task

    @property
    def model(self) -> Model:
        return self._task.model

    @property
    def prop(self) -> Property:
        return self._task.prop

    @property
    def observation(self) -> Observation:
        return self._task.observation


class OwnLearner(NamedTuple):
    found: Any
    """A class or an object."""
    name: str
    code: str
    """A digest of the file that defines it."""

    def can(self, method: str) -> bool:
        return callable(getattr(self.found, method, None))

    def untrained(self) -> Any:
        with blamed(self.name):
            if isinstance(self.found, type):
                return self.found()
            return copy.deepcopy(self.found) if self.can("fit") else self.found

    def trained(self, course: Course) -> Any:
        """Python's, NumPy's and torch's generators are seeded before the learner is made."""
        settings, parameters = course.settings, dict(course.settings.parameters)
        course.report(f"{self.name}: training")
        with blamed(self.name), ExitStack() as stack:
            device = "cuda" if settings.device == "cuda" else "cpu"
            if "torch" in sys.modules:
                from riata.learners import torch_runs

                device = torch_runs.device_for(settings.device)
                stack.enter_context(torch_runs.seeded(settings.seed, device))
                stack.enter_context(torch_runs.using_threads(settings.threads))
            random.seed(settings.seed)
            np.random.seed(settings.seed)
            learner = self.untrained()
            if "device" in inspect.signature(learner.fit).parameters:
                parameters.setdefault("device", device)
            learner.fit(list(course.train), list(course.validation), settings.seed, **parameters)
        return learner

    def saved_in(self, weights: Path) -> Path:
        return weights / f"own-{folder_name(self.name)}"

    def save(self, learner: Any, weights: Path) -> None:
        """What was saved before stays until the new files are whole."""
        target = self.saved_in(weights)
        scratch = target.with_name(f".{target.name}")
        with file_errors(target, "write"):
            shutil.rmtree(scratch, ignore_errors=True)
            scratch.mkdir()
            with blamed(self.name):
                learner.save(scratch)
            shutil.rmtree(target, ignore_errors=True)
            scratch.rename(target)

    def restored(self, weights: Path) -> Any:
        """With what `save` left in the folder of weights, if it left anything."""
        with blamed(self.name):
            learner = self.found() if isinstance(self.found, type) else self.found
            if self.saved_in(weights).is_dir():
                learner.load(self.saved_in(weights))
        return learner


def load(reference: str, folder: Path = Path()) -> OwnLearner:
    """The class or object that `module:name` or `file.py:name` means. Loading it runs its code."""
    place, _, name = reference.rpartition(":")
    if not place or not name:
        raise InputError(f"a learner is named as module:name or file.py:name, not {reference!r}")
    try:
        path = str(located(place, folder)) if place.lower().endswith(".py") else None
        found = runpy.run_path(path)[name] if path else resolve_name(reference)
        path = path or getattr(sys.modules.get(place), "__file__", None)
        learner = found() if isinstance(found, type) else found
        is_learner = isinstance(getattr(learner, "name", None), str) and hasattr(learner, "probabilities")
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot load the learner: {type(error).__name__}: {error}", reference) from None
    if not is_learner:
        raise InputError("a learner has a `name` and a method `probabilities(problems)`", reference)
    code = hashlib.sha256(name.encode() + (read_bytes(Path(path)) if path else place.encode()))
    return OwnLearner(found, learner.name, code.hexdigest())


def folder_name(learner: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]+", "-", learner)[:60]


@contextmanager
def blamed(learner: str) -> Iterator[None]:
    """An exception in a learner's code becomes an error that names it."""
    try:
        yield
    except RiataError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(f"the learner {learner!r} failed: {type(error).__name__}: {error}") from None
