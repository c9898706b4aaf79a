"""A result with its picture, timeline, table and evidence, for the page."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from riata.explanation.timeline import with_turns
from riata.explanation.vacuity import find_vacuity
from riata.options import Options
from riata.runtime.deadline import in_force
from riata.runtime.worker import send_ahead
from riata.server.queries import Problem, Selection
from riata.server.service import GRACE_SECONDS, Json
from riata.server.settings import Settings
from riata.server.tasks import evidence, table
from riata.server.tasks.checking import routed_result
from riata.server.tasks.loading import load_model, load_property
from riata.server.tasks.views import or_note, view_of

_VACUITY_SECONDS = 2.0
_SENDING_SECONDS = 1.0


def explain(query: Selection, options: Options, settings: Settings) -> Json:
    """The illustrations share what the check leaves of the job's time. Each part is also sent ahead."""
    budget = in_force().within((options.timeout or 0) + GRACE_SECONDS - _SENDING_SECONDS)
    model = load_model(query, settings)
    prop = load_property(model, query, options)
    result = routed_result(model, prop, replace(options, explain=False))
    answer: Json = {}

    def add(**parts: Any) -> None:
        send_ahead(parts)
        answer.update(parts)

    add(result=result.to_dict())
    with budget.enforced():
        if result.holds:
            add(certifiable=evidence.may_have_certificate(model, prop))
        if result.holds and options.explain:
            found = find_vacuity(model, prop, options, budget.within(_VACUITY_SECONDS), result.warnings)
            result = replace(result, warnings=(*result.warnings, *found.warnings))
            add(result=result.to_dict(), vacuity_unfinished=bool(found.limit))
        if not (trace := result.counterexample) or not trace.steps:
            return answer
        add(evidence=or_note(lambda: evidence.trace_offer(model, prop, trace, query, settings)))
        if "omitted_steps" not in answer["result"]["counterexample"]:
            add(signals=table.signals(model, prop, trace))
            view = view_of(model.kind)
            timeline = or_note(lambda: view.timeline(model, prop, trace, options))
            shown = with_turns(trace, (timeline or {}).get("loop"))
            if len(shown.steps) > len(trace.steps):
                answer["signals"] = table.signals(model, prop, shown)
            add(trace=shown.to_dict(), timeline=timeline, signals=answer["signals"])
            add(picture=or_note(lambda: view.picture(model, shown, options, prop)))
    return answer


def draw(query: Problem, options: Options, settings: Settings) -> Any:
    model = load_model(query, settings)
    return or_note(lambda: view_of(model.kind).picture(model, None, options))
