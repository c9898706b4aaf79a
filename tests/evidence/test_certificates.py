import json
import random
import subprocess
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

import riata
from riata.circuits.evidence import Clauses, Proof
from riata.circuits.symbols import Symbols
from riata.evidence.witness_circuits import OBLIGATIONS, WitnessCircuit, check_witness
from riata.frontends.aiger import parse, serialise
from riata.models.circuits import CircuitModel
from riata.runtime.deadline import Deadline
from riata.witnesses import certificates
from riata.witnesses.certificates import Certificate
from riata.witnesses.construction import witness_circuit
from riata.witnesses.trimming import trimmed
from tests.evidence.circuits import Steps, random_aig, random_clauses

EXAMPLES = Path(__file__).parents[2] / "examples"
# Two latches copy one input. The output says that they differ.
TWINS = "aag 6 1 2 1 3\n2\n4 2\n6 2\n13\n8 4 7\n10 5 6\n12 9 11\n"


def proofs(seed, count, valid=True):
    rng = random.Random(seed)
    while count:
        steps = Steps(random_aig(rng, gates=5))
        proof = Proof(steps.aig, Clauses.of(random_clauses(rng, steps)), rng.choice([1, 1, 2, 3]))
        if steps.is_valid(proof) == valid and steps.first:
            count -= 1
            yield proof


def failed(model, witness, symbols=None):
    beside = Certificate(witness, symbols or Symbols()).beside(model, Symbols())
    return check_witness(model, beside, Deadline()).failed


def damaged(rng, aig):
    """With another literal in one place."""
    field = rng.choice(
        [name for name in ("next", "reset", "gates", "bad", "constraints") if getattr(aig, name).size]
    )
    values = getattr(aig, field).copy()
    row = rng.randrange(len(values))
    below = {"gates": aig.first_gate + row, "reset": aig.first_latch + row}.get(field, aig.nodes)
    values[(row, rng.randrange(2)) if field == "gates" else row] = rng.randrange(2 * below)
    return replace(aig, **{field: values})


@pytest.fixture
def certifaiger(peer, tmp_path):
    """Writes the obligations for two files, and returns their path."""

    def run(model, witness):
        goals = tmp_path / "goals.aig"
        subprocess.run([peer("certifaiger"), model, witness, goals], check=True, capture_output=True)
        return goals

    return run


@pytest.fixture
def is_accepted(certifaiger, peer):
    def judge(model, witness):
        command = [peer("berkeley-abc"), "-c", f"read {certifaiger(model, witness)}; orpos; iprove"]
        output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        assert "SATISFIABLE" in output
        return "UNSATISFIABLE" in output

    return judge


def satisfiable_goals(path):
    from pysat.solvers import Minisat22

    def signed(literal):
        return (-1) ** (literal & 1) * (1 + (literal >> 1))

    aig, symbols = parse(path.read_bytes())
    with Minisat22([[-1]]) as solver:
        for node, (left, right) in enumerate(aig.gates.tolist(), aig.first_gate):
            out, left, right = signed(2 * node), signed(left), signed(right)
            solver.append_formula([[-out, left], [-out, right], [out, -left, -right]])
        return {
            symbols.bad[n].lower() for n, goal in enumerate(aig.bad.tolist()) if solver.solve([signed(goal)])
        }


def test_the_witness_of_a_valid_proof_is_valid():
    for proof in proofs(1, 120):
        assert failed(proof.aig, witness_circuit(proof)) is None


def test_a_trimmed_proof_is_still_valid():
    smaller = 0
    for proof in proofs(5, 80):
        short = trimmed(proof, Deadline())
        assert Steps(proof.aig).is_valid(short)
        smaller += len(short.clauses) < len(proof.clauses)
    assert smaller > 10


def test_the_witness_of_a_wrong_proof_is_not():
    for proof in proofs(2, 60, valid=False):
        assert failed(proof.aig, witness_circuit(proof)) in ("base", "inductive")


def test_no_witness_is_valid_for_a_model_that_is_unsafe():
    rng, unsafe = random.Random(3), 0
    for proof in proofs(3, 60):
        for _ in range(4):
            model = damaged(rng, proof.aig)
            if any(step[model.bad[0]] for step in Steps(model).reachable()):
                unsafe += 1
                witness = witness_circuit(proof)
                assert failed(model, witness)
                shared = {own: rng.randrange(2 * model.nodes) for own in range(2, 2 * model.first_gate, 2)}
                assert check_witness(model, WitnessCircuit(witness, shared), Deadline()).failed
    assert unsafe > 20


