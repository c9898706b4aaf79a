"""Simulation, against the states that BDDs list and against NuSMV."""

import io
import json
import random
import sys
from itertools import pairwise
from pathlib import Path
from threading import current_thread, main_thread

import pytest

import riata
from riata.runtime.deadline import Deadline
from riata.simulation.sat_solver import SatMoveSolver
from riata.simulation.simulator import MOST_LISTED, Simulator
from riata.simulation.smt_solver import SmtMoveSolver
from riata.system.transition_system import show, state_name
from scripts.peers import nusmv
from tests.smv.random_models import irregular_program, program

EXAMPLES = Path(__file__).parents[2] / "examples"
STEERED = """MODULE main IVAR up : boolean; VAR x : 0..3; DEFINE twice := 2 * x; rises := up & x < 3;
ASSIGN init(x) := 0; next(x) := rises ? x + 1 : x; TRANS x < 3"""
WIDE = """MODULE main IVAR i : unsigned word[64]; VAR w : unsigned word[64];
ASSIGN init(w) := 0ud64_0; next(w) := w + i;"""


def load(text):
    return riata.load({"format": "smv", "text": text})


def programs(seed, count):
    rng = random.Random(seed)
    return [(program if number % 2 else irregular_program)(rng) for number in range(count)]


def name_of(system, values):
    return state_name({v.name: x for v, x in zip(system.variables, values, strict=True) if not v.is_input})


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (path := tmp_path / "model.smv").write_text(text)
        return path

    return save


def test_the_successors_are_those_that_bdds_list():
    endings = set()
    for number, text in enumerate(programs(1, 16)):
        if not riata.info(model := load(text)).states:
            assert riata.simulate(model).ending == "no initial state"
            continue
        graph, simulator, rng = (
            model.to_kripke(riata.Options(), Deadline()),
            Simulator(model),
            random.Random(0),
        )
        numbers, expected = {graph.name(state): state for state in range(graph.states)}, graph.initial
        for _ in range(6):
            found = simulator.successors(None, Deadline())
            listed = {numbers[name_of(model.system, values)] for values in found.listed}
            assert found.more_states == (len(set(expected)) > MOST_LISTED), text
            assert listed <= set(expected) and len(listed) == min(len(set(expected)), MOST_LISTED), text
            endings.add(ending := simulator.obstacle(None, Deadline()))
            assert simulator.wander(1, None, rng, Deadline()) == bool(len(expected)) == (ending is None)
            if ending:
                break
            expected = graph.successors(numbers[name_of(model.system, simulator.steps[-1])])
        if number < 3:
            assert_same_moves_in_z3(model.system, simulator.steps[-1])
    assert endings == {None, "deadlock"}


def assert_same_moves_in_z3(system, state):
    solvers = SatMoveSolver(system, False), SmtMoveSolver(system, False)
    one, other = (s.some(s.leaving(state), range(len(state)), 30, Deadline()) for s in solvers)
    assert len(one) == len(other) and (len(one) == 30 or set(one) == set(other))


@pytest.mark.skipif(not nusmv.available(), reason=nusmv.MISSING)
def test_nusmv_reaches_every_simulated_move():
    def equations(values, form="{}"):
        texts = {name: f"0ud2_{value}" if name == "w" else show(value) for name, value in values.items()}
        return [f"{form.format(name)} = {text}" for name, text in texts.items()]

    for seed, text in enumerate(programs(2, 6)):
        steps = riata.simulate(load(text), steps=4, seed=seed).steps
        moves = [
            [*equations(before.values), *equations(step.inputs), *equations(step.values, "next({})")]
            for before, step in pairwise(steps)
        ]
        claims = "".join(f"INVARSPEC !({' & '.join(move)})\n" for move in moves)
        assert list(nusmv.check_text(text + claims, 60).verdicts) == [False] * len(moves), text


def test_a_seed_repeats_its_run_and_every_successor_is_drawn():
    model = load("MODULE main VAR x : 0..299; e : {p, q, r}; TRANS next(x) in {1, 7, 299} & next(e) != e")
    run = riata.simulate(model, steps=150)
    assert run.steps == riata.simulate(model, steps=150, seed=run.seed).steps
    steps = riata.simulate(model, steps=150, seed=1).steps
    assert steps != riata.simulate(model, steps=150, seed=2).steps
    assert len({tuple(step.values.values()) for step in steps[1:]}) == 9


def test_inputs_and_definitions_stand_with_the_step_that_they_cause():
    run = riata.simulate(load(STEERED), constraint="up")
    assert run.steps[0] == ({}, {"x": 0}, {"twice": 0})
    assert run.steps[3] == ({"up": True}, {"x": 3}, {"twice": 6, "rises": True})
    assert (len(run.steps), run.ending) == (4, "deadlock")


@pytest.mark.parametrize(
    ("asked", "xs", "ending"),
    [
        ({"constraint": "next(x) = x"}, [0, 0, 0, 0], None),
        ({"constraint": "x = 1"}, [0, 1, 1, 1], None),
        ({"constraint": "up & x < 2"}, [0, 1], "constraint"),
        ({"constraint": "up"}, [0, 1, 2, 3], "deadlock"),
        ({"start": "x = 1"}, [], "constraint"),
    ],
)
@pytest.mark.parametrize("kind", ["0..3", "integer"])
def test_constraints_steer_a_run(asked, xs, ending, kind):
    run = riata.simulate(load(STEERED.replace("0..3", kind)), steps=3, **asked)
    assert ([step.values["x"] for step in run.steps], run.ending) == (xs, ending)


