"""Words and integers. The `smv` fixture declares the booleans a b c d and x y : 0..3."""

import operator
import random

import pytest

import riata
from scripts.peers import nusmv

ENGINES = ("bdd", "bmc", "smt")
WIDE = "VAR w : unsigned word[32]; ASSIGN w := 0ud32_4000000000;\n"
FIXED = "DEFINE w := 0ud32_4000000000; "
OVERFLOWS = "x + 2147483647 > 0"
"""True of the integers, and false at 32 bits."""


def verdicts(model, engine="bdd", formulas=None):
    results = riata.check_all(model, formulas, engine=engine, timeout=20, jobs=1)  # so one worker serves
    return [result.holds if result.exact else None for result in results]


def invariants(conditions):
    return "".join(f" INVARSPEC {condition}\n" for condition in conditions)


def constant(value, width, signed):
    return f"0{'us'[signed]}b{width}_{value % 2**width:b}"


@pytest.mark.parametrize("engine", ENGINES)
def test_a_large_word_is_no_small_integer(smv, engine):
    model = smv("VAR w : word[32]; ASSIGN init(w) := 0ud32_4000000000; next(w) := w; INVARSPEC toint(w) < 9")
    assert verdicts(model, engine) == [False]


@pytest.mark.parametrize(("engine", "unbounded"), [*((e, "") for e in ENGINES), ("smt", "VAR n : integer;")])
def test_a_wide_word_is_its_true_integer(smv, engine, unbounded):
    expected = {
        "toint(w) < 9": False,
        "toint(w) + 0 < 9": False,
        "toint(w) * 2 = 8000000000": True,
        "-toint(w) < 0 & abs(toint(w)) > 2147483648": True,
        "toint(w) / 2 = 2000000000 & toint(w) mod 7 = 3": True,
        "min(toint(w), 9) = 9": True,
        "toint(w) = 2000000000 + 2000000000": True,
        "2000000000 + 2000000001 < toint(w)": False,
        "toint(w) > 9 -> x + 2147483647 + 1 < 0": False,
        "(a ? toint(w) : 0) < 9": False,
        "toint(w) in {-294967296, 1}": False,
        "toint(w) in 3999999999..4000000001": True,
        "twice < 9": False,
        "t[toint(w) / 2000000000] = 7": True,
        "0ud4_1 << toint(w) / 2000000000 = 0ud4_4": True,
        "uwconst(toint(w) * 2, 33) != w :: 0ud1_0": False,
        "swconst(-toint(w), 33) != -signed(extend(w, 1))": False,
        "!bool(toint(w) * 4194304)": False,
        "floor(toint(w)) > sizeof(w) * 100000000": True,
        "2147483648 + 0 < 9": False,
        "-2147483648 - 1 < 0": True,
    }
    text = f"{unbounded} {WIDE} DEFINE twice := toint(w) * 2; t := [5, 6, 7];" + invariants(expected)
    assert dict(zip(expected, verdicts(smv(text), engine), strict=True)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (FIXED + f"INVARSPEC {OVERFLOWS} INVARSPEC {OVERFLOWS} & toint(w) > 9", [False, True]),
        (FIXED + f"DEFINE k := {OVERFLOWS}; INVARSPEC k & toint(w) > 9 INVARSPEC k", [True, False]),
        (FIXED + f"INVARSPEC {OVERFLOWS} ASSIGN y := min(toint(w), 2); INVARSPEC y = 2", [True, True]),
        (FIXED + f"VAR s : m(toint(w)); INVARSPEC {OVERFLOWS} MODULE m(p) INVAR p > 0", [True]),
        (FIXED + "INVARSPEC toint(w) < 9 | x * 1000000000 < 2100000000", [False]),
        (FIXED + "ASSIGN b := toint(w) > 9 & x * 2000000000 > 2147483647; INVARSPEC !b", [False]),
        ("VAR z : {-2147483648, 1}; INVARSPEC z - 5 > -9", [False]),
        (
            "VAR t : array -2..2 of boolean; s : signed word[2]; INVARSPEC s = -0sd2_2 -> t[s] = t[-0sd2_2]",
            [True],
        ),
        ("VAR z : {1, 4000000000}; INVARSPEC z + 0 < 9", [False]),
        ("VAR z : -2147483648..2147483647; INVARSPEC z + 1 > z", [True]),
        ("VAR z : 0..100000000000000000000; INVARSPEC z < 100000000000000000000", [False]),
        ("INVARSPEC uwconst(a ? 3 * 2000000000 : 0, 40) != 0ud40_6000000000", [False]),
        ("INVARSPEC swconst(2147483647 + 1, 40) < 0sd40_0", [False]),
        ("INVARSPEC x < 2 -> swconst(x, 2) >= 0sd2_0", [True]),
        ("VAR t : array -2..1 of boolean; s : signed word[2]; INVARSPEC t[s] = t[toint(s)]", [True]),
    ],
)
def test_where_nothing_wraps(smv, text, expected):
    assert [verdicts(smv(text), engine) for engine in ENGINES] == [expected] * len(ENGINES)


