"""Generalised Büchi automata with acceptance on transitions, over the letters of one model.

There is no limit on the number of marks. They are numbered within each component of the automaton, since
no cycle leaves one.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from riata.kernels.product.layout import Automaton


class Strength(StrEnum):
    """How much search an automaton needs (Bloem, Ravi and Somenzi 1999)."""

    EMPTY = "empty"
    TERMINAL = "terminal"
    """It accepts only by reaching its sink, so reachability decides."""
    WEAK = "weak"
    """Every cycle in an accepting component is accepting, so trimming decides."""
    GENERAL = "general"


class Transition(NamedTuple):
    target: int
    letters: int
    """A set, as the bits of an integer."""
    missing: Mapping[int, int] | None
    """The letters on which it lacks each mark; None unless it stays inside an accepting component."""


@dataclass(frozen=True)
class Buchi:
    """States in accepting components come first. From every state, one of them can be reached."""

    transitions: Sequence[Sequence[Transition]]
    """By source state, those that stay inside an accepting component first."""
    initial: int
    core_states: int
    sink: int | None
    """The state that accepts every word."""
    letters: int

    @property
    def marks(self) -> int:
        return max(
            (max(move.missing) + 1 for row in self.transitions for move in row if move.missing), default=0
        )

    @property
    def strength(self) -> Strength:
        if not self.core_states:
            return Strength.EMPTY
        if self.core_states == 1 and self.sink is not None:
            return Strength.TERMINAL
        return Strength.GENERAL if self.marks else Strength.WEAK

    def to_arrays(self) -> Automaton:
        places: dict[int, int] = {}
        set_words = -(-self.letters // 32)

        def place(letters: int) -> int:
            return places.setdefault(letters, len(places) * set_words)

        moves = [move for row in self.transitions for move in row]
        missing = [entry for move in moves for entry in (move.missing or {}).items()]
        firsts = [0, *accumulate(map(len, self.transitions))]
        inside = [sum(move.missing is not None for move in row) for row in self.transitions]
        guards = [place(move.letters) for move in moves]
        missing_guards = [place(letters) for _, letters in missing]
        letter_sets = b"".join(letters.to_bytes(4 * set_words, "little") for letters in places)
        return Automaton(
            first_transitions=np.array(firsts, np.int64),
            first_leaving=np.array(
                [first + count for first, count in zip(firsts, inside, strict=False)], np.int64
            ),
            targets=np.array([move.target for move in moves], np.int32),
            guards=np.array(guards, np.int64),
            first_missing=np.array([0, *accumulate(len(move.missing or ()) for move in moves)], np.int64),
            missing_marks=np.array([mark for mark, _ in missing], np.int32),
            missing_guards=np.array(missing_guards, np.int64),
            letter_sets=np.frombuffer(letter_sets, "<u4").astype(np.uint32),
            initial=self.initial,
            core_states=self.core_states,
            mark_words=max(1, -(-self.marks // 32)),
            sink=-1 if self.sink is None else self.sink,
        )


def with_justice(automaton: Buchi, conditions: int) -> Buchi:
    """It also asks for each of so many further variables to be true for ever again.

    The letters are all the valuations of some variables, and the new ones are their highest bits. The sink
    stays one, which is right on a structure whose every state begins a path that meets the conditions.
    """
    letters, first_mark, blocks = automaton.letters, automaton.marks, range(1 << conditions)
    copies = sum(1 << letters * block for block in blocks)
    unmet = [
        sum((1 << letters) - 1 << letters * block for block in blocks if not block >> condition & 1)
        for condition in range(conditions)
    ]

    def widened(move: Transition) -> Transition:
        guard = move.letters * copies
        if move.missing is None:
            return Transition(move.target, guard, None)
        own = {mark: where * copies for mark, where in move.missing.items()}
        return Transition(move.target, guard, own | {m: guard & u for m, u in enumerate(unmet, first_mark)})

    transitions = [list(map(widened, row)) for row in automaton.transitions]
    return replace(automaton, transitions=transitions, letters=letters << conditions)
