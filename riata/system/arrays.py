"""The value of an array from words to words, and how a trace shows it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

_SHOWN_WHOLE = 32
"""Cells."""


class Array:
    """Immutable. `default` is the most frequent element, so that equal arrays are stored alike."""

    __slots__ = ("cells", "default", "size")

    def __init__(self, size: int, default: int = 0, cells: Mapping[int, int] | None = None) -> None:
        others = {index: value for index, value in (cells or {}).items() if value != default}
        if 2 * len(others) >= size:
            elements = [others.get(index, default) for index in range(size)]
            counts = Counter(elements)
            default = min(counts, key=lambda value: (-counts[value], value))
            others = {index: value for index, value in enumerate(elements) if value != default}
        self.size, self.default, self.cells = size, default, others

    def read(self, index: int) -> int:
        return self.cells.get(index, self.default)

    def write(self, index: int, value: int) -> Array:
        return Array(self.size, self.default, self.cells | {index: value})

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Array) and (self.default, self.cells) == (other.default, other.cells)

    def __hash__(self) -> int:
        return hash((self.default, frozenset(self.cells.items())))

    def __repr__(self) -> str:
        cells = [f"{index}: {value}" for index, value in sorted(self.cells.items())]
        return f"[{'; '.join([*cells, f'*: {self.default}'])}]"


def columns(name: str, values: Sequence[Any]) -> Iterator[tuple[str, Sequence[Any]]]:
    """A variable's values over time, as they are shown. An input may have none in the last step.

    An array has a column `name[i]` for each cell that ever stands out, and `name[*]` for all the others.
    """
    if not isinstance(values[0], Array):
        yield name, values
        return
    size, values = values[0].size, [array for array in values if array is not None]
    shown = range(size) if size <= _SHOWN_WHOLE else sorted(set().union(*(array.cells for array in values)))
    for index in shown:
        yield f"{name}[{index}]", [array.read(index) for array in values]
    if len(shown) < size:
        yield f"{name}[*]", [array.default for array in values]
