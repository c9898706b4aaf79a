"""Labels a problem with the exact portfolio, and times each engine alone on it. All runs have one core.

An engine is stopped at a multiple of the best time so far (adaptive capping; Hutter, Hoos, Leyton-Brown and
Stützle 2009), since a schedule gains nothing from knowing how much slower still it is.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache, partial
from typing import Literal, NamedTuple

import msgspec

from riata.errors import InternalError
from riata.frontends import formats
from riata.models.circuits import CircuitProperty
from riata.models.model import Model, Property
from riata.models.unconstrained import Unconstrained
from riata.options import Options
from riata.portfolio import checking
from riata.portfolio.candidates import candidates
from riata.portfolio.execution import Execution
from riata.portfolio.schedules import Run
from riata.runtime.cores import Cores, sharing
from riata.runtime.deadline import Deadline

PORTFOLIO = "exact"
EASY_SECONDS = 0.25
"""A problem is hard if the portfolio needs longer."""
_CAP = 4
_MOST_SECONDS = {"simulation": 2.0}
"""It never gives up, and seldom finds anything later."""
_SMALL_MODELS = {
    "bad": ("aiger", "aag 2 1 1 0 0 1\n2\n4 2\n4\n"),
    "justice": ("aiger", "aag 2 1 1 0 0 0 0 1\n2\n4 2\n1\n4\n"),
    "system": ("smv", "MODULE main VAR p : boolean; LTLSPEC G F p"),
}
"""Each violates its property, so that every engine ends."""


class Timed(msgspec.Struct, frozen=True):
    seconds: float
    end: Literal["decided", "stopped", "gave up"]


class Label(NamedTuple):
    holds: bool | None
    runs: Mapping[str, Timed]
    """By engine, and for the portfolio. Engines are timed only on hard problems that it decides."""


def label(model: Model, prop: Property, timeout: float, wanted: bool | None = None) -> Label:
    """With a `wanted` verdict, no engine is timed on a problem that has the other one."""
    options = Options(timeout=timeout, jobs=1, device="cpu", schedule="fixed")
    with sharing(Cores(1)):
        _start_workers(model, prop, options)
        deadline = Deadline(timeout)
        result = checking.check(model, prop, options, deadline)
        runs = {PORTFOLIO: _timed(result.exact, deadline)}
        if not result.exact:
            return Label(None, runs)
        if runs[PORTFOLIO].seconds > EASY_SECONDS and wanted in (None, result.holds):
            for name in sorted(candidates(model, prop), key=lambda name: name != result.engine):
                best = min(run.seconds for run in runs.values() if run.end == "decided")
                seconds = min(timeout, _CAP * max(best, EASY_SECONDS), _MOST_SECONDS.get(name, timeout))
                _start_workers(model, prop, options)
                runs[name] = _alone(model, prop, options, name, seconds, result.holds)
    return Label(result.holds, runs)


def _start_workers(model: Model, prop: Property, options: Options) -> None:
    """A clock stands still while one engine of a race loads its code, and the others would gain that time.

    Another problem also makes a worker forget the BDDs that it has built for this one.
    """
    if names := candidates(model, prop):
        kind = model.form
        if isinstance(prop, CircuitProperty):
            kind = "justice" if prop.is_justice else "bad"
        for name in names:
            Execution(partial(checking.run_candidate, *_small_problem(kind), options)).run(
                Run(name), Deadline()
            )


@cache
def _small_problem(kind: str) -> tuple[Model, Property]:
    if kind == "unconstrained":
        return Unconstrained(), Unconstrained().parse_property("!G (p <-> X X !p)", Options())
    format, text = _SMALL_MODELS[kind]
    model = formats.from_value({"format": format, "text": text})
    return model, model.properties(Options())[0]


def _alone(model: Model, prop: Property, options: Options, name: str, seconds: float, holds: bool) -> Timed:
    deadline = Deadline(seconds)
    outcome = Execution(partial(checking.run_candidate, model, prop, options)).run(Run(name), deadline)
    if outcome.holds not in (None, holds):
        raise InternalError(f"{name} and the portfolio disagree")
    return _timed(outcome.holds is not None, deadline)


def _timed(is_decided: bool, deadline: Deadline) -> Timed:
    if is_decided:
        return Timed(round(deadline.elapsed, 3), "decided")
    if deadline.expired:
        return Timed(round(deadline.seconds, 3), "stopped")
    return Timed(round(deadline.elapsed, 3), "gave up")
