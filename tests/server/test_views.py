"""What the workers make for the page, without a server between."""

import json

import pytest

from riata.errors import InputError
from riata.server.example_menu import examples
from riata.server.queries import Draft, Selection, Simulation, read
from riata.server.settings import Settings
from riata.server.tasks.explaining import explain
from riata.server.tasks.outline import outline
from riata.server.tasks.simulation import simulate

COUNTER = (
    "MODULE main VAR x : 0..9999; k : boolean; ASSIGN init(x) := 0; next(x) := (x + 1) mod {}; k := TRUE;"
)


def ask(task, kind, model, **members):
    query = read(json.dumps({"model": model} | members).encode(), kind)
    return task(query, query.options(Settings()), Settings())


def text(format, source):
    return {"format": format, "text": source}


def run_of(answer):
    lines = {node["id"]: node["lines"] for node in answer["picture"]["nodes"]}
    return [lines[state][0] for state in answer["picture"]["run"]]


@pytest.mark.parametrize("name", examples())
def test_every_example_can_be_read_and_has_something_to_check(name):
    example = examples()[name]
    found = ask(
        outline, Draft, example["model"], formulas=example["formulas"], logic=example.get("logic", "ltl")
    )
    assert found["model"]["properties"] or found["formulas"]
    for reading in found["formulas"]:
        assert reading["route"] == ("approximate" if name == "digits-500" else "exact")
        assert not name.startswith("digits") or name == f"digits-{reading['length']}"


def test_an_fsp_trace_is_followed_through_a_choice_between_equal_actions():
    deadlock = ask(explain, Selection, text("fsp", "P = (a -> b -> P | a -> STOP)."))
    (stuck,) = deadlock["picture"]["run"][1:]
    assert stuck not in [edge["source"] for edge in deadlock["picture"]["edges"]]
    model = text("fsp", "P = (a -> b -> P | a -> Q), Q = (b -> R), R = (c -> Q).")
    picture = ask(explain, Selection, model, formula="[]<>a")["picture"]
    assert len(set(picture["run"][picture["loop"] :]) - {0}) == 2


def test_error_is_a_state_of_the_picture():
    assert run_of(ask(explain, Selection, text("fsp", "P = (a -> P | b -> ERROR)."), index=1)) == [
        "0",
        "ERROR",
    ]


def test_an_smv_timeline_names_atoms_as_they_were_written():
    answer = ask(explain, Selection, text("smv", COUNTER.format(3)), formula="G (x = 1 -> X x = 0)")
    assert (run_of(answer)[:3], answer["picture"]["states"]) == (["x = 0", "x = 1", "x = 2"], 3)
    assert answer["timeline"]["causes"][-1]["text"] == "`x = 0` is false at step 2, where `x` = 2"


@pytest.mark.parametrize("engine", ["bdd", "bmc"])
def test_an_smv_timeline_has_past_and_bounded_operators(engine):
    formula = "G (x = 2 -> O [2,3] x = 1)"
    answer = ask(explain, Selection, text("smv", COUNTER.format(3)), formula=formula, engine=engine)
    assert [cause["text"] for cause in answer["timeline"]["causes"][-2:]] == [
        "`O[2,3] (x = 1)` is false at step 2, where `x = 2` is true",
        "`x = 1` is false at step 0, where `x` = 0",
    ]


def test_a_run_has_as_many_turns_as_its_timeline():
    model = {"states": {"s": ["p"]}, "initial": ["s"], "transitions": [["s", "s"]]}
    answer = ask(explain, Selection, model, formula="G !Y[2] p")
    assert (answer["trace"]["loop"], run_of(answer)) == (2, ["s"] * 3)
    assert answer["timeline"]["rows"][2]["truth"] == "FFT"
    assert ask(explain, Selection, model, formula="!p", logic="invar")["timeline"]["rows"][0]["truth"] == "F"


@pytest.mark.parametrize(("formula", "run"), [("x < 2", ["x = 0", "x = 1", "x = 2"]), ("x > 0", ["x = 0"])])
def test_a_large_smv_model_shows_its_run_alone(formula, run):
    answer = ask(explain, Selection, text("smv", f"{COUNTER.format(1500)} INVARSPEC {formula}"))
    assert ([node["lines"][1] for node in answer["picture"]["nodes"]], answer["picture"]["states"]) == (
        run,
        None,
    )


@pytest.mark.parametrize(
    ("model", "formula"),
    [
        (text("smv", COUNTER.format(3)), "G (x = 7 -> F x = 8)"),
        (text("fsp", "P = (a -> P) + {b}."), "[](b -> X a)"),
    ],
)
def test_vacuous_truth_in_other_kinds_of_model(model, formula):
    result = ask(explain, Selection, model, formula=formula, explain=True)["result"]
    assert result["verdict"] == "holds"
    assert "vacuous" in result["warnings"][-1]


@pytest.mark.parametrize(
    "model",
    [
        text("smv", "MODULE main IVAR i : real; VAR r : real; ASSIGN init(r) := 0; next(r) := r + i / 3;"),
        text("smv", "MODULE main IVAR i : word[64]; VAR w : word[64]; ASSIGN next(w) := w + i;"),
        text("aiger", "aag 2 1 1 1 0\n2\n4 2\n4\n"),
        text(
            "btor2",
            "1 sort bitvec 2\n2 sort array 1 1\n3 state 2 m\n4 input 1 i\n5 write 2 3 4 4\n6 next 2 3 5\n",
        ),
    ],
)
def test_a_simulated_run_goes_to_the_page_and_back(model):
    first = json.loads(json.dumps(ask(simulate, Simulation, model, random=3)))
    run = [*first["run"], first["next"]["listed"][-1]["step"]]
    second = ask(simulate, Simulation, model, run=run)
    assert (second["run"], second["names"][:4], len(second["trace"]["steps"])) == (run, first["names"], 5)
    for wrong in ["[", "[1]", "[null,null]", json.dumps([{}] * len(json.loads(run[0])))]:
        with pytest.raises(InputError, match="start again"):
            ask(simulate, Simulation, model, run=[*run, wrong])
