"""The routes for questions about formulas alone."""

import pytest


@pytest.mark.parametrize(
    ("route", "schema", "verdict"),
    [
        ("sat", "Satisfiability", "unsatisfiable"),
        ("implies", "Comparison", "yes"),
        ("equivalent", "Comparison", "yes"),
    ],
)
def test_the_examples_get_the_described_answers(server, route, schema, verdict):
    description = server.request("GET", "openapi.json").json()
    body = description["paths"][f"/api/{route}"]["post"]["requestBody"]["content"]["application/json"]
    answer = server.post(f"api/{route}", body["example"] | {"id": 7, "explain": True}).json()
    described = description["components"]["schemas"][schema]
    assert (answer["id"], answer["verdict"]) == (7, verdict)
    assert set(described["required"]) <= set(answer) <= set(described["properties"])


def test_text_is_a_files_content_and_never_its_name(server):
    def ask(requirements, **others):
        return server.post("api/sat", {"requirements": requirements} | others).json()

    assert ask("# two\r\nXu\r\nn: X !u")["conflict"] == [2, "n"]
    assert ask("Xu &\n X !u", format="pltl")["verdict"] == "satisfiable"
    for given in ("door.ltl", ["door.ltl"]):
        assert ask(given)["witness"]["steps"][0]["labels"] == ["door.ltl"]


@pytest.mark.parametrize(
    ("route", "body", "message"),
    [
        ("sat", {"requirements": "p\nn: q &"}, "requirements, line 2, column 7"),
        ("sat", {"requirements": []}, "no requirements"),
        ("sat", {"requirements": ["p" * 100_001] * 2}, "more than the limit"),
        ("sat", {"requirements": "p", "timeout": 1e6}, "more than the limit"),
        ("sat", {"requirements": "p", "engine": "compositional"}, "needs a model"),
        ("sat", {"requirements": "p", "schedule": "soon"}, "not one of auto, fixed, learned"),
        ("implies", {"a": "p"}, "missing required field `b`"),
        ("equivalent", {"a": "p", "b": "p" * 200_001}, "more than the limit"),
    ],
    ids=range(8),
)
def test_refusals(server, route, body, message):
    response = server.post(f"api/{route}", body)
    assert response.status_code == 400 and message in response.json()["error"]
