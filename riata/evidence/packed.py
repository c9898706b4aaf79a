"""Replaying the lassos of a packed batch, in one compiled call.

Most are short, so a node's truth at all positions fits one word. Like `lassos.py`, this reads the formula as
it was written, and uses no code of a search.
"""

from __future__ import annotations

import numpy as np

from riata.evidence.graphs import is_path_of
from riata.evidence.lassos import nodes_hold_on_lasso
from riata.kernels.batch.layout import ATOMS, EDGES, INITIAL, LABELS, ROWS, Answers, Batch
from riata.kernels.compilation import Array, allocating_subroutine, compiled, subroutine
from riata.kernels.compositional.solver import LASSO_SIZE, LOOP, OUTCOME, VIOLATED
from riata.kernels.lassos import tighten
from riata.kernels.operators import FIRST_UNARY, LEFT, OPERATOR, RIGHT, Op

POSITIONS_IN_A_WORD = 62


@subroutine
def _until(meanwhile: int, now: int, is_weak: bool, size: int, loop: int) -> int:
    """Each step doubles how far ahead a position looks, until all of them see the last one."""
    meanwhile |= -1 << size
    distance = 1
    while distance < size:
        now |= meanwhile & now >> distance
        meanwhile &= meanwhile >> distance
        distance *= 2
    # `meanwhile` is left at the positions from which it lasts to the end. They fare as the loop's first.
    at_loop = (now | meanwhile if is_weak else now) >> loop & 1
    return now | meanwhile & -at_loop & (1 << size) - 1


@subroutine
def _truth(op: int, left: int, right: int, size: int, loop: int) -> int:
    everywhere = (1 << size) - 1
    if op == Op.NOT.value:
        return everywhere ^ left
    if op in (Op.AND.value, Op.OR.value):
        return left & right if op == Op.AND.value else left | right
    if op == Op.NEXT.value:
        return left >> 1 | (left >> loop & 1) << (size - 1)
    if op == Op.EVENTUALLY.value:
        return _until(everywhere, left, False, size, loop)
    if op == Op.ALWAYS.value:
        return _until(left, 0, True, size, loop)
    if op in (Op.UNTIL.value, Op.WEAK_UNTIL.value):
        return _until(left, right, op == Op.WEAK_UNTIL.value, size, loop)
    if op in (Op.RELEASE.value, Op.STRONG_RELEASE.value):
        return _until(right, left & right, op == Op.RELEASE.value, size, loop)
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


@subroutine
def _atom_word(labels: Array, atoms: int, path: Array, atom: int) -> int:
    word = 0
    for position in range(len(path)):
        word |= int(labels[path[position] * atoms + atom]) << position
    return word


@allocating_subroutine
def _holds_on_long_lasso(nodes: Array, labels: Array, atoms: int, path: Array, loop: int) -> bool:
    columns = atoms
    for node in range(len(nodes)):
        columns = max(columns, nodes[node, LEFT] + 1 if nodes[node, OPERATOR] == Op.ATOM.value else 0)
    word = np.zeros((len(path), columns), np.bool_)
    for position in range(len(path)):
        for atom in range(atoms):
            word[position, atom] = labels[path[position] * atoms + atom]
    return nodes_hold_on_lasso(nodes, word, loop)


@compiled
def _replay_all(batch: Batch, answers: Answers, words: Array, values: Array, failed: Array) -> None:
    models = batch.models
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
        initial, labels = models.initial[start[INITIAL] : end[INITIAL]], models.labels[start[LABELS] :]
        if loop < 0 or not is_path_of(indptr, indices, initial, path, loop):
            failed[problem] = True
        elif size <= POSITIONS_IN_A_WORD:
            for atom in range(start[ATOMS]):
                words[atom] = _atom_word(labels, start[ATOMS], path, atom)
            failed[problem] = holds_on_short_lasso(nodes, words[: start[ATOMS]], size, loop, values)
        else:
            failed[problem] = _holds_on_long_lasso(nodes, labels, start[ATOMS], path, loop)


def replay_all(batch: Batch, answers: Answers) -> Array:
    """Tighten and replay every lasso, and return for each problem whether its lasso failed."""
    words = np.empty(batch.models.extents[:, ATOMS].max(), np.int64)
    values = np.empty(np.diff(batch.node_ends).max(initial=0), np.int64)
    failed = np.zeros(len(batch.model_of), np.bool_)
    _replay_all(batch, answers, words, values, failed)
    return failed
