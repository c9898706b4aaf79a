"""Many small problems in flat arrays, for the batch kernels of the compositional engine."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from riata.kernels.batch.layout import Batch, pack_models
from riata.kernels.compilation import Array
from riata.kernels.rows.structures import Structures
from riata.logic.grammar import Formulas, parse_many
from riata.logic.syntax import code_points
from riata.models.outline import Outline


class Packing(NamedTuple):
    batch: Batch
    formulas: Formulas


def pack(outlines: Sequence[Outline], model_of: Sequence[int], formulas: Sequence[str]) -> Packing:
    """Problem `i` is `formulas[i]` on `outlines[model_of[i]]`."""
    spans = _spans(formulas, 0)
    structures, names = flatten(outlines, sum(map(len, formulas)))
    return pack_text(code_points("".join(formulas) + names), structures, np.array(model_of, np.int64), spans)


def pack_text(text: Array, structures: Structures, model_of: Array, spans: Array) -> Packing:
    """The same for formulas that are rows of (start, end) in the text that holds the structures' names."""
    atoms = structures.sizes[:, 3]
    atom_ends = np.cumsum(atoms)
    known = np.stack([atom_ends - atoms, atom_ends], axis=1)[model_of]
    formulas = parse_many(text, spans, structures.atoms, known)
    models = pack_models(structures.sizes, structures.edges, structures.initial, structures.labels)
    return Packing(Batch(formulas.nodes, formulas.node_ends, model_of, models), formulas)


def flatten(outlines: Sequence[Outline], start: int) -> tuple[Structures, str]:
    """The outlines end to end, and their names, which must stand at `start` of the text."""
    sizes = [(len(each.names), len(each.edges) // 2, len(each.initial), len(each.atoms)) for each in outlines]
    names = list(chain.from_iterable([outline.names for outline in outlines]))
    atoms = list(chain.from_iterable([outline.atoms for outline in outlines]))
    spans = _spans(names + atoms, start)
    structures = Structures(
        np.fromiter(chain.from_iterable(sizes), np.int64).reshape(-1, 4),
        np.fromiter(chain.from_iterable([outline.edges for outline in outlines]), np.int32),
        np.fromiter(chain.from_iterable([outline.initial for outline in outlines]), np.int32),
        np.frombuffer(bytearray().join([outline.labels for outline in outlines]), np.bool_),
        spans[: len(names)],
        spans[len(names) :],
    )
    return structures, "".join(names + atoms)


def _spans(texts: Sequence[str], start: int) -> Array:
    """A row of (start, end) for each text, when they stand end to end from `start` on."""
    ends = np.fromiter(accumulate(map(len, texts), initial=start), np.int64, len(texts) + 1)
    return ends.repeat(2)[1:-1].reshape(-1, 2)
