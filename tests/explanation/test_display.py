"""Every formula that is shown parses back to itself, in the grammar of its model."""

import random
import re
from dataclasses import replace

import pytest

import riata
from riata.explanation.phrases import Phrases, as_code, read_as
from riata.logic.formula import Op
from riata.logic.parts import Parts
from riata.logic.printer import format_formula
from riata.system.propositions import propositions
from tests.smv import random_models

UNARY = ["!", "X", "F", "G", "X[2]", "F<=2", "G[1..3]", "F>=2", "G[2]"]
BINARY = ["&", "&", "|", "|", "xor", "->", "<->", "U", "R", "W", "M", "U[1..2]", "R<=2", "W<=1", "U>=1"]
PAST = ["Y", "Z", "O", "H", "O[1..2]", "Y[2]", "H<=1"], ["S", "T", "S[1..2]"]
ODD = [
    "p",
    "EX",
    "AG",
    "FULL",
    "Go",
    "X",
    "U",
    "true",
    "xor",
    "1",
    "a b",
    'say "hi"',
    "a\\b",
    "a`b",
    "é",
    "x.y",
]
ODD += ["Y", "S", "O", "H", "T", "count[3]", "3a", "AF", "A", "E", "a-b", "GFp", "Xp", "it's"]


def random_text(rng, depth, atom, unary, binary, is_ctl=False):
    if depth == 0:
        return atom()
    left, right = (
        random_text(rng, d, atom, unary, binary, is_ctl) for d in (depth - 1, rng.randrange(depth))
    )
    op = rng.choice(unary + binary)
    quantifier = rng.choice("AE") if is_ctl and op[0].isupper() else ""
    if op in unary:
        return f"{quantifier}{op} ({left})"
    return f"{quantifier} [({left}) {op} ({right})]" if quantifier else f"({left}) {op} ({right})"


def in_logic(rng, logic, atom):
    unary, binary = (UNARY + PAST[0], BINARY + PAST[1]) if logic == "ltl" else (UNARY, BINARY)
    return random_text(rng, 3, atom, unary, binary, logic == "ctl")


def shapes(model, formula):
    """Each node as a tree. On a transition system a proposition is its term, which equal ones share."""
    found = []
    terms = propositions(formula, model.system.terms) if model.form == "system" else {}
    for number, node in enumerate(formula.nodes):
        atom = formula.atoms[node.left] if node.op is Op.ATOM else None
        found.append(terms.get(number, (node.op, node.bound, atom, *(found[n] for n in node.operands))))
    return found


def assert_parses_back(model, prop, parts):
    options = riata.Options(logic=prop.logic.lower().removeprefix("f"))
    expected, phrases, pending = shapes(model, parts.formula), Phrases(parts, 10_000), [parts.formula.root]
    assert expected[-1] == shapes(model, prop.formula)[-1]
    for number in pending:
        if "…" not in (text := phrases[number]):
            assert shapes(model, model.parse_property(text, options).formula)[-1] == expected[number], text
        if number in parts.bodies:
            assert expected[parts.bodies[number]] == expected[number]
        pending += set(parts.below(number)).difference(pending)


def assert_system_parses_back(model, prop):
    for deep in (False, True):
        assert_parses_back(model, prop, model.parts(prop, deep))


def quoted(name):
    return '"' + re.sub(r'(["\\])', r"\\\1", name) + '"'


@pytest.mark.parametrize("logic", ["ltl", "ctl"])
def test_kripke_structures_and_aiger(logic):
    rng, options = random.Random(1), riata.Options(logic=logic)
    kripke = riata.load({"states": {"s": ODD}, "initial": ["s"], "transitions": [["s", "s"]]})
    latches = "".join(f"{2 * n + 2} {2 * n + 3}\n" for n in range(len(ODD)))
    symbols = "".join(f"l{n} {name}\n" for n, name in enumerate(ODD))
    circuit = riata.load({"format": "aiger", "text": f"aag {len(ODD)} 0 {len(ODD)} 0 0\n{latches}{symbols}"})
    for _ in range(80):
        text = in_logic(rng, logic, lambda: rng.choice(["false", *map(quoted, ODD)]))
        text = re.sub(r'(?<![\w"])([AE])(?=[XFG][ \[<>])', r"\1 ", text)  # some labels spell operators
        prop = kripke.parse_property(text, options)
        assert_parses_back(kripke, prop, Parts(prop.formula, labels=kripke.atoms))
        again = kripke.parse_property(format_formula(prop.formula, bracketed=True), options)
        assert shapes(kripke, again.formula)[-1] == shapes(kripke, prop.formula)[-1]
        assert_system_parses_back(circuit, circuit.parse_property(text, options))


