"""The engines `xgboost`, `gnn` and `approximate` on a model that is no list of states.

A small model is listed for the learners of Kripke structures, which are the more accurate. Any other problem
is predicted from its circuit.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from riata.encodings.circuit.codes import code_of
from riata.engines.notices import UNFAMILIAR
from riata.engines.protocol import Outcome, SystemProblem
from riata.errors import LimitReached
from riata.learners import novelty
from riata.learners.stored import best_learner, meant_by, require_weights, weights_folder
from riata.models.model import Model, Property
from riata.models.networks.hierarchy import Hierarchy
from riata.models.networks.model import NetworkModel
from riata.models.systems import SystemModel
from riata.options import Options
from riata.portfolio.systems import cone_for
from riata.results import Prediction
from riata.runtime.deadline import Deadline
from riata.runtime.loading import resolve

LISTED_BITS = 20
"""A model is small if the variables or processes that matter have no more than so many bits."""
_FROM_A_PROBE = "a short probe gave this answer, but its evidence is not checked"
_LEFT_OPEN = "no probe came to an end, and on such problems the learners are often wrong"
OnListing = Callable[[Options, str, Deadline], Outcome]


def decide(
    model: Model,
    prop: Property,
    name: str,
    options: Options,
    deadline: Deadline,
    on_listing: OnListing,
    must_list: bool = False,
) -> Outcome:
    options, folder = replace(options, certify=False), weights_folder(options.weights)
    require_weights(name, folder)
    can_list = prop.formula is not None and bool(meant_by(name, folder, "graph"))
    can_list &= model.form in ("system", "network")
    if not meant_by(name, folder, "circuit"):
        if can_list:
            return on_listing(options, name, deadline)
        raise LimitReached("these weights have no learner that reads circuits; riata train makes one")
    if can_list and _state_bits(model, prop, options, deadline) <= LISTED_BITS:
        with suppress(LimitReached):
            limit = deadline if must_list else deadline.within(deadline.remaining / 2)
            with limit.enforced():
                if (guess := on_listing(options, name, limit)).prediction:
                    return guess
    if must_list:
        raise LimitReached("the model is too large to list")
    return _from_circuit(model, prop, name, options, deadline)


def _from_circuit(model: Model, prop: Property, name: str, options: Options, deadline: Deadline) -> Outcome:
    deadline.check()
    learner = best_learner(name, weights_folder(options.weights), "circuit")
    observe, names = resolve("riata.learners.observing:observe"), resolve("riata.learners.probes:FEATURES")
    observation = observe(model, prop, options, deadline, with_graph=learner.engine == "gnn")
    (probability,) = learner.probabilities([observation], options, deadline)
    guess = Outcome(
        None, engine=learner.engine, prediction=Prediction(learner.engine, round(float(probability), 6))
    )
    if observation.settled is not None:  # Then nothing rests on the learner's training.
        return replace(guess, stage="probe", warnings=[_FROM_A_PROBE])
    region = learner.card.trained_on.region
    if not region or not (causes := novelty.differences(region, observation, names)):
        return replace(guess, warnings=[_LEFT_OPEN])
    warning = f"the problem is unlike anything in the learner's training: {'; '.join(causes)}"
    return replace(guess, stage=UNFAMILIAR, warnings=[warning])


def _state_bits(model: Model, prop: Property, options: Options, deadline: Deadline) -> float:
    if isinstance(model, NetworkModel):
        return _bits_of(model.hierarchy(options, deadline))
    assert isinstance(model, SystemModel) and prop.formula is not None
    cone = cone_for(SystemProblem(model.system, prop.formula, prop.logic))
    variables = [model.system.variables[number] for number in cone.variables]
    if any(variable.type.unbounded for variable in variables):
        return math.inf
    return sum(code_of(variable).width for variable in variables if not variable.is_input)


def _bits_of(hierarchy: Hierarchy) -> float:
    sources = (part.source for part in hierarchy.parts)
    return sum(_bits_of(each) if isinstance(each, Hierarchy) else math.log2(each.states) for each in sources)
