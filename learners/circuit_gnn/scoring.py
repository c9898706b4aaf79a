"""The trained network as a learner of verdicts, or of the engines' times."""

from __future__ import annotations

import copy
from collections.abc import Sequence

import numpy as np
import safetensors.torch
import torch

from riata.kernels.compilation import Array
from riata.learners.circuit_gnn.batches import collate
from riata.learners.circuit_gnn.network import SCHEDULE, Network, Shape
from riata.learners.joined_graph import EDGE_KINDS, NODE_FEATURES
from riata.learners.observations import HORIZONS, Observation
from riata.learners.probes import FEATURES
from riata.learners.torch_runs import device_for, seeded, using_threads
from riata.options import Options
from riata.portfolio.candidates import CANDIDATES
from riata.runtime.deadline import Deadline

_GRAPHS_IN_BATCH = {"cpu": 32, "cuda": 512}
_FEWEST_FOR_GPU = 64
"""Under `auto`, fewer graphs stay on the CPU, which scores them in less time than CUDA takes to start."""


def inputs(learner: str) -> Sequence[str]:
    names = [*FEATURES, *(f"node {name}" for name in NODE_FEATURES), *(f"edge {name}" for name in EDGE_KINDS)]
    if learner == SCHEDULE:
        names += [f"{engine} by {horizon:g} s" for engine in CANDIDATES for horizon in HORIZONS]
    return names


class Scorer:
    """Raises `ValueError` for parameters that are not this learner's."""

    def __init__(self, learner: str, parameters: bytes) -> None:
        try:
            tensors = safetensors.torch.load(parameters)
            with seeded(0):
                self._network = Network(learner, Shape.of(tensors)).eval()
            self._network.load_state_dict(tensors)
        except (KeyError, TypeError, RuntimeError, safetensors.SafetensorError):
            raise ValueError("they are not the tensors of this network") from None
        self._on_devices = {"cpu": self._network}

    def __call__(self, observations: Sequence[Observation], options: Options, deadline: Deadline) -> Array:
        is_few = options.device == "auto" and len(observations) < _FEWEST_FOR_GPU
        device = device_for("cpu" if is_few else options.device)
        # A copy for each device, since threads may share a scorer.
        if device not in self._on_devices:
            self._on_devices[device] = copy.deepcopy(self._network).to(device)
        network, size = self._on_devices[device], _GRAPHS_IN_BATCH[device]
        scores = np.empty((len(observations), *network.answer), np.float32)
        with torch.inference_mode(), using_threads(1):
            for start in range(0, len(scores), size):
                deadline.check()
                batch = collate(observations[start : start + size], device)
                scores[start : start + size] = network(batch).cpu().numpy()
        return scores
