"""A small relational graph convolution (Schlichtkrull and others 2018) over the joined graph.

Each kind of edge scales a message channel by channel, which costs far fewer parameters than a matrix for
each kind. A node averages what its operands send and, apart, what its readers send. The answer is read from
the property's node, from the mean and the maximum over all nodes, and perhaps from the global features.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch_geometric.nn import MessagePassing, global_max_pool, global_mean_pool

from riata.learners.circuit_gnn.batches import Batch
from riata.learners.joined_graph import EDGE_KINDS, NODE_FEATURES
from riata.learners.observations import HORIZONS
from riata.learners.probes import FEATURES
from riata.portfolio.candidates import CANDIDATES

VERDICT, SCHEDULE = "gnn-circuit", "gnn-schedule"
MOST_LOG_ODDS = 8.0
"""Of a verdict. A few hundred examples cannot support more confidence than that."""
_MOST_DEVIATIONS = 3.0
_POOLS = 3


class Shape(NamedTuple):
    width: int
    layers: int
    hidden: int
    global_features: bool

    @classmethod
    def of(cls, tensors: Mapping[str, Tensor]) -> Shape:
        """Stored parameters need no description beside them."""
        layers = sum(name.endswith(".gates") for name in tensors)
        return cls(len(tensors["embed.bias"]), layers, len(tensors["read.bias"]), "summary.mean" in tensors)


class Convolution(MessagePassing):
    def __init__(self, width: int) -> None:
        super().__init__(aggr="mean")
        # Neighbouring kinds are an edge and its inversion, which start with opposite effects.
        gates = torch.randn(len(EDGE_KINDS), 1, width) * torch.tensor([[1.0], [-1.0]])
        self.gates = nn.Parameter(0.5 + 0.5 * gates.flatten(0, 1))
        self.own, self.heard = nn.Linear(width, width), nn.Linear(2 * width, width, bias=False)

    def forward(self, x: Tensor, batch: Batch) -> Tensor:
        heard = self.propagate(batch.edges, x=(x, None), kinds=batch.kinds, size=(len(x), 2 * len(x)))
        return x + (self.own(x) + self.heard(heard.view(len(x), -1))).relu()

    def message(self, x_j: Tensor, kinds: Tensor) -> Tensor:
        return x_j * self.gates.index_select(0, kinds)


class GlobalFeatures(nn.Module):
    """Standardises them on a logarithmic scale, and clips them: a new family may lie far from all others."""

    def __init__(self, hidden: int, dropout: float) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(len(FEATURES)))
        self.register_buffer("scale", torch.ones(len(FEATURES)))
        self.read = nn.Sequential(nn.Dropout(dropout), nn.Linear(len(FEATURES), hidden, bias=False))

    def standardise_on(self, features: Tensor, weights: Tensor) -> None:
        """A feature that never varies in training is ignored. The weights sum to 1."""
        values = features.asinh()
        self.mean.copy_(weights @ values)
        deviation = (weights @ (values - self.mean).square()).sqrt()
        self.scale.copy_(torch.where(values.amax(0) > values.amin(0), 1 / (deviation + 1e-3), 0))

    def forward(self, features: Tensor) -> Tensor:
        standard = (features.asinh() - self.mean) * self.scale
        return self.read(standard.clamp(-_MOST_DEVIATIONS, _MOST_DEVIATIONS))


class Network(nn.Module):
    def __init__(self, learner: str, shape: Shape, dropout: float = 0.0) -> None:
        super().__init__()
        self.answer = answer_shape(learner)
        self.embed = nn.Linear(len(NODE_FEATURES), shape.width)
        self.convolutions = nn.ModuleList(Convolution(shape.width) for _ in range(shape.layers))
        self.norm = nn.LayerNorm(_POOLS * shape.width)
        self.read = nn.Linear(_POOLS * shape.width, shape.hidden)
        self.summary = GlobalFeatures(shape.hidden, dropout) if shape.global_features else None
        self.dropout = nn.Dropout(dropout)
        self.write = nn.Linear(shape.hidden, torch.Size(self.answer).numel())

    def forward(self, batch: Batch) -> Tensor:
        """By graph: the log odds that the property holds, or that each engine has ended by each horizon."""
        x = self.embed(batch.nodes.asinh())
        for convolution in self.convolutions:
            x = convolution(x, batch)
        pools = [pool(x, batch.graphs, len(batch.roots)) for pool in (global_mean_pool, global_max_pool)]
        hidden = self.read(self.dropout(self.norm(torch.cat([x[batch.roots], *pools], dim=1))))
        if self.summary is not None:
            hidden = hidden + self.summary(batch.features)
        # The pools of all graphs are much alike at first, so a rectifier here could die for all at once.
        outputs = self.write(self.dropout(nn.functional.elu(hidden))).view(len(hidden), *self.answer)
        if not self.answer:
            return MOST_LOG_ODDS * (outputs / MOST_LOG_ODDS).tanh()
        # Each later horizon adds to the log odds of the one before.
        rises = nn.functional.softplus(outputs[..., 1:] - 1)
        return torch.cat([outputs[..., :1], rises], dim=2).cumsum(2)


def answer_shape(learner: str) -> Sequence[int]:
    return {VERDICT: (), SCHEDULE: (len(CANDIDATES), len(HORIZONS))}[learner]
