"""`--engine auto`: the formula's length decides whether a learner or the exact engine goes first.

The page, the JSON API and the command line all come through here.
"""

from __future__ import annotations

from dataclasses import replace

from riata.dispatch import run_engine
from riata.errors import UnavailableError
from riata.models.model import Model, Property
from riata.options import Options
from riata.registry import LEARNERS
from riata.results import Result
from riata.runtime.deadline import Deadline

PREDICTION_SECONDS = 2.0
"""What a learner gets once the exact engine has used up the time, and the least that it gets before."""


def route(prop: Property, options: Options) -> str:
    """`exact` or `approximate`: by the engine if one is named, and otherwise by the formula's length."""
    if options.engine == "auto":
        learned = _is_predictable(prop) and prop.length > options.exact_length
    else:
        learned = options.engine in LEARNERS
    return "approximate" if learned else "exact"


def check_routed(model: Model, prop: Property, options: Options, deadline: Deadline) -> Result:
    first = _exact_first if route(prop, options) == "exact" else _learner_first
    return first(model, prop, options, deadline)


def _exact_first(model: Model, prop: Property, options: Options, deadline: Deadline) -> Result:
    answer = _exact(model, prop, options, deadline)
    if not answer.exact and deadline.expired and _is_predictable(prop):
        answer = _combined(answer, _predict(model, prop, options, Deadline(PREDICTION_SECONDS)))
    return replace(answer, route="exact")


def _learner_first(model: Model, prop: Property, options: Options, deadline: Deadline) -> Result:
    # Half the time is kept for the exact engine, in case the model is beyond the learner.
    half = deadline.within(deadline.remaining / 2)
    guess = _predict(
        model, prop, options, half if half.seconds > PREDICTION_SECONDS else Deadline(PREDICTION_SECONDS)
    )
    if guess.prediction is None:
        return replace(_exact(model, prop, options, deadline), route="exact")
    if options.settle_seconds:
        guess = _combined(_exact(model, prop, options, deadline.within(options.settle_seconds)), guess)
    return replace(guess, route="approximate")


def _combined(answer: Result, guess: Result) -> Result:
    """An exact answer with the prediction beside it, or else the prediction with the reason why it is all."""
    if answer.exact or guess.prediction is None:
        return replace(answer, prediction=guess.prediction)
    return replace(guess, reason=answer.reason, warnings=(*answer.warnings, *guess.warnings))


def _exact(model: Model, prop: Property, options: Options, deadline: Deadline) -> Result:
    return run_engine(model, prop, replace(options, engine="exact"), deadline)


def _predict(model: Model, prop: Property, options: Options, deadline: Deadline) -> Result:
    try:
        return run_engine(model, prop, replace(options, engine="approximate"), deadline)
    except UnavailableError as missing:
        return Result.unknown("approximate", str(missing))


def _is_predictable(prop: Property) -> bool:
    return prop.logic in ("LTL", "FLTL")
