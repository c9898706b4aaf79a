"""Run in the emulator: the GPU's search for components is right, and its work is bounded."""

from unittest import mock

import numpy as np
from scipy.sparse import csgraph, csr_array

from riata.kernels.graphs import bfs_distances, components, strong_components
from riata.kernels.graphs.reductions import passes
from riata.kernels.graphs.steps import Graph
from scripts import shapes
from scripts.gpu_checks import visits_per_edge
from scripts.gpu_checks.graphs import component_shapes
from tests import emulator
from tests.explicit.generators import random_rows


def matrix_of(graph):
    vertices = len(graph.indptr) - 1
    matrix = csr_array((np.ones(len(graph.indices)), *map(np.copy, graph[::-1])), (vertices, vertices))
    matrix.sum_duplicates()
    return matrix


def assert_agrees_with_scipy(graph):
    found = strong_components(*graph, device="cuda")
    count, expected = csgraph.connected_components(matrix_of(graph), connection="strong")
    assert len(set(zip(found, expected, strict=True))) == count == found.max() + 1


def of_edges(vertices, sources, targets):
    indptr = np.r_[0, np.cumsum(np.bincount(sources, minlength=vertices))]
    return Graph(indptr, np.asarray(targets, np.int32)[np.argsort(sources, kind="stable")])


def linked_cycles(rng):
    """Cycles and paths of many lengths, with chords, and links that mostly lead onwards."""
    sizes = rng.integers(1, rng.choice([3, 8, 60]), rng.integers(1, 40))
    vertices, firsts = sizes.sum(), np.repeat(sizes.cumsum() - sizes, sizes)
    own, size = np.arange(vertices), np.repeat(sizes, sizes)
    families = [
        (firsts + (own - firsts + 1) % size, rng.choice([0.95, 1])),
        (firsts + rng.integers(size), rng.choice([0, 0.1, 1])),
        (rng.integers(own, vertices), rng.choice([0.05, 0.3, 1])),
        (rng.integers(vertices, size=vertices), rng.choice([0, 0.01])),
    ]
    edges = [np.stack([own, targets])[:, rng.random(vertices) < share] for targets, share in families]
    sources, targets = np.hstack(edges)[:: rng.choice([1, -1])]
    return of_edges(vertices, sources, targets)


def watching_the_host():
    return mock.patch.object(passes, "tarjan", wraps=passes.tarjan)


def random_graphs_agree_with_scipy(rounds=120):
    rng = np.random.default_rng(0)
    with emulator.counting() as counts:
        for number in range(rounds):
            emulator.seed(number)
            rows = random_rows(rng, rng.integers(1, 200), rng.choice([1, 2, 6]), rng.integers(2))
            graph = linked_cycles(rng) if number % 3 else Graph(*rows)
            with (
                mock.patch.object(components, "_GPU_TRIMMING_ROUNDS", int(rng.choice([0, 2, 1024]))),
                mock.patch.multiple(passes, _LEAST_LEVELS=int(rng.choice([0, 10, 999])), _LEVELS_PER_PASS=2),
            ):
                assert_agrees_with_scipy(shapes.shuffled(graph, rng) if number % 2 else graph)
    restorers = {"_rejoin_kernel", "_follow_image_kernel", "_restore_number_kernel"}
    assert restorers <= set(counts.by_kernel)


def work_is_linear_and_stays_on_the_gpu():
    launches = {}
    for vertices in (1600, 16_000):
        for shape, graph in component_shapes(vertices):
            with emulator.counting() as counts, watching_the_host() as tarjan:
                assert_agrees_with_scipy(graph)
            visits = visits_per_edge(counts.loads + counts.stores + counts.atomics, len(graph.indices))
            assert visits <= (50 if shape == "small components, shuffled" else 25), (shape, vertices, visits)
            assert counts.launches <= 3 * launches.setdefault(shape, counts.launches), (shape, vertices)
            assert not tarjan.called and counts.downloaded < 4 * vertices + 5000, (shape, vertices)


def only_what_stops_shrinking_goes_to_the_host():
    """A long ladder, beside a ring that contraction removes."""
    ladder, ring = np.arange(1000), np.arange(5000)
    sources = np.r_[ladder, ladder, 1000 + ring]
    graph = of_edges(6000, sources, np.r_[(ladder + 1) % 1000, (ladder + 2) % 1000, 1000 + (ring + 1) % 5000])
    with mock.patch.object(passes, "_LEAST_LEVELS", 0), watching_the_host() as tarjan:
        assert_agrees_with_scipy(graph)
    ((handed, _),) = (call.args for call in tarjan.call_args_list)
    assert 1000 < len(handed.indptr) < 1500 and 2000 <= len(handed.indices) < 2500


def a_level_may_mix_hubs_with_other_vertices():
    rng = np.random.default_rng(1)
    sources = np.r_[np.arange(3000), np.repeat(np.arange(0, 3000, 100), 150)]
    graph = of_edges(3000, sources, np.minimum(sources + rng.integers(1, 300, len(sources)), 2999))
    expected = csgraph.dijkstra(matrix_of(graph), indices=0, unweighted=True)
    assert np.array_equal(bfs_distances(*graph, 0, device="cuda"), np.where(np.isinf(expected), -1, expected))


if __name__ == "__main__":
    random_graphs_agree_with_scipy()
    work_is_linear_and_stays_on_the_gpu()
    only_what_stops_shrinking_goes_to_the_host()
    a_level_may_mix_hubs_with_other_vertices()
    print("bounded")
