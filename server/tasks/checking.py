"""Checking one property."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from riata import api
from riata.models.model import Model, Property
from riata.options import Options
from riata.portfolio.routing import route
from riata.results import Result
from riata.runtime.deadline import Deadline
from riata.server.queries import Problem, Selection
from riata.server.settings import Settings
from riata.server.tasks.loading import load_model, load_property


def check(query: Selection, options: Options, settings: Settings) -> tuple[dict[str, Any], float]:
    """The result, and the seconds that all of the work took."""
    stopwatch = Deadline()
    model = load_model(query, settings)
    return routed_result(model, load_property(model, query, options), options).to_dict(), stopwatch.elapsed


def own_properties(query: Problem, options: Options, settings: Settings) -> list[dict[str, Any]]:
    return [asked(prop) for prop in api.properties(load_model(query, settings), None, options)]


def asked(prop: Property) -> dict[str, Any]:
    """The members of a result that say what was asked."""
    return {"name": prop.name, "formula": prop.text, "logic": prop.logic, "length": prop.length}


def routed_result(model: Model, prop: Property, options: Options) -> Result:
    result = api.check_property(model, prop, options)
    return result if result.route else replace(result, route=route(prop, options))
