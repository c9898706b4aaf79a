from random import Random

import pytest

import riata
from riata.evidence.lassos import holds_on_lasso, truth_on_lasso
from riata.logic.conjuncts import conjuncts
from riata.logic.printer import format_formula
from riata.logic.unrolling import unroll_bounds
from tests.oracles import random_text, true_on


def bracketed(text, labels=(), logic="ltl"):
    return format_formula(riata.parse(text, labels, logic), bracketed=True)


def on_word(formula, word, loop, judge=holds_on_lasso):
    return judge(formula, [[atom in letter for atom in formula.atoms] for letter in word], loop)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a -> b <-> c", "(a -> (b <-> c))"),
        ("a | b xor c & d", "(a | (b xor (c & d)))"),
        ("a xor b | c", "((a xor b) | c)"),
        ("a & b & c", "((a & b) & c)"),
        ("a & b U c W d", "(a & (b U (c W d)))"),
        ("!a U G b M c", "(!a U (G b M c))"),
        ("[]<>a && ~b || TRUE V 0", "((G F a & !b) | (true R false))"),
        ("□(a → ◇b) ∧ ¬○c ↔ d ∨ ⊥", "((G (a -> F b) & !X c) <-> (d | false))"),
        ("GFa", "G F a"),
        ("X1 & F0", '("X1" & "F0")'),
        ("A & E", '("A" & "E")'),
        ("F<=3a U ≤ 2 G <= 0 b", "(F<=3 a U<=2 G<=0 b)"),
        ('"x = 1" & “é\\"” & café', '(("x = 1" & "é\\"") & "café")'),
        ("\ufeffa\r\n\t&\u00a0b", "(a & b)"),
    ],
)
def test_spellings_and_precedence(text, expected):
    assert bracketed(text) == expected


@pytest.mark.parametrize(
    ("text", "labels", "expected"),
    [
        ("G !Full", ["Full"], 'G !"Full"'),
        ("GFFull", ["Full"], 'G F "Full"'),
        ("Full", ["p"], "F ull"),
        ("G(R -> F G)", ["R", "G"], 'G ("R" -> F "G")'),
        ("R R G", ["R", "G"], '("R" R "G")'),
        ("(p)UFq", ["p", "q"], "(p U F q)"),
    ],
)
def test_labels_win_over_operators(text, labels, expected):
    assert bracketed(text, labels) == expected


@pytest.mark.parametrize(
    ("text", "column", "words"),
    [
        (" ", 1, "blank"),
        ("p &", 4, "ends"),
        ("p & & q", 5, "operand is missing"),
        ("G (p", 3, "never closed"),
        ("(p]", 1, "never closed"),
        ("p)", 2, "closes no bracket"),
        ("□ p $", 5, "no operator"),
        ('G "p', 3, "quotation mark"),
        ("p Ready", 3, "operator is missing"),
        ("press X ring", 7, "G (press -> X ring)"),
        ("p and q", 3, "write &"),
        ("AG p", 4, "CTL"),
        ("F<=99999999999999999999 p", 4, "bound"),
    ],
)
def test_errors_point_at_the_fault(text, column, words):
    with pytest.raises(riata.InputError) as caught:
        riata.parse(text, ["p", "q"])
    assert (caught.value.line, caught.value.column) == (1, column)
    assert words in str(caught.value)


def test_ctl_pairs_quantifiers_with_operators():
    assert bracketed("AG(p -> E[p U AXq])", logic="ctl") == "A G (p -> E (p U A X q))"
    for text in ("G p", "A p", "A G F p"):
        with pytest.raises(riata.InputError, match="directly under"):
            riata.parse(text, logic="ctl")


def test_length_counts_operators_and_atoms():
    assert riata.parse("!X((!F((!p&q|r)U(p|!q|r)))U(F(p&q&!r)))").length == 25
    assert riata.parse("p & p").length == 3


def test_printing_round_trips():
    random = Random(1)
    for _ in range(500):
        formula = riata.parse(random_text(random, random.randint(1, 30), ["p", '"U"', '"F x"', '"true"']))
        for brackets in (False, True):
            assert riata.parse(format_formula(formula, bracketed=brackets)) == formula


def test_any_text_parses_or_is_refused():
    random = Random(2)
    pieces = [*'()[]!&|FGXURp"\\ <>=-1é□\0\ud800', "->", "<=", "xor", "Full"]
    parsed = 0
    for _ in range(5000):
        try:
            formula = riata.parse("".join(random.choices(pieces, k=random.randint(0, 6))), ["p", "R", "Full"])
        except riata.InputError as error:
            assert error.column >= 1
            continue
        parsed += 1
        assert riata.parse(format_formula(formula)) == formula
    assert parsed > 100


def test_evaluation_unrolling_and_conjuncts_follow_the_definitions():
    random = Random(3)
    for _ in range(1500):
        text = random_text(random, random.randint(1, 12))
        word = [random.choice(["", "p", "q", "pq"]) for _ in range(random.randint(1, 6))]
        loop = random.randrange(len(word))
        expected, formula = true_on(text, [set(letter) for letter in word], loop), riata.parse(text)
        assert on_word(formula, word, loop) == expected, text
        assert on_word(formula, word, loop, truth_on_lasso)[-1, 0] == expected, text
        assert on_word(unroll_bounds(formula), word, loop) == expected, text
        assert all(on_word(part, word, loop) for part in conjuncts(formula)) == expected, text


@pytest.mark.parametrize("engine", ["exact", "explicit", "compositional"])
def test_depth_costs_no_stack(engine):
    model = {
        "states": {"even": ["p"], "odd": []},
        "initial": ["even"],
        "transitions": [["even", "odd"], ["odd", "even"]],
    }
    for text, holds in [
        ("(" * 20_000 + "p" + ")" * 20_000, True),
        ("X" * 5000 + "p", True),
        ("X " * 5001 + "p", False),
    ]:
        result = riata.check(model, text, engine=engine)
        assert (result.exact, result.holds) == (True, holds)
        assert riata.parse(format_formula(riata.parse(text))) == riata.parse(text)