def test_a_later_formula_changes_no_other(smv):
    model = smv(WIDE + "DEFINE twice := toint(w) * 2;")
    formulas = ["G twice < 9", f"G {OVERFLOWS}", "G 2000000000 * 4 = twice", f"G {OVERFLOWS}"]
    assert verdicts(model, formulas=formulas) == [False, False, True, False]


def test_a_wide_word_in_one_formula_excuses_no_overflow_in_the_next(smv):
    model = smv("VAR t : array 1..2 of boolean; w : word[32];")
    assert riata.check(model, "G toint(w) >= 0").holds
    with pytest.raises(riata.InputError, match="index 0"):
        riata.check(model, "G t[2000000000 * 2 / 2000000000] = t[2]")


def test_numbers_without_a_width_are_left_to_smt(smv):
    model = smv(f"INVARSPEC x + {10**2500} < 1 INVARSPEC 2147483647 + 1 < 0.5")
    assert (verdicts(model, "bmc"), verdicts(model, "smt")) == ([None, None], [False, False])


def test_a_huge_range_is_not_spelled_out(smv):
    model = smv("INVARSPEC 0..100000000000000000000 in {1, 2}")
    assert [verdicts(model, engine) for engine in ENGINES] == [[None]] * len(ENGINES)


@pytest.mark.parametrize("unbounded", ["", "VAR n : integer; "])
@pytest.mark.parametrize(
    ("text", "place", "cause"),
    [
        ("INVARSPEC uwconst(x + 1, 2) > 0ud2_0", "uwconst", "4 does not fit in unsigned word[2] when x = 3"),
        ("INVARSPEC uwconst(x - 1, 8) > 0ud8_0", "uwconst", "-1 does not fit in unsigned word[8]"),
        ("INVARSPEC signed word[2](x) < 0sd2_1", "signed word[2]", "does not fit in signed word[2]"),
        ("INVARSPEC uwconst(toint(w), 31) > 0ud31_0", "uwconst", "does not fit in unsigned word[31]"),
        ("INVARSPEC uwconst(-3, 2) = 0ud2_1", "uwconst", "-3 does not fit"),
        ("INVARSPEC uwconst(-1, 70) = 0ud70_1", "uwconst", "-1 does not fit"),
        ("ASSIGN x := toint(w[1:0] :: 0ud32_0);", "x :=", "cannot assign the value"),
        ("DEFINE t := [a, b]; INVARSPEC t[0ud64_4294967297]", "[0ud", "index 4294967297 is outside"),
        ("DEFINE t := [a, b]; INVARSPEC t[toint(w[0:0] :: 0ud32_0)]", "[toint", "index 4294967296 is"),
        ("INVARSPEC w << toint(w[0:0] :: 0ud32_0) = w", "<<", "shift by 4294967296"),
    ],
)
def test_what_does_not_fit_is_refused(smv, unbounded, text, place, cause):
    with pytest.raises(riata.InputError) as raised:
        smv(f"{unbounded}{WIDE}{text}")
    assert cause in raised.value.message
    assert (raised.value.line, raised.value.column) == (3, text.index(place) + 1)


def test_an_unbounded_integer_needs_a_guard_to_become_a_word(smv):
    text = "VAR n : integer; INVARSPEC {} -> toint(swconst(n, 3)) = n"
    assert verdicts(smv(text.format("n >= -4 & n <= 3")), "smt") == [True]
    for guard, value in (("n >= -5 & n <= 3", -5), ("n >= -4 & n <= 4", 4)):
        with pytest.raises(riata.InputError, match=f": {value} does not fit"):
            smv(text.format(guard))


