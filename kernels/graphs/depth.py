"""A guess at the depth of a large graph, from the first few thousand edges of a breadth-first search.

It takes milliseconds, and needs no compiled code. The states within `l` levels are taken to grow like a power
of `l`: the first on a chain, the second on a grid, and a high one on a random graph.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from riata.kernels.compilation import Array
from riata.kernels.graphs.steps import Graph

_PROBED_EDGES = 2**12
_SAMPLES = 3


class Depth(NamedTuple):
    levels: float
    is_exhausted: bool
    """Whether the probe met everything that can be reached."""


def depth_from(graph: Graph, sources: Array) -> Depth:
    indptr, indices = graph
    level = set(sources[:_PROBED_EDGES].tolist())
    seen, sizes, room = set(level), [len(level)], _PROBED_EDGES
    while level:
        following: set[int] = set()
        for vertex in level:
            first, end = indptr[vertex : vertex + 2].tolist()
            room -= end - first + 1
            if room <= 0:
                return Depth(_extrapolated(sizes, len(indptr) - 1), False)
            following.update(indices[first:end].tolist())
        level = following - seen
        seen |= level
        sizes.append(len(seen))
    return Depth(len(sizes), True)


def typical_depth(graph: Graph) -> float:
    """The levels of the deepest of a few searches from vertices that are spread over the graph."""
    places = [(2 * sample + 1) * len(graph.indices) // (2 * _SAMPLES) for sample in range(_SAMPLES)]
    return max(depth_from(graph, graph.indices[place : place + 1]).levels for place in places)


def _extrapolated(sizes: list[int], vertices: int) -> float:
    levels, half = len(sizes), len(sizes) // 2
    if not half:  # the very first level was too wide for the probe
        return 1.0
    power = max(1.0, math.log(sizes[-1] / sizes[half - 1], levels / half))
    return float(levels * (vertices / sizes[-1]) ** (1 / power))
