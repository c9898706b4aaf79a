"""A network with one vector for each subformula and state, passed up the formula level by level.

A temporal operator sends messages against the edges, and takes their maximum; a channel that holds a
negated quantity so takes a minimum. Some channels travel one step. The others travel until nothing
changes, clamped at each state between two learned gates, starting from the lower gate or the upper one.
That recurrence ends on a graph of any size, which is why small structures can teach large ones.

A vector for each state forgets which path was taken. So a second, narrow stream runs on an unrolling,
where each copy of a state has one path, and every state hears from its copies. Only the sign of its
output goes up a level, so that small errors cannot add up. The same stream runs on lassos from the
initial states, and a read-out weighs what it says there against what the first stream says.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.nn import MessagePassing
from torch_geometric.utils import to_torch_csr_tensor

from riata.kernels.operators import FUTURE_OPS
from riata.learners.gnn import parameters as sizes
from riata.learners.gnn.graphs import Batch, Lassos, longest_lasso
from riata.runtime.deadline import Deadline

_ROUNDS_WITH_GRADIENT = 2
_ROUNDS_WORTH_SORTING = 16

Spread = Callable[[Tensor], Tensor]
"""Turns what temporal nodes send (one-step channels, lower gates, upper gates) into what they receive."""


class Successors(MessagePassing):
    """Spreads over a Kripke graph."""

    def __init__(self) -> None:
        super().__init__(aggr="max", flow="target_to_source")

    def forward(self, sent: Tensor, edge_index: Tensor, rounds: int, deadline: Deadline) -> Tensor:
        step, low, high = (part.contiguous() for part in sent.chunk(3, dim=1))
        high = torch.maximum(low, high)
        with torch.no_grad():
            value = torch.cat([low[:, : low.shape[1] // 2], high[:, low.shape[1] // 2 :]], dim=1)
            one_round = self._repeatable(edge_index, len(value), rounds)
            for _ in range(rounds):
                before, value = value, one_round(value).clamp_(low, high)
                if torch.equal(before, value):
                    break
                deadline.check()
        # Only the last rounds carry a gradient, as in equilibrium models (Fung and others 2022).
        for _ in range(_ROUNDS_WITH_GRADIENT if torch.is_grad_enabled() else 0):
            value = self.propagate(edge_index, x=value).clamp(low, high)
        return torch.cat([self.propagate(edge_index, x=step), value], dim=1)

    def message(self, x_j: Tensor) -> Tensor:
        return x_j

    def _repeatable(self, edge_index: Tensor, vertices: int, rounds: int) -> Spread:
        """A sparse product gives the same maxima several times faster, but only a CPU has it."""
        if rounds < _ROUNDS_WORTH_SORTING or not edge_index.is_cpu:
            return lambda value: self.propagate(edge_index, x=value)
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            adjacency = to_torch_csr_tensor(edge_index, size=vertices)
        # Merging repeated edges has added up their weights.
        adjacency.values().fill_(1)
        return lambda value: torch.sparse.mm(adjacency, value, "amax")


def _along_lassos(sent: Tensor, successor: Tensor, longest: int) -> Tensor:
    """Spreads where each vertex has one successor. Clamps compose, so pointer jumping finds the limit."""
    step, low, high = sent.t().contiguous().chunk(3)
    gates, jump = torch.stack([low, torch.maximum(low, high)]), successor
    for _ in range((longest - 1).bit_length()):
        gates = gates.gather(2, jump.expand(gates.shape)).clamp(gates[0], gates[1])
        jump = jump.index_select(0, jump)
    half = len(low) // 2
    return torch.cat([step.gather(1, successor.expand(step.shape)), gates[0, :half], gates[1, half:]]).t()


def _snapped(logits: Tensor) -> Tensor:
    return torch.where(logits > 0, 1.0, -1.0)


class Stream(nn.Module):
    """Computes a node's vectors from those of its operands. Its first outputs are read as logits."""

    def __init__(self, width: int, hidden: int, channels: int, context: int = 0, snaps: bool = False) -> None:
        super().__init__()
        self.squash = _snapped if snaps else torch.tanh
        self.label = nn.Embedding(2, width)
        # From a random start a label may settle on the wrong sign, which later layers then rely on.
        self.label.weight.data[:, :2] = torch.tensor([[-4.0, 4.0], [4.0, -4.0]])[:, :width]
        self.operator = nn.Embedding(len(FUTURE_OPS), hidden)
        self.read = nn.Linear(2 * width + context, hidden, bias=False)
        self.send = nn.Linear(hidden, 3 * channels)
        self.receive = nn.Linear(2 * channels, hidden, bias=False)
        self.mix = nn.Linear(hidden, hidden)
        self.write = nn.Linear(hidden, width)
        # Gates start open, since no message passes, and no gradient, where they have crossed.
        self.send.bias.data = torch.tensor([0.0, -1.0, 1.0]).repeat_interleave(channels)
        # A channel keeps the sign that it starts with, and `G` cannot be made from one that learned `F`.
        # So channels start in opposite pairs.
        self.send.weight.data[1::2] = -self.send.weight.data[::2]
        self.operator.weight.data *= 0.3

    def forward(
        self, batch: Batch, labels: Tensor, spread: Callable[[Tensor], Spread], context: Tensor | None
    ) -> Tensor:
        """Nodes by vertices by width. `spread` takes the problems that own a level's temporal nodes."""
        ops, operands, owner = (_on(labels, part) for part in (batch.ops, batch.operands, batch.owner))
        vertices = labels.shape[1]
        outputs = self.label.weight.new_empty(len(ops), vertices, self.write.out_features)
        outputs[: len(labels)] = self.label(labels)
        for start, temporal, end in batch.levels:
            inputs = [self.squash(outputs.index_select(0, operands[start:end, side])) for side in range(2)]
            # Without context every output has a target of its own, and deep gradients only add noise.
            inputs = [part.detach() for part in inputs] if context is None else [*inputs, context[start:end]]
            hidden = self.read(torch.cat(inputs, dim=2)).add_(self.operator(ops[start:end, None])).relu_()
            mixed = self.mix(hidden.flatten(0, 1))
            if temporal < end:
                sent = self.send(hidden[temporal - start :].flatten(0, 1))
                mixed[(temporal - start) * vertices :] += self.receive(spread(owner[temporal:end])(sent))
            outputs[start:end] = self.write(mixed.relu_()).view(end - start, vertices, -1)
        return outputs


