"""Rows with no model: whether requirements can all hold, and whether a formula implies or equals another."""

from __future__ import annotations

import threading
from collections.abc import Mapping
from dataclasses import fields
from typing import Any, NamedTuple

from riata.errors import InputError
from riata.options import Options
from riata.results import Counterexample, Prediction, Step

QUESTIONS = ("sat", "implies", "equivalent")


class Question(NamedTuple):
    """In place of a formula. Its members are named as in the routes of the web service."""

    kind: str
    formulas: Any
    """The `requirements`, or the pair of `a` and `b`."""
    format: str = "ltl"


def kind_of(row: Mapping[str, Any]) -> str | None:
    kind = row.get("question")
    return kind.strip().lower() if isinstance(kind, str) and kind.strip().lower() in QUESTIONS else None


def question_of(row: Mapping[str, Any]) -> Question:
    if not (kind := kind_of(row)):
        raise InputError(f"the row has no model, and its `question` is not one of {', '.join(QUESTIONS)}")
    if kind != "sat":
        if missing := [name for name in "ab" if row.get(name) is None]:
            raise InputError(f"{kind} takes the formulas `a` and `b`, and the row has no `{missing[0]}`")
        return Question(kind, (row["a"], row["b"]))
    given = [row[name] for name in ("requirements", "formula") if row.get(name) is not None]
    if len(given) != 1:
        raise InputError("sat takes either `requirements` or one `formula`")
    if (format := row.get("format") or "ltl") not in ("ltl", "pltl"):
        raise InputError("the `format` of requirements is ltl or pltl")
    (formulas,) = given
    if isinstance(formulas, str):
        return Question(kind, formulas, format)
    return Question(kind, dict(formulas) if isinstance(formulas, Mapping) else _listed(formulas))


def _listed(formulas: Any) -> list[Any]:
    return list(formulas) if isinstance(formulas, list | tuple) else [formulas]


def answer(question: Question, options: Options, cancel: threading.Event | None) -> dict[str, Any]:
    from riata.requirements.questions import comparison, satisfiability
    from riata.requirements.reading import Document

    kind, formulas, format = question
    if kind != "sat":
        a, b = formulas
        return {"question": kind} | comparison(a, b, kind == "equivalent", options, cancel).to_dict()
    if isinstance(formulas, str):
        formulas = Document(formulas, "requirements", format == "pltl")
    return {"question": kind} | satisfiability(formulas, options, cancel).to_dict()


def answer_from(record: Mapping[str, Any]) -> Any:
    """The `Satisfiability` or `Comparison` that a record was made of."""
    from riata.requirements.answers import Comparison, Satisfiability, SatisfiabilityPrediction

    kind = Satisfiability if record["question"] == "sat" else Comparison
    members = {field.name: record[field.name] for field in fields(kind) if field.name in record}
    if run := record["witness"]:
        members["witness"] = Counterexample([Step(**step) for step in run["steps"]], run["loop"])
    if guess := record["prediction"]:
        members["prediction"] = (SatisfiabilityPrediction if kind is Satisfiability else Prediction)(**guess)
    return kind(**members)
