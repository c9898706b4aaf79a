"""A word that is read as operators and an atom is named whole in warnings, whichever way it is checked."""

import pytest

import riata

MODEL = {
    "states": {"up": ["all", "p"], "down": ["failed", "fall"]},
    "initial": ["up"],
    "transitions": [["up", "down"], ["down", "down"]],
}
PLAIN = MODEL | {"states": {"up": ["p"], "down": ["failed"]}}
FALSE = "labels no state, so it is false; the nearest label is 'failed'"
QUOTES = "to keep a word whole, put it in double quotes"


@pytest.mark.parametrize(
    ("model", "formula", "expected"),
    [
        (PLAIN, "G !Failed", [f"'Failed' is read as F ailed, and 'ailed' {FALSE}; {QUOTES}"]),
        (PLAIN, "p U<=2GFailed", [f"'GFailed' is read as G F ailed, and 'ailed' {FALSE}; {QUOTES}"]),
        (PLAIN, 'G !"Failed"', [f"'Failed' {FALSE}"]),
        (PLAIN, 'F"ailed" | F ailed | F(ailed) | F!ailed | ◇ailed', [f"'ailed' {FALSE}"]),
        (PLAIN, "GFfailed & (p)UFp", []),
        (
            MODEL,
            "G (p -> Fall)",
            ["'Fall' is read as F all, and not as the label 'fall', whose case differs"],
        ),
        (MODEL, "F all & Ffall & Fp", []),
    ],
)
def test_checks_batches_and_chains_agree(model, formula, expected):
    assert list(riata.check(model, formula).warnings) == expected
    assert [list(result.warnings) for result in riata.check_many([(model, formula)])] == [expected]
    assert list(riata.probability(model, formula).warnings[:-1]) == expected


def test_every_word_is_named_as_it_was_written():
    warnings = riata.check(PLAIN, "Failed | Xailed | a | b | c | Gone").warnings
    assert [warning.split()[0] for warning in warnings[:2]] == ["'Failed'", "'Xailed'"]
    assert warnings[-1].endswith(": Gone")


def test_ctl():
    assert (
        riata.check(PLAIN, "AG !EFailed", logic="ctl")
        .warnings[0]
        .startswith("'EFailed' is read as E F ailed")
    )
    assert list(riata.check(PLAIN, "AG !Failed", logic="ctl").warnings) == [f"'Failed' {FALSE}"]


def test_a_long_run_of_operators_is_cut_short():
    (warning,) = riata.check(PLAIN, "X" * 3000 + "ailed").warnings
    assert warning.startswith("'…XXX") and len(warning) < 300
