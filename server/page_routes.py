"""The pages, and the routes under /page/ that only their scripts call. Those are not public."""

from __future__ import annotations

import functools
import json
from collections.abc import Sequence
from typing import Any

from flask import (
    Blueprint,
    Response,
    jsonify,
    render_template,
    request,
    send_from_directory,
)
from markupsafe import Markup

from riata.learners.laboratory import report_html
from riata.registry import ENGINE_NAMES, ENGINES_WITHOUT_MODEL
from riata.server import context, openapi, queries
from riata.server.example_menu import Menu, model_examples, requirement_examples

routes = Blueprint("page", __name__)

_TASKS: dict[str, tuple[str, type[queries.Problem]]] = {
    "outline": ("outline:outline", queries.Draft),
    "convert": ("converting:convert", queries.Problem),
    "picture": ("explaining:draw", queries.Problem),
    "walk": ("fsp_view:walk", queries.Walk),
    "trace": ("evidence:trace_file", queries.TraceFile),
    "certificate": ("evidence:certificate", queries.Evidence),
    "simulate": ("simulation:simulate", queries.Simulation),
    "simulated": ("simulation:trace_file", queries.Simulation),
    "probability": ("chance:probability", queries.RandomRun),
    "curve": ("chance:curve", queries.RandomRun),
    "run": ("chance:random_run", queries.RandomRun),
}


@routes.get("/")
def check_page() -> str:
    return _page("check.html", model_examples(), ENGINE_NAMES)


@routes.get("/requirements")
def requirements_page() -> str:
    return _page("requirements.html", requirement_examples(), ENGINES_WITHOUT_MODEL)


@routes.get("/compare")
def comparison_page() -> str:
    return _page("compare.html", model_examples())


@routes.get("/docs")
def api_page() -> str:
    return render_template("docs.html", description=json.dumps(openapi.description(context.settings())))


@routes.get("/page/report.css")
def report_sheet() -> Response:
    return send_from_directory(report_html.TEMPLATES, "report.css")


@routes.app_template_global()
@functools.cache
def learners_report() -> Markup:
    if not report_html.SHIPPED_FIGURES.is_file():
        return Markup("<p>This installation has no report on its learners.</p>")
    return Markup(report_html.shipped_content(level=3))


@routes.post("/page/explain")
def explain() -> Any:
    query = queries.read(request.get_data(), queries.Selection)
    with context.session() as session:
        return session.explain(query)


@routes.post("/page/check")
def check() -> Any:
    query = queries.read(request.get_data(), queries.Selection)
    with context.session() as session:
        return {"result": session.check(query)}


@routes.post(f"/page/<any({', '.join(_TASKS)}):name>")
def run_task(name: str) -> Response:
    task, kind = _TASKS[name]
    query = queries.read(request.get_data(), kind)
    with context.session() as session:
        return jsonify(session.ask(task, query))


@routes.post("/page/outline/<any(requirements, pair):kind>")
def outline_formulas(kind: str) -> Response:
    query = queries.read(request.get_data(), queries.Pair if kind == "pair" else queries.Requirements)
    with context.session() as session:
        return jsonify(session.ask_without_model("outline", query))


def _page(template: str, examples: Menu, engines: Sequence[str] = ()) -> str:
    engines = sorted(engines, key=lambda name: name != "auto")
    return render_template(
        template, settings=context.settings(), examples=json.dumps(examples), engines=engines
    )
