import json
import zipfile

import networkx as nx
import numpy as np
import pytest
from scipy import sparse

import riata
from riata import Kripke, limits
from riata.models.kripke import to_document

DIGITS = "0000100100101110110122124303243"
DOCUMENT = {
    "states": {"on": ["é"], "no": [], "010": ["p", "é"], "null": []},
    "initial": ["on"],
    "transitions": [["on", "no", 0.25], ["on", "010", 0.75], ["no", "null", 1.0], ["010", "on", 1.0]],
}
ARRAYS = {
    "indptr": [0, 2, 3],
    "indices": [1, 1, 0],
    "initial": [0],
    "atoms": ["p"],
    "labels": [[True], [False]],
}


@pytest.mark.parametrize("name", ["m.json", "m.yaml", "M.YML", "m.npz", "M.NPZ"])
def test_formats_round_trip(tmp_path, name):
    riata.convert(DOCUMENT, tmp_path / name)
    assert to_document(riata.load(tmp_path / name)) == DOCUMENT
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_smv_export_keeps_verdicts_and_dead_ends(tmp_path):
    model = {"states": {"a": ["state"], "b": ["F", "p"]}, "initial": ["a"], "transitions": [["a", "b"]]}
    riata.convert(model, tmp_path / "m.smv")
    assert riata.check(tmp_path / "m.smv", "state & F G p").holds
    assert riata.check(tmp_path / "m.smv", "G state").verdict == "violated"


def test_dot_export_keeps_names_as_text(tmp_path):
    import pygraphviz

    riata.convert({"states": {'a"];x[': []}, "initial": ['a"];x['], "transitions": []}, tmp_path / "m.dot")
    assert sorted(pygraphviz.AGraph(str(tmp_path / "m.dot")).nodes()) == ["0", "start0"]


def test_digit_string():
    document = to_document(riata.load(DIGITS))
    assert list(document["states"].values()) == [[], ["q"], ["q"], ["q"], ["p", "q", "r"]]
    assert " ".join(map("".join, document["transitions"])) == "01 10 12 21 24 30 32 43"
    assert riata.load("10001001", states=2).states == 2


def test_yaml_as_people_save_it(tmp_path):
    text = "\ufeff# café\r\nstates:\r\n  on: &both [p, q]\r\n  no:\r\n  010: *both\r\n"
    text += "initial: on\r\ntransitions:\r\n- [on, 010]"
    (tmp_path / "m.yaml").write_bytes(text.encode())
    assert to_document(riata.load(tmp_path / "m.yaml"))["states"] == {
        "on": ["p", "q"],
        "no": [],
        "010": ["p", "q"],
    }


def test_python_sources_agree():
    matrix, labels = np.array([[0, 1, 0], [1, 0, 1], [0, 0, 0]]), {"p": [True, False, True]}
    graph = nx.from_numpy_array(matrix, create_using=nx.DiGraph)
    nx.set_node_attributes(graph, {0: ["p"], 2: ["p"]}, "labels")
    expected = to_document(Kripke([0, 1, 3, 3], [1, 0, 2], [0], labels))
    for model in (
        Kripke.from_matrix(matrix, [0], labels),
        Kripke.from_matrix(sparse.coo_array(matrix), 0, [[1], [0], [1]], ["p"]),
        Kripke.from_edges(3, [[1, 0], [0, 1], [1, 2]], [0], labels),
        Kripke.from_networkx(graph, [0]),
    ):
        assert to_document(model) == expected


def test_info_counts_the_reachable_part_once():
    model = Kripke([0, 3, 3, 4, 4], [1, 0, 1, 3], [0], {})
    assert riata.info(model) == riata.ModelInfo(states=2, transitions=2, dead_ends=1)


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("m.json", "", "empty"),
        ("m.json", '{"states": {"a": [', "line 1, column 19: not valid JSON: it ends too early"),
        ("m.json", '{"states": {"a": [],\n "a": []}}', "line 2, column 2: 'a' is named twice"),
        ("m.json", '{"states": {"a": []}, "initial": [], "transitions": []}', "no initial state"),
        (
            "m.json",
            '{"states": {"a": []}, "initial": ["a"],\n\t"transitions": [["a", "b"]]}',
            "line 2, column 24",
        ),
        ("m.json", "[" * 100_000, "nested too deeply"),
        ("m.json", "{}".encode("utf-16"), "not UTF-8"),
        ("m.yaml", "states: {a: []}\ninitial: [a]\ntransitions: [[a, a, 0.5]]", "state 'a' sum to 0.5"),
        ("m.yaml", "states: {a: []}\ninitial: [a]\ntransitions: [[a, a, 1], [a, a]]", "line 3, column 26"),
        ("m.yaml", "states: {a: []}\ninitial: [a]\ntransitions: [[a, a, 2], [a, a, -1]]", "probability -1"),
        ("m.yaml", "states:\n\ta: []", "line 2, column 1"),
        ("m.yaml", "states: \x01", "column 9"),
        ("m.yaml", "[" * 100 + "]" * 100, "nested more than"),
        ("m.yaml", "a: &a [*a]", "inside what it names"),
        (
            "m.yaml",
            "a0: &a0 x\n" + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 9}]\n" for i in range(12)),
            "aliases",
        ),
        ("m.npz", "", "empty or cut off"),
        ("m.txt", "x", "extensions are"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_files(cli, tmp_path, name, content, words):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    status, out, err = cli("check", tmp_path / name, "-f", "p")
    assert (status, out) == (2, "")
    assert name in err and words in err


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"indices": [1, 2, 0]}, r"indices\[1\] is 2"),
        ({"indices": [1, -1, 0]}, r"indices\[1\] is -1"),
        ({"indices": [1, 2**32 + 1, 0]}, r"indices\[1\]"),
        ({"indices": [1.0, 1.0, 0.0]}, "integers"),
        ({"indptr": [0, 2, 4]}, "indptr runs"),
        ({"indptr": np.array([0, 4, 3], np.uint64)}, r"indptr\[2\]"),
        ({"initial": []}, "no initial state"),
        ({"initial": [2]}, r"initial\[0\]"),
        ({"labels": [[True]]}, "a row for each"),
        ({"labels": [[2], [0]]}, "Boolean"),
        ({"atoms": ["p", "q"]}, "atoms has 2"),
        ({"atoms": np.array(["p"], object)}, "pickled"),
    ],
)
def test_bad_arrays(tmp_path, change, words):
    np.savez(tmp_path / "m.npz", **ARRAYS | change)
    with pytest.raises(riata.InputError, match=words):
        riata.load(tmp_path / "m.npz")


def test_an_archive_that_unpacks_too_far_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "NPZ_FREE_BYTES", 2**20)
    with zipfile.ZipFile(tmp_path / "m.npz", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("indices.npy", bytes(2**24))
    with pytest.raises(riata.InputError, match="unpacked bytes"):
        riata.load(tmp_path / "m.npz")


def test_a_failed_conversion_keeps_the_old_file(cli, tmp_path):
    (tmp_path / "out.json").write_text(json.dumps(DOCUMENT))
    assert cli("convert", "0123", tmp_path / "out.json")[0] == 2
    assert json.loads((tmp_path / "out.json").read_text()) == DOCUMENT
    assert "cannot write" in cli("convert", DIGITS, tmp_path / "missing" / "out.json")[2]
