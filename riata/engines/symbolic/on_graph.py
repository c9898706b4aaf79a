"""Checks an SMV specification on the model's states written out, with the engines for Kripke structures."""

from __future__ import annotations

from riata.engines import ltl
from riata.engines.protocol import Decision
from riata.engines.symbolic import bdd
from riata.engines.symbolic.findings import Finding
from riata.engines.symbolic.replay import cut
from riata.frontends.smv.kripke_view import LtlView, trace_along
from riata.frontends.smv.remote import Remote
from riata.frontends.smv.specifications import Specification
from riata.options import Options
from riata.runtime.deadline import Deadline


def find(
    remote: Remote, asked: Specification, view: LtlView, options: Options, deadline: Deadline
) -> tuple[Finding, Decision]:
    decision, trace = ltl.decide(view.kripke, view.formula, options, deadline), None
    if decision.lasso is not None:
        states, loop = decision.lasso
        trace = trace_along(remote, view.graph, states, loop, options, deadline)
        if asked.logic == "INVAR":  # the one atom is the invariant, unless that is plain FALSE
            trace = cut(remote.system, trace, 1 + int(view.graph.labels[states].any(axis=1).argmin()))
    warnings = bdd.warnings(remote, asked, decision.holds, options, deadline)
    return Finding(decision.holds, trace, decision.stage, warnings=warnings), decision
