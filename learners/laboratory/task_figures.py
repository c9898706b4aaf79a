"""The figures of a comparison on circuits, where a guess matters only if the exact portfolio is slow."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from riata.kernels.compilation import Array
from riata.learners.laboratory.contestants import Answer
from riata.learners.laboratory.names import EXACT, MAJORITY, NO_BUG, PROBES
from riata.learners.laboratory.schedule_scores import BEST_FIXED, ORACLE, is_timed, score_schedules
from riata.learners.laboratory.significance import Bootstrap, interval
from riata.learners.laboratory.trials import Pool, Trial, exact_figures, unlearned
from riata.learners.tasks import Task
from riata.learners.timing import EASY_SECONDS, PORTFOLIO
from riata.options import Options
from riata.portfolio import checking
from riata.runtime.deadline import Deadline

HARD, OPEN = "hard", "hard, left open by the probes"


class _Exact(NamedTuple):
    seconds: float
    agrees: bool | None


def figures(trials: Sequence[Trial], options: Options, report: Callable[[str], None]) -> dict[str, Any]:
    pool = Pool.of([trial._replace(answers={**trial.answers, **_rules(trial)}) for trial in trials])
    tasks: list[Task] = [entry.problem for entry in pool.entries]
    exact = [_exact(task, options, report) for task in tasks]
    is_hard = np.array([run.agrees is None or run.seconds > EASY_SECONDS for run in exact])
    headline = HARD if is_hard.any() else "all"
    subsets = _subsets(tasks, is_hard, headline)
    families, tables = np.array([task.family for task in tasks]), {}
    for family in np.unique(families[subsets[headline]]).tolist():
        members = subsets[headline] & (families == family)
        seconds, agreements = zip(*(exact[number] for number in np.flatnonzero(members)), strict=True)
        tables[family] = pool.only(members).table() | {"exact": exact_figures(seconds, agreements)}
    report("computing intervals")
    return {
        "families": tables,
        "headline": headline,
        "pooled": {
            name: pool.only(members).table_with_statistics(is_paired=name in (headline, OPEN))
            for name, members in subsets.items()
        },
        "easy_seconds": EASY_SECONDS,
        "probing_seconds": float(np.mean([task.observation.seconds for task in tasks])),
        "schedules": _schedules(trials),
    } | pool.only(subsets[headline]).curves()


def _subsets(tasks: Sequence[Task], is_hard: Array, headline: str) -> dict[str, Array]:
    subsets = {HARD: is_hard, OPEN: is_hard & [task.observation.settled is None for task in tasks]}
    subsets["all"] = np.ones(len(tasks), bool)
    for key, values in (
        ("source", np.array([task.observation.source for task in tasks])),
        ("origin", np.array([task.origin for task in tasks])),
    ):
        if len(kinds := np.unique(values[subsets[headline]])) > 1:
            subsets |= {f"{headline}, {key} {kind}": subsets[headline] & (values == kind) for kind in kinds}
    return {name: members for name, members in subsets.items() if members.any()}


def _rules(trial: Trial) -> dict[str, list[Answer]]:
    """Shares are those of the training problems, or of the compared ones if there are none."""
    known, seen = [entry.problem for entry in trial.train or trial.test], trial.test
    hard = [task for task in known if task.is_hard] or known
    left_open = [task for task in hard if task.observation.settled is None] or hard
    share = max(_holds_share(left_open), 0.5)
    probed = [entry.problem.observation for entry in seen]
    return {
        PROBES: unlearned([share if one.settled is None else one.settled for one in probed]),
        NO_BUG: unlearned([not one.has_bug for one in probed]),
        MAJORITY: unlearned([_holds_share(hard)] * len(probed)),
    }


def _holds_share(tasks: Sequence[Task]) -> float:
    return sum(bool(task.holds) for task in tasks) / len(tasks)


def _exact(task: Task, options: Options, report: Callable[[str], None]) -> _Exact:
    if run := task.runs.get(PORTFOLIO):
        return _Exact(run.seconds, run.end == "decided" or None)
    report(f"{task.id}: {EXACT}")
    problem, deadline = (task.model, task.prop), Deadline(options.timeout)
    result = checking.check(*problem, options, deadline)
    return _Exact(deadline.elapsed, result.holds == task.holds if result.exact else None)


def _schedules(trials: Sequence[Trial]) -> dict[str, Any] | None:
    """Penalised mean times, and the share that each closes of the gap from best fixed to oracle."""
    timed, folds = [], []
    for trial in trials:
        learners = {name: seeds for name, seeds in trial.answers.items() if seeds[0].probabilities.ndim > 1}
        chosen = [number for number, entry in enumerate(trial.test) if is_timed(entry.problem)]
        if learners and chosen:
            timed += [trial.test[number] for number in chosen]
            folds.append(_penalised(trial, learners, chosen))
    if not folds:
        return None
    seconds = {name: np.hstack([fold[name] for fold in folds]) for name in folds[0]}
    bootstrap = Bootstrap(np.array([entry.relatives for entry in timed]))
    fixed = seconds[BEST_FIXED].mean(axis=0)
    gap = fixed - seconds[ORACLE].mean(axis=0)
    gaps, rows = bootstrap.sums(gap), {}
    for name, by_seed in seconds.items():
        gain = fixed - by_seed
        closed = gain.sum(axis=1) / gap.sum() if gap.sum() > 0 else None
        rows[name] = {
            "penalised_seconds": float(by_seed.mean()),
            "gap_closed": None if closed is None else float(closed.mean()),
            "interval": interval(bootstrap.sums(gain.mean(axis=0))[gaps > 0] / gaps[gaps > 0]),
            "deviation": float(closed.std(ddof=1)) if closed is not None and np.ptp(closed) else None,
        }
    return {"problems": len(timed), "resampled": bootstrap.unit, "learners": rows}


def _penalised(trial: Trial, learners: Mapping[str, Sequence[Answer]], chosen: list[int]) -> dict[str, Array]:
    """By schedule, seed and problem."""
    test = [trial.test[number].problem for number in chosen]
    train = [entry.problem for entry in trial.train if is_timed(entry.problem)] or test
    by_seed = [
        score_schedules(
            train,
            test,
            {name: one.probabilities[chosen] for name, one in zip(learners, answers, strict=True)},
        )
        for answers in zip(*learners.values(), strict=True)
    ]
    return {name: np.array([scores[name] for scores in by_seed], np.float64) for name in by_seed[0]}