@pytest.mark.parametrize("logic", ["ltl", "ctl", "invar"])
def test_smv_with_every_kind_of_term(logic):
    rng, options, read = random.Random(2), riata.Options(logic=logic), 0
    model = riata.load({"format": "smv", "text": random_models.EXPRESSION_MODEL})

    def atom():
        plain = ["x > 0 ? y = 3 : z = 0", "(x > 0) = (y < 4)", "- -x < -1", "x - (y - z) = 0", "TRUE"]
        return rng.choice([*plain, "!(x = 1) != (m = k)", *[random_models.truth(rng, rng.randrange(2))] * 4])

    while read < 25:
        text = random_models.truth(rng, 2) if logic == "invar" else in_logic(rng, logic, atom)
        try:
            prop = model.parse_property(text, options)
        except riata.InputError as error:
            assert "expected" not in error.message  # a term may have no value
        else:
            assert_parses_back(model, prop, model.parts(prop))
            read += 1


MODULES = """MODULE cell(left, full, top)
VAR s : {idle, busy}; n : 0..3; bits : array 0..1 of boolean;
DEFINE ready := s = idle & !full | left.n > n & top.on; sum := n + left.n;
SPEC AG (ready -> A [bits[n mod 2] BU 1..2 sum = 2 | self.s = busy] & EBF 0..1 full)
MODULE main
VAR on : boolean; w : boolean; a : cell(b, on & w, self); b : cell(a, on, self); "odd name" : boolean;
LTLSPEC (ready | n = 1) U (next(n) = 2 ? full : !full) IN b
INVARSPEC "odd name" -> a.ready -> (on -> w) -> on
PSLSPEC always (on && a.n == 1 || w -> next_e[1:2] (on ^ w) before b.ready)
PSLSPEC forall i in {0:1} : never (a.n - i = 2 && a.s in {idle}) && next_event!(on)(w)
"""


def test_smv_in_instances_and_psl():
    model = riata.load({"format": "smv", "text": MODULES})
    for prop in model.properties(riata.Options()):
        assert_system_parses_back(model, prop)
        if not prop.text.startswith(("always", "forall")):
            given = model.parse_property(prop.text, riata.Options(logic=prop.logic.lower()))
            assert shapes(model, given.formula)[-1] == shapes(model, prop.formula)[-1]


def test_an_operator_that_the_model_uses_as_a_name_is_avoided():
    model = riata.load({"format": "smv", "text": "MODULE main VAR W : 0..1; a : boolean; PSLSPEC a until !a"})
    assert read_as(model.parts(*model.properties(riata.Options()))) == "!a V (a | !a)"


def test_btor2():
    lines = ["1 sort bitvec 1", "2 sort bitvec 3", "3 state 2 count", "4 input 1 a$b/c", "5 redor 1 3 top.on"]
    model = riata.load({"format": "btor2", "text": "\n".join([*lines, "6 bad 5", "7 justice 2 4 5", ""])})
    rng, atoms = random.Random(3), ["count + 1 < 3", "count[1]", '"a$b/c"', "top.on", "count[2:1] = 1", "b0"]
    for _ in range(20):
        text = in_logic(rng, "ltl", lambda: rng.choice(atoms))
        assert_system_parses_back(model, model.parse_property(text, riata.Options()))
    for prop in model.properties(riata.Options()):
        assert_parses_back(model, replace(prop, formula=model.parts(prop).formula), model.parts(prop))


@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("btor2", "1 sort bitvec 1\n2 input 1 b0\n3 state 1 s\n4 next 1 3 2\n5 bad 3\n"),
        ("aiger", "aag 2 1 1 0 0 1\n2\n4 2\n4\ni0 b0\n"),
    ],
)
def test_a_bad_state_is_not_called_by_the_name_of_an_input(format, text):
    model = riata.load({"format": format, "text": text})
    (prop,) = model.properties(riata.Options())
    parts = model.parts(prop)
    assert "b0#bad" in read_as(parts)
    assert_parses_back(model, replace(prop, formula=parts.formula), parts)


def test_fsp():
    text = """set S = {x, y} P = (a[i:-1..1].go -> [2].b -> {c, d.e} -> P).
        fluent ON[i:0..1][s:S] = <a[i].go, c> fluent LOW = <c, d.e> assert LIVE = []<>c"""
    model, rng = riata.load({"format": "fsp", "text": text}), random.Random(4)
    atoms = ["a[-1].go", "a[0..1].go", "[2].b", "{c, d.e}", "S", "ON[0]['x]", "ON[0..1]['y]", "LOW", "LIVE"]
    atoms += ["rigid(0)", "rigid(1)", "forall[i:0..1] a[i].go"]
    for _ in range(40):
        binary = ["&&", "||", "->", "<->", "U", "W"]
        text = random_text(rng, 3, lambda: rng.choice(atoms), ["!", "X", "[]", "<>"], binary)
        prop = model.parse_property(text, riata.Options())
        assert_parses_back(model, prop, Parts(prop.formula, "fsp"))


def test_what_is_cut_short_shows_it():
    formula = riata.parse(f"G (p & {'q' * 300})")
    assert read_as(Parts(formula)) == f"G (p & ({'q' * 200}…))"
    assert as_code('"a`b"') == '``"a`b"``'