def test_certifaiger_agrees_on_damaged_witnesses(certifaiger, tmp_path):
    rng, found, model, file = random.Random(4), Counter(), tmp_path / "model.aig", tmp_path / "witness.aag"
    for proof in proofs(4, 120):
        witness = damaged(rng, witness_circuit(proof))
        model.write_bytes(serialise(proof.aig))
        file.write_bytes(serialise(witness, binary=False))
        theirs, ours = satisfiable_goals(certifaiger(model, file)), riata.verify(model, file)
        assert ours.obligation == next((name for name in OBLIGATIONS if name in theirs), None)
        assert ours.valid == (not theirs)
        found[ours.obligation] += 1
    assert set(found) == {None, *OBLIGATIONS}


@pytest.mark.parametrize(
    ("mapping", "obligation"),
    [
        ("i1 = 2\nl0 =6\nl2 copy = 4\n", None),
        ("c\nMAPPING 3\n4 2\n6 6\n11 5\n", None),
        ("l0 = 4\nc\nMAPPING 3\n4 2\n6 6\n10 4\n", None),
        ("i0 = 2\nl0 = 6\nl2 = 4\n", "transition"),
        ("i1 = 2\nl0 = 6\nl2 = 5\n", "reset"),
        ("i1 = 2\nl0 = 6\n", "safety"),
        ("", "reset"),
    ],
)
def test_a_witness_may_map_its_literals(mapping, obligation, tmp_path, certifaiger):
    # It has a spare input, and a spare latch that starts like the last one.
    circuit = "aag 8 2 3 1 3\n2\n4\n6 4\n8 2 10\n10 4\n17\n12 6 11\n14 7 10\n16 13 15\n"
    (model := tmp_path / "model.aag").write_text(TWINS)
    (witness := tmp_path / "witness.aag").write_text(circuit + mapping)
    assert riata.verify(model, witness).obligation == obligation
    if "11 5" not in mapping:  # Certifaiger overlooks a latch whose literal is negated
        assert bool(satisfiable_goals(certifaiger(model, witness))) == bool(obligation)


@pytest.mark.parametrize(
    ("witness", "status", "message"),
    [
        ("aag 1 0 1 1 0\n2 2\n2\nl0 = 40\n", 1, "does not exist"),
        ("aag 1 0 1 1 0\n2 2\n2\nc\nMAPPING 2\n2 4\n2 6\n", 1, "to two of the model's"),
        ("aag 0 0 0 1 0\n0\nc\nMAPPING 1\n0 13\n", 1, "safety obligation"),
        ("aag 1 0 1 1 0\n2 2\n2\nc\nMAPPING 2\n2 4\n", 2, "as many lines"),
        ("aag 1 0 1 1 0\n2 2 3\n2\n", 2, "depends on the latch itself"),
        ("aag 0 0 0 0 0 1 1\n0\n0\n", 1, "reset obligation"),
        ("aag 0 0 0 0 0\n", 1, "safety obligation"),
        ("aag 0 0 0 0 0 0 0 1\n1\n0\n", 2, "liveness"),
        (TWINS[:20], 2, "cut off"),
    ],
)
def test_a_witness_cannot_cheat(witness, status, message, cli, tmp_path):
    (tmp_path / "model.aag").write_text(TWINS)
    (tmp_path / "witness.aag").write_text(witness)
    found, out, err = cli("verify", tmp_path / "model.aag", tmp_path / "witness.aag")
    assert (found, message in out + err) == (status, True)


def test_odd_numbers_in_either_file_are_understood(tmp_path):
    (model := tmp_path / "model.aag").write_text("aag 9 1 2 1 3\n18\n6 18\n4 18\n3\n2 9 11\n8 4 7\n10 5 6\n")
    (witness := tmp_path / "witness.aag").write_text(TWINS + "i0 = 18\nl0 = 4\nl1 = 6\n")
    assert riata.verify(model, witness)
    assert riata.check_all(model, certificate=witness)[0].holds
    assert riata.verify(model, witness)


