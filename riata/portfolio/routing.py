"""`--engine auto`: the formula's length decides whether a learner or the exact engine goes first.

The page, the JSON API and the command line all come through here.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from riata.engines.protocol import Outcome
from riata.errors import UnavailableError
from riata.models.model import Property
from riata.options import Options
from riata.portfolio.execution import Execution, Method
from riata.portfolio.schedules import Attempt, InTurn, Run, Schedule
from riata.registry import LEARNERS
from riata.runtime.deadline import Deadline

PREDICTION_SECONDS = 1.0
"""What a learner gets once the exact engine has used up the time, and the least that it gets before."""


def route(prop: Property, options: Options) -> str:
    """`exact` or `approximate`: by the engine if one is named, and otherwise by the formula's length."""
    if options.engine == "auto":
        learned = _is_predictable(prop) and prop.length > options.exact_length
    else:
        learned = options.engine in LEARNERS
    return "approximate" if learned else "exact"


def schedule(prop: Property, options: Options) -> Schedule:
    if route(prop, options) == "exact":
        afterwards = Run("approximate", at_least=PREDICTION_SECONDS, when=lambda done: done[-1].timed_out)
        return InTurn([Run("exact"), *[afterwards] * _is_predictable(prop)])
    # Half the time is kept for the exact engine, in case the model is beyond the learner.
    learner = Run("approximate", fraction=0.5, at_least=PREDICTION_SECONDS)
    settling = [Run("exact", options.settle_seconds, when=_guess)] * (options.settle_seconds > 0)
    return InTurn([learner, *settling, Run("exact", when=lambda done: not _guess(done))])


def solve(method: Method, prop: Property, options: Options, deadline: Deadline) -> tuple[Outcome, str]:
    """An exact outcome with the prediction beside it, or else the prediction; and the route."""

    def available(name: str, limit: Deadline) -> Outcome:
        try:
            return method(name, limit)
        except UnavailableError as missing:
            if name == "exact":
                raise
            return Outcome(None, reason=str(missing))

    execution = Execution(available)
    execution.run(schedule(prop, options), deadline)
    exact = next((done.outcome for done in execution.attempts if done.method == "exact"), Outcome(None))
    if (guess := _guess(execution.attempts)) is None:
        return replace(exact, engine=exact.engine or "exact"), "exact"
    if exact.holds is not None:
        return replace(exact, prediction=guess.prediction), route(prop, options)
    way, reason = route(prop, options), exact.reason
    if way == "approximate" and any(done.method == "exact" and done.timed_out for done in execution.attempts):
        # That limit is not the one that the user set.
        reason = f"above length {options.exact_length} the exact engine gets a brief try, not the time limit"
    return replace(guess, reason=reason, warnings=(*exact.warnings, *guess.warnings)), way


def _guess(attempts: Sequence[Attempt]) -> Outcome | None:
    return next((attempt.outcome for attempt in attempts if attempt.outcome.prediction), None)


def _is_predictable(prop: Property) -> bool:
    return prop.logic in ("LTL", "FLTL")
