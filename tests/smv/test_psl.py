"""PSLSPEC: NuSMV's verdicts on random properties, and what Riata does with the rest of PSL."""

import random

import pytest

import riata
from scripts.benchmarks import field
from scripts.contests import Problem
from scripts.peers import nusmv
from tests.smv import random_models as generate

COUNTER = "ASSIGN init(x) := 0; next(x) := (x + 1) mod 4;\n"
CONNECTIVES = ["&", "|", "->", "<->", "xor"]
UNTILS = [word + end for word in ("until", "before") for end in ("", "!", "_", "!_")]


def atom(rng, bound, is_ctl=False):
    choices = ["a", "b", "!a", f"x = {rng.randrange(5)}", f"x > {rng.randrange(4)}", "e != p", "w == 0ud2_1"]
    choices += ["(a || b && x < 2)", "(a ? x = 1 : b)"]
    choices += ["(a ^ b)", "select(w, 1, 1) = 0ud1_0"] * (not is_ctl)  # NuSMV crashes on these in CTL
    return rng.choice(choices + 4 * bound)


def psl(rng, depth, is_ctl, bound):
    """Brackets are often left out, so that precedence counts."""
    if depth == 0:
        return atom(rng, bound, is_ctl)

    def part(bound=bound):
        text = psl(rng, rng.choice([depth - 1, rng.randrange(depth)]), is_ctl, bound)
        return f"({text})" if rng.random() < 0.4 else text

    kind, strong, low = rng.random(), rng.choice(["", "!"]), rng.randrange(3)
    if kind < 0.12:
        values, use = rng.choice(
            [("{0:1}", "x = K"), ("{0, 2:3}", "t[K]"), ("boolean", "a = K"), ("{p, r}", "e = K")]
        )
        body = part([*bound, use.replace("K", f"k{depth}")])
        return f"({rng.choice(['forall', 'forany'])} k{depth} in {values} : ({body}))"
    if kind < 0.35:
        return f"{part()} {rng.choice(CONNECTIVES + ['xnor'] * (not is_ctl))} {part()}"
    if kind < 0.4:
        return f"!({part()})"
    if is_ctl:
        quantifier = rng.choice("AE")
        return (
            f"{quantifier}{rng.choice('XFG')} {part()}"
            if kind < 0.85
            else f"{quantifier}[{part()} U {part()}]"
        )
    if kind < 0.6:
        return (
            f"{rng.choice(['always', 'never', 'eventually!', 'next', 'next!', 'X', 'X!', 'F', 'G'])} {part()}"
        )
    if kind < 0.8:
        return f"{part()} {rng.choice(UNTILS)} {part()}"
    event, each = f"({atom(rng, [])})", rng.choice("ae")
    counted = [f"next{strong}[{low}]", f"X{strong}[{low}]", f"next_{each}{strong}[{low}:2]"]
    counted += [f"next_event{strong}{event}", f"next_event{strong}{event}[2]"]
    counted += [f"next_event_{each}{strong}{event}[{low + 1}:3]"] * 2
    return f"[{part()} {rng.choice('UW')} {part()}]" if kind < 0.85 else f"{rng.choice(counted)}({part()})"


@pytest.mark.skipif(not nusmv.available(), reason="NuSMV is not installed")
@pytest.mark.parametrize("seed", range(4))
def test_nusmv_agrees(smv, seed):
    rng = random.Random(seed)
    text = generate.program(rng, compassion=False) + "DEFINE t := [a, b, x < 2, !a];\n"
    text += "".join(f"PSLSPEC {psl(rng, rng.randint(1, 3), number % 4 == 0, [])};\n" for number in range(20))
    found = [result.holds for result in riata.check_all(smv(text), engine="bdd", jobs=1) if result.exact]
    assert found == nusmv.check_text(text, 60).verdicts


def test_each_operator_on_a_counter(smv):
    expected = {
        "always (x = 1 -> eventually! x = 3)": True,
        "never x = 3": False,
        "next[2](x = 2) & X![3](x = 3) & next [x = 1 U x = 2]": True,
        "next_a[1:2](x > 0) & next_e[2:3](x = 3) & !next_a[1:inf](x > 0)": True,
        "x < 2 until! x = 2": True,
        "x < 2 until!_ x = 2": False,
        "x < 4 until FALSE": True,
        "x = 1 before x = 1": False,
        "x = 1 before_ x = 1": True,
        "x = 4 before! FALSE": False,
        "next_event(x > 1)[2](x = 3) & next_event(FALSE)(FALSE)": True,
        "next_event!(FALSE)(TRUE)": False,
        "next_event_e(x > 1)[2:3](x = 2) & !next_event_a(x > 1)[2:3](x = 2)": True,
        "forall i in {0:2} : forany j in {i:3} : next[i](x = j)": True,
        "forall i in {0:3} : AG EF x = i": True,
    }
    model = smv(COUNTER + "".join(f"PSLSPEC {text};\n" for text in expected))
    results = riata.check_all(model, engine="bdd", jobs=1)
    assert {result.formula: result.holds for result in results if result.exact} == expected
    assert [result.logic for result in results[-2:]] == ["LTL", "CTL"]


