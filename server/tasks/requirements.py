"""Questions about formulas alone. No text of a request is ever taken for the name of a file."""

from __future__ import annotations

from typing import Any

from riata.options import Options
from riata.requirements.questions import comparison, satisfiability
from riata.requirements.reading import Document
from riata.server.queries import Pair, Requirements


def sat(query: Requirements, options: Options) -> dict[str, Any]:
    given: Any = query.requirements
    if isinstance(given, str):
        given = Document(given, "requirements", query.format == "pltl")
    return satisfiability(given, options).to_dict()


def implies(query: Pair, options: Options) -> dict[str, Any]:
    return comparison(query.a, query.b, False, options).to_dict()


def equivalent(query: Pair, options: Options) -> dict[str, Any]:
    return comparison(query.a, query.b, True, options).to_dict()
