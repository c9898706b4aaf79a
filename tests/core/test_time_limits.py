"""Work that takes from ten seconds to hours, and must end with `unknown` at a limit of a fraction of one."""

import json
import threading

import numpy as np
import pytest

import riata
from riata import api
from riata.runtime.deadline import POLL_EVERY, Deadline, polling

LIMIT, LATE = 0.2, 4.0
"""The second allows for a busy machine. It leaves out compiling, as the limit does."""
DIGITS = "0000100100101110110122124303243"
BOUNDS = "G (p -> F<=100000 (q & G<=100000 (r | F<=100000 p U<=100000 G<=100000 q)))"
OPEN_CASE = (
    "MODULE main VAR a : {0}; b : {0}; x : boolean; ASSIGN next(x) := case {1} : TRUE; esac; INVARSPEC x"
)
SAT_PROOF = OPEN_CASE.format("word[48]", "(a + b) * a = a * a + b * a")
SMT_PROOF = OPEN_CASE.format("integer", "a * a * a + b * b * b * b * b != 1000003 * a * b + 7")
WRITES = "MODULE main VAR i : 0..20000; t0 : array 0..20000 of boolean; x : boolean; DEFINE "
WRITES += "".join(f"t{n + 1} := WRITE(t{n}, i, x);" for n in range(30))
SEQUENCE = "T = (a -> b -> c -> END). ||C = (p[1..14]:T). P = C; STOP. ||D = (P)."
UNFOLDING = "P = Q[0][0], Q[i:0..600][j:0..600] = (a -> Q[(i+1)%601][j] | b -> Q[i][(j+1)%601])."
FAR_DEADLOCK = """C = Q[0], Q[i:0..699] = (when (i < 699) a -> Q[i+1] | when (i == 699) t -> Q[0]).
D = R[0], R[i:0..699] = (when (i < 699) t -> R[i+1]). ||S = (C || D)."""


@pytest.fixture(autouse=True)
def ends_soon():
    stopwatch = Deadline()
    yield
    assert stopwatch.elapsed < LATE


@pytest.mark.parametrize("engine", ["exact", "explicit", "compositional", "bdd", "xgboost"])
def test_unrolling_bounds(engine):
    assert "time limit" in riata.check(DIGITS, BOUNDS, engine=engine, timeout=LIMIT).reason


def test_unrolling_bounds_for_a_system_and_for_a_batch():
    model = {
        "format": "smv",
        "text": "MODULE main VAR a : boolean; LTLSPEC F[0,99999] G[0,99999] F[0,99999] a",
    }
    assert "time limit" in riata.check_all(model, timeout=LIMIT)[0].reason
    assert "time limit" in next(riata.check_many([(DIGITS, BOUNDS)], engine="xgboost", timeout=LIMIT)).reason


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("sat.smv", SAT_PROOF),
        ("smt.smv", SMT_PROOF),
        ("sequence.lts", SEQUENCE),
        ("unfolding.lts", UNFOLDING),
    ],
    ids=lambda value: value[:12],
)
def test_reading(cli, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    status, out, err = cli("check", tmp_path / name, "--timeout", LIMIT, "--json")
    (result,) = json.loads(out)["results"]
    assert (status, result["verdict"], result["reason"] in err) == (3, "unknown", True)
    assert result["reason"] == "the time limit of 0.2 s was reached while the input was being read"
    assert cli("info", tmp_path / name, "--timeout", LIMIT)[0] == 3


def test_writing(tmp_path):
    states = np.arange(400_000)
    with pytest.raises(riata.LimitReached, match="time limit"):
        riata.convert(
            riata.Kripke(np.append(states, len(states)), states, [0], {}), tmp_path / "m.yaml", timeout=LIMIT
        )
    assert not (tmp_path / "m.yaml").exists()


def test_time_spent_reading_counts_once_and_the_limit_keeps_its_name():
    model, options = riata.load(DIGITS), riata.Options(timeout=30, jobs=1)
    first, second = dict(
        api.check_each(model, api.properties(model, ["F p"] * 2, options), options, spent=30)
    ).values()
    assert (first.reason, second.exact) == ("the time limit of 30 s was reached", True)


@pytest.mark.parametrize(
    ("kind", "text"),
    [("smv", SAT_PROOF), ("smv", SAT_PROOF.replace("48", "1024")), ("smv", WRITES), ("fsp", UNFOLDING)],
    ids=["solving", "gates", "terms", "fsp"],
)
def test_rows_wait_once_for_a_model_that_cannot_be_read_in_time(kind, text):
    results = riata.check_many([({"format": kind, "text": text}, "x")] * 20, timeout=LIMIT)
    assert {(result.verdict, result.formula) for result in results} == {("unknown", "x")}


def test_reading_a_formula_leaves_the_model_whole():
    model = riata.load({"format": "smv", "text": "MODULE main VAR a : word[48]; b : word[48];"})
    hard = "G case (a + b) * a = a * a + b * a : TRUE; esac"
    assert "being read" in riata.check(model, hard, timeout=LIMIT).reason
    assert riata.check(model, "G a = a").holds


def test_a_long_trace_of_a_network():
    (result,) = riata.check_all(riata.load({"format": "fsp", "text": FAR_DEADLOCK}), property=1, timeout=1)
    assert "time limit" in result.reason


def path_with_falls(size):
    """Narrow to a breadth-first search, but its factors are dense."""
    states, rng = np.arange(size), np.random.default_rng(0)
    targets = np.stack([states + 1, rng.integers(states + 1), np.full(size, size + 1)], axis=1)
    edges = np.stack([states.repeat(3), targets.ravel()], axis=1)
    weights = np.tile([0.99, 0.0099, 0.0001], size)
    return riata.Kripke.from_edges(
        size + 2, edges, [0], {"p": np.arange(size + 2) == size + 1}, probabilities=weights
    )


def test_factorising():
    with pytest.raises(riata.LimitReached, match="time limit"):
        riata.probability(path_with_falls(100_000), "F p", timeout=1)


def test_factorising_under_a_limit_gives_the_same_number():
    chain = path_with_falls(2100)
    assert (
        riata.probability(chain, "F p", timeout=60).probability == riata.probability(chain, "F p").probability
    )


def test_polling_keeps_every_item_and_heeds_only_the_deadline_in_force():
    cancel = threading.Event()
    cancel.set()
    with Deadline(cancel=cancel).enforced(), pytest.raises(riata.LimitReached):
        list(polling(range(POLL_EVERY + 1)))
    for size in (0, POLL_EVERY, POLL_EVERY + 1):
        assert list(polling(range(size))) == list(range(size))
