"""Requirement files as people write and save them."""

from pathlib import Path

import pytest

import riata
from riata import limits
from riata.logic.printer import format_formula
from riata.requirements.reading import read_requirements

FILE = """\
# A comment: with a colon
first: G (p -> F q)  # and a second

G[2:5] p
REQ-3.1 (door): "a:b" U "c # d" # e "
Req #4 : F "x\\"#y"
"fifth: of all": X p#comment
"a:b"
Door closed:G p
"""
READ = {
    "first": "G (p -> F q)",
    4: "G[2:5] p",
    "REQ-3.1 (door)": '"a:b" U "c # d"',
    "Req #4": 'F "x\\"#y"',
    "fifth: of all": "X p",
    8: '"a:b"',
    "Door closed": "G p",
}


def texts(given):
    return {each.name: each.text for each in read_requirements(given)[0]}


def saved(folder, text, name="spec.ltl", encoding="utf-8"):
    (path := folder / name).write_bytes(text.encode(encoding))
    return path


@pytest.mark.parametrize(
    "text",
    [FILE, "\ufeff" + FILE, FILE.replace("\n", "\r\n"), FILE.replace("\n", "\r"), FILE.rstrip()]
    + [FILE.replace("\n", f"{blank}\n{blank}") for blank in " \t\u00a0\u200b"],
)
def test_names_comments_and_line_numbers(tmp_path, text):
    assert texts(saved(tmp_path, text)) == texts(str(saved(tmp_path, text, "SPEC.TXT"))) == READ


def test_formulas_are_numbered_apart_from_the_lines_of_a_file(tmp_path):
    assert texts(["p", "n: q", riata.parse("X r")]) == {1: "p", "n": "q", 3: "X r"}
    assert texts([saved(tmp_path, "p"), "q"]) == {1: "p", "formula 1": "q"}
    assert texts({"a: b": "p"}) == {"a: b": "p"}
    assert texts("G p") == {1: "G p"}


def test_a_pltl_file_is_one_formula_of_whole_words(tmp_path):
    [only], warnings = read_requirements(saved(tmp_path, "# note\n(Xu &\n\n ~ GFp) => X u\n", "a.pltl"))
    assert (only.name, only.formula.atoms, warnings) == (2, ("Xu", "GFp", "u"), [])
    beside = read_requirements([tmp_path / "a.pltl", "Xu | GFq"])[0][1]
    assert beside.formula.atoms == ("Xu", "q")
    [only], _ = read_requirements(saved(tmp_path, "{a#1} & b # note", "b.pltl"))
    assert only.formula.atoms == ("a#1", "b")


def test_words_are_read_alike_in_all_requirements():
    requirements, warnings = read_requirements(["GFp", "G FULL", "Fready", "G !ready", "G Ready"])
    assert [format_formula(each.formula) for each in requirements[:3]] == ["G F p", 'G "FULL"', "F ready"]
    assert (
        len(warnings) == 2 and "'Fready' is read as F ready" in warnings[0] and "only in case" in warnings[1]
    )


@pytest.mark.parametrize(
    ("name", "text", "line", "column", "message"),
    [
        ("a.ltl", "p\n\nlong name: G (p -> ) # why", 3, 20, "an operand is missing"),
        ("a.ltl", "p\nempty:  # later", 2, 1, "blank"),
        ("a.ltl", "G state:idle", 1, 8, "double quotes"),
        ("a.ltl", "G(p): q", 1, 5, "double quotes"),
        ("a.ltl", 'n: G "p # q', 1, 6, "never closed"),
        ("a.ltl", "n: p\nq\nn: r", 3, None, "'n' is already used on line 1"),
        ("a.ltl", "# nothing\n\n", None, None, "no requirements"),
        ("a.pltl", "p &\n\n  q q", 3, 5, "an operator is missing"),
        ("a.smv", "MODULE main", None, None, "ends in .ltl, .txt or .pltl"),
        ("a.txt", "p\n" * (limits.REQUIREMENTS + 1), None, None, "more than the limit"),
    ],
    ids=range(10),
)
def test_an_error_has_its_place_in_the_file(tmp_path, name, text, line, column, message):
    with pytest.raises(riata.InputError, match=message) as raised:
        riata.sat(path := saved(tmp_path, text, name))
    assert (raised.value.source, raised.value.line, raised.value.column) == (str(path), line, column)
    assert column is None or raised.value.line_text == text.split("\n")[line - 1]


def test_other_bad_input(tmp_path):
    for given, message in [
        (saved(tmp_path, "p", encoding="utf-16"), "not UTF-8"),
        (tmp_path / "missing.ltl", "cannot read"),
        (Path("G F p"), "follows -f"),
        ([], "no requirements"),
        ("G req[0]", r'write "req\[0\]"'),
        ("F[ ] p", "a count is made of whole numbers"),
        ("G[!] p", "a count is made of whole numbers"),
        (None, "must be text"),
        (["p", "q &"], "formula 2, line 1, column 4"),
        (["n: p", "n: q"], "already used in formula 1"),
    ]:
        with pytest.raises(riata.InputError, match=message):
            riata.sat(given)
