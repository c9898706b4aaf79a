"""What the docs say of NuSMV 2.7.0, each claim on a small model. Its half runs if it is installed."""

import re

import pytest

import riata
from scripts.peers import nusmv

needs_nusmv = pytest.mark.skipif(not nusmv.available(), reason=nusmv.MISSING)
HEADER = "MODULE main VAR a : boolean; b : boolean; x : 0..3; y : 0..3;\n"
ARRAY = "VAR t : array 0..2 of boolean; "
DEAD_END = "INIT x = 0 TRANS x != 1 & (x = 2 -> next(x) = 2) & next(x) in {1, 2} "
DIES = "INIT x = 0 TRANS next(x) = x + 1 "
INPUT = "IVAR i : boolean; ASSIGN next(a) := !i; "
TOGGLER = " MODULE m VAR v : boolean; ASSIGN init(v) := FALSE; next(v) := !v;"
REJECTED = "rejected"

# A verdict is T, F or ? for each specification. CTL stands before LTL, and that before invariants.
SAME = [
    (
        "VAR s : m(self, x); ISA base SPEC s.ok & z"
        " MODULE m(up, p) DEFINE ok := up.x = p; MODULE base DEFINE z := TRUE;",
        "T",
    ),
    ("MDEFINE t := [1, 2]; CONSTANTS k; DEFINE e := k; SPEC t[1] = 2 & e = k", "T"),
    ("FROZENVAR k : {p, q}; VAR s : signed word[2]; SPEC k = p -> AG k = p SPEC s < 0sd2_1", "TF"),
    ("SPEC (EBF 1..2 a) <-> EX (a | EX a) SPEC (ABG 1..2 a) <-> AX (a & AX a)", "TT"),
    ("SPEC (ABF 0..1 a) <-> (a | AX a) SPEC (EBG 0..1 a) <-> (a & EX a)", "TT"),
    ("SPEC E [a BU 1..2 b] <-> (a & EX (b | a & EX b))", "T"),
    ("LTLSPEC Y TRUE LTLSPEC Z FALSE LTLSPEC (a S b) & (a T b) <-> b LTLSPEC (a V b) -> b", "FTTT"),
    ("LTLSPEC (F [1,2] a) <-> X (a | X a) LTLSPEC (G [1,2] a) <-> X (a & X a)", "TT"),
    ("LTLSPEC G ((O [1,2] a) <-> Y (a | Y a)) LTLSPEC G ((H [1,2] a) <-> Z (a & Z a))", "TT"),
    ("LTLSPEC (a U [1,2] b) <-> a & X (b | a & X b) LTLSPEC G ((a S [1,1] b) <-> a & Y b)", "TT"),
    (INPUT + "INVARSPEC i -> !next(a)", "T"),
    (DEAD_END + "SPEC AG x != 1 SPEC AG EX TRUE LTLSPEC G x != 1 INVARSPEC x != 1", "TTTF"),
    ("ASSIGN next(x) := x; JUSTICE x = 1 SPEC x = 1 LTLSPEC x = 1 INVARSPEC x = 1", "TTF"),
    ("SPEC a SPEC !a", "FF"),
    ("COMPASSION (TRUE, a) SPEC AF a LTLSPEC F a", "FT"),
    (INPUT + "LTLSPEC (G F TRUE -> G F i) -> G i", "F"),
    ("VAR p : process m; LTLSPEC F p.v LTLSPEC G (running <-> _process_selector_ = main)" + TOGGLER, "FT"),
    ("VAR p : process m; FAIRNESS p.running LTLSPEC F p.v" + TOGGLER, "T"),
    ("INVAR x < 3 ASSIGN next(x) := x + 1;", REJECTED),
    ("INVAR x < 3 ASSIGN next(a) := case x < 3 : b; esac;", REJECTED),
    ("INVAR y > 0 SPEC x / y = 1", REJECTED),
    (ARRAY + "INVAR x < 3 SPEC t[x]", REJECTED),
    ("SPEC y != 0 -> x / y >= 0 SPEC x / y >= 0 | y = 0 INVARSPEC y = 0 ? TRUE : x / y >= 0", "TTT"),
    ("LTLSPEC G (y != 0 -> x / y >= 0)", REJECTED),
    (ARRAY + "LTLSPEC G (x = 3 | t[x])", "F"),
    ("INIT y = 1 ASSIGN init(x) := 3 / y; SPEC x = 3", "T"),
    ("INVAR y > 0 ASSIGN x := 3 / y; SPEC x > 0", "T"),
    ("INVAR y < 3 ASSIGN x := y + 1;", REJECTED),
    ("TRANS y > 0 TRANS x / y >= 0", REJECTED),
    (ARRAY + "DEFINE k := 3; TRANS k < 3 ? t[k] : b", REJECTED),
    (ARRAY + "VAR s : m(t, 3); MODULE m(t, k) INVARSPEC k < 3 ? t[k] : TRUE", REJECTED),
    ("VAR w : word[2]; ASSIGN init(w) := {0ud2_0, 0ud2_1};", REJECTED),
    ("VAR k : 1..1; ASSIGN init(k) := 1;", REJECTED),
    ("SPEC -7 / 2 = -3 & -7 mod 2 = -1 SPEC 2147483647 + 1 < 0", "TT"),
    ("SPEC uwconst(-1, 8) = 0ud8_255 SPEC swconst(1, 1) = -0sd1_1", "TT"),
    ("VAR t : array -1..3 of boolean; SPEC t[-0sd2_1] = t[3]", "T"),
    ("SPEC x-1 < 3", REJECTED),
    ("VAR a$#b : boolean; a--b : boolean; floor : boolean; SPEC a$#b | a--b | floor", "F"),
    ("SPEC x = {1} <-> x = 1", "T"),
    ("#define K 3\nSPEC x <= K", REJECTED),
    ('# 7 "from.cpp"\nSPEC x <= 3', "T"),
    ("PRED p := a;", REJECTED),
    ("MIRROR a", REJECTED),
    ("PSLSPEC FALSE -> FALSE -> FALSE; PSLSPEC always next(x) = x;", "FT"),
    ("PSLSPEC (F a & b) <-> F (a & b); PSLSPEC (G a -> b) <-> G (a -> b); PSLSPEC (X!a) <-> X a;", "TTT"),
]
DIFFERENT = [
    (INPUT + "COMPASSION (TRUE, i) LTLSPEC G i", "F", "T"),
    ("VAR p : process m; COMPASSION (TRUE, p.running) LTLSPEC G p.running MODULE m", "F", "T"),
    ("LTLSPEC (F [2,+oo) a) <-> X X F a", "T", REJECTED),
    ("LTLSPEC (a V [1,2] b) <-> !(!a U [1,2] !b)", "T", REJECTED),
    ("LTLSPEC G ((a T [1,2] b) <-> !(!a S [1,2] !b))", "T", REJECTED),
    ("LTLSPEC G (y = 0 | x / y >= 0)", "T", REJECTED),
    ("LTLSPEC G (y = 0 ? TRUE : x / y >= 0)", "T", REJECTED),
    ("TRANS y != 0 & x / y > 0 SPEC TRUE", "T", REJECTED),
    (ARRAY + "SPEC x > 5 ? t[3] : TRUE", REJECTED, "T"),
    ("VAR n : integer; INVARSPEC n + 1 > n", "T", REJECTED),
    ("VAR r : real; INVARSPEC r < 0.5", "F", REJECTED),
    ("INVARSPEC floor(x) = x", "T", REJECTED),
    ("INVARSPEC 2147483648 + 1 > 0", "T", REJECTED),
    ("INVARSPEC toint(0ud32_4000000000) < 9", "F", REJECTED),
    ("INVARSPEC toint(0sd33_1) = 1", "T", REJECTED),
    ("INVARSPEC toint(uwconst(x, 2)) = x", "T", REJECTED),
    ("INVARSPEC uwconst(1000, 40) = 0ud40_1000", "T", REJECTED),
    ("VAR t : array word[1] of boolean; INVARSPEC READ(WRITE(t, 0ud1_0, a), 0ud1_0) = a", "T", REJECTED),
    ("VAR typeof : boolean; CONSTARRAY : boolean; SPEC typeof | CONSTARRAY", "F", REJECTED),
    ("SPEC TRUE PSLSPEC always {a | !a};", "T?", "TT"),
    ("PSLSPEC always x in {0, 1} | count(a, b) < 3", "T", REJECTED),
    ("DEFINE n := 2; PSLSPEC forall k in {0:n} : next[k](x < 4);", "T", REJECTED),
]
CLAIMS = [(text, both, both) for text, both in SAME] + DIFFERENT


