"""Stored weights: for each learner a file of parameters, and a card in JSON that vouches for it."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np

from riata.errors import InputError
from riata.files import file_errors, replacing
from riata.kernels.operators import OPERATOR
from riata.learners.calibration import Calibration
from riata.learners.datasets import read_versioned
from riata.learners.problems import Problem
from riata.logic.formula import Op

FORMAT, VERSION = "riata-weights", 1
SHIPPED = Path(__file__).parent / "weights"
STORED = {"xgboost-probing": ".ubj", "xgboost-structural": ".ubj", "gnn": ".safetensors"}
STORED |= {"xgboost-circuit": ".ubj", "xgboost-schedule": ".ubj"}
STORED |= {"gnn-circuit": ".safetensors", "gnn-schedule": ".safetensors"}
"""The learners that have weights, and the extension of each one's parameters."""
FAR = 2
"""A problem this many times larger than any in training gets a warning."""


def job_of(learner: str) -> str:
    """`circuit` or `schedule` as its name says, or else `graph`: verdicts on Kripke structures."""
    job = learner.partition("-")[2]
    return job if job in ("circuit", "schedule") else "graph"


def reads_circuits(learner: str) -> bool:
    return job_of(learner) != "graph"


def predicts_times(learner: str) -> bool:
    return job_of(learner) == "schedule"


class Region(msgspec.Struct, frozen=True):
    """Where the features of training problems lay; see `novelty`."""

    kinds: tuple[str, ...]
    low: tuple[float, ...]
    high: tuple[float, ...]
    most_excess: float


class TrainingRange(msgspec.Struct, frozen=True, omit_defaults=True):
    """A learner that reads circuits has only a region, and another has none."""

    length: int = 0
    states: int = 0
    operators: tuple[str, ...] = ()
    region: Region | None = None

    @classmethod
    def of(cls, problems: Sequence[Problem]) -> TrainingRange:
        ops = np.unique(np.concatenate([formula.array[:, OPERATOR] for _, formula in problems]))
        longest = max(formula.length for _, formula in problems)
        return cls(longest, max(model.states for model, _ in problems), tuple(Op(op).name for op in ops))


class Card(msgspec.Struct, frozen=True, kw_only=True):
    learner: str
    inputs: tuple[str, ...]
    """The names of what the parameters expect to be fed, in order."""
    calibration: Calibration
    validation_loss: float
    trained_on: TrainingRange
    commands: tuple[str, ...]
    sha256: str = ""


def card_path(folder: Path, learner: str) -> Path:
    return folder / f"{learner}.json"


def save(folder: Path, card: Card, parameters: bytes) -> Card:
    """Returns the card as stored, with the parameters' checksum."""
    card = msgspec.structs.replace(card, sha256=hashlib.sha256(parameters).hexdigest())
    members = msgspec.to_builtins(card)
    path = card_path(folder, card.learner)
    with replacing(path) as new_card, replacing(path.with_suffix(STORED[card.learner])) as new_parameters:
        new_parameters.write_bytes(parameters)
        new_card.write_text(json.dumps({"format": FORMAT, "version": VERSION} | members, indent=1) + "\n")
    return card


def read_card(folder: Path, learner: str) -> Card:
    path = card_path(folder, learner)
    try:
        card = msgspec.convert(read_versioned(path, FORMAT, VERSION), Card)
    except msgspec.ValidationError as error:
        raise damaged(path, str(error)) from None
    except InputError as error:
        raise damaged(path, error.message) from None
    if card.learner != learner:
        raise damaged(path, f"they are those of {card.learner}")
    return card


def read_parameters(folder: Path, card: Card, inputs: Sequence[str]) -> bytes:
    """Checked against the card before any library parses them."""
    path = folder / (card.learner + STORED[card.learner])
    if card.inputs != tuple(inputs):
        raise damaged(path, "they expect other inputs than this version of Riata computes")
    with file_errors(path, "read"):
        parameters = path.read_bytes()
    if hashlib.sha256(parameters).hexdigest() != card.sha256:
        raise damaged(path, f"the file does not match the checksum in {card.learner}.json")
    return parameters


def damaged(path: Path, cause: str) -> InputError:
    cure = "install Riata again" if path.parent == SHIPPED else "run riata train again"
    return InputError(f"these weights are damaged or mismatched: {cause}; {cure}", str(path))
