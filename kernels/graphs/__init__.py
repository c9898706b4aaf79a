"""Breadth-first search and strongly connected components on compressed sparse rows.

Vertex `v` has the successors `indices[indptr[v]:indptr[v + 1]]`, in any order and with any repeats.
`device` is `auto`, `cpu` or `cuda`, and never changes a result. Bad arrays raise `InputError`.
"""

from __future__ import annotations

import math
from typing import Final

import numpy as np
from numpy.typing import ArrayLike

from riata import limits
from riata.errors import InputError
from riata.kernels.compilation import Array
from riata.kernels.graphs.bfs import distances
from riata.kernels.graphs.components import components_on_cpu, components_unless_acyclic
from riata.kernels.graphs.cpu import Cpu
from riata.kernels.graphs.depth import depth_from, typical_depth
from riata.kernels.graphs.machine import Machine
from riata.kernels.graphs.selection import Forecast, on_best_machine
from riata.kernels.graphs.steps import OPEN, Graph
from riata.runtime.deadline import Deadline

__all__ = ["bfs_distances", "strong_components"]

_PLAIN: Final = ("CONTIGUOUS", "ALIGNED", "WRITEABLE")


def bfs_distances(
    indptr: ArrayLike,
    indices: ArrayLike,
    sources: ArrayLike,
    *,
    device: str = "auto",
    deadline: Deadline | None = None,
) -> Array:
    """The number of edges from the nearest of `sources` to each vertex, or -1 where there is no path."""
    graph = _checked_graph(indptr, indices)
    starts = _vertices([sources] if np.isscalar(sources) else sources, "sources", len(graph.indptr) - 1)

    def search(machine: Machine) -> Array:
        return machine.download(distances(machine, machine.upload_all(graph), machine.upload(starts)))

    def levels() -> float:
        depth = depth_from(graph, starts)
        return math.inf if depth.is_exhausted else depth.levels  # so little is never worth an upload

    return on_best_machine(search, device, Forecast(len(graph.indices), 1, levels), deadline or Deadline())


def strong_components(
    indptr: ArrayLike, indices: ArrayLike, *, device: str = "auto", deadline: Deadline | None = None
) -> Array:
    """The component of each vertex. Components are numbered from 0, in the order of their least vertices."""
    graph = _checked_graph(indptr, indices)
    vertices = np.arange(len(graph.indptr) - 1, dtype=np.int32)

    def search(machine: Machine) -> Array:
        if isinstance(machine, Cpu):
            return components_on_cpu(machine, graph, np.full_like(vertices, OPEN))
        found = components_unless_acyclic(machine, machine.upload_all(graph))
        return vertices if found is None else machine.download(found)

    # Only the search for a giant component takes all cores, and it has four times the work.
    forecast = Forecast(len(graph.indices), 1.5, lambda: 2 * typical_depth(graph), most_threads=4)
    members = on_best_machine(search, device, forecast, deadline or Deadline())
    least = vertices.copy()
    np.minimum.at(least, members, vertices)
    least = least[members]
    return (np.cumsum(least == vertices, dtype=np.int32) - 1)[least]


def _checked_graph(indptr: ArrayLike, indices: ArrayLike) -> Graph:
    offsets = _integers(indptr, "indptr")
    limits.require_at_most(len(offsets) - 1, limits.STATES, "vertices")
    targets = _vertices(indices, "indices", len(offsets) - 1)
    if not len(offsets) or offsets[0] != 0 or offsets[-1] != len(targets):
        raise InputError(f"indptr must run from 0 to {len(targets)}, the length of indices")
    if (falls := offsets[1:] < offsets[:-1]).any():
        raise InputError(f"indptr must never fall, but does at position {falls.argmax() + 1}")
    return Graph(np.require(offsets, np.int64, _PLAIN), targets)


def _vertices(values: object, name: str, vertices: int) -> Array:
    array = _integers(values, name)
    if len(array) and not 0 <= array.min() <= array.max() < vertices:
        position = ((array < 0) | (array >= vertices)).argmax()
        raise InputError(
            f"{name}[{position}] is {array[position]}, but there are {max(vertices, 0)} vertices"
        )
    return np.require(array, np.int32, _PLAIN)


def _integers(values: object, name: str) -> Array:
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"{name} must be a flat list of integers") from None
    if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
        raise InputError(f"{name} must be a flat list of integers, not {array.dtype} of shape {array.shape}")
    return array
