"""Boosted trees: the scores of random rows, some with missing features, under random complete trees."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from riata.kernels.compilation import Array
from riata.kernels.forests import cpu, cuda
from scripts.gpu_checks import Check, Scale

_DEPTH, _FEATURES = 4, 80


def random_forest(trees: int, rng: np.random.Generator) -> cpu.Forest:
    size = 2 ** (_DEPTH + 1) - 1
    roots, places = np.arange(trees) * size, np.tile(np.arange(size), trees)
    left = roots.repeat(size) + 2 * places + 1
    children = np.column_stack([left, left + 1, left + rng.integers(2, size=len(left))])
    children[places >= size // 2] = cpu.LEAF
    nodes = np.column_stack([children, rng.integers(_FEATURES, size=len(left))])
    return cpu.Forest(roots.astype(np.int32), nodes.astype(np.int32), rng.random(len(left), np.float32))


def _scores(forest: cpu.Forest, rows: Array, device: str) -> Array:
    scores = np.zeros(len(rows), np.float32)
    (cuda if device == "cuda" else cpu).add_scores(forest, rows, scores)
    return scores


def run(scale: Scale) -> Iterator[Check]:
    rng = np.random.default_rng(0)
    count, trees = scale.pick((20, 5), (300, 20), (10**6, 300))
    rows = rng.random((count, _FEATURES), np.float32)
    rows[rows < 0.05] = np.nan
    yield Check("forest", f"{count:,} rows, {trees} trees", partial(_scores, random_forest(trees, rng), rows))
