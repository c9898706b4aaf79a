"""Trains learners on labelled problems, calibrates them on the validation split, and stores their weights."""

from __future__ import annotations

import json
import shlex
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from riata.errors import InputError
from riata.files import file_errors, replacing
from riata.learners import cards, novelty
from riata.learners.calibration import log_loss
from riata.learners.course import Course, Settings
from riata.learners.datasets import read_versioned
from riata.learners.laboratory import calibrating, contestants, labelled, own_learners, splitting
from riata.learners.laboratory.own_learners import OwnLearner
from riata.learners.laboratory.schedule_scores import is_timed
from riata.learners.laboratory.splitting import Fold
from riata.learners.stored import implementation
from riata.options import Options
from riata.runtime.deadline import Deadline

VALIDATION_SHARE = 0.2
_SEEN, _SEEN_FORMAT = "trained-on.json", "riata-trained-on"
_LEAST_PROBABILITY = 1e-6


class Trained(NamedTuple):
    """In place of a card, for a learner of a user's own."""

    learner: str
    validation_loss: float


def train(
    data: Path | Sequence[Path],
    folder: Path,
    learners: Sequence[str],
    settings: Settings,
    report: Callable[[str], None],
    validation_share: float = VALIDATION_SHARE,
) -> list[Any]:
    """Train the learners that the names mean, and give a card or a `Trained` for each.

    The test split of a data set is never read.
    """
    sources = [data] if isinstance(data, Path) else data
    own = [_saving_learner(wanted) for wanted in learners if ":" in wanted]
    contestants.require_distinct([learner.name for learner in own])
    asked = [wanted for wanted in learners if ":" not in wanted]
    for wanted in asked:
        require_known(wanted)
    report("reading the data")
    read = labelled.read(sources, ("train", "validation"), report)
    fold = splitting.hold_out(read, 0, validation_share, 0)
    names = list(dict.fromkeys(name for wanted in asked for name in meant_by(wanted, read, [fold])))
    for note in read.notes:
        report(note)
    course, made = course_of(fold, folder, settings, report), list[Any]()
    for name in names:
        words = ["riata", "train", *(source.name for source in sources), "-o", folder.name, "--learner", name]
        words += _flags(settings, validation_share)
        made.append(train_stored(name, course, (*filter(None, read.made_by.values()), shlex.join(words))))
    made += [_train_own(learner, course) for learner in own]
    _record_seen(folder, [*fold.train, *fold.validation], read.has_circuits)
    # Until all are done, a checkpoint spares a second run the learners that had finished.
    for name in names:
        course.checkpoint_path(name).unlink(missing_ok=True)
    return made


def require_known(wanted: str) -> None:
    if wanted != "xgboost" and wanted not in cards.STORED:
        raise InputError(
            f"learner {wanted!r} is not one of xgboost, {', '.join(cards.STORED)}, or your file.py:name"
        )


def meant_by(wanted: str, data: labelled.Data, folds: Sequence[Fold]) -> list[str]:
    """`xgboost` and `gnn` mean those of their learners that suit the data."""
    names = [name for name in cards.STORED if wanted in (name, name.partition("-")[0])]
    if not (names := [name for name in names if cards.reads_circuits(name) == data.has_circuits]):
        kinds = ["Kripke structures", "other models and requirements"]
        reads, has = kinds if data.has_circuits else kinds[::-1]
        raise InputError(f"{wanted} is for {reads}, and the data has {has}")
    parts = [part for fold in folds for part in (fold.train, fold.validation)]
    for name in list(filter(cards.predicts_times, names)):
        if not all(any(is_timed(entry.problem) for entry in part) for part in parts):
            need = 'it needs the engines\' "runs" in both the training and the validation split'
            if name == wanted:
                raise InputError(f"{name} cannot be trained: {need}; riata label times hard problems")
            data.notes.append(f"{name} was left out: {need}")
            names.remove(name)
    for name in names:
        implementation(name, "training")
    return names


def course_of(fold: Fold, folder: Path, settings: Settings, report: Callable[[str], None]) -> Course:
    with file_errors(folder, "write"):
        folder.mkdir(parents=True, exist_ok=True)
    train, validation = ([entry.problem for entry in part] for part in fold[:2])
    return Course(settings, train, validation, folder, fingerprint(fold[:2], settings), report)


def fingerprint(parts: Sequence[Sequence[labelled.Entry]], settings: Settings, *more: object) -> str:
    """A run may go on with another device, or other threads."""
    chosen = settings.seed, settings.rounds, settings.steps, sorted(settings.parameters.items())
    return labelled.fingerprint(parts, cards.VERSION, *chosen, *more)


def train_stored(name: str, course: Course, commands: tuple[str, ...]) -> cards.Card:
    if cards.reads_circuits(name):
        trained_on = novelty.range_of(course.train)
    else:
        trained_on = cards.TrainingRange.of([example.problem for example in course.train])
    if cards.predicts_times(name):
        train, validation = (list(filter(is_timed, part)) for part in (course.train, course.validation))
        course = replace(course, train=train, validation=validation)
    parameters = implementation(name, "training").fit(name, course)
    course.report(f"{name}: calibrating")
    scoring = implementation(name, "scoring")
    score = partial(scoring.Scorer(name, parameters), options=Options(), deadline=Deadline())
    calibration, loss = calibrating.BY_JOB[cards.job_of(name)](score, course)
    card = cards.Card(
        learner=name,
        inputs=tuple(scoring.inputs(name)),
        calibration=calibration,
        validation_loss=round(loss, 6),
        trained_on=trained_on,
        commands=commands,
    )
    return cards.save(course.folder, card, parameters)


def _saving_learner(reference: str) -> OwnLearner:
    learner = own_learners.load(reference)
    if not all(map(learner.can, ("fit", "save", "load"))):
        raise InputError(
            "riata train needs the methods `fit`, `save` and `load`; an experiment needs only `fit`",
            reference,
        )
    return learner


def _train_own(own: OwnLearner, course: Course) -> Trained:
    learner = own.trained(course)
    own.save(learner, course.folder)
    problems = calibrating.that_matter(course.validation, course.settings.seed)
    given = contestants.ask(learner, problems).probabilities.clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
    return Trained(own.name, log_loss(given, np.array([problem.holds for problem in problems])))


def _flags(settings: Settings, validation_share: float) -> list[str]:
    plain = {name: value for name, value in asdict(settings).items() if name != "parameters"}
    flags = [word for name, value in plain.items() for word in (f"--{name}", str(value))]
    for name, value in settings.parameters.items():
        flags += ["--parameter", f"{name}={json.dumps(value)}"]
    return flags + (
        [] if validation_share == VALIDATION_SHARE else ["--validation-share", str(validation_share)]
    )


def _record_seen(folder: Path, entries: Sequence[labelled.Entry], has_circuits: bool) -> None:
    """Generated data sets of Kripke structures have every family in every split, on purpose."""
    if seen := {entry.relatives for entry in entries if has_circuits or entry.split is None}:
        with replacing(folder / _SEEN) as scratch:
            scratch.write_text(
                json.dumps({"format": _SEEN_FORMAT, "version": 1, "families": sorted(seen)}) + "\n"
            )


def families_seen(folder: Path) -> list[str]:
    """Those that the last training into this folder of weights drew on."""
    if not (folder / _SEEN).is_file():
        return []
    families = read_versioned(folder / _SEEN, _SEEN_FORMAT, 1).get("families")
    return families if isinstance(families, list) else []
