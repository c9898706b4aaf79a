"""Counting a network's states, and writing them out as a Kripke structure."""

from __future__ import annotations

import numpy as np

from riata.engines.fsp.exploration import forget_search, shared_search, state_space
from riata.engines.fsp.positions import positions_of
from riata.errors import LimitReached
from riata.kernels.networks.tables import TAU
from riata.kernels.spaces.successors import ERROR
from riata.logic.formula import Formula, FormulaBuilder, Op
from riata.logic.polarity import is_safety
from riata.models.kripke import Kripke
from riata.models.model import Property
from riata.models.networks.model import NetworkModel
from riata.models.networks.properties import Assertion, Meaning
from riata.options import Options
from riata.results import ModelInfo
from riata.runtime.cores import holding
from riata.runtime.deadline import Deadline


def info(model: NetworkModel, options: Options, deadline: Deadline) -> ModelInfo:
    """As LTSA counts: ERROR is no state, the END states are one, and equal transitions are one."""
    with holding(model.lock, deadline):
        network = model.network(options, deadline)
        if not (
            model.is_abstracted or any((member.system.actions == TAU).any() for member in network.members)
        ):
            search = shared_search(model, options, deadline).run(options, deadline)
            dead_ends = np.concatenate([np.empty(0, np.int64), *search.dead_ends])
            if search.failing is None and network.at_end(search, dead_ends).sum() <= 1:
                return ModelInfo(search.states, search.transitions, len(dead_ends))
            forget_search(model, options)
            del search
        system = model.observed(options, deadline)
    return ModelInfo(system.states, len(system.actions), len(system.dead_ends()))


def to_kripke(model: NetworkModel, options: Options, deadline: Deadline) -> Kripke:
    """A state for each position of a run, labelled with its action and its fluents."""
    system = state_space(model, options, deadline).system
    meanings: dict[str, Meaning] = {action: frozenset([action]) for action in system.alphabet[1:]}
    return positions_of(system, {**meanings, **model.fluents}, options, deadline).kripke


def ltl_problem(
    model: NetworkModel, prop: Property, options: Options, deadline: Deadline
) -> tuple[Kripke, Formula]:
    if not isinstance(prop, Assertion):
        raise LimitReached(f"this engine takes LTL, which a {prop.logic} check is not; use the exact engine")
    if options.fair_choice and not is_safety(prop.formula):
        raise LimitReached(
            "plain LTL cannot say this under fair choice; use the exact engine, or turn fair choice off"
        )
    system = state_space(model, options, deadline).system
    if system.can_fail:
        raise LimitReached("plain LTL cannot say this where ERROR is reachable; use the exact engine")
    return positions_of(system, prop.meanings, options, deadline).kripke, prop.formula


def as_ltl(
    model: NetworkModel, prop: Property, options: Options, deadline: Deadline
) -> tuple[Kripke, Formula] | str:
    """`ltl_problem` for deadlock and safety too, or else the reason why the property has no such form."""
    system, search = state_space(model, options, deadline)
    if isinstance(prop, Assertion):
        if system.can_fail:
            return "ERROR is reachable, and an assert speaks only of the runs that avoid it"
        if options.fair_choice and not is_safety(prop.formula):
            return "plain LTL cannot say this under fair choice; turn that off with --no-fair-choice"
        return ltl_problem(model, prop, options, deadline)
    if prop.logic == "progress":
        return "progress speaks of terminal sets of states, not of single paths"
    if (key := (as_ltl, options.device)) not in model.kept:
        dead_ends, error = system.dead_ends(), system.states
        labels = {"deadlock": np.zeros(error + 1, np.bool_), "safety": np.arange(error + 1) == error}
        labels["deadlock"][dead_ends] = ~model.network(options, deadline).at_end(search, dead_ends)
        targets = np.where(system.targets == ERROR, error, system.targets)
        model.kept[key] = Kripke(np.append(system.indptr, len(targets)), targets, [0], labels)
    builder = FormulaBuilder()
    return model.kept[key], builder.build(
        builder.add(Op.ALWAYS, builder.add(Op.NOT, builder.atom(prop.logic)))
    )
