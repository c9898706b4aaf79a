"""What a symbolic method found, in the model's own terms, before it is replayed and made a result."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from riata.results import Counterexample, Result
from riata.system.transition_system import Trace

NO_INITIAL_STATE = "the model has no initial state, so every specification holds vacuously"


class Finding(NamedTuple):
    holds: bool | None
    """None if the method could not tell."""
    trace: Trace | None = None
    stage: str | None = None
    reason: str | None = None
    warnings: Sequence[str] = ()
    details: Mapping[str, Any] | None = None

    def result(self, engine: str, counterexample: Counterexample | None) -> Result:
        members = {"stage": self.stage, "warnings": tuple(self.warnings), "details": self.details or {}}
        if self.holds is None:
            return Result.unknown(engine, self.reason or "", **members)
        return (
            Result.proved(engine, **members)
            if self.holds
            else Result.refuted(engine, counterexample, **members)
        )


def idle_trigger(text: str) -> str:
    return f"vacuous: {text[:200]} is never true, so what it implies is never tested"
