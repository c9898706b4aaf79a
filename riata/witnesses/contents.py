"""What goes into a file of evidence. A witness or a certificate is verified before it is given out."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import BinaryIO

from riata.circuits.aig import Aig
from riata.engines.protocol import CircuitProblem
from riata.errors import InputError, InternalError, LimitReached
from riata.evidence.prover import interruptibly
from riata.frontends.aiger import witness as aiw
from riata.frontends.btor2 import witness as wit
from riata.frontends.btor2.model import Btor2Model, Btor2Property
from riata.models.circuits import CircuitProperty
from riata.models.model import Property
from riata.results import Counterexample, Result
from riata.runtime.deadline import Deadline
from riata.runtime.loading import resolve
from riata.witnesses import certificates
from riata.witnesses.questions import Questions, title
from riata.witnesses.signals import write_signals
from riata.witnesses.trimming import trimmed
from riata.witnesses.verification import TRACES, verify_content

Timing = Callable[[], Deadline]
"""Gives the deadline of each stage: making the file, and verifying it."""


def write_trace(
    questions: Questions, prop: Property, trace: Counterexample, suffix: str, file: BinaryIO, timing: Timing
) -> None:
    if suffix not in TRACES:
        write_signals(questions.model, trace, suffix, file, timing())
        return
    if suffix == ".aiw":
        content = _aiw(questions, prop, trace, timing())
    else:
        assert isinstance(questions.model, Btor2Model)
        content = wit.write(questions.model, prop, trace).encode()
    if suffix == ".aiw" or isinstance(prop, Btor2Property):
        _require_valid(questions, content, suffix, timing(), prop)
    file.write(content)


def certificate(questions: Questions, result: Result, circuit: Aig, suffix: str, timing: Timing) -> bytes:
    """For the one property that was asked. `circuit` is its `safety_circuit`."""
    (prop,) = questions.asked
    if result.proof is None:
        raise InternalError("a property was proved with no certificate")
    proof = interruptibly(partial(trimmed, result.proof), timing())
    content = certificates.serialise(proof, circuit, prop, suffix == ".aig")
    _require_valid(questions._replace(is_chosen=True), content, suffix, timing())
    return content


def _aiw(questions: Questions, prop: Property, trace: Counterexample, deadline: Deadline) -> bytes:
    """A converted circuit has inputs and monitors that the model lacks, so it is searched anew."""
    if isinstance(prop, CircuitProperty) and prop.is_justice and trace.loop is None:
        raise LimitReached("a witness needs all latches to repeat, and here some take too long to")
    for liveness in (False, True):
        circuit, pairs = questions.circuit(liveness, deadline)
        if written := next((written for written, source in pairs if source is prop), None):
            break
    else:
        raise LimitReached(
            f"{title(prop)[:200]} cannot be written as AIGER; .vcd and .csv can hold its trace"
        )
    if circuit is questions.model:
        return aiw.write(written.text, circuit.stimulus(trace))
    problem, options = CircuitProblem(circuit.circuit_for(written)), replace(questions.options, bound=None)
    outcome = resolve("riata.portfolio.circuits:solve")(problem, "exact", options, deadline)
    if outcome.holds is None:
        raise LimitReached(outcome.reason)
    if outcome.holds:
        raise InternalError("a property that was refuted holds in the converted circuit")
    return aiw.write(written.text, outcome.evidence)


def _require_valid(
    questions: Questions, content: bytes, suffix: str, deadline: Deadline, prop: Property | None = None
) -> None:
    try:
        found = verify_content(questions, content, suffix, deadline)
    except InputError as error:
        raise InternalError(f"a file of evidence could not be read again: {error.message}") from None
    if not found.valid and not (prop and title(prop) in found.settled):
        raise InternalError(f"a {found.kind} that was written is not valid: {found.reason}")
