"""The compositional engine on many small problems: pack, parse, decide and replay, each in one call."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from riata.evidence.graphs import is_lasso_of
from riata.evidence.lassos import nodes_hold_on_lasso
from riata.kernels.batch.deciding import decide_batch
from riata.kernels.batch.layout import ATOMS, EDGES, INITIAL, LABELS, ROWS, Answers, Batch, pack_models
from riata.kernels.compilation import Array, compiled
from riata.kernels.compositional.solver import LASSO_SIZE, LOOP, OUT_OF_EFFORT, OUTCOME, VIOLATED
from riata.kernels.lassos import tighten
from riata.kernels.operators import LEFT, OPERATOR, Op
from riata.logic.grammar import parse_many
from riata.logic.syntax import code_points
from riata.models.outline import Outline


class Packing(NamedTuple):
    batch: Batch
    statuses: Array
    """How each formula's parse went, in the terms of `riata.logic.grammar`."""


def pack(outlines: Sequence[Outline], model_of: Sequence[int], formulas: Sequence[str]) -> Packing:
    """Problem `i` is `formulas[i]` on `outlines[model_of[i]]`."""
    sizes = [(len(each.names), len(each.edges) // 2, len(each.initial), len(each.atoms)) for each in outlines]
    models = pack_models(
        np.fromiter(chain.from_iterable(sizes), np.int64).reshape(-1, 4),
        np.fromiter(chain.from_iterable([outline.edges for outline in outlines]), np.int32),
        np.fromiter(chain.from_iterable([outline.initial for outline in outlines]), np.int32),
        np.frombuffer(bytearray().join([outline.labels for outline in outlines]), np.bool_),
    )
    atoms = list(chain.from_iterable([outline.atoms for outline in outlines]))
    first_atom = np.concatenate([[0], np.cumsum(models.extents[:-1, ATOMS])])
    numbers = np.array(model_of, np.int64)
    text = code_points("".join(formulas))
    nodes = np.empty((len(text), 4), np.int32)
    spans = np.stack([first_atom[numbers], first_atom[numbers + 1]], axis=1)
    node_ends, statuses = parse_many(
        text, _ends(formulas), code_points("".join(atoms)), _ends(atoms), spans, nodes
    )
    return Packing(Batch(nodes[: node_ends[-1]], node_ends, numbers, models), statuses)


def decide(batch: Batch, device: str = "auto", threads: int | None = None) -> tuple[Answers, Array]:
    """`decide_batch`, with every lasso tightened and replayed. One that fails is left undecided."""
    answers, on_gpu = decide_batch(batch, device, threads)
    _replay(batch, answers)
    return answers, on_gpu


def _ends(texts: Sequence[str]) -> Array:
    return np.fromiter(accumulate(map(len, texts), initial=0), np.int64, len(texts) + 1)


@compiled
def _replay(batch: Batch, answers: Answers) -> None:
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
        if not is_lasso_of(indptr, indices, models.initial[start[INITIAL] : end[INITIAL]], path, loop):
            fields[OUTCOME] = OUT_OF_EFFORT
            continue
        atoms = start[ATOMS]
        for node in range(len(nodes)):
            atoms = max(atoms, nodes[node, LEFT] + 1 if nodes[node, OPERATOR] == Op.ATOM.value else 0)
        word = np.zeros((size, atoms), np.bool_)
        for position in range(size):
            for atom in range(start[ATOMS]):
                word[position, atom] = models.labels[start[LABELS] + path[position] * start[ATOMS] + atom]
        if nodes_hold_on_lasso(nodes, word, loop):
            fields[OUTCOME] = OUT_OF_EFFORT
