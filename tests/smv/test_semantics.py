"""NuSMV's meaning, point by point. The `smv` fixture declares the booleans a b c d and x y : 0..3."""

import pytest

import riata

DEAD_END = "MODULE main VAR x : 0..2; INIT x = 0 TRANS x != 1 & (x = 2 -> next(x) = 2) & next(x) != 0\n"
TOGGLER = "MODULE m VAR v : boolean; ASSIGN init(v) := FALSE; next(v) := !v;\n"
PROCESSES = TOGGLER + "MODULE main VAR p : process m; q : process m;\n"


@pytest.mark.parametrize(
    ("logic", "written", "meant"),
    [
        ("LTL", "a U b U c", "(a U b) U c"),
        ("LTL", "a S b U c", "(a S b) U c"),
        ("LTL", "a & b U c", "a & (b U c)"),
        ("LTL", "!a U b", "(!a) U b"),
        ("LTL", "G a U b", "(G a) U b"),
        ("LTL", "G a -> b", "(G a) -> b"),
        ("LTL", "!G x = 1 & a", "(!(G (x = 1))) & a"),
        ("LTL", "X a = b", "X (a = b)"),
        ("LTL", "a -> b -> c", "a -> (b -> c)"),
        ("LTL", "a <-> b -> c", "(a <-> b) -> c"),
        ("LTL", "a | b xor c", "(a | b) xor c"),
        ("LTL", "a | b ? c : d", "(a | b) ? c : d"),
        ("LTL", "a ? b : c <-> d", "(a ? b : c) <-> d"),
        ("LTL", "G [1,2] a", "X a & X X a"),
        ("LTL", "a U [1,2] b", "a & X (b | a & X b)"),
        ("LTL", "F [2,+oo) a", "X X F a"),
        ("LTL", "a U [1,+oo) b", "a & X (a U b)"),
        ("LTL", "X X H [1,+oo) a", "a & X a"),
        ("LTL", "x = {1} & {a}", "x = 1 & a"),
        ("LTL", "next(a)", "X a"),
        ("LTL", "x -1 = y * 2 mod 3", "(x - 1) = ((y * 2) mod 3)"),
        ("LTL", "a S b", "b"),
        ("CTL", "E [a & b U c]", "E [(a & b) U c]"),
        ("CTL", "EF a & b", "(EF a) & b"),
        ("CTL", "EBF 1..2 a", "EX (a | EX a)"),
    ],
)
def test_grouping(smv, logic, written, meant):
    assert riata.check(smv(""), f"({written}) <-> ({meant})", logic=logic.lower()).holds


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("LTLSPEC Y TRUE LTLSPEC Z FALSE", [False, True]),
        ("/-- a\ncomment --/ VAR ASSIGN VAR W : boolean; real : 0..1; floor : 1..2; SPEC floor > 0;", [True]),
        (
            DEAD_END + "SPEC AG x != 1 LTLSPEC G x != 1 SPEC EF x = 1 INVARSPEC x != 1",
            [True, True, False, False],
        ),
        (DEAD_END + "INVARSPEC x = 1 -> next(x) = 0", [True]),
        ("FAIRNESS FALSE SPEC FALSE LTLSPEC FALSE INVARSPEC a", [True, True, False]),
        ("INIT FALSE SPEC FALSE LTLSPEC FALSE INVARSPEC FALSE", [True, True, True]),
        ("ASSIGN next(x) := x; FAIRNESS x = 1 SPEC x = 1 INVARSPEC x = 1", [True, False]),
        ("SPEC a SPEC !a", [False, False]),
        ("COMPASSION (TRUE, a) LTLSPEC F a SPEC AF a", [True, False]),
        (
            PROCESSES + "LTLSPEC F (p.v | q.v) LTLSPEC G !(p.running & running) SPEC AX !(p.v & q.v)",
            [False, True, True],
        ),
        (PROCESSES + "FAIRNESS p.running LTLSPEC G F p.v SPEC AG AF !p.v", [True, True]),
        ("TRANS next(x) = x + 1 INVARSPEC x != 7", [True]),
        ("ASSIGN next(x) := case x < 3 : x + 1; x = 3 : 0; esac; LTLSPEC G F x = 0", [True]),
        ("DEFINE unused := x / y; SPEC y != 0 -> x / y >= 0 SPEC x / y >= 0 | y = 0", [True, True]),
        ("SPEC -7 / 2 = -3 & -7 mod 2 = -1 & 7 mod -2 = 1 & 2147483647 + 1 < 0", [True]),
        ("SPEC -0sd4_4 >> 1 = -0sd4_2 & 0ud2_3 + 0ud2_1 = 0ud2_0 & 0h_f[1:0] :: 0b1_0 = 0o_6", [True]),
        ("DEFINE s := {0, 1}; ASSIGN init(x) := s; init(y) := s; SPEC x = y SPEC s in 0..2", [False, True]),
        ("ASSIGN next(a) := next(b); SPEC AX a = b", [True]),
        ("IVAR i : boolean; ASSIGN next(a) := i; LTLSPEC G (i <-> X a) INVARSPEC i -> next(a)", [True, True]),
        ("FROZENVAR k : 0..3; ASSIGN init(k) := x; SPEC x = 2 -> AG k = 2", [True]),
        (
            "VAR t : array -1..0 of 0..3; u : array -1..0 of 0..3; ASSIGN t := u; SPEC AG t[-1] = u[-1]",
            [True],
        ),
        ("DEFINE t := [[1, 2], [3, 4]]; SPEC t[1][0] = 3 & t[x mod 2][1] in {2, 4}", [True]),
        ("VAR s.v : boolean; t[0] : boolean; ASSIGN s.v := t[0]; SPEC s.v = t[0]", [True]),
        (
            "VAR s : m(self, 2); SPEC s.k = 2 & AX a"
            " MODULE m(up, k) VAR v : 0..k; ASSIGN next(up.a) := TRUE;",
            [True],
        ),
        ("VAR s : m(nothing); DEFINE s.inp := a; SPEC s.out = a MODULE m(p) DEFINE out := inp;", [True]),
        ("MDEFINE t := [1, 2]; VAR PRED : {MIRROR, typeof, CONSTARRAY}; SPEC t[1] = 2", [True]),
        ('# 7 "from.cpp"\nSPEC a | !a', [True]),
        ("ASSIGN init(x) := 3 / y; init(y) := 1; SPEC x = 3", [True]),
        ("VAR t : array 0..2 of boolean; INVAR x < 3 ASSIGN a := t[x]; SPEC AG (x = 1 -> a = t[1])", [True]),
        ("ASSIGN b := !c; a := case b : c; c : b; esac; LTLSPEC G !a", [True]),
        ("VAR n : integer; INVAR n = 2 ASSIGN x := case n = 2 : n; esac; INVARSPEC x = 2", [True]),
        ("ISA base SPEC z MODULE base DEFINE z := TRUE; MODULE unused SPEC nothing", [True]),
        (
            "VAR r : real; ASSIGN init(r) := 1.0; next(r) := r / 2; INVARSPEC r > 0 INVARSPEC r > 0.2",
            [True, False],
        ),
    ],
)
def test_verdicts(smv, text, expected):
    assert [result.exact and result.holds for result in riata.check_all(smv(text))] == expected
    assert all(result.exact for result in riata.check_all(smv(text)))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("SPEC !x = 1", "! binds tighter"),
        ("LTLSPEC (X a) = b", "temporal operator cannot stand inside ="),
        ("LTLSPEC a ? X b : c", "temporal operator cannot stand inside"),
        ("FAIRNESS F a", "cannot stand in FAIRNESS"),
        ("LTLSPEC a W b", "release is V"),
        ("LTLSPEC GF a", "write G F"),
        ("SPEC a && b", "single &"),
        ("SPEC A (a U b)", "A [p U q]"),
        ("SPEC G a", "use LTLSPEC"),
        ("SPEC true", "write TRUE"),
        ("SPEC x-1 = 0", "continues a name"),
        ("VAR count : boolean;", "reserved word"),
        ("SPEC next(a)", "cannot mention next"),
        ("ASSIGN next(x) := x + 1; INVAR x < 3", "cannot assign the value 4 to x when x = 3"),
        ("ASSIGN init(x) := {0, 9};", "cannot assign the value 9"),
        ("ASSIGN next(x) := (x - 1) mod 4;", "cannot assign the value -1"),
        ("ASSIGN next(a) := case x < 3 : b; esac;", "not exhaustive when x = 3"),
        ("INVAR y > 0 SPEC x / y = 1", "division by zero"),
        ("VAR t : array 0..2 of boolean; SPEC t[x]", "index 3 is outside 0..2"),
        ("LTLSPEC G (y != 0 -> x / y >= 0)", "division by zero"),
        ("SPEC a = 1", "booleans are TRUE and FALSE"),
        ("ASSIGN init(a) := 0;", "booleans are TRUE and FALSE"),
        ("ASSIGN next(a) := case 1 : b; esac;", "default arm is TRUE"),
        ("SPEC 0ud2_1 + 1 = 0ud2_2", "word constant"),
        ("SPEC 0ud2_1 << 3 = 0ud2_0", "shift by 3"),
        ("SPEC x = {0, 1}", "written with in"),
        ("VAR e : {p, q}; SPEC e < q", "cannot take symbolic"),
        ("VAR e : {p, q}; s : m; MODULE m VAR p : boolean;", "also an enumeration's constant"),
        ("VAR e : {TRUE, FALSE};", "called boolean"),
        ("ASSIGN next(a) := next(b); b := a;", "circular"),
        ("ASSIGN a := b; init(a) := c;", "already assigned"),
        ("IVAR i : boolean; DEFINE j := i; SPEC j", "cannot mention an input"),
        ("IVAR i : boolean; TRANS next(i)", "no next value"),
        ("FROZENVAR k : boolean; ASSIGN next(k) := a;", "frozen"),
        ("VAR t : array 0..3 of boolean; ASSIGN init(t[x]) := a;", "constant index"),
        ("VAR t : array 0..1 of m; MODULE m", "cannot hold module instances"),
        ("DEFINE unused := nothing;", "nothing is undefined"),
        ("DEFINE p := q; q := p;", "in terms of itself"),
        ("VAR s : m(s.p); SPEC s.p MODULE m(p)", "in terms of itself"),
        ("VAR s : m; MODULE m VAR inner : m;", "contains itself"),
        ("LTLSPEC running", "only a process has it"),
        ("VAR n : integer; ASSIGN next(x) := n;", "cannot assign the value"),
        ("ASSIGN init(y) := 1; init(x) := y + 1;", "cannot assign the value 4"),
        ("VAR n : integer; ASSIGN init(n) := 1; init(x) := n;", "cannot assign the value"),
        ("INVAR y > 0 ASSIGN init(x) := 3 / y;", "division by zero"),
        ("INIT a INIT case b : c; esac", "not exhaustive"),
        ("VAR t : array 0..2 of boolean; SPEC x > 5 ? t[2 + 1] : a", "index 3 is outside 0..2"),
        ("VAR k : {only}; ASSIGN init(k) := only;", "only one value"),
        ("DEFINE k := a; VAR s : m(k); MODULE m(p) ASSIGN next(p) := b;", "stands for a DEFINE"),
        ("VAR e : {p, q}; p : m; MODULE m", "also an enumeration's constant"),
        ("VAR e : {idle, running}; p : process m; MODULE m", "running is built in"),
        ("VAR running : boolean; p : process m; MODULE m", "running is declared twice"),
        ("VAR w : word[2]; ASSIGN init(w) := {0ud2_0, 0ud2_1};", "no sets of words"),
        ("SPEC signed(0sd2_1) = 0sd2_1", "signed cannot take signed"),
        ("DEFINE n := 2; SPEC x in 0..n", "plain numbers"),
        ("SPEC x in [1, 2]", "a set has braces"),
        ("/-- never closed", "never closed"),
        ("VAR t : array 0..999999999 of boolean;", "limit of 100,000 variables"),
        ("VAR w : word[99999];", "1 to 4,096 bits"),
        ("LTLSPEC F [0,9999999] a", "at most 100,000"),
    ],
)
def test_rejections_have_a_place_and_a_cause(smv, text, cause):
    with pytest.raises(riata.InputError) as raised:
        smv(text)
    assert cause in raised.value.message
    assert raised.value.line == 2
    assert raised.value.column <= len(text) + 1


