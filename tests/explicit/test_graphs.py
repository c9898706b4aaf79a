import numpy as np
import pytest
from scipy.sparse import csgraph, csr_array

from riata.errors import InputError, LimitReached
from riata.kernels.graphs import bfs_distances, strong_components
from riata.kernels.graphs.cpu import Cpu
from riata.kernels.graphs.giant import settle_giant
from riata.kernels.graphs.preimages import reversed_graph
from riata.kernels.graphs.steps import OPEN, Graph
from riata.kernels.graphs.tarjan import tarjan
from riata.kernels.graphs.trimming import in_degrees, trim
from riata.runtime.deadline import Deadline
from tests.explicit.generators import random_rows

# The largest has levels wide enough to be shared among threads.
SIZES = [*range(1, 40), 300, 3000, 150_000]


def graphs():
    rng = np.random.default_rng(0)
    for vertices in SIZES:
        for most_degree in (1, 3, 6):
            indptr, indices = random_rows(rng, vertices, most_degree)
            matrix = csr_array((np.ones(len(indices)), indices.copy(), indptr.copy()), (vertices, vertices))
            matrix.sum_duplicates()
            yield Graph(indptr, indices.astype(np.int32)), matrix


def by_first_appearance(labels):
    _, firsts, inverse = np.unique(labels, return_index=True, return_inverse=True)
    return firsts.argsort().argsort()[inverse]


def scipy_components(matrix):
    return by_first_appearance(csgraph.connected_components(matrix, connection="strong")[1])


def test_distances_agree_with_scipy():
    rng = np.random.default_rng(1)
    for graph, matrix in graphs():
        sources = rng.integers(0, matrix.shape[0], 3)
        expected = csgraph.dijkstra(matrix, indices=sources, unweighted=True, min_only=True)
        assert np.array_equal(bfs_distances(*graph, sources), np.where(np.isinf(expected), -1, expected))


def test_components_agree_with_scipy():
    for graph, matrix in graphs():
        assert np.array_equal(strong_components(*graph), scipy_components(matrix))


@pytest.mark.parametrize("rounds", [0, 2, 2**40])
def test_tarjan_finds_the_components_after_any_amount_of_trimming(rounds):
    machine = Cpu(Deadline())
    for graph, matrix in graphs():
        awaited, expected = in_degrees(machine, graph), scipy_components(matrix)
        trim(machine, graph, awaited, rounds)
        members = np.where(awaited > 0, OPEN, np.arange(len(awaited), dtype=np.int32))
        assert np.array_equal(by_first_appearance(tarjan(graph, Deadline(), members)), expected)


def test_a_giant_component_is_settled_before_the_search():
    rng, vertices = np.random.default_rng(2), 100_000
    graph = Graph(np.arange(vertices + 1) * 2, rng.integers(0, vertices, 2 * vertices, np.int32))
    graph.indices[:2000] = np.arange(2000) // 2  # traps, which the giant leads to but does not include
    matrix = csr_array(
        (np.ones(2 * vertices), graph.indices.copy(), graph.indptr.copy()), (vertices, vertices)
    )
    matrix.sum_duplicates()
    expected, members = scipy_components(matrix), np.full(vertices, OPEN, np.int32)
    settle_giant(Cpu(Deadline()), graph, members)
    assert np.array_equal(members != OPEN, expected == np.bincount(expected).argmax())
    assert np.array_equal(strong_components(*graph), expected)


def test_trimming_leaves_just_what_a_cycle_leads_to():
    machine = Cpu(Deadline())
    for graph, matrix in graphs():
        components = scipy_components(matrix)
        cyclic = np.flatnonzero((np.bincount(components)[components] > 1) | (matrix.diagonal() > 0))
        behind = np.zeros(len(components), bool)
        if len(cyclic):
            behind = np.isfinite(csgraph.dijkstra(matrix, indices=cyclic, unweighted=True, min_only=True))
        awaited = in_degrees(machine, graph)
        assert trim(machine, graph, awaited) == behind.sum()
        assert np.array_equal(awaited > 0, behind)


def test_the_reversed_graph_is_the_transpose():
    for graph, matrix in graphs():
        indptr, indices = reversed_graph(Cpu(Deadline()), graph)
        assert (csr_array((np.ones(len(indices)), indices, indptr), matrix.shape) != matrix.T).nnz == 0


def test_a_long_cycle_costs_no_stack():
    vertices = 500_000
    ring = np.arange(vertices + 1), (np.arange(vertices) + 1) % vertices
    assert np.array_equal(bfs_distances(*ring, 0), np.arange(vertices))
    assert not strong_components(*ring).any()


def test_no_vertices_and_no_sources():
    assert strong_components([0], []).tolist() == bfs_distances([0], [], []).tolist() == []
    assert bfs_distances([0, 1, 1], [1], []).tolist() == [-1, -1]


def test_arrays_of_any_integer_type_and_layout():
    indptr = np.array([0, 9, 1, 9, 2], np.uint8)[::2]
    indices = np.array([1, 0], ">i2")
    indices.flags.writeable = False
    assert bfs_distances(indptr, indices, [1]).tolist() == [1, 0]


@pytest.mark.parametrize(
    ("indptr", "indices", "sources", "cause"),
    [
        ([], [], [], "from 0 to 0"),
        ([1, 1], [0], [0], "from 0 to 1"),
        ([0, 2], [0], [0], "from 0 to 1"),
        ([0, 2, 1, 2], [0, 0], [0], "position 2"),
        ([0, 1], [1], [0], r"indices\[0\] is 1"),
        ([0, 1], [-1], [0], r"indices\[0\] is -1"),
        ([0, 1], [2**32], [0], r"indices\[0\]"),
        ([0, 1], [0.5], [0], "integers"),
        ([[0, 1]], [0], [0], "flat"),
        ([0, 1], [0], [0, 1], r"sources\[1\] is 1"),
        ([0, 1], [0], [True], "integers"),
    ],
)
def test_bad_arrays_are_refused(indptr, indices, sources, cause):
    with pytest.raises(InputError, match=cause):
        bfs_distances(indptr, indices, sources)


def test_a_bad_device_is_refused():
    with pytest.raises(InputError, match="auto, cpu, cuda"):
        strong_components([0], [], device="gpu")


def test_the_deadline_is_polled():
    rows = random_rows(np.random.default_rng(0), 200_000, 3)
    with pytest.raises(LimitReached):
        bfs_distances(*rows, [0], deadline=Deadline(0))
    with pytest.raises(LimitReached):
        strong_components(*rows, deadline=Deadline(0))
