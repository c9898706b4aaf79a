import numpy as np

from riata.models.kripke import Kripke
from riata.server.tasks import kripke_view, pictures


def ring(states, chords=()):
    edges = [(state, (state + step) % states) for state in range(states) for step in (1, *chords)]
    return kripke_view.diagram(Kripke.from_edges(states, edges, [0], {"p": np.ones(states, bool)}))


def taken(picture):
    return {(edge["source"], edge["target"]) for edge in picture["edges"] if edge["taken"]}


def test_a_small_model_is_drawn_whole_with_its_lasso():
    picture = pictures.picture(ring(5, [4]), [0, 1, 2], 1)
    assert (len(picture["nodes"]), len(picture["edges"])) == (5, 10)
    assert taken(picture) == {(0, 1), (1, 2), (2, 1)}
    assert all(0 <= node["at"][axis] <= picture["size"][axis] for node in picture["nodes"] for axis in (0, 1))


def test_each_arrow_points_at_its_target():
    picture = pictures.picture(ring(6, [3, 5]))
    centres = np.array([node["at"] for node in picture["nodes"]])
    for edge in picture["edges"]:
        nearest = [np.linalg.norm(centres - end, axis=1).argmin() for end in (edge["curve"][0], edge["tip"])]
        assert nearest == [edge["source"], edge["target"]]


def test_a_large_model_shows_the_lasso_and_its_neighbours():
    picture = pictures.picture(ring(10_000, [5_000]), [0, 1, 5001], 1)
    assert {node["id"]: node["cut"] for node in picture["nodes"]} == {
        **dict.fromkeys([0, 1, 5001], False),
        **dict.fromkeys([2, 5000, 5002], True),
    }


def test_a_long_lasso_is_drawn_alone_and_whole():
    picture = pictures.picture(ring(1000, [501]), range(1000), 500)
    assert [node["lines"][0] for node in picture["nodes"]] == [*map(str, range(1000))]
    assert taken(picture) == {(state, state + 1) for state in range(999)} | {(999, 500)}


def test_a_dense_model_shows_only_the_edges_that_leave_its_lasso():
    picture = pictures.picture(ring(14, range(2, 15)), [0, 13, 12], 1)
    assert {edge["source"] for edge in picture["edges"]} == {0, 12, 13}
    assert len(pictures.picture(ring(14, range(2, 15)))["edges"]) == pictures.MAX_EDGES
    assert taken(picture) == {(0, 13), (13, 12), (12, 13)}


def test_names_stay_text():
    name = '"];<b>\\N&amp;'
    model = Kripke.from_edges(1, [(0, 0)], [0], {"<p>": [True]}, names=[name], probabilities=[1.0])
    picture = pictures.picture(kripke_view.diagram(model))
    assert (picture["nodes"][0]["lines"], picture["edges"][0]["label"]) == ([name, "{<p>}"], "1")
