"""Random simulation of an and-inverter graph with a constraint, until a bad state is hit."""

from collections.abc import Iterator
from functools import partial

from riata.circuits.aig import TRUE, Aig
from riata.circuits.builder import Builder
from riata.kernels.aigs.cpu import CpuColumns, Hit
from riata.kernels.aigs.layout import Circuit
from scripts.gpu_checks import Check, Scale


def counter_and_lock(bits: int, width: int) -> Aig:
    """Bad when the counter is full and a register holds its key. Two words of input must be equal."""
    builder = Builder()
    left, right = ([builder.input() for _ in range(width)] for _ in range(2))
    register, counter, carry = [builder.latch(None) for _ in left], [], TRUE
    for latch, own in zip(register, left, strict=True):
        builder.next[latch] = builder.same(latch, own)
    for _ in range(bits):
        counter.append(bit := builder.latch())
        builder.next[bit], carry = builder.same(bit, carry) ^ 1, builder.both(bit, carry)
    key = (latch ^ (place % 3 == 0) for place, latch in enumerate(register))
    return builder.finish(
        bad=[builder.all([*counter, *key])], constraints=[builder.all(map(builder.same, left, right))]
    )


def _first_hit(aig: Aig, count: int, ticks: int, device: str) -> Hit | None:
    from riata.kernels.aigs.cuda import CudaColumns

    circuit = Circuit.of(aig.inputs, aig.next, aig.reset, aig.gates, aig.constraints, aig.bad[0])
    columns = (CudaColumns if device == "cuda" else CpuColumns)(circuit, 1, count)
    columns.advance(ticks // 2)
    return columns.advance(ticks // 2)


def run(scale: Scale) -> Iterator[Check]:
    bits, width, count = scale.pick((2, 4, 4), (3, 9, 70), (8, 20, 2**14))
    aig = counter_and_lock(bits, width)
    size = f"{len(aig.gates)} gates, {64 * count:,} runs of {2**bits} steps"
    work = partial(_first_hit, aig, count, 2**bits)
    yield Check("circuit simulation", size, work, lambda expected, found: expected == found is not None)
