"""Checks a certificate or a trace against a model. No engine takes part."""

from __future__ import annotations

import io
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from riata.circuits.aig import TRUE, Aig
from riata.circuits.evidence import Stimulus
from riata.errors import InputError
from riata.evidence.circuits import InvalidTrace, refuting_run
from riata.evidence.prover import interruptibly
from riata.evidence.witness_circuits import OBLIGATIONS, check_witness
from riata.files import read_bytes
from riata.frontends.aiger import witness as aiw
from riata.frontends.btor2 import simulation
from riata.frontends.btor2 import witness as wit
from riata.frontends.btor2.model import Btor2Model
from riata.models.circuits import CircuitModel, CircuitProperty
from riata.models.model import Property
from riata.results import Verification
from riata.runtime.deadline import Deadline
from riata.witnesses.certificates import Certificate, Mismatch
from riata.witnesses.questions import Questions, title

CERTIFICATES, TRACES = (".aig", ".aag"), (".aiw", ".wit")


def require_known(path: Path) -> None:
    if path.suffix.lower() not in CERTIFICATES + TRACES:
        kinds = f"a certificate ({' '.join(CERTIFICATES)}) or a trace ({' '.join(TRACES)})"
        raise InputError(f"cannot verify this kind of file; it must be {kinds}", str(path))


def verify(questions: Questions, path: Path, deadline: Deadline) -> Verification:
    """The file must settle all the properties that were chosen, or else all that it says it is about."""
    try:
        return verify_content(questions, read_bytes(path), path.suffix.lower(), deadline)
    except InputError as error:
        error.source = error.source or str(path)
        raise


def verify_content(questions: Questions, content: bytes, suffix: str, deadline: Deadline) -> Verification:
    if suffix in CERTIFICATES:
        return _of_certificate(questions, Certificate.parse(content), deadline)
    text = io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", "replace").read()
    return _of_trace(questions, text, suffix, deadline)


def _of_certificate(questions: Questions, certificate: Certificate, deadline: Deadline) -> Verification:
    claimed = [prop for prop in questions.asked if certificate.is_for(prop) and not questions.is_chosen]
    wanted, proved, failures = claimed or questions.asked, list[Property](), list[tuple[str | None, str]]()
    for circuit, these in _safety_circuits(questions, wanted, deadline):
        try:
            witness = certificate.beside(circuit.aig, circuit.symbols)
        except Mismatch as mismatch:
            failures.append((None, str(mismatch)))
            continue
        failed, holding = interruptibly(partial(check_witness, circuit.aig, witness), deadline)
        proved += [prop for prop, holds in zip(these, holding, strict=True) if holds]
        if failed:
            about = f" for {title(these[holding.index(False)])}" * (len(wanted) > 1)
            failures.append((failed, f"the {failed} obligation fails{about}: {OBLIGATIONS[failed]}"))
    if not proved and not failures:
        raise InputError("a certificate proves a safety property, and the model states none; give a formula")
    answer = _answer("certificate", questions, proved)
    if not failures:
        return answer
    obligation, reason = failures[0]
    if certificate.claim and not any(map(certificate.is_for, wanted)):
        reason += f"; it was written for {certificate.claim[:200]}"
    return replace(answer, valid=False, reason=reason, obligation=obligation)


def _safety_circuits(
    questions: Questions, wanted: Sequence[Property], deadline: Deadline
) -> list[tuple[CircuitModel, Sequence[Property]]]:
    """Each with the properties that its bad literals stand for."""
    model, found = questions.model, list[tuple[CircuitModel, Sequence[Property]]]()
    if isinstance(model, CircuitModel) and questions.are_on_the_file:
        if bad := [prop for prop in wanted if isinstance(prop, CircuitProperty) and not prop.is_justice]:
            aig = replace(model.aig, bad=model.aig.bad[[prop.number for prop in bad]])
            found.append((CircuitModel(aig, model.symbols), bad))
    else:
        found += [
            (circuit, [prop]) for prop in wanted if (circuit := questions.safety_circuit(prop, deadline))
        ]
    if questions.is_chosen and sum(len(these) for _, these in found) < len(wanted):
        raise InputError("a certificate proves only safety properties, and another kind was chosen")
    return found


def _of_trace(questions: Questions, text: str, suffix: str, deadline: Deadline) -> Verification:
    replay = _replay_aiw if suffix == ".aiw" else _replay_wit
    try:
        refuted = replay(questions, text, deadline)
    except InvalidTrace as fault:
        return replace(_answer("trace", questions, []), valid=False, reason=str(fault))
    answer = _answer("trace", questions, refuted)
    if questions.is_chosen and answer.unsettled:
        return replace(answer, valid=False, reason=f"it has no trace for {answer.unsettled[0]}")
    return answer


def _replay_aiw(questions: Questions, text: str, deadline: Deadline) -> list[Property]:
    if not text.strip():
        raise InputError("the file is empty")
    if not (witnesses := aiw.read(text)):
        raise InvalidTrace("it states a result, but has no trace")
    liveness = any(name.startswith("j") for witness in witnesses for name in witness.properties)
    circuit, pairs = questions.circuit(liveness, deadline)
    known, refuted = {written.text: (written, prop) for written, prop in pairs}, []
    for witness in witnesses:
        stimulus = _stimulus(circuit.aig, witness)
        for name in witness.properties:
            if name not in known:
                raise InvalidTrace(f"the model has no property {name}")
            written, prop = known[name]
            try:
                refuting_run(circuit.circuit_for(written), stimulus, deadline)
            except InvalidTrace as fault:
                raise InvalidTrace(f"it does not refute {title(prop)}: {fault}") from None
            refuted.append(prop)
    return refuted


def _stimulus(aig: Aig, witness: aiw.Witness) -> Stimulus:
    """As in aigsim, an `x` is the reset value of a latch that has one, and otherwise zero."""
    if len(witness.rows) < 2:
        raise InvalidTrace("it has no step")
    initial, *steps = witness.rows
    if len(initial) != aig.latches:
        raise InvalidTrace(f"it starts {len(initial):,} latches, but the model has {aig.latches:,}")
    for number, step in enumerate(steps):
        if len(step) != aig.inputs:
            raise InvalidTrace(f"step {number:,} has {len(step):,} inputs, but the model has {aig.inputs:,}")
    initial = np.where(initial == aiw.UNKNOWN, aig.reset == TRUE, initial)
    return Stimulus(initial.astype(np.uint8), (np.stack(steps) == 1).astype(np.uint8))


def _replay_wit(questions: Questions, text: str, deadline: Deadline) -> list[Property]:
    if not isinstance(model := questions.model, Btor2Model):
        raise InputError("a .wit trace is about a BTOR2 model, and this model is not one")
    witnesses = wit.read(text, model)
    for witness in witnesses:
        simulation.check(model, witness, deadline)
    return [prop for witness in witnesses for prop in witness.properties]


def _answer(kind: str, questions: Questions, settled: Sequence[Property]) -> Verification:
    distinct = {id(prop): prop for prop in settled}
    unsettled = [title(prop) for prop in questions.asked if id(prop) not in distinct]
    return Verification(
        valid=True, kind=kind, settled=list(map(title, distinct.values())), unsettled=unsettled
    )
