"""What the report's plots show. `templates/plots.html` draws them.

Places are percentages and colours are classes, so a plot fits any width with its text at full size, and
follows the theme of the page that it stands in.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from riata.learners.laboratory.names import AIMED_LASSOS, EXACT, MAJORITY, NO_BUG, PLAIN_LASSOS, PROBES

_UNLEARNED = {PLAIN_LASSOS: "plain", AIMED_LASSOS: "aimed", MAJORITY: "majority", EXACT: "exact"}
_UNLEARNED |= {NO_BUG: "plain", PROBES: "aimed"}
MOST_FAMILIES = 24
"""More get one compact table, in place of a line of each plot and a table each."""
_COLOURS = 6
_FEWEST_IN_A_BIN = 5
_UNITS = {-9: "ns", -6: "µs", -3: "ms", 0: "s"}


class Axis(NamedTuple):
    """From `low` to `high`, after `scale`."""

    low: float
    high: float
    ticks: Mapping[float, str]
    scale: Callable[[float], float] = float

    def place(self, value: float) -> float:
        return round(100 * (self.scale(value) - self.low) / (self.high - self.low), 2)


def all_plots(figures: Mapping[str, Any]) -> dict[str, Any]:
    learned = [name for name in figures["reliability"] if name not in _UNLEARNED]
    styles = {name: f"learner{number % _COLOURS}" for number, name in enumerate(learned)}
    styles |= {name: f"unlearned {style}" for name, style in _UNLEARNED.items()}
    calibration = {
        name: [(row["predicted"], row["observed"]) for row in bins if row["problems"] >= _FEWEST_IN_A_BIN]
        for name, bins in figures["reliability"].items()
        if name in learned
    }
    plots = {
        "styles": styles,
        "calibration": {"lines": calibration, "x": _shares([0]), "y": _shares([0]), "outside": None},
        "risk": _risk(figures["risk_coverage"]) if "risk_coverage" in figures else None,
        "accuracy": None,
    }
    if "by_length" in figures:
        plots |= {"length": _by_size(figures["by_length"]), "states": _by_size(figures["by_states"])}
        if len(figures["families"]) <= MOST_FAMILIES:
            plots |= _by_family(figures["families"])
    return plots


def _by_family(families: Mapping[str, Any]) -> dict[str, Any]:
    accuracy, seconds = {}, {}
    for family, table in families.items():
        rows = table["learners"]
        accuracy[family] = {name: row["balanced_accuracy"] for name, row in rows.items()}
        seconds[family] = {name: row["seconds"] or None for name, row in rows.items() if name != MAJORITY}
        seconds[family][EXACT] = table["exact"]["seconds"] or None
    return {
        "accuracy": {"rows": accuracy, "x": _shares(_values(accuracy))},
        "time": {"rows": seconds, "x": _decades(_values(seconds))},
    }


def _risk(curves: Mapping[str, Sequence[Mapping[str, float]]]) -> dict[str, Any]:
    lines = {name: [(point["coverage"], point["risk"]) for point in curve] for name, curve in curves.items()}
    tenths = max(1, math.ceil(10 * max(risk for line in lines.values() for _, risk in line)))
    ticks = {tenth / 10: f"{10 * tenth}%" for tenth in range(tenths + 1)}
    return {"lines": lines, "x": _shares([0]), "y": Axis(0, tenths / 10, ticks), "outside": None}


def band_name(band: Mapping[str, Any]) -> str:
    return str(band["least"]) if band["least"] == band["most"] else f"{band['least']}–{band['most']}"


def _values(rows: Mapping[str, Mapping[str, float | None]]) -> list[float]:
    return [value for row in rows.values() for value in row.values() if value is not None]


def _by_size(bands: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    lines = {
        name: [(number, band["learners"][name]["accuracy"]) for number, band in enumerate(bands)]
        for name in bands[0]["learners"]
    }
    return {
        "lines": lines,
        "x": Axis(-0.5, len(bands) - 0.5, {number: band_name(band) for number, band in enumerate(bands)}),
        "y": _shares(share for line in lines.values() for _, share in line),
        "outside": next((n - 0.5 for n, band in enumerate(bands) if band["outside_training_range"]), None),
    }


def _shares(values: Iterable[float]) -> Axis:
    """Up to 1, from a half or from as much less as the values need."""
    lowest = math.floor(10 * min([0.5, *values]))
    tenths = range(10, lowest - 1, -1 if lowest > 3 else -2)
    return Axis(lowest / 10, 1, {tenth / 10: f"{10 * tenth}%" for tenth in tenths})


def _decades(seconds: Sequence[float]) -> Axis:
    low = math.floor(math.log10(min(seconds, default=1)))
    high = math.floor(math.log10(max(seconds, default=1))) + 1
    ticks = {}
    for power in range(low, high + 1, 1 + (high - low) // 6):
        unit = max(-9, min(0, power - power % 3))
        ticks[10.0**power] = f"{10 ** (power - unit):g} {_UNITS[unit]}"
    return Axis(low, high, ticks, math.log10)
