import pytest

import riata
from riata.explanation.stepping import process_graph, walk
from riata.runtime.deadline import Deadline
from tests.fsp.helpers import load

TEXT = "P = (a->b->END | a->STOP | c->ERROR). fluent F = <b, a> initially 1"


def test_a_small_process_is_drawn_and_a_large_one_is_not():
    graph = process_graph(load(TEXT), riata.Options(), Deadline())
    assert sorted(graph.transitions) == [(0, "a", 1), (0, "a", 2), (0, "c", -1), graph.transitions[-1]]
    assert (graph.states, graph.ends, graph.transitions[-1][1:]) == (4, [3], ("b", 3))
    assert process_graph(load("P = (a->b->P). ||S = x[1..60]:P."), riata.Options(), Deadline()) is None


def test_every_walk():
    model, pending, found = load(TEXT), [[]], set()
    for choices in pending:
        position = walk(model, choices, riata.Options(), Deadline())
        found.add(("".join(step.action for step in position.steps), position.status, *position.fluents))
        pending += [[*choices, choice] for choice in range(len(position.enabled))]
    ends = {("a", "deadlock"), ("c", "error", "F"), ("ab", "end", "F")}
    assert found == {("", "running", "F"), ("a", "running"), *ends}


def test_a_huge_model_can_be_walked():
    model = load("P = (a->b->P). ||S = x[1..60]:P.")
    position = walk(model, [0, 0], riata.Options(), Deadline())
    assert ([step.action for step in position.steps], position.state) == (["x.1.a", "x.1.b"], None)
    with pytest.raises(riata.InputError, match="60 actions"):
        walk(model, [60], riata.Options(), Deadline())
