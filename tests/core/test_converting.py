"""`riata convert` says what it loses."""

import warnings
from pathlib import Path

import pytest

import riata

EXAMPLES = Path(__file__).parents[2] / "examples"
SMV = "MODULE main VAR a : boolean; "
CHAIN = '{"states": {"s": ["next"]}, "initial": ["s"], "transitions": [["s", "s", 1]]}'


@pytest.mark.parametrize(
    ("name", "text", "output", "said"),
    [
        ("m.smv", SMV + "FAIRNESS a", "o.json", ["fairness constraints (1)"]),
        (
            "m.smv",
            SMV + "COMPASSION (a, !a) LTLSPEC G F a",
            "o.smv",
            ["fairness", "specifications (1)", "numbered"],
        ),
        ("m.smv", SMV + "TRANS a", "o.json", ["dead ends (1)"]),
        ("m.smv", SMV + "n : 0..99; IVAR i : boolean;", "o.npz", ["inputs: i", "too many values: n"]),
        (
            "m.smv",
            SMV + "DEFINE b := !a; k := toint(a); c := a & !a;",
            "o.yaml",
            ["not these: k", "has are left out: c"],
        ),
        ("m.smv", SMV, "o.json", []),
        ("m.lts", "P = (a -> P).", "o.json", ["fair choice"]),
        (
            "m.lts",
            "P = (a -> STOP | b -> ERROR)\\{b}. assert A = <>a",
            "o.json",
            ["fair", "deadlock", "hidden", "ERROR", "out: A"],
        ),
        ("m.json", CHAIN, "o.smv", ["probabilities", "next is next_", "numbered"]),
        ("m.json", CHAIN, "o.npz", []),
    ],
)
def test_each_loss_is_a_warning(cli, tmp_path, name, text, output, said):
    (tmp_path / name).write_text(text)
    status, _, err = cli("convert", tmp_path / name, tmp_path / output)
    assert (status, (tmp_path / output).exists()) == (0, True)
    assert all(words in line for words, line in zip(said, err.splitlines(), strict=True)), err
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        assert riata.convert(tmp_path / name, tmp_path / output) is None
    assert [f"warning: {each.message}" for each in caught] == err.splitlines()


def test_a_program_is_not_overwritten_by_its_states(cli, tmp_path):
    (path := tmp_path / "m.smv").write_text(SMV + "FAIRNESS a")
    status, _, err = cli("convert", path, path)
    assert (status, "would overwrite" in err, path.read_text()) == (2, True, SMV + "FAIRNESS a")


def test_a_drawing_keeps_a_probability_near_one(tmp_path):
    riata.convert(riata.markov_chain({"a": {"a": 0.9999999, "b": 1e-7}}), tmp_path / "m.dot")
    assert '"0.9999999"' in (tmp_path / "m.dot").read_text()
