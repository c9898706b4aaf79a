"""Sends each kind of FSP property to its check. The engine's name matters only to an assert."""

from __future__ import annotations

from riata.engines.fsp.reachability import check_deadlock, check_safety
from riata.frontends.fsp.model import FspModel
from riata.frontends.fsp.properties import Assertion, Progress
from riata.models.model import Property
from riata.options import Options
from riata.results import Result
from riata.runtime.deadline import Deadline, clock


def check(model: FspModel, prop: Property, options: Options, deadline: Deadline) -> Result:
    if isinstance(prop, Assertion):
        with clock.paused():
            from riata.engines.fsp.assertions import check_assertion
        return check_assertion(model, prop, options, deadline)
    if isinstance(prop, Progress):
        with clock.paused():
            from riata.engines.fsp.progress import check_progress
        return check_progress(model, prop, options, deadline)
    return (check_deadlock if prop.logic == "deadlock" else check_safety)(model, options, deadline)
