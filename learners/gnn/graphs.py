"""The graphs that the network reads: the formula by levels, the Kripke graph, and unrollings of it.

An unrolling has some copies of every state, each of which keeps one successor, drawn at random. So a
lasso starts at every copy. Copies come in blocks that do not lead to each other: a block of one gives
simple lassos, and larger blocks give lassos that pass a state more than once.

Few of those lassos start at an initial state, so a prediction also reads some that all do.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from riata.kernels.compilation import Array
from riata.kernels.features import probes
from riata.kernels.operators import FIRST_BINARY, FIRST_UNARY, FUTURE_OPS, LEFT, OPERATOR, RIGHT, Op
from riata.learners.features import DRAWS
from riata.learners.problems import CanonicalProblem

_BLOCKS = np.array([1, 1, 2, 1, 1, 2, 4, 1, 1, 2, 8, 1, 1, 2, 4])
_BLOCK_SIZE = np.repeat(_BLOCKS, _BLOCKS)
_BLOCK_START = np.repeat(np.cumsum(_BLOCKS) - _BLOCKS, _BLOCKS)
_UNROLLED_STATES = 450
_CELLS_IN_LASSO = 1_000_000
_LEAST_ROOM, _MOST_ROOM = 24, 1024
TEMPORAL = np.array([Op.NEXT <= op <= Op.ALWAYS or op >= Op.UNTIL for op in FUTURE_OPS])


@dataclass(frozen=True, slots=True)
class FormulaGraph:
    """A problem with the distinct subformulas of its formula, operands first. A leaf has level 0."""

    problem: CanonicalProblem
    nodes: Array
    levels: Array
    origin: Array
    """A node of `problem.nodes` that each node stands for."""


def formula_graph(problem: CanonicalProblem) -> FormulaGraph:
    numbers: dict[tuple[int, int, int, int], int] = {}
    renumbered: list[int] = []
    levels: list[int] = []
    origin: list[int] = []
    for old, (op, left, right, _) in enumerate(problem.nodes.tolist()):
        level = 0
        if op >= FIRST_UNARY:
            left, right = renumbered[left], renumbered[right if op >= FIRST_BINARY else left]
            level = 1 + max(levels[left], levels[right])
        renumbered.append(numbers.setdefault((op, left, right, 0), len(numbers)))
        if len(numbers) > len(levels):
            levels.append(level)
            origin.append(old)
    return FormulaGraph(problem, np.array(list(numbers), np.int32), np.array(levels), np.array(origin))


def copies_of(states: int) -> int:
    """How many copies of each state an unrolling has."""
    return next((copies for copies in (32, 16, 8) if copies * states <= _UNROLLED_STATES), 4)


class Lassos(NamedTuple):
    """Lassos from initial states, one after another, as a graph whose vertices are their positions."""

    states: Array
    successor: Array
    firsts: Array
    longest: int


NO_LASSOS = Lassos(np.arange(0), np.arange(0), np.arange(0), 0)


def sampled_lassos(graph: FormulaGraph) -> Lassos:
    """The draws of lassos that the trees' probes take, without those that outgrow their room."""
    problem = graph.problem
    structure = problem.indptr, problem.indices, problem.parent, problem.starts, problem.valuation
    longest_walk = 2 * problem.states + max(slack for _, slack in DRAWS.values())
    room = min(max(_CELLS_IN_LASSO // len(graph.nodes), _LEAST_ROOM), _MOST_ROOM, longest_walk)
    draws = [probes.sample_lassos(*structure, aim, slack, room) for aim, slack in DRAWS.values()]
    paths, sizes, loops = map(np.concatenate, zip(*draws, strict=True))
    states, ends, found = paths[np.arange(room) < sizes[:, None]], np.cumsum(sizes), sizes > 0
    firsts, successor = (ends - sizes)[found], np.arange(1, len(states) + 1)
    successor[ends[found] - 1] = firsts + loops[found]
    return Lassos(states, successor, firsts, int(sizes.max()))


class Level(NamedTuple):
    """Nodes `start` to `end` need only earlier nodes. Those from `temporal` on are temporal operators."""

    start: int
    temporal: int
    end: int


class Batch(NamedTuple):
    """Problems with equally many states. Their nodes are mixed, and sorted by level."""

    order: Array
    """Where each node stood when the problems' nodes were listed one problem after another."""
    levels: list[Level]
    ops: Array
    operands: Array
    """Nodes by two; a unary operator has its operand twice."""
    owner: Array
    """The problem of each node."""
    roots: Array
    labels: Array
    """Leaves by states."""
    edges: Array
    """Two (source, target) by problems by edges. A shorter list repeats its edges."""
    unrolled: Array
    """Problems by copies of states: the successor. Copy `c` of state `s` has number `c * states + s`."""


def collate(graphs: Sequence[FormulaGraph], copies: int, rng: np.random.Generator) -> Batch:
    """Every problem is unrolled by the same draw, so that its neighbours in the batch do not matter."""
    sizes = np.array([len(graph.nodes) for graph in graphs])
    nodes, owner = np.concatenate([graph.nodes for graph in graphs]), np.repeat(np.arange(len(sizes)), sizes)
    rank = 2 * np.concatenate([graph.levels for graph in graphs]) + TEMPORAL[nodes[:, OPERATOR]]
    order = np.argsort(rank, kind="stable")
    place = np.argsort(order)
    cuts = np.searchsorted(rank[order], np.arange(2, rank.max() // 2 * 2 + 3)).tolist()
    operands = (
        np.where(rank[:, None] > 0, nodes[:, [LEFT, RIGHT]], 0) + (np.cumsum(sizes) - sizes)[owner, None]
    )
    problems = [graph.problem for graph in graphs]
    return Batch(
        order=order,
        levels=[Level(*cuts[first : first + 3]) for first in range(0, len(cuts) - 1, 2)],
        ops=nodes[order, OPERATOR].astype(np.int64),
        operands=place[operands[order]],
        owner=owner[order],
        roots=place[np.cumsum(sizes) - 1],
        labels=np.concatenate([_leaf_labels(graph) for graph in graphs]),
        edges=_padded_edges(problems),
        unrolled=_unroll(problems, copies, rng),
    )


def _leaf_labels(graph: FormulaGraph) -> Array:
    """`false` and `true` are read as labels that no state, or every state, has."""
    leaves, valuation = graph.nodes[graph.levels == 0], graph.problem.valuation
    labels = np.repeat(leaves[:, OPERATOR, None] == Op.TRUE, len(valuation), axis=1)
    atoms = leaves[:, OPERATOR] == Op.ATOM
    labels[atoms] = valuation.T[leaves[atoms, LEFT]]
    return labels


def _padded_edges(problems: Sequence[CanonicalProblem]) -> Array:
    slots = np.arange(max(len(problem.indices) for problem in problems))
    edges = np.empty((2, len(problems), len(slots)), np.int64)
    for number, problem in enumerate(problems):
        chosen = slots % len(problem.indices)
        edges[0, number] = problem.indptr.searchsorted(chosen, side="right") - 1
        edges[1, number] = problem.indices[chosen]
    return edges


def _unroll(problems: Sequence[CanonicalProblem], copies: int, rng: np.random.Generator) -> Array:
    states = problems[0].states
    choice, landing = rng.random((2, copies, states))
    copy = _BLOCK_START[:copies, None] + (landing * _BLOCK_SIZE[:copies, None]).astype(np.int64)
    targets = [
        problem.indices[problem.indptr[:-1] + (choice * np.diff(problem.indptr)).astype(np.int64)]
        for problem in problems
    ]
    return (np.stack(targets) + copy * states).reshape(len(problems), -1)


def longest_lasso(states: int, copies: int) -> int:
    return states * int(_BLOCK_SIZE[:copies].max())
