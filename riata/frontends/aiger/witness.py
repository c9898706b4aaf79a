"""AIGER's witness format, `.aiw`: a status, the properties, the first state, and the inputs by step."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from riata.circuits.evidence import Stimulus
from riata.errors import InputError

UNKNOWN = 2
"""The value of an `x`."""
_VALUES = bytes.maketrans(b"01x", bytes([0, 1, UNKNOWN]))
_PROPERTY = "[bj][0-9]{1,18}"


class Witness(NamedTuple):
    properties: list[str]
    """Such as `b0` and `j1`."""
    rows: list[NDArray[np.uint8]]
    """The latches, and then the inputs of each step."""


def write(prop: str, stimulus: Stimulus) -> bytes:
    rows = [(row.astype(np.uint8) + ord("0")).tobytes() for row in (stimulus.initial, *stimulus.inputs)]
    return b"\n".join([b"1", prop.encode(), *rows, b".\n"])


def read(text: str) -> list[Witness]:
    """The traces in the file. A status of 0 or 2 comes with none, and is passed over."""
    numbered = enumerate((line.strip() for line in text.removesuffix("\n").split("\n")), 1)
    lines = ((number, line) for number, line in numbered if not line.startswith("c"))
    witnesses = []
    for number, status in lines:
        if not status:
            continue
        if status not in ("0", "1", "2"):
            raise InputError("a witness starts with a line that says 1, 0 or 2", None, number, 1, status)
        block = list(_until_dot(lines, text))
        number, names = block[0] if block else (number + 1, ".")
        if not re.fullmatch(rf"(?:{_PROPERTY}\s*)+", names):
            raise InputError("expected the properties, such as b0 or j1", None, number, 1, names)
        if status == "1":
            witnesses.append(Witness(re.findall(_PROPERTY, names), [_values(*row) for row in block[1:]]))
    return witnesses


def _until_dot(lines: Iterator[tuple[int, str]], text: str) -> Iterator[tuple[int, str]]:
    for number, line in lines:
        if line == ".":
            return
        yield number, line
    last = text.rstrip().count("\n") + 1
    raise InputError("the file is cut off: a witness ends with a line that has only a dot", None, last)


def _values(number: int, line: str) -> NDArray[np.uint8]:
    if stray := re.search("[^01x]", line):
        raise InputError("a value is 0, 1 or x", None, number, stray.start() + 1, line)
    return np.frombuffer(line.encode().translate(_VALUES), np.uint8)
