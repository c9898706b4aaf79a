"""Scoring rows with a sum of decision trees, in single precision and in order, as XGBoost does."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from riata.kernels.compilation import Array, compiled

LEAF = -1
BELOW, OTHERWISE, MISSING, FEATURE = range(4)


class Forest(NamedTuple):
    roots: Array
    nodes: Array
    """Rows of the three children and the feature that chooses among them. A leaf's first child is `LEAF`."""
    values: Array
    """A node's threshold, or a leaf's score."""


@compiled(allocates=False)
def add_scores(forest: Forest, rows: Array, scores: Array) -> None:
    roots, nodes, values = forest
    for root in roots:
        for row in range(len(rows)):
            node = root
            while nodes[node, BELOW] != LEAF:
                value = rows[row, nodes[node, FEATURE]]
                node = nodes[
                    node, MISSING if np.isnan(value) else BELOW if value < values[node] else OTHERWISE
                ]
            scores[row] += values[node]
