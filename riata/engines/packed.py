"""Many small problems in flat arrays, for the batch kernels of the compositional engine."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from riata.kernels.batch.layout import ATOMS, Batch, pack_models
from riata.kernels.compilation import Array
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


def _ends(texts: Sequence[str]) -> Array:
    return np.fromiter(accumulate(map(len, texts), initial=0), np.int64, len(texts) + 1)
