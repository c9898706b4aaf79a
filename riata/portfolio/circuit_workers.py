"""Workers' jobs on a circuit: reducing it, running an engine and lifting its evidence, checking a proof.

In a worker the check can be stopped like any solver, and the other engines search on until it has passed.
"""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from riata.circuits.aig import Aig
from riata.circuits.evidence import Proof
from riata.engines.protocol import CircuitProblem, Outcome
from riata.errors import InternalError
from riata.options import Options
from riata.registry import Engine
from riata.runtime.cores import Cores, sharing
from riata.runtime.deadline import Deadline, in_force
from riata.runtime.loading import resolve
from riata.runtime.pool import run_job
from riata.runtime.worker import Job

if TYPE_CHECKING:
    from riata.engines.circuits.reduction import Reduction

_REDUCTIONS = "riata.engines.circuits.reduction"


def reduce(kind: str, aig: Aig, options: Options, deadline: Deadline) -> Reduction:
    """With all the reductions, in a worker of this kind."""
    job = Job(f"{__name__}:_reduce", (aig, options.certify))
    reduction: Reduction = _run(kind, aig, job, options, deadline)
    return reduction


def run_engine(
    kind: str, engine: Engine, aig: Aig, reduction: Reduction | None, options: Options, deadline: Deadline
) -> Outcome:
    """Without a reduction the engine gets the cone of influence."""
    arguments = engine.function, aig, reduction, replace(options, progress=None, jobs=1)
    outcome: Outcome = _run(
        kind, aig, Job(f"{__name__}:_decide", arguments, (engine.function,)), options, deadline
    )
    return replace(outcome, engine=outcome.engine or engine.name)


def check_proof(kind: str, aig: Aig, proof: Proof | None, options: Options, deadline: Deadline) -> None:
    if proof is None:
        raise InternalError("a property of a circuit was said to hold with no proof")
    deadline.report("checking the proof")
    _run(kind, aig, Job(f"{__name__}:_check", (proof,)), options, deadline)


def _run(kind: str, aig: Aig, job: Job, options: Options, deadline: Deadline) -> Any:
    return run_job(kind, aig, None, lambda _: job, options.memory_bytes, deadline)


def _reduce(aig: Aig, certify: bool) -> Any:
    return resolve(f"{_REDUCTIONS}:reduce")(aig, in_force(), certify=certify)


def _decide(function: str, aig: Aig, reduction: Reduction | None, options: Options) -> Outcome:
    reduction, deadline = reduction or resolve(f"{_REDUCTIONS}:cone")(aig), in_force()
    with sharing(Cores(options.jobs)):
        outcome: Outcome = resolve(function)(CircuitProblem(reduction.aig), options, deadline)
    if outcome.holds is False:
        return replace(outcome, evidence=reduction.stimulus(outcome.evidence))
    if outcome.proof is None or aig.justice:  # a justice property's proof is about a derived circuit
        return outcome
    return replace(outcome, proof=reduction.proof(outcome.proof))


def _check(proof: Proof) -> None:
    resolve("riata.evidence.proofs:check_proof")(proof, in_force())
