import json

import numpy as np
import pytest

import riata
from riata.errors import InputError, LimitReached
from riata.kernels.operators import FUTURE_OPS
from riata.learners import datasets, generation
from riata.learners.families import FAMILIES, random_problem


def rows_of(folder, split):
    return [json.loads(line) for line in (folder / f"{split}.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("family", FAMILIES)
def test_sizes_are_exact(family):
    rng = np.random.default_rng(0)
    for length in [*range(FAMILIES[family].shortest, 30), 500]:
        states = 1 + length % 13
        model, text = random_problem(family, rng, length, states, depth=7)
        added = (3, 8) if family == "locked" else (0, 0)
        assert (riata.parse(text).length, model.states) == (length + added[0], states + added[1])


@pytest.mark.parametrize("family", ["paper", "mixed", "wide", "locked"])
def test_families_have_the_operator_mix_and_density_of_the_corpus(family, draw, problems):
    def profile(pairs):
        ops = np.concatenate([formula.array[:, 0] for _, formula in pairs])
        density = np.mean([len(model.indices) / model.states for model, _ in pairs])
        return [*np.bincount(ops, minlength=len(FUTURE_OPS)) / len(ops), density / 10]

    corpus = [
        (riata.load(row["model"]), riata.parse(row["formula"])) for row in problems(f"{family}-500")[:60]
    ]
    assert profile(draw(family, 60, 500)) == pytest.approx(profile(corpus), abs=0.01)


def test_a_lock_keeps_the_verdict(draw):
    pairs = zip(draw("wide", 30, 15, 6), draw("locked", 30, 15, 6), strict=True)
    verdicts = {(riata.check(*plain).holds, riata.check(*locked).holds) for plain, locked in pairs}
    assert verdicts == {(True, True), (False, False)}


def test_splits_share_no_formula_and_no_structure(data_set):
    splits = [rows_of(data_set, split) for split in datasets.SPLITS]
    assert [len(rows) for rows in splits] == [240, 30, 30]
    for key in (lambda row: row["formula"], lambda row: generation.structure_key(riata.load(row["model"]))):
        keys = [set(map(key, rows)) for rows in splits]
        assert len(set.union(*keys)) == sum(map(len, keys))


def test_labels_agree_with_the_explicit_engine(data_set):
    for row in rows_of(data_set, "test"):
        assert riata.check(row["model"], row["formula"], engine="explicit").holds == row["holds"]


def test_the_recorded_command_makes_the_same_balanced_set(cli, tmp_path, monkeypatch):
    flags = ["--family", "patterns", "--count", 40, "--length", "5-30", "--holds-share", 0.75, "--seed", 3]
    assert cli("generate", tmp_path / "a" / "set", *flags)[0] == 0
    monkeypatch.chdir(tmp_path)
    assert cli(*datasets.read_manifest(tmp_path / "a" / "set")["command"].split()[1:])[0] == 0
    for split in datasets.SPLITS:
        rows = rows_of(tmp_path / "set", split)
        assert rows == rows_of(tmp_path / "a" / "set", split)
        assert np.mean([row["holds"] for row in rows]) == 0.75


def test_undecided_problems_are_counted_and_replaced(cli, tmp_path, monkeypatch):
    decide, calls = generation.ltl_holds, []

    def failing_twice(*arguments):
        calls.append(arguments)
        if len(calls) <= 2:
            raise LimitReached("out of time")
        return decide(*arguments)

    monkeypatch.setattr(generation, "ltl_holds", failing_twice)
    _, out, _ = cli("generate", tmp_path, "--family", "paper", "--count", 10)
    counts = datasets.read_manifest(tmp_path)["counts"]["paper"]
    assert (counts["undecided"], counts["train"]) == (2, 8)
    assert "undecided" in out.splitlines()[0] and out.splitlines()[1].endswith(" 2")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--family", "nope"], "not one of paper"),
        (["--length", "ten"], "like 25"),
        (["--length", "9-5"], "not fall"),
        (["--length", "3"], "at least 5"),
        (["--states", "99999999"], "limit"),
        (["--holds-share", "2"], "between 0 and 1"),
        (["--count", "0"], "at least 1"),
        (["--family", "mixed", "--length", "1", "--states", "1", "--holds-share", "0.5"], "another split"),
    ],
)
def test_a_bad_recipe_is_refused_and_loses_nothing(cli, tmp_path, flags, cause, monkeypatch):
    monkeypatch.setattr(generation, "_DRAWS_FOR_ONE_ROW", 30)
    (tmp_path / "train.jsonl").write_text("kept")
    status, _, err = cli("generate", tmp_path, *flags)
    assert status == 2 and cause in err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["kept"]


def test_another_version_is_refused(tmp_path):
    (tmp_path / "dataset.json").write_text('{"format": "riata-dataset", "version": 2}')
    with pytest.raises(InputError, match="version 2"):
        datasets.read_split(tmp_path, "train")


def test_rows_as_windows_saves_them_and_a_bad_row(tmp_path):
    row = '{"model": "0000100100101110110122124303243", "formula": "G F q", "holds": true}'
    path = tmp_path / "mine.JSONL"
    path.write_bytes(f"\ufeff{row}\r\n\r\n{row}".encode())
    assert [example.family for example in datasets.read_examples(path)] == ["mine", "mine"]
    path.write_text(f"{row}\n\n{row.replace('true', '1')}")
    with pytest.raises(InputError, match='line 3: "holds"'):
        datasets.read_examples(path)
    path.write_text(row.replace("G F q", "G O q"))
    with pytest.raises(InputError, match="no past operators"):
        datasets.read_examples(path)
