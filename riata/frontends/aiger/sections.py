"""Decodes the sections of an AIGER file, each as a whole with NumPy: lines of numbers, and binary gates."""

from __future__ import annotations

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from riata.errors import InputError

Numbers = NDArray[np.int64]
_NOT_NUMBERS = re.compile(rb"[^0-9 \t\n]")
_NUMBER = re.compile(rb"[0-9]+")
_MORE = 0x80
"""The bit that says that another byte of a binary number follows."""
_LONGEST_DELTA = 5


class Section(NamedTuple):
    """A row of numbers for each line. The file's lines count from zero."""

    rows: Numbers
    first_line: int


class Lines:
    """Hands out the lines after the header, section by section."""

    def __init__(self, data: bytes, header_end: int) -> None:
        self.data = data
        ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
        self._starts = np.concatenate([[0], ends + 1, [len(data)] * (not data.endswith(b"\n"))]).astype(int)
        self.line = data.count(b"\n", 0, header_end) + 1

    @property
    def offset(self) -> int:
        return int(self._starts[self.line])

    def take(self, count: int, what: str, largest: int, width: int = 1, optional: bool = False) -> Section:
        """Lines of `width` numbers. If the last number is `optional`, it is zero where it is missing."""
        first, present = self.line, min(count, len(self._starts) - 1 - self.line)
        starts = self._starts[first : first + present + 1]
        text = self.data[starts[0] : starts[-1]]
        shape = f"{width - 1} or " * optional + f"{width} number" + "s" * (width > 1)
        if text.translate(None, b"0123456789 \t\n") and (stray := _NOT_NUMBERS.search(text)):
            line = int(np.searchsorted(starts, starts[0] + stray.start(), "right")) - 1
            message = f"expected {what} {line + 1:,} of {count:,}, which is {shape}"
            raise self.error_at(message, starts[0] + stray.start())
        is_digit = np.frombuffer(b" " + text, np.uint8) > ord(" ")
        firsts = np.searchsorted(np.flatnonzero(is_digit[1:] > is_digit[:-1]), starts - starts[0])
        widths = np.diff(firsts)
        wrong = np.flatnonzero((widths > width) | (widths < width - optional))[:1].tolist()
        if wrong and (widths[wrong[0]] > width or self.data[starts[wrong[0] + 1] - 1] == ord("\n")):
            message = f"expected {what} {wrong[0] + 1:,} of {count:,}, which is {shape}"
            raise self.error(message, first + wrong[0], width)
        if wrong or present < count:
            message = f"the file is cut off: it ends at {what} {min([*wrong, present]) + 1:,} of {count:,}"
            raise self.error_at(message, len(self.data))
        numbers = np.fromstring(text, np.int64, sep=" ")
        if len(numbers) == count * width:
            rows = numbers.reshape(count, width)
        else:
            rows = np.zeros((count, width), np.int64)
            rows[np.arange(width) < widths[:, None]] = numbers
        section, self.line = Section(rows, first), first + count
        self.forbid(section, rows > largest, f"this is more than {largest}, the most that the header allows")
        # Editors may leave the last line end out. That is safe only if no more digits could have followed.
        if count and not text.endswith(b"\n") and (widths[-1] < width or 0 < 10 * numbers[-1] <= largest):
            message = "the file may be cut off, as its last line has no line end; if it is whole, add one"
            raise self.error_at(message, len(self.data))
        return section

    def forbid(self, section: Section, wrong: NDArray[np.bool_], message: str) -> None:
        """Point at the first number that is marked. `{}` in the message stands for it."""
        if wrong.any():
            row, place = divmod(int(wrong.argmax()), wrong.size // len(wrong))
            raise self.error(message.format(section.rows[row, place]), section.first_line + row, place)

    def error(self, message: str, line: int, place: int = 0) -> InputError:
        """At the line's number with this place, or else at its end."""
        start = int(self._starts[line])
        end = start + len(self.data[start : self._starts[line + 1]].rstrip())
        found = (
            number.start() for n, number in enumerate(_NUMBER.finditer(self.data, start, end)) if n == place
        )
        return self.error_at(message, next(found, end))

    def error_at(self, message: str, offset: int) -> InputError:
        start = self.data.rfind(b"\n", 0, offset) + 1
        text = self.data[start : offset + 100].partition(b"\n")[0].decode("ascii", "replace")
        return InputError(message, None, self.data.count(b"\n", 0, offset) + 1, int(offset) - start + 1, text)


def binary_gates(data: bytes, offset: int, first_gate: int, count: int) -> tuple[Numbers, int]:
    """The operands of each gate, and the offset after them. The file has two differences a gate."""
    codes = np.frombuffer(data, np.uint8)[offset : offset + 2 * _LONGEST_DELTA * count + 1]
    bounds = np.concatenate([[0], np.flatnonzero(codes < _MORE)[: 2 * count] + 1])
    starts, lengths = bounds[:-1], np.diff(bounds)

    def error(number: int, fault: str) -> InputError:
        return InputError(
            f"at byte {offset + bounds[number]:,}: gate {number // 2 + 1:,} of {count:,} {fault}"
        )

    too_long = np.flatnonzero(lengths > _LONGEST_DELTA).tolist()
    if too_long or (len(starts) < 2 * count and len(codes) - bounds[-1] >= _LONGEST_DELTA):
        raise error(min([*too_long, len(starts)]), "has a number that is too long")
    if len(starts) < 2 * count:
        raise error(len(starts), "is missing or incomplete, so the file is cut off")
    deltas = (codes[starts] & (_MORE - 1)).astype(np.int64)
    for place in range(1, _LONGEST_DELTA):
        longer = np.flatnonzero(lengths > place)
        deltas[longer] |= (codes[starts[longer] + place] & (_MORE - 1)).astype(np.int64) << 7 * place
    gates = deltas.reshape(count, 2)
    is_cyclic = gates[:, 0] == 0
    gates[:, 0] = 2 * np.arange(first_gate, first_gate + count) - gates[:, 0]
    gates[:, 1] = gates[:, 0] - gates[:, 1]
    if (wrong := is_cyclic | (gates[:, 1] < 0)).any():
        gate = int(wrong.argmax())
        raise error(2 * gate, "is its own operand" if is_cyclic[gate] else "has an operand below zero")
    return gates, offset + int(bounds[-1])
