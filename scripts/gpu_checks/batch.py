"""Packed problems on the GPU, beside one CPU core."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from riata.engines import packed
from riata.kernels.batch.deciding import decide_batch
from riata.kernels.batch.layout import Batch
from riata.learners.families import random_problem
from riata.models.outline import outline_kripke
from scripts.gpu_checks import Check, Scale


def crossed_batch(family: str, length: int, side: int) -> Batch:
    """Each of `side` random formulas on each of `side` random structures, with neighbours unlike in both."""
    rng = np.random.default_rng(0)
    problems = [random_problem(family, rng, length, 5) for _ in range(side)]
    outlines = [outline_kripke(model) for model, _ in problems]
    once = packed.pack(outlines, range(side), [text for _, text in problems]).batch
    node_ends = np.concatenate([[0], np.cumsum(np.tile(np.diff(once.node_ends), side))])
    model_of = np.add.outer(np.arange(side), np.arange(side)).ravel() % side
    return Batch(np.tile(once.nodes, (side, 1)), node_ends, model_of, once.models)


def _decide(batch: Batch, device: str) -> Any:
    return decide_batch(batch, device, 1) if device == "cpu" else decide_batch(batch, device)


def _agree(on_cpu: Any, on_gpu: Any) -> bool:
    """Both run the same solver from the same seeds, so even their lassos are equal."""
    (expected, _), (found, decided_on_gpu) = on_cpu, on_gpu
    return decided_on_gpu.any() and all(map(np.array_equal, expected, found))


def run(scale: Scale) -> Iterator[Check]:
    for family, length, side, target in scale.pick(
        [("mixed", 30, 6, "")],
        [("mixed", 100, 12, ""), ("paper", 500, 12, "")],
        [("mixed", 500, 200, ""), ("paper", 500, 1000, "20")],
    ):
        work = partial(_decide, crossed_batch(family, length, side))
        yield Check("batch, against one core", f"{side**2:,} {family}-{length}", work, _agree, target)
