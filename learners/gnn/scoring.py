"""The trained network as a learner. A formula's score is its least logit over the initial states."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import safetensors.torch
import torch

from riata.kernels.compilation import Array
from riata.kernels.operators import FUTURE_OPS
from riata.learners.gnn import network
from riata.learners.gnn.graphs import FormulaGraph, collate, copies_of, formula_graph
from riata.learners.problems import Problem, canonical, require_memory
from riata.options import Options
from riata.runtime.deadline import Deadline

_BYTES_IN_BATCH = 2**25


def inputs(learner: str) -> Sequence[str]:
    return [op.name for op in FUTURE_OPS]


class Scorer:
    """Raises `ValueError` for parameters that are not this network's."""

    def __init__(self, learner: str, parameters: bytes) -> None:
        with torch.random.fork_rng(devices=[]):
            self._network = network.Network()
        try:
            self._network.load_state_dict(safetensors.torch.load(parameters))
        except (RuntimeError, safetensors.SafetensorError):
            raise ValueError("they are not the tensors of this network") from None

    def __call__(self, problems: Sequence[Problem], options: Options, deadline: Deadline) -> Array:
        graphs = [formula_graph(canonical(*problem, options)) for problem in problems]
        scores = np.empty(len(graphs), np.float32)
        with torch.inference_mode(), using_threads(1):
            for numbers in _batches(graphs, options):
                chosen = [graphs[number] for number in numbers]
                batch = collate(chosen, copies_of(chosen[0].problem.states), np.random.default_rng(0))
                roots = self._network(batch, deadline)[0].numpy()[batch.roots, :, 0]
                for number, root in zip(numbers, roots, strict=True):
                    scores[number] = root[: graphs[number].problem.starts].min()
        return scores


@contextmanager
def using_threads(threads: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def _batches(graphs: Sequence[FormulaGraph], options: Options) -> Iterator[list[int]]:
    """Numbers of problems with equally many states, few enough to stay in the processor's cache."""
    waiting: dict[int, list[int]] = defaultdict(list)
    load: dict[int, int] = defaultdict(int)
    for number, graph in enumerate(graphs):
        states, needed = graph.problem.states, _bytes_needed(graph)
        require_memory(needed, options)
        waiting[states].append(number)
        load[states] += needed
        if load[states] >= _BYTES_IN_BATCH:
            del load[states]
            yield waiting.pop(states)
    yield from waiting.values()


def _bytes_needed(graph: FormulaGraph) -> int:
    """The vectors of all nodes, and the hidden layers and messages of the widest level."""
    states, transitions = graph.problem.states, len(graph.problem.indices)
    unrolled = states * copies_of(states)
    kept = network.STATE_WIDTH * states + 6 * unrolled
    passing = 4 * (network.STATE_HIDDEN * states + network.PATH_HIDDEN * unrolled) + 16 * transitions
    return 4 * (len(graph.nodes) * kept + int(np.bincount(graph.levels).max()) * passing)
