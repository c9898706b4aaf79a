"""How past and counted operators are written, and formulas that come without a model."""

import os
from random import Random

import numpy as np
import pytest

import riata
from riata.logic.grammar import parse_into
from riata.logic.parser import parse_without_model
from riata.logic.printer import format_formula
from riata.logic.syntax import code_points
from riata.logic.unrolling import unroll_bounds
from riata.logic.vocabulary import vocabulary_of

ROUNDS = int(os.environ.get("RIATA_FUZZ_ROUNDS", "1"))


def written_out(text):
    formula = riata.parse(text)
    return format_formula(unroll_bounds(riata.Formula(formula.array, formula.atoms)), bracketed=True)


@pytest.mark.parametrize(
    ("texts", "meaning"),
    [
        (["X[2] p", "X [ 2 ] p", "X[2!] p", "F[2,2] p", "G[2]p", "F=2 p", "○[2] p"], "X X p"),
        (["F[1..2] p", "F[1:2] p", "F[1,2](p)", "F[1 to 2] p", "<>[1..2] p"], "X (p | X p)"),
        (["F[2..] p", "F[2..$] p", "F[2:inf] p", "F>=2 p", "F>1 p", "F≥2 p"], "X X F p"),
        (["G<2 p", "G[..1] p", "[][0,1] p"], "p & X p"),
        (["p U[1,2] q"], "p & X (q | p & X q)"),
        (["p U>=1 q"], "p & X (p U q)"),
        (["p R[1,1] q"], "p | X !!q"),
        (["p W<=0 q"], "!(!p & !q)"),
        (["O[1..2] p"], "Y (p | Y p)"),
        (["H>=1 p"], "Z H p"),
        (["p T[1,1] q"], "p | Z !!q"),
        (["GH p", "G(H(p))"], "G H p"),
        (["Y S S T O T"], '"Y" S ("S" T O "T")'),
        (["p S q U r & Y p"], "(p S (q U r)) & (Y p)"),
        # These parsed before there were counts and past operators.
        (["X[1]"], "X true"),
        (["G[0] U p"], "(G false) U p"),
        (["F[2..3] & Hp"], 'F "2..3" & "Hp"'),
        (["G[0] U Y p"], "(G false) U (Y p)"),
    ],
)
def test_spellings(texts, meaning):
    assert {written_out(text) for text in texts} == {written_out(meaning)}


@pytest.mark.parametrize("text", ["G (p -> F[2..3] q)", "p S>=2 Y[3] q", "p W<=2 q M<=1 O<=4 p"])
def test_a_counted_operator_is_printed_as_one(text):
    assert format_formula(riata.parse(text)) == text


@pytest.mark.parametrize(
    ("text", "logic", "column", "words"),
    [
        ("F[3..2] p", "ltl", 2, "no step"),
        ("F<0 p", "ltl", 2, "no step"),
        ("F[1.5,2] p", "ltl", 2, "whole numbers"),
        ("F[1,999999] p", "ltl", 5, "100,000"),
        ("X[99999] X[99999] p", "ltl", 11, "add up"),
        ("X[1..2] p", "ltl", 2, "one number"),
        ("p W[1,2] q", "ltl", 4, "upper bound only"),
        ("p U[1,2]", "ltl", 9, "operand"),
        ("xF[1,2] p", "ltl", 5, "no operator"),
        ("AG Y p", "ctl", 4, "no past"),
        ("p & O q", "invar", 5, "no temporal"),
    ],
)
def test_errors_point_at_the_fault(text, logic, column, words):
    with pytest.raises(riata.InputError, match=words) as caught:
        riata.parse(text, logic=logic)
    assert caught.value.column == column


def test_what_the_compiled_parser_takes_keeps_its_meaning():
    """Batches use that parser alone, and it is the whole parser of earlier releases."""
    pieces = [*"XFGYOHSTURpqpq()[]!&013", "[1]", "[3]", "[2..3]", "[2,3]", "<=2", ">=1", "Hp", "[]", "{", '"']
    random, counts = Random(1), {"same": 0, "new": 0}
    for _ in range(4000 * ROUNDS):
        text = "".join(random.choice(pieces) + random.choice(["", " "]) for _ in range(random.randint(1, 5)))
        labels, nodes = random.sample("pqXGYS", 2), np.empty((len(text), 4), np.int32)
        count, fault, *_ = parse_into(
            code_points(text), code_points("".join(labels)), np.arange(3), False, nodes
        )
        try:
            formula = riata.parse(text, labels)
        except riata.InputError:
            assert fault, text
            continue
        counts["new" if fault else "same"] += 1
        assert fault or np.array_equal(formula.array[:, [0, 2, 3]], nodes[:count, [0, 2, 3]]), text
    assert min(counts.values()) > 20


@pytest.mark.parametrize(
    ("texts", "atoms", "doubtful"),
    [
        (["GFp & Xq1 & GFreq & Ftrue", "req"], ["p", "q1", "req"], []),
        (["FGrant & XFer"], ["rant", "er"], ["XFer", "FGrant"]),
        (["Yp & aUb & On & isUp"], ["Yp", "aUb", "On", "isUp"], ["Yp", "aUb"]),
        (["X[0] & !X[1] & X[2] p"], ["p"], ["X[0]", "X[1]"]),
        (["FULL & GO & X1 & Hot & Open & Stop"], ["FULL", "GO", "X1", "Hot", "Open", "Stop"], []),
        (["Grant & Go", "XGrant"], ["Grant", "Go"], ["Go", "Grant", "XGrant"]),
        (["Freq", "G !req"], ["req"], ["Freq"]),
        (["G (p -> Op)"], ["p", "Op"], ["Op"]),
        (["G (R -> F G)", "Y S H"], ["R", "G", "Y", "H"], []),
    ],
)
def test_words_without_a_model(texts, atoms, doubtful):
    vocabulary = vocabulary_of(texts)
    found = [atom for text in texts for atom in parse_without_model(text, vocabulary=vocabulary).atoms]
    assert list(dict.fromkeys(found)) == atoms
    assert [warning.split("'")[1] for warning in vocabulary.warnings] == doubtful


def test_an_operator_without_its_operand_is_not_taken_for_an_atom():
    with pytest.raises(riata.InputError, match="operand is missing"):
        parse_without_model("G (p -> F)")


def test_blacks_syntax():
    text = '(NOT {a "b\\}} AND wX Xu) THEN (Y GFp <=> ~True)'
    expected = riata.parse('(!"a \\"b}" & X "Xu") -> (Y "GFp" <-> !true)')
    assert parse_without_model(text, whole_words=True) == expected
    assert not vocabulary_of([text], whole_words=True).warnings
    assert "BLACK groups otherwise" in vocabulary_of(["a & b => c"], whole_words=True).warnings[0]


def test_a_past_operator_run_into_its_operand_gets_a_warning():
    model = {"states": {"s": ["p"]}, "initial": ["s"], "transitions": [["s", "s"]]}
    assert "needs a blank, as in H p" in riata.check(model, "Hp").warnings[0]


def test_a_count_is_told_from_a_bit_of_a_circuit():
    delay = {"format": "aiger", "text": "aag 3 1 2 0 0\n2\n4 2\n6 4\ni0 X[0]\nl1 out\n"}
    texts = "G (X[0] -> X[2] out)", "G (X[0] -> X[1] out)", "G (out -> Y[2] X[0])"
    assert [result.holds for result in riata.check_all(delay, texts, engine="bdd")] == [True, False, True]
    with pytest.raises(riata.InputError, match="no signal"):
        riata.check(delay, "G X[1]")
