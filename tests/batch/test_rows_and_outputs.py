"""Rows with several results or no model, kept columns, and the formats of the results."""

import csv
import json
import sys

import pytest

import riata
from riata.batch import pipeline
from riata.batch.file_to_file import check_file
from riata.batch.job import Job
from riata.options import Options
from tests.batch.test_batch import DIGITS, read_rows, write_rows

PROGRAM = """MODULE main VAR x : 0..2; ASSIGN init(x) := 0; next(x) := (x + 1) mod 3;
INVARSPEC NAME safe_low := x < 3 INVARSPEC NAME safe_high := x < 2 LTLSPEC G F x = 0
"""
ROWS = [
    {"id": "=1+1", "model": DIGITS, "formula": "G p", "note": "@SUM(A1)", "name": "first", "weight": -1.5},
    {"id": "all", "model": "m.smv", "note": 'two\nlines, "quoted"', "weight": 2},
    {"id": "bad", "model": DIGITS, "formula": "G (", "note": "-3"},
    {"id": "some", "model": "m.smv", "property": "safe_*"},
    {"id": "sat", "question": "sat", "requirements": ["on: G p", "off: F !p"], "note": [1, 2]},
    {"id": "last", "model": DIGITS, "formula": "F true"},
]
OUTCOMES = [("=1+1", "violated"), ("all", "holds"), ("all", "violated"), ("all", "holds"), ("bad", "error")]
OUTCOMES += [("some", "holds"), ("some", "violated"), ("sat", "unsatisfiable"), ("last", "holds")]
KEEP = "--keep", "note", "--keep", "name", "--keep", "weight", "--keep", "id"


@pytest.fixture
def source(tmp_path):
    (tmp_path / "m.smv").write_text(PROGRAM)
    return write_rows(tmp_path / "p.jsonl", ROWS)


