"""Cutting a graph where its numbering shows that no cycle passes.

A cycle crosses each gap between two consecutive vertex numbers as often upwards as downwards. So a gap that
is crossed in only one direction separates components. States that are numbered in the order of a model's
progress have many such gaps, however deep that makes the graph of components.
"""

from __future__ import annotations

import numpy as np

from riata.kernels.atomics import atomic_add
from riata.kernels.graphs.reductions.remainder import FORWARD, Remainder, ends
from riata.kernels.graphs.steps import LOW_HALF, Int64s, step


@step
def _mark_span(edge: int, edges: Int64s, gaps: Int64s) -> None:
    """Summed up, `gaps[v]` counts the edges that cross just below `v`: upwards in the high half."""
    source, target = ends(edges[edge], FORWARD)
    one = 1 << 32 if source < target else 1
    atomic_add(gaps, min(source, target) + 1, one)
    atomic_add(gaps, max(source, target) + 1, -one)


@step
def _mark_cut(vertex: int, gaps: Int64s) -> None:
    crossings = gaps[vertex]
    gaps[vertex] = 1 if (crossings >> 32 == 0) != (crossings & LOW_HALF == 0) else 0


def cut_by_numbering(remainder: Remainder) -> None:
    if not remainder.size:
        return
    machine = remainder.machine
    gaps = machine.full(remainder.vertices + 1, 0, np.int64)
    machine.run(_mark_span, remainder.size, remainder.edges, gaps)
    machine.accumulate(gaps)
    machine.run(_mark_cut, remainder.vertices, gaps)
    if machine.accumulate(gaps):
        remainder.split(gaps)
