"""Reading and writing AIGER."""

import gzip
import os
import random
import subprocess
from dataclasses import replace

import pytest

from riata import InputError
from riata.circuits.aig import literals
from riata.frontends.aiger import Symbols, parse, serialise
from tests.circuits.random_circuits import random_circuit, verdicts
from tests.conftest import ROOT

COUNTER = (ROOT / "examples/counter.aag").read_bytes()
BINARY = serialise(*parse(COUNTER))


def parts(aig):
    arrays = aig.next, aig.reset, aig.bad, aig.constraints, aig.fairness, *aig.justice
    return aig.inputs, [sorted(gate) for gate in aig.gates.tolist()], [array.tolist() for array in arrays]


def scrambled(aig, rng):
    """As an ASCII file with gaps in its numbers and its gates in any order, and the number of each node."""
    numbers = [0, *rng.sample(range(1, 3 * aig.nodes), aig.nodes - 1)]
    header, *lines = (line.split() for line in serialise(aig, binary=False).decode().splitlines())
    sizes = aig.inputs + aig.latches + len(aig.bad) + len(aig.constraints)
    lines = [
        line
        if 0 <= place - sizes < len(aig.justice)
        else [2 * numbers[int(n) >> 1] + int(n) % 2 for n in line]
        for place, line in enumerate(lines)
    ]
    gates = len(lines) - len(aig.gates)
    lines[gates:] = rng.sample(lines[gates:], len(aig.gates))
    header[1] = 3 * aig.nodes
    return "".join(" ".join(map(str, line)) + "\n" for line in [header, *lines]).encode(), numbers


def test_what_is_written_is_read_back():
    for seed in range(60):
        aig = random_circuit(seed, justice=seed % 2, reset_functions=seed % 3 == 0, properties=2)
        written = Symbols(latches={0: "a é\nb"}, outputs={1: "out"}, output_literals=literals([1, 2]))
        for binary in (True, False):
            again, symbols = parse(serialise(aig, written, binary, ["one", "", "i0 two"]))
            assert parts(again) == parts(aig)
            assert (symbols.latches, symbols.outputs) == ({0: "a é b"}, {1: "out"})
            assert (symbols.comments, symbols.output_literals.tolist()) == (["one", "", "i0 two"], [1, 2])


def test_differences_of_every_length():
    inputs = 2**22
    aig, _ = parse(b"aig %d %d 0 1 1\n%d\n\x80\x80\x80\x02\x81\x01" % (inputs + 1, inputs, 2 * inputs + 2))
    assert aig.gates.tolist() == [[2**22 + 2, 2**22 + 2 - 129]]
    assert serialise(aig).endswith(b"\n\x80\x80\x80\x02\x81\x01")


def test_any_numbering_and_order_of_gates():
    for seed in range(40):
        aig = random_circuit(seed, justice=seed % 2, reset_functions=seed % 3 == 0)
        text, numbers = scrambled(aig, random.Random(seed))
        again, symbols = parse(text)
        assert all(max(gate) < 2 * node for node, gate in enumerate(again.gates.tolist(), again.first_gate))
        assert verdicts(again) == verdicts(aig)
        in_file = symbols.file_literals if symbols.file_literals is not None else range(0, 2 * aig.nodes, 2)
        original = [2 * numbers.index(literal >> 1) for literal in in_file]
        assert [original[k >> 1] + k % 2 for k in again.next.tolist()] == aig.next.tolist()


def test_aigtoaig_reads_and_writes_the_same_circuits(peer):
    def converted(data, *flags):
        return subprocess.run([peer("aigtoaig"), *flags], input=data, capture_output=True, check=True).stdout

    for seed in range(20):
        aig, symbols = random_circuit(seed, justice=seed % 2, properties=2), Symbols(latches={0: "a b"})
        assert converted(serialise(aig, symbols), "-a") == serialise(aig, symbols, binary=False)
        again, names = parse(converted(scrambled(aig, random.Random(seed))[0] + b"l0 a b\n"))
        assert (verdicts(again), names.latches) == (verdicts(aig), symbols.latches)


@pytest.mark.parametrize(
    ("counts", "body", "bad", "outputs"),
    [("", "", [3], []), (" 0 1", "2\n", [3], []), (" 1", "2\n", [2], [3]), (" 0 0 1", "0\n", [], [3])],
)
def test_outputs_are_bad_only_if_there_is_no_other_property(counts, body, bad, outputs):
    aig, symbols = parse(f"aag 1 1 0 1 0{counts}\n2\n3\n{body}o0 out\n".encode())
    assert (aig.bad.tolist(), symbols.output_literals.tolist()) == (bad, outputs)
    assert (symbols.outputs if outputs else symbols.bad) == {0: "out"}


@pytest.mark.parametrize(
    "saved",
    [
        COUNTER.replace(b"\n", b"\r\n"),
        COUNTER.replace(b"\n", b"\r"),
        b"\xef\xbb\xbf" + COUNTER,
        b"\n  " + COUNTER.replace(b"\n", b" \n  ").replace(b"6 4", b"6\t 4") + b"\n\n",
        COUNTER.partition(b"\nc\n")[0],
        BINARY + b"cn\0\0\0\x02\xff\0\nby ABC\n",
    ],
    ids=["crlf", "cr", "bom", "blanks", "no last line end", "extensions"],
)
def test_files_as_they_are_saved(saved):
    (aig, symbols), (clean, names) = parse(saved), parse(COUNTER)
    assert (parts(aig), symbols.latches, symbols.fairness) == (parts(clean), names.latches, names.fairness)


