from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest

import riata
from riata.circuits.aig import Aig, literals
from riata.learners.joined_graph import EDGE_KINDS, MOST_EDGES, MOST_NODES, NODE_FEATURES, joined_graph
from riata.learners.probes import ACTIVITY
from riata.portfolio.problem_as_circuit import CircuitView


def graph_of(aig, formula=None, atoms=()):
    """A node's activity is its number in the circuit, by which the tests find it again."""
    activity = np.arange(aig.nodes, dtype=np.float32)[:, None].repeat(len(ACTIVITY), axis=1)
    view = CircuitView(aig, "circuit", formula and riata.parse(formula), atoms)
    return joined_graph(view, SimpleNamespace(aig=aig, atoms=atoms, activity=activity))


def column(graph, name):
    return graph.nodes[:, NODE_FEATURES.index(name)]


def counts(graph, name):
    return np.expm1(4 * column(graph, name).astype(float)).round().astype(int)


def operands(graph, node):
    return sorted(
        (EDGE_KINDS[kind], source)
        for source, target, kind in zip(*graph.edges, graph.kinds, strict=True)
        if target == node
    )


def random_circuit(rng, inputs, latches, parts):
    """Of trees of gates, multiplexers and exclusive ors."""
    gates, pool = [], list(range(2, 2 * (1 + inputs + latches), 2))

    def gate(left, right):
        gates.append((left, right) if rng.random() < 0.5 else (right, left))
        return 2 * (inputs + latches + len(gates))

    for _ in range(parts):
        s, t, e = (pool[-1 - rng.integers(min(len(pool), 9))] ^ int(rng.integers(2)) for _ in range(3))
        t = pool[rng.integers(inputs + latches)] if rng.random() < 0.5 else t
        if shape := rng.integers(3):
            pool.append(gate(gate(s, t) ^ 1, gate(s ^ 1, e if shape == 1 else t ^ 1) ^ 1))
        else:
            pool.append(gate(gate(s, t), e))
    following = literals(rng.choice(pool, latches) ^ rng.integers(2, size=latches))
    return Aig(inputs, following, literals([0] * latches), np.array(gates, np.int32), literals(pool[-1:]))


@pytest.mark.parametrize("seed", range(20))
def test_a_small_graph_computes_what_the_circuit_does(seed):
    rng = np.random.default_rng(seed)
    aig = random_circuit(rng, 4, 4, 25)
    values = [np.zeros(64, bool), *(rng.random((8, 64)) < 0.5)]
    for left, right in aig.gates:
        values.append((values[left >> 1] ^ bool(left & 1)) & (values[right >> 1] ^ bool(right & 1)))
    graph = graph_of(aig)
    numbers = column(graph, ACTIVITY[0]).astype(int)
    assert len(graph.nodes) < aig.nodes
    for node, number in enumerate(numbers):
        read = {}
        for kind, source in operands(graph, node):
            read.setdefault(kind.split()[0], []).append(values[numbers[source]] ^ ("inverted" in kind))
        if number >= aig.first_gate:
            found = (
                ~np.where(read["select"][0], *read["then"], *read["else"])
                if "select" in read
                else np.all(read["operand"], 0)
            )
            assert (found == values[number]).all()
        elif node == 0 or number >= aig.first_latch:
            literal, kind = (aig.next[number - aig.first_latch], "next") if node else (aig.bad[0], "bad")
            assert (read[kind] == values[literal >> 1] ^ bool(literal & 1)).all()


def test_the_formula_joins_the_circuit_at_its_atoms():
    aig = Aig(1, literals([3]), literals([1]), np.empty((0, 2), np.int32), justice=(literals([5]),))
    graph = graph_of(aig, "(p U q) & X X X p & O q", atoms=[[2], [5]])
    (conjunction,), (until,), (latch,), (free,) = (
        np.flatnonzero(column(graph, name)) for name in ("AND", "UNTIL", "latch", "input")
    )
    assert operands(graph, 0) == [("formula", conjunction), ("justice inverted", latch)]
    assert len(operands(graph, conjunction)) == 3
    (_, q), (_, p) = operands(graph, until)
    assert (operands(graph, p), operands(graph, q)) == ([("atom", free)], [("atom inverted", latch)])
    assert column(graph, "ATOM").sum() == 2 and counts(graph, "merged") @ column(graph, "NEXT") == 2
    assert column(graph, "past") @ column(graph, "EVENTUALLY") == column(graph, "starts true")[latch] == 1


def test_a_large_problem_gives_a_bounded_graph_that_counts_the_rest():
    aig = random_circuit(np.random.default_rng(0), 50, 600, 3000)
    formula = " & ".join(f"G (p{number} -> F p{number + 1})" for number in range(400))
    graph = graph_of(aig, formula, atoms=[[2 * number + 2] for number in range(401)])
    assert len(graph.nodes) == MOST_NODES and len(graph.kinds) <= MOST_EDGES
    assert np.isfinite(graph.nodes).all() and column(graph, "property")[0] == 1
    assert column(graph, "latch").sum() + counts(graph, "folded latches").sum() == 600
    assert column(graph, "input").sum() + counts(graph, "folded inputs").sum() == 50
    assert min(column(graph, name).sum() for name in ("latch", "ALWAYS", "EVENTUALLY", "multiplexer")) > 0
    assert len(nx.ancestors(nx.DiGraph(graph.edges.T.tolist()), 0)) == MOST_NODES - 1


def test_a_long_shift_register_keeps_the_latches_next_to_the_property():
    aig = Aig(
        1, literals(range(2, 4002, 2)), literals([0] * 2000), np.empty((0, 2), np.int32), literals([4002])
    )
    kept = column(graph := graph_of(aig), ACTIVITY[0])[1:]
    assert kept.tolist() == list(range(2001, 2001 - len(kept), -1)) and len(kept) > 100
    assert len(kept) + counts(graph, "folded latches").sum() == 2000


def test_a_constant_property_has_a_graph():
    graph = graph_of(Aig(0, literals(), literals(), np.empty((0, 2), np.int32), literals([1])))
    assert operands(graph, 0) == [("bad inverted", 1)] and column(graph, "constant").tolist() == [0, 1]
