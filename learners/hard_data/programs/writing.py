"""What the designs share: the variant that is asked for, and the text of an SMV module."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import combinations
from random import Random
from typing import NamedTuple


class Variant(NamedTuple):
    size: int
    delay: int
    """How many steps it takes to reach the part of the design in which the two verdicts differ."""
    holds: bool
    """Of requirements: that they are unsatisfiable."""
    rng: Random

    def shuffled(self, count: int) -> list[int]:
        return self.rng.sample(range(count), count)


def every(parts: Iterable[str]) -> str:
    return f"({' & '.join(parts) or 'TRUE'})"


def some(parts: Iterable[str]) -> str:
    return f"({' | '.join(parts) or 'FALSE'})"


def at_most_one(parts: Iterable[str]) -> str:
    return every(f"!({left} & {right})" for left, right in combinations(parts, 2))


def word(width: int, value: int) -> str:
    return f"0ud{width}_{value}"


def cases(branches: Iterable[tuple[str, object]], otherwise: object) -> str:
    return f"case {''.join(f'{guard} : {value}; ' for guard, value in branches)}TRUE : {otherwise}; esac"


class Module:
    """A variable keeps its value unless one of its updates applies; the first that does is taken."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self._updates: dict[str, list[tuple[str, object]]] = {}
        self._rules = 0

    def variable(self, name: str, kind: str, initial: object = None) -> None:
        self.lines.append(f"VAR {name} : {kind};")
        if initial is not None:
            self.lines.append(f"ASSIGN init({name}) := {initial};")
        self._updates[name] = []

    def number(self, name: str, largest: int, initial: int | None = 0) -> None:
        self.variable(name, f"0..{largest}", initial)

    def flag(self, name: str, initial: bool = False) -> None:
        self.variable(name, "boolean", str(initial).upper())

    def register(self, name: str, width: int, initial: int = 0) -> None:
        self.variable(name, f"unsigned word[{width}]", word(width, initial))

    def inputs(self, kind: str, *names: str) -> None:
        self.lines += (f"IVAR {name} : {kind};" for name in names)

    def define(self, name: str, value: str) -> None:
        self.lines.append(f"DEFINE {name} := {value};")

    def update(self, guard: str, values: Mapping[str, object]) -> None:
        for name, value in values.items():
            self._updates[name].append((guard, value))

    def rule(self, guard: str, values: Mapping[str, object]) -> str:
        """A guarded command; one is chosen in each step. Returns the condition that this one fires."""
        self.update(fires := f"(rule = {self._rules} & {guard})", values)
        self._rules += 1
        return fires

    def heartbeat(self) -> str:
        """The condition that an input toggles in time. Random simulation cannot keep that up."""
        self.inputs("boolean", "beat")
        self.flag("phase")
        self.update("TRUE", {"phase": "!phase"})
        return "beat = phase"

    def watchdog(self, counts: str, delay: int) -> None:
        """Defines `late`: the condition has been true for `delay` steps in a row, which is rare by chance."""
        self.number("streak", delay)
        self.define("late", f"streak = {delay}")
        self.update(f"!({counts})", {"streak": 0})
        self.update("!late", {"streak": "streak + 1"})

    def text(self, specification: str) -> str:
        choice = [f"IVAR rule : 0..{self._rules};"] if self._rules else []
        moves = (f"ASSIGN next({name}) := {cases(own, name)};" for name, own in self._updates.items())
        return "\n".join(["MODULE main", *choice, *self.lines, *moves, specification, ""])
