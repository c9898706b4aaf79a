"""Past and counted operators, and invariants, on Kripke structures and Markov chains."""

import os
from random import Random

import numpy as np
import pytest

import riata
from riata import markov
from riata.evidence.kleene import TRUE, truth_on_path
from riata.explanation.causes import Causes
from riata.explanation.timeline import timeline
from riata.frontends.smv_export import smv_text
from scripts.peers import nusmv, storm
from scripts.peers.spot import Spot

ROUNDS = int(os.environ.get("RIATA_FUZZ_ROUNDS", "1"))
CONNECTIVES = ["&", "|", "->", "<->"]
NUSMV = ["!", *"XFGYZOH", "F[]", "G[]", "O[]", "H[]"], [*CONNECTIVES, *"UVST", "U[]", "S[]"]
SPOT = ["!", *"XFG", "X[2]", "X[0]", "F[]", "G[]", "F[2..]", "G[1:$]"], [*CONNECTIVES, *"URWM"]
ALL = (
    [*NUSMV[0], *SPOT[0], "Y[2]", "Z[2]", "O>=1"],
    [*NUSMV[1], *SPOT[1], "W<=1", "M<=2", "U>=2", "T>1", "V[]", "T[]"],
)
HANDSHAKE = {
    "states": {"a": ["req"], "b": [], "c": [], "d": ["ack"]},
    "initial": ["a"],
    "transitions": [["a", "b"], ["b", "c"], ["b", "d"], ["c", "d"], ["d", "a"]],
}


def random_text(random, length, operators):
    def operator(choices):
        low = random.randrange(3)
        return random.choice(choices).replace("[]", f"[{low},{low + random.randrange(3)}]")

    if length == 1:
        return random.choice(["a0", "a1"])
    if length == 2 or random.random() < 0.5:
        return f"({operator(operators[0])} {random_text(random, length - 1, operators)})"
    left = random.randint(1, length - 2)
    parts = random_text(random, left, operators), random_text(random, length - 1 - left, operators)
    return f"({parts[0]} {operator(operators[1])} {parts[1]})"


def random_model(random, states=5, is_absorbing=False):
    """A chain with one initial state. An absorbing one has finitely many runs."""
    rows = [
        sorted(set(random.choices(range(is_absorbing * min(state + 1, states - 2), states), k=2)))
        for state in range(states)
    ]
    if is_absorbing:
        rows[-2:] = [states - 1], [states - 2]
    edges = [(state, target) for state, row in enumerate(rows) for target in row]
    chances = [chance for row in rows for chance in ([1.0], [0.25, 0.75])[len(row) - 1]]
    labels = {atom: [True, *(random.random() < 0.5 for _ in rows[1:])] for atom in ("a0", "a1")}
    labels = {atom: random.sample(column, states) for atom, column in labels.items()}
    return riata.Kripke.from_edges(states, edges, [0], labels, probabilities=chances)


def problems(seed, operators, models, formulas):
    random = Random(seed)
    for _ in range(models * ROUNDS):
        texts = [random_text(random, random.randint(2, 9), operators) for _ in range(formulas)]
        yield random_model(random), [random.choice(["", "G ", "F "]) + text for text in texts]


@pytest.mark.skipif(not nusmv.available(), reason=nusmv.MISSING)
def test_verdicts_are_nusmvs():
    for model, texts in problems(1, NUSMV, 3, 40):
        program = smv_text(model) + "".join(f"LTLSPEC {text}\n" for text in texts)
        expected = nusmv.check_text(program, 60).verdicts
        assert len(set(expected)) == 2
        for engine in ("explicit", "compositional"):
            found = [riata.check(model, text, engine=engine).holds for text in texts]
            assert dict(zip(texts, found, strict=True)) == dict(zip(texts, expected, strict=True))


@pytest.mark.skipif(not Spot.available(), reason="scripts/install_peers has not been run")
def test_verdicts_are_spots():
    with Spot() as spot:
        for model, texts in problems(2, SPOT, 3, 40):
            for text, result in zip(texts, riata.check_many((model, text) for text in texts), strict=True):
                assert result.holds == spot.holds_as_written(model, text), text


@pytest.mark.skipif(not storm.available(), reason="scripts/install_peers has not been run")
def test_intervals_have_storms_probabilities():
    random = Random(4)
    for _ in range(ROUNDS):
        for text in ('"a0" U[2,4] "a1"', 'F[3,3] "a1"'):
            chain = next(
                chain
                for chain in iter(lambda: random_model(random, 7), None)
                if 0 < markov.probability(chain, text).probability < 1
            )
            expected = storm.probability(chain, f"P=? [{text}]", 60).probability
            assert markov.probability(chain, text).probability == pytest.approx(expected, abs=1e-5)


def test_a_probability_is_the_sum_over_the_runs_that_satisfy_the_formula():
    def runs(chain, path, chance):
        if path[-1] in path[:-1]:
            yield np.array(path[:-1]), path.index(path[-1]), chance
            return
        for edge in range(*chain.indptr[path[-1] : path[-1] + 2]):
            yield from runs(chain, [*path, chain.indices[edge]], chance * chain.probabilities[edge])

    random, starts = Random(3), ["X X "] * 4 + ["F>=2 ", "G>=1 ", "a0 U>=2 ", "a1 R>1 "]
    for _ in range(80 * ROUNDS):
        chain = random_model(random, 7, is_absorbing=True)
        formula = riata.parse(text := random.choice(starts) + random_text(random, random.randint(1, 7), ALL))
        expected = sum(
            chance * (truth_on_path(formula, chain.valuation(formula.atoms, path), loop)[-1][0] == TRUE)
            for path, loop, chance in runs(chain, [0], 1.0)
        )
        assert markov.probability(chain, text).probability == pytest.approx(expected), text


