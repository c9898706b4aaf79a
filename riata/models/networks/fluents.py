"""Fluents: propositions that some actions make true and others false (Giannakopoulou and Magee 2003)."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from riata.results import Step


class Fluent(NamedTuple):
    initiating: frozenset[str]
    terminating: frozenset[str]
    initially: bool


def initially_true(fluents: Mapping[str, Fluent]) -> list[str]:
    return [name for name, fluent in fluents.items() if fluent.initially]


def steps_of(actions: Iterable[str], fluents: Mapping[str, Fluent]) -> list[Step]:
    """Each action of a run, with the fluents that are true after it."""
    effects: dict[str, dict[str, bool]] = {}
    for name, fluent in fluents.items():
        for action in fluent.initiating | fluent.terminating:
            effects.setdefault(action, {})[name] = action in fluent.initiating
    values, true, steps = (
        {name: fluent.initially for name, fluent in fluents.items()},
        initially_true(fluents),
        [],
    )
    for action in actions:
        if action in effects:
            values |= effects[action]
            true = [name for name, value in values.items() if value]
        steps.append(Step(action=action, fluents=true))
    return steps
