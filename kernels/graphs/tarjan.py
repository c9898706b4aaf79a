"""Strongly connected components by one depth-first search (Tarjan 1972), on one core.

As in Pearce (2016), one number for each vertex serves as its index, its low link and its component.
"""

from __future__ import annotations

import numpy as np

from riata.kernels.atomics import prefetch, stop_requested
from riata.kernels.compilation import compiled
from riata.kernels.graphs.steps import Graph, Int32s, Int64s
from riata.runtime.deadline import Deadline

_UNSUPERVISED_SIZE = 2**17


@compiled(allocates=False)
def _search(graph: Graph, links: Int32s, stack: Int32s, resumptions: Int64s, stop: Int32s) -> None:
    """`links` is 0 before a vertex is met, its low link while it is open, and then `~root`.

    The search path grows from the bottom of `stack`, and the vertices that wait for their root from the
    top. A resumption is twice the next edge, plus one while the vertex may be a root.
    """
    indptr, indices = graph
    waiting, index = len(stack), 0
    for first in range(len(links)):
        if links[first]:
            continue
        vertex, depth, edge, is_root = first, 0, 0, 1
        while True:
            if links[vertex] == 0:
                if stop_requested(stop):
                    return
                index += 1
                links[vertex], edge, is_root = index, indptr[vertex], 1
                for ahead in range(edge, indptr[vertex + 1]):
                    prefetch(links, indices[ahead])
                    prefetch(indptr, indices[ahead])
            low, end = links[vertex], indptr[vertex + 1]
            while edge < end and links[indices[edge]]:
                if 0 < links[indices[edge]] < low:
                    low, is_root = links[indices[edge]], 0
                edge += 1
            links[vertex] = low
            if edge < end:
                stack[depth], resumptions[depth] = vertex, 2 * edge + is_root
                vertex, depth = indices[edge], depth + 1
                continue
            if is_root:
                while waiting < len(stack) and links[stack[waiting]] >= low:
                    links[stack[waiting]] = ~vertex
                    waiting += 1
                links[vertex] = ~vertex
            else:
                waiting -= 1
                stack[waiting] = vertex
            if depth == 0:
                break
            depth -= 1
            vertex, edge, is_root = stack[depth], resumptions[depth] >> 1, resumptions[depth] & 1
            if depth >= 16:
                prefetch(indptr, stack[depth - 16])
                prefetch(links, stack[depth - 16])
                prefetch(indices, resumptions[depth - 16] >> 1)


def tarjan(graph: Graph, deadline: Deadline, members: Int32s | None = None) -> Int32s:
    """For each vertex, one member of its component. If given, `members` is filled in where it is `OPEN`."""
    vertices = len(graph.indptr) - 1
    links = np.zeros(vertices, np.int32) if members is None else np.invert(members, out=members)
    arguments = graph, links, np.empty(vertices, np.int32), np.empty(vertices, np.int64)
    if vertices + len(graph.indices) < _UNSUPERVISED_SIZE:
        _search(*arguments, np.zeros(1, np.int32))
    else:
        deadline.supervise(_search, *arguments)
    return np.invert(links, out=links)
