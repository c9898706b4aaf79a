"""The fluents and progress properties that an FSP file declares."""

from __future__ import annotations

from riata.frontends.fsp import syntax
from riata.frontends.fsp.declarations import Declarations
from riata.models.networks.fluents import Fluent
from riata.models.networks.properties import Progress
from riata.models.notices import listing


def declared_fluents(declarations: Declarations) -> dict[str, Fluent]:
    """Every instance of every fluent, under names like `CRITICAL.1`."""
    evaluator, fluents = declarations.evaluator, {}
    for fluent in declarations.all(syntax.Fluent):
        for name, scope in evaluator.instances(fluent.name, fluent.ranges, {}):
            initiating = frozenset(evaluator.actions(fluent.initiating, scope))
            terminating = frozenset(evaluator.actions(fluent.terminating, scope))
            if both := initiating & terminating:
                raise fluent.name.error(f"{min(both)} cannot make the fluent {name} both true and false")
            initially = (
                fluent.initially is not None and evaluator.integer(fluent.initially, scope, fluent.name) > 0
            )
            fluents[name] = Fluent(initiating, terminating, initially)
    return fluents


def declared_progress(declarations: Declarations) -> list[Progress]:
    evaluator, found = declarations.evaluator, []
    for progress in declarations.all(syntax.Progress):
        for name, scope in evaluator.instances(progress.name, progress.ranges, {}):
            actions = evaluator.actions(progress.actions, scope)
            text, condition = set_text(actions), None
            if progress.condition:
                triggers = evaluator.actions(progress.condition, scope)
                text, condition = f"if {set_text(triggers)} then {text}", frozenset(triggers)
            found.append(
                Progress(
                    name=name,
                    text=text,
                    logic="progress",
                    length=0,
                    actions=frozenset(actions),
                    condition=condition,
                )
            )
    return found


def set_text(actions: list[str]) -> str:
    return f"{{{listing(actions, len(actions))}}}"
