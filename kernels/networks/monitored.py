"""The product of a composition with a monitor that reads fluents, as a successor function.

Each action changes a letter, whose bits are the fluents and what the atoms can tell of that action. A key's
last word has the letter and the monitor's state. As in `product`, the monitor moves on the letter of the
state that is left. A run that has ended goes on with taus. The composition must not reach `ERROR`.
"""

from __future__ import annotations

from typing import NamedTuple

from riata.kernels.compilation import Array, subroutine
from riata.kernels.graphs.steps import Int32s, Int64s, wide
from riata.kernels.networks.successors import list_successors
from riata.kernels.networks.tables import TAU, Tables
from riata.kernels.spaces.successors import ERROR, Room


class Monitor(NamedTuple):
    rows: Int64s
    """Row pointers to its moves, from each `state << letter_bits | letter`."""
    targets: Int32s
    """A state, or `ERROR`."""
    marks: Int32s
    kept_bits: Int64s
    """For each action, the bits of the letter that it keeps."""
    set_bits: Int64s
    letter_bits: int


class Monitored(NamedTuple):
    network: Tables
    monitor: Monitor
    shows_actions: int
    """Whether labels are actions, and not marks."""


@subroutine
def expand_monitored(
    tables: Monitored, states: Array, first: int, _: int, room: Room, row: int, __: Array
) -> None:
    monitor, last, limit = tables.monitor, states.shape[1] - 1, room.limits[row]
    observed = states[first, last]
    letter = observed & ((1 << monitor.letter_bits) - 1)
    for move in range(monitor.rows[observed], monitor.rows[observed + 1]):
        start, target = room.cursors[row], wide(monitor.targets[move])
        end = start + list_successors(
            tables.network, states[first, :last], room.keys, room.labels, start, limit
        )
        if end == start and start < limit:
            room.labels[start] = TAU
            for word in range(last):
                room.keys[start, word] = states[first, word]
        room.cursors[row] = end = max(end, start + 1)
        for key in range(start, min(end, limit)):
            action = room.labels[key]
            changed = letter & monitor.kept_bits[action] | monitor.set_bits[action]
            room.keys[key, last] = max(target, 0) << monitor.letter_bits | changed
            if target == ERROR:
                room.keys[key, 0] = ERROR
            if not tables.shows_actions:
                room.labels[key] = monitor.marks[move]
