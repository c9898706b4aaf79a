"""Every drawn run is the reported one. The oracles are the tables that the random models come from."""

import random
from itertools import pairwise

import pytest

from riata.server.queries import Problem, Selection
from riata.server.tasks import pictures
from riata.server.tasks.explaining import draw, explain
from tests.server.test_views import ask, text

ENDINGS = ("STOP", "END", "ERROR")


def drawn(answer):
    """The lines of each state of the run, its moves with the one that closes the loop, and their edges."""
    picture = answer["picture"]
    run, loop, nodes = picture["run"], picture["loop"], {node["id"]: node for node in picture["nodes"]}
    path = [*run, *([] if loop is None else [run[loop]])]
    moves = list(pairwise(path))
    edges = [edge for edge in picture["edges"] if edge["taken"]]
    assert {(e["source"], e["target"]) for e in edges} == set(moves)
    assert {(e["source"], e["target"]) for e in edges if e["looping"]} == set(
        () if loop is None else moves[loop:]
    )
    return [nodes[state]["lines"] for state in run], moves, edges


@pytest.fixture(params=["whole", "alone"])
def alone(request, monkeypatch):
    if request.param == "alone":
        monkeypatch.setattr(pictures, "MAX_STATES", 0)
        monkeypatch.setattr(pictures, "MAX_EXPLORED_STATES", 0)
    return request.param == "alone"


def random_successors(rng, states, least=0):
    return [rng.sample(range(states), rng.randint(least if state else 1, 2)) for state in range(states)]


def test_kripke_structures(alone):
    rng, seen = random.Random(1), 0
    for _ in range(25):
        successors = random_successors(rng, 6)
        model = {
            "states": {f"s{n}": rng.sample("pq", rng.randrange(2)) for n in range(6)},
            "initial": ["s0"],
            "transitions": [[f"s{n}", f"s{m}"] for n, row in enumerate(successors) for m in row],
        }
        formula, logic = rng.choice([("G F p", "ltl"), ("G !Y Y q", "ltl"), ("!p", "invar"), ("AF q", "ctl")])
        if "trace" not in (answer := ask(explain, Selection, model, formula=formula, logic=logic)):
            continue
        trace, names = answer["trace"], [lines[0] for lines in drawn(answer)[0]]
        assert (names, answer["picture"]["loop"]) == (
            [step["state"] for step in trace["steps"]],
            trace["loop"],
        )
        path = [
            int(name[1:]) for name in [*names, *([] if trace["loop"] is None else [names[trace["loop"]]])]
        ]
        assert path[0] == 0 and all(b in (successors[a] or [a]) for a, b in pairwise(path))
        seen += 1
    assert seen > 10


def test_smv_models(alone):
    rng, seen = random.Random(2), 0
    for _ in range(8):
        successors, bad = random_successors(rng, 5), rng.randrange(1, 5)
        moves = " | ".join(f"x = {n} & next(x) = {m}" for n, row in enumerate(successors) for m in row)
        model = text("smv", f"MODULE main IVAR i : boolean; VAR x : 0..4; INIT x = 0 TRANS {moves}")
        for formula, logic in ((f"x != {bad}", "invar"), (f"G F x = {bad}", "ltl")):
            if "trace" not in (
                answer := ask(explain, Selection, model, formula=formula, logic=logic, engine="bmc")
            ):
                continue
            trace, lines = answer["trace"], [each[alone:] for each in drawn(answer)[0]]
            path = [step["values"]["x"] for step in trace["steps"]]
            assert lines == [[f"x = {x}", *["(deadlock)"] * (not (alone or successors[x]))] for x in path]
            assert answer["picture"]["loop"] == trace["loop"]
            assert path[-1] == bad if logic == "invar" else bad not in path[trace["loop"] :]
            path += [] if trace["loop"] is None else [path[trace["loop"]]]
            assert all(b in successors[a] for a, b in pairwise(path))
            seen += 1
    assert seen > 6


def random_process(rng):
    """Each local process offers an action of its own, by which a picture's state can be recognised."""
    targets = ["P0", "P1", "P2", "P3"] * 2 + list(ENDINGS)
    table = {f"P{n}": [(rng.choice("abh"), rng.choice(targets)) for _ in range(3)] for n in range(4)}
    for name, row in table.items():
        row.append((name.lower(), name))
    bodies = (f"{name} = ({' | '.join(f'{a} -> {t}' for a, t in row)})" for name, row in table.items())
    return table, f"S = P0, {', '.join(bodies)} + {{a, b, h}}. ||T = (S)\\{{h}}. progress A = {{a}}"


def future(table, state):
    found = [state]
    for each in found:
        found += {target for _, target in table.get(each, ())} - set(found)
    return found


