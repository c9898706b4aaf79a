"""Runs an experiment: trains each learner for each seed and fold, and compares them on what was held out.

A run has a folder, named by a digest of all that its result depends on, with its weights and its answers.
So a second call trains only what is new, changed or was cut short.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile

import msgspec
import numpy as np

from riata.errors import InputError
from riata.files import located, replacing
from riata.learners import observation_cache
from riata.learners.course import Course, Settings
from riata.learners.datasets import SPLITS
from riata.learners.laboratory import comparison, contestants, labelled, own_learners, splitting, training
from riata.learners.laboratory.contestants import Answer
from riata.learners.laboratory.experiment_file import Entrant, Experiment, read_experiment
from riata.learners.laboratory.kripke_figures import sizes_of
from riata.learners.laboratory.own_learners import Learner, OwnLearner
from riata.learners.laboratory.splitting import Fold
from riata.learners.laboratory.trials import Trial
from riata.learners.stored import best_learner, implementation
from riata.options import Options

_ANSWERS = "answers.npz"


class _Contestant(NamedTuple):
    name: str
    entrant: Entrant
    learner: str | OwnLearner
    """A stored learner goes by its name."""

    @property
    def is_trainable(self) -> bool:
        return isinstance(self.learner, str) or self.learner.can("fit")


def run(path: Path, report: Callable[[str], None]) -> dict[str, Any]:
    """The figures of the report. Paths in the file start at its folder, and the runs are kept beside it."""
    experiment = read_experiment(path)
    options, own = Options(timeout=experiment.timeout), _own_learners(experiment, path)
    data, folds = _folds(experiment, path.parent, report)
    field = _contestants(experiment, own, data, folds)
    for note in data.notes:
        report(note)
    command, trials = f"riata compare {path.name}", []
    made_by = (*filter(None, data.made_by.values()), command)
    for number, fold in enumerate(folds, 1):
        answers: dict[str, list[Answer]] = {contestant.name: [] for contestant in field}
        for seed, contestant in product(experiment.seeds, field):
            if contestant.is_trainable or seed == experiment.seeds[0]:
                settings = experiment.settings(contestant.entrant, seed)
                label = f"seed-{seed}" + (f"-fold-{number}" if experiment.folds else "")
                folder = path.with_suffix(".runs") / own_learners.folder_name(contestant.name)
                folder /= f"{label}-{_digest(contestant.learner, settings, fold, data.has_circuits)}"
                course = training.course_of(fold, folder, settings, _prefixed(report, label))
                answers[contestant.name].append(_answer(contestant.learner, course, fold, made_by))
        trials.append(Trial([*fold.train, *fold.validation], fold.test, answers))
    sizes = {} if data.has_circuits else sizes_of([entry.problem for fold in folds for entry in fold.train])
    trained = {size: int(values.max()) for size, values in sizes.items()}
    commands = {contestant.name: [command] for contestant in field}
    about = {
        "seeds": experiment.seeds,
        "folds": [dict(zip(SPLITS, map(len, fold), strict=True)) for fold in folds],
        "parameters": {
            contestant.name: msgspec.to_builtins(contestant.entrant.parameters) for contestant in field
        },
    }
    return comparison.figures_of(trials, data, commands, trained, options, report) | {"experiment": about}


def _own_learners(experiment: Experiment, path: Path) -> dict[str, OwnLearner]:
    """Every learner's name is checked before the long work."""
    own = {}
    for number, entrant in enumerate(experiment.entrants):
        try:
            if ":" not in entrant.learner:
                training.require_known(entrant.learner)
                continue
            own[entrant.learner] = own_learners.load(entrant.learner, path.parent)
            if entrant.parameters and not own[entrant.learner].can("fit"):
                raise InputError("a learner without `fit` takes no parameters")
        except InputError as error:
            raise InputError(f"{error} - at `learners[{number}]`", str(path)) from None
    return own


def _folds(
    experiment: Experiment, folder: Path, report: Callable[[str], None]
) -> tuple[labelled.Data, list[Fold]]:
    sources, tested = (
        [located(name, folder) for name in names] for names in (experiment.data, experiment.test)
    )
    seed, share = experiment.split_seed, experiment.validation_share
    if not tested:
        data = labelled.read(sources, SPLITS, report)
        if experiment.folds:
            return data, splitting.cross_validation(data, experiment.folds, seed, share)
        if not (fold := splitting.hold_out(data, seed, share, experiment.test_share)).test:
            raise InputError("the test split has no problems; set `folds` or `test`", str(sources[0]))
        if data.has_circuits:  # two data sets may place one family differently
            seen = {entry.relatives for entry in (*fold.train, *fold.validation)}
            data.notes.extend(comparison.relatives_note(fold.test, seen))
        return data, [fold]
    as_tasks = labelled.has_circuits(tested, SPLITS[2:])
    data = labelled.read(sources, SPLITS[:2], report, as_tasks=as_tasks)
    test = labelled.read(tested, SPLITS[2:], report, as_tasks=data.has_circuits)
    fold = splitting.hold_out(data, seed, share, 0)._replace(test=test.entries)
    seen = {entry.relatives for entry in data.entries if data.has_circuits or entry.split is None}
    notes = [*data.notes, *test.notes, *comparison.relatives_note(test.entries, seen)]
    return replace(data, made_by={**data.made_by, **test.made_by}, notes=notes), [fold]


def _contestants(
    experiment: Experiment, own: dict[str, OwnLearner], data: labelled.Data, folds: Sequence[Fold]
) -> list[_Contestant]:
    field = []
    for entrant in experiment.entrants:
        if learner := own.get(entrant.learner):
            field.append(_Contestant(entrant.name or learner.name, entrant, learner))
            continue
        stored = training.meant_by(entrant.learner, data, folds)
        for name in stored:
            shown = f"{entrant.name} ({name})" if entrant.name and len(stored) > 1 else entrant.name or name
            field.append(_Contestant(shown, entrant, name))
    contestants.require_distinct([contestant.name for contestant in field])
    return field


def _digest(learner: str | OwnLearner, settings: Settings, fold: Fold, has_circuits: bool) -> str:
    if isinstance(learner, OwnLearner):
        code = [learner.code]
    else:
        code = [learner, *implementation(learner, "scoring").inputs(learner)]
    return training.fingerprint(fold, settings, code, has_circuits and observation_cache.version())


def _prefixed(report: Callable[[str], None], label: str) -> Callable[[str], None]:
    return lambda text: report(f"{label}: {text}")


def _answer(learner: str | OwnLearner, course: Course, fold: Fold, commands: tuple[str, ...]) -> Answer:
    path = course.folder / _ANSWERS
    with suppress(OSError, ValueError, EOFError, KeyError, BadZipFile), np.load(path) as stored:
        return Answer(*(stored[name] for name in Answer._fields))
    answer = contestants.ask(_trained(learner, course, commands), [entry.problem for entry in fold.test])
    with replacing(path) as scratch:
        np.savez(scratch, probabilities=answer.probabilities, seconds=answer.seconds)
    if isinstance(learner, str):
        course.checkpoint_path(learner).unlink(missing_ok=True)
    return answer


def _trained(learner: str | OwnLearner, course: Course, commands: tuple[str, ...]) -> Learner:
    if isinstance(learner, str):
        training.train_stored(learner, course, commands)
        return best_learner(learner, course.folder)
    trained: Learner = learner.trained(course) if learner.can("fit") else learner.untrained()
    if learner.can("fit") and learner.can("save"):
        learner.save(trained, course.folder)
    return trained
