"""Riata from Python. Keywords are the fields of `riata.Options`, and those of `load`."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from riata.dispatch import run_engine
from riata.errors import InputError
from riata.frontends import formats
from riata.models.model import Model, Property
from riata.options import Options
from riata.results import ModelInfo, Result
from riata.routing import check_routed
from riata.runtime.deadline import Deadline

if TYPE_CHECKING:
    from riata.logic.formula import Formula


def load(model: Any, *, states: int | None = None, target: str | None = None) -> Model:
    """Read a model from a path, a digit string (of `states` states) or a mapping. `target` is for FSP."""
    return formats.load(model, states=states, target=target)


def check(model: Any, formula: str | Formula, **options: Any) -> Result:
    """Check one formula on a model, or on anything that `load` takes."""
    return check_all(model, [formula], **options)[0]


def check_all(model: Any, formulas: Iterable[str | Formula] | None = None, **options: Any) -> list[Result]:
    """Check the formulas, or else the properties written in the model."""
    settings, reading = _split(options)
    loaded = load(model, **reading)
    return [check_property(loaded, prop, settings) for prop in properties(loaded, formulas, settings)]


def info(model: Any, **options: Any) -> ModelInfo:
    """Count the reachable states, transitions and dead ends."""
    settings, reading = _split(options)
    return load(model, **reading).info(settings, _deadline(settings))


def convert(model: Any, path: str | os.PathLike[str], **options: Any) -> None:
    """Write the model in the format that the path's extension names."""
    settings, reading = _split(options)
    save = formats.writer(Path(path))
    save(load(model, **reading).to_kripke(settings, _deadline(settings)))


def properties(
    model: Model, formulas: Iterable[str | Formula] | None, options: Options
) -> Sequence[Property]:
    """Parse all the formulas before any is checked, or take the model's own."""
    if formulas is None:
        if written := model.properties(options):
            return written
        raise InputError("the model states no properties; give a formula")
    texts = [formulas] if isinstance(formulas, str) else [_text(formula) for formula in formulas]
    parsed = []
    for number, text in enumerate(texts, 1):
        try:
            parsed.append(model.parse_property(text, options))
        except InputError as error:
            if len(texts) > 1 and error.source == "formula":
                error.source = f"formula {number}"
            raise
    return parsed


def check_property(
    model: Model, prop: Property, options: Options, deadline: Deadline | None = None
) -> Result:
    if options.device == "cuda":
        from riata.kernels.devices import choose_device

        choose_device(options.device, large=True)
    deadline = deadline or _deadline(options)
    answer = (check_routed if options.engine == "auto" else run_engine)(model, prop, options, deadline)
    answer = replace(answer, seconds=deadline.elapsed)
    if options.explain and answer.holds:
        from riata.explanation import vacuity_warnings

        answer = replace(
            answer, warnings=[*answer.warnings, *vacuity_warnings(model, prop, options, deadline)]
        )
    return with_question(answer, model, prop)


def with_question(answer: Result, model: Model, prop: Property) -> Result:
    """An engine's answer, completed with what was asked and with the model's warnings."""
    warnings = tuple(dict.fromkeys([*model.warnings(prop), *answer.warnings]))
    return replace(
        answer, name=prop.name, formula=prop.text, logic=prop.logic, length=prop.length, warnings=warnings
    )


def _split(keywords: dict[str, Any]) -> tuple[Options, dict[str, Any]]:
    """The options of the check, and the keywords for `load`."""
    reading = {name: keywords.pop(name, None) for name in ("states", "target")}
    return Options(**keywords), reading


def _deadline(options: Options) -> Deadline:
    return Deadline(options.timeout, options.progress)


def _text(formula: str | Formula) -> str:
    if isinstance(formula, str):
        return formula
    from riata.logic.formula import Formula
    from riata.logic.printer import format_formula

    if not isinstance(formula, Formula):
        raise InputError(f"a formula must be text, not {type(formula).__name__}")
    return format_formula(formula)
