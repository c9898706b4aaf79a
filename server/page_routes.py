"""The pages, and the routes under /page/ that only their scripts call. Those are not public."""

from __future__ import annotations

from importlib.resources import files
from typing import Any

from flask import (
    Blueprint,
    Response,
    abort,
    jsonify,
    render_template,
    request,
    send_file,
    send_from_directory,
)

from riata.errors import LimitReached
from riata.registry import ENGINE_NAMES
from riata.server import context, queries
from riata.server.example_menu import examples
from riata.server.service import unanswered

routes = Blueprint("page", __name__)

_TASKS: dict[str, tuple[str, type[queries.Problem]]] = {
    "outline": ("outline:outline", queries.Draft),
    "convert": ("converting:convert", queries.Problem),
    "picture": ("explaining:draw", queries.Problem),
    "walk": ("fsp_view:walk", queries.Walk),
    "probability": ("chance:probability", queries.RandomRun),
    "curve": ("chance:curve", queries.RandomRun),
    "run": ("chance:random_run", queries.RandomRun),
}
_REPORT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'"


@routes.get("/")
def check_page() -> str:
    return _page("check.html")


@routes.get("/compare")
def comparison_page() -> str:
    return _page("compare.html")


@routes.get("/docs")
def api_page() -> str:
    return render_template("docs.html")


@routes.get("/page/swagger/<path:name>")
def swagger_asset(name: str) -> Response:
    return send_from_directory(str(files("flask_openapi3_swagger") / "templates" / "swagger"), name)


@routes.get("/page/report")
def learners_report() -> Response:
    from riata.learners.prediction import shipped_report

    if not shipped_report().is_file():
        abort(404, "this installation has no report on its learners")
    response = send_file(shipped_report())
    response.headers["Content-Security-Policy"] = _REPORT_POLICY
    return response


@routes.get("/page/examples")
def example_menu() -> Response:
    return jsonify(examples())


@routes.post("/page/explain")
def explain() -> Any:
    query = queries.read(request.get_data(), queries.Selection)
    with context.session() as session:
        try:
            return session.ask("explaining:explain", query)
        except LimitReached as limit:
            return {"result": unanswered(query, str(limit))}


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


def _page(template: str) -> str:
    return render_template(template, settings=context.settings(), engines=ENGINE_NAMES)
