"""The OpenAPI description. Requests are described by the classes that check them."""

from __future__ import annotations

from typing import Any

import msgspec

import riata
from riata.requirements.answers import NO, SATISFIABLE, UNKNOWN, UNSATISFIABLE, YES
from riata.results import Verdict
from riata.server.queries import Batch, Pair, Problem, Requirements
from riata.server.settings import Settings

JSON_LINES = ("application/x-ndjson", "application/jsonl")
_EXAMPLE = {
    "model": {
        "states": {"s0": [], "s1": ["q"]},
        "initial": ["s0"],
        "transitions": [["s0", "s1"], ["s1", "s0"]],
    },
    "formula": "F G q",
}
Schema = dict[str, Any]


def description(settings: Settings) -> Schema:
    _, requests = msgspec.json.schema_components(
        [Problem, Batch, Requirements, Pair], ref_template="#/components/schemas/{name}"
    )
    requests["Batch"]["properties"]["problems"] = _list(_ref("Problem"))
    limits = (
        f"Limits: {settings.max_body:,} bytes a body, {settings.max_formula:,} characters a formula, "
        f"{settings.max_states:,} listed states, {settings.max_batch:,} problems a batch, and "
        f"{settings.timeout:g} s a property unless `timeout` asks for up to {settings.longest_timeout:g} s."
    )
    return {
        "openapi": "3.1.0",
        "info": {"title": "Riata", "version": riata.__version__, "description": limits},
        "servers": [{"url": "./"}],
        "paths": _paths(),
        "components": {"schemas": requests | _answers()},
    }


def _paths() -> Schema:
    refusals = {
        "400": _answer("A bad request, model or formula, or one past a limit.", _ref("Error")),
        "413": _answer("The body is too large.", _ref("Error")),
        "422": _answer("The model could not be read within the limits of time and memory.", _ref("Error")),
        "503": _answer("The queue is full.", _ref("Error"))
        | {"headers": {"Retry-After": {"schema": _typed("integer", "Seconds to wait.")}}},
    }
    batch = _body("Batch", {"problems": [{"id": 1} | _EXAMPLE]})
    batch["content"][JSON_LINES[0]] = {"schema": _typed("string", "One problem on each line.")}
    one_or_all = {"oneOf": [_ref("Result"), _ref("Results")]}

    def question(summary: str, body: Schema, answer: str) -> Schema:
        responses = {"200": _answer("The verdict, with its evidence.", _ref(answer))} | refusals
        del responses["422"]
        return {"post": {"summary": summary, "requestBody": body, "responses": responses}}

    requirements = _body("Requirements", {"requirements": ["served: G (req -> F ack)", "F req", "G !ack"]})
    pair = _body("Pair", {"a": "F G p", "b": "G F p"})
    return {
        "/api/check": {
            "post": {
                "summary": "Check one formula, or else the properties written in the model",
                "requestBody": _body("Problem", _EXAMPLE),
                "responses": {"200": _answer("One result, or without a formula all.", one_or_all)} | refusals,
            }
        },
        "/api/batch": {
            "post": {
                "summary": "Check many problems; a bad one does not stop the others",
                "requestBody": batch,
                "responses": {"200": _answer("A row for each problem, in order.", _ref("Results"))}
                | refusals,
            }
        },
        "/api/sat": question("Can these requirements all hold?", requirements, "Satisfiability"),
        "/api/implies": question("Is b true on every run on which a is?", pair, "Comparison"),
        "/api/equivalent": question("Are a and b true on the same runs?", pair, "Comparison"),
        "/health": {
            "get": {
                "summary": "The state of the workers",
                "responses": {
                    "200": _answer("Queries are taken; while `warming` they wait.", _ref("Health")),
                    "503": _answer("No worker can start.", _ref("Health")),
                },
            }
        },
    }


