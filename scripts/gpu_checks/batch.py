"""Packed problems on the GPU, beside all of the CPU's cores."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from riata.engines import packed
from riata.evidence.packed import replay_all
from riata.kernels.batch.deciding import decide_batch
from riata.kernels.batch.layout import Batch
from riata.kernels.compositional.solver import OUTCOME, VIOLATED
from riata.learners.families import random_problem
from riata.models.outline import outline_kripke
from scripts.gpu_checks import Check, Scale


def crossed_batch(family: str, length: int, side: int, states: int = 5) -> Batch:
    """Each of `side` random formulas on each of `side` random structures, with neighbours unlike in both."""
    rng = np.random.default_rng(0)
    problems = [random_problem(family, rng, length, states) for _ in range(side)]
    outlines = [outline_kripke(model) for model, _ in problems]
    once = packed.pack(outlines, range(side), [text for _, text in problems]).batch
    node_ends = np.concatenate([[0], np.cumsum(np.tile(np.diff(once.node_ends), side))])
    model_of = np.add.outer(np.arange(side), np.arange(side)).ravel() % side
    return Batch(np.tile(once.nodes, (side, 1)), node_ends, model_of, once.models)


def _agree(batch: Batch, on_cpu: Any, on_gpu: Any) -> bool:
    """The lassos may differ, so the GPU's are replayed. It must have decided most problems itself."""
    (expected, _), (found, decided_on_gpu) = on_cpu, on_gpu
    decided = expected.fields[:, OUTCOME] <= VIOLATED
    return bool(
        np.array_equal(expected.fields[decided, OUTCOME], found.fields[decided, OUTCOME])
        and decided_on_gpu.mean() > 0.5
        and not replay_all(batch, found).any()
    )


def run(scale: Scale) -> Iterator[Check]:
    for family, length, states, side, target in scale.pick(
        [("mixed", 30, 5, 6, "")],
        [
            ("paper", 500, 5, 20, ""),
            ("paper", 25, 5, 30, ""),
            ("wide", 100, 50, 6, ""),
            ("wide", 30, 200, 5, ""),
        ],
        [
            ("paper", 500, 5, 1000, "10"),
            ("paper", 25, 5, 1000, "10"),
            ("mixed", 500, 5, 200, ""),
            ("wide", 100, 50, 100, ""),
            ("wide", 100, 200, 60, ""),
        ],
    ):
        batch = crossed_batch(family, length, side, states)
        described = f"{side**2:,} {family}-{length} on {states} states"
        yield Check("batch", described, partial(decide_batch, batch), partial(_agree, batch), target)
