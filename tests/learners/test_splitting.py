import hashlib
import json

import pytest

from riata.errors import InputError
from riata.learners.datasets import split_of
from riata.learners.laboratory import labelled
from riata.learners.laboratory.splitting import cross_validation, hold_out


@pytest.fixture
def data(tmp_path):
    def read(rows):
        model = {"states": {"s": ["p"]}, "initial": ["s"], "transitions": []}
        rows = [{"id": n, "model": model, "formula": "p", "holds": True} | row for n, row in enumerate(rows)]
        (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
        return labelled.read([tmp_path / "rows.jsonl"], (), lambda _: None)

    return read


def families(part):
    return {entry.problem.family for entry in part}


def test_many_families_go_where_their_hash_says(data):
    fold = hold_out(data({"family": f"f{n % 40}"} for n in range(80)), 3, 0.2, 0.3)
    low = {f"f{n}" for n in range(40) if hashlib.sha256(f"3 f{n}".encode()).hexdigest() < "4ccccccc"}
    assert families(fold.test) == low
    assert {split_of(family, 3, 0.2, 0.3) for family in families(fold.validation)} == {"validation"}


def test_three_families_fill_three_parts(data):
    read = data({"family": family} for family in "aaaaaaaabbc")
    assert list(map(families, hold_out(read, 0, 0.1, 0.1))) == [{"a"}, {"b"}, {"c"}] and not read.notes


def test_every_family_is_unseen_once_in_folds_of_one_size(data):
    folds = cross_validation(data({"family": str(n)} for n in range(1, 13) for _ in range(n)), 3, 0, 0.2)
    assert [len(fold.test) for fold in folds] == [26] * 3
    assert sorted(int(name) for fold in folds for name in families(fold.test)) == list(range(1, 13))
    for fold in folds:
        assert all(fold) and sum(len(families(part)) for part in fold) == 12


@pytest.mark.parametrize("family", [{}, {"family": None}])
def test_rows_without_a_family_stay_with_their_model(data, family):
    models = [{"states": {name: ["p"]}, "initial": [name], "transitions": []} for name in "abc"]
    fold = hold_out(read := data({"model": model} | family for model in models * 4), 0, 0.3, 0.3)
    assert not read.notes
    assert [len({entry.problem.model.name(0) for entry in part}) for part in fold] == [1, 1, 1]


def test_a_data_set_without_a_training_split_divides_its_validation_split(data, tmp_path):
    data([{"family": family} for family in "aaab"] + [{"holds": None}])
    (tmp_path / "dataset.json").write_text('{"format": "riata-dataset", "version": 1}')
    *decided, undecided = (tmp_path / "rows.jsonl").read_text().splitlines()
    for split, lines in (("train", []), ("validation", decided), ("test", [undecided])):
        (tmp_path / f"{split}.jsonl").write_text("\n".join(lines))
    read = labelled.read([tmp_path], ("train", "validation", "test"), print)
    assert list(map(families, hold_out(read, 0, 0.2, 0))) == [{"a"}, {"b"}, set()]
    assert read.notes == ["left out for having no verdict: 1 of 5 rows, 1 of them in a test split"]


def test_one_family_is_split_with_a_warning_and_one_problem_not_at_all(data):
    read = data([{"family": "a"}] * 5 + [{"holds": None}])
    assert [len(part) for part in hold_out(read, 0, 0.2, 0)] == [4, 1, 0]
    assert "no verdict: 1 of 6" in read.notes[0] and "by problem: relatives of validation" in read.notes[1]
    with pytest.raises(InputError, match="too few problems"):
        hold_out(data([{}]), 0, 0.2, 0)
