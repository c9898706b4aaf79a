"""Makes a rooted graph of any size into one of bounded size, in time about linear in its edges.

The nodes nearest the root are kept. Every other node joins the first kept node on its way to the root in a
breadth-first tree, and the result is the quotient graph: two kept nodes are joined if their classes are.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from riata.kernels.compilation import Array

DEEPEST = 128
"""Each level of the search costs the same few calls of NumPy. What lies deeper joins the root."""


class Edges(NamedTuple):
    """Each leads away from the root, which is node 0."""

    reader: Array
    operand: Array
    kind: Array

    def selected(self, which: Array) -> Edges:
        return Edges(self.reader[which], self.operand[which], self.kind[which])


class Coarse(NamedTuple):
    kept: Array
    """The old numbers of the nodes, the root first."""
    depth: Array
    """By kept node: its distance from the root."""
    owner: Array
    """By old node: the new number of its class."""
    edges: Edges


def roots_of(parent: Array) -> Array:
    """The root of each node in a forest whose roots are their own parents, by pointer jumping."""
    while not np.array_equal(jumped := parent[parent], parent):
        parent = jumped
    return parent


def coarsen(edges: Edges, groups: Array, shares: Sequence[int], most_edges: int, indirect: int) -> Coarse:
    """Keeps `sum(shares)` nodes at most. Each group of nodes has a share, and others get what it leaves.

    An edge between classes that no edge between their kept nodes matches has the kind `indirect`.
    """
    parent, depth, cost = _search(edges, len(groups))
    reached = np.flatnonzero(depth >= 0)
    nearest = reached[np.argsort(cost[reached], kind="stable")]
    is_over_share = np.ones(len(nearest), bool)
    for group, share in enumerate(shares):
        is_over_share[np.flatnonzero(groups[nearest] == group)[:share]] = False
    kept = nearest[np.sort(np.argsort(is_over_share, kind="stable")[: sum(shares)])]
    number = np.full(len(groups), -1)
    number[kept], parent[kept] = np.arange(len(kept)), kept
    owner = number[roots_of(parent)]
    is_direct = (number[edges.reader] >= 0) & (number[edges.operand] >= 0)
    quotient = Edges(owner[edges.reader], owner[edges.operand], edges.kind)
    return Coarse(kept, depth[kept], owner, _distinct(quotient, is_direct, len(kept), most_edges, indirect))


def _search(edges: Edges, nodes: int) -> tuple[Array, Array, Array]:
    """By node: its parent in a breadth-first tree, its depth (-1 if not reached), and its cost.

    Later operands of a node cost more, so that one with thousands of them does not fill the graph.
    """
    edges = edges.selected(np.argsort(edges.reader, kind="stable"))
    degree = np.bincount(edges.reader, minlength=nodes)
    first = np.cumsum(degree) - degree
    length = np.log2(np.maximum(np.arange(len(edges.reader)) - first[edges.reader], 1) + 1)
    parent, depth, cost = np.zeros(nodes, np.intp), np.full(nodes, -1), np.zeros(nodes)
    arrival = np.full(nodes, len(edges.reader))
    frontier, depth[0] = np.zeros(1, np.intp), 0
    for level in range(1, DEEPEST + 1):
        counts = degree[frontier]
        ends = counts.cumsum()
        leaving = (first[frontier] - ends + counts).repeat(counts) + np.arange(ends[-1])
        leaving = leaving[depth[edges.operand[leaving]] < 0]
        if not len(leaving):
            break
        np.minimum.at(arrival, edges.operand[leaving], leaving)
        leaving = leaving[arrival[edges.operand[leaving]] == leaving]
        frontier, readers = edges.operand[leaving], edges.reader[leaving]
        parent[frontier], depth[frontier], cost[frontier] = readers, level, cost[readers] + length[leaving]
    return parent, depth, cost


def _distinct(edges: Edges, is_direct: Array, nodes: int, most: int, indirect: int) -> Edges:
    """Direct edges come first, the nearest first, and then the indirect ones that stand for most edges."""
    pair = edges.reader * nodes + edges.operand
    kinds = int(edges.kind.max(initial=0)) + 1
    direct, kind = np.divmod(np.unique(pair[is_direct] * kinds + edges.kind[is_direct]), kinds)
    others, counts = np.unique(pair[~is_direct & (edges.reader != edges.operand)], return_counts=True)
    others = others[np.argsort(-counts, kind="stable")]
    others = others[~np.isin(others, direct)]
    reader, operand = np.divmod(np.concatenate([direct, others])[:most], nodes)
    return Edges(reader, operand, np.concatenate([kind, np.full(len(others), indirect)])[:most])