def test_fsp_processes():
    rng, seen = random.Random(3), set()
    for _ in range(12):
        table, written = random_process(rng)
        for asked in (
            {"index": 0},
            {"index": 1},
            {"index": 2},
            {"formula": "[](a -> <>b)"},
            {"formula": "[]!b"},
        ):
            if "trace" not in (answer := ask(explain, Selection, text("fsp", written), **asked)):
                continue
            (_, moves, edges), picture, trace = drawn(answer), answer["picture"], answer["trace"]
            names = {node["id"]: node["lines"][0] for node in picture["nodes"]}
            for edge in picture["edges"]:
                names.update(
                    (edge["source"], own.upper()) for own in edge["label"].split(", ") if own[0] == "p"
                )
            actions = [step["action"] for step in trace["steps"]]
            actions += [] if trace["loop"] is None else [actions[trace["loop"]]]
            steps = [
                (source, action, target) for (source, target), action in zip(moves, actions, strict=True)
            ]
            assert {(e["source"], e["label"], e["target"]) for e in edges} == set(steps)
            for source, action, target in steps:
                assert (action, names[target]) in table.get(names[source], [("tau", names[source])])
            last, logic = names[picture["run"][-1]], answer["result"]["logic"]
            assert names[picture["run"][0]] == "P0"
            assert last == {"deadlock": "STOP", "safety": "ERROR"}.get(logic, last)
            if logic == "progress":
                assert all(action != "a" for each in future(table, last) for action, _ in table.get(each, ()))
            seen.add(logic)
    assert len(seen) == 4


@pytest.mark.parametrize("choice", ["send -> END | send -> STOP", "send -> STOP | send -> END"])
def test_a_deadlock_is_not_drawn_as_an_end(choice, alone):
    lines, _, (edge,) = drawn(ask(explain, Selection, text("fsp", f"P = ({choice}).")))
    assert (lines[-1], edge["label"]) == (["STOP"], "send")


def test_a_long_run_of_a_large_process_is_drawn_to_its_end():
    model = text("fsp", "P = C[0], C[i:0..1100] = (when (i < 1100) up -> C[i + 1]).")
    lines, moves, _ = drawn(ask(explain, Selection, model))
    assert (lines[0], lines[-1], len(moves)) == (["start"], ["STOP"], 1100)


def test_a_wide_state_shows_the_variables_of_the_property_and_their_values():
    name = "the_variable_with_a_very_long_name_indeed"
    noise = "".join(
        f"VAR n{k} : 0..7; ASSIGN init(n{k}) := 0; next(n{k}) := ({name} + {k}) mod 8; " for k in range(9)
    )
    source = f"MODULE main {noise} VAR {name} : 0..3; "
    source += f"ASSIGN init({name}) := 0; next({name}) := min({name} + 1, 3);"
    lines = drawn(ask(explain, Selection, text("smv", source), formula=f"{name} < 2", logic="invar"))[0]
    assert [each[0] for each in lines] == [f"the_varia…y_long_name_indeed = {value}" for value in range(3)]
    assert all(len(each) == 6 and each[-1] == "…" for each in lines)


@pytest.mark.parametrize("latches", [2, 30])
def test_a_circuit_of_any_size_has_its_run_drawn(latches):
    """A shift register fills with ones. A latch's name may look like part of a state's."""
    rows = [f"{2 * k} {2 * k - 2 or 1}" for k in range(1, latches + 1)]
    lines = [f"aag {latches} 0 {latches} 0 0 1", *rows, str(2 * latches), f"l{latches - 1} a = TRUE, b", ""]
    shown = drawn(ask(explain, Selection, text("aiger", "\n".join(lines))))[0]
    assert [each[latches > 2] for each in shown] == ["a = TRUE, b = FALSE"] * latches + ["a = TRUE, b = TRUE"]


def test_a_design_with_an_array_has_its_run_drawn():
    design = (
        "1 sort bitvec 1\n2 sort array 1 1\n3 state 2 m\n4 zero 1\n5 one 1\n6 init 2 3 4\n"
        "7 write 2 3 5 5\n8 next 2 3 7\n9 read 1 3 5\n10 bad 9\n"
    )
    lines = drawn(ask(explain, Selection, text("btor2", design)))[0]
    assert lines == [["step 0", "m[1] = 0"], ["step 1", "m[1] = 1"]]


def test_a_missing_picture_names_no_limit_that_the_user_did_not_set(monkeypatch):
    monkeypatch.setattr(pictures, "_SECONDS", 0)
    for model in (text("smv", "MODULE main VAR late : 0..5;"), text("fsp", "P = (late -> P).")):
        assert ask(draw, Problem, model) == {"note": "the model's states take too long to find"}
