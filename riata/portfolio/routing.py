"""`--engine auto`: what the exact engines leave undecided gets a learner's guess.

A long formula on a model whose states can be listed goes to a learner first. The page, the JSON API and the
command line all come through here.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from riata.engines.notices import ERROR_IS_REACHABLE, UNFAMILIAR
from riata.engines.protocol import Outcome
from riata.errors import InputError, UnavailableError
from riata.models.model import Property
from riata.options import Options
from riata.portfolio.execution import Execution, Method
from riata.portfolio.schedules import Attempt, InTurn, Run, Schedule
from riata.registry import LEARNERS
from riata.runtime.deadline import Deadline

PREDICTION_SECONDS = 4.0
"""The least that a learner gets after the exact engine, even past the time limit: it may have to make a
circuit and probe it."""
ON_STATES = "approximate, on listed states"
"""The method that goes first for a long formula. It gives up on a model that is too large to list."""
_NO_PREDICTION = "; there is no prediction: "
"""The page's `messages.js` splits a reason here."""


def route(prop: Property, options: Options) -> str:
    """`exact` or `approximate`: by the engine if one is named, and otherwise by the formula's length."""
    if options.engine == "auto":
        learned = prop.logic in ("LTL", "FLTL") and prop.length > options.exact_length
    else:
        learned = options.engine in LEARNERS
    return "approximate" if learned else "exact"


def schedule(prop: Property, options: Options) -> Schedule:
    if route(prop, options) == "exact":
        return Run("exact")
    # Half the time is kept for the exact engine, in case the model is beyond the learner.
    learner = Run(ON_STATES, fraction=0.5, at_least=1.0)
    settling = [Run("exact", options.settle_seconds, when=_guess)] * (options.settle_seconds > 0)
    return InTurn([learner, *settling, Run("exact", when=lambda done: not _guess(done))])


def solve(method: Method, prop: Property, options: Options, deadline: Deadline) -> tuple[Outcome, str]:
    """An exact outcome with any prediction beside it, or else the prediction; and the route."""
    execution = Execution(partial(_if_available, method))
    execution.run(schedule(prop, options), deadline)
    unrun = Attempt("exact", Outcome(None), False)
    _, exact, timed_out = next((done for done in execution.attempts if done.method == "exact"), unrun)
    if (guess := _guess(execution.attempts)) is None:
        exact = replace(exact, engine=exact.engine or "exact")
        # Where ERROR is reachable, the model is at fault: there is no verdict to guess at.
        is_open = exact.holds is None and exact.reason != ERROR_IS_REACHABLE
        return with_guess(exact, method, deadline) if is_open else exact, "exact"
    if exact.holds is not None:
        return replace(exact, prediction=guess.prediction), "approximate"
    if timed_out:  # That limit is not the one that the user set.
        reason = f"above length {options.exact_length} the exact engine gets a brief try, not the time limit"
        exact = replace(exact, reason=reason)
    return _in_place_of(exact, guess), "approximate"


def with_guess(undecided: Outcome, method: Method, deadline: Deadline) -> Outcome:
    """A prediction with the exact engine's reason, or else that reason with why there is no prediction."""
    execution = Execution(partial(_if_available, method))
    try:
        guess = execution.run(Run("approximate", at_least=PREDICTION_SECONDS), deadline)
    except InputError as error:  # Bad weights must not cost the user what the exact engines have found.
        return _without_guess(undecided, error.message)
    if guess.stage == UNFAMILIAR:  # Its probability is calibrated on other kinds of problem.
        return _without_guess(undecided, "; ".join(guess.warnings))
    if guess.prediction:
        return _in_place_of(undecided, guess)
    timed_out = execution.attempts[-1].timed_out
    return _without_guess(undecided, "the learner ran out of time" if timed_out else guess.reason)


def _without_guess(undecided: Outcome, why: str | None) -> Outcome:
    reasons = dict.fromkeys(filter(None, [undecided.reason, why]))
    return replace(undecided, reason=_NO_PREDICTION.join(reasons))


def _if_available(method: Method, name: str, deadline: Deadline) -> Outcome:
    try:
        return method(name, deadline)
    except UnavailableError as missing:
        if name == "exact":
            raise
        return Outcome(None, reason=str(missing))


def _in_place_of(undecided: Outcome, guess: Outcome) -> Outcome:
    warnings, details = (*undecided.warnings, *guess.warnings), {**undecided.details, **guess.details}
    return replace(guess, reason=undecided.reason, warnings=warnings, details=details)


def _guess(attempts: Sequence[Attempt]) -> Outcome | None:
    return next((attempt.outcome for attempt in attempts if attempt.outcome.prediction), None)
