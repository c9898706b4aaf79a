"""Strongly connected components on a GPU, in work that is linear in the edges.

Each pass applies four reductions, all linear, to what the last pass left. Passes go on while the remainder
shrinks by a constant factor, so their work is a geometric series. What stops shrinking goes to Tarjan's
algorithm on the host.
"""

from __future__ import annotations

from riata.kernels.graphs.machine import Machine
from riata.kernels.graphs.reductions.contraction import contract
from riata.kernels.graphs.reductions.ordering import cut_by_numbering
from riata.kernels.graphs.reductions.pivots import search_from_pivots
from riata.kernels.graphs.reductions.remainder import FORWARD, Remainder
from riata.kernels.graphs.reductions.short_cycles import merge_short_cycles
from riata.kernels.graphs.steps import NONE, Graph, Int32s
from riata.kernels.graphs.tarjan import tarjan

_SHRINKAGE = 0.75
_PIVOTS = (1, 32, NONE)
"""One suits a giant component, and many suit many components. A pass that fails moves on to the next."""
_VERTICES_PER_PIVOT = 16
# All traversals share one allowance of levels: about as many as take the time that Tarjan's algorithm would.
_LEAST_LEVELS = 2**14
_EDGES_PER_LEVEL = 64
_LEVELS_PER_PASS = 128


def reduce_to_components(machine: Machine, graph: Graph, awaited: Int32s) -> Int32s:
    """For each vertex, one member of its component. Vertices that trimming left no `awaited` stand alone."""
    remainder = Remainder(machine, graph, awaited)
    levels = max(_LEAST_LEVELS, remainder.size // _EDGES_PER_LEVEL)
    failures, goal = 0, _SHRINKAGE * remainder.size
    while remainder.size and failures < len(_PIVOTS):
        machine.deadline.report(f"finding components: {remainder.size:,} edges are left")
        levels = _reduce(remainder, _PIVOTS[failures], levels + _LEVELS_PER_PASS)
        if remainder.size <= goal:
            goal = _SHRINKAGE * remainder.size
        elif levels > 0:
            failures += 1
        else:
            break
    if remainder.size:
        remainder.renumber(always=True)
        (indptr, indices), _ = remainder.rows(FORWARD)
        on_host = Graph(machine.download(indptr), machine.download(indices))
        remainder.members = machine.upload(tarjan(on_host, machine.deadline))
    return remainder.restore()


def _reduce(remainder: Remainder, pivots: int, levels: int) -> int:
    """One pass. Returns the unused `levels`."""
    contract(remainder)
    remainder.renumber()
    uncut = remainder.size
    cut_by_numbering(remainder)
    if remainder.size <= _SHRINKAGE * uncut:
        return levels  # contraction is cheaper than a search, and may have work again
    levels = search_from_pivots(remainder, min(pivots, remainder.vertices // _VERTICES_PER_PIVOT + 1), levels)
    remainder.renumber()
    merge_short_cycles(remainder)
    remainder.renumber()
    return levels
