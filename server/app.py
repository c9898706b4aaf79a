"""The Flask application: its routes, the headers on every answer, and errors as JSON."""

from __future__ import annotations

from typing import Any

from flask import Flask, Response, abort, request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from riata.errors import InternalError, LimitReached, RiataError
from riata.server import api_routes, context, page_routes
from riata.server.pool import Abandoned, Overloaded, Pool
from riata.server.refusals import OTHER_SITE, error_body, too_large
from riata.server.settings import Settings

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; object-src 'none'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
}
_RETRY_SECONDS = 2


def create_app(settings: Settings, pool: Pool) -> Flask:
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = settings.max_body
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.extensions |= {"riata.settings": settings, "riata.pool": pool}
    app.register_blueprint(api_routes.routes)
    app.register_blueprint(page_routes.routes)
    app.before_request(_refuse_other_sites)
    app.after_request(_add_headers)
    app.register_error_handler(RiataError, _riata_error)
    app.register_error_handler(HTTPException, _http_error)
    app.register_error_handler(Overloaded, _overloaded)
    app.register_error_handler(Abandoned, lambda _: ({"error": "the client went away"}, 408))
    return app


def _refuse_other_sites() -> None:
    """Any page that the user visits can post to loopback, and so keep the workers busy."""
    if request.method == "POST" and request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site"):
        abort(403, OTHER_SITE)


def _add_headers(response: Response) -> Response:
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
    return response


def _riata_error(error: RiataError) -> Any:
    status = 500 if isinstance(error, InternalError) else 422 if isinstance(error, LimitReached) else 400
    return error_body(error), status


def _http_error(error: HTTPException) -> Any:
    message = too_large(context.settings()) if isinstance(error, RequestEntityTooLarge) else error.description
    return {"error": message}, error.code, [header for header in error.get_headers() if header[0] == "Allow"]


def _overloaded(error: Overloaded) -> Any:
    return error_body(error), 503, {"Retry-After": _RETRY_SECONDS}