ERRORS = [
    (b" \n", "the file is empty"),
    (b"MODULE main", "line 1, column 1: this is not AIGER"),
    (gzip.compress(BINARY), "the file is compressed"),
    (b"version https://git-lfs.github.com/spec/v1\n", "the file is only a Git LFS pointer"),
    (COUNTER.decode().encode("utf-16"), "the file is not UTF-8"),
    (BINARY.replace(b"\n", b"\r\n"), "line 1: this binary file was saved or copied as text"),
    (b"aag 1 1 0\n", "line 1, column 10: the header is"),
    (b"aag 1 -1 0 0 0\n", "line 1, column 7: the header is"),
    (b"aag 0 0 0 0 0 0 0 0 0 0\n", "line 1, column 23: the header is"),
    (b"aag " + b"9" * 5000, "line 1, column 201: the header is"),
    (b"aig 999999999999 999999999999 0 0 0\n", "line 1: the header's count of variables is more than the"),
    (b"aig 40000000 0 0 0 40000000\n", "at byte 28: gate 1 of 40,000,000 is missing"),
    (
        b"aag 1 0 0 0 0 0 0 1\n50000000\n",
        "line 3, column 1: the file is cut off: it ends at justice literal 1",
    ),
    (b"aig 40000000 40000000 0 0 0\n", "line 1: the header's count of inputs is more than the limit"),
    (b"aig 2 1 0 0 0\n", "line 1: M is 2, but must equal I + L + A"),
    (b"aag 1 2 0 0 0\n2\n4\n", "line 1: M is 1, but must be at least"),
    (b"aag 1 1 0 1 0\n2\n4\n", "line 3, column 1: this is more than 3"),
    (b"aag 1 1 0 1 0\n2\n18446744073709551618\n", "line 3, column 1: this is more than 3"),
    (b"aag 1 1 0 1 0\n2\n\n2\n", "line 3, column 1: expected output 1 of 1, which is 1 number"),
    (b"aag 1 1 0 1 0\n2\ni0 a\n", "line 3, column 1: expected output 1 of 1"),
    (b"aag 1 0 1 0 0\n2 3 0 1\n", "line 2, column 7: expected latch 1 of 1, which is 2 or 3 numbers"),
    (b"aag 1 1 0 0 0\n3\n", "line 2, column 1: 3 cannot be defined"),
    (b"aag 2 2 0 0 0\n2\n2\n", "line 3, column 1: 2 is defined twice"),
    (b"aag 2 1 0 0 1\n2\n2 1 1\n", "line 3, column 1: 2 is defined twice"),
    (b"aag 3 1 0 0 1\n2\n4 2 7\n", "line 3, column 5: no input, latch or gate defines 7"),
    (b"aag 3 0 0 0 3\n2 4 4\n4 6 1\n6 5 1\n", "line 3, column 1: gate 4 depends on itself"),
    (b"aag 1 0 0 0 1\n2 3 1\n", "line 2, column 1: gate 2 depends on itself"),
    (b"aag 1 0 1 0 0\n2 2 3\n", "line 2, column 1: this latch's reset function depends on the latch"),
    (b"aag 3 0 2 0 1\n2 2 6\n4 4 2\n6 4 1\n", "line 2, column 1: this latch's reset function"),
    (b"aag 12 1 0 1 1\n12\n4\n4 12 1", "line 4, column 7: the file may be cut off"),
    (b"aag 1 1 0 0 0\n2\n2\n", "line 3, column 1: expected a symbol"),
    (b"aag 1 1 0 0 0\n2\ni1 a\n", "line 3, column 1: there is no i1 to name"),
    (b"aag 1 1 0 0 0\n2\ni0 a\ni0 b\n", "line 4, column 1: i0 is named twice"),
    (b"aig 1 1 0 0 0\ni0 na", "at byte 14: the file is cut off in a symbol"),
    (b"aig 2 1 0 0 1\n\0\0", "at byte 14: gate 1 of 1 is its own operand"),
    (b"aig 2 1 0 0 1\n\x02\x03", "at byte 14: gate 1 of 1 has an operand below zero"),
    (b"aig 2 1 0 0 1\n\x02" + b"\xff" * 20, "at byte 15: gate 1 of 1 has a number that is too long"),
]


@pytest.mark.parametrize(("data", "message"), ERRORS, ids=[message for _, message in ERRORS])
def test_errors_have_a_cause_and_a_position(data, message):
    with pytest.raises(InputError) as caught:
        parse(data)
    assert str(caught.value).startswith(message)


@pytest.mark.parametrize("binary", [True, False])
def test_a_cut_never_gives_another_circuit(binary):
    for seed in range(12):
        aig = random_circuit(seed, justice=seed % 2)
        for circuit in (aig, replace(aig, bad=literals(), justice=(), fairness=literals())):
            whole = serialise(circuit, binary=binary)
            for length in range(len(whole) - 1):
                with pytest.raises(InputError):
                    parse(whole[:length])


def test_damaged_files_give_an_error_or_a_well_formed_circuit():
    rng, accepted = random.Random(1), 0
    pieces = [b"", b" ", b"\n", b"0", b"1", b"7", b"99999999999", b"-", b"\xff", b"\x80", b"\0", b"c", b"\r"]
    for _ in range(2000 * int(os.environ.get("RIATA_FUZZ_ROUNDS", 1))):
        data = bytearray(rng.choice([COUNTER.partition(b"c\n")[0], BINARY]))
        for _ in range(rng.randint(1, 3)):
            place = rng.randrange(len(data))
            data[place : place + rng.randint(0, 2)] = rng.choice(pieces)
        try:
            aig, _ = parse(bytes(data))
        except InputError as error:
            assert error.line or "at byte" in str(error), data
            continue
        accepted += 1
        assert all(0 <= k < 2 * node for node, gate in enumerate(aig.gates, aig.first_gate) for k in gate)
        assert parts(parse(serialise(aig))[0]) == parts(aig)
    assert accepted > 50
