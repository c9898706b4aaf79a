import numpy as np
import pytest

import riata
from riata.errors import InputError
from riata.learners import cards, datasets
from riata.learners.calibration import calibrate, calibrate_by_families
from riata.learners.course import Settings
from riata.learners.laboratory.training import train
from riata.learners.stored import best_learner


def interrupt_at(word):
    def report(text):
        if word in text:
            raise KeyboardInterrupt

    return report


def test_trees_learn_stop_early_and_serve(cli, data_set, tmp_path):
    status, out, err = cli("train", data_set, "-o", tmp_path, "--learner", "xgboost")
    assert status == 0 and "xgboost-structural" in out and "round 50," in err and "round 1000" not in err
    assert not list(tmp_path.glob("*.checkpoint"))
    learner, examples = best_learner("approximate", tmp_path), datasets.read_split(data_set, "test")
    guesses = learner.probabilities([example.problem for example in examples]) >= 0.5
    assert learner.name == "xgboost-probing"
    assert np.mean(guesses == [example.holds for example in examples]) > 0.9


def test_an_operator_that_training_never_saw_is_a_warning(cli, tmp_path):
    cli("generate", tmp_path, "--family", "paper", "--count", 30)
    cli("train", tmp_path, "-o", tmp_path, "--learner", "xgboost-probing")
    result = riata.check("0000100100101110110122124303243", "p R q", engine="xgboost", weights=str(tmp_path))
    assert "no formula there had R" in result.warnings[0]


@pytest.mark.parametrize(("learner", "moment"), [("xgboost-probing", "round 50"), ("gnn", "step 3 ")])
def test_a_resumed_run_ends_with_the_same_weights(data_set, tmp_path, learner, moment):
    if learner == "gnn":
        pytest.importorskip("torch_geometric")
    settings, said = Settings(seed=5, steps=6, rounds=70, device="cpu"), []
    [whole] = train(data_set, tmp_path / "whole", [learner], settings, lambda _: None)
    with pytest.raises(KeyboardInterrupt):
        train(data_set, tmp_path, [learner], settings, interrupt_at(moment))
    [resumed] = train(data_set, tmp_path, [learner], settings, said.append)
    assert any("resuming" in text for text in said) and not any(moment in text for text in said)
    assert resumed.sha256 == whole.sha256 == cards.read_card(tmp_path, learner).sha256


def test_the_network_learns(data_set, tmp_path):
    pytest.importorskip("torch_geometric")
    said = []
    train(data_set, tmp_path, ["gnn"], Settings(steps=80, device="cpu"), said.append)
    losses = [float(text.split()[-1]) for text in said if "validation loss" in text]
    assert losses[-1] < 0.8 * losses[0]


def test_a_damaged_checkpoint_is_named(data_set, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        train(data_set, tmp_path, ["xgboost"], Settings(), interrupt_at("round 50"))
    [checkpoint] = tmp_path.glob("*.checkpoint")
    checkpoint.write_bytes(checkpoint.read_bytes()[:-1])
    with pytest.raises(InputError, match="checkpoint is damaged"):
        train(data_set, tmp_path, ["xgboost"], Settings(), lambda _: None)


def test_calibration_recovers_the_true_line():
    rng = np.random.default_rng(0)
    scores = rng.normal(0, 5, 20_000)
    line = calibrate(scores, rng.random(len(scores)) < 1 / (1 + np.exp(-(0.4 * scores - 1))))
    assert (line.slope, line.intercept) == pytest.approx((0.4, -1), abs=0.06)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [(["--learner", "svm"], "not one of"), (["--steps", 0], "at least 1"), ([], "not a data set")],
)
def test_bad_requests(cli, tmp_path, flags, cause):
    status, _, err = cli("train", tmp_path, "-o", tmp_path / "out", "--learner", "xgboost", *flags)
    assert status == 2 and cause in err and not (tmp_path / "out").exists()


def test_a_lopsided_held_out_family_neither_shifts_nor_sharpens_the_probabilities():
    rng = np.random.default_rng(0)
    scores, is_held_out = rng.normal(0, 0.1, 1000), np.arange(1000) < 40
    holds = np.where(is_held_out, scores > 0.05, rng.random(1000) < 0.7)
    line = calibrate_by_families(scores, holds, np.ones(1000), is_held_out, families=10)
    assert line.slope == 0.75 and line.probabilities(scores).mean() == pytest.approx(holds.mean(), abs=0.01)
