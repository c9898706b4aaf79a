"""One call for a whole batch. What a GPU leaves undecided, or has no room for, goes to the CPU."""

from __future__ import annotations

import numpy as np

from riata.kernels.batch.cpu import decide_on_cpu
from riata.kernels.batch.layout import ROWS, Answers, Batch, blank_answers
from riata.kernels.batch.programs import STATES_PER_LANE
from riata.kernels.compilation import Array
from riata.kernels.compositional.solver import OUTCOME, VIOLATED, make_settings
from riata.kernels.devices import choose_device, cpu_threads, repays_gpu

GPU_WORTHY_PROBLEMS = 8192
"""Fewer would leave most of a large GPU's warps without work."""
EFFORT_EACH = 2**21
"""Some tens of milliseconds. A problem that needs more is left for a caller with a time limit."""

_MOST_GPU_STATES = 32 * STATES_PER_LANE
_SECONDS_PER_NODE = 25e-9
"""What bounds and lassos take on one core, on the smallest models."""


def decide_batch(batch: Batch, device: str = "auto", threads: int | None = None) -> tuple[Answers, Array]:
    """The answers, and which of them came from the GPU. Lassos are not yet replayed."""
    answers, lengths, threads = blank_answers(batch), np.diff(batch.node_ends), threads or cpu_threads()
    if len(batch.nodes) and _takes_gpu(batch, lengths, device, threads):
        from riata.kernels.batch.cuda import decide_on_gpu

        decide_on_gpu(batch, answers, threads)
    on_gpu = answers.fields[:, OUTCOME] <= VIOLATED
    if len(left := np.flatnonzero(~on_gpu & (lengths > 0))):
        decide_on_cpu(batch, left, make_settings(effort=EFFORT_EACH), answers, threads)
    return answers, on_gpu


def _takes_gpu(batch: Batch, lengths: Array, device: str, threads: int) -> bool:
    if device != "auto":
        return choose_device(device, large=True) == "cuda"
    fits = np.diff(batch.models.extents[:, ROWS]) - 1 <= _MOST_GPU_STATES
    return repays_gpu(lengths[fits[batch.model_of]].sum() * _SECONDS_PER_NODE / threads, package="batch")
