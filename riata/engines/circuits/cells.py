"""Covers an and-inverter graph with larger gates, which need fewer variables and clauses.

A cell is a multiplexer, of which exclusive or is a case, or a conjunction of any width. A gate vanishes
into a cell only if nothing else reads it (Eén, Mishchenko and Sörensson 2007 go further, with any small cut).
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from riata.circuits.aig import Aig
from riata.runtime.deadline import polling


class Cell(NamedTuple):
    literal: int
    is_choice: bool
    operands: list[int]
    """Of a choice: the condition, and the values if it is true and if it is false."""


def cells(aig: Aig) -> list[Cell]:
    """Operands first. They give the next states, the resets, the constraints and the properties."""
    first = aig.first_gate
    roots = np.concatenate([aig.next, aig.reset, aig.constraints, aig.bad, aig.fairness, *aig.justice])
    readers = np.bincount(np.concatenate([aig.gates.ravel(), roots]) >> 1, minlength=aig.nodes)
    choices = _choices(aig, readers)
    merges = np.zeros(2 * aig.nodes, bool)
    merges[2 * first :: 2] = (readers[first:] == 1) & (choices[:, 0] < 0)
    is_merged, gates, selections = merges.tolist(), aig.gates.tolist(), choices.tolist()
    needed, found = set((roots >> 1).tolist()), []
    for node in polling(range(aig.nodes - 1, first - 1, -1)):
        if node not in needed:
            continue
        if (operands := selections[node - first])[0] >= 0:
            found.append(Cell(2 * node, True, operands))
        else:
            operands, pending = [], gates[node - first]
            for literal in pending:
                if is_merged[literal]:
                    pending += gates[(literal >> 1) - first]
                else:
                    operands.append(literal)
            found.append(Cell(2 * node, False, operands))
        needed.update(literal >> 1 for literal in operands)
    return found[::-1]


def _choices(aig: Aig, readers: NDArray[np.intp]) -> NDArray[np.int32]:
    """By gate: its operands as a multiplexer, or -1. `!(c & a) & !(!c & b)` is `c ? !a : !b`."""
    gates, first = aig.gates, aig.first_gate
    found = np.full((len(gates), 3), -1, np.int32)
    are_negated_gates = ((gates & 1 == 1) & (gates >= 2 * first)).all(axis=1)
    places = np.flatnonzero(are_negated_gates & (readers[gates >> 1] == 1).any(axis=1))
    left, right = (gates[(gates[places, side] >> 1) - first] for side in (0, 1))
    for one, other in np.ndindex(2, 2):
        operands = np.stack([left[:, one], left[:, 1 - one] ^ 1, right[:, 1 - other] ^ 1], axis=1)
        opposed = left[:, one] == right[:, other] ^ 1
        found[places[opposed]] = operands[opposed]
    return found