AS_IN_NUSMV = {
    "toint(a ? 0ud31_2000000000 : 0ud31_1) * 2 < 9": True,
    "toint(signed(0ud32_4000000000)) = -294967296": True,
    "toint(0sb1_1) = -1 & toint(word1(a)) = toint(a)": True,
    "bool(65536 * 65536)": False,
    "sizeof(0ud40_1) * 100000000 < 0": True,
    "resize(0sd4_6, 3) = 0sd3_2 & resize(-0sd4_7, 3) = -0sd3_3 & resize(0ud4_14, 2) = 0ud2_2": True,
    "extend(-0sd4_1, 2) = -0sd6_1 & resize(0ud70_4294967301, 32) = 0ud32_5": True,
    "uwconst(-2, 2) = 0ud2_2 & uwconst(-1, 64) = !0ud64_0": True,
    "swconst(1, 1) < swconst(0, 1) & swconst(2, 1) = 0sb1_0": True,
    "uwconst(2147483647 + 1, 32) = 0ud32_2147483648": True,
    "0ud4_1 << 0ud64_1 = 0ud4_2": True,
    "t[-0sd2_1] = t[3]": True,
    "t[s] = t[toint(unsigned(s))]": True,
    "t[s] = t[toint(s)]": False,
    "t[-0sd64_1] = t[-1]": True,
    f"t[extend(w[0:0], 40)] & {OVERFLOWS} | !t[w[0:0]]": False,
    f"{OVERFLOWS} + (x > 5 ? toint(w) : 0)": False,
    f"{OVERFLOWS} | (toint(w) > 0 & FALSE)": False,
}
NARROW = (
    "MODULE main VAR a : boolean; x : 0..3; w : word[32]; s : signed word[2]; t : array -2..3 of boolean;"
    " DEFINE unused := toint(w);" + invariants(AS_IN_NUSMV)
)


@pytest.mark.parametrize("engine", [*ENGINES, "NuSMV"])
def test_what_nusmv_accepts_keeps_its_meaning(smv, engine):
    if engine == "NuSMV" and not nusmv.available():
        pytest.skip(nusmv.MISSING)
    found = nusmv.check_text(NARROW, 60).verdicts if engine == "NuSMV" else verdicts(smv(NARROW), engine)
    assert dict(zip(AS_IN_NUSMV, found, strict=True)) == AS_IN_NUSMV


def _quotient(left, right):
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


_OPERATORS = {"({} + {})": operator.add, "({} - {})": operator.sub, "({} * {})": operator.mul}
_OPERATORS |= {"({} / {})": _quotient, "({} mod {})": lambda a, b: a - b * _quotient(a, b)}
_OPERATORS |= {"min({}, {})": min, "max({}, {})": max}


@pytest.mark.parametrize("signed", [False, True])
@pytest.mark.parametrize("width", [31, 32, 33, 64, 70])
def test_against_python(smv, width, signed):
    rng = random.Random(2 * width + signed)
    low = -(2 ** (width - 1)) * signed
    high = low + 2**width - 1
    is_narrow = width - signed <= 31
    conditions = []
    for _ in range(3):
        value = rng.choice([low, high, rng.randint(low, high), rng.randint(low, high)])
        text = f"toint(a ? {constant(value, width, signed)} : {constant(0, width, signed)})"
        for form in rng.sample(list(_OPERATORS), 2):
            other = rng.choice([-1, 1]) * rng.randrange(1, 2 ** rng.choice([2, 16, 31]))
            text, value = form.format(text, other), _OPERATORS[form](value, other)
            value = (value + 2**31) % 2**32 - 2**31 if is_narrow else value
        # No wide literal, since that alone would stop the wrapping.
        conditions.append(f"{text} = toint({constant(value, 32 if is_narrow else width + 64, True)})")
    # The replay of the counterexample has the interpreter compute each value as well.
    model = smv(f"INVARSPEC !(a & {' & '.join(conditions)})")
    assert [verdicts(model, engine) for engine in ENGINES] == [[False]] * len(ENGINES)


def test_a_constant_that_grows_too_long_is_refused(smv):
    squares = "".join(f"d{n + 1} := d{n} * d{n}; " for n in range(40))
    with pytest.raises(riata.InputError, match=r"column \d+: this value has more than 4,096 digits"):
        riata.info(smv(f"MODULE main VAR i : integer; DEFINE d0 := 9; {squares} VAR w : word[d40];"))


def test_a_trace_whose_numbers_grow_too_long_is_unknown(smv):
    model = smv(
        "MODULE main VAR i : integer; n : 0..15;"
        "ASSIGN init(i) := 9; next(i) := i * i; init(n) := 0; next(n) := (n + 1) mod 16;"
    )
    assert "too many digits" in riata.check(model, "G (n < 13 | i < 0)").reason
