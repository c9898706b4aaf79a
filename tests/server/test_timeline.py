import numpy as np
import pytest

from riata.errors import LimitReached
from riata.evidence.kleene import OPEN, TRUE, truth_on_path
from riata.evidence.lassos import holds_on_lasso, truth_on_lasso
from riata.explanation import timeline as timelines
from riata.explanation.causes import Causes
from riata.explanation.phrases import Phrases
from riata.explanation.timeline import timeline
from riata.learners.families import random_problem
from riata.logic.formula import FormulaBuilder, Op
from riata.logic.parser import parse
from riata.logic.parts import Parts
from riata.logic.unrolling import unroll_bounds


def on(text, steps, loop):
    """The timeline on a word written as the atoms true at each step, such as `p - pq`."""
    formula = parse(text)
    word = np.array([[atom in step for atom in formula.atoms] for step in steps.split()])
    return timeline(formula, word, loop)


def test_a_missed_response_is_traced_to_the_request():
    found = on("G (p -> F q)", "q p - -", 2)
    assert [(row["text"], row["truth"], row["parent"]) for row in found["rows"]] == [
        ("G (p -> F q)", "FFTT", None),
        ("p -> F q", "TFTT", 0),
        ("p", "FTFF", 1),
        ("F q", "TFFF", 1),
        ("q", "TFFF", 3),
    ]
    assert [(cause["row"], cause["steps"], cause["text"]) for cause in found["causes"]] == [
        (0, [0], "`G (p -> F q)` is false at step 0"),
        (1, [1], "`p -> F q` is false at step 1"),
        (3, [1], "`F q` is false at step 1, where `p` is true"),
        (4, [1, 2, 3], "`q` is false from step 1 on, for ever"),
    ]


@pytest.mark.parametrize(
    ("text", "steps", "loop", "ending"),
    [
        ("p U q", "p p - q", 3, "`p` is false at step 2, where `q` is false"),
        ("p U q", "p p", 1, "`q` is false from step 0 on, for ever"),
        ("p R q", "q q p", 0, "`q` is false at step 2"),
        ("p M q", "q", 0, "`p` is false from step 0 on, for ever"),
        ("!(p W q)", "p", 0, "`p` is true from step 0 on, for ever"),
        ("X X X p", "p - p", 1, "`p` is false at step 1"),
        ("F<=2 p", "- - - p", 0, "`p` is false at step 0 and for 2 more"),
        ("G<=2 p", "p p - p", 0, "`p` is false at step 2"),
        ("X X G p", "p - p", 1, "`p` is false at step 1"),
        ("F G p", "- p - p", 1, "`p` is false at step 2, each time round the loop"),
        ("!F p & q", "q p", 1, "`p` is true at step 1"),
    ],
)
def test_the_chain_ends_where_the_formula_fails(text, steps, loop, ending):
    assert on(text, steps, loop)["causes"][-1]["text"] == ending


def test_rows_and_causes_agree_with_the_suffixes_of_random_words():
    rng = np.random.default_rng(5)
    for _ in range(150):
        formula = parse(random_problem("operators", rng)[1])
        word = rng.random((int(rng.integers(1, 6)), len(formula.atoms))) < 0.5
        loop = int(rng.integers(len(word)))
        causes = Causes(formula, truth_on_lasso(formula, word, loop) * TRUE, loop)
        for cause in causes.chain():
            part = formula.subformula(cause.node)
            letters = word[:, [formula.atoms.index(atom) for atom in part.atoms]]
            for step in causes.future(cause.position)[: cause.span]:
                suffix = np.concatenate([letters[step:], letters[loop:]])
                assert holds_on_lasso(part, suffix, len(word) - step) == cause.value


def test_a_finite_run_leaves_open_what_it_does_not_settle():
    found = on("G (p -> X q)", "p p p", None)
    assert [row["truth"] for row in found["rows"]] == ["FF?", "FF?", "TTT", "FF?", "FFF"]
    assert found["causes"][-1]["text"] == "`q` is false at step 1"
    assert on("G (p -> F q)", "p p p", None) is None


def test_what_a_prefix_settles_is_so_on_every_lasso_that_extends_it():
    rng = np.random.default_rng(6)
    for _ in range(200):
        formula = unroll_bounds(parse(random_problem("operators", rng)[1]))
        word = rng.random((7, len(formula.atoms))) < 0.5
        partial = np.array(truth_on_path(formula, word[:4], None))
        complete = truth_on_lasso(formula, word, int(rng.integers(7)))[:, :4]
        assert ((partial == OPEN) | ((partial == TRUE) == complete)).all()
        if found := timeline(formula, word[:4], None):
            assert all(
                found["rows"][cause["row"]]["truth"][cause["steps"][0]] != "?" for cause in found["causes"]
            )


def test_phrases_use_the_notation_of_the_model():
    formula = parse('G (p & q & "Go" -> F r | p)')
    assert Phrases(formula)[formula.root] == 'G ((p & q & "Go") -> (F r | p))'
    assert Phrases(Parts(formula, "fsp"))[formula.root] == "[]((p && q && Go) -> (<>r || p))"
    assert Phrases(formula, longest=10)[formula.root] == "G ((… & …) -> …)"


def test_a_shared_operand_is_on_the_chain_once():
    builder = FormulaBuilder()
    twice = builder.add(Op.AND, builder.atom("p"), builder.atom("p"))
    found = timeline(builder.build(twice), np.zeros((1, 1), bool), 0)
    assert (len(found["rows"]), [cause["row"] for cause in found["causes"]]) == (3, [0, 1])


def test_a_very_long_formula_keeps_the_rows_round_the_failure():
    found = on("X " * 5000 + "(q & p)", "q", 0)
    assert not found["whole"]
    assert len(found["rows"]) <= timelines.MAX_ROWS
    assert found["rows"][found["causes"][-1]["row"]]["text"] == "p"
    assert max(len(row["text"]) for row in found["rows"]) < 60


def test_a_very_long_run_is_refused():
    with pytest.raises(LimitReached, match="too long"):
        timeline(parse("p"), np.zeros((timelines.MAX_SHOWN_CELLS, 1), bool), 0)
