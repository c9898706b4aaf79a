"""BFS, trimming, components and the preimages of CTL. Times include the copies to and from the device."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from riata.kernels.compilation import Array
from riata.kernels.graphs import bfs_distances, strong_components
from riata.kernels.graphs.preimages import preimage, reversed_graph
from riata.kernels.graphs.selection import select_machine
from riata.kernels.graphs.steps import Graph
from riata.kernels.graphs.trimming import in_degrees, trim
from riata.runtime.deadline import Deadline
from scripts import shapes
from scripts.gpu_checks import Check, Scale

# A GPU pays for each level, so the deep shapes are smaller.
_VERTICES = {"random": 5 * 10**6, "deep chain": 10**5, "grid": 4 * 10**6, "small components": 10**6}


def _distances(graph: Graph, device: str) -> Array:
    return bfs_distances(*graph, [0], device=device)


def _components(graph: Graph, device: str) -> Array:
    return strong_components(*graph, device=device)


def _trimmed_backwards(graph: Graph, device: str) -> Array:
    """The vertices from which every path meets a multiple of three, or that have a successor of that kind."""
    machine = select_machine(device, 0, Deadline())
    forward = machine.upload_all(graph)
    reverse = reversed_graph(machine, forward)
    awaited = machine.download(in_degrees(machine, reverse))
    awaited[::3] = 0
    awaited = machine.upload(awaited)
    trim(machine, reverse, awaited)
    trimmed = machine.download(awaited) <= 0
    return np.concatenate([trimmed, machine.download(preimage(machine, forward, machine.upload(trimmed)))])


_KERNELS: dict[str, Callable[[Graph, str], Array]] = {
    "BFS": _distances,
    "reversal, trimming and preimage": _trimmed_backwards,
}


def run(scale: Scale) -> Iterator[Check]:
    for shape, build in shapes.SHAPES.items():
        graph = build(scale.pick(24, _VERTICES[shape] // 500, _VERTICES[shape]), np.random.default_rng(0))
        for name, kernel in _KERNELS.items():
            yield Check(name, f"{shape}, {len(graph.indices):,} edges", partial(kernel, graph))
    for vertices in scale.pick([24], [1200, 12_000], [2 * 10**6]):
        for shape, graph in component_shapes(vertices):
            edges = len(graph.indices)
            yield Check("SCC", f"{shape}, {edges:,} edges", partial(_components, graph), edges=edges)


def component_shapes(vertices: int) -> Iterator[tuple[str, Graph]]:
    for shape, build in shapes.COMPONENT_SHAPES.items():
        rng = np.random.default_rng(0)
        graph = build(vertices, rng)
        yield shape, graph
        if shape != "random":
            yield f"{shape}, shuffled", shapes.shuffled(graph, rng)
