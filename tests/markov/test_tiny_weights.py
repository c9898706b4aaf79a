"""A transition of positive probability is kept or refused, and never dropped."""

import json
from decimal import Decimal
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from scipy import sparse

import riata
from riata import markov_chain, probability, violation_curve

TOO_SMALL = "state '?(a|0)'? is not 0, but too close"
NUMBERS = ["1e-400", "1E-0400", "-1e-400", "2e-324", "0." + "0" * 400 + "1", "0." + "0" * 230 + "1e-99"]
FRACTIONS = ["1/1e400", "1e-200/1e200", "1/" + "9" * 5000, "-1/1e400"]
DOCUMENT = (
    '{"states": {"a": [], "b": ["p"]}, "initial": ["a"],\n"transitions": [["a", "a", 1],\n["a", "b", %s]]}'
)
LABELS = {"p": [False, True]}
WIDER = np.finfo(np.longdouble).tiny < np.finfo(float).tiny


def tra(folder, weight):
    (folder / "m.lab").write_text('0="p"\n1: 0\n')
    (folder / "m.tra").write_text(f"2 2\n0 0 1\n0 1 {weight}\n")
    return folder / "m.tra"


def texts(folder, weight):
    """Each form of text that can hold the weight, with the column at which it stands in line 3."""
    written = [json.dumps(weight), *([] if "/" in weight else [weight])]
    yield from (
        ({"format": kind, "text": DOCUMENT % each}, 12) for kind in ("json", "yaml") for each in written
    )
    yield tra(folder, weight), 5


@pytest.mark.parametrize("weight", NUMBERS + FRACTIONS, ids=lambda weight: weight[:14])
def test_text_that_would_round_to_zero_is_refused(tmp_path, weight):
    for model, column in texts(tmp_path, weight):
        with pytest.raises(riata.InputError, match=TOO_SMALL) as caught:
            riata.load(model)
        assert (caught.value.line, caught.value.column) == (3, column)


@pytest.mark.parametrize(
    ("weight", "expected"),
    [
        ("0e-400", 0),
        ("-0.0", 0),
        ("0/1e400", 0),
        ("5e-324", 5e-324),
        ("1e400/1e409", 1e-9),
        ("3e-324/3e-315", 1e-9),
    ],
)
def test_text_that_a_double_can_hold_is_kept(tmp_path, weight, expected):
    for model, _ in texts(tmp_path, weight):
        assert riata.load(model).probabilities.tolist() == [1, expected]
        assert probability(model, "F p").probability == (expected > 0)


def test_a_batch_row_is_refused(cli, tmp_path):
    model = (DOCUMENT % "1e-400").replace("\n", " ")
    (tmp_path / "rows.jsonl").write_text(
        f'{{"formula": "F p", "model": {model}}}\n{{"property": 1, "model": {model}}}'
    )
    rows = map(json.loads, cli("batch", tmp_path / "rows.jsonl")[1].splitlines())
    assert ["too close" in row["error"] for row in rows] == [True, True]


def from_python(weight):
    graph = nx.DiGraph([("a", "a", {"probability": 1}), ("a", "b", {"probability": weight})])
    return [
        lambda: markov_chain({"a": {"a": 1, "b": weight}}),
        lambda: riata.Kripke([0, 2, 2], [0, 1], [0], LABELS, probabilities=[1, weight]),
        lambda: riata.Kripke.from_edges(2, [(0, 0), (0, 1)], [0], LABELS, probabilities=[1, weight]),
        lambda: riata.Kripke.from_matrix([[1, weight], [0, 0]], [0], LABELS, stochastic=True),
        lambda: riata.Kripke.from_networkx(graph, ["a"]),
    ]


@pytest.mark.parametrize("kind", [Fraction, Decimal, *[np.longdouble] * bool(WIDER)])
def test_numbers_from_python(kind):
    for build in from_python(kind("1e-300")):
        assert build().probabilities.tolist() == [1, 1e-300]
    for build in from_python(kind("1e-4500")):
        with pytest.raises(riata.InputError, match=TOO_SMALL):
            build()


def test_a_fraction_of_huge_integers():
    for build in from_python(Fraction(10**5000 + 1, 10**5009)):
        assert build().probabilities.tolist() == [1, 1e-9]


@pytest.mark.skipif(not WIDER, reason="longdouble is double here")
def test_arrays_of_longdouble(tmp_path):
    weights = np.array([1, np.longdouble("1e-400")])
    arrays = {"indptr": [0, 2, 2], "indices": [0, 1], "initial": [0], "atoms": ["p"], "labels": [[0], [1]]}
    np.savez(tmp_path / "m.npz", **arrays, probabilities=weights)
    with pytest.raises(riata.InputError, match=TOO_SMALL):
        riata.load(tmp_path / "m.npz")
    with pytest.raises(riata.InputError, match=TOO_SMALL):
        riata.Kripke.from_matrix(sparse.csr_array((weights, [0, 1], [0, 2, 2])), [0], LABELS, stochastic=True)


@pytest.mark.parametrize("weight", [5e-324, 1e-200])
def test_products_that_underflow_are_not_exact(weight):
    chain = markov_chain(
        {"a": {"b": weight, "ok": 1}, "b": {"c": weight, "ok": 1}, "c": {"bad": weight, "ok": 1}}
    )
    for formula, rounded in [("F bad", 0), ("G !bad", 1), ("X X X bad", 0), ("G<=5 !bad", 1)]:
        answer = probability(chain, formula)
        assert (answer.probability, answer.on_graph) == (rounded, False)
    curve = violation_curve(chain, "G !bad", 5)
    assert (curve.violation_probability, curve.on_graph) == (0, False)


@pytest.mark.parametrize("weight", [5e-324, 1e-200])
def test_the_least_weights_decide_how_a_cycle_is_left(weight):
    chain = markov_chain({"a": {"b": 1, "won": weight}, "b": {"a": 1, "lost": 3 * weight}})
    assert probability(chain, "F won", timeout=20).probability == pytest.approx(0.25, abs=1e-12)


@pytest.mark.filterwarnings("error")
def test_a_loop_that_is_left_with_the_least_weight():
    moves = {"a": {"c": 1, "b": 1e-200}, "b": {"a": 1}, "c": {"c": 1, "b": 5e-324, "a": 5e-324}}
    answer = probability(markov_chain(moves), "X (!c U a)", timeout=20)
    assert (answer.probability, answer.on_graph) == (pytest.approx(0, abs=1e-13), False)
