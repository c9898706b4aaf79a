"""Trains the network on verdicts, or on the engines' times.

Examples are drawn in proportion to their weights, so that little time goes to those that count for little.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import safetensors.torch
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from riata.errors import InputError
from riata.kernels.compilation import Array
from riata.learners.circuit_gnn.batches import collate
from riata.learners.circuit_gnn.network import VERDICT, Network, Shape
from riata.learners.course import Course, Settings
from riata.learners.observations import Observation
from riata.learners.tasks import Task
from riata.learners.torch_runs import TrainingRun, device_for, seeded, using_threads

_CHECKS = 12
_WARM_UP = 0.05
_SHORTEST_EPOCH = 1000
"""A small data set needs no fewer steps to be fitted, and early stopping ends the run in time."""


class Hyperparameters(NamedTuple):
    width: int = 16
    layers: int = 3
    hidden: int = 32
    global_features: bool = True
    rate: float = 0.005
    decay: float = 0.1
    """AdamW's weight decay."""
    dropout: float = 0.3
    epochs: int = 10
    """Each draws as many examples as there are, and at least `_SHORTEST_EPOCH`."""
    batch: int = 32
    patience: int = 6
    """Checks on the validation split without a new best, after which training stops."""
    easy_weight: float = 0.3
    """Of a problem that the portfolio decides at once."""
    settled_weight: float = 0.15
    """Of the verdict on a problem that the probes settle."""

    @classmethod
    def of(cls, settings: Settings) -> Hyperparameters:
        chosen = settings.with_defaults(cls._field_defaults)
        for name, value in chosen.items():
            may_be_zero = name in ("layers", "global_features", "decay", "dropout")
            limit = 1 if name == "dropout" else math.inf
            if not 0 <= value < limit or not (value or may_be_zero):
                bounds = ("at least 0" if may_be_zero else "above 0") + (" and below 1" * (limit == 1))
                raise InputError(f"the hyperparameter {name!r} must be {bounds}, not {value}")
        return cls(**chosen)


class Examples(NamedTuple):
    observations: Sequence[Observation]
    targets: Array
    """NaN where the answer is not known."""
    weights: Array
    """They sum to 1."""

    def losses(self, network: Network, numbers: Sequence[int], device: str) -> Tensor:
        """By example: the mean cross entropy of its known answers."""
        logits = network(collate([self.observations[number] for number in numbers], device))
        targets = torch.as_tensor(self.targets[numbers], device=device).view(len(numbers), -1)
        known = ~targets.isnan()
        losses = binary_cross_entropy_with_logits(
            logits.view_as(targets), targets.nan_to_num(), reduction="none"
        )
        return (losses * known).sum(1) / known.sum(1)


def fit(learner: str, course: Course) -> bytes:
    """Return the parameters that did best on the validation split, or the last if that has no examples."""
    settings, chosen = course.settings, Hyperparameters.of(course.settings)
    device = device_for(settings.device)
    train, validation = (examples_of(learner, tasks, chosen) for tasks in (course.train, course.validation))
    if not train.observations:
        wanted = (
            "a known verdict" if learner == VERDICT else "the times of its engines; riata label adds them"
        )
        raise InputError(f"{learner} has nothing to train on: no problem has {wanted}")
    draws = chosen.epochs * max(len(train.observations), _SHORTEST_EPOCH)
    steps = min(settings.steps, math.ceil(draws / chosen.batch))
    interval = math.ceil(steps / _CHECKS)
    course.report(f"{learner}: training on {len(train.observations):,} problems, on the {device}")
    with using_threads(settings.threads):
        run = _start(learner, train, chosen, settings.seed, device)
        if saved := course.restore(learner):
            run.load(saved)
        while run.step < min(steps, run.best_step + chosen.patience * interval):
            run.optimizer.param_groups[0]["lr"] = chosen.rate * _share_of_rate((run.step + 0.5) / steps)
            _learn(run, train, chosen.batch, np.random.default_rng([settings.seed, run.step]), device)
            if run.step % interval == 0 or run.step == steps:
                news = f"{learner}: step {run.step} of {steps}"
                if validation.observations:
                    run.keep_if_best(loss := _mean_loss(run.network, validation, chosen.batch, device))
                    news += f", validation loss {loss:.4f}"
                else:
                    run.keep_if_best(-run.step)
                course.checkpoint(learner, run.save())
                course.report(news)
    if run.best_step == 0:
        raise InputError(f"the training of {learner} diverged; try a lower rate")
    return safetensors.torch.save(run.best)


def examples_of(learner: str, tasks: Sequence[Task], chosen: Hyperparameters) -> Examples:
    """The tasks with some known answer.

    A family of n similar problems weighs as much as √n lone ones, and both verdicts weigh the same.
    """
    if learner == VERDICT:
        tasks = [task for task in tasks if task.holds is not None]
        targets = np.array([task.holds for task in tasks], np.float32)
    else:
        tasks = [task for task in tasks if not np.isnan(task.finished).all()]
        targets = np.array([task.finished for task in tasks], np.float32)
    is_settled = np.array(
        [learner == VERDICT and task.observation.settled is not None for task in tasks], bool
    )
    groups = [
        (task.family, task.holds, task.is_hard, settled)
        for task, settled in zip(tasks, is_settled, strict=True)
    ]
    sizes = Counter(groups)
    weights = np.array([(1 if task.is_hard else chosen.easy_weight) for task in tasks], float)
    weights *= np.where(is_settled, chosen.settled_weight, 1) / np.sqrt([sizes[group] for group in groups])
    if learner == VERDICT:
        weights *= [task.importance for task in tasks]
        # Apart, since the network decides only what the probes leave open.
        for part in (is_settled, ~is_settled):
            total = weights[part].sum()
            for verdict in np.unique(targets[part]):
                weights[part & (targets == verdict)] *= total / 2 / weights[part & (targets == verdict)].sum()
    return Examples([task.observation for task in tasks], targets, weights / weights.sum())


def _start(learner: str, train: Examples, chosen: Hyperparameters, seed: int, device: str) -> TrainingRun:
    with seeded(seed):
        shape = Shape(chosen.width, chosen.layers, chosen.hidden, chosen.global_features)
        network = Network(learner, shape, chosen.dropout)
    if network.summary is not None:
        features = np.stack([observation.features for observation in train.observations])
        network.summary.standardise_on(torch.as_tensor(features), torch.as_tensor(train.weights).float())
    optimizer = torch.optim.AdamW(network.to(device).parameters(), weight_decay=chosen.decay, fused=True)
    return TrainingRun(network, optimizer)


def _share_of_rate(progress: float) -> float:
    return min(1, progress / _WARM_UP) * (1 + math.cos(math.pi * progress)) / 2


def _learn(run: TrainingRun, train: Examples, size: int, rng: np.random.Generator, device: str) -> None:
    """All randomness comes from `rng`, so that a resumed run takes the same steps."""
    numbers = rng.choice(len(train.weights), size, p=train.weights).tolist()
    run.optimizer.zero_grad()
    with seeded(int(rng.integers(2**32)), device):
        train.losses(run.network.train(), numbers, device).mean().backward()
    torch.nn.utils.clip_grad_norm_(run.network.parameters(), 1.0)
    run.optimizer.step()
    run.step += 1


def _mean_loss(network: Network, examples: Examples, size: int, device: str) -> float:
    numbers = list(range(len(examples.weights)))
    with torch.no_grad():
        parts = [
            examples.losses(network.eval(), numbers[start : start + size], device)
            for start in numbers[::size]
        ]
    return float(torch.cat(parts).cpu().numpy() @ examples.weights)
