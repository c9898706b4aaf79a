"""`riata label`: sources, resuming, splits, the generated families, mutants and the search for hard ones."""

import json
from collections import Counter
from random import Random

import pytest

import riata
from riata.circuits.builder import Builder
from riata.errors import InputError
from riata.frontends import formats
from riata.frontends.aiger.writer import serialise
from riata.learners import datasets, timing
from riata.learners.hard_data import circuit_faults, labelling
from riata.learners.hard_data.labelled_rows import LabelledRows
from riata.learners.hard_data.mutants import mutant
from riata.learners.hard_data.programs.catalogue import DESIGNS
from riata.learners.hard_data.programs.writing import Variant
from riata.learners.laboratory.labelled import read
from riata.learners.tasks import problem_of, read_tasks
from riata.options import Options
from riata.portfolio import checking
from riata.runtime import pool
from riata.runtime.deadline import Deadline

TOGGLE = "MODULE main VAR p : boolean; ASSIGN init(p) := FALSE; next(p) := !p; LTLSPEC G F p LTLSPEC G p\n"


def run(sources, folder, **recipe):
    labelling.label(sources, folder, labelling.Recipe(**recipe), lambda _: None)
    return {task.id: task for task in read_tasks(folder / "labelled.jsonl")}


def verdict(model, prop):
    result = checking.check(model, prop, Options(jobs=1), Deadline())
    assert result.exact
    return result.holds


def write_rows(path, *rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


@pytest.fixture
def labelled(monkeypatch):
    """The problems that were labelled. No engine is timed, however busy the machine is."""
    asked = []

    def label(model, prop, timeout, wanted):
        asked.append(prop.text)
        return timing.Label(verdict(model, prop), {"exact": timing.Timed(0.01, "decided")})

    monkeypatch.setattr(timing, "label", label)
    return asked


@pytest.fixture
def files(tmp_path):
    (tmp_path / "own/clocks").mkdir(parents=True)
    (tmp_path / "own/clocks/toggle.smv").write_text(TOGGLE)
    (tmp_path / "own/door.ltl").write_text("G open\nF !open\n")
    (tmp_path / "own/README.txt").write_text("Not a problem.")
    return tmp_path / "own"


def test_a_folder_becomes_a_data_set_split_by_family(files, tmp_path, labelled, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tasks = run([files.relative_to(tmp_path)], tmp_path / "out", seed=3)
    monkeypatch.chdir(files)
    assert {name: (task.family, task.holds) for name, task in tasks.items()} == {
        "clocks/toggle.smv#1": ("clocks", True),
        "clocks/toggle.smv#2": ("clocks", False),
        "door.ltl": ("door", True),
    }
    assert tasks["door.ltl"].row["satisfiable"] is False
    for task in tasks.values():
        split = datasets.split_path(tmp_path / "out", datasets.split_of(task.family, 3, 0.2, 0.25))
        assert [each.prop.text for each in read_tasks(split) if each.id == task.id] == [task.prop.text]
    assert datasets.read_manifest(tmp_path / "out")["counts"]["clocks"]["holds"] == 1


def test_only_a_torn_row_is_labelled_again(files, tmp_path, labelled):
    before, path = run([files], tmp_path / "out"), tmp_path / "out/labelled.jsonl"
    path.write_bytes(path.read_bytes()[:-20])
    after = run([files], tmp_path / "out")
    merged = run([tmp_path / "out"], tmp_path / "merged")
    assert len(labelled) == 4
    assert all(
        [t.row for t in tasks.values()] == [t.row for t in before.values()] for tasks in (after, merged)
    )


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"id": "wrong", "formula": "G p", "holds": True}, "'wrong' has \"holds\": true, but the exact"),
        ({"id": "first", "formula": "G p"}, "'first' already stands for another problem"),
        ({"formula": "G p", "holds": "yes"}, "must be true or false"),
        ({"formula": "G q"}, "q is undefined"),
        ({"runs": {"exact": {"seconds": float("nan"), "end": "decided"}}}, "finite number"),
        ({"model": "missing.smv"}, "no such file"),
    ],
)
def test_a_bad_row_is_named(files, tmp_path, labelled, row, message):
    model = {"model": "clocks/toggle.smv"}
    source = write_rows(files / "rows.jsonl", model | {"id": "first", "formula": "F p"}, model | row)
    with pytest.raises(InputError, match=message) as raised:
        run([source], tmp_path / "out")
    assert (raised.value.source, raised.value.line) == (str(source), 2)


def test_an_edited_model_is_refused_until_it_is_labelled_again(files, tmp_path, labelled):
    run([files / "clocks"], tmp_path / "out")
    (files / "clocks/toggle.smv").write_text(TOGGLE.replace("!p;", "p;"))
    with pytest.raises(InputError, match="has changed since it was labelled"):
        read([tmp_path / "out"], datasets.SPLITS, print)
    run([files / "clocks"], tmp_path / "out")
    run([tmp_path / "out"], tmp_path / "merged")
    for folder in (tmp_path / "out", tmp_path / "merged"):
        paths = (datasets.split_path(folder, split) for split in datasets.SPLITS)
        assert [task.holds for path in paths for task in read_tasks(path)] == [False, False]
    assert len(labelled) == 4


def test_two_models_of_one_name_are_not_taken_for_one(files, tmp_path, labelled):
    (files / "toggle.smv").write_text(TOGGLE.replace("!p;", "p;"))
    with pytest.raises(InputError, match="already stands for another problem"):
        run([files / "clocks/toggle.smv", files / "toggle.smv"], tmp_path / "out")


