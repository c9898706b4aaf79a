"""Brings an ASCII file's nodes, which may have any numbers and any order, into those of a binary file."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from riata.errors import InternalError
from riata.frontends.aiger.sections import Lines, Numbers, Section


class Numbering:
    """The first number of each row of the three sections defines a node."""

    def __init__(
        self, lines: Lines, variables: int, inputs: Section, latches: Section, gates: Section
    ) -> None:
        self._lines, self._nodes = lines, np.zeros(variables + 1, np.int32)
        first_gate = self._define([inputs, latches, gates]) - len(gates.rows)
        operands = (self.renumbered(gates)[:, 1:] >> 1) - first_gate
        self.gate_order = np.arange(len(operands))
        """The rows of the gates, operands first."""
        if (operands >= self.gate_order[:, None]).any():
            self.gate_order, is_cyclic = topological_order(operands)
            lines.forbid(gates, is_cyclic, "gate {} depends on itself, with no latch in between")
        ordered = gates.rows[self.gate_order, 0]
        self._nodes[ordered >> 1] = np.arange(first_gate, first_gate + len(ordered))
        self.file_literals = np.concatenate([[0], inputs.rows[:, 0], latches.rows[:, 0], ordered])

    def renumbered(self, section: Section) -> Numbers:
        nodes = self._nodes[section.rows >> 1]
        self._lines.forbid(section, (nodes == 0) & (section.rows > 1), "no input, latch or gate defines {}")
        return 2 * nodes + (section.rows & 1)

    def _define(self, sections: Sequence[Section]) -> int:
        count = 1
        for section in sections:
            defined = section.rows[:, 0]
            message = "{} cannot be defined: that takes an even literal from 2"
            self._lines.forbid(section, (defined < 2) | (defined & 1 == 1), message)
            numbers, is_taken = np.arange(count, count + len(defined)), self._nodes[defined >> 1] > 0
            self._nodes[defined[::-1] >> 1] = numbers[::-1]
            self._lines.forbid(
                section, is_taken | (self._nodes[defined >> 1] != numbers), "{} is defined twice"
            )
            count += len(defined)
        return count


def topological_order(operands: Numbers) -> tuple[Numbers, NDArray[np.bool_]]:
    """The rows with their operands first, and which of them lie on a cycle. A negative operand is no row."""
    from scipy.sparse import csgraph, csr_array

    count, (users, places) = len(operands), np.nonzero(operands >= 0)
    used = operands[users, places]
    graph = csr_array((np.ones(len(used)), (users.astype(np.int32), used.astype(np.int32))), (count, count))
    # Pearce's algorithm numbers a component after all that it reaches.
    components = csgraph.connected_components(graph, connection="strong")[1]
    if (components[used] > components[users]).any():
        raise InternalError("the gates of a circuit could not be sorted")
    is_cyclic = np.zeros(count, np.bool_)
    is_cyclic[users[components[used] == components[users]]] = True
    return np.argsort(components), is_cyclic
