"""What a search needs of a model: one function from packed states to their transitions.

A model is tables for that function, so a new model costs no compiling. One body serves the CPU and CUDA.
"""

from __future__ import annotations

from typing import Any, NamedTuple

from riata.kernels.graphs.steps import Int32s, Int64Rows, Int64s, Step

WORD_BITS = 62
"""A state is a key of one or more words, of which so many bits may be used."""
ERROR = -1
"""The target of a transition into the error state, and the first word of its key."""


class Room(NamedTuple):
    """Where transitions are written: those of a row's state from its cursor on, up to its limit."""

    cursors: Int64s
    """A transition advances the cursor even if it finds no room, so rows without room count."""
    limits: Int64s
    keys: Int64Rows
    labels: Int32s
    most: int
    """A state whose cursor is further than this past its limit need not be counted to the end."""


class Successors(NamedTuple):
    """A state's transitions come in one order, whichever states are expanded beside it."""

    expand: Step
    """`(tables, states, first, count, room, row, scratch)`: list `count` states, into the rows from `row`."""
    tables: Any
    """A named tuple of annotated arrays and integers."""
    block: int = 1
    """The most states for one call."""
    scratch: int = 0
    """The words that a call needs for itself."""
