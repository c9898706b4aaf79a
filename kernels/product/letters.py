"""The alphabet of a model: states that agree on a formula's atoms share a letter."""

from __future__ import annotations

import numpy as np

from riata.kernels.compilation import Array, compiled
from riata.kernels.graphs.steps import Int32s
from riata.runtime.deadline import Deadline

_COLUMNS_PER_PASS = 8
_TABLE_SIZE = 2**16


@compiled(allocates=False)
def _refine(labels: Array, columns: Array, letters: Int32s, table: Int32s, examples: Int32s) -> int:
    """Split the letters by these columns, number them by first appearance, and return their count."""
    count = 0
    for state in range(len(letters)):
        code = np.int64(letters[state])
        for column in columns:
            code = 2 * code + labels[state, column]
        if table[code] == 0:
            examples[count] = state
            count += 1
            table[code] = count
        letters[state] = table[code] - 1
    return count


def find_letters(labels: Array, columns: list[int], deadline: Deadline) -> tuple[Int32s, Int32s]:
    """The letter of each row of `labels`, as far as `columns` tell them apart, and a row for each letter."""
    letters, examples = np.zeros(len(labels), np.int32), np.zeros(len(labels), np.int32)
    count, done = 1, 0
    while done < len(columns):
        deadline.check()
        width = _COLUMNS_PER_PASS if count << _COLUMNS_PER_PASS <= _TABLE_SIZE else 2
        chosen = np.array(columns[done : done + width], np.int64)
        count = _refine(labels, chosen, letters, np.zeros(count << len(chosen), np.int32), examples)
        done += width
    return letters, examples[:count].copy()
