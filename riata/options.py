"""Every option of a check, with its default and its range, in one table."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from numbers import Integral

from riata.errors import InputError, LimitReached
from riata.registry import ENGINE_NAMES

CHOICES = {
    "engine": ENGINE_NAMES,
    "logic": ("ltl", "ctl", "invar"),
    "device": ("auto", "cpu", "cuda"),
    "hints": ("none", "auto"),
    "hint_mode": ("local", "global"),
    "schedule": ("auto", "fixed", "learned"),
}


@dataclass(frozen=True, kw_only=True)
class Options:
    """How to check. `riata.check` takes these as keywords, and `riata check` as flags."""

    engine: str = "exact"
    logic: str = "ltl"
    """The logic of formulas given as text."""
    device: str = "auto"
    timeout: float | None = None
    """Seconds for each property. Compiling and loading code do not count."""
    memory: float = 4.0
    """GiB that an engine may use before it answers unknown."""
    jobs: int | None = None
    """The cores that properties and engines share; all if None."""
    explain: bool = False
    """Also look for vacuous truth."""
    exact_length: int = 100
    """`auto` routes longer formulas to a learner."""
    settle_seconds: float = 0.25
    """What `auto` gives the exact engine after a prediction; 0 turns that off."""
    weights: str | None = None
    """A folder that `riata train` wrote, in place of the shipped weights."""
    hint: Sequence[str] = ()
    """Hints for guided search, as SMV expressions."""
    hints: str = "none"
    hint_mode: str = "local"
    stats: bool = False
    """Record BDD sizes by iteration."""
    bound: int | None = None
    """The depth of bounded checking."""
    certify: bool = False
    """Run only engines that can give a certificate, and keep it in the result."""
    fair_choice: bool = True
    """FSP: a property holds when it has probability one under random choices."""
    default_progress: bool = False
    """FSP: also check that every action keeps occurring."""
    schedule: str = "auto"
    """How `exact` shares time among its engines. It never changes a verdict."""
    progress: Callable[[str], None] | None = field(default=None, compare=False)
    """Called with a short description of what long work is doing."""

    def __post_init__(self) -> None:
        if self.logic == "invariant":
            object.__setattr__(self, "logic", "invar")
        for name, choices in CHOICES.items():
            if getattr(self, name) not in choices:
                raise InputError(
                    f"{name} {getattr(self, name)!r} is not one of {', '.join(choices)}", option=name
                )
        for name in ("timeout", "memory"):
            if getattr(self, name) is not None and not 0 < getattr(self, name) < math.inf:
                raise InputError(f"{name} must be a positive number, not {getattr(self, name)}")
        for name in ("exact_length", "settle_seconds", "bound"):
            if getattr(self, name) is not None and not getattr(self, name) >= 0:
                raise InputError(f"{name} must be zero or more, not {getattr(self, name)}")
        if self.jobs is not None and (not isinstance(self.jobs, Integral) or self.jobs < 1):
            raise InputError(f"jobs must be a whole number from 1, not {self.jobs}")
        object.__setattr__(self, "hint", (self.hint,) if isinstance(self.hint, str) else tuple(self.hint))

    @property
    def memory_bytes(self) -> int:
        return int(self.memory * 2**30)


def require_memory(needed: int, options: Options, what: str) -> None:
    """Give up before making arrays that would pass the memory option."""
    if needed > options.memory_bytes:
        raise LimitReached(f"the memory limit of {options.memory:.3g} GiB is too small for {what}")
