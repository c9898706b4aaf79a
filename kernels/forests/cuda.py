"""Scoring rows on a GPU. A thread adds up the trees for one row, in the CPU's order, and so gets its sum."""

from __future__ import annotations

from riata.kernels.compilation import Array
from riata.kernels.forests.cpu import Forest, leaf_score
from riata.kernels.gpu import cuda, cuda_kernel, to_device


def add_scores(forest: Forest, rows: Array, scores: Array) -> None:
    sums = to_device(scores)
    _add_scores.over(len(rows), *map(to_device, forest), to_device(rows), sums)
    sums.copy_to_host(scores)


@cuda_kernel("void(int32[::1], int32[:, ::1], float32[::1], float32[:, ::1], float32[::1])")
def _add_scores(roots: Array, nodes: Array, values: Array, rows: Array, scores: Array) -> None:
    for row in range(cuda.grid(1), len(rows), cuda.gridsize(1)):
        score = scores[row]
        for root in roots:
            score += leaf_score(nodes, values, root, rows, row)
        scores[row] = score
