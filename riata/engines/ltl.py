"""LTL on Kripke structures: runs the chosen method, and replays what it finds on the formula as written."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from riata.engines import exact
from riata.engines.protocol import Decision, Lasso
from riata.evidence.graphs import require_refutation
from riata.kernels.lassos import tighten
from riata.logic.formula import Formula
from riata.logic.unrolling import unroll_bounds
from riata.models.kripke import Kripke
from riata.models.model import Property
from riata.options import Options
from riata.results import Counterexample, Result
from riata.runtime.deadline import Deadline


def decide(model: Kripke, formula: Formula, options: Options, deadline: Deadline) -> Decision:
    """Decide with the method that `options.engine` names, or raise `LimitReached`."""
    method = exact.decide if options.engine == "exact" else exact.method(options.engine)
    decision = method(model.total, unroll_bounds(formula), options, deadline)
    if decision.lasso is None:
        return decision
    states = np.array(decision.lasso.states, np.int32)
    size, loop = tighten(states, int(decision.lasso.loop))
    lasso = Lasso(states[:size], loop)
    require_refutation(model, formula, lasso)
    return replace(decision, lasso=lasso)


def counterexample(model: Kripke, lasso: Lasso) -> Counterexample:
    return Counterexample([model.step(state) for state in lasso.states.tolist()], lasso.loop)


def check(model: Kripke, prop: Property, options: Options, deadline: Deadline) -> Result:
    decision = decide(*model.ltl_problem(prop, options, deadline), options, deadline)
    if decision.lasso is None:
        return Result.proved(decision.engine, device=decision.device, stage=decision.stage)
    trace = counterexample(model, decision.lasso)
    return Result.refuted(decision.engine, trace, device=decision.device, stage=decision.stage)
