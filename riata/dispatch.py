"""Runs the engine that `riata.registry` lists for a model, and turns a limit into `unknown`."""

from __future__ import annotations

from pkgutil import resolve_name

from riata.engines.protocol import Engine
from riata.errors import InputError, InternalError, LimitReached
from riata.models.model import Model, Property
from riata.options import Options
from riata.registry import ENGINES, LEARNERS
from riata.results import Result
from riata.runtime.deadline import Deadline, clock


def find_engine(model: Model, prop: Property, name: str) -> Engine:
    engines = ENGINES.get(f"{model.kind} {prop.logic}", ENGINES[model.kind])
    if name not in engines:
        exact = ", ".join(engine for engine in engines if engine not in LEARNERS)
        raise InputError(f"{name} does not check {prop.logic} on this kind of model; use {exact}")
    with clock.paused():
        engine: Engine = resolve_name(engines[name])
    return engine


def run_engine(model: Model, prop: Property, options: Options, deadline: Deadline) -> Result:
    """The answer of the engine that `options` names, or `unknown` with the reason why it has none."""
    engine = find_engine(model, prop, options.engine)
    try:
        return engine(model, prop, options, deadline)
    except LimitReached as limit:
        return Result.unknown(options.engine, str(limit))
    except MemoryError:
        return Result.unknown(options.engine, "the machine's memory ran out")
    except InternalError as fault:
        return Result.unknown(options.engine, f"{fault}; this is a fault in Riata, please report it")