class Network(nn.Module):
    def __init__(self, snaps: bool = True) -> None:
        super().__init__()
        self.paths = Stream(1, sizes.PATH_HIDDEN, sizes.PATH_CHANNELS, snaps=snaps)
        self.states = Stream(sizes.STATE_WIDTH, sizes.STATE_HIDDEN, sizes.STATE_CHANNELS, sizes.CONTEXT)
        self.successors = Successors()

    def forward(self, batch: Batch, deadline: Deadline) -> tuple[Tensor, Tensor]:
        """Logits of `[node, state, (true on all paths, false on all paths)]` and of `[node, copy]` true."""
        labels = _on(self.paths.label.weight, batch.labels).long()
        edges, unrolled = _on(labels, batch.edges), _on(labels, batch.unrolled)
        states = labels.shape[1]
        copies = unrolled.shape[1] // states

        def over_graph(owners: Tensor) -> Spread:
            deadline.check()
            edge_index = (edges[:, owners] + _offsets(owners, states)).flatten(1)
            rounds = min(states, sizes.MOST_ROUNDS)
            return partial(self.successors.forward, edge_index=edge_index, rounds=rounds, deadline=deadline)

        longest = longest_lasso(states, copies)
        on_paths = self._on_paths(batch, labels.repeat(1, copies), unrolled, longest, deadline)
        heard = self.paths.squash(on_paths.detach()).view(-1, copies, states)
        context = torch.stack([heard.amin(1), heard.mean(1), heard.amax(1)], dim=2)
        return self.states(batch, labels, over_graph, context)[:, :, :2], on_paths

    def on_lassos(self, batch: Batch, lassos: Sequence[Lassos], deadline: Deadline) -> Tensor:
        """Logits of `[node, position]` true. A problem's spare positions lead to its first."""
        states, successor = np.zeros(
            (2, len(lassos), max(1, *(len(each.states) for each in lassos))), np.int64
        )
        for number, each in enumerate(lassos):
            states[number, : len(each.states)], successor[number, : len(each.states)] = (
                each.states,
                each.successor,
            )
        labels = np.take_along_axis(batch.labels, states[batch.owner[: len(batch.labels)]], axis=1)
        weight, longest = self.paths.label.weight, max(each.longest for each in lassos)
        return self._on_paths(batch, _on(weight, labels).long(), _on(weight, successor), longest, deadline)

    def _on_paths(
        self, batch: Batch, labels: Tensor, successor: Tensor, longest: int, deadline: Deadline
    ) -> Tensor:
        def over_paths(owners: Tensor) -> Spread:
            deadline.check()
            joined = (successor[owners] + _offsets(owners, successor.shape[1])).flatten()
            return partial(_along_lassos, successor=joined, longest=longest)

        return self.paths(batch, labels, over_paths, None).squeeze(2)


class ReadOut(nn.Module):
    """From the rows of `read_out.pooled` to the logits that the formulas hold."""

    def __init__(self) -> None:
        super().__init__()
        self.mix = nn.Linear(sizes.READ_OUT_INPUTS, sizes.READ_OUT_HIDDEN)
        self.write = nn.Linear(sizes.READ_OUT_INPUTS + sizes.READ_OUT_HIDDEN, 1)

    def forward(self, pooled: Tensor) -> Tensor:
        return self.write(torch.cat([pooled, self.mix(pooled).tanh()], dim=1)).squeeze(1)


def _offsets(owners: Tensor, vertices: int) -> Tensor:
    return torch.arange(0, len(owners) * vertices, vertices, device=owners.device)[:, None]


def _on(neighbour: Tensor, array: object) -> Tensor:
    return torch.as_tensor(array, device=neighbour.device)
