import pytest

from riata.circuits.evidence import Clauses, Proof
from riata.engines.protocol import CircuitProblem, Outcome
from riata.errors import InternalError
from riata.options import Options
from riata.portfolio import circuit_workers, circuits
from riata.portfolio.execution import Execution
from riata.runtime.deadline import Deadline
from tests.circuits.random_circuits import holds, proves, random_circuit, refutes


def claims_an_empty_invariant(aig):
    return Outcome(True, proof=Proof(aig, Clauses.of()))


def claims_with_no_proof(aig):
    return Outcome(True)


@pytest.mark.provokes_fault
@pytest.mark.parametrize("engine", [claims_an_empty_invariant, claims_with_no_proof])
def test_an_engine_that_says_holds_wrongly_is_a_fault(engine, monkeypatch):
    aig = next(aig for aig in map(random_circuit, range(100)) if not holds(aig))
    monkeypatch.setattr(circuit_workers, "run_engine", lambda *_: engine(aig))
    with pytest.raises(InternalError, match="proof"):
        circuits.solve(CircuitProblem(aig), "bmc", Options(), Deadline())


def test_a_proof_is_checked_even_if_its_time_slice_is_over(monkeypatch):
    aig = next(aig for aig in map(random_circuit, range(100)) if holds(aig))
    proved = circuits.solve(CircuitProblem(aig), "ic3", Options(), Deadline())
    monkeypatch.setattr(circuit_workers, "run_engine", lambda *_: proved)
    assert circuits._Runner(CircuitProblem(aig), Options(), Deadline()).run("bmc", Deadline(0)).holds


@pytest.mark.parametrize("name", ["exact", "ic3 with CTGs", "reduced bmc"])
def test_evidence_is_about_the_circuit_before_its_reductions(name):
    seen = set()
    for seed in range(12):
        aig = random_circuit(seed, twins=True)
        outcome = circuits.solve(CircuitProblem(aig), name, Options(), Deadline(60))
        assert outcome.holds == holds(aig), seed
        assert outcome.proof.aig.nodes == aig.nodes if outcome.holds else refutes(aig, outcome.evidence), seed
        assert not outcome.holds or proves(outcome.proof), seed
        seen.add(outcome.holds)
    assert seen == {True, False}


@pytest.mark.parametrize(
    ("certify", "depth", "winner"), [(True, 3, "ic3"), (True, 1, "bmc"), (False, 3, "bmc")]
)
def test_only_a_deep_certificate_waits_for_ic3(certify, depth, winner):
    aig = random_circuit(0)

    def method(name, deadline):
        if name == "bmc":
            return Outcome(True, engine=name, proof=Proof(aig, Clauses.of(), depth))
        deadline.sleep(0.1 if (name, winner) == ("ic3 on the cone", "ic3") else 60)
        return Outcome(True, engine="ic3", proof=Proof(aig, Clauses.of()))

    plan = circuits.schedule(CircuitProblem(aig), Options(certify=certify))
    first, *others = plan.members
    patient = plan._replace(
        members=[first.steps[0]._replace(seconds=60), *others], patience=10 * plan.patience
    )
    assert Execution(method).run(patient, Deadline(30)).engine == winner
