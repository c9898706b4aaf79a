"""Predictions by the torch network itself, for many problems at once: on a GPU, and for earlier weights."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
import torch

from riata.learners.gnn import parameters
from riata.learners.gnn.graphs import FormulaGraph, Lassos, collate, copies_of
from riata.learners.gnn.network import Network
from riata.learners.gnn.read_out import Roots
from riata.learners.problems import require_memory
from riata.learners.torch_runs import seeded, using_threads
from riata.options import Options
from riata.runtime.deadline import Deadline

_BYTES_IN_BATCH = {"cpu": 2**25, "cuda": 2**29}
"""On a CPU, few enough to stay in its cache."""

Numbered = tuple[int, FormulaGraph, Lassos]


class BatchedStreams:
    def __init__(self, tensors: parameters.Tensors, snaps: bool, device: str) -> None:
        with seeded(0):
            network = Network(snaps)
        network.load_state_dict({name: torch.tensor(value) for name, value in tensors.items()})
        self._network, self._device = network.to(device), device

    def roots(
        self, problems: Iterable[tuple[FormulaGraph, Lassos]], options: Options, deadline: Deadline
    ) -> Iterator[tuple[Numbered, Roots]]:
        """Each problem with its number and its outputs, in any order."""
        for chosen in _batches(problems, _BYTES_IN_BATCH[self._device], options):
            _, graphs, lassos = zip(*chosen, strict=True)
            states = graphs[0].problem.states
            batch = collate(graphs, copies_of(states), np.random.default_rng(0))
            with torch.inference_mode(), using_threads(1):
                outputs = *self._network(batch, deadline), self._network.on_lassos(batch, lassos, deadline)
                on_states, on_copies, on_lassos = (each[batch.roots].cpu().numpy() for each in outputs)
            for row, each in enumerate(chosen):
                signs = on_copies[row].reshape(-1, states) > 0, on_lassos[row, : len(lassos[row].states)] > 0
                yield each, Roots(on_states[row], *signs)


def _batches(
    problems: Iterable[tuple[FormulaGraph, Lassos]], most_bytes: int, options: Options
) -> Iterator[list[Numbered]]:
    """Problems with equally many states, and with lassos that padding makes at most twice as long."""
    waiting: dict[tuple[int, int], list[Numbered]] = defaultdict(list)
    load: dict[tuple[int, int], int] = defaultdict(int)
    for number, (graph, lassos) in enumerate(problems):
        kind, needed = (graph.problem.states, len(lassos.states).bit_length()), _bytes_needed(graph, lassos)
        require_memory(needed, options)
        waiting[kind].append((number, graph, lassos))
        load[kind] += needed
        if load[kind] >= most_bytes:
            del load[kind]
            yield waiting.pop(kind)
    yield from waiting.values()


def _bytes_needed(graph: FormulaGraph, lassos: Lassos) -> int:
    """The vectors of all nodes, and the hidden layers and messages of the widest level."""
    states, transitions = graph.problem.states, len(graph.problem.indices)
    unrolled = states * copies_of(states) + len(lassos.states)
    kept = parameters.STATE_WIDTH * states + 6 * unrolled
    passing = 4 * (parameters.STATE_HIDDEN * states + parameters.PATH_HIDDEN * unrolled) + 16 * transitions
    return 4 * (len(graph.nodes) * kept + int(np.bincount(graph.levels).max()) * passing)
