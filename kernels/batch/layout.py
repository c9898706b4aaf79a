"""How a batch and its answers lie in arrays."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from riata.kernels.compilation import Array, compiled, subroutine
from riata.kernels.compositional.problem import LabelledGraph
from riata.kernels.compositional.solver import ANSWER, LASSO_SIZE, LOOP, OUT_OF_SPACE, OUTCOME, STAGE

ROWS, EDGES, INITIAL, LABELS, ATOMS, DEAD_ENDS = range(6)
"""The columns of `extents`: where a model starts in four arrays, then two counts. A last row ends them."""

_SPARE_POSITIONS = 32


class Models(NamedTuple):
    """Kripke structures end to end, each with its own state and edge numbers and with no dead ends."""

    extents: Array
    indptr: Array
    indices: Array
    initial: Array
    labels: Array


class Batch(NamedTuple):
    """Problem `i` is `nodes[node_ends[i]:node_ends[i + 1]]`, LTL without bounds, on model `model_of[i]`.

    A problem with no nodes is skipped.
    """

    nodes: Array
    node_ends: Array
    model_of: Array
    models: Models


class Answers(NamedTuple):
    """A row of the solver's `OUTCOME`, `STAGE`, `LASSO_SIZE` and `LOOP` for each problem, and its lasso."""

    fields: Array
    path_starts: Array
    paths: Array


def blank_answers(batch: Batch) -> Answers:
    states = np.diff(batch.models.extents[:, ROWS])[batch.model_of]
    path_starts = np.concatenate([[0], np.cumsum(2 * states + _SPARE_POSITIONS)])
    fields = np.zeros((len(states), LOOP + 1), np.int64)
    fields[:, OUTCOME] = OUT_OF_SPACE
    return Answers(fields, path_starts, np.zeros(path_starts[-1], np.int32))


@subroutine
def problem_at(batch: Batch, problem: int) -> tuple[Array, LabelledGraph]:
    """The problem's nodes and model."""
    models, number = batch.models, batch.model_of[problem]
    start, end = models.extents[number], models.extents[number + 1]
    return batch.nodes[batch.node_ends[problem] : batch.node_ends[problem + 1]], LabelledGraph(
        models.indptr[start[ROWS] : end[ROWS]],
        models.indices[start[EDGES] : end[EDGES]],
        models.initial[start[INITIAL] : end[INITIAL]],
        models.labels[start[LABELS] : end[LABELS]],
        start[ATOMS],
    )


@subroutine
def record_answer(work: Array, answers: Answers, problem: int) -> None:
    """Copy the solver's answer. A problem whose lasso does not fit stays undecided."""
    start, size = answers.path_starts[problem], work[LASSO_SIZE]
    if start + size <= answers.path_starts[problem + 1]:
        for field in (OUTCOME, STAGE, LASSO_SIZE, LOOP):
            answers.fields[problem, field] = work[field]
        for position in range(size):
            answers.paths[start + position] = work[ANSWER + position]


def pack_models(sizes: Array, edges: Array, initial: Array, labels: Array) -> Models:
    """From a row of (states, transitions, initial states, atoms) for each model, and their parts end to end.

    `edges` alternates sources and targets, which the caller has checked. Dead ends get a self-loop.
    """
    extents = np.zeros((len(sizes) + 1, DEAD_ENDS + 1), np.int64)
    states, transitions, starts, atoms = sizes.T
    extents[1:, [ROWS, INITIAL, LABELS]] = np.cumsum([states + 1, starts, states * atoms], axis=1).T
    extents[:-1, ATOMS] = atoms
    indptr = np.zeros(extents[-1, ROWS], np.int64)
    indices = np.empty(transitions.sum() + states.sum(), np.int32)
    _sort_edges(np.ascontiguousarray(transitions), edges, extents, indptr, indices)
    return Models(extents, indptr, indices[: extents[-1, EDGES]], initial, labels)


@compiled(allocates=False)
def _sort_edges(transitions: Array, edges: Array, extents: Array, indptr: Array, indices: Array) -> None:
    read = 0
    for model in range(len(transitions)):
        own_edges, read = edges[read : read + 2 * transitions[model]], read + 2 * transitions[model]
        starts, targets = (
            indptr[extents[model, ROWS] : extents[model + 1, ROWS]],
            indices[extents[model, EDGES] :],
        )
        for edge in range(transitions[model]):
            starts[own_edges[2 * edge]] += 1
        total = 0
        for state in range(len(starts) - 1):
            if starts[state]:
                total += starts[state]
                starts[state] = total
            else:
                starts[state], targets[total] = total, state
                total += 1
                extents[model, DEAD_ENDS] += 1
        starts[len(starts) - 1], extents[model + 1, EDGES] = total, extents[model, EDGES] + total
        for edge in range(transitions[model] - 1, -1, -1):
            starts[own_edges[2 * edge]] -= 1
            targets[starts[own_edges[2 * edge]]] = own_edges[2 * edge + 1]
