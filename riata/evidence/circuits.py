"""Replaying a stimulus on a circuit as it was read, by the rules of AIGER 1.9."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from riata.circuits.aig import Aig
from riata.circuits.evidence import Stimulus
from riata.circuits.waveform import Waveform
from riata.errors import InternalError, RiataError
from riata.evidence import systems
from riata.evidence.gates import simulate
from riata.models.circuits import CircuitModel, CircuitProperty
from riata.options import Options, require_memory
from riata.results import Counterexample
from riata.runtime.deadline import Deadline
from riata.system.transition_system import Trace


class InvalidTrace(RiataError):
    """A stimulus does not refute the property. The text says why."""


class Run(NamedTuple):
    values: NDArray[np.uint8]
    """By step: the inputs, then the latches."""
    loop: int | None


def replay(
    model: CircuitModel,
    prop: CircuitProperty,
    evidence: Stimulus | Trace,
    options: Options,
    deadline: Deadline,
) -> Counterexample:
    """A trace of the model's system is also replayed on the gates, unless not all of its latches loop."""
    if isinstance(evidence, Trace):
        shown = systems.replay(model, model.with_terms(prop), evidence, options, deadline)
        if prop.is_justice and shown.loop is None:
            return shown
        evidence = model.stimulus(shown)
    if prop.is_justice and evidence.loop is None:
        raise InternalError("a counterexample to a justice property had no loop")
    require_memory(2 * len(evidence.inputs) * model.aig.first_gate, options, "the counterexample")
    try:
        run = refuting_run(model.circuit_for(prop), evidence, deadline)
    except InvalidTrace as fault:
        raise InternalError(f"a counterexample was wrong: {fault}") from None
    return Counterexample(Waveform(model.names, run.values), run.loop)


def refuting_run(aig: Aig, stimulus: Stimulus, deadline: Deadline) -> Run:
    """The run that refutes the circuit's one property, or `InvalidTrace`.

    It ends at the first bad state. For justice, a stimulus that names no loop gets its longest one.
    """
    _require_reset(aig, stimulus, deadline)
    (targets,) = aig.justice or [aig.bad]
    groups = [aig.latch_literals, aig.constraints, targets, aig.fairness]
    seen = simulate(aig, stimulus, np.concatenate(groups), deadline)
    states, allowed, met, fair = np.split(seen, np.cumsum([len(group) for group in groups[:-1]]), axis=1)
    length, loop = len(seen), None
    if not aig.justice:
        if not met.any():
            raise InvalidTrace(f"none of its {length:,} steps is bad")
        length = int(met.any(axis=1).argmax()) + 1
    if not allowed[:length].all():
        step, constraint = divmod(int(allowed.argmin()), len(aig.constraints))
        raise InvalidTrace(f"step {step:,} breaks constraint {constraint}")
    if aig.justice:
        after = simulate(aig, Stimulus(states[-1], stimulus.inputs[-1:]), aig.next, deadline)[0]
        loop = _loop(np.flatnonzero((states == after).all(axis=1)), stimulus.loop)
        if not (recurs := np.hstack([met[loop:], fair[loop:]]).any(axis=0)).all():
            raise InvalidTrace(f"its loop never meets justice or fairness condition {recurs.argmin()}")
    return Run(np.hstack([stimulus.inputs[:length].astype(np.uint8), states[:length]]), loop)


def _require_reset(aig: Aig, stimulus: Stimulus, deadline: Deadline) -> None:
    initial, inputs, _ = stimulus
    if initial.shape != (aig.latches,) or inputs.shape[1:] != (aig.inputs,) or not len(inputs):
        raise InvalidTrace(
            f"it needs {aig.latches:,} latches, and at least one step of {aig.inputs:,} inputs"
        )
    if any(part.min(initial=0) < 0 or part.max(initial=0) > 1 for part in (initial, inputs)):
        raise InvalidTrace("it has a value other than 0 and 1")
    expected = simulate(aig, Stimulus(initial, inputs[:1]), aig.reset, deadline)[0]
    if len(wrong := np.flatnonzero(expected != initial)):
        raise InvalidTrace(f"latch {wrong[0]} does not start at its reset value, {expected[wrong[0]]}")


def _loop(possible: NDArray[np.intp], claimed: int | None) -> int:
    if claimed is None and len(possible):
        return int(possible[0])
    if claimed is None or claimed not in possible:
        target = "an earlier one" if claimed is None else f"that of step {claimed:,}"
        raise InvalidTrace(f"the state after its last step is not {target}")
    return int(claimed)
