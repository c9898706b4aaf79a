"""The wording of warnings and reasons that several engines for transition systems give."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from riata.errors import LimitReached
from riata.models.notices import cut_short
from riata.system.transition_system import Variable, describe_state, show_count

NO_FAIR_PATH = "the model has no fair infinite path, so every CTL and LTL specification holds vacuously"
NO_CERTIFICATE = "only a property that is a bad state of the model's circuit has a certificate"
NO_INITIAL_STATE = "the model has no initial state, so every specification holds vacuously"
NOT_LINEAR = "this CTL formula is not one about single paths; use --engine bdd"
ERROR_IS_REACHABLE = "ERROR is reachable, and no violation that avoids it was found; see the safety check"
TOO_MANY_CHOICES = "too many choices"
"""The stage at which an explicit search gives up on the transitions of a few states."""
UNFAMILIAR = "unlike training"
"""The stage of a prediction for a problem that is unlike any that the learner was trained on."""
UNSEARCHED = (
    "the model was not searched for dead ends: only infinite paths count, so any path into one is ignored"
)


def idle_trigger(text: str) -> str:
    return f"vacuous: {cut_short(text)} is never true, so what it implies is never tested"


def dead_end(variables: Sequence[Variable], values: Sequence[Any], count: int, on_paths: bool) -> str:
    state = describe_state(variables, values) if variables else "any state"
    rule = "only infinite paths count, so those into it are ignored" if on_paths else "it has no successor"
    return f"dead end at {state}{f' (and {show_count(count - 1)} more)' * (count > 1)}: {rule}"


def unfair_start(variables: Sequence[Variable], values: Sequence[Any]) -> str:
    state = describe_state(variables, values)
    return f"the initial state {state} begins no fair infinite path, so it is not checked"


def until_a_limit(warnings: Iterable[str]) -> list[str]:
    """Those that come before a limit. If there are none, the limit is raised."""
    found: list[str] = []
    try:
        found.extend(warnings)
    except LimitReached:
        if not found:
            raise
    return found
