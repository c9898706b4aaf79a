"""A counterexample as a value change dump (IEEE 1364) for waveform viewers. A step is a unit of time."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, TextIO

import numpy as np
from numpy.typing import NDArray
from vcd.writer import VCDWriter

import riata
from riata.results import Counterexample
from riata.system.types import BOOLEAN
from riata.witnesses.signals import OPEN, Signal, distinct

_BIT = re.compile(r"(.+)\[([0-9]{1,9})\]")
_DIGITS = bytes.maketrans(bytes([0, 1, OPEN]), b"01x")
_WIDEST_GAPS = 256
"""Bits that a vector may lack, as those that synthesis has found to be constant or unused."""


class _Wave(NamedTuple):
    name: str
    kind: str
    width: int | None
    values: NDArray[Any]
    """By step. A row of bits has the highest first."""
    lowest: int = 0


def write(signals: Sequence[Signal], trace: Counterexample, file: TextIO) -> None:
    """The scope `top` has the model's signals. In a lasso `trace.loop` is 1 in the steps that repeat."""
    waves = [(("top", *_path(wave.name)), wave) for wave in _waves(signals)]
    steps, comment = len(trace.steps), ""
    if trace.loop is not None:
        repeats = Signal("loop", BOOLEAN, (np.arange(steps) >= trace.loop).astype(np.uint8))
        waves.append((("trace", "loop"), _wave(repeats)))
        comment = f"At time {steps} the run goes back to time {trace.loop}, for ever."
    changes: list[list[tuple[Any, NDArray[Any]]]] = [[] for _ in range(steps)]
    with VCDWriter(file, "1 ns", "", comment, f"Riata {riata.__version__}") as writer:
        taken: dict[tuple[str, ...], set[str]] = {}
        for (*scope, name), wave in waves:
            name = distinct(name, taken.setdefault(tuple(scope), set()))
            if wave.kind == "wire" and wave.width and wave.width > 1:
                name += f" [{wave.lowest + wave.width - 1}:{wave.lowest}]"
            variable = writer.register_var(scope, name, wave.kind, wave.width)
            for time in _times_of_change(wave.values):
                changes[time].append((variable, wave.values))
        for time, changed in enumerate(changes):
            for variable, values in changed:
                writer.change(variable, time, _plain(values[time]))
        writer.close(steps)


def _waves(signals: Sequence[Signal]) -> Iterator[_Wave]:
    """Bits such as `count[3]` are gathered into vectors."""
    vectors: dict[str, dict[int, Signal]] = {}
    for signal in signals:
        bit = _BIT.fullmatch(signal.name) if signal.type.kind == "boolean" else None
        if not bit or vectors.setdefault(bit[1], {}).setdefault(int(bit[2]), signal) is not signal:
            yield _wave(signal)
    for name, bits in vectors.items():
        indices = range(max(bits), min(bits) - 1, -1)
        if 1 < len(indices) <= len(bits) + _WIDEST_GAPS:
            missing = np.full_like(bits[indices[0]].values, OPEN)
            rows = np.stack([bits[index].values if index in bits else missing for index in indices], axis=1)
            yield _Wave(name, "wire", len(indices), rows, indices[-1])
        else:
            yield from map(_wave, bits.values())


def _wave(signal: Signal) -> _Wave:
    name, type, values = signal
    if type.kind == "boolean":
        return _Wave(name, "wire", 1, values[:, None])
    if type.kind == "word":
        return _Wave(name, "wire", type.width, values)
    if type.kind == "integer":
        largest = max((abs(value) for value in values if value is not None), default=0)
        return _Wave(name, "integer", max(32, largest.bit_length() + 1), values)
    if type.kind == "real":
        numbers = [np.nan if value is None else float(Fraction(value)) for value in values]
        return _Wave(name, "real", None, np.array(numbers, object))
    return _Wave(name, "string", None, np.array(["" if v is None else str(v) for v in values], object))


def _path(name: str) -> list[str]:
    """The scopes of a dotted name, and then the rest. No part may hold a space, or look like a keyword."""
    parts = [re.sub(r"[\x00-\x20\x7f]|^\$(?=end)|^[\\[]", "_", part) or "_" for part in name.split(".")]
    return [part if _is_balanced(part) else re.sub(r"[][]", "_", part) for part in parts]


def _is_balanced(part: str) -> bool:
    return re.fullmatch(r"(?:[^][]|\[[^][]+\])*", part) is not None


def _times_of_change(values: NDArray[Any]) -> list[int]:
    differs = values[1:] != values[:-1]
    later = np.flatnonzero(differs.any(axis=1) if differs.ndim > 1 else differs) + 1
    return [0, *later.tolist()][: len(values)]


def _plain(value: Any) -> Any:
    return value.tobytes().translate(_DIGITS).decode() if isinstance(value, np.ndarray) else value
