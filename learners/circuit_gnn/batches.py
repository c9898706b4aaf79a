"""Observations as tensors: several graphs side by side, as one graph."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from riata.errors import InputError
from riata.learners.joined_graph import EDGE_KINDS
from riata.learners.observations import JoinedGraph, Observation


class Batch(NamedTuple):
    nodes: Tensor
    """By node and feature."""
    edges: Tensor
    """Every edge in both directions, as a source node and a target slot. Node `n` hears from its operands in
    slot `2n`, and from its readers in slot `2n + 1`."""
    kinds: Tensor
    """By edge. The kinds of the reversed edges follow those in `EDGE_KINDS`."""
    graphs: Tensor
    """By node: the number of its graph."""
    roots: Tensor
    """By graph: the node of its property."""
    features: Tensor
    """By graph and global feature."""


def graph_of(observation: Observation) -> JoinedGraph:
    if observation.graph is None:
        raise InputError("the GNN needs an observation that was made with its graph")
    return observation.graph


def collate(observations: Sequence[Observation], device: str) -> Batch:
    graphs = list(map(graph_of, observations))
    sizes = np.array([len(graph.nodes) for graph in graphs], np.int64)
    roots = np.cumsum(sizes) - sizes
    operands, readers = np.hstack([graph.edges + root for graph, root in zip(graphs, roots, strict=True)])
    kinds = np.concatenate([graph.kinds for graph in graphs], dtype=np.int64)
    arrays = (
        np.concatenate([graph.nodes for graph in graphs]),
        np.hstack([[operands, 2 * readers], [readers, 2 * operands + 1]]),
        np.concatenate([kinds, kinds + len(EDGE_KINDS)]),
        np.arange(len(sizes)).repeat(sizes),
        roots,
        np.stack([observation.features for observation in observations]),
    )
    return Batch(*(torch.as_tensor(array, device=device) for array in arrays))
