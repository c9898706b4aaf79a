"""A result with its picture, timeline, table and evidence, for the page."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from riata.explanation.timeline import with_turns
from riata.explanation.vacuity import find_vacuity
from riata.options import Options
from riata.runtime.deadline import Deadline
from riata.server.queries import Problem, Selection
from riata.server.service import GRACE_SECONDS
from riata.server.settings import Settings
from riata.server.tasks import evidence, table
from riata.server.tasks.checking import routed_result
from riata.server.tasks.loading import load_model, load_property
from riata.server.tasks.views import or_note, view_of

_VACUITY_SECONDS = 2.0
_SENDING_SECONDS = 1.0


def explain(query: Selection, options: Options, settings: Settings) -> dict[str, Any]:
    job = Deadline((options.timeout or 0) + GRACE_SECONDS - _SENDING_SECONDS)
    model = load_model(query, settings)
    prop = load_property(model, query, options)
    result = routed_result(model, prop, replace(options, explain=False))
    answer: dict[str, Any] = {}
    if result.holds and options.explain:
        vacuity = find_vacuity(model, prop, options, Deadline(_VACUITY_SECONDS), result.warnings)
        result = replace(result, warnings=(*result.warnings, *vacuity.warnings))
        answer["vacuity_unfinished"] = bool(vacuity.limit)
    answer["result"] = result.to_dict()
    if result.holds:
        answer["certifiable"] = evidence.may_have_certificate(model, prop)
    if not (trace := result.counterexample) or not trace.steps:
        return answer
    answer["evidence"] = or_note(lambda: evidence.trace_offer(model, prop, trace, query, settings))
    if "omitted_steps" not in answer["result"]["counterexample"]:
        view = view_of(model.kind)
        timeline = or_note(lambda: view.timeline(model, prop, trace, options))
        shown = with_turns(trace, (timeline or {}).get("loop"))
        picture = or_note(lambda: view.picture(model, shown, options, prop))
        answer |= {"trace": shown.to_dict(), "picture": picture, "timeline": timeline}
        answer["signals"] = table.signals(model, prop, shown, job.remaining)
    return answer


def draw(query: Problem, options: Options, settings: Settings) -> Any:
    model = load_model(query, settings)
    return or_note(lambda: view_of(model.kind).picture(model, None, options))