def test_random_runs_see_the_past():
    chain = markov.markov_chain(
        {"idle": {"idle": 0.5, "sent": 0.5}, "sent": {"idle": 0.2, "ack": 0.8}, "ack": {"idle": 1}}
    )
    past, future = "G (ack -> Y[2] sent | O<=2 (idle & X ack))", "G !ack"
    assert markov.probability(chain, "true U[3,3] ack").probability == pytest.approx(0.2)
    assert markov.probability(chain, "G>=5000 !ack").probability == 0
    assert markov.violation_curve(chain, past, 9).curve == markov.violation_curve(chain, future, 9).curve
    assert len({markov.estimate(chain, text, 5, runs=500, seed=1).violations for text in (past, future)}) == 1
    one, other = (markov.simulate(chain, text, 50, seed=2) for text in (past, future))
    assert one.violated
    assert one.steps == other.steps


@pytest.mark.parametrize("engine", ["exact", "auto", "bdd", "ic3"])
def test_each_kind_of_engine_takes_them(engine):
    texts = "G (req -> F[2..3] ack)", "G (req -> X[3] ack)", "G (ack -> O[2..3] req)", "G (ack -> Y[3] req)"
    results = riata.check_all(HANDSHAKE, texts, engine=engine, jobs=1)
    assert [(result.exact, result.holds, result.length) for result in results] == [
        (True, True, 5),
        (True, False, 5),
    ] * 2


def test_a_learner_guesses_about_the_past():
    text = "G (ack -> O req)"
    for result in (
        riata.check(HANDSHAKE, text, engine="xgboost"),
        *riata.check_many([(HANDSHAKE, text)], engine="xgboost"),
    ):
        assert (result.exact, result.length, result.prediction.learner) == (False, 5, "xgboost")


def test_counted_operators_in_ctl():
    texts = (
        "AF[2..3] ack",
        "AX[3] ack",
        "EX[3] ack",
        "E[!ack U[3,3] ack]",
        "A[ack R[1,2] !ack]",
        "E[ack R[1,2] !ack]",
    )
    found = riata.check_all(HANDSHAKE, texts, logic="ctl")
    assert [result.holds for result in found] == [True, False, True, True, False, True]


def test_a_long_window_on_the_past_costs_one_counter():
    assert riata.check(HANDSHAKE, "G (ack -> O<=100000 req)", engine="explicit").holds
    assert "monitors" in riata.check(HANDSHAKE, "G Z[9000] req", engine="explicit").reason
    assert riata.check(HANDSHAKE, "G (ack -> Y[60] req)").holds is False


@pytest.mark.parametrize("engine", ["exact", "compositional", "bdd"])
def test_an_invariants_counterexample_ends_where_it_fails(engine):
    kept, broken = riata.check_all(
        HANDSHAKE, ["!(req & ack)", "!ack"], logic="invariant", engine=engine, jobs=1
    )
    assert (kept.holds, kept.logic, broken.counterexample.loop) == (True, "INVAR", None)
    assert [step.labels for step in broken.counterexample.steps].index(["ack"]) == len(
        broken.counterexample.steps
    ) - 1


def test_vacuity_names_parts_as_they_were_written():
    def warning(text):
        return riata.check(HANDSHAKE, text, explain=True).warnings[0]

    assert "so 'O[2..3] req' is never tested" in warning("G (req & ack -> O[2..3] req)")
    assert "'ack' never matters" in warning("G (req -> ack R[1,1] !req)")


def on(text, steps, loop):
    formula = riata.parse(text)
    return timeline(
        formula, np.array([[atom in step for atom in formula.atoms] for step in steps.split()]), loop
    )


def test_a_timeline_writes_out_the_turns_that_differ():
    found = on("G !Y[3] p", "p -", 0)
    assert found["loop"] == 2
    assert [(row["text"], row["truth"]) for row in found["rows"]][2:] == [("Y[3] p", "FFFT"), ("p", "TFTF")]
    assert found["causes"][-1]["text"] == "`p` is true at step 0"


@pytest.mark.parametrize(
    ("text", "steps", "loop", "ending"),
    [
        ("F[2..3] p", "p p - - p", 4, "`p` is false at step 2 and for 1 more"),
        ("p U[2,3] q", "pq - q", 2, "`p` is false at step 1"),
        ("G>=3 p", "- p", 0, "`p` is false at step 0"),
        ("G (q -> O p)", "- - q p", 3, "`p` is false at step 0 and for 2 more"),
        ("G (q -> p S r)", "r - pq", 2, "`p` is false at step 1, where `r` is false"),
        ("G (q -> H[1..2] p)", "- p q", None, "`p` is false at step 0"),
        ("Y p", "p", 0, "`Y p` is false at step 0: it speaks of steps before the first"),
    ],
)
def test_the_chain_of_causes_follows_them(text, steps, loop, ending):
    assert on(text, steps, loop)["causes"][-1]["text"] == ending


def test_each_cause_has_its_value_at_all_its_steps():
    random = Random(5)
    for _ in range(200 * ROUNDS):
        formula = riata.parse(random_text(random, random.randint(2, 9), ALL))
        word = np.array([[random.random() < 0.5 for _ in formula.atoms] for _ in range(4)])
        loop = random.choice([0, 1, 3, None])
        truth = np.array(truth_on_path(formula, word, loop))
        if timeline(formula, word, loop):
            causes = Causes(formula, truth, truth.shape[1] - (0 if loop is None else 4 - loop))
            for cause in causes.chain():
                assert (
                    truth[cause.node, causes.future(cause.position)[: cause.span]] == TRUE * cause.value
                ).all()
