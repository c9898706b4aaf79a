import csv
import json
import re

import numpy as np
import pytest
from scipy.stats import binomtest

from riata.learners.laboratory.scores import score, wilson_interval
from scripts import reproduce_paper

OWN = """
class Optimist:
    name = "<script>$x^$"

    def probabilities(self, problems):
        return [{}] * len(problems)
"""


@pytest.fixture
def trees_only(weights):
    for card in weights.glob("*.json"):
        if card.stem not in ("xgboost-probing", "xgboost-structural"):
            card.unlink()
    return weights


def test_scores_by_hand():
    row = score(np.array([0.9, 0.9, 0.9, 0.2, 0.2]), np.array([True, True, False, False, True]))
    assert (row["accuracy"], row["wrong_holds"], row["wrong_holds_rate"]) == (0.6, 1, 0.5)
    assert row["balanced_accuracy"] == pytest.approx((2 / 3 + 1 / 2) / 2)
    assert row["calibration_error"] == pytest.approx((abs(2.7 - 2) + abs(0.4 - 1)) / 5)
    assert score(np.ones(2), np.ones(2, bool))["balanced_accuracy"] is None


@pytest.mark.parametrize("successes", [0, 7, 40])
def test_the_interval_is_scipys(successes):
    expected = binomtest(successes, 40).proportion_ci(method="wilson")
    assert wilson_interval(successes, 40) == pytest.approx(tuple(expected), abs=1e-6)


def test_the_report_has_everyone_and_stands_alone(cli, data_set, trees_only, tmp_path):
    (tmp_path / "own.py").write_text(OWN.format(0.9))
    long = {"model": "0000100100101110110122124303243", "formula": "X " * 2000 + "true", "holds": True}
    (tmp_path / "long.jsonl").write_text(json.dumps(long))
    flags = "-o", tmp_path / "r.html", "--weights", trees_only, "--learner", f"{tmp_path}/own.py:Optimist"
    status, out, _ = cli("compare", data_set, tmp_path / "long.jsonl", *flags)
    assert status == 0 and "small/operators" in out
    figures, page = json.loads((tmp_path / "r.json").read_text()), (tmp_path / "r.html").read_text("utf-8")
    mixed = figures["families"]["small/mixed"]
    assert {"xgboost-probing", "xgboost-structural", "no lasso found", "majority class"} < set(
        mixed["learners"]
    )
    assert mixed["learners"]["<script>$x^$"]["accuracy"] == mixed["holds_share"]
    assert mixed["exact"]["disagreements"] == 0 and mixed["exact"]["seconds"] > 0
    assert [band["outside_training_range"] for band in figures["by_length"]][-2:] == [False, True]
    assert page.count("<figure") == 6 and "<script" not in page
    table = list(csv.DictReader((tmp_path / "r.csv").read_text("utf-8").splitlines()))
    pooled = {row["learner"]: row for row in table if row["scope"] == "pooled"}
    assert float(pooled["<script>$x^$"]["balanced_accuracy"]) == 0.5
    assert not re.search(r'(src|href)="(?!#)', page)


@pytest.mark.parametrize(
    ("answer", "name", "cause"),
    [
        (2, "Optimist", "from 0 to 1"),
        ("1 / 0", "Optimist", "ZeroDivisionError"),
        (1, "Other", "cannot load"),
        ("__import__('sys').exit(0)", "Optimist", "SystemExit"),
    ],
)
def test_a_faulty_learner_is_named(cli, data_set, trees_only, tmp_path, answer, name, cause):
    (tmp_path / "own.py").write_text(OWN.format(answer))
    flags = "-o", tmp_path / "r.html", "--weights", trees_only, "--learner", f"{tmp_path}/own.py:{name}"
    status, _, err = cli("compare", data_set, *flags)
    assert status == 2 and cause in err and not (tmp_path / "r.html").exists()


def test_a_row_may_name_a_file_beside_it(cli, trees_only, tmp_path):
    (tmp_path / "m.json").write_text(model := '{"states": {"s": ["p"]}, "initial": ["s"], "transitions": []}')
    row = {"model": "m.json", "formula": "G p", "holds": True, "family": "half a pair \ud800"}
    (tmp_path / "rows.jsonl").write_text(json.dumps(row))
    command = "compare", tmp_path / "rows.jsonl", "--weights", trees_only, "-o"
    assert cli(*command, tmp_path / "r.html")[0] == 0
    assert (
        json.loads((tmp_path / "r.json").read_text())["families"]["half a pair ?"]["exact"]["disagreements"]
        == 0
    )
    assert (cli(*command, tmp_path / "m.html")[0], (tmp_path / "m.json").read_text()) == (2, model)


@pytest.mark.parametrize(
    ("model", "report", "cause"),
    [
        ("missing.json", "r.html", "line 1: "),
        ("0" * 15, "x" * 300 + ".html", "too long"),
        ("0" * 15, "rows.jsonl/r.html", "its folder"),
        ({"format": "fsp", "text": "P = (a -> P)."}, "r.html", "that read circuits"),
    ],
    ids=["no model", "long name", "no folder", "processes"],
)
def test_bad_input_is_refused_before_the_work(cli, trees_only, tmp_path, model, report, cause):
    (tmp_path / "rows.jsonl").write_text(json.dumps({"model": model, "formula": "true", "holds": True}))
    status, _, err = cli("compare", tmp_path / "rows.jsonl", "--weights", trees_only, "-o", tmp_path / report)
    assert (status, err.startswith("error: "), cause in err) == (2, True, True)


def test_the_figures_never_replace_a_manifest(cli, data_set):
    status, _, err = cli("compare", data_set, "-o", data_set / "dataset.html")
    assert status == 2 and "would replace" in err


def test_the_table_never_replaces_another(cli, data_set, tmp_path):
    (tmp_path / "r.csv").write_text("my,own\n")
    status, _, err = cli("compare", data_set, "-o", tmp_path / "r.html")
    assert status == 2 and "would replace" in err


def test_the_papers_score_does_not_carry_over_to_unseen_formulas():
    _, mean, best, unseen, _ = reproduce_paper.rerun(reproduce_paper.EXPERIMENTS[1], seed=0, splits=10)
    assert best > mean > unseen + 0.1
