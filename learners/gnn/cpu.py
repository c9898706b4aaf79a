"""The streams of `network.py` on a CPU, without torch, whose overhead for each level outweighs the work.

The path stream has so few different inputs that its weights are turned into a table when they are loaded.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import permutations

import numpy as np

from riata.kernels.compilation import Array
from riata.kernels.gnn import INPUTS, pass_along_paths, pass_over_graph, visiting_order
from riata.kernels.operators import FUTURE_OPS
from riata.learners.gnn import parameters
from riata.learners.gnn.graphs import TEMPORAL, Batch, FormulaGraph, Lassos, collate, copies_of
from riata.learners.gnn.read_out import Roots
from riata.learners.problems import CanonicalProblem, require_memory
from riata.options import Options
from riata.runtime.deadline import Deadline

_ROWS_IN_CACHE = 600
_ORDERS = [order for size in range(INPUTS + 1) for order in permutations(range(INPUTS), size)]
_PREPENDED = np.array(
    [
        [_ORDERS.index((own, *(later for later in order if later != own))) for order in _ORDERS]
        for own in range(INPUTS)
    ],
    np.uint8,
)


class _Stream:
    """The layers of a `network.Stream`."""

    def __init__(self, tensors: parameters.Tensors, name: str) -> None:
        own = {key.removeprefix(f"{name}."): value for key, value in tensors.items()}
        self.label, self._operator = own["label.weight"], own["operator.weight"]
        self._read, self._send, self._receive, self._mix, self._write = (
            own[f"{layer}.weight"].T.copy() for layer in ("read", "send", "receive", "mix", "write")
        )
        self._send_bias, self._mix_bias, self._write_bias = (
            own["send.bias"],
            own["mix.bias"],
            own["write.bias"],
        )

    def level(self, ops: Array, inputs: Array, temporal: int, spread: Callable[[Array], Array]) -> Array:
        """Nodes by vertices by width. The nodes from `temporal` on pass messages."""
        hidden = inputs @ self._read
        hidden += self._operator[ops, None]
        mixed = _rectified(hidden) @ self._mix
        mixed += self._mix_bias
        if temporal < len(ops):
            mixed[temporal:] += spread(hidden[temporal:] @ self._send + self._send_bias) @ self._receive
        return np.asarray(_rectified(mixed) @ self._write + self._write_bias)


def _rectified(values: Array) -> Array:
    """In place. NumPy clips three times faster than it takes a maximum with a scalar."""
    return values.clip(0, np.inf, out=values)


class Streams:
    def __init__(self, tensors: parameters.Tensors) -> None:
        paths, self._states = _Stream(tensors, "paths"), _Stream(tensors, "states")
        self._label_signs, self._signs = (paths.label[:, 0] > 0).astype(np.uint8), _tabulated(paths)

    def roots(self, graph: FormulaGraph, lassos: Lassos, options: Options, deadline: Deadline) -> Roots:
        states = graph.problem.states
        copies = copies_of(states)
        unrolled = copies * states
        require_memory(_bytes_needed(graph, unrolled + len(lassos.states)), options)
        batch = collate([graph], copies, np.random.default_rng(0))
        state_of = np.concatenate([np.tile(np.arange(states), copies), lassos.states])
        successor = np.concatenate([batch.unrolled[0], lassos.successor + unrolled]).astype(np.uint32)
        signs = self._on_paths(batch, state_of, successor, deadline)
        on_copies = signs[:, :unrolled].reshape(-1, copies, states)
        positive = on_copies.sum(axis=1, dtype=np.uint8)
        shares = np.stack([positive == copies, positive / np.float32(copies), positive > 0], axis=2)
        on_states = self._on_states(batch, graph.problem, 2 * shares - 1, deadline)
        root = batch.roots[0]
        return Roots(on_states[root], on_copies[root], signs[root, unrolled:])

    def _on_paths(self, batch: Batch, state_of: Array, successor: Array, deadline: Deadline) -> Array:
        signs = np.empty((len(batch.ops), len(successor)), np.uint8)
        self._label_signs.take(batch.labels).take(state_of, axis=1, out=signs[: len(batch.labels)])
        walk = successor, visiting_order(successor), np.empty(len(successor), np.uint8)
        for start, temporal, end in batch.levels:
            deadline.check()
            level = start, temporal, end
            pass_along_paths(self._signs, _PREPENDED, batch.ops, batch.operands, level, *walk, signs)
        return signs

    def _on_states(
        self, batch: Batch, problem: CanonicalProblem, context: Array, deadline: Deadline
    ) -> Array:
        squashed = np.empty((len(batch.ops), problem.states, parameters.STATE_WIDTH), np.float32)
        logits = np.empty((len(batch.ops), problem.states, 2), np.float32)

        def keep(nodes: slice, outputs: Array) -> None:
            logits[nodes] = outputs[..., :2]
            np.tanh(outputs, out=squashed[nodes])

        keep(slice(len(batch.labels)), self._states.label.take(batch.labels, axis=0))
        spread, (left, right) = partial(_over_graph, problem, deadline), batch.operands.T
        stride = max(1, _ROWS_IN_CACHE // problem.states)
        for start, temporal, end in batch.levels:
            for first in range(start, end, stride):
                deadline.check()
                nodes = slice(first, min(first + stride, end))
                parts = squashed.take(left[nodes], 0), squashed.take(right[nodes], 0), context[nodes]
                inputs = np.concatenate(parts, axis=2)
                keep(nodes, self._states.level(batch.ops[nodes], inputs, max(0, temporal - first), spread))
        return logits


def _tabulated(paths: _Stream) -> Array:
    """The sign that the stream gives, by operator, own input, and order of the inputs that follow."""
    pairs = np.array([[-1, -1], [-1, 1], [1, -1], [1, 1]], np.float32)
    ops = np.argsort(TEMPORAL, kind="stable")
    inputs = np.tile(pairs.repeat(len(_ORDERS), axis=0), (len(ops), 1, 1))
    outputs = paths.level(ops, inputs, int((~TEMPORAL).sum()), _heard_by_order)[np.argsort(ops)]
    return (outputs > 0).astype(np.uint8).reshape(len(FUTURE_OPS), INPUTS, len(_ORDERS))


def _heard_by_order(sent: Array) -> Array:
    step, low, high = np.split(sent[:, :: len(_ORDERS)], 3, axis=2)
    heard = np.zeros((len(sent), INPUTS, len(_ORDERS), 2 * step.shape[2]), np.float32)
    for number, order in enumerate(_ORDERS[1:], 1):
        for own in range(INPUTS):
            value = _first_values(low[:, order[-1]], high[:, order[-1]])
            for each in reversed((own, *order)):
                value = np.maximum(np.minimum(value, high[:, each]), low[:, each])
            heard[:, own, number] = np.concatenate([step[:, order[0]], value], axis=1)
    return heard.reshape(len(sent), INPUTS * len(_ORDERS), -1)


def _first_values(low: Array, high: Array) -> Array:
    """Half of the travelling channels start at the lower gate, and half at the upper one."""
    half, values = low.shape[-1] // 2, np.maximum(low, high)
    values[..., :half] = low[..., :half]
    return np.asarray(values)


def _over_graph(problem: CanonicalProblem, deadline: Deadline, sent: Array) -> Array:
    channels, graph = parameters.STATE_CHANNELS, (problem.indptr, problem.indices)
    heard = np.empty((*sent.shape[:2], 2 * channels), np.float32)
    heard[..., channels:] = _first_values(sent[..., channels:-channels], sent[..., -channels:])
    if problem.states <= parameters.MOST_ROUNDS:
        # The limit is reached, so values may be updated in place, which takes fewer rounds.
        pass_over_graph(*graph, sent, heard, heard, problem.states)
        return heard
    for _ in range(parameters.MOST_ROUNDS):
        if not pass_over_graph(*graph, sent, heard.copy(), heard, 1):
            break
        deadline.check()
    return heard


def _bytes_needed(graph: FormulaGraph, vertices: int) -> int:
    """The outputs of all nodes, the hidden layers of one, and the graphs."""
    states, transitions = graph.problem.states, len(graph.problem.indices)
    kept = vertices + 4 * states * (parameters.STATE_WIDTH + 4 * parameters.CONTEXT)
    return len(graph.nodes) * kept + 20 * states * parameters.STATE_HIDDEN + 48 * (vertices + transitions)
