"""A better variable order for some BDDs. OxiDD cannot find one, so a kernel sifts a copy of them."""

from __future__ import annotations

import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from oxidd.bcdd import BCDDFunction, BCDDManager

from riata.kernels import sifting
from riata.kernels.compilation import Array
from riata.runtime.deadline import Deadline

_ROOM = 8
"""The size of the kernel's table, in sizes of the diagram."""


class Sifted(NamedTuple):
    order: list[int]
    before: int
    after: int
    """Numbers of nodes."""


def sifted(
    manager: BCDDManager,
    roots: Sequence[BCDDFunction],
    groupings: Sequence[Sequence[int]],
    seconds: float,
    deadline: Deadline,
) -> Sifted:
    """One pass for each grouping, which gives each variable a key. Neighbours with one key move together."""
    order = np.array([manager.level_to_var(level) for level in range(manager.num_vars())], np.int64)
    try:
        nodes, size = _table(manager, roots, order)
    except OSError:  # with no room for a temporary file, the order stays
        return Sifted(order.tolist(), 1, 1)
    firsts, counters = np.zeros(len(order), np.int32), np.zeros(3, np.int64)
    slots = np.empty(4 * len(nodes), np.int32)
    sifting.link(nodes, size, firsts, counters)
    best, end = Sifted(order.tolist(), size, size), None
    for keys in groupings:
        blocks = np.empty_like(order)
        blocks[order] = np.cumsum(np.diff(np.array(keys)[order], prepend=-1) != 0)
        live = nodes[1:][nodes[1:, sifting.REFERENCES] > 0, sifting.VARIABLE]
        weights = np.bincount(blocks[live])
        for block in np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)].tolist():
            if not sifting.sift(nodes, firsts, slots, counters, order, blocks, block):
                return best
            best = Sifted(order.tolist(), size, int(counters[sifting.SIZE]))
            end = end or time.process_time() + seconds  # from when the kernel has been loaded
            if time.process_time() > end or deadline.expired:
                return best
    return best


def _table(manager: BCDDManager, roots: Sequence[BCDDFunction], order: Array) -> tuple[Array, int]:
    """The kernel's nodes, and their number. DDDMP's text is the one quick way out of OxiDD."""
    with tempfile.NamedTemporaryFile(suffix=".dddmp") as file:
        manager.export_dddmp(file.name, roots, ascii=True)
        head, _, body = Path(file.name).read_text().partition(".nodes\n")
    fields = {line.split()[0]: line.split()[1:] for line in head.splitlines()}
    rows = np.loadtxt(body.splitlines()[1:-1], np.int32, ndmin=2)
    support = order[sorted(map(int, fields[".permids"]))]
    size = len(rows) + 1
    nodes = np.zeros((_ROOM * size + 1000, 5), np.int32)
    nodes[0, sifting.VARIABLE], nodes[1:size, sifting.VARIABLE] = -1, support[rows[:, 1]]
    for column, ids in ((sifting.HIGH, rows[:, 2]), (sifting.LOW, rows[:, 3])):
        nodes[1:size, column] = 2 * (np.abs(ids) - 1) + (ids < 0)
    nodes[np.abs(np.array(fields[".rootids"], np.int64)) - 1, sifting.REFERENCES] = 1
    return nodes, size