def read_table(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_a_row_has_a_result_for_each_property_and_keeps_its_columns(cli, source):
    status, _, err = cli("batch", source, "-o", out := source.with_name("r.jsonl"), *KEEP)
    rows = read_rows(out)
    assert [(row["id"], row["verdict"]) for row in rows] == OUTCOMES
    assert [(row["part"], row["parts"], row["name"]) for row in rows[1:4]] == [
        (1, 3, "safe_low"),
        (2, 3, "safe_high"),
        (3, 3, None),
    ]
    assert [row["note"] for row in rows[:5]] == ["@SUM(A1)", *[ROWS[1]["note"]] * 3, "-3"]
    assert (rows[0]["name"], rows[0]["input_name"], rows[-1]["note"]) == (None, "first", None)
    assert rows[0]["counterexample"]["steps"] and rows[7]["conflict"] == ["on", "off"]
    assert status == 2 and "6 rows" in err and "9 results: 4 hold, 3 violated, 1 unsatisfiable, 1 bad" in err


def test_a_kept_value_may_spell_any_character(cli, tmp_path):
    source = write_rows(tmp_path / "p.jsonl", [{"model": DIGITS, "formula": "G p", "note": "a\0b"}])
    result = json.loads(cli("batch", source, "--keep", "note")[1])
    assert (result["verdict"], result["note"]) == ("violated", "a\0b")


def test_no_traces_and_explain(cli, source):
    write_rows(
        source, [*ROWS[:2], {"model": DIGITS, "formula": "F<=0 !p & p"}, {"question": "sat", "formula": "p"}]
    )
    rows = [json.loads(line) for line in cli("batch", source, "--no-traces")[1].splitlines()]
    assert [row["verdict"] for row in rows].count("violated") == 3 and rows[-1]["verdict"] == "satisfiable"
    assert not any(row.get("counterexample") or row.get("witness") for row in rows)
    write_rows(source, [{"model": "m.smv", "formula": "G (x < 3 | X x = 1)"}] * 8)
    warnings = [json.loads(line)["warnings"] for line in cli("batch", source, "--explain")[1].splitlines()]
    assert (
        warnings
        == [list(riata.check(source.with_name("m.smv"), "G (x < 3 | X x = 1)", explain=True).warnings)] * 8
    )
    assert warnings[0]


def test_text_stays_text_in_a_spreadsheet(cli, source):
    cli("batch", source, "-o", out := source.with_name("r.CSV"), *KEEP)
    rows = read_table(out)
    assert [(row["id"].lstrip("'"), row["verdict"]) for row in rows] == OUTCOMES
    assert (rows[0]["id"], rows[0]["note"], rows[0]["weight"]) == ("'=1+1", "'@SUM(A1)", "-1.5")
    assert (rows[1]["note"], rows[4]["note"], rows[7]["conflict"]) == (ROWS[1]["note"], "-3", "on\noff")
    assert json.loads(rows[2]["counterexample"])["steps"][-1]["values"] == {"x": 2}


@pytest.mark.parametrize("name", ["r.jsonl", "r.csv"])
def test_resuming_wherever_the_results_were_cut(cli, source, name):
    def timeless(path):
        return [row | {"seconds": 0} for row in (read_table if name == "r.csv" else read_rows)(path)]

    cli("batch", source, "-o", out := source.with_name(name), *KEEP)
    whole, expected = out.read_bytes(), timeless(out)
    ends = [place + 1 for place, byte in enumerate(whole) if byte == ord("\n")]
    for size in [3, *ends[:5], ends[2] + 9, *ends[-2:]]:
        out.write_bytes(whole[:size])
        assert "with 9 results" in cli("batch", source, "-o", out, *KEEP, "--resume")[2]
        assert timeless(out) == expected
    for flags in (KEEP[:2], (*KEEP, "--no-traces")):
        assert "cannot resume" in cli("batch", source, "-o", out, *flags, "--resume")[2]


def test_parquet_is_whole_or_as_it_was_and_resumes(cli, source, monkeypatch):
    parquet, run = pytest.importorskip("pyarrow.parquet"), pipeline.run

    def interrupted(*arguments):
        yield next(run(*arguments))
        raise KeyboardInterrupt

    (out := source.with_name("r.parquet")).write_bytes(b"PAR1 earlier")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(pipeline, "run", interrupted)
        check_file(source, out, Job(Options(), folder=source.parent, keep=KEEP[1::2]))
    assert out.read_bytes() == b"PAR1 earlier"
    assert "6 rows in all" in cli("batch", source, "-o", out, *KEEP, "--resume")[2]
    rows = parquet.read_table(out).to_pylist()
    assert [(row["id"], row["verdict"]) for row in rows] == OUTCOMES
    assert (rows[0]["weight"], rows[1]["weight"], rows[1]["exact"]) == (-1.5, 2.0, True)
    assert (rows[7]["note"], rows[7]["conflict"]) == ("[1,2]", ["on", "off"])
    assert not list(source.parent.glob(".*"))


def test_parquet_without_pyarrow_is_refused_at_once(cli, source, monkeypatch):
    monkeypatch.delitem(sys.modules, "riata.batch.parquet", raising=False)
    monkeypatch.delattr(riata.batch, "parquet", raising=False)
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    status, _, err = cli("batch", source, "-o", source.with_name("r.parquet"))
    assert status == 2 and "[parquet]" in err and len(list(source.parent.iterdir())) == 2


def test_results_never_take_the_place_of_a_model(cli, source):
    model, symbolic, hard = (source.with_name(name) for name in ("m.smv", "soft.jsonl", "hard.jsonl"))
    symbolic.symlink_to(model)
    hard.hardlink_to(model)
    for out in (model, symbolic, hard):
        status, _, err = cli("batch", source, "-o", out)
        assert (status, "overwrite a model" in err, model.read_text()) == (2, True, PROGRAM)
    write_rows(source, ROWS[:1])
    assert [cli("batch", source, "-o", source.with_name("r.json"))[0] for _ in range(2)] == [0, 0]


def test_questions_and_own_properties_in_csv(cli, source):
    table = source.with_name("p.csv")
    table.write_text(
        "ID;Question;Requirements;A;B;Owner\n"
        '1;sat;"one: G p\ntwo: F q";;;ann\n2;Implies;;G p;F p;bob\n3;equivalent;;G p;F p;\n4;implies;;p;;\n'
    )
    cli("batch", table, "-o", out := source.with_name("r.csv"), "--keep", "owner")
    assert [(row["question"], row["verdict"], row["satisfied"], row["owner"]) for row in read_table(out)] == [
        ("sat", "satisfiable", "", "ann"),
        ("implies", "yes", "", "bob"),
        ("equivalent", "no", "B", ""),
        ("", "error", "", ""),
    ]
    assert "--keep needs one column called 'ownr'" in cli("batch", table, "--keep", "ownr")[2]
    table.write_text("id,model\n7,m.smv\n")
    assert cli("batch", table)[1].count('"id":"7"') == 3
    table.write_text("model,ltl\nm.smv,G x = 0\n")
    assert "no header names" in cli("batch", table)[2]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"formula": "G p"}, "the row has no model"),
        ({"requirements": ["p"]}, "no model, and no `question`"),
        ({"question": "valid", "formula": "p"}, "not one of sat, implies, equivalent"),
        ({"question": "sat", "formula": "p", "requirements": ["q"]}, "either"),
        ({"question": "sat", "requirements": [1]}, "must be text"),
        ({"question": "sat", "requirements": ["p"], "model": DIGITS}, "takes no model"),
        ({"model": DIGITS, "Formulas": "G p"}, "did you mean `formula`"),
        ({"model": DIGITS, "LTLSPEC": "G p"}, "did you mean `formula`"),
        ({"model": DIGITS, "spec": "G p"}, "did you mean `formula`"),
        ({"model": DIGITS}, "no formula, and the model states no properties"),
    ],
)
def test_a_row_never_turns_into_another_question(row, message):
    (result,) = riata.check_many([row])
    assert message in result.error


def test_python_gets_one_item_for_each_problem(source):
    model = riata.load(source.with_name("m.smv"))
    problems = [(model, None), {"model": model, "property": 2}, {"model": model, "property": [1, 3]}, ROWS[4]]
    every, one, two, conflict, told = riata.check_many(
        [*problems, {"question": "implies", "a": "F p", "b": "p"}]
    )
    assert isinstance(every, riata.Results) and [each.holds for each in every] == [True, False, True]
    assert (every.verdict, one.name, len(two), two.holds) == ("violated", "safe_high", 2, True)
    assert conflict.conflict == ["on", "off"] and not told and "p" not in told.witness.steps[0].labels
    assert next(riata.check_many(problems[1:2], traces=False)).counterexample is None
