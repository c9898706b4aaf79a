"""A batch on a GPU: what the host refuses, how it fills the warps, and the kernels themselves."""

import numpy as np
import pytest

from riata.kernels.batch import programs
from riata.kernels.operators import LEFT, OPERATOR, RIGHT, Op
from tests.batch.emulated import batch_of, ring


def accepted(batch, lanes=32):
    _, found = programs.translate_problems(batch, 0, len(batch.model_of), lanes)
    return found[:, programs.PROBLEM].tolist()


def test_a_problem_is_refused_when_it_does_not_fit():
    model, atoms = ring(3, atoms=40), [f"a{number}" for number in range(40)]
    fitting_and_not = [
        (model, " & ".join(atoms[10:])),
        (model, " & ".join(atoms[9:])),
        (model, "X a0 U (" * 30 + "a0" + ")" * 30),
        (model, "X a0 U (" * 31 + "a0" + ")" * 31),
        (model, "X a0 W (" * 29 + "a0" + ")" * 29),
        (model, "X a0 W (" * 30 + "a0" + ")" * 30),
        (model, "X " * (programs.MOST_NODES - 1) + "a0"),
        (model, "X " * programs.MOST_NODES + "a0"),
        (ring(512), "a0"),
        (ring(513), "a0"),
        (model, "a0 U (" * 300 + "a1" + ")" * 300),
        (model, "a0 U"),
    ]
    assert accepted(batch_of(fitting_and_not)) == [0, 2, 4, 6, 8, 10]


@pytest.mark.parametrize(
    ("node", "column", "value"),
    [(4, LEFT, 0), (4, RIGHT, 1), (3, LEFT, 1), (4, OPERATOR, Op.NOT), (4, OPERATOR, Op.SINCE)],
)
def test_only_trees_of_future_operators_in_postfix_order_are_taken(node, column, value):
    batch = batch_of([(ring(3), "X a0 U X a1")])
    assert accepted(batch) == [0]
    batch.nodes[node, column] = value
    assert accepted(batch) == []


def test_a_team_lies_within_one_warp():
    rows = np.zeros((200, programs.PROBLEM + 1), np.int32)
    rows[:, programs.STATES] = np.random.default_rng(0).integers(1, 50, len(rows))
    owners = np.full(32 * len(rows), -1, np.int32)
    threads = programs.assign_lanes(rows, 32, owners)
    assert threads <= 2 * np.count_nonzero(owners >= 0)
    for number, states in enumerate(rows[:, programs.STATES]):
        team = np.flatnonzero(owners // 32 == number)
        assert (team - team[0]).tolist() == (owners[team] % 32).tolist() == list(range(min(states, 32)))
        assert team[0] // 32 == team[-1] // 32 and team[-1] < threads


def test_the_kernels_in_the_emulator(in_emulator):
    assert in_emulator("-m", "tests.batch.emulated") == "agreed\n"
