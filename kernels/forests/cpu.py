"""Scoring rows with a sum of decision trees, in single precision and in order, as XGBoost does."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from riata.kernels.compilation import Array, compiled, inlined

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
            scores[row] += leaf_score(nodes, values, root, rows, row)


@inlined
def leaf_score(nodes: Array, values: Array, root: Any, rows: Array, row: Any) -> Any:
    node = root
    while nodes[node, BELOW] != LEAF:
        value = rows[row, nodes[node, FEATURE]]
        node = nodes[node, MISSING if math.isnan(value) else BELOW if value < values[node] else OTHERWISE]
    return values[node]
