"""Trains the streams on the truth of every subformula, at every state and on every sampled lasso.

The read-out is trained after them, on the verdicts of whole formulas.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import safetensors.torch
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from riata.errors import InputError
from riata.learners.course import Course
from riata.learners.gnn.curriculum import Curriculum, TrainingBatch
from riata.learners.gnn.network import Network, ReadOut
from riata.learners.gnn.scoring import Scorer
from riata.learners.torch_runs import TrainingRun, device_for, seeded, using_threads
from riata.options import Options
from riata.runtime.deadline import Deadline

HYPERPARAMETERS = {
    "learning_rate": 0.01,
    "warm_up_steps": 50,
    "gradient_clip": 0.5,
    # Formulas get deeper as training goes on: shallow ones are cheap, and their operands are already right.
    "first_levels": 3,
    "last_levels": 18,
    # Checks on the validation split without a new best, after which training stops.
    "patience": 12,
    "read_out_examples": 8000,
    "read_out_penalty": 1.0,
}
_MOST_STEPS_BETWEEN_CHECKS = 250
_FEWEST_CHECKS = 10
_VALIDATION_BATCHES = 60
_READ_OUT_ITERATIONS = 200


def fit(learner: str, course: Course) -> bytes:
    chosen = course.settings.with_defaults(HYPERPARAMETERS)
    for name, value in chosen.items():
        if not 0 < value < math.inf:
            raise InputError(f"the hyperparameter {name!r} must be a number above 0, not {value}")
    with using_threads(course.settings.threads):
        streams = _fit_streams(learner, course, chosen)
        return safetensors.torch.save(streams | _fit_read_out(learner, course, streams, chosen))


def _fit_streams(learner: str, course: Course, chosen: Mapping[str, Any]) -> dict[str, Tensor]:
    """Return the parameters that did best on the validation split."""
    settings, device = course.settings, device_for(course.settings.device)
    with seeded(settings.seed):
        network = Network().to(device)
    run = TrainingRun(network, torch.optim.Adam(network.parameters(), betas=(0.9, 0.99), fused=True))
    if saved := course.restore(learner):
        run.load(saved)
    if run.step == settings.steps:
        return run.best
    course.report(f"{learner}: preparing examples for the {device}")
    curriculum = Curriculum([example.problem for example in course.train])
    held_out = Curriculum([example.problem for example in course.validation])
    rng = np.random.default_rng(settings.seed)
    validation = [
        held_out.draw(rng) for _ in range(min(_VALIDATION_BATCHES, math.isqrt(len(course.validation))))
    ]
    interval = min(_MOST_STEPS_BETWEEN_CHECKS, math.ceil(settings.steps / _FEWEST_CHECKS))
    first, last = chosen["first_levels"], chosen["last_levels"]
    while run.step < min(settings.steps, run.best_step + chosen["patience"] * interval):
        training_batch = curriculum.draw(np.random.default_rng([settings.seed, 1, run.step]))
        run.optimizer.param_groups[0]["lr"] = _rate(run.step, settings.steps, chosen)
        run.optimizer.zero_grad()
        _loss(network, training_batch.lowest(first + (last - first) * run.step // settings.steps)).backward()
        for stream in (network.paths, network.states):
            torch.nn.utils.clip_grad_norm_(stream.parameters(), chosen["gradient_clip"])
        run.optimizer.step()
        run.step += 1
        if run.step % interval == 0 or run.step == settings.steps:
            with torch.no_grad():
                loss = float(np.mean([_loss(network, each).item() for each in validation]))
            run.keep_if_best(loss)
            course.checkpoint(learner, run.save())
            course.report(f"{learner}: step {run.step} of {settings.steps}, validation loss {loss:.4f}")
    return run.best


def _fit_read_out(
    learner: str, course: Course, streams: dict[str, Tensor], chosen: Mapping[str, Any]
) -> dict[str, Tensor]:
    """It has so few parameters that L-BFGS takes all examples at once, on the CPU."""
    course.report(f"{learner}: training the read-out")
    order = np.random.default_rng([course.settings.seed, 2]).permutation(len(course.train))
    examples = [course.train[number] for number in order[: chosen["read_out_examples"]]]
    scorer, options = Scorer(learner, safetensors.torch.save(streams)), Options(device=course.settings.device)
    pooled = torch.tensor(scorer.pooled([example.problem for example in examples], options, Deadline()))
    holds = torch.tensor([float(example.holds) for example in examples])
    with seeded(course.settings.seed):
        read_out = ReadOut()
    optimizer = torch.optim.LBFGS(
        read_out.parameters(), max_iter=_READ_OUT_ITERATIONS, line_search_fn="strong_wolfe"
    )

    def loss() -> Tensor:
        optimizer.zero_grad()
        size = read_out.mix.weight.square().sum() + read_out.write.weight.square().sum()
        misfit = binary_cross_entropy_with_logits(read_out(pooled), holds, reduction="sum")
        total = misfit + chosen["read_out_penalty"] * size
        total.backward()
        return total.detach()

    optimizer.step(loss)
    return read_out.state_dict(prefix="read_out.")


def _rate(step: int, steps: int, chosen: Mapping[str, Any]) -> float:
    warmth = min(1, (step + 1) / chosen["warm_up_steps"])
    return float(chosen["learning_rate"] * warmth * (1 + math.cos(math.pi * step / steps)) / 2)


def _loss(network: Network, training_batch: TrainingBatch) -> Tensor:
    outputs = network(training_batch.batch, Deadline())
    return sum(
        binary_cross_entropy_with_logits(logits, torch.as_tensor(truth).to(logits))
        for logits, truth in zip(outputs, (training_batch.on_states, training_batch.on_paths), strict=True)
    )
