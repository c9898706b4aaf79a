"""The part `requirements` of the `field` benchmark, on a corpus of a few formulas."""

import json

import pytest

from scripts import satisfiability
from scripts.benchmarks import field
from scripts.contests import Results

FORMULAS = {
    "future/a": ("G (Xu => X ~ Xu) & G F Xu", True),
    "future/b": ("G F p & F G ~ p", False),
    "past/a": ("Z False & X (Y p & H q & (r S p) & (p T ~ r)) & X X (O ~ q & ~ (r S p))", True),
    "past/b": ("Y True | F (H p & O ~ p) | F ((p S q) & H ~ q) | F ((p T q) & H ~ p & O ~ q)", False),
}


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    entries = []
    for name, (text, satisfiable) in FORMULAS.items():
        (path := tmp_path / "requirements" / f"{name}.pltl").parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        entry = {"file": f"{name}.pltl", "family": path.parent.name, "satisfiable": satisfiable}
        entries.append(entry | {"published_seconds": {"old": 1 if satisfiable else 99}})
    (tmp_path / "requirements/expected.json").write_text(json.dumps(entries))
    monkeypatch.setattr(field, "CORPUS", str(tmp_path))

    def printed(tool, size=None):
        results = Results(tmp_path / "results.csv", resume=True)
        field.run_parts(["requirements"], results, size=size, seconds=60, only=[tool])
        return capsys.readouterr().out

    return printed


@pytest.mark.parametrize(
    "tool", [f"{peer} {name}" for peer, settings in satisfiability.PEERS.items() for name in settings]
)
def test_a_peer_decides_future_and_past_formulas(run, tool):
    printed = run(tool)
    assert "| `past` | 2 | 2 | 1 | 1 |" in printed
    assert "| All | 4 | 4 | 2 | 2 |" in printed


def test_riata_is_run_as_a_command(run):
    assert "| All | 1 | 1 | 1 | 1 |" in run("Riata", size=1)


def test_a_wrong_verdict_is_not_counted_and_is_fatal_also_when_resumed(run, monkeypatch, capsys):
    answer = json.dumps({"verdict": "satisfiable", "exact": True, "engine": "bmc"})
    for output in (answer, None):
        monkeypatch.setattr(satisfiability, "run_limited", lambda *_, output=output, **__: (0.5, output))
        with pytest.raises(SystemExit, match="wrong on future/b, past/b"):
            run("Riata")
        assert "| All | 4 | 2 | 2 | 2 |" in capsys.readouterr().out
