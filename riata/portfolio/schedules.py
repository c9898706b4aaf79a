"""Schedules as data: which methods run, side by side or in turn, and for how long."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from riata.engines.protocol import Outcome
from riata.runtime.deadline import Deadline

FIRST_SLICE_SECONDS = 0.25


class Attempt(NamedTuple):
    """A run that has ended. At a limit, its outcome is undecided and gives the reason."""

    method: str
    outcome: Outcome
    timed_out: bool


class Run(NamedTuple):
    method: str
    seconds: float = math.inf
    """The most that it gets."""
    fraction: float = 1.0
    """The most that it gets of the time that is left."""
    at_least: float = 0.0
    """Seconds that it gets even past the deadline."""
    weight: float = 1.0
    """Its share of a time slice, or of a core that others want too."""
    delay: float = 0.0
    """Seconds before it starts, in which another member of a `SideBySide` may make it needless."""
    when: Callable[[Sequence[Attempt]], object] | None = None
    """It is left out unless this is true of the attempts so far."""
    stands_by: bool = False
    """In a `SideBySide` it starts if progress stalls, or else as `when` says once another run has ended."""


class InTurn(NamedTuple):
    """One after another, until one decides."""

    steps: Sequence[Schedule]


class TimeSliced(NamedTuple):
    """Round after round, each run starts afresh with a longer time slice. One that gives up drops out."""

    runs: Sequence[Run]
    first_slice: float
    growth: float


class SideBySide(NamedTuple):
    """They start together, and the first to decide ends the others."""

    members: Sequence[Schedule]
    patience: float = 0.0
    """For so many seconds from the start, another member's answer waits for that of the first."""
    waits: Callable[[Outcome], bool] = lambda _: True
    """Whether this answer is one that waits."""


Adviser = Callable[[Deadline], Sequence[Run]]
"""Gives engines for the problem at hand, with their weights and delays. It may raise `LimitReached`."""


class Advised(NamedTuple):
    """The fixed schedule gets a first slice. Then the adviser's runs go side by side, and then it again."""

    fixed: Schedule
    adviser: Adviser
    first_slice: float = FIRST_SLICE_SECONDS
    seconds: float = 60.0
    """For the adviser's runs. It has seen no longer ones, and the fixed schedule has more methods."""


Schedule = Run | InTurn | TimeSliced | SideBySide | Advised
