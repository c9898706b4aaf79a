"""`riata convert` to AIGER keeps every verdict, and names what it leaves out."""

import random
import shutil
import subprocess
from pathlib import Path

import pytest

import riata
from tests.smv import random_models as generate

EXAMPLES = Path(__file__).parents[2] / "examples"
SMV = """MODULE main VAR x : 0..2; ASSIGN init(x) := 0; next(x) := (x + 1) mod 3;
INVARSPEC NAME small := x < 2
LTLSPEC NAME again := G F x = 0
CTLSPEC NAME back := AG EF x = 0
LTLSPEC G (x = 1 -> X x = 2)
"""
FSP = """P = (a -> (b -> P | c -> {last})).
assert Twice = [](a -> X !a)
assert Often = []<>b
progress B = {{b}}"""
AIGER = (
    "aag 3 1 2 1 0 2 1 1 1\n2\n4 2 4\n6 4 1\n7\n4\n7\n3\n1\n6\n5\ni0 go\no0 out\nb1 low\nj0 on\nc\na remark\n"
)


def verdicts(model, *formulas, **options):
    results = riata.check_all(model, formulas or None, jobs=1, **options)
    assert all(result.exact for result in results)
    return {result.name or result.formula: result.holds for result in results}


def random_model(seed):
    rng = random.Random(seed)
    program = generate.irregular_program if seed % 4 else generate.program
    return riata.load({"format": "smv", "text": program(rng) + generate.linear_specifications(rng)})


@pytest.mark.parametrize("seed", range(20, 28))
def test_every_linear_property_keeps_its_verdict(tmp_path, seed):
    riata.convert(model := random_model(seed), path := tmp_path / "m.aag", property="*")
    assert verdicts(path, engine="bdd") == verdicts(model, engine="bdd")


@pytest.mark.skipif(not shutil.which("berkeley-abc"), reason="ABC is not installed")
@pytest.mark.parametrize("seed", range(30, 36))
def test_abc_agrees(tmp_path, seed):
    model, path = random_model(seed), tmp_path / "m.aig"
    for number in (7, 8):
        riata.convert(model, path, property=number)
        script = f"read {path}; logic; undc; strash; zero; fold; pdr"
        said = subprocess.run(
            ["berkeley-abc", "-c", script], capture_output=True, text=True, check=True
        ).stdout
        (holds,) = verdicts(model, property=number, engine="bdd").values()
        assert ("Property proved" in said, "was asserted" in said) == (holds, not holds), said


def test_what_is_left_out_is_named(cli, tmp_path):
    (model := tmp_path / "m.smv").write_text(SMV)
    status, _, err = cli("convert", model, path := tmp_path / "m.aig")
    assert (status, [line.split()[3] for line in err.splitlines()]) == (0, ["again,", "back,"])
    assert verdicts(path, engine="bdd") == {"small": False, "G (x = 1 -> X x = 2)": True}
    assert cli("convert", model, path, "--property", "again") == (0, "", "")
    assert (verdicts(path, engine="bdd"), len(riata.load(path).aig.justice)) == ({"again": True}, 1)
    assert cli("convert", model, path, "--logic", "ctl", "-f", "AG x < 3") == (0, "", "")
    assert (verdicts(path, engine="bdd"), len(riata.load(path).aig.bad)) == ({"AG x < 3": True}, 1)


@pytest.mark.parametrize(
    ("text", "output", "flags", "status", "said"),
    [
        (SMV, "o.aig", ["--property", "back"], 2, "no chosen property"),
        (SMV, "o.aig", ["--property", "smal"], 2, "did you mean small"),
        (SMV, "o.json", ["-f", "G x < 2"], 2, "only AIGER"),
        ("MODULE main VAR n : integer; INVARSPEC n > 0", "o.aig", [], 3, "n is unbounded"),
    ],
)
def test_a_refusal_writes_nothing(cli, tmp_path, text, output, flags, status, said):
    (model := tmp_path / "m.smv").write_text(text)
    found, _, err = cli("convert", model, tmp_path / output, *flags)
    assert (found, said in err, list(tmp_path.iterdir())) == (status, True, [model])


def test_a_circuit_loses_nothing_but_what_is_not_chosen(cli, tmp_path):
    (model := tmp_path / "m.aag").write_text(AIGER)
    riata.convert(model, tmp_path / "binary.aig")
    riata.convert(tmp_path / "binary.aig", back := tmp_path / "back.aag")
    assert (back.read_text(), (tmp_path / "binary.aig").read_bytes()[:4]) == (AIGER, b"aig ")
    riata.convert(model, back, property="low")
    assert verdicts(back, engine="bdd") == verdicts(model, property="low", engine="bdd")
    status, _, err = cli("convert", model, model, "--property", "low")
    assert (status, "would overwrite" in err, model.read_text()) == (2, True, AIGER)


def test_a_kripke_structure(tmp_path):
    model, path = EXAMPLES / "microwave.json", tmp_path / "m.aig"
    formulas = ["G (heat -> closed)", "G (start -> X start)", "G (start -> F heat)", "G F true"]
    riata.convert(model, path, formulas)
    assert verdicts(path, engine="bdd") == verdicts(model, *formulas)
    assert set(verdicts(model, *formulas).values()) == {True, False}
    with pytest.warns(UserWarning, match="states no properties"):
        riata.convert(model, path)


@pytest.mark.parametrize(
    ("last", "written"),
    [
        ("STOP", {"deadlock": False, "safety": True, "Twice": True}),
        ("END", {"deadlock": True, "safety": True, "Twice": True}),
        ("ERROR", {"deadlock": True, "safety": False}),
    ],
)
def test_a_network(tmp_path, last, written):
    model = {"format": "fsp", "text": FSP.format(last=last)}
    with pytest.warns(UserWarning, match="left out: (.*Often|B),"):
        riata.convert(model, tmp_path / "m.aig")
    assert verdicts(tmp_path / "m.aig", engine="bdd") == written
    assert [r.holds for r in riata.check_all(model, property=list(written))] == list(written.values())


def test_btor2_keeps_its_depth_and_constraints(tmp_path):
    lines = "sort bitvec 1, sort bitvec 2, input 1 go, state 2 n, zero 2, init 2 4 5, uext 2 3 1, add 2 4 7, "
    lines += "next 2 4 8, redand 1 4, bad 10 full, and 1 10 3, constraint -12, bad 12 past"
    text = "".join(f"{number} {line}\n" for number, line in enumerate(lines.split(", "), 1))
    riata.convert(model := {"format": "btor2", "text": text}, path := tmp_path / "m.aag")
    for each in (model, path):
        full, past = riata.check_all(each, engine="bmc")[0], riata.check_all(each, engine="ic3")[1]
        assert (full.name, len(full.counterexample.steps), past.name, past.holds) == ("full", 4, "past", True)
