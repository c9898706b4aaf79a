"""Runs every contestant on problems with known answers, and gathers the figures of the report."""

from __future__ import annotations

import os
import platform
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from riata.errors import InputError, LimitReached, RiataError
from riata.kernels.compilation import Array
from riata.learners import datasets
from riata.learners.contestants import Entrants, Learner
from riata.learners.datasets import Example
from riata.learners.names import EXACT, MAJORITY
from riata.learners.scores import reliability, score
from riata.options import Options
from riata.portfolio.checking import ltl_holds
from riata.runtime.deadline import Deadline

FORMAT, VERSION = "riata-comparison", 1
_BAND_TOPS = {"length": (10, 30, 100, 300, 1000, 3000, 10_000), "states": (3, 10, 30, 100, 300, 1000, 10_000)}


def compare(
    sources: Sequence[Path], entrants: Entrants, timeout: float, report: Callable[[str], None]
) -> dict[str, Any]:
    options = Options(timeout=timeout)
    families = _read_families(sources)
    answers: dict[str, list[Array]] = {}
    tables = {}
    for family, examples in families.items():
        holds = np.array([example.holds for example in examples])
        runs = {}
        for learner in entrants.learners:
            report(f"{family}: {learner.name}")
            runs[learner.name] = _run(learner, examples)
        runs[MAJORITY] = np.full(len(holds), holds.mean()), 0.0
        report(f"{family}: {EXACT}")
        tables[family] = {
            "problems": len(holds),
            "holds_share": float(holds.mean()),
            "learners": {
                name: score(given, holds) | {"seconds": seconds} for name, (given, seconds) in runs.items()
            },
            "exact": _run_exact(examples, options),
        }
        for name, (given, _) in runs.items():
            answers.setdefault(name, []).append(given)
    pooled = {name: np.concatenate(parts) for name, parts in answers.items()}
    everything = [example for examples in families.values() for example in examples]
    return {
        "format": FORMAT,
        "version": VERSION,
        "machine": f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}",
        "data": {source.name: _made_by(source) for source in sources},
        "weights": {card.learner: list(card.commands) for card in entrants.cards},
        "notes": list(entrants.notes),
        "families": tables,
    } | _pooled_figures(pooled, everything, entrants)


def _made_by(source: Path) -> str | None:
    return str(datasets.read_manifest(source).get("command", "")) if source.is_dir() else None


def _read_families(sources: Sequence[Path]) -> dict[str, list[Example]]:
    families: dict[str, list[Example]] = {}
    for source in sources:
        examples = datasets.read_split(source, "test") if source.is_dir() else datasets.read_examples(source)
        prefix = f"{source.name}/" if source.is_dir() and len(sources) > 1 else ""
        for example in examples:
            families.setdefault(prefix + example.family, []).append(example)
    return families


def _run(learner: Learner, examples: Sequence[Example]) -> tuple[Array, float]:
    """Its probabilities, and the processor time for each problem of one warm batch."""
    problems = [example.problem for example in examples]
    try:
        learner.probabilities(problems[:1])
        stopwatch = _Stopwatch()
        given = np.asarray(learner.probabilities(problems), np.float64)
        seconds = stopwatch.seconds()
    except RiataError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(f"the learner {learner.name!r} failed: {type(error).__name__}: {error}") from None
    if given.shape != (len(problems),) or not ((given >= 0) & (given <= 1)).all():
        raise InputError(f"the learner {learner.name!r} must give a probability from 0 to 1 for each problem")
    return given, seconds / len(problems)


def _run_exact(examples: Sequence[Example], options: Options) -> dict[str, Any]:
    seconds: list[float] = []
    verdicts: list[bool | None] = []
    for example in examples:
        stopwatch = _Stopwatch()
        try:
            verdicts.append(ltl_holds(*example.problem, options, Deadline(options.timeout)) == example.holds)
        except LimitReached:
            verdicts.append(None)
        seconds.append(stopwatch.seconds())
    return {
        "seconds": float(np.mean(seconds)),
        "median_seconds": float(np.median(seconds)),
        "undecided": verdicts.count(None),
        "disagreements": verdicts.count(False),
    }


class _Stopwatch:
    """Processor time, which other programs do not inflate, or the clock that skips compiling if less."""

    def __init__(self) -> None:
        self._processor, self._work = time.process_time(), Deadline()

    def seconds(self) -> float:
        return min(time.process_time() - self._processor, self._work.elapsed)


def _pooled_figures(
    given: Mapping[str, Array], examples: Sequence[Example], entrants: Entrants
) -> dict[str, Any]:
    holds = np.array([example.holds for example in examples])
    sizes = {
        "length": np.array([example.formula.length for example in examples]),
        "states": np.array([example.model.states for example in examples]),
    }
    trained = {size: max(getattr(card.trained_on, size) for card in entrants.cards) for size in sizes}
    figures = {
        f"by_{size}": _bands(given, holds, sizes[size], _BAND_TOPS[size], trained[size]) for size in sizes
    }
    return figures | {
        "training_range": trained,
        "reliability": {name: reliability(given[name], holds) for name in given},
    }


def _bands(
    given: Mapping[str, Array], holds: Array, sizes: Array, tops: Sequence[int], trained: int
) -> list[dict[str, Any]]:
    """Scores by size. The end of the training range is also the end of a band."""
    band = np.searchsorted(sorted({*tops, trained}), sizes)
    return [
        {
            "least": int(sizes[inside].min()),
            "most": int(sizes[inside].max()),
            "problems": int(inside.sum()),
            "outside_training_range": bool(sizes[inside].min() > trained),
            "learners": {name: score(given[name][inside], holds[inside]) for name in given},
        }
        for inside in (band == number for number in np.unique(band))
    ]
