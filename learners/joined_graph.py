"""The graph that the network for circuits reads: the formula, joined at its atoms to the reduced circuit.

A tree of AND gates becomes one wide gate, and the three gates of a multiplexer or an exclusive or become
one node; chains of `&`, `|` and `X` in the formula likewise. If the graph is still too large it is
coarsened: subformulas, latches and gates each have a share of the nodes, so that beyond the logic nearest
the property it is a graph of dependencies between latches. A node's features count what was folded into it.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from riata.circuits.aig import TRUE, Aig, literals
from riata.kernels.compilation import Array
from riata.kernels.operators import BOUND, FIRST_UNARY, OPERATOR, Op
from riata.learners.coarsening import Edges, coarsen, roots_of
from riata.learners.observations import JoinedGraph
from riata.learners.probes import ACTIVITY, Probed
from riata.logic.formula import PAST, UNBOUNDED, Formula, Node
from riata.portfolio.problem_as_circuit import CircuitView

_SHARES = (128, 112, 80)
"""Of the nodes: for gates and inputs, for latches, and for subformulas."""
MOST_NODES, MOST_EDGES = sum(_SHARES), 3 * sum(_SHARES)

_MIRRORED = {
    Op.YESTERDAY: Op.NEXT,
    Op.WEAK_YESTERDAY: Op.NEXT,
    Op.ONCE: Op.EVENTUALLY,
    Op.HISTORICALLY: Op.ALWAYS,
    Op.SINCE: Op.UNTIL,
    Op.TRIGGERED: Op.RELEASE,
}
_PLAIN_OPS = [_MIRRORED.get(op, op).name for op in (UNBOUNDED.get(op, op) for op in Op)]
_TYPES = ("property", "constant", "input", "latch", "gate", "multiplexer", "xor", *dict.fromkeys(_PLAIN_OPS))
_PROPERTY, _CONSTANT, _INPUT, _LATCH, _GATE, _MULTIPLEXER, _XOR, _FIRST_OP = range(8)
_TYPE_OF_OP = np.array([_TYPES.index(name) for name in _PLAIN_OPS])
_OPERANDS_OF_OP = np.array([len(Node(op).operands) for op in Op])
_ORDERED_OPS = [op for op in Op if _OPERANDS_OF_OP[op] == 2 and op not in (Op.AND, Op.OR, Op.XOR, Op.IFF)]
_FLAGS = ("starts true", "starts free", "past", "bound")
_COUNTS = ("depth", "readers", "operands", "merged")
_FOLDED = ("folded inputs", "folded latches", "folded gates", "folded subformulas")
NODE_FEATURES = (*_TYPES, *_FLAGS, *_COUNTS, *_FOLDED, *ACTIVITY, *(f"folded {name}" for name in ACTIVITY))
"""Counts and bounds are logarithms. Folded activity is the mean over the folded nodes of the circuit."""

_TO_LITERALS = ("operand", "then", "else", "next", "reset", "bad", "justice", "constraint", "atom")
EDGE_KINDS = (
    *(name + sign for name in _TO_LITERALS for sign in ("", " inverted")),
    *("select", "formula", "subformula", "right side", "indirect"),
)
"""An edge leads from an operand to the node that reads it. An indirect one runs through folded nodes."""
_KIND = {name: number for number, name in enumerate(EDGE_KINDS)}


def joined_graph(view: CircuitView, probed: Probed) -> JoinedGraph:
    """It has at most `MOST_NODES` nodes and `MOST_EDGES` edges."""
    aig = probed.aig
    # Before coarsening, the property is followed by the circuit's nodes and then by the formula's.
    types = np.repeat(
        [_PROPERTY, _CONSTANT, _INPUT, _LATCH, _GATE], [1, 1, aig.inputs, aig.latches, len(aig.gates)]
    )
    parts = _circuit_edges(aig)
    if view.formula is not None:
        types = np.concatenate([types, _TYPE_OF_OP[view.formula.array[:, OPERATOR]]])
        parts += _formula_edges(view.formula, probed.atoms, 1 + aig.nodes)
    edges = Edges(*map(np.concatenate, zip(*parts, strict=True)))
    readers = np.bincount(edges.operand, minlength=len(types))
    is_inner = _mark_multiplexers(aig, types, edges, readers) | _in_chains(types, edges, readers)
    head = np.arange(len(types))
    head[edges.operand[is_inner]] = edges.reader[is_inner]
    head = roots_of(head)
    edges = edges._replace(reader=head[edges.reader]).selected(~is_inner)
    groups = (types == _LATCH) + 2 * (types >= _FIRST_OP)
    kept, depth, owner, coarse = coarsen(edges, groups, _SHARES, MOST_EDGES, _KIND["indirect"])

    operands, merged = (np.bincount(nodes, minlength=len(types))[kept] for nodes in (edges.reader, head))
    activity = np.zeros((len(types), len(ACTIVITY)), np.float32)
    activity[1 : 1 + aig.nodes] = probed.activity
    folded = np.flatnonzero(kept[owner[head]] != head)
    columns = [
        types[kept, None] == np.arange(len(_TYPES)),
        _flags(aig, view.formula, len(types))[kept],
        _scaled(np.column_stack([depth, readers[kept], operands, merged - 1])),
        *_summary(owner[head[folded]], types[folded], activity[folded], activity[kept]),
    ]
    return JoinedGraph(
        np.hstack(columns, dtype=np.float32),
        np.array([coarse.operand, coarse.reader], np.int32),
        coarse.kind.astype(np.int32),
    )


def _to_literals(readers: Array | int, read: Array, kind: str) -> Edges:
    read = read.astype(np.intp)
    return Edges(np.broadcast_to(readers, read.shape), 1 + (read >> 1), _KIND[kind] + (read & 1))


def _circuit_edges(aig: Aig) -> list[Edges]:
    """The first edges are the two of each gate."""
    latches = 1 + np.arange(aig.first_latch, aig.first_gate)
    is_function = (aig.reset > TRUE) & (aig.reset != aig.latch_literals)
    return [
        _to_literals(1 + np.arange(aig.first_gate, aig.nodes).repeat(2), aig.gates.ravel(), "operand"),
        _to_literals(latches, aig.next, "next"),
        _to_literals(latches[is_function], aig.reset[is_function], "reset"),
        _to_literals(0, aig.bad, "bad"),
        _to_literals(0, np.concatenate([*aig.justice, aig.fairness]), "justice"),
        _to_literals(0, aig.constraints, "constraint"),
    ]


def _formula_edges(formula: Formula, atoms: Sequence[Sequence[int]], first: int) -> list[Edges]:
    ops, left, right, _ = formula.array.T.astype(np.intp)
    leaves = np.flatnonzero(ops == Op.ATOM)
    # A parsed formula has a node for each occurrence of an atom. The first stands for them all.
    used, places, which = np.unique(left[leaves], return_index=True, return_inverse=True)
    node = first + np.arange(len(ops))
    node[leaves] = node[leaves[places[which]]]
    read = [atoms[atom] if atom < len(atoms) else () for atom in used.tolist()]
    readers = node[leaves[places]].repeat([len(each) for each in read])
    unary, binary = ops >= FIRST_UNARY, _OPERANDS_OF_OP[ops] == 2
    sides = np.where(np.isin(ops[binary], _ORDERED_OPS), _KIND["right side"], _KIND["subformula"])
    return [
        Edges(np.array([0]), node[-1:], np.array([_KIND["formula"]])),
        Edges(node[unary], node[left[unary]], np.full(unary.sum(), _KIND["subformula"])),
        Edges(node[binary], node[right[binary]], sides),
        _to_literals(readers, literals(literal for each in read for literal in each), "atom"),
    ]


def _mark_multiplexers(aig: Aig, types: Array, edges: Edges, readers: Array) -> Array:
    """Retypes each `!(s & t) & !(!s & e)`, which is `!(s ? t : e)`. Returns the edges to its inner gates."""
    gates, first = aig.gates.reshape(-1, 2), 1 + aig.first_gate
    inner = (gates >> 1) - aig.first_gate
    is_private = (gates & 1 == 1) & (inner >= 0) & (readers[first + inner] == 1)
    outer = np.flatnonzero(is_private[:, 0] & is_private[:, 1])
    opposite = gates[inner[outer, 0], :, None] == gates[inner[outer, 1], None, :] ^ 1
    pairs = opposite.sum(axis=(1, 2))
    outer, opposite, pairs = outer[pairs > 0], opposite[pairs > 0], pairs[pairs > 0]
    # Where two overlap, the inner gate of one is the outer gate of the other, and the latter gives way.
    stays = ~np.isin(outer, inner[outer])
    outer, opposite, pairs = outer[stays], opposite[stays], pairs[stays]
    types[first + outer] = np.where(pairs > 1, _XOR, _MULTIPLEXER)
    is_inner = np.zeros(len(edges.kind), bool)
    for side, place in enumerate(np.divmod(opposite.reshape(-1, 4).argmax(axis=1), 2)):
        is_inner[2 * outer + side] = True
        select = 2 * inner[outer, side] + place
        edges.kind[select ^ 1] += np.where(gates.ravel()[select] & 1, _KIND["else"], _KIND["then"])
        edges.kind[select] = _KIND["select"]
    return is_inner


def _in_chains(types: Array, edges: Edges, readers: Array) -> Array:
    """Which edges lead from a gate, `&`, `|` or `X` to another that nothing else reads."""
    chains = np.zeros(len(_TYPES), bool)
    chains[[_GATE, *_TYPE_OF_OP[[Op.AND, Op.OR, Op.NEXT]]]] = True
    is_plain = (edges.kind == _KIND["operand"]) | (edges.kind == _KIND["subformula"])
    below = types[edges.operand]
    return is_plain & chains[below] & (below == types[edges.reader]) & (readers[edges.operand] == 1)


def _flags(aig: Aig, formula: Formula | None, nodes: int) -> Array:
    flags = np.zeros((nodes, len(_FLAGS)), np.float32)
    latches, subformulas = flags[1 + aig.first_latch : 1 + aig.first_gate], flags[1 + aig.nodes :]
    latches[:, 0], latches[:, 1] = aig.reset == TRUE, aig.reset == aig.latch_literals
    if formula is not None:
        subformulas[:, 2] = formula.array[:, OPERATOR] >= PAST[0]
        subformulas[:, 3] = _scaled(formula.array[:, BOUND].clip(0))
    return flags


def _summary(owner: Array, types: Array, activity: Array, own_activity: Array) -> list[Array]:
    """The columns from `_FOLDED` on. All but the last argument are by folded node."""

    def total(values: Array) -> Array:
        return np.bincount(owner, values, len(own_activity))

    in_circuit = (types >= _INPUT) & (types < _FIRST_OP)
    counted = [types == _INPUT, types == _LATCH, in_circuit & (types >= _GATE), types >= _FIRST_OP]
    sums = np.column_stack([total(column * in_circuit) for column in activity.T])
    mean = sums / np.maximum(total(in_circuit), 1)[:, None]
    return [_scaled(np.column_stack(list(map(total, counted)))), own_activity, mean]


def _scaled(counts: Array) -> Array:
    return np.log1p(counts) / 4
