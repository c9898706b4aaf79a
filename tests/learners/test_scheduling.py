import math
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import riata
from riata.learners import cards
from riata.learners.laboratory import schedule_scores
from riata.learners.laboratory.schedule_scores import score_schedules, shared_time
from riata.learners.observations import HORIZONS
from riata.learners.scheduling import runs_for
from riata.learners.tasks import task_of
from riata.learners.timing import Timed
from riata.portfolio import advice, systems
from riata.portfolio.candidates import CANDIDATES
from riata.portfolio.schedules import Advised, Run


def in_small_steps(runs, timed, step=0.002):
    done = dict.fromkeys(runs, 0.0)
    for now in np.arange(0, 12, step):
        alive = [r for r in runs if timed[r.method].end == "stopped" or done[r] < timed[r.method].seconds]
        started = [run for run in alive if run.delay <= now]
        for run in started:
            done[run] += step * run.weight / sum(other.weight for other in started)
            if timed[run.method].end == "decided" and done[run] >= timed[run.method].seconds:
                return now
    return math.inf


@pytest.mark.parametrize("seed", range(12))
def test_shared_time_is_that_of_a_stepwise_simulation(seed):
    rng = np.random.default_rng(seed)
    runs = [Run(name, weight=rng.uniform(0.2, 1), delay=rng.choice([0, rng.random()])) for name in "abc"]
    timed = {name: Timed(rng.random(), rng.choice(["decided", "stopped", "gave up"])) for name in "abc"}
    assert shared_time(runs, timed) == pytest.approx(in_small_steps(runs, timed), abs=0.05)


def timed_task(winner):
    runs = {
        name: {"seconds": 2, "end": "decided" if name == winner else "stopped"} for name in ("ic3", "bmc")
    }
    row = {"model": "", "holds": True, "runs": runs | {"exact": {"seconds": 5, "end": "decided"}}}
    task = task_of(row, Path("rows.jsonl"), 1)
    task.observation = SimpleNamespace(seconds=0.2)
    return task


def test_schedules_are_scored_with_the_cost_of_advice():
    tasks = [timed_task("ic3"), timed_task("bmc")]
    right = np.nan_to_num([task.finished for task in tasks])
    seconds = score_schedules(tasks, tasks, {"right": right, "wrong": right[::-1]})
    assert seconds[schedule_scores.ORACLE].tolist() == [2, 2]
    assert seconds[schedule_scores.BEST_FIXED].tolist() == [4, 4]
    # The other engine starts after 0.3 s, and then has a fifth of the core.
    assert seconds["right, if it cost nothing"] == pytest.approx([0.3 + 1.7 / 0.8] * 2)
    assert seconds["right"] == pytest.approx(seconds["right, if it cost nothing"] + 0.47)
    assert seconds["wrong"].tolist() == [20, 20]


def test_every_engine_keeps_a_share_and_a_doubt_is_hedged():
    finished = np.zeros((len(CANDIDATES), len(HORIZONS)))
    finished[CANDIDATES.index("bmc")] = 0.95
    sure = runs_for(("ic3", "bmc"), finished)
    assert [run.method for run in sure] == ["bmc", "ic3"] and 0 < sure[1].weight < 0.5
    finished[[CANDIDATES.index("bmc"), CANDIDATES.index("ic3")]] = np.linspace(0, 0.6, len(HORIZONS))
    assert [run.weight for run in runs_for(("ic3", "bmc"), finished)] == [1, 1]


COUNTER = "MODULE main VAR n : 0..7; ASSIGN init(n) := 0; next(n) := (n + 2) mod 8;"
PROBLEMS = {
    "smv": lambda **options: [
        result.verdict
        for result in riata.check_all(
            {"format": "smv", "text": COUNTER}, ["G n != 3", "F G n = 2"], **options
        )
    ],
    "circuit": lambda **options: [
        result.verdict
        for result in riata.check_all(
            {"format": "aiger", "text": "aag 3 1 2 0 0 2\n2\n4 2\n6 6\n6\n4\n"}, **options
        )
    ],
    "requirements": lambda **options: [
        riata.sat(["G (p <-> X X !p)", other], **options).verdict for other in ("G F p", "F G p")
    ],
}


@pytest.mark.parametrize("kind", PROBLEMS)
def test_advice_changes_no_verdict(kind, monkeypatch):
    expected, given, ask = PROBLEMS[kind](schedule="fixed", jobs=1), [], advice.advice

    def recorded(*arguments):
        given.append(ask(*arguments))
        return given[-1]

    monkeypatch.setattr(advice, "advice", recorded)
    monkeypatch.setattr(advice, "_MOST_SECONDS", 60)
    monkeypatch.setattr(Advised.__new__, "__defaults__", (0.0, 60.0))
    assert PROBLEMS[kind](schedule="learned", jobs=1) == expected and len(set(expected)) == 2
    assert len(given) >= 2 and all(len(runs) > 1 for runs in given)


@pytest.mark.parametrize("kind", ["missing", "damaged", "for verdicts only"])
def test_weights_that_cannot_advise_cost_a_warning_and_not_the_verdict(kind, tmp_path, monkeypatch):
    if kind == "damaged":
        (tmp_path / "xgboost-schedule.json").write_text("{")
    if kind == "for verdicts only":
        shutil.copy(cards.card_path(cards.SHIPPED, "xgboost-probing"), tmp_path)
    monkeypatch.setattr(advice, "_MOST_SECONDS", 60)
    monkeypatch.setattr(Advised.__new__, "__defaults__", (0.0, 60.0))
    model = {"format": "aiger", "text": "aag 1 0 1 0 0 1\n2 2\n2\n"}
    (result,) = riata.check_all(model, schedule="learned", weights=str(tmp_path))
    (warning,) = result.warnings
    assert result.holds and warning.startswith("the fixed schedule was used") and str(tmp_path) in warning


def test_dead_ends_are_still_named_when_advice_passes_over_bdds(monkeypatch):
    monkeypatch.setattr(advice, "advice", lambda *_: [Run("ic3")])
    monkeypatch.setattr(Advised.__new__, "__defaults__", (0.0, 60.0))
    monkeypatch.setattr(systems, "_LEAST_WARNING_SECONDS", 0.0)
    model = {"format": "smv", "text": COUNTER + " TRANS n != 4"}
    result = riata.check(model, "G n != 3", schedule="learned")
    assert (result.holds, result.engine) == (True, "ic3") and "dead end at" in " ".join(result.warnings)


def test_an_easy_problem_loads_no_learner():
    program = (
        "import sys, riata\n"
        "from riata.portfolio.schedules import Advised\n"
        "Advised.__new__.__defaults__ = 60.0, 60.0\n"
        f"model = {{'format': 'smv', 'text': {COUNTER!r}}}\n"
        "assert riata.check(model, 'G n != 3', schedule='learned').holds\n"
        "heavy = 'torch', 'xgboost', 'numba', 'riata.learners'\n"
        "print([name for name in sys.modules if name.startswith(heavy)])"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"
