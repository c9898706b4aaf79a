"""Questions about formulas alone. No text of a request is ever taken for the name of a file."""

from __future__ import annotations

from typing import Any

from riata.logic.printer import format_atom
from riata.options import Options
from riata.requirements.questions import comparison, satisfiability
from riata.requirements.reading import Document, read_requirements
from riata.server.queries import Pair, Requirements
from riata.server.tasks.outline import MOST_NAMES


def sat(query: Requirements, options: Options) -> dict[str, Any]:
    return satisfiability(_given(query), options).to_dict()


def implies(query: Pair, options: Options) -> dict[str, Any]:
    return comparison(query.a, query.b, False, options).to_dict()


def equivalent(query: Pair, options: Options) -> dict[str, Any]:
    return comparison(query.a, query.b, True, options).to_dict()


def outline(query: Requirements | Pair, options: Options) -> dict[str, Any]:
    """What the page shows as one types: where each requirement stands, and the atoms to complete."""
    given = {"A": query.a, "B": query.b} if isinstance(query, Pair) else _given(query)
    members, warnings = read_requirements(given)
    atoms = sorted({str(atom) for member in members for atom in member.formula.atoms})
    return {
        "requirements": [{"name": each.name, "line": each.line, "text": each.text} for each in members],
        "names": [format_atom(atom) for atom in atoms[:MOST_NAMES]],
        "warnings": warnings,
    }


def _given(query: Requirements) -> Any:
    if isinstance(query.requirements, str):
        return Document(query.requirements, "requirements", query.format == "pltl")
    return query.requirements
