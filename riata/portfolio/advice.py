"""When a learner orders the portfolio's engines. It runs in a worker, and only after the first slice."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from riata.engines.protocol import Outcome
from riata.errors import InputError, LimitReached, UnavailableError
from riata.models.model import Model, Property
from riata.options import Options
from riata.portfolio.candidates import candidates
from riata.portfolio.schedules import Run
from riata.runtime.deadline import Deadline
from riata.runtime.loading import resolve
from riata.runtime.pool import run_job
from riata.runtime.worker import Job

_MOST_SECONDS, _MOST_SHARE = 3.0, 0.3
"""For the advice, and of the time that is left."""


def is_advised(options: Options) -> bool:
    """Certificates, hints, statistics and a GPU ask for particular engines."""
    is_plain = not (options.certify or options.hint or options.hints == "auto" or options.stats)
    return options.schedule == "learned" and is_plain and options.device != "cuda"


def with_advice(solve: Callable[..., Outcome], model: Model, prop: Property, options: Options) -> Outcome:
    """What `solve(adviser=...)` gives. Weights that cannot be used cost a warning, and not the verdict."""
    warnings: list[str] = []

    def adviser(limit: Deadline) -> Sequence[Run]:
        try:
            return advice(model, prop, options, limit)
        except (InputError, UnavailableError) as error:
            warnings.append(f"the fixed schedule was used: {error}")
            raise LimitReached(warnings[-1]) from None

    outcome = solve(adviser=adviser)
    return replace(outcome, warnings=[*outcome.warnings, *warnings]) if warnings else outcome


def advice(model: Model, prop: Property, options: Options, deadline: Deadline) -> Sequence[Run]:
    limit = deadline.within(min(_MOST_SECONDS, _MOST_SHARE * deadline.remaining))
    limit.report("choosing engines")
    with limit.enforced():
        view = resolve("riata.portfolio.problem_as_circuit:view_of")(model, prop, options, limit)
    job = Job(
        "riata.learners.scheduling:advise", (view, candidates(model, prop), replace(options, progress=None))
    )
    runs: Sequence[Run] = run_job(
        "ic3 on circuits", view.aig, None, lambda _: job, options.memory_bytes, limit
    )
    return runs
