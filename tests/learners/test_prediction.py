import json
import subprocess
import sys

import numpy as np
import pytest
import xgboost

import riata
from riata.errors import InputError, UnavailableError
from riata.learners import cards, stored
from riata.learners.laboratory.contestants import PLAIN_RULE
from riata.learners.laboratory.report_html import SHIPPED_FIGURES, whole_page
from riata.learners.laboratory.scores import score
from riata.learners.prediction import predict_many
from riata.logic.formula import Formula
from riata.options import Options

MODEL = "0000100100101110110122124303243"
HOLDS, VIOLATED = "!X((!F((!p&q|r)U(p|!q|r)))U(F(p&q&!r)))", "X!((F(G!(!p|!q&r)))U((p&q|r)U(!p|q&r)))"
STORED_AS = {"xgboost": "xgboost-probing", "gnn": "gnn"}


def probabilities(problems, **options):
    return np.array(
        [result.prediction.probability_holds for result in predict_many(problems, Options(**options))]
    )


def test_a_prediction_is_never_a_proof(engine, cli):
    for formula, verdict in ((HOLDS, "holds"), (VIOLATED, "violated")):
        result = riata.check(MODEL, formula, engine=engine)
        assert (result.verdict, result.exact, result.engine) == (verdict, False, engine)
        assert result.prediction.learner == engine and 0 < result.prediction.probability_holds < 1
        status, out, _ = cli("check", MODEL, "-f", formula, "--engine", engine)
        assert status == 3 and "only a prediction" in out


def test_approximate_needs_no_torch():
    answer = f"riata.check({MODEL!r}, 'F q', engine='approximate').engine"
    code = f"import riata, sys; print({answer}, 'torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["xgboost", "False"]


def test_without_the_extra_the_message_says_how_to_install_it(weights, monkeypatch):
    monkeypatch.setattr(stored, "find_spec", lambda _: None)
    with pytest.raises(UnavailableError, match=r"pip install '\.\[gnn\]'"):
        riata.check(MODEL, "F q", engine="gnn", weights=str(weights))


def test_names_order_and_company_do_not_matter(engine, draw):
    def disguised(model, formula, rng):
        place, columns = rng.permutation(model.states), rng.permutation(len(model.atoms))
        edges = place[np.column_stack([model.sources(), model.indices])]
        edges = rng.permutation(np.concatenate([edges, edges[:2]]))
        labels = model.labels[np.argsort(place)][:, columns]
        atoms = [f"is_{model.atoms[column]}" for column in columns]
        shuffled = riata.Kripke.from_edges(model.states, edges, place[model.initial], labels, atoms)
        return shuffled, Formula(formula.array, tuple(f"is_{atom}" for atom in formula.atoms))

    problems, rng = draw("operators", 12, 40) + draw("wide", 8, 40, 12), np.random.default_rng(0)
    alone = [probabilities([disguised(*problem, rng)], engine=engine)[0] for problem in problems]
    assert probabilities(problems, engine=engine) == pytest.approx(alone, abs=1e-4)


def negated_trees(parameters):
    document = json.loads(xgboost.Booster(model_file=bytearray(parameters)).save_raw("json"))
    for tree in document["learner"]["gradient_booster"]["model"]["trees"]:
        for node, child in enumerate(tree["left_children"]):
            tree["split_conditions"][node] *= -1 if child < 0 else 1
    return bytes(xgboost.Booster(model_file=bytearray(json.dumps(document).encode())).save_raw())


def test_the_trees_answer_even_against_the_evidence(weights, draw):
    card = cards.read_card(weights, "xgboost-probing")
    cards.save(weights, card, negated_trees((weights / "xgboost-probing.ubj").read_bytes()))
    (weights / "xgboost-structural.json").unlink()
    problems = draw("paper", 100)
    holds = np.array([riata.check(*problem).holds for problem in problems])
    assert score(probabilities(problems, engine="xgboost"), holds)["accuracy"] > 0.95
    assert score(probabilities(problems, engine="xgboost", weights=str(weights)), holds)["accuracy"] < 0.05


