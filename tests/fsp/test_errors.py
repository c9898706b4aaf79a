"""Bad input is refused with its place and its cause."""

import random
import re
from pathlib import Path

import pytest

import riata
from tests.fsp.helpers import load

P = "P = (a->P). fluent F[i:1..2] = <a, b>\n"


@pytest.mark.parametrize(
    ("marked", "cause"),
    [
        ("P = (a->P)\n‸Q = (b->Q).", "needs a '.'"),
        ("P = (a->P)‸", "needs a '.'"),
        ("P = ‸(a->P", "never closed"),
        ("P = (a->b‸).", "needs '->'"),
        ("P = (‸A->P).", "A is not a set"),
        ("P = (a->‸B->P).", "B is not a set"),
        ("P = ‸a->P.", "expected '(', 'if' or a capitalised name"),
        ("‸p = (a->p).", "expected a definition"),
        ("P = (a->P ‸|| b->P).", "but found '||'"),
        ("P(I=0) = (a->P(I+1)‸).", "takes indices"),
        ("P‸[i:0..1] = STOP.", "only a local process"),
        ("P = (a[‸red]->P).", "written 'red"),
        ("P = (‸set->P).", "reserved word"),
        ("P = (a->P). ‸$", "no meaning"),
        ("P = (se‸\ufffdal->P).", "UTF-8"),
        ("P = (a[i:‸R]->P). range R = 0..1", "R is not a range"),
        ("const Max = 1 P = (a[‸MAX]->P).", "did you mean Max?"),
        ("P = (a[‸i]->P).", "no index variable"),
        ("P = (a[1‸/0]->P).", "division by zero"),
        ("P = (a['x‸+1]->P).", "takes numbers"),
        ("P = (a['‸{x,y}]->P).", "one label"),
        ("P = (a[@(‸{x,y},2)]->P).", "members 0 to 1"),
        ("P = (a[‸2147483648]->P).", "larger than"),
        ("P = (a[‸09]->P).", "octal"),
        ("P = (‸tau->P).", "hidden action"),
        ("P = (a->P).\n‸P = (b->P).", "already defined on line 1"),
        ("P = Q[0], Q[0..1] = STOP, ‸Q[1] = STOP.", "Q.1 is defined twice"),
        ("P = STOP, ‸END = STOP.", "built in"),
        ("set S = {a, ‸S} P = STOP.", "own definition"),
        ("property ‸P = (a->P | a->STOP).", "deterministic"),
        ("A = (a->A). P = ‸A;END.", "never reaches END"),
        ("P = (a->‸P;END).", "in terms of itself"),
        ("PHIL = STOP. ||S = ‸PHILL.", "did you mean PHIL?"),
        ("P(I=0) = STOP. ||S = ‸P(1,2).", "1 parameter, not 2"),
        ("P = STOP. ||‸S = if 0 then P.", "no process in it"),
        ('import Q = "q.aut" ||S = ‸Q.', "made by import"),
        (P + "constraint ‸C = [](a -> <>b) ||S = (P || C).", "must be a safety formula"),
        (P + "ltl_property ‸C = []<>a ||S = (P || C).", "must be a safety formula"),
        (P + "constraint ‸C = rigid(1) ||S = (P || C).", "names no action"),
        (P + "constraint C = []a ltl_property ‸C = []b", "already defined"),
        (P + "constraint C = []‸C ||S = (P || C).", "in terms of itself"),
        (P + "constraint KIND = []a ||S = (P || ‸KINT).", "did you mean KIND?"),
        (P + "ltl_property A = a ‸-> b", "put brackets"),
        (P + "assert A = []a ||S = (P || ‸A).", "a constraint or an ltl_property can"),
        (P + "‸controllerSpec G = {safety = {A}}", "another dialect"),
        (P + "fluent ‸G = <{a,b}, b>", "both true and false"),
        (P + "assert A = a ‸-> b", "put brackets"),
        (P + "assert A = a ‸|| b", "put brackets"),
        (P + "assert A = a ‸U b", "put brackets"),
        (P + "assert A = (a -> b ‸-> a)", "do not chain"),
        (P + "assert A = (a -> b ‸U a)", "do not chain"),
        (P + "assert A = []‸F[3]", "has F.1, F.2"),
        (P + "assert A = []F‸[1..0]", "empty"),
        (P + "assert A = forall‸[i:1..0] a", "empty"),
        (P + "assert A = ‸True", "rigid(1)"),
        (P + "assert A = B assert B = !‸A", "in terms of itself"),
        ("P = (‸a[0..2000000000]->P).", "limit"),
        ("P = (‸a[0..999][0..999][0..999]->P).", "limit"),
        ("P = STOP. ||S = ‸x[0..99999]:P.", "limit"),
        ("P = STOP. ||S(N=0) = (P || ‸S(N+1)).", "64 deep"),
        ("const N = " + "(" * 100 + "‸(1", "100 deep"),
        (P + "assert ‸A = " + "!" * 5000 + "a", "too deeply"),
        ("const ‸N = " + "-" * 5000 + "1", "too deeply"),
    ],
    ids=lambda value: value[-40:],
)
def test_refusals(marked, cause):
    before, after = marked.split("‸")
    with pytest.raises(riata.InputError) as caught:
        load(before + after)
    error = caught.value
    assert cause in error.message
    assert (error.line, error.column) == (before.count("\n") + 1, len(before.rpartition("\n")[2]) + 1)


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("", "blank"),
        ("[](a", "never closed"),
        ("a U", "a formula"),
        ("G a", "write []"),
        ("a & a", "write &&"),
        ("<>a.1", "square brackets"),
        ("a -> a -> a", "chain"),
        ("a R b", "write b W (a && b)"),
        ("[](a M b)", "write b U (a && b)"),
        ("[](b -> Y a)", "no past operators"),
        ("[](b -> O(a))", "no past operators"),
        ("a S b", "no past operators"),
        ("X[2] a", "no counted operators"),
        ("<><=2 a", "no counted operators"),
        ("a U[1,2] b", "no counted operators"),
    ],
)
def test_bad_formulas(formula, cause):
    with pytest.raises(riata.InputError, match=re.escape(cause)) as caught:
        riata.check(load(P), formula)
    assert caught.value.source == "formula"


def test_bad_targets(cli, tmp_path):
    (tmp_path / "m.lts").write_text("TABLE = (a->TABLE).")
    status, _, err = cli("check", tmp_path / "m.lts", "--target", "table")
    assert status == 2
    assert "did you mean TABLE?" in err
    with pytest.raises(riata.InputError, match="no process"):
        load("const N = 1 // nothing else")


def test_damaged_files_are_read_or_refused():
    rng = random.Random(7)
    texts = [path.read_text() for path in sorted((Path(__file__).parent / "lecture").glob("*.lts"))]
    outcomes = set()
    for _ in range(400):
        words = re.findall(r"\w+|->|\|\||\.\.|::|\[\]|<>|&&|\S", re.sub("//.*", "", rng.choice(texts)))
        place = rng.randrange(len(words))
        words[place : place + rng.randrange(3)] = rng.choices(words, k=rng.randrange(2))
        try:
            outcomes.add(riata.info(load(" ".join(words))).states > 0)
        except riata.InputError as error:
            outcomes.add("refused" if error.line else error.message)
    assert outcomes == {True, "refused"}
