"""The figures of a comparison on Kripke structures, where lassos are the rules to beat."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from riata.errors import LimitReached
from riata.kernels.compilation import Array
from riata.learners.datasets import Example
from riata.learners.laboratory.contestants import AIMED_RULE, PLAIN_RULE, Stopwatch, ask
from riata.learners.laboratory.names import EXACT, MAJORITY
from riata.learners.laboratory.scores import score
from riata.learners.laboratory.trials import Pool, Trial, exact_figures, family_names
from riata.options import Options
from riata.portfolio.checking import ltl_holds
from riata.runtime.deadline import Deadline

_BAND_TOPS = {"length": (10, 30, 100, 300, 1000, 3000, 10_000), "states": (3, 10, 30, 100, 300, 1000, 10_000)}


def figures(
    trials: Sequence[Trial],
    sources: int,
    trained: Mapping[str, int],
    options: Options,
    report: Callable[[str], None],
) -> dict[str, Any]:
    """`trained` has the greatest `length` and the most `states` in training."""
    pool = Pool.of(trials)
    families, parts, tables = family_names(pool.entries, sources), [], {}
    for family in dict.fromkeys(families.tolist()):
        report(f"{family}: the rules and the {EXACT}")
        parts.append(part := _with_rules(pool.only(families == family)))
        examples = [entry.problem for entry in part.entries]
        tables[family] = part.table() | {"exact": _run_exact(examples, options)}
    pool = Pool(
        [entry for part in parts for entry in part.entries],
        np.concatenate([part.holds for part in parts]),
        {name: np.hstack([part.given[name] for part in parts]) for name in parts[0].given},
        {name: np.hstack([part.seconds[name] for part in parts]) for name in parts[0].given},
    )
    sizes = sizes_of([entry.problem for entry in pool.entries])
    return {
        "families": tables,
        **{f"by_{size}": _bands(pool, sizes[size], _BAND_TOPS[size], trained[size]) for size in sizes},
        "training_range": trained,
        "headline": "all",
        "pooled": {"all": pool.table_with_statistics(is_paired=True)},
    } | pool.curves()


def sizes_of(examples: Sequence[Example]) -> dict[str, Array]:
    return {
        "length": np.array([example.formula.length for example in examples]),
        "states": np.array([example.model.states for example in examples]),
    }


def _with_rules(family: Pool) -> Pool:
    given, seconds, count = dict(family.given), dict(family.seconds), len(family.holds)
    for rule in (PLAIN_RULE, AIMED_RULE):
        answer = ask(rule, [entry.problem for entry in family.entries])
        given[rule.name], seconds[rule.name] = answer.probabilities[None], answer.seconds
    given[MAJORITY], seconds[MAJORITY] = np.full((1, count), family.holds.mean()), np.zeros(count)
    return replace(family, given=given, seconds=seconds)


def _run_exact(examples: Sequence[Example], options: Options) -> dict[str, Any]:
    seconds: list[float] = []
    verdicts: list[bool | None] = []
    for example in examples:
        stopwatch = Stopwatch()
        try:
            verdicts.append(ltl_holds(*example.problem, options, Deadline(options.timeout)) == example.holds)
        except LimitReached:
            verdicts.append(None)
        seconds.append(stopwatch.seconds())
    return exact_figures(seconds, verdicts)


def _bands(pool: Pool, sizes: Array, tops: Sequence[int], trained: int) -> list[dict[str, Any]]:
    """Scores by size. The end of the training range is also the end of a band."""
    band = np.searchsorted(sorted({*tops, trained}), sizes)
    return [
        {
            "least": int(sizes[inside].min()),
            "most": int(sizes[inside].max()),
            "problems": int(inside.sum()),
            "outside_training_range": bool(sizes[inside].min() > trained),
            "learners": {
                name: score(given[:, inside], pool.holds[inside]) for name, given in pool.given.items()
            },
        }
        for inside in (band == number for number in np.unique(band))
    ]
