"""How a finite variable's values are numbered in bits."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from riata.encodings.circuit.vectors import signed_width
from riata.system.arrays import Array
from riata.system.transition_system import Variable


class Code(NamedTuple):
    """The bits spell an index into `table`, or else the value less `offset`."""

    width: int
    offset: int = 0
    signed: bool = False
    table: tuple[Any, ...] | None = None
    element: int = 0
    """The width of an array's elements, which follow one another."""

    def decode(self, bits: Sequence[Any]) -> Any:
        if self.element:
            code, starts = Code(self.element), range(0, self.width, self.element)
            cells = {k: code.decode(bits[start : start + self.element]) for k, start in enumerate(starts)}
            return Array(len(cells), cells=cells)
        number = sum(1 << position for position, bit in enumerate(bits) if bit)
        if self.table is not None:
            return self.table[number]
        return number + self.offset - (1 << self.width if self.signed and bits[-1] else 0)

    def encode(self, value: Any) -> list[bool]:
        if self.element:
            cells = map(value.read, range(value.size))
            return [bit for cell in cells for bit in Code(self.element).encode(cell)]
        number = value - self.offset if self.table is None else self.table.index(value)
        return [number >> position & 1 == 1 for position in range(self.width)]


def code_of(variable: Variable) -> Code:
    """Plain binary where that costs no extra bit, since it needs no adder to be read."""
    type, values = variable.type, variable.values
    if type.kind == "boolean":
        return Code(1, table=(False, True))
    if type.shape and not type.unbounded:
        return Code(type.high.bit_length(), element=type.shape[1])
    if values is not None and (type.kind != "integer" or len(values) <= type.high - type.low):
        return Code((len(values) - 1).bit_length(), table=values)
    width = (type.high - type.low).bit_length()
    if type.low >= 0 and type.high.bit_length() == width:
        return Code(width)
    return Code(width, signed=True) if signed_width(type.low, type.high) == width else Code(width, type.low)


def distinct_values(code: Code, bits: NDArray[Any]) -> tuple[list[Any], NDArray[Any]]:
    """The values that rows of bits spell, and which of them each row has."""
    packed = np.packbits(np.column_stack([bits, np.ones(len(bits), np.bool_)]), axis=1)
    keys = np.ascontiguousarray(packed).view(f"S{packed.shape[1]}").ravel()
    _, first, which = np.unique(keys, return_index=True, return_inverse=True)
    return [code.decode(pattern) for pattern in bits[first].tolist()], which
