"""A delay's value, from BDDs on its cone of influence."""

from __future__ import annotations

from riata.engines.protocol import SystemProblem
from riata.errors import LimitReached
from riata.models.systems import DelayProperty, SystemModel
from riata.options import Options
from riata.portfolio.systems import cone_for
from riata.portfolio.workers import call
from riata.results import Result, Verdict
from riata.runtime.deadline import Deadline
from riata.system.cone import is_finite
from riata.system.propositions import atom_terms

_ENGINE = "bdd"


def compute(model: SystemModel, prop: DelayProperty, options: Options, deadline: Deadline) -> Result:
    """A limit gives `unknown` with the reason."""
    route = "exact" if options.engine == "auto" else None
    problem = SystemProblem(model.system, prop.ends, "CTL", hints=[model.hint(text) for text in options.hint])
    try:
        if options.engine not in ("exact", "auto", _ENGINE):
            raise LimitReached(f"only BDDs answer COMPUTE; use --engine {_ENGINE}")
        if not is_finite(model.system, cone := cone_for(problem), [*atom_terms(prop.ends), *problem.hints]):
            raise LimitReached("COMPUTE needs finite types, and this one depends on an integer or a real")
        function = "riata.engines.bdd.delays:compute"
        with deadline.enforced():
            value, warnings = call(_ENGINE, function, problem, cone, options, deadline, prop.is_maximum)
    except (LimitReached, MemoryError) as limit:
        return Result.unknown(options.engine, str(limit) or "the machine's memory ran out", route=route)
    return Result(
        verdict=Verdict.COMPUTED, exact=True, engine=_ENGINE, value=value, warnings=warnings, route=route
    )
