"""What a learner is given to train with: settings, examples, and a place for checkpoints."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from riata.errors import InputError
from riata.files import file_errors, replacing
from riata.options import Options

_DIGEST_BYTES = hashlib.sha256().digest_size


@dataclass(frozen=True, kw_only=True)
class Settings:
    seed: int = 0
    rounds: int = 1000
    """The most trees that XGBoost grows."""
    steps: int = 6000
    """The most batches that the GNN sees."""
    threads: int = 1
    device: str = "auto"
    parameters: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """Hyperparameters that take the place of the learner's defaults."""

    def __post_init__(self) -> None:
        Options(device=self.device)
        if min(self.rounds, self.steps, self.threads) < 1 or not 0 <= self.seed < 2**32:
            raise InputError("rounds, steps and threads must be at least 1, and the seed from 0 to 2^32 - 1")

    def with_defaults(self, defaults: Mapping[str, Any]) -> dict[str, Any]:
        """A learner's hyperparameters. A given one must have a default, and be of the default's type."""
        merged = dict(defaults)
        for name, value in self.parameters.items():
            if name not in defaults:
                known = ", ".join(sorted(defaults)) or "none"
                raise InputError(f"there is no hyperparameter {name!r}; this learner has {known}")
            try:
                merged[name] = msgspec.convert(value, type(defaults[name]))
            except msgspec.ValidationError as error:
                raise InputError(f"the hyperparameter {name!r} cannot be {value!r}: {error}") from None
        return merged


@dataclass(frozen=True)
class Course:
    settings: Settings
    train: Sequence[Any]
    """`Example`s for the learners of Kripke structures, and `Task`s for those of circuits."""
    validation: Sequence[Any]
    folder: Path
    fingerprint: str
    """Of the data and the settings, so that only the same run resumes from a checkpoint."""
    report: Callable[[str], None]

    def checkpoint_path(self, learner: str) -> Path:
        return self.folder / f"{learner}.{self.fingerprint}.checkpoint"

    def checkpoint(self, learner: str, state: bytes) -> None:
        with replacing(self.checkpoint_path(learner)) as scratch:
            scratch.write_bytes(hashlib.sha256(state).digest() + state)

    def restore(self, learner: str) -> bytes | None:
        path = self.checkpoint_path(learner)
        if not path.exists():
            return None
        with file_errors(path, "read"):
            content = path.read_bytes()
        digest, state = content[:_DIGEST_BYTES], content[_DIGEST_BYTES:]
        if hashlib.sha256(state).digest() != digest:
            raise InputError("the checkpoint is damaged; delete it to train from the start", str(path))
        self.report(f"{learner}: resuming from {path.name}")
        return state
