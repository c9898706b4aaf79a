"""The TOML file that describes an experiment."""

from __future__ import annotations

import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from riata.errors import InputError
from riata.files import read_text
from riata.learners.course import Settings
from riata.learners.laboratory.training import VALIDATION_SHARE

_Count = Annotated[int, Meta(ge=1)]
_Seed = Annotated[int, Meta(ge=0, lt=2**32)]
_Share = Annotated[float, Meta(gt=0, lt=1)]
_Text = Annotated[str, Meta(pattern=r"\A[^\x00]+\Z")]
_POSITION = re.compile(r"(.*) \(at line (\d+), column (\d+)\)", re.DOTALL)


class Entrant(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    learner: _Text
    """As for `riata train --learner`."""
    name: _Text | None = None
    rounds: _Count = Settings.rounds
    steps: _Count = Settings.steps
    parameters: dict[str, Any] = {}


class Experiment(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    data: Annotated[list[_Text], Meta(min_length=1)]
    learners: Annotated[list[_Text | Entrant], Meta(min_length=1)]
    test: list[_Text] = []
    """Sources that are only tested on, in place of a part of `data`."""
    seeds: Annotated[list[_Seed], Meta(min_length=1)] = msgspec.field(default_factory=lambda: [0])
    folds: Annotated[int, Meta(ge=2, le=1000)] | None = None
    validation_share: _Share = VALIDATION_SHARE
    test_share: _Share = 0.2
    split_seed: _Seed = 0
    device: Literal["auto", "cpu", "cuda"] = "auto"
    threads: _Count = 1
    timeout: Annotated[float, Meta(gt=0)] = 2.0

    def __post_init__(self) -> None:
        if len(set(self.seeds)) < len(self.seeds):
            raise ValueError("`seeds` has a seed twice")
        if self.folds and self.test:
            raise ValueError("`folds` and `test` both say what to test on; give one of them")
        if not (self.folds or self.test) and self.validation_share + self.test_share >= 1:
            raise ValueError("`validation_share` and `test_share` leave nothing to train on")

    @property
    def entrants(self) -> list[Entrant]:
        return [Entrant(entry) if isinstance(entry, str) else entry for entry in self.learners]

    def settings(self, entrant: Entrant, seed: int) -> Settings:
        return Settings(
            seed=seed,
            rounds=entrant.rounds,
            steps=entrant.steps,
            threads=self.threads,
            device=self.device,
            parameters=entrant.parameters,
        )


def read_experiment(path: Path) -> Experiment:
    text = read_text(path)
    try:
        return msgspec.convert(tomllib.loads(text), Experiment)
    except msgspec.ValidationError as error:
        raise InputError(str(error).replace("`$.", "`"), str(path)) from None
    except RecursionError:
        raise InputError("this is not valid TOML: it is nested too deeply", str(path)) from None
    except ValueError as error:
        if found := _POSITION.fullmatch(str(error)):
            line, column = int(found[2]), int(found[3])
            shown = text.split("\n")[line - 1]
            raise InputError(f"this is not valid TOML: {found[1]}", str(path), line, column, shown) from None
        raise InputError(f"this is not valid TOML: {error}", str(path)) from None
