"""Huge numbers, other encodings and damaged arrays get Riata's own error, at their place."""

import io
import json
import zipfile

import networkx as nx
import numpy as np
import pytest

import riata

DIGITS, NUMBER = "9" * 5000, 10**5000
DOCUMENT = {"states": {"a": []}, "initial": ["a"], "transitions": [["a", "a"]]}
TEXTS = {
    "smv": "MODULE main VAR x : boolean;",
    "lts": "P = (a -> P).",
    "json": json.dumps(DOCUMENT),
    "yaml": "states: {a: []}\ninitial: a\ntransitions: []",
    "tra": "1 1\n0 0 1\n",
}


@pytest.mark.parametrize(
    ("kind", "before", "after"),
    [
        ("json", '{"# \\"": 0.#, "initial": [', "#]}"),
        ("smv", "MODULE main VAR x : 0..", "#;"),
        ("smv", "MODULE main VAR x : word[", "#];"),
        ("smv", "MODULE main DEFINE w := ", "0ud#_1;"),
        ("smv", "MODULE main DEFINE r := ", "9" * 4000 + ".0e999;"),
        ("smv", "MODULE main LTLSPEC F [0, ", "#] TRUE"),
        ("fsp", "const N = ", "# P = STOP."),
    ],
    ids=lambda text: text[:30],
)
def test_huge_numbers_in_text(kind, before, after):
    with pytest.raises(riata.InputError, match=r"digits|larger") as caught:
        riata.load({"format": kind, "text": (before + after).replace("#", DIGITS)})
    assert (caught.value.line, caught.value.column) == (1, len(before.replace("#", DIGITS)) + 1)


@pytest.mark.parametrize(
    "build",
    [
        lambda: riata.load(DOCUMENT | {"states": {NUMBER: []}}),
        lambda: riata.load(DOCUMENT | {"states": {"a": {NUMBER}}}),
        lambda: riata.load(DOCUMENT | {"initial": NUMBER}),
        lambda: riata.load(DOCUMENT | {"transitions": [["a", NUMBER]]}),
        lambda: riata.load(DOCUMENT | {"transitions": [["a", "a", NUMBER]]}),
        lambda: riata.load("000", states=NUMBER),
        lambda: riata.markov_chain({1: [(1, NUMBER)]}),
        lambda: riata.markov_chain({1: [1]}, NUMBER),
        lambda: riata.markov_chain({1: [1]}, 1, {NUMBER: "p"}),
        lambda: riata.Kripke.from_networkx(nx.DiGraph([(1, NUMBER)]), [1]),
        lambda: riata.Kripke.from_edges(NUMBER, [(0, 0)], [0], {}),
    ],
)
def test_huge_integers_from_python(build):
    with pytest.raises(riata.InputError, match=r"too many digits|from 0 to 1|1 to 10 states|limit"):
        build()


def test_fsp_labels_that_double_in_length():
    doubling = " ".join(f"const A{step + 1} = '[A{step}][A{step}]" for step in range(60))
    with pytest.raises(riata.InputError, match=r"line 1.*more than the limit"):
        riata.load({"format": "fsp", "text": f"const A0 = 'a {doubling} P = STOP."})


@pytest.mark.parametrize(("text", "cause"), [('{"a": [1,\n]}', "comma"), ("// a\n{}", "no comments")])
def test_common_slips_in_json_are_named(text, cause):
    with pytest.raises(riata.InputError, match=cause):
        riata.load({"format": "json", "text": text})


def test_a_yaml_tag_that_is_no_text():
    with pytest.raises(riata.InputError, match="not valid YAML"):
        riata.load({"format": "yaml", "text": "states: !%c0%80 a"})


def test_a_bracket_after_a_whole_fsp_formula():
    with pytest.raises(riata.InputError, match=r"column 13: expected the end, but found '\)'"):
        riata.check({"format": "fsp", "text": TEXTS["lts"]}, "a -> (a U a))")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize(
    ("suffix", "text"), [*TEXTS.items(), ("smv", "-- é\n" + TEXTS["smv"]), ("lts", "/* é */" + TEXTS["lts"])]
)
def test_other_encodings_are_named(tmp_path, suffix, text, encoding):
    (path := tmp_path / f"m.{suffix}").write_text(text, encoding)
    with pytest.raises(riata.InputError, match=r"line 1.*save it as UTF-8"):
        riata.load(path)


@pytest.mark.parametrize(("suffix", "comment", "states"), [("smv", "--", 2), ("lts", "//", 1)])
def test_any_bytes_may_stand_in_a_comment(tmp_path, suffix, comment, states):
    (path := tmp_path / f"m.{suffix}").write_text(f"{comment} café \0\n{TEXTS[suffix]}", "latin-1")
    assert riata.info(path).states == states


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b"p\0\0\0", b"p\0\0\x7f", "not a character"),
        (b"p\0\0\0", b"\0\xd8\0\0", "not a character"),
        (b"'<U1', ", b"',<U1',", "cannot read the array atoms"),
        (b"(1,), }   ", b"(True,), }", "cannot read the array atoms"),
    ],
)
def test_damaged_names_in_an_archive(tmp_path, old, new, message):
    np.savez(path := tmp_path / "m.npz", indptr=[0, 1], indices=[0], initial=[0], labels=[[True]])
    np.save(atoms := io.BytesIO(), ["p"])
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("atoms.npy", atoms.getvalue().replace(old, new))
    with pytest.raises(riata.InputError, match=message):
        riata.load(path)