def test_the_network_answers_even_against_the_evidence(weights, draw):
    pytest.importorskip("torch_geometric")
    from safetensors.numpy import load, save

    problems = draw("paper", 100)
    holds = np.array([riata.check(*problem).holds for problem in problems])
    assert score(probabilities(problems, engine="gnn"), holds)["accuracy"] > 0.95
    tensors = {
        name: np.zeros_like(value) for name, value in load((weights / "gnn.safetensors").read_bytes()).items()
    }
    for bias in (8.0, -8.0):
        tensors["read_out.write.bias"][0] = bias
        cards.save(weights, cards.read_card(weights, "gnn"), save(tensors))
        assert set(probabilities(problems, engine="gnn", weights=str(weights)) > 0.5) == {bias > 0}


def test_learners_see_behind_a_lock_where_the_plain_rule_does_not(engine, draw):
    problems = draw("locked", 40, 30, 10)
    holds = np.array([riata.check(*problem).holds for problem in problems])
    assert score(PLAIN_RULE.probabilities(problems), holds)["balanced_accuracy"] == 0.5
    assert score(probabilities(problems, engine=engine), holds)["balanced_accuracy"] >= 0.8


@pytest.mark.parametrize(("family", "floor"), [("paper-25", 0.97), ("mixed-500", 0.85), ("operators", 0.95)])
def test_accuracy_on_the_corpus(engine, problems, family, floor):
    rows = problems(family)[: 40 if "500" in family else 150]
    given = probabilities(
        [(riata.load(row["model"]), riata.parse(row["formula"])) for row in rows], engine=engine
    )
    assert score(given, np.array([row["holds"] for row in rows]))["accuracy"] >= floor


@pytest.mark.parametrize(
    ("formula", "verdict"), [("true", "holds"), ("false", "violated"), ("p", "violated"), ("F<=3 q", "holds")]
)
def test_leaves_and_bounds(engine, formula, verdict):
    assert riata.check(MODEL, formula, engine=engine).verdict == verdict


def test_far_outside_the_training_range_is_a_warning(draw):
    usual, long, large = (draw("wide", 1, *size)[0] for size in ((500, 50), (5000, 5), (10, 2000)))
    warnings = [" ".join(result.warnings) for result in predict_many([usual, long, large], Options())]
    assert not warnings[0] and "length 5,000" in warnings[1] and "2,000 states" in warnings[2]


def test_a_limit_costs_only_its_own_problem(engine, draw):
    problems = [*draw("paper", 1), *draw("wide", 1, 50, 20_000)]
    small, large = predict_many(problems, Options(engine=engine, memory=0.001))
    assert small.prediction and large.verdict == "unknown" and "--memory" in large.reason


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "version 2"),
        ({"inputs": ["other"]}, "other inputs"),
        ({"calibration": 1}, "calibration"),
    ],
)
def test_mismatched_cards(engine, weights, change, cause):
    path = cards.card_path(weights, STORED_AS[engine])
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(InputError, match=f"damaged or mismatched.*{cause}"):
        riata.check(MODEL, "F q", engine=engine, weights=str(weights))


def test_damaged_parameters(engine, weights, cli):
    name = STORED_AS[engine]
    path = weights / (name + cards.STORED[name])
    path.write_bytes(path.read_bytes()[:1000])
    status, _, err = cli("check", MODEL, "-f", "F q", "--engine", engine, "--weights", weights)
    assert status == 2 and "checksum" in err and path.name in err
    cards.save(weights, cards.read_card(weights, name), (weights / "xgboost-structural.ubj").read_bytes())
    with pytest.raises(InputError, match="damaged or mismatched"):
        riata.check(MODEL, "F q", engine=engine, weights=str(weights))


def test_a_folder_without_weights(tmp_path):
    with pytest.raises(InputError, match="no weights for xgboost"):
        riata.check(MODEL, "F q", engine="xgboost", weights=str(tmp_path))


def test_what_ships_is_small_and_says_how_it_was_made():
    assert sum(path.stat().st_size for path in cards.SHIPPED.iterdir()) < 10**7
    figures = json.loads(SHIPPED_FIGURES.read_text())
    assert SHIPPED_FIGURES.with_suffix(".html").read_text("utf-8") == whole_page(figures)
    for name in cards.STORED:
        commands = list(cards.read_card(cards.SHIPPED, name).commands)
        source = "label" if cards.reads_circuits(name) else "generate"
        assert [command.split()[1] for command in commands] == [source, "train"]
        assert cards.reads_circuits(name) or figures["weights"][name] == commands