def test_a_users_file_called_labelled_is_left_whole(files):
    text = json.dumps({"question": "sat", "formula": "p", "satisfiable": True})
    (files / "labelled.jsonl").write_text(text)
    with pytest.raises(InputError, match="did not make"):
        run([files / "door.ltl"], files)
    assert (files / "labelled.jsonl").read_text() == text


def test_another_data_set_is_not_overwritten(files):
    (files / "train.jsonl").write_text("mine")
    with pytest.raises(InputError, match="did not make"):
        run([files / "door.ltl"], files)
    assert (files / "train.jsonl").read_text() == "mine"


@pytest.mark.parametrize("family", DESIGNS)
def test_a_family_has_both_verdicts(family, tmp_path):
    rows, design = LabelledRows(tmp_path, print), DESIGNS[family]
    for holds in (True, False):
        row = rows.stored(design.program(Variant(design.smallest, 3, holds, Random(holds))))
        assert verdict(*problem_of(row, tmp_path)) is holds


def test_sizes_climb_to_hard_problems_and_a_later_run_goes_on(tmp_path, monkeypatch):
    def label(model, prop, timeout, wanted):
        holds, size = prop.length % 2 == 1, len(prop.formula.atoms)
        seconds = 2.0 ** (size - 20)
        return timing.Label(holds if seconds < timeout else None, {"exact": timing.Timed(seconds, "decided")})

    def write(variant):
        atoms = " & ".join(f"a{variant.rng.randrange(10**9)}" for _ in range(variant.size))
        return atoms if variant.holds else f"X ({atoms})"

    monkeypatch.setattr(timing, "label", label)
    monkeypatch.setitem(DESIGNS, "alaska", DESIGNS["alaska"]._replace(write=write, size=8))
    first = run([], tmp_path, generated=2, families=["alaska"])
    later = run([], tmp_path, generated=6, families=["alaska"])
    assert list(later)[: len(first)] == list(first)
    assert Counter(task.holds for task in later.values() if task.is_hard and task.holds is not None) == {
        True: 3,
        False: 3,
    }


def test_an_armed_fault_shows_no_sooner_than_its_delay():
    builder = Builder()
    event, left, right = builder.input(), builder.latch(), builder.latch()
    builder.next |= {left: event, right: event}
    aig = builder.finish(bad=[builder.same(left, right) ^ 1])
    armed = circuit_faults._armed(aig, left >> 1, [], event, 5)
    model = formats.from_value({"format": "aiger", "text": serialise(armed, binary=False).decode()})
    result = checking.check(model, model.properties(Options())[0], Options(engine="bmc"), Deadline())
    assert len(result.counterexample.steps) == 6


@pytest.mark.parametrize("family", ["token ring", "pinwheel"])
def test_mutants_mostly_have_the_verdict_that_they_aim_at(family, tmp_path):
    rows, is_circuit = LabelledRows(tmp_path, print), family == "token ring"
    parent = problem_of(rows.stored(DESIGNS[family].program(Variant(3, 3, is_circuit, Random(0)))), tmp_path)
    holding = Counter()
    for aim in (True, False):
        for seed in range(8):
            row = rows.stored(mutant(*parent, aim, 2, Random(seed), Deadline()))
            holding[aim] += verdict(*problem_of(row, tmp_path))
    assert holding[True] >= 4 >= holding[False]
    assert holding[True] > holding[False]


def test_mutants_keep_the_family_of_a_hard_parent_and_stay_even(tmp_path, monkeypatch):
    def label(model, prop, timeout, wanted):
        return timing.Label(verdict(model, prop), {"exact": timing.Timed(1.0, "decided")})

    monkeypatch.setattr(timing, "label", label)
    model = {"format": "smv", "text": DESIGNS["token ring"].write(Variant(3, 0, True, Random(0)))}
    rows = [
        {"id": name, "family": name, "model": model, "property": 1, "holds": True}
        | {"runs": {"exact": {"seconds": seconds, "end": "decided"}}}
        for name, seconds in (("hard", 1.0), ("easy", 0.1))
    ]
    run([write_rows(tmp_path / "rows.jsonl", *rows)], tmp_path / "out", mutants=2)
    kept = [task for split in datasets.SPLITS for task in read_tasks(tmp_path / f"out/{split}.jsonl")]
    mutants = [(task.family, task.row["parent"], task.holds) for task in kept if task.origin == "mutant"]
    assert set(mutants) == {("hard", "hard", False), ("hard", "hard", True)}
    assert sum(holds for *_, holds in mutants) == 1


def test_no_engine_is_timed_on_a_worker_that_remembers_the_model(monkeypatch):
    model = riata.load({"format": "smv", "text": "MODULE main VAR p : boolean; CTLSPEC AG EF p"})
    alone, remembered = timing._alone, []

    def watched(*arguments):
        remembered.extend(lease.kind for lease in pool._leases if lease.owner() is model.system)
        return alone(*arguments)

    monkeypatch.setattr(pool, "_leases", [lease for lease in pool._leases if lease.kind != "bdd"])
    monkeypatch.setattr(timing, "EASY_SECONDS", -1)
    monkeypatch.setattr(timing, "_alone", watched)
    holds, runs = timing.label(model, model.properties(riata.Options())[0], 60)
    assert (holds, set(runs), remembered) == (True, {"exact", "bdd", "bdd backwards"}, [])
