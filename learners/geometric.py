"""Any problem as a graph for PyTorch Geometric, for a network of a user's own."""

from __future__ import annotations

from typing import Any

import numpy as np
import torch
from torch_geometric.data import Data

from riata.kernels.compilation import Array
from riata.kernels.operators import FIRST_BINARY, FIRST_UNARY, FUTURE_OPS, LEFT, OPERATOR, RIGHT, Op
from riata.learners.observations import JoinedGraph
from riata.learners.problems import CanonicalProblem, canonical
from riata.options import Options

_ROOT, _STATE, _INITIAL = range(len(FUTURE_OPS), len(FUTURE_OPS) + 3)
"""The columns that follow one for each operator."""


def to_data(problem: Any) -> Data:
    """A graph with `x`, `edge_index` and `edge_type`, whose node 0 is the property.

    It takes what a learner's `fit` or `probabilities` is given, or an `Observation`. A problem with a verdict
    gets `y`, and one with a circuit gets the probes' `features`, as one row.
    """
    extras = {}
    if isinstance(problem, tuple):
        graph = kripke_graph(canonical(problem[0], problem[1], Options()))
    else:
        observation = getattr(problem, "observation", problem)
        graph, extras["features"] = observation.graph, torch.tensor(observation.features)[None]
    if getattr(problem, "holds", None) is not None:
        extras["y"] = torch.tensor([float(problem.holds)])
    edges, kinds = (torch.tensor(part, dtype=torch.int64) for part in (graph.edges, graph.kinds))
    return Data(x=torch.tensor(graph.nodes), edge_index=edges, edge_type=kinds, **extras)


def kripke_graph(problem: CanonicalProblem) -> JoinedGraph:
    """The subformulas, and then the states.

    Edges of kinds 0 to 3 lead from a left operand, from a right operand, from a state to an atom that is
    true there, and along a transition. Kinds 4 to 7 are their reverses.
    """
    formula, size = problem.nodes[::-1], len(problem.nodes)
    ops = formula[:, OPERATOR]
    nodes = np.zeros((size + problem.states, _INITIAL + 1), np.float32)
    nodes[np.arange(size), ops] = nodes[0, _ROOT] = nodes[size:, _STATE] = 1
    nodes[size : size + problem.starts, _INITIAL] = 1
    unary, binary, atoms = map(np.flatnonzero, (ops >= FIRST_UNARY, ops >= FIRST_BINARY, ops == Op.ATOM))
    states, true_atoms = np.nonzero(problem.valuation[:, formula[atoms, LEFT]])
    sources = np.repeat(np.arange(problem.states), np.diff(problem.indptr))
    groups: list[Array] = [
        np.stack([size - 1 - formula[unary, LEFT], unary]),
        np.stack([size - 1 - formula[binary, RIGHT], binary]),
        np.stack([size + states, atoms[true_atoms]]),
        size + np.stack([sources, problem.indices]),
    ]
    groups += [group[::-1] for group in groups]
    kinds = np.repeat(np.arange(len(groups), dtype=np.int32), [group.shape[1] for group in groups])
    return JoinedGraph(nodes, np.hstack(groups).astype(np.int32), kinds)