def _answers() -> Schema:
    text, number, whole = {"type": "string"}, {"type": "number"}, {"type": "integer"}
    step = _object(
        state=text, labels=_list(text), values={"type": "object"}, action=text, fluents=_list(text)
    )
    loop = _typed(["integer", "null"], "The step that follows the last; null for a finite trace.")
    result = _object(
        "verdict",
        "exact",
        "route",
        id={},
        name={"type": ["string", "null"]},
        formula=text,
        logic=text,
        length=_typed("integer", "Operators and atoms as written."),
        verdict={"enum": [verdict.value for verdict in Verdict]},
        exact=_typed("boolean", "True for a proof, a refutation or a value, never for a prediction."),
        value=_typed(["integer", "string"], "Of a COMPUTE: a number of steps, infinity or undefined."),
        route={"enum": ["exact", "approximate"]},
        engine=text,
        stage=text,
        device=text,
        seconds=number,
        counterexample=_object(steps=_list(step), loop=loop) | {"type": ["object", "null"]},
        prediction=_object(learner=text, probability_holds=number) | {"type": ["object", "null"]},
        warnings=_list(text),
        reason=_typed("string", "Why there is no exact verdict."),
        details=_typed("object", "Values that are particular to the engine."),
    )
    counts = dict.fromkeys(("workers", "ready", "busy", "compiling", "queued", "replaced"), whole)
    return _question_answers(result["properties"]) | {
        "Result": result,
        "BadRow": _object("error", id={}, line=whole, verdict={"const": "error"}, error=text),
        "Results": _object("results", results=_list({"oneOf": [_ref("Result"), _ref("BadRow")]})),
        "Error": _object(
            "error", error=text, message=text, source=text, line=whole, column=whole, excerpt=text
        ),
        "Health": _object("status", status={"enum": ["ok", "warming", "failing"]}, version=text, **counts),
    }


def _question_answers(of_result: Schema) -> Schema:
    name, text, flag = {"type": ["string", "integer"]}, {"type": "string"}, {"type": "boolean"}
    shared = {key: of_result[key] for key in ("id", "exact", "engine", "stage", "seconds", "warnings")}
    shared |= {
        "witness": of_result["counterexample"],
        "prediction": _typed("null", "No learner takes these questions."),
        "reason": _typed("string", "Why there is no verdict, or why a conflict may not be minimal."),
        "timelines": _list(_object(requirement=name, rows=_list(_object()), causes=_list(_object()))),
    }
    always = ("verdict", "exact", "witness", "prediction")
    satisfiability = {
        "verdict": {"enum": [SATISFIABLE, UNSATISFIABLE, UNKNOWN]},
        "conflict": _list(name) | _typed(["array", "null"], "Names, or else lines or places in the list."),
        "minimal": _typed(["boolean", "null"], "Whether every member of the conflict is proved necessary."),
        "implied": _list(_object(requirement=name, by=_list(name), removable=flag)),
        "impossible_triggers": _list(_object(requirement=name, trigger=text, by=_list(name))),
    }
    comparison: Schema = {
        "verdict": {"enum": [YES, NO, UNKNOWN]},
        "satisfied": {"enum": ["A", "B", None], "description": "The formula that is true on the witness."},
    }
    return {
        "Satisfiability": _object(*always, "conflict", **satisfiability, **shared),
        "Comparison": _object(*always, **comparison, **shared),
    }


def _ref(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}


def _typed(kind: str | list[str], meaning: str) -> Schema:
    return {"type": kind, "description": meaning}


def _list(items: Schema) -> Schema:
    return {"type": "array", "items": items}


def _object(*required: str, **properties: Schema) -> Schema:
    return {"type": "object", "required": list(required), "properties": properties}


def _body(name: str, example: Schema) -> Schema:
    return {"required": True, "content": {"application/json": {"schema": _ref(name), "example": example}}}


def _answer(meaning: str, schema: Schema) -> Schema:
    return {"description": meaning, "content": {"application/json": {"schema": schema}}}
