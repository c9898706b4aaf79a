"""The corpus's reports: each is a command that another checker answers, with that answer."""

import json

import pytest

REPORTS = ["smv-psl", "smv-compute", "smv-wrapped-word-constant", "fsp-constraint"]
REPORTS += ["spot-counted-operators", "lower-step-bound"]


@pytest.mark.parametrize("name", REPORTS)
def test_report(name, public_corpus, cli, monkeypatch):
    monkeypatch.chdir(folder := public_corpus / "reports" / name)
    case = json.loads((folder / "case.json").read_text(encoding="utf-8"))
    status, out, _ = cli(*case["args"])
    answer = json.loads(out)
    answer |= {"exit": status, "verdicts": [result["verdict"] for result in answer.get("results", ())]}
    for key, expected in case["expect"].items():
        assert answer[key] == (pytest.approx(expected) if key == "probability" else expected)
    assert all(result["exact"] for result in answer.get("results", ()))
