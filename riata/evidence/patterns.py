"""Replaying the lassos of many formulas on one Kripke structure, in one compiled call.

It reads the formulas as they were written and the model's own arrays, not the shapes or the packed labels.
"""

from __future__ import annotations

import numpy as np

from riata.evidence.graphs import is_path_of
from riata.evidence.lassos import nodes_hold_on_lasso
from riata.kernels.compilation import Array, compiled
from riata.kernels.lassos import tighten
from riata.kernels.operators import LEFT, OPERATOR, Op
from riata.kernels.patterns.layout import LASSO_SIZE, LASSO_START, LOOP, OUTCOME, VIOLATED, Answers
from riata.logic.shapes import Parsed
from riata.models.kripke import Kripke


def failed_replays(model: Kripke, parsed: Parsed, formulas: Array, answers: Answers) -> Array:
    """Tighten and replay every lasso, and return the numbers of the answers whose lasso failed."""
    failed = np.zeros(len(formulas), np.bool_)
    _replay(model.indptr, model.indices, model.initial, model.labels, parsed, formulas, answers, failed)
    return np.flatnonzero(failed)


@compiled
def _replay(
    indptr: Array,
    indices: Array,
    initial: Array,
    labels: Array,
    parsed: Parsed,
    formulas: Array,
    answers: Answers,
    failed: Array,
) -> None:
    for number in range(len(formulas)):
        fields = answers.fields[number]
        if fields[OUTCOME] != VIOLATED:
            continue
        path = answers.lassos[fields[LASSO_START] : fields[LASSO_START] + fields[LASSO_SIZE]]
        size, loop = tighten(path, fields[LOOP])
        fields[LASSO_SIZE], fields[LOOP] = size, loop
        if loop < 0 or not is_path_of(indptr, indices, initial, path[:size], loop):
            failed[number] = True
            continue
        # Each occurrence of an atom gets a column of its own, so the model's other atoms cost nothing.
        nodes = parsed.nodes[parsed.ends[formulas[number]] : parsed.ends[formulas[number] + 1]].copy()
        word = np.zeros((size, len(nodes)), np.bool_)
        for node in range(len(nodes)):
            if nodes[node, OPERATOR] == Op.ATOM.value:
                atom, nodes[node, LEFT] = nodes[node, LEFT], node
                for position in range(size):
                    word[position, node] = atom < labels.shape[1] and labels[path[position], atom]
        failed[number] = nodes_hold_on_lasso(nodes, word, loop)
