"""Monotone Boolean functions of ranked literals, as reduced ordered decision diagrams (Bryant 1986).

A variable is a literal with a rank, and implies the same literal with any higher rank, as `F<=3 p`
implies `F<=4 p`. A general BDD would keep every set of pending ranks apart; here the strongest one
absorbs the others. Equal functions get equal numbers.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable

FALSE, TRUE = 0, 1
ENTRIES_BETWEEN_REPORTS = 4096


Test = tuple[int, int, int, int]
"""Literal, rank, low, high: `low | (variable & high)`. Higher literals come first, and then lower ranks."""


class MonotoneFunctions:
    """A store of functions. `on_growth` hears its size now and then, and may raise to stop the work."""

    def __init__(self, on_growth: Callable[[int], None]) -> None:
        self._tests: list[Test] = [(-1, 0, FALSE, FALSE), (-1, 0, TRUE, TRUE)]
        self._numbers: dict[Test, int] = {}
        self._combined: dict[tuple[int, int, int], int] = {}
        self._entries = 0
        self._on_growth = on_growth

    def variable(self, literal: int, rank: int = 0) -> int:
        return self._number((literal, rank, FALSE, TRUE))

    def combine(self, absorbing: int, first: int, second: int) -> int:
        """The conjunction if `absorbing` is FALSE, and the disjunction if it is TRUE."""
        known, pending = self._known, [(first, second)]
        result = known(absorbing, first, second)
        while result is None or len(pending) > 1:
            if result is not None:
                pending.pop()
            literal, rank, (one_low, one_high), (other_low, other_high) = self._branches(*pending[-1])
            low, high = known(absorbing, one_low, other_low), known(absorbing, one_high, other_high)
            if low is None or high is None:
                pending.append((one_low, other_low) if low is None else (one_high, other_high))
                result = None
            else:
                result = self._combined[absorbing, *pending[-1]] = self._number((literal, rank, low, high))
                self._grow()
        return result

    def substitute(self, function: int, value: Callable[[int, int], int], done: dict[int, int]) -> int:
        """Put `value(literal, rank)` for each variable. `done` keeps results, from the constants on."""
        pending = [function]
        while function not in done:
            literal, rank, low, high = self._tests[pending[-1]]
            if low not in done or high not in done:
                pending.append(high if low in done else low)
                continue
            when_true = self.combine(FALSE, value(literal, rank), done[high])
            done[pending.pop()] = self.combine(TRUE, done[low], when_true)
            self._grow()
        return done[function]

    def tests(self, functions: Iterable[int]) -> list[tuple[int, Test]]:
        """The functions that these are made of, except the constants, each after its two branches."""
        found, pending = {FALSE, TRUE}, list(functions)
        while pending:
            if (function := pending.pop()) not in found:
                found.add(function)
                pending += self._tests[function][2:]
        return [(function, self._tests[function]) for function in sorted(found)[2:]]

    def _known(self, absorbing: int, first: int, second: int) -> int | None:
        if first in (absorbing, second) or second == 1 - absorbing:
            return first
        if second == absorbing or first == 1 - absorbing:
            return second
        return self._combined.get((absorbing, first, second))

    def _branches(self, one: int, other: int) -> tuple[int, int, tuple[int, int], tuple[int, int]]:
        """The first variable of the two functions, and each function with it false and with it true."""
        literal, rank, low, high = self._tests[one]
        other_literal, other_rank, other_low, other_high = self._tests[other]
        if literal > other_literal:
            return literal, rank, (low, high), (other, other)
        if literal < other_literal:
            return other_literal, other_rank, (one, one), (other_low, other_high)
        low, other_low = one if rank > other_rank else low, other if rank < other_rank else other_low
        return literal, min(rank, other_rank), (low, high), (other_low, other_high)

    def _number(self, test: Test) -> int:
        literal, _, low, high = test
        low_literal, _, _, low_high = self._tests[low]
        if high == (low_high if low_literal == literal else low):
            return low
        number = self._numbers.setdefault(test, len(self._tests))
        if number == len(self._tests):
            self._tests.append(test)
        return number

    def _grow(self) -> None:
        self._entries += 1
        if self._entries % ENTRIES_BETWEEN_REPORTS == 0:
            self._on_growth(self._entries)
