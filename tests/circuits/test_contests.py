"""The harness of the `field` benchmark, with tools that only pretend."""

import os
from pathlib import Path

import pytest

from scripts.benchmarks import field
from scripts.contests import Attempt, Problem, Results, Tool, measure, on_own_cores

PROBLEM = Problem("set/one", Path("one.aig"))


def saying(verdicts):
    return Tool(lambda *_: Attempt(1.0, verdicts), on_one_core=True)


@pytest.mark.parametrize(("expected", "other"), [(None, [False]), ([False], None)])
def test_a_disagreement_is_fatal(tmp_path, expected, other):
    results, tools = (
        Results(tmp_path / "results.csv", resume=False),
        {"a": saying([True]), "b": saying(other)},
    )
    with pytest.raises(SystemExit, match="disagree on set/one"):
        measure("part", [PROBLEM._replace(expected=expected)], tools, 10, results)


def test_kept_attempts_are_not_made_again_and_still_judge_a_twin(tmp_path):
    path = tmp_path / "results.csv"
    first = measure("aiger", [PROBLEM], {"a": saying([True])}, 10, Results(path, resume=False))
    results = Results(path, resume=True)
    assert measure("aiger", [PROBLEM], {"a": saying(None)}, 10, results) == first
    with pytest.raises(SystemExit, match="disagree"):
        measure("btor2", [PROBLEM], {"a": saying([False])}, 10, results)


@pytest.mark.skipif(not hasattr(os, "sched_getaffinity"), reason="cores cannot be pinned here")
def test_only_the_jobs_are_pinned():
    before = os.sched_getaffinity(0)
    assert on_own_cores([lambda: len(os.sched_getaffinity(0))] * 3) == [1, 1, 1]
    assert os.sched_getaffinity(0) == before


def test_a_file_that_riata_refuses_is_named_and_counts_as_unfinished(monkeypatch, capsys):
    monkeypatch.setattr(field, "run_limited", lambda *_: (0.5, ""))
    assert field.riata(PROBLEM, 10).verdicts is None
    assert PROBLEM.name in capsys.readouterr().out
