"""The figures of a comparison as tables: in CSV, and for a terminal."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from riata.files import as_text_cell
from riata.learners.laboratory.plots import MOST_FAMILIES
from riata.learners.laboratory.report_html import percent, signed_percent

_COLUMNS = (
    *(
        "scope",
        "subset",
        "learner",
        "problems",
        "accuracy",
        "balanced_accuracy",
        "low",
        "high",
        "seed_deviation",
    ),
    *("wrong_holds", "wrong_holds_rate", "calibration_error", "brier_score", "seconds"),
    *("penalised_seconds", "gap_closed"),
)
HEADER_START = ",".join(_COLUMNS[:3]).encode()


def as_csv(figures: Mapping[str, Any]) -> str:
    """`low` and `high` bound the balanced accuracy, or for a schedule the share of the gap that it closes."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(_COLUMNS)
    writer.writerows([as_text_cell(row.get(column)) for column in _COLUMNS] for row in _rows(figures))
    return text.getvalue()


def _rows(figures: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    for scope, tables in (("pooled", figures["pooled"]), ("family", figures["families"])):
        for subset, table in tables.items():
            for learner, row in table["learners"].items():
                deviation = (row.get("seeds") or {}).get("deviation")
                yield row | _cells(scope, subset, learner, row.get("balanced_interval"), deviation)
    if schedules := figures.get("schedules"):
        for learner, row in schedules["learners"].items():
            cells = _cells("schedule", "timed", learner, row["interval"], row["deviation"])
            yield row | cells | {"problems": schedules["problems"]}


def _cells(
    scope: str, subset: str, learner: str, interval: Sequence[float] | None, deviation: float | None
) -> dict[str, Any]:
    low, high = interval or (None, None)
    return {
        "scope": scope,
        "subset": subset,
        "learner": learner,
        "low": low,
        "high": high,
        "seed_deviation": deviation,
    }


def summary(figures: Mapping[str, Any]) -> list[list[list[str]]]:
    """Accuracy by family, the headline's figures, and the schedules' times."""
    tables = []
    if "by_length" in figures and len(figures["families"]) <= MOST_FAMILIES:
        rows = [
            [family, *(percent(row["accuracy"]) for row in table["learners"].values())]
            for family, table in figures["families"].items()
        ]
        tables.append([["accuracy", *figures["reliability"]], *rows])
    pooled = figures["pooled"][figures["headline"]]
    heading = [f"{figures['headline']}: {pooled['problems']} problems", "balanced accuracy", "95% interval"]
    rows = [
        [
            name,
            percent(row["balanced_accuracy"])
            + (f" ± {100 * row['seeds']['deviation']:.1f}" if row["seeds"] else ""),
            " to ".join(map(percent, row["balanced_interval"] or [None])),
            str(row["wrong_holds"]),
            f"{row['calibration_error']:.3f}",
        ]
        for name, row in pooled["learners"].items()
    ]
    tables.append([[*heading, 'wrong "holds"', "calibration error"], *rows])
    if schedules := figures.get("schedules"):
        rows = [
            [
                name,
                f"{row['penalised_seconds']:.3f} s",
                signed_percent(row["gap_closed"]),
                " to ".join(map(signed_percent, row["interval"] or [None])),
            ]
            for name, row in schedules["learners"].items()
        ]
        tables.append([["schedule", "penalised mean", "gap closed", "95% interval"], *rows])
    return tables
