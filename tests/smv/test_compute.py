"""COMPUTE MIN and MAX: NuSMV's numbers, and how they are reported."""

import json
import random
from xml.etree import ElementTree

import pytest

import riata
from scripts.peers import nusmv
from tests.smv import random_models as generate

TIMER = "MODULE main VAR t : 0..5; ASSIGN init(t) := 0; next(t) := t = 5 ? 0 : {t + 1, 5};\n"


@pytest.mark.skipif(not nusmv.available(), reason="NuSMV is not installed")
@pytest.mark.parametrize("seed", range(6))
def test_nusmv_agrees(smv, seed):
    rng = random.Random(seed)
    text = generate.program(rng)
    for word in ["MIN", "MAX"] * 8:
        start, final = (generate.ctl(rng, rng.choice([0, 0, 1, 2])) for _ in range(2))
        text += f"COMPUTE {word} [{start} & {generate.atom(rng)}, {final}]\n"
    answer = nusmv.check_text(text + "SPEC FALSE\n", 60)
    # With no fair path at all, NuSMV makes some maxima 0.
    expected = ["infinity", "undefined"] * 8 if answer.verdicts == [True] else answer.values
    assert [str(result.value) for result in riata.check_all(smv(text), jobs=1)] == expected


def test_values(smv):
    expected = {
        "MIN [t = 1, t = 5]": 1,
        "MAX [t = 1, t = 5]": 4,
        "MAX [t = 1, t = 1]": 0,
        "MAX [t = 1, t = 4]": "infinity",
        "MIN [t = 0, AX t = 0]": 1,
        "MIN [t = 1, FALSE]": "infinity",
        "MAX [FALSE, t = 1]": "undefined",
    }
    results = riata.check_all(smv(TIMER + "".join(f"COMPUTE {text};" for text in expected)), jobs=1)
    assert {result.formula: result.value for result in results} == expected
    assert all(result.verdict == "computed" and result.exact and not result.holds for result in results)
    assert "first condition is never true" in results[-1].warnings[0]
    assert riata.Result.from_dict(results[2].to_dict()).value == 0


def test_only_states_on_fair_paths_count(smv):
    text = "ASSIGN init(x) := 0; next(x) := case x = 0 : {1, 3}; x = 3 : 3; TRUE : 2; esac;"
    text += "COMPUTE MIN [x = 0, x > 1] COMPUTE MAX [x = 0, x = 2] "
    assert [result.value for result in riata.check_all(smv(text), jobs=1)] == [1, "infinity"]
    assert [result.value for result in riata.check_all(smv(text + "FAIRNESS x = 2"), jobs=1)] == [2, 2]


def test_the_command_shows_the_number_and_succeeds(cli, tmp_path):
    (path := tmp_path / "timer.smv").write_text(TIMER + "COMPUTE NAME soon := MIN [t = 1, t = 4]")
    status, out, _ = cli("check", path, "--junit", tmp_path / "report.xml")
    assert (status, out.splitlines()[0]) == (0, "computed: soon: MIN [t = 1, t = 4] is 3")
    (note,) = ElementTree.parse(tmp_path / "report.xml").find("*/testcase")
    assert (note.tag, note.text.splitlines()[0]) == ("system-out", out.splitlines()[0])
    assert json.loads(cli("check", path, "--json")[1])["results"][0]["value"] == 3
    path.write_text(TIMER + "COMPUTE MIN [t = 1, t = 4] INVARSPEC t < 5")
    assert cli("check", path)[0] == 1


def test_what_bdds_cannot_take_is_unknown(smv):
    (other_engine,) = riata.check_all(smv("COMPUTE MIN [a, b]"), engine="bmc")
    (unbounded,) = riata.check_all(smv("VAR n : integer; COMPUTE MIN [n = 0, b]"))
    assert "--engine bdd" in other_engine.reason
    assert "finite types" in unbounded.reason


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("COMPUTE [a, b]", "MIN or MAX"),
        ("COMPUTE MIN [a, b] c", "found 'c'"),
        ("COMPUTE MIN [x, b]", "MIN takes a boolean"),
        ("COMPUTE MAX [F a, b]", "cannot stand in COMPUTE"),
        ("IVAR i : boolean; COMPUTE MAX [i, b]", "input variable"),
    ],
)
def test_a_fault_costs_only_its_property(smv, text, message):
    faulty, other = riata.check_all(smv(f"{text} SPEC TRUE"), engine="bdd", jobs=1)
    assert (faulty.verdict, faulty.logic, other.verdict) == ("unknown", "COMPUTE", "holds")
    assert faulty.reason.startswith("it has a fault at line 2, column ")
    assert message in faulty.reason
