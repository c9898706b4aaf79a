"""Trains learners on a data set, calibrates them on its validation split, and stores their weights."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np

from riata.errors import InputError
from riata.files import file_errors
from riata.learners import cards, datasets
from riata.learners.calibration import calibrate, log_loss
from riata.learners.course import Course, Settings
from riata.learners.stored import implementation
from riata.options import Options
from riata.runtime.deadline import Deadline

_CALIBRATION_EXAMPLES = 2400


def train(
    data: Path, folder: Path, learners: Sequence[str], settings: Settings, report: Callable[[str], None]
) -> list[cards.Card]:
    """Train the learners that the names mean; `xgboost` means both. The test split is never read."""
    names = list(dict.fromkeys(name for wanted in learners for name in _meant_by(wanted)))
    for name in names:
        implementation(name, "training")
    manifest = datasets.read_manifest(data)
    with file_errors(folder, "write"):
        folder.mkdir(parents=True, exist_ok=True)
    report("reading the data set")
    examples = datasets.read_split(data, "train"), datasets.read_split(data, "validation")
    course = Course(settings, *examples, folder, _fingerprint(data, settings), report)
    flags = " ".join(f"--{name} {value}" for name, value in asdict(settings).items() if name != "parameters")
    made = []
    for name in names:
        command = f"riata train {data.name} -o {folder.name} --learner {name} {flags}"
        made.append(_train_one(name, course, (str(manifest.get("command", "")), command)))
    # Until all are done, a checkpoint spares a second run the learners that had finished.
    for name in names:
        course.checkpoint_path(name).unlink(missing_ok=True)
    return made


def _meant_by(wanted: str) -> list[str]:
    names = [name for name in cards.STORED if wanted in (name, name.partition("-")[0])]
    if not names:
        raise InputError(f"learner {wanted!r} is not one of xgboost, {', '.join(cards.STORED)}")
    return names


def _train_one(name: str, course: Course, commands: tuple[str, ...]) -> cards.Card:
    parameters = implementation(name, "training").fit(name, course)
    course.report(f"{name}: calibrating")
    order = np.random.default_rng(course.settings.seed).permutation(len(course.validation))
    examples = [course.validation[number] for number in order[:_CALIBRATION_EXAMPLES]]
    scoring = implementation(name, "scoring")
    scores = scoring.Scorer(name, parameters)(
        [example.problem for example in examples], Options(), Deadline()
    )
    holds = np.array([example.holds for example in examples])
    calibration = calibrate(scores, holds)
    card = cards.Card(
        learner=name,
        inputs=tuple(scoring.inputs(name)),
        calibration=calibration,
        validation_loss=round(log_loss(calibration.probabilities(scores), holds), 6),
        trained_on=cards.TrainingRange.of([example.problem for example in course.train]),
        commands=commands,
    )
    return cards.save(course.folder, card, parameters)


def _fingerprint(data: Path, settings: Settings) -> str:
    digest = hashlib.sha256(repr((cards.VERSION, settings.seed, settings.rounds, settings.steps)).encode())
    for split in ("train", "validation"):
        with datasets.split_path(data, split).open("rb") as rows:
            digest.update(hashlib.file_digest(rows, "sha256").digest())
    return digest.hexdigest()[:12]
