import pytest

from riata.circuits.aig import TRUE
from riata.circuits.builder import Builder
from riata.circuits.evidence import Proof, Stimulus
from riata.engines.circuits.ic3 import Ic3
from riata.errors import LimitReached
from riata.evidence.proofs import check_proof
from riata.runtime.deadline import Deadline
from tests.circuits.random_circuits import proves, random_circuit, refutes, verdicts


@pytest.mark.parametrize(("ctg_threshold", "joins"), [(0, False), (0, True), (10, True)])
def test_one_run_decides_each_property_as_brute_force_does(ctg_threshold, joins):
    seen = set()
    for seed in range(120):
        aig = random_circuit(seed, properties=3)
        run = Ic3(aig, ctg_threshold, joins)
        for bad, holds in zip(aig.bad.tolist(), verdicts(aig), strict=True):
            found, one = run.solve(bad, Deadline()), aig.with_bad(bad)
            assert proves(Proof(one, found)) if holds else refutes(one, found), seed
            seen.add(holds)
    assert seen == {True, False}


def twin_counters(width, jumps_at=None):
    """Two counters with one enable, which differ only once the first has passed `jumps_at`."""
    b = Builder()
    enable, counters = b.input(), [[b.latch() for _ in range(width)] for _ in range(2)]
    jumps = b.all(bit ^ 1 ^ jumps_at >> k & 1 for k, bit in enumerate(counters[0])) if jumps_at else TRUE ^ 1
    for bits, carry in zip(counters, (enable, b.either(enable, jumps)), strict=True):
        for bit in bits:
            b.next[bit], carry = b.same(bit, carry) ^ 1, b.both(bit, carry)
    return b.finish(bad=[b.same(counters[0][-1], counters[1][-1]) ^ 1])


def test_a_run_that_outgrows_its_tables_gives_a_proof():
    aig = twin_counters(7)
    check_proof(Proof(aig, Ic3(aig).solve(int(aig.bad[0]), Deadline())), Deadline())


def test_a_run_goes_on_after_each_interruption():
    aig, found, interruptions = twin_counters(6, jumps_at=50), None, 0
    run = Ic3(aig)
    while found is None:
        try:
            found = run.solve(int(aig.bad[0]), Deadline(0.0005 * (1 + interruptions)))
        except LimitReached:
            interruptions += 1
    assert interruptions and isinstance(found, Stimulus) and refutes(aig, found)
