"""Riata's own reading of XGBoost's trees, against XGBoost."""

import subprocess
import sys

import numpy as np
import pytest
import xgboost

from riata.learners import cards
from riata.learners.boosted import scoring, ubjson

LEARNERS = ["xgboost-probing", "xgboost-structural"]


def shipped(learner):
    return (cards.SHIPPED / f"{learner}.ubj").read_bytes()


@pytest.mark.parametrize("learner", LEARNERS)
def test_scores_are_those_of_xgboost(learner):
    trees, rng = (
        ubjson.decode(shipped(learner))["learner"]["gradient_booster"]["model"]["trees"],
        np.random.default_rng(0),
    )
    thresholds = np.concatenate(
        [*(tree["split_conditions"] for tree in trees), [np.nan] * 500], dtype=np.float32
    )
    rows = rng.choice(thresholds, (2000, len(scoring.inputs(learner))))
    expected = xgboost.Booster(model_file=bytearray(shipped(learner))).inplace_predict(
        rows, predict_type="margin"
    )
    assert scoring.Scorer(learner, shipped(learner)).log_odds(rows) == pytest.approx(expected, abs=1e-5)


def test_damaged_trees_are_refused_or_safe_to_run():
    rng, rows = np.random.default_rng(0), np.zeros((4, len(scoring.inputs(LEARNERS[0]))), np.float32)
    whole = bytes(xgboost.Booster(model_file=bytearray(shipped(LEARNERS[0])))[:2].save_raw())
    refused = 0
    for _ in range(1500):
        damaged = bytearray(whole)
        damaged[rng.integers(len(whole))] = rng.choice(list(b"\0\1\xff[{L$#SZ"))
        try:
            scorer = scoring.Scorer(LEARNERS[0], bytes(damaged))
        except ValueError:
            refused += 1
        else:
            assert len(scorer.log_odds(rows)) == 4
    assert 100 < refused < 1400


def test_only_training_needs_xgboost(data_set, tmp_path):
    def without_it(*arguments):
        program = "import sys; sys.modules['xgboost'] = None; import riata.cli.app as app; app.main()"
        return subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True)

    assert (
        "xgboost puts the chance" in without_it("check", "0" * 15, "-f", "F p", "--engine", "xgboost").stdout
    )
    refusal = without_it("train", data_set, "-o", tmp_path, "--learner", "xgboost")
    assert (refusal.returncode, "pip install xgboost" in refusal.stderr) == (2, True)
