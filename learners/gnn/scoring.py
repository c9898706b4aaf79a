"""The trained network as a learner. On a CPU it imports no torch, unless the weights have no read-out."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from riata.kernels.compilation import Array
from riata.kernels.devices import choose_device
from riata.kernels.operators import FUTURE_OPS
from riata.learners.gnn import cpu, read_out
from riata.learners.gnn.graphs import NO_LASSOS, FormulaGraph, Lassos, formula_graph, sampled_lassos
from riata.learners.gnn.parameters import READ_OUT_INPUTS, read
from riata.learners.problems import Problem, canonical
from riata.options import Options
from riata.runtime.deadline import Deadline, clock

if TYPE_CHECKING:
    from riata.learners.gnn.batched import BatchedStreams

_WORTH_A_GPU = 1000
"""A CPU predicts about so many problems while torch is imported."""


def inputs(learner: str) -> Sequence[str]:
    return [op.name for op in FUTURE_OPS]


class Scorer:
    """Raises `ValueError` for parameters that are not this network's."""

    def __init__(self, learner: str, parameters: bytes) -> None:
        self._tensors, self._read_out = read(parameters)
        self._on_cpu = cpu.Streams(self._tensors)
        self._in_torch: dict[str, BatchedStreams] = {}

    def __call__(self, problems: Sequence[Problem], options: Options, deadline: Deadline) -> Array:
        if self._read_out:
            return read_out.logits(self._read_out, self.pooled(problems, options, deadline))
        # Without a read-out, a formula's score is its least logit over the initial states.
        scores = np.empty(len(problems), np.float32)
        graphs = ((formula_graph(canonical(*problem, options)), NO_LASSOS) for problem in problems)
        streams = self._batched(_device(options, len(problems)), snaps=False)
        for (number, graph, _), roots in streams.roots(graphs, options, deadline):
            scores[number] = roots.on_states[: graph.problem.starts, 0].min()
        return scores

    def pooled(self, problems: Sequence[Problem], options: Options, deadline: Deadline) -> Array:
        """The read-out's inputs, a row for each problem."""
        rows = np.empty((len(problems), READ_OUT_INPUTS), np.float32)
        graphs, device = _with_lassos(problems, options), _device(options, len(problems))
        if device == "cpu":
            for number, each in enumerate(graphs):
                rows[number] = read_out.pooled(*each, self._on_cpu.roots(*each, options, deadline))
        else:
            for (number, graph, lassos), roots in self._batched(device, True).roots(
                graphs, options, deadline
            ):
                rows[number] = read_out.pooled(graph, lassos, roots)
        return rows

    def _batched(self, device: str, snaps: bool) -> BatchedStreams:
        if device not in self._in_torch:
            with clock.paused():
                from riata.learners.gnn.batched import BatchedStreams

                self._in_torch[device] = BatchedStreams(self._tensors, snaps, device)
        return self._in_torch[device]


def _with_lassos(problems: Sequence[Problem], options: Options) -> Iterator[tuple[FormulaGraph, Lassos]]:
    for problem in problems:
        graph = formula_graph(canonical(*problem, options))
        yield graph, sampled_lassos(graph)


def _device(options: Options, problems: int) -> str:
    """Where torch finds no GPU the CPU predicts, as it does for the trees, even if `cuda` was asked for."""
    if options.device != "cuda" and choose_device(options.device, large=problems >= _WORTH_A_GPU) == "cpu":
        return "cpu"
    with clock.paused():
        from riata.learners.torch_runs import device_for

        return device_for("auto")