def test_a_certificate_proves_only_its_own_property(cli, tmp_path, is_accepted):
    model, file, alone = EXAMPLES / "counter.aag", tmp_path / "proof.aig", tmp_path / "alone.aig"
    assert cli("check", model, "--property", "wraps_early", "--certificate", file)[0] == 0
    status, out, _ = cli("verify", model, file)
    assert (status, out) == (
        0,
        "valid: the certificate proves wraps_early\n  it says nothing of full, keeps_wrapping\n",
    )
    assert cli("verify", model, file, "--property", "full")[0] == 1
    assert cli("verify", model, file, "--property", "keeps_wrapping")[0] == 2
    file.write_bytes(file.read_bytes().replace(b"PROPERTY", b"property"))
    status, out, _ = cli("verify", model, file, "--json")
    assert (status, json.loads(out)["settled"], json.loads(out)["obligation"]) == (
        1,
        ["wraps_early"],
        "safety",
    )
    assert cli("convert", model, alone, "--property", "wraps_early")[0] == 0
    assert is_accepted(alone, file)
    assert not is_accepted(model, file)


@pytest.mark.parametrize(
    ("name", "chosen"),
    [
        ("mutex.smv", ["--property", "exclusion"]),
        ("traffic_light.json", ["-f", "G (yellow -> X red)"]),
        ("traffic_light.lts", ["--property", "BUTTON_TO_YELLOW"]),
    ],
)
def test_a_certificate_is_about_the_converted_file(name, chosen, cli, tmp_path, is_accepted):
    model, file, converted = EXAMPLES / name, tmp_path / "proof.aag", tmp_path / "model.aig"
    assert cli("check", model, *chosen, "--certificate", file)[0] == 0
    assert cli("verify", model, file, *chosen)[0] == 0
    assert cli("convert", model, converted, *chosen)[0] == 0
    assert cli("verify", converted, file)[0] == 0
    assert is_accepted(converted, file)


@pytest.mark.parametrize(
    ("name", "flags", "message"),
    [
        ("counter.aag", [], "one property, not 3"),
        ("counter.aag", ["--property", "keeps_wrapping"], "is not one"),
        ("mutex.smv", ["--property", "no_starvation"], "is not one"),
        ("mutex.smv", ["--property", "can_always_enter"], "is not one"),
        ("mutex.smv", ["--property", "exclusion", "--engine", "bdd"], "gives no certificate"),
        ("mutex.smv", ["--property", "exclusion", "--stats"], "give no certificate"),
        ("counter.smv", ["--property", "always_even"], "unbounded"),
    ],
)
def test_what_cannot_be_certified_is_refused_and_loses_nothing(name, flags, message, cli, tmp_path):
    (file := tmp_path / "proof.aig").write_text("earlier")
    status, out, err = cli("check", EXAMPLES / name, *flags, "--certificate", file)
    assert (status, out, message in err, file.read_text()) == (2, "", True, "earlier")


@pytest.mark.parametrize(
    ("name", "message"),
    [("model.aag", "overwrite"), ("missing/proof.aig", "folder"), ("proof.txt", ".aig .aag")],
)
def test_a_wrong_path_is_refused(name, message, cli, tmp_path):
    (model := tmp_path / "model.aag").write_text(TWINS)
    status, out, err = cli("check", model, "--certificate", tmp_path / name)
    assert (status, out, message in err, model.read_text()) == (2, "", True, TWINS)


def test_no_earlier_certificate_outlives_a_violation(cli, tmp_path):
    (file := tmp_path / "proof.aig").write_text("earlier")
    status, _, err = cli("check", EXAMPLES / "counter.aag", "--property", "full", "--certificate", file)
    assert (status, "no certificate was written" in err, file.exists()) == (1, True, False)


@pytest.mark.provokes_fault
def test_a_wrong_certificate_never_leaves(monkeypatch, tmp_path):
    monkeypatch.setattr(certificates, "witness_circuit", lambda proof: proof.aig.with_bad(0))
    with pytest.raises(riata.InternalError, match="safety obligation"):
        riata.check_all(CircuitModel(*parse(TWINS.encode())), certificate=tmp_path / "proof.aig")
    assert list(tmp_path.iterdir()) == []


def test_verify_keeps_to_its_time_limit(cli, tmp_path):
    (model := tmp_path / "model.aag").write_text(TWINS)
    assert cli("verify", model, model)[0] == 0
    assert cli("verify", model, model, "--timeout", "1e-9")[0] == 3
