"""Replaying the lassos of a packed batch, in one compiled call.

Most are short, so a node's truth at all positions fits one word, and a temporal operator is the fixpoint of
its expansion law. Like `lassos.py`, this reads the formula as it was written, and uses no code of a search.
"""

from __future__ import annotations

import numpy as np

from riata.evidence.graphs import is_path_of
from riata.evidence.lassos import nodes_hold_on_lasso
from riata.kernels.batch.layout import ATOMS, EDGES, INITIAL, LABELS, ROWS, Answers, Batch
from riata.kernels.compilation import Array, compiled, subroutine
from riata.kernels.compositional.solver import LASSO_SIZE, LOOP, OUTCOME, VIOLATED
from riata.kernels.lassos import tighten
from riata.kernels.operators import FIRST_UNARY, LEFT, OPERATOR, RIGHT, Op

POSITIONS_IN_A_WORD = 62


@subroutine
def _next(truth: int, size: int, loop: int) -> int:
    return truth >> 1 | (truth >> loop & 1) << (size - 1)


@subroutine
def _fixpoint(now: int, meanwhile: int, start: int, size: int, loop: int) -> int:
    """Of `now | meanwhile & X value`: the least from nowhere as the `start`, the greatest from everywhere."""
    value, previous = start, -1
    while value != previous:
        value, previous = now | meanwhile & _next(value, size, loop), value
    return value


@subroutine
def _truth(op: int, left: int, right: int, size: int, loop: int) -> int:
    everywhere = (1 << size) - 1
    if op == Op.NOT.value:
        return everywhere ^ left
    if op == Op.AND.value:
        return left & right
    if op == Op.OR.value:
        return left | right
    if op == Op.NEXT.value:
        return _next(left, size, loop)
    if op == Op.EVENTUALLY.value:
        return _fixpoint(left, everywhere, 0, size, loop)
    if op == Op.ALWAYS.value:
        return _fixpoint(0, left, everywhere, size, loop)
    if op in (Op.UNTIL.value, Op.WEAK_UNTIL.value):
        return _fixpoint(right, left, 0 if op == Op.UNTIL.value else everywhere, size, loop)
    if op in (Op.RELEASE.value, Op.STRONG_RELEASE.value):
        return _fixpoint(left & right, right, everywhere if op == Op.RELEASE.value else 0, size, loop)
    if op == Op.IMPLIES.value:
        return everywhere ^ left | right
    return left ^ right ^ (everywhere if op == Op.IFF.value else 0)


@subroutine
def holds_on_short_lasso(nodes: Array, atoms: Array, size: int, loop: int, values: Array) -> bool:
    """For LTL without bounds. Bit `i` of `atoms[a]` is atom `a` at position `i`; further atoms are false."""
    for node in range(len(nodes)):
        op, left = nodes[node, OPERATOR], np.uint64(nodes[node, LEFT])
        if op == Op.ATOM.value:
            values[node] = atoms[left] if left < np.uint64(len(atoms)) else 0
        elif op < FIRST_UNARY:
            values[node] = (1 << size) - 1 if op == Op.TRUE.value else 0
        else:
            right = np.uint64(max(nodes[node, RIGHT], 0))
            values[node] = _truth(op, values[left], values[right], size, loop)
    return values[len(nodes) - 1] & 1 == 1


@compiled
def replay_all(batch: Batch, answers: Answers) -> Array:
    """Tighten and replay every lasso, and return for each problem whether its lasso failed."""
    models, failed = batch.models, np.zeros(len(batch.model_of), np.bool_)
    for problem in range(len(batch.model_of)):
        fields = answers.fields[problem]
        if fields[OUTCOME] != VIOLATED:
            continue
        path = answers.paths[answers.path_starts[problem] :][: fields[LASSO_SIZE]]
        size, loop = tighten(path, fields[LOOP])
        path, fields[LASSO_SIZE], fields[LOOP] = path[:size], size, loop
        start, end = models.extents[batch.model_of[problem]], models.extents[batch.model_of[problem] + 1]
        indptr, indices = models.indptr[start[ROWS] : end[ROWS]], models.indices[start[EDGES] : end[EDGES]]
        nodes = batch.nodes[batch.node_ends[problem] : batch.node_ends[problem + 1]]
        initial = models.initial[start[INITIAL] : end[INITIAL]]
        if loop < 0 or not is_path_of(indptr, indices, initial, path, loop):
            failed[problem] = True
            continue
        atoms = start[ATOMS]
        if size <= POSITIONS_IN_A_WORD:
            columns = np.zeros(atoms, np.int64)
            for position in range(size):
                for atom in range(atoms):
                    columns[atom] |= models.labels[start[LABELS] + path[position] * atoms + atom] << position
            failed[problem] = holds_on_short_lasso(nodes, columns, size, loop, np.empty(len(nodes), np.int64))
            continue
        for node in range(len(nodes)):
            atoms = max(atoms, nodes[node, LEFT] + 1 if nodes[node, OPERATOR] == Op.ATOM.value else 0)
        word = np.zeros((size, atoms), np.bool_)
        for position in range(size):
            for atom in range(start[ATOMS]):
                word[position, atom] = models.labels[start[LABELS] + path[position] * start[ATOMS] + atom]
        if nodes_hold_on_lasso(nodes, word, loop):
            failed[problem] = True
    return failed
