"""Replaying the lassos of a packed batch, in one compiled call."""

from __future__ import annotations

import numpy as np

from riata.evidence.graphs import is_path_of
from riata.evidence.lassos import nodes_hold_on_lasso
from riata.kernels.batch.layout import ATOMS, EDGES, INITIAL, LABELS, ROWS, Answers, Batch
from riata.kernels.compilation import Array, compiled
from riata.kernels.compositional.solver import LASSO_SIZE, LOOP, OUTCOME, VIOLATED
from riata.kernels.lassos import tighten
from riata.kernels.operators import LEFT, OPERATOR, Op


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
        for node in range(len(nodes)):
            atoms = max(atoms, nodes[node, LEFT] + 1 if nodes[node, OPERATOR] == Op.ATOM.value else 0)
        word = np.zeros((size, atoms), np.bool_)
        for position in range(size):
            for atom in range(start[ATOMS]):
                word[position, atom] = models.labels[start[LABELS] + path[position] * start[ATOMS] + atom]
        if nodes_hold_on_lasso(nodes, word, loop):
            failed[problem] = True
    return failed
