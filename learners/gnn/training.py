"""Trains the network on the truth of every subformula, at every state and on every sampled lasso."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

import numpy as np
import safetensors.torch
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from riata.errors import UnavailableError
from riata.learners.course import Course
from riata.learners.gnn.curriculum import Curriculum, TrainingBatch
from riata.learners.gnn.network import Network
from riata.learners.gnn.scoring import using_threads
from riata.runtime.deadline import Deadline

_LEARNING_RATE = 0.01
_WARM_UP_STEPS = 50
_FIRST_LEVELS, _LAST_LEVELS = 3, 18
"""Formulas get deeper as training goes on: shallow ones are cheap, and their operands are already right."""
_MOST_STEPS_BETWEEN_CHECKS = 250
_FEWEST_CHECKS = 10
_PATIENCE = 12
"""Checks on the validation split without a new best, after which training stops."""
_VALIDATION_BATCHES = 60


def fit(learner: str, course: Course) -> bytes:
    """Return the parameters that did best on the validation split."""
    settings = course.settings
    trainer = _Trainer(settings.seed, _device(settings.device))
    if saved := course.restore(learner):
        trainer.load(saved)
    course.report(f"{learner}: preparing examples for the {trainer.device}")
    curriculum = Curriculum([example.problem for example in course.train])
    held_out = Curriculum([example.problem for example in course.validation])
    rng = np.random.default_rng(settings.seed)
    validation = [
        held_out.draw(rng) for _ in range(min(_VALIDATION_BATCHES, math.isqrt(len(course.validation))))
    ]
    interval = min(_MOST_STEPS_BETWEEN_CHECKS, math.ceil(settings.steps / _FEWEST_CHECKS))
    with using_threads(settings.threads):
        while trainer.step < min(settings.steps, trainer.best_step + _PATIENCE * interval):
            training_batch = curriculum.draw(np.random.default_rng([settings.seed, 1, trainer.step]))
            levels = _FIRST_LEVELS + (_LAST_LEVELS - _FIRST_LEVELS) * trainer.step // settings.steps
            trainer.learn(training_batch.lowest(levels), _rate(trainer.step, settings.steps))
            if trainer.step % interval == 0 or trainer.step == settings.steps:
                loss = trainer.validate(validation)
                course.checkpoint(learner, trainer.save())
                course.report(
                    f"{learner}: step {trainer.step} of {settings.steps}, validation loss {loss:.4f}"
                )
    return safetensors.torch.save(trainer.best)


def _device(asked: str) -> str:
    if asked == "cuda" and not torch.cuda.is_available():
        raise UnavailableError("torch finds no CUDA device; use --device cpu")
    return "cuda" if asked != "cpu" and torch.cuda.is_available() else "cpu"


def _rate(step: int, steps: int) -> float:
    return _LEARNING_RATE * min(1, (step + 1) / _WARM_UP_STEPS) * (1 + math.cos(math.pi * step / steps)) / 2


class _Trainer:
    def __init__(self, seed: int, device: str) -> None:
        self.device = device
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            self.network = Network().to(device)
        self.optimizer = torch.optim.Adam(self.network.parameters(), betas=(0.9, 0.99), fused=True)
        self.step = self.best_step = 0
        self.best_loss, self.best = math.inf, _copied(self.network.state_dict())

    def loss(self, training_batch: TrainingBatch) -> Tensor:
        outputs = self.network(training_batch.batch, Deadline())
        return sum(
            binary_cross_entropy_with_logits(logits, torch.as_tensor(truth).to(logits))
            for logits, truth in zip(
                outputs, (training_batch.on_states, training_batch.on_paths), strict=True
            )
        )

    def learn(self, training_batch: TrainingBatch, rate: float) -> None:
        self.optimizer.param_groups[0]["lr"] = rate
        self.optimizer.zero_grad()
        self.loss(training_batch).backward()
        for stream in (self.network.paths, self.network.states):
            torch.nn.utils.clip_grad_norm_(stream.parameters(), 0.5)
        self.optimizer.step()
        self.step += 1

    def validate(self, validation: Sequence[TrainingBatch]) -> float:
        with torch.no_grad():
            loss = float(np.mean([self.loss(training_batch).item() for training_batch in validation]))
        if loss < self.best_loss:
            self.best_loss, self.best_step, self.best = loss, self.step, _copied(self.network.state_dict())
        return loss

    def save(self) -> bytes:
        groups = {"now": self.network.state_dict(), "best": self.best} | self.optimizer.state_dict()["state"]
        tensors = {f"{group}/{name}": value for group in groups for name, value in groups[group].items()}
        tensors["run/progress"] = torch.tensor(
            [self.step, self.best_step, self.best_loss], dtype=torch.float64
        )
        return safetensors.torch.save(_copied(tensors))

    def load(self, saved: bytes) -> None:
        groups: dict[str, dict[str, Tensor]] = {}
        for key, value in safetensors.torch.load(saved).items():
            group, name = key.split("/")
            groups.setdefault(group, {})[name] = value.clone()
        step, best_step, self.best_loss = groups.pop("run")["progress"].tolist()
        self.step, self.best_step, self.best = int(step), int(best_step), groups.pop("best")
        self.network.load_state_dict(groups.pop("now"))
        moments = {int(number): state for number, state in groups.items()}
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": moments})


def _copied(tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {name: value.detach().cpu().clone() for name, value in tensors.items()}