def riata_says(text):
    try:
        model = riata.load({"format": "smv", "text": HEADER + text})
    except riata.InputError:
        return REJECTED
    results = riata.check_all(model, engine="bdd" if model.system.is_finite else "smt", jobs=1)
    return "".join("FT"[result.holds] if result.exact else "?" for result in results)


@pytest.mark.parametrize(("text", "expected"), [claim[:2] for claim in CLAIMS])
def test_riata(text, expected):
    assert riata_says(text) == expected


@needs_nusmv
@pytest.mark.parametrize(("text", "expected"), [claim[::2] for claim in CLAIMS])
def test_nusmv(text, expected):
    verdicts = nusmv.check_text(f"{HEADER}{text}\n", 60).verdicts
    assert (REJECTED if verdicts is None else "".join("FT"[verdict] for verdict in verdicts)) == expected


# The text; then for Riata and for NuSMV the flags, the exit status and a pattern of what is printed.
PRINTED = [
    (
        "INVARSPEC x < 9 LTLSPEC y < 9 SPEC x < 8",
        ("check --json", 0, "x < 9.*y < 9.*x < 8"),
        ("", 0, "x < 8.*y < 9.*x < 9"),
    ),
    ("SPEC a", ("check", 1, "violated"), ("", 0, "is false")),
    ("SPEC x / y = 1", ("check", 2, "line 2, column 8.*y = 0"), ("", 1, "line 2: Division by zero")),
    (DIES + "SPEC AG a", ("check", 0, "holds"), ("-coi", 0, "is false")),
    (DIES + "SPEC AG a", ("check", 0, "holds"), ("", 0, "is true")),
    (DEAD_END + "LTLSPEC G x != 1", ("check --engine bmc --bound 4", 3, "unknown"), ("-bmc", 0, "is false")),
    (DEAD_END + "LTLSPEC G x != 1", ("check", 0, "dead end"), ("", 0, r"\A(?!.*(?i:warning|deadlock))")),
    ("SPEC AG (x > 3 -> a)", ("check", 0, "never"), ("", 0, r"\A(?!.*(?i:warning))")),
    ("INIT FALSE SPEC a", ("check", 0, "no initial state"), ("", 0, "WARNING.*initial states")),
    ("FAIRNESS FALSE SPEC a", ("check", 0, "fair"), ("", 0, "WARNING.*Fair states")),
    ("FAIRNESS FALSE LTLSPEC a", ("check", 0, "fair"), ("", 0, r"\A(?!.*(?i:warning))")),
    ("VAR t : array word[1] of boolean; SPEC TRUE", ("check", 0, "holds"), ("-bmc", 1, "Impossible")),
    ("COMPASSION (a, b) SPEC AF b", ("check", 1, "ignores COMPASSION"), ("", 0, "(?i)warning.*compassion")),
    (
        "VAR w : word[4]; " + INPUT + "INIT a & w = 0ud4_5 INVARSPEC a",
        ("check", 1, "w = 5[^\n]*i = TRUE"),
        ("", 0, "State: 1.1.*w = 0ud4_5.*Input: 1.2.*i = TRUE.*State: 1.2"),
    ),
    ("VAR w : word[20];", ("info", 0, "67108864"), ("-r", 0, r"6\.71089e\+07")),
    ("COMPUTE MIN[a, b]", ("check", 0, "computed: MIN.* is 0"), ("", 0, "the result of MIN.* is 0")),
    ("FAIRNESS FALSE COMPUTE MAX[a, b]", ("check", 0, "is undefined"), ("", 0, "the result of MAX.* is 0")),
]


@pytest.mark.parametrize(("text", "run"), [claim[:2] for claim in PRINTED])
def test_what_riata_prints(cli, tmp_path, text, run):
    (path := tmp_path / "model.smv").write_text(HEADER + text)
    status, out, err = cli(*run[0].split(), path)
    assert status == run[1]
    assert re.search(run[2], out + err, re.DOTALL), out + err


@needs_nusmv
@pytest.mark.parametrize(("text", "run"), [claim[::2] for claim in PRINTED])
def test_what_nusmv_prints(text, run):
    status, printed = nusmv.transcript(f"{HEADER}{text}\n", 60, run[0].split())
    assert status == run[1]
    assert re.search(run[2], printed, re.DOTALL), printed


def test_only_riata_takes_another_top_module(cli, tmp_path):
    (path := tmp_path / "model.smv").write_text(text := "MODULE top SPEC TRUE\n")
    assert cli("check", path, "--main", "top")[0] == 0
    assert not nusmv.available() or nusmv.transcript(text, 60)[0] == 1