def test_results_come_in_source_order_with_instances_expanded(smv):
    model = smv(
        "MODULE m SPEC NAME inner := TRUE MODULE main INVARSPEC TRUE VAR p : m; LTLSPEC FALSE VAR q : m;"
        "PSLSPEC always {p.v; p.v[*2]}; COMPUTE MIN[TRUE, TRUE] SPEC TRUE -- a comment\n & TRUE"
    )
    found = [(result.logic, result.name, result.verdict) for result in riata.check_all(model)]
    assert found == [
        ("INVAR", None, "holds"),
        ("CTL", "p.inner", "holds"),
        ("LTL", None, "violated"),
        ("CTL", "q.inner", "holds"),
        ("PSLSPEC", None, "unknown"),
        ("COMPUTE", None, "computed"),
        ("CTL", None, "holds"),
    ]
    assert [result.formula for result in riata.check_all(model)][1::5] == ["TRUE IN p", "TRUE & TRUE"]


@pytest.mark.parametrize(
    ("text", "counts"),
    [
        (DEAD_END, (3, 3, 1)),
        (PROCESSES, (4, 12, 0)),
        ("MODULE main IVAR i : 0..9; FROZENVAR k : 1..3;", (3, 3, 0)),
        ("MODULE main VAR w : word[100]; x : -1000000000..1000000000;", (2**100 * 2_000_000_001, None, 0)),
        ("MODULE main", (1, 1, 0)),
        ("INIT FALSE", (0, 0, 0)),
    ],
)
def test_counts(smv, text, counts):
    info = riata.info(smv(text))
    assert (info.states, info.transitions, info.dead_ends) == (
        counts[0],
        counts[1] or counts[0] ** 2,
        counts[2],
    )


def test_nesting_needs_no_stack(smv):
    depth = 3000
    defines = "".join(f"d{k + 1} := !d{k};" for k in range(depth))
    model = smv(f"DEFINE d0 := a; {defines} INVARSPEC {'(' * depth}d{depth}{')' * depth} = {'!' * depth}a")
    assert riata.check_all(model)[0].holds


def test_a_declared_constant_may_have_dots(smv):
    model = smv("CONSTANTS k.j, z; DEFINE e := a ? k.j : z; SPEC AG (a <-> e = k.j) SPEC AG e = (k.j)")
    assert [result.verdict for result in riata.check_all(model)] == ["holds", "violated"]


def test_the_process_selector_can_be_read(smv):
    model = smv(
        PROCESSES + "LTLSPEC G (_process_selector_ = p <-> p.running)"
        " LTLSPEC G (_process_selector_ = main <-> running) LTLSPEC F _process_selector_ = q"
    )
    assert [result.verdict for result in riata.check_all(model)] == ["holds", "holds", "violated"]
