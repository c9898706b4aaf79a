"""The last layers of the network: from what both streams say of the whole formula to one logit."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from riata.kernels.compilation import Array
from riata.learners.gnn.graphs import FormulaGraph, Lassos
from riata.learners.gnn.parameters import Tensors

_SURE_LOGIT = 6
_USUAL_CHOICES, _USUAL_NODES = 20, 50


class Roots(NamedTuple):
    """The streams' outputs for the whole formula. The path stream's are signs: 1 for a positive one."""

    on_states: Array
    """States by the logits of (true on all paths, false on all paths)."""
    on_copies: Array
    """Copies by states."""
    on_lassos: Array
    """For each position of the lassos."""


def pooled(graph: FormulaGraph, lassos: Lassos, roots: Roots) -> Array:
    """The read-out's inputs. All lie between -1 and 1, however large the problem is."""
    problem = graph.problem
    initial = np.concatenate([roots.on_copies[:, : problem.starts].ravel(), roots.on_lassos[lassos.firsts]])
    anywhere = np.concatenate([roots.on_copies.ravel(), roots.on_lassos])
    true, false = np.tanh(roots.on_states[: problem.starts] / _SURE_LOGIT).T
    choices, nodes = len(problem.indices) - problem.states, len(graph.nodes)
    shares = [initial.min(), initial.mean(), anywhere.min(), anywhere.mean()]
    shares += [choices / (choices + _USUAL_CHOICES), nodes / (nodes + _USUAL_NODES)]
    return np.array([true.min(), false.max(), *(2.0 * share - 1 for share in shares)], np.float32)


def logits(read_out: Tensors, inputs: Array) -> Array:
    """What `network.ReadOut` gives for these rows."""
    hidden = np.tanh(inputs @ read_out["read_out.mix.weight"].T + read_out["read_out.mix.bias"])
    joined = np.concatenate([inputs, hidden], axis=1)
    return np.asarray(joined @ read_out["read_out.write.weight"][0] + read_out["read_out.write.bias"])