def test_names_instances_and_parameters(smv):
    model = smv(
        "MODULE m(v, n) PSLSPEC NAME late := next[n](v = 2);\n"
        f"MODULE main VAR x : 0..3; p : m(x, 2); q : m(x, 1); {COUNTER} PSLSPEC always v < 4 IN p;"
    )
    found = [(r.name, r.formula, r.holds) for r in riata.check_all(model, engine="bdd", jobs=1)]
    assert found == [
        ("p.late", "next[n](v = 2) IN p", True),
        ("q.late", "next[n](v = 2) IN q", False),
        (None, "always v < 4 IN p", True),
    ]


def test_atoms_show_the_values_of_variables(smv):
    (prop,) = smv("PSLSPEC forall i in {1, 3} : never x = i;").properties(riata.Options())
    assert prop.formula.atoms == ("x = 1", "x = 3")


def test_other_psl_is_unknown_and_named(smv):
    named = {
        "always {a; b[*2]}": "sequences (SEREs)",
        "always ({a} |=> {b}!)": "suffix implication |=>",
        "(always a) abort b": "abort",
        "within!(a, b){c}": "within!",
        "whilenot_(a){b}": "whilenot_",
        "always (rose(a) -> b)": "rose",
        "(always a) @ b": "clocks",
        "forall i[0:1] in boolean : i[0]": "forall over an array",
        "AG always a": "operators of both",
        "a ? X b : c": "inside case or ?:",
    }
    *others, last = riata.check_all(
        smv("".join(f"PSLSPEC {text};\n" for text in named) + "SPEC TRUE"), jobs=1
    )
    assert last.holds
    for result, construct in zip(others, named.values(), strict=True):
        assert result.verdict == "unknown"
        assert construct in result.reason


@pytest.mark.parametrize(
    ("text", "at", "message"),
    [
        ("always nope", "nope", "undefined"),
        ("always 4 / x > 0", "/", "division by zero"),
        ("always a IN nope", "nope", "not a module instance"),
        ("forall y in {0:1} : x = y -> y = 1", "y = 1", "scope of y has ended"),
        ("never x", "x", "never takes a boolean"),
        ("always (a &)", ")", "expected a name"),
        ("eventually b", "b", "eventually!"),
        ("a U b", "U", "stands in brackets"),
        ("next[x](a)", "x]", "constant integer"),
        ("next_e[2:1](a)", "[", "bounds rise"),
        ("next_event(a)[0](b)", "[", "counts from 1"),
        ("forall i in {2:0} : a", "2", "empty"),
        ("forall k in boolean : forall k in {1} : a", "k in {", "already has"),
        ("forall k in {0:2000000000} : a", "k", "limit"),
        ("forall j in {0:9999} : forall k in {0:999} : a", "j", "limit"),
        ("next_event(a)[90000](next_event(b)[80000](c))", "[8", "limit"),
    ],
)
def test_a_fault_has_its_place_and_costs_only_its_property(smv, text, at, message):
    faulty, other = riata.check_all(smv(f"PSLSPEC\n{text};\nSPEC TRUE"), engine="bdd", jobs=1)
    assert (faulty.verdict, faulty.logic, other.verdict) == ("unknown", "PSLSPEC", "holds")
    assert faulty.reason.startswith(f"it has a fault at line 3, column {text.index(at) + 1}: ")
    assert message in faulty.reason


def test_psl_keywords_are_names_elsewhere(smv):
    model = smv("DEFINE always := a; until := !a; PSLSPEC always until; LTLSPEC G (always | until)")
    assert [result.verdict for result in riata.check_all(model, engine="bdd", jobs=1)] == ["unknown", "holds"]


def test_the_field_benchmark_lists_psl_last_as_nusmv_does(tmp_path):
    path = tmp_path / "mixed.smv"
    path.write_text("MODULE main VAR a : boolean; PSLSPEC always a; COMPUTE MIN [a, a] INVARSPEC a | !a")
    assert field.riata(Problem("mixed", path), 120, ("--engine", "bdd")).verdicts == [True, False]
