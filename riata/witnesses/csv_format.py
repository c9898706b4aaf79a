"""A counterexample as a table: a row for each step, and a column for each signal."""

from __future__ import annotations

import csv
from collections.abc import Sequence
from typing import Any, TextIO

import numpy as np

from riata.files import as_text_cell
from riata.results import Counterexample
from riata.witnesses.signals import Signal, distinct

_BITS = np.array(["0", "1", ""], object)
_CELLS_AT_ONCE = 1_000_000


def write(signals: Sequence[Signal], trace: Counterexample, file: TextIO) -> None:
    """The last column is 1 in the steps that repeat for ever."""
    taken, steps = set[str](), len(trace.steps)
    names = [distinct(as_text_cell(signal.name), taken) for signal in signals]
    first_repeated, stride = (
        steps if trace.loop is None else trace.loop,
        1 + _CELLS_AT_ONCE // (1 + len(names)),
    )
    table = csv.writer(file)
    table.writerow([distinct("step", taken), *names, distinct("loop", taken)])
    for start in range(0, steps, stride):
        numbers = range(start, min(start + stride, steps))
        columns = [_column(signal, slice(start, start + stride)) for signal in signals]
        table.writerows(zip(numbers, *columns, (int(n >= first_repeated) for n in numbers), strict=True))


def _column(signal: Signal, steps: slice) -> list[Any]:
    values = signal.values[steps]
    return _BITS[values].tolist() if signal.type.kind == "boolean" else list(map(as_text_cell, values))
