"""Predictions at length 500 beside warm Spot and the exact engine. No side's time includes parsing.

Where Spot gives up, the time that it took to do so is counted.
"""

import statistics
import time
from collections.abc import Sequence

import numpy as np

import riata
from riata.learners.families import random_problem
from riata.learners.prediction import predict_many
from riata.learners.problems import Problem
from riata.learners.stored import has_libraries
from riata.options import Options
from riata.portfolio.checking import ltl_holds
from riata.runtime.deadline import Deadline
from scripts.measuring import best_of, print_row
from scripts.peers.spot import Spot

_SPOT_CAP_SECONDS = 0.25


def run(quick: bool) -> None:
    print("\n## Learners\n")
    print_row("Problems", "Measure", "Time", "Beside", "Ratio", "Target", header=True)
    for family in ("paper", "mixed"):
        problems = _drawn(family, 20 if quick else 1000)
        _measure(f"{family}-500", problems, problems[: 5 if quick else 101])
    for family in ("wide", "locked"):
        _measure_gnn(f"{family}-500", _drawn(family, 5 if quick else 101), "")


def _drawn(family: str, count: int) -> list[Problem]:
    rng = np.random.default_rng(500)
    drawn = (random_problem(family, rng, 500) for _ in range(count))
    return [(model, riata.parse(text)) for model, text in drawn]


def _measure(name: str, problems: Sequence[Problem], sample: Sequence[Problem]) -> None:
    batched = best_of(lambda: predict_many(problems, Options(engine="xgboost")), 5)[0] / len(problems)
    row = name, "XGBoost, batched, with features", _milliseconds(batched)
    if Spot.available():
        median = _spot_median(sample)
        beside = f"Spot's median, {'at least ' * (median >= _SPOT_CAP_SECONDS)}{_milliseconds(median)}"
        print_row(*row, beside, f"{median / batched:.1f}×", "5×")
    else:
        print_row(*row, "Spot is not installed", "", "5×")
    exact = best_of(lambda: [ltl_holds(*each, Options(), Deadline()) for each in problems], 2)[0]
    exact /= len(problems)
    print_row(*row, f"exact, one by one, mean {_milliseconds(exact)}", f"{exact / batched:.1f}×", "")
    print_row(name, "XGBoost, single, median", _milliseconds(_single(sample, "xgboost")), "", "", "")
    _measure_gnn(name, sample, "10 ms")


def _measure_gnn(name: str, sample: Sequence[Problem], target: str) -> None:
    gnn = _milliseconds(_single(sample, "gnn")) if has_libraries("gnn") else "torch is not installed"
    print_row(name, "GNN, single, median", gnn, "", "", target)


def _spot_median(problems: Sequence[Problem]) -> float:
    with Spot() as spot:
        seconds = []
        for problem in problems:
            # A run that reaches the cap ends Spot's process, so each one is warmed anew.
            spot.check(problem[0], riata.parse("G F p U q"))
            seconds.append(min(spot.check(*problem, _SPOT_CAP_SECONDS)[1], _SPOT_CAP_SECONDS))
    return statistics.median(seconds)


def _single(problems: Sequence[Problem], engine: str) -> float:
    options, seconds = Options(engine=engine), []
    predict_many(problems[:1], options)
    for problem in problems:
        start = time.perf_counter()
        predict_many([problem], options)
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def _milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms"