def test_wide_inputs_are_steered_and_never_listed():
    simulator = Simulator(load(WIDE))
    simulator.wander(1, None, random.Random(0), Deadline())
    assert simulator.successors(None, Deadline()).more_states
    assert simulator.successors(f"w = 0ud64_{2**64 - 1}", Deadline()) == ([(2**64 - 1,) * 2], False, False)


@pytest.mark.parametrize("name", ["counter.aag", "stack.btor2", "gcd.smv"])
def test_the_examples_are_simulated(name):
    run = riata.simulate(EXAMPLES / name, steps=8, seed=1)
    assert (len(json.loads(json.dumps(run.to_dict()))["steps"]), run.ending) == (9, None)
    assert any(step.values != run.steps[0].values for step in run.steps)


@pytest.mark.provokes_fault
def test_a_wrong_step_is_not_shown(monkeypatch):
    monkeypatch.setattr(SatMoveSolver, "leaving", lambda *_: [])
    with pytest.raises(riata.InternalError, match="not a path"):
        riata.simulate(load("MODULE main VAR x : 0..7; ASSIGN next(x) := (x + 1) mod 8;"), seed=1)


def test_the_command_prints_and_saves_a_run(cli, saved, tmp_path):
    status, out, _ = cli("simulate", saved(STEERED), "-c", "up", "--trace", tmp_path / "run.csv")
    assert status == 1 and "step 1\n  inputs   up = TRUE\n  state    x = 1\n  defines  twice = 2" in out
    assert "deadlock: the state of step 3 has no successor" in out
    rows = (tmp_path / "run.csv").read_text().split()
    assert (rows[0], rows[1], rows[-1]) == ("step,up,x,twice,rises,loop", "0,1,0,0,1,0", "3,,3,6,,0")
    status, out, _ = cli(
        "simulate", saved("MODULE top VAR b : boolean; INIT FALSE"), "--main", "top", "--json"
    )
    assert (status, json.loads(out)["ending"]) == (1, "no initial state")


def test_a_dialogue_survives_its_mistakes(cli, saved, monkeypatch):
    typed = ["1", "9", "2", "c upp", "r x", "2", "u", "c !up", "r 2", "c x = 0", "r"]
    monkeypatch.setattr(sys, "stdin", io.StringIO("\n".join(typed)))
    status, out, err = cli("simulate", saved(STEERED), "-i", "--json")
    assert (status, [step["values"]["x"] for step in json.loads(out)["steps"]]) == (0, [0, 1, 1, 1])
    assert "   1  up = FALSE -> no change\n   2  up = TRUE -> x = 1\n" in err
    assert err.count("error: ") == 3 and "nothing meets the constraint" in err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-c", "x + 1"], "a constraint takes a boolean"),
        (["-c", "F up", "--steps", 0], "constraint"),
        (["--start", "up"], "no inputs or next"),
        (["--trace", "run.aiw"], ".vcd .csv"),
        (["--steps", -1], "steps must be"),
        (["-f", "G up", "-i"], "without -f"),
    ],
)
def test_bad_input_is_refused(cli, saved, arguments, message):
    status, out, err = cli("simulate", saved(STEERED), *arguments)
    assert (status, out) == (2, "") and message in err


def test_a_random_run_keeps_to_a_circuits_constraint_on_its_state():
    copied_input = riata.load({"format": "aiger", "text": "aag 2 1 1 0 0 0 1\n2\n4 2 4\n5\n"})
    run = riata.simulate(copied_input, steps=30, seed=1)
    assert (len(run.steps), run.ending) == (31, None)


@pytest.mark.parametrize(
    "memory", ["", "20 sort bitvec 30\n21 sort array 20 20\n22 state 21\n23 next 21 22 22\n"]
)
def test_a_random_run_looks_ahead_to_a_constraint_that_reads_an_input(memory):
    text = "1 sort bitvec 1\n2 input 1 i\n3 state 1 free\n4 and 1 2 3\n5 constraint 4\n6 bad -3\n" + memory
    run = riata.simulate({"format": "btor2", "text": text}, steps=12, seed=1)
    assert (len(run.steps), run.ending) == (13, None)


def test_a_definition_that_loses_its_value_does_not_look_unchanged(cli, saved):
    text = "MODULE main VAR n : 0..1; DEFINE q := 6 / n; ASSIGN init(n) := 1; next(n) := 0;"
    assert "n = 0\n  defines  q = undefined\n" in cli("simulate", saved(text), "--steps", 1)[1]


def test_a_process_is_refused_with_what_to_do(cli):
    status, _, err = cli("simulate", EXAMPLES / "mutex.lts")
    assert status == 2 and "riata serve" in err and "Markov" not in err


def test_a_dialogue_keeps_just_the_steps_that_it_showed(cli, saved, monkeypatch):
    def typed():
        yield from ("1", "r 5", "2")
        raise KeyboardInterrupt

    def cut_short(simulator, *_):
        simulator.steps += simulator.steps
        raise riata.LimitReached("no time")

    monkeypatch.setattr(Simulator, "wander", cut_short)
    for stdin, xs in ((typed(), [0, 1]), (None, [])):
        monkeypatch.setattr(sys, "stdin", stdin)
        status, out, _ = cli("simulate", saved(STEERED), "-i", "--json")
        assert (status, [step["values"]["x"] for step in json.loads(out)["steps"]]) == (0, xs)


def test_the_solver_never_runs_where_it_would_take_ctrl_c(monkeypatch):
    threads, solve = set(), SatMoveSolver.solve
    monkeypatch.setattr(SatMoveSolver, "solve", lambda *given: threads.add(current_thread()) or solve(*given))
    riata.simulate(load(STEERED), steps=1)
    assert threads and main_thread() not in threads
