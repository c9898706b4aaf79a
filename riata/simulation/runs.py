"""A simulated run as it is shown: each step with the inputs that caused it, its state and its definitions."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from riata.evidence.systems import shown_steps
from riata.results import Counterexample
from riata.runtime.deadline import Deadline
from riata.simulation.simulator import Obstacle, Simulator
from riata.simulation.solver import Values
from riata.system.terms import INPUT, NEXT
from riata.system.transition_system import show
from riata.witnesses.signals import defined_signals


class SimulatedStep(NamedTuple):
    inputs: dict[str, Any]
    """Those that led here from the step before."""
    values: dict[str, Any]
    definitions: dict[str, Any]
    """One that reads an input or `next` has the value that it had on the way here."""


class Offer(NamedTuple):
    inputs: str
    state: str


@dataclass(frozen=True, kw_only=True)
class SimulatedRun:
    steps: Sequence[SimulatedStep]
    ending: Obstacle | None
    """Why the run cannot go on, if it cannot."""
    seed: int
    trace: Counterexample
    """The same run in the form of a counterexample, in which inputs stand in the step that they leave."""

    @property
    def summary(self) -> str:
        last = len(self.steps) - 1
        return {
            None: f"a run of {last:,} step{'s' * (last != 1)}" if self.steps else "no state was chosen",
            "deadlock": f"deadlock: the state of step {last:,} has no successor",
            "constraint": f"stopped: no {f'successor of step {last:,}' if self.steps else 'initial state'} "
            "meets the constraint",
            "no initial state": "the model has no initial state",
        }[self.ending]

    def to_dict(self) -> dict[str, Any]:
        return {"steps": [step._asdict() for step in self.steps], "ending": self.ending, "seed": self.seed}


def run_of(simulator: Simulator, ending: Obstacle | None, seed: int, deadline: Deadline) -> SimulatedRun:
    trace = trace_of(simulator, simulator.steps)
    return SimulatedRun(steps=described(simulator, trace, deadline), ending=ending, seed=seed, trace=trace)


def offers(simulator: Simulator, listed: Sequence[Values]) -> list[Offer]:
    """The steps to choose from. Of initial states it shows where they differ, and of others what changes."""
    variables, last = simulator.system.variables, simulator.steps[-1:]
    state = [number for number, variable in enumerate(variables) if not variable.is_input]
    inputs = [number for number, variable in enumerate(variables) if variable.is_input and last]
    if not last and len(listed) > 1:
        state = [number for number in state if len({values[number] for values in listed}) > 1]

    def text(values: Values, numbers: Iterable[int]) -> str:
        return ", ".join(f"{variables[number].name} = {show(values[number])}" for number in numbers)

    def changed(values: Values) -> list[int]:
        return [number for number in state if not last or values[number] != last[0][number]]

    return [Offer(text(values, inputs), text(values, changed(values)) or "no change") for values in listed]


def trace_of(simulator: Simulator, steps: Sequence[Values]) -> Counterexample:
    return Counterexample(shown_steps(simulator.system, simulator.trace(steps).steps) if steps else [], None)


def described(simulator: Simulator, trace: Counterexample, deadline: Deadline) -> list[SimulatedStep]:
    model, steps = simulator.model, [SimulatedStep({}, {}, {}) for _ in trace.steps]
    if not steps:
        return []
    rows = [step.values or {} for step in trace.steps]
    for step, before, row in zip(steps, [{}, *rows], rows, strict=False):
        step.inputs.update((name, value) for name, value in before.items() if name not in rows[-1])
        step.values.update((name, row[name]) for name in rows[-1])
    terms, named = model.system.terms, model.waveform_terms()
    for signal in defined_signals(model, trace, deadline):
        values = signal.as_list()
        is_on_move = (
            terms[named[signal.name]].uses & (INPUT | NEXT) if signal.name in named else values[-1] is None
        )
        for step, value in zip(steps[bool(is_on_move) :], values, strict=False):
            if value is not None:
                step.definitions[signal.name] = value
    return steps
